#include "transform/wave/image_traffic.hpp"

#include "gcn/descriptors.hpp"

namespace gcnspv {

using gcn::TextureOperation;

ImageTraffic::Words ImageTraffic::wordsOf(const TextureOperation& access) {
  return tracer_.traceDescriptor<8>(access.texture());
}

void ImageTraffic::addWrite(const TextureOperation& write) {
  if (const Words words = wordsOf(write); std::ranges::find(written_, words) == written_.end()) {
    written_.push_back(words);
  }
}

bool ImageTraffic::mayMeetWrite(const TextureOperation& access) {
  return std::ranges::any_of(written_, [&](const Words& written) {
    const Words words = wordsOf(access);
    return !written || !words || written == words;
  });
}

bool ImageTraffic::mayShareTexture(const TextureOperation& a, const TextureOperation& b) {
  const Words first = wordsOf(a);
  const Words second = wordsOf(b);
  return !first || !second || first == second;
}

u32 ImageTraffic::axesOf(const TextureOperation& access) {
  using enum gcn::TextureType;
  const Words words = wordsOf(access);
  if (!words) {
    return 0;
  }
  const gcn::DescriptorField field = gcn::TextureDescriptor::type;
  const auto type = static_cast<gcn::TextureType>(
      tracer_.specialize((*words)[field.word], field.bits).value_or(indexOf(T2D)));
  return type == T1D || type == T1DArray ? 1 : type == T3D ? 3 : 2;
}

} // namespace gcnspv
