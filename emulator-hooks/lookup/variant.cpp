#include "emulator-hooks/lookup/variant.hpp"

#include "emulator-hooks/lookup/archive.hpp"
#include "gcn/isa/position_space.hpp"
#include "transform/binding_flags.hpp"

namespace gcnspv::lookup {
namespace {

static_assert(GCNSPV_WINDOW_EXTENT == gcn::windowExtent);
static_assert(GCNSPV_PAGE_BYTES == 1U << page_table::pageBits &&
              GCNSPV_PAGE_MISSED == page_report::missed &&
              GCNSPV_PAGE_WRITTEN == page_report::written &&
              GCNSPV_PAGE_ABSENT == page_report::absentPage &&
              GCNSPV_PAGE_REPORT_BYTES == 4 * (page_report::anyMissWord + 1));

gcnspv_binding viewOf(const BufferBinding& buffer) {
  return {buffer.binding, flagIf(buffer.read, GCNSPV_BINDING_READ) |
                              flagIf(buffer.written, GCNSPV_BINDING_WRITTEN) |
                              flagIf(buffer.asTexels, GCNSPV_BUFFER_TEXELS) |
                              flagIf(buffer.uniformBytes != 0, GCNSPV_BUFFER_UNIFORM) |
                              flagIf(buffer.formatted, GCNSPV_BUFFER_FORMATTED) |
                              flagIf(buffer.atomic, GCNSPV_BUFFER_ATOMIC)};
}

gcnspv_binding viewOf(const SamplerBinding& sampler) {
  return {sampler.binding, flagsOf(sampler)};
}

} // namespace

gcnspv_image_binding viewOf(const ImageBinding& image) {
  return {image.binding, flagsOf(image), indexOf(image.dimension) + 1, image.level};
}

Variant::Variant(const Hash& key, const Hash& codeHash, const Hash& inputId, u32 flags,
                 std::span<const u32> spirv, const Reflection& reflection, const char* whyGenerated)
    : key(key), inputId(inputId), reflection_(reflection),
      remarks_(reflection, (flags & GCNSPV_SHADER_GENERIC) != 0, whyGenerated) {
  const auto [width, height, depth] = reflection.workgroupSize;
  view_ = {.stage = static_cast<gcnspv_stage>(reflection.stage),
           .flags = flags | flagIf(reflection.fullSubgroups, GCNSPV_SHADER_FULL_SUBGROUPS) |
                    flagIf(reflection.orderedWorkgroups, GCNSPV_SHADER_ORDERED_WORKGROUPS) |
                    flagIf(reflection.coversWindow, GCNSPV_SHADER_WINDOW_VIEWPORT) |
                    flagIf(reflection.isUnclipped, GCNSPV_SHADER_UNCLIPPED) |
                    flagIf(reflection.heapSet.has_value(), GCNSPV_SHADER_USES_HEAP) |
                    flagIf(reflection.writesLayer, GCNSPV_SHADER_WRITES_LAYER) |
                    flagIf(reflection.writesViewport, GCNSPV_SHADER_WRITES_VIEWPORT),
           .code_hash = {codeHash.low, codeHash.high},
           .key = {key.low, key.high},
           .wave_model = static_cast<gcnspv_wave_model>(reflection.waveModel),
           .workgroup_size = {width, height, depth},
           .descriptor_set = reflection.descriptorSet,
           .parameter_words = reflection.parameterWords,
           .push_constant_offset = reflection.pushConstantOffset,
           .input_locations = reflection.inputLocations,
           .output_locations = reflection.outputLocations,
           .patch_control_points = reflection.primitives.patchPoints,
           .stream_out_buffers = reflection.primitives.streamOutBuffers};
  remarks_.lendTo(reflection_, view_);
  describeResources();
  setSpirv(spirv);
}

void Variant::describeResources() {
  const Reflection& from = reflection_;
  constexpr std::size_t hostBuffers = 6;
  bindings_.reserve(from.buffers.size() + from.samplers.size() + from.pagedBuffers.size() +
                    hostBuffers);
  const auto add = [&](const auto& binding) { return &bindings_.emplace_back(viewOf(binding)); };
  std::ranges::for_each(from.buffers, add);
  std::ranges::for_each(from.samplers, add);
  view_.paged_buffers = bindings_.data() + bindings_.size();
  view_.paged_buffer_count = static_cast<u32>(from.pagedBuffers.size());
  std::ranges::for_each(from.pagedBuffers, add);
  if (from.pageReportBinding) {
    view_.page_report = add(BufferBinding{*from.pageReportBinding, true, true});
  }
  if (from.workgroupCountsBinding) {
    view_.workgroup_counts = add(BufferBinding{*from.workgroupCountsBinding, true});
  }
  if (from.transfer) {
    view_.transfer = &transfer_.emplace(*from.transfer);
  }
  if (from.parameterBinding) {
    view_.parameter_buffer = add(from.parameterBuffer());
  }
  if (from.pageTableBinding) {
    view_.page_table =
        add(BufferBinding{*from.pageTableBinding, true, from.writesThroughPageTable});
  }
  if (from.gdsBinding) {
    view_.gds = add(BufferBinding{*from.gdsBinding, true, true});
  }
  if (from.ldsBuffer) {
    view_.lds = add(BufferBinding{from.ldsBuffer->binding, true, true});
    view_.lds_bytes = from.ldsBuffer->bytesPerWorkgroup;
  }
  for (const ImageBinding& image : from.images) {
    images_.push_back(viewOf(image));
  }
  for (const VertexAttribute& attribute : from.vertexAttributes) {
    attributes_.push_back({attribute.location, indexOf(attribute.dataFormat),
                           indexOf(attribute.numberFormat), attribute.stride,
                           attribute.instancesPerStep});
  }
  std::ranges::transform(from.buffers, std::back_inserter(uniformBytes_),
                         &BufferBinding::uniformBytes);
  view_.uniform_bytes = uniformBytes_.data();
  view_.buffer_count = static_cast<u32>(from.buffers.size());
  view_.image_count = static_cast<u32>(images_.size());
  view_.sampler_count = static_cast<u32>(from.samplers.size());
  view_.attribute_count = static_cast<u32>(attributes_.size());
  view_.buffers = bindings_.data();
  view_.images = images_.data();
  view_.samplers = bindings_.data() + from.buffers.size();
  view_.attributes = attributes_.data();
}

void Variant::setSpirv(std::span<const u32> spirv) {
  spirv_ = std::vector(spirv.begin(), spirv.end());
  view_.spirv = spirv_.data();
  view_.spirv_words = spirv_.size();
  WordWriter out;
  out.add(hashAll(spirv_));
  write(out, reflection_);
  moduleHash_ = out.hash();
}

std::shared_ptr<Variant> Variant::withSpirv(std::span<const u32> spirv) const {
  return std::make_shared<Variant>(key, Hash{view_.code_hash.low, view_.code_hash.high}, inputId,
                                   view_.flags | GCNSPV_SHADER_REPLACED, spirv, reflection_,
                                   remarks_.whyGenerated);
}

u64 Variant::footprint() const {
  constexpr u64 perResource = 64;
  return 2 * sizeof *this + 4 * spirv_.size() +
         perResource * (bindings_.size() + images_.size() + attributes_.size());
}

} // namespace gcnspv::lookup
