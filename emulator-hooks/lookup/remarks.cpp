#include "emulator-hooks/lookup/remarks.hpp"

namespace gcnspv::lookup {

Remarks::Remarks(const Reflection& reflection, bool isGeneric, const char* whyGenerated)
    : whyGenerated(whyGenerated), waveModelReason_(reflection.waveModelReason),
      assumptions_(reflection.assumptions.begin(), reflection.assumptions.end()) {
  for (const std::string& assumption : assumptions_) {
    assumptionViews_.push_back(assumption.c_str());
  }
  const auto note = [&](bool isTaken, gcnspv_slow_path_kind kind, const char* reason) {
    if (isTaken) {
      slowPaths_.push_back({kind, reason});
    }
  };
  const auto samples = [&](SamplerBinding::Use use) {
    return std::ranges::count(reflection.samplers, use, &SamplerBinding::use) != 0;
  };
  note(reflection.waveModel != WaveModel::Lane, GCNSPV_SLOW_WAVE_MODEL, waveModelReason_.c_str());
  note(isGeneric, GCNSPV_SLOW_GENERIC,
       "it is the generic variant, which reads the formats and strides of V#s as it runs");
  note(whyGenerated != nullptr, GCNSPV_SLOW_GENERATED_STAGE, whyGenerated);
  note(reflection.heapSet.has_value(), GCNSPV_SLOW_DESCRIPTOR_HEAP,
       "a T# or S# is chosen as the shader runs, and is looked up in the heap each time");
  note(reflection.pageTableBinding.has_value(), GCNSPV_SLOW_PAGE_TABLE,
       reflection.pagedBuffers.empty()
           ? "an address or a V# is computed as the shader runs"
           : "a V# is used with an address or an offset that its size does not bound");
  note(samples(SamplerBinding::Use::OneTexel), GCNSPV_SLOW_TEXEL_FILTERING,
       "Vulkan cannot filter or gather as a T# and its S# ask, so each texel is read by itself");
  note(samples(SamplerBinding::Use::OneLevel), GCNSPV_SLOW_LEVEL_SELECTION,
       "Vulkan cannot take a lookup's offsets or its clamp, so the shader chooses the levels");
  note(std::ranges::count(reflection.images, ImageBinding::Format::Raw, &ImageBinding::format) != 0,
       GCNSPV_SLOW_RAW_IMAGE, "an image is viewed as raw bits, so the shader converts its texels");
  note(reflection.ldsBuffer.has_value(), GCNSPV_SLOW_LDS_BUFFER,
       "its LDS cannot be the device's shared memory, and lies in a buffer");
  note(reflection.orderedWorkgroups, GCNSPV_SLOW_ORDERED_WORKGROUPS,
       "it counts in the order of its waves, so workgroups run one at a time");
  note(reflection.parameterBinding.has_value(), GCNSPV_SLOW_PARAMETER_BUFFER,
       "its parameters do not fit the push constants of its layout");
}

void Remarks::lendTo(Reflection& reflection, gcnspv_shader& view) const {
  reflection.waveModelReason = waveModelReason_;
  reflection.assumptions.assign(assumptions_.begin(), assumptions_.end());
  view.wave_model_reason = waveModelReason_.c_str();
  view.assumption_count = static_cast<u32>(assumptionViews_.size());
  view.slow_path_count = static_cast<u32>(slowPaths_.size());
  view.assumptions = assumptionViews_.data();
  view.slow_paths = slowPaths_.data();
}

} // namespace gcnspv::lookup
