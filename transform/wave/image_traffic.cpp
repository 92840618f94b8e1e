#include "transform/wave/image_traffic.hpp"

#include "gcn/isa/descriptors.hpp"

namespace gcnspv {

using gcn::TextureOperation;

bool ImageTraffic::readsTexels(const TextureOperation& access) {
  using enum gcn::TextureAction;
  const gcn::TextureAction action = access.control.action;
  return action != Store && action != QuerySize && action != QueryLevel;
}

ImageReach ImageTraffic::reachOf(const TextureOperation& access) {
  // An S# can clamp any lookup to a later level.
  const gcn::TextureControl control = access.control;
  return {control.level != gcn::LevelSource::Zero || control.hasSampler(), control.hasSlice};
}

Overlap ImageTraffic::overlapNow(const ResourceTracer& tracer,
                                 const ResourcePlan::ImageOverlap& pair) {
  if (Observations::Trace* observed = tracer.observed();
      observed != nullptr && std::ranges::count(observed->imagePairs, pair) == 0) {
    observed->imagePairs.push_back(pair);
  }
  return findOverlap(pair.withWords(
      [&](ResourcePlan::Node word) { return static_cast<u32>(tracer.peek(word).value_or(0)); }));
}

// Lowering makes the plan require the answer.
bool ImageTraffic::areOneTexture(const View& a, const View& b) const {
  return a.words && b.words &&
         (a.words == b.words ||
          overlapNow(tracer_, {*a.words, *b.words, a.reach, b.reach}) != Overlap::None);
}

void ImageTraffic::addWrite(const TextureOperation& write) {
  if (const View view = viewOf(write); std::ranges::count(written_, view) == 0) {
    written_.push_back(view);
  }
}

bool ImageTraffic::mayMeetWrite(const TextureOperation& access) {
  return std::ranges::any_of(written_, [&](const View& written) {
    const View view = viewOf(access);
    return areOneTexture(written, view) ||
           ((!written.words || !view.words) && !access.control.hasSampler());
  });
}

bool ImageTraffic::mayShareTexture(const TextureOperation& earlier, const TextureOperation& later) {
  const View first = viewOf(earlier);
  const View second = viewOf(later);
  const bool samples = earlier.control.hasSampler() || later.control.hasSampler();
  return (!samples && (!first.words || !second.words || first.words == second.words)) ||
         (earlier.writes && readsTexels(later) && areOneTexture(first, second));
}

u32 ImageTraffic::axesOf(const TextureOperation& access) {
  using enum gcn::TextureType;
  const Words words = viewOf(access).words;
  if (!words) {
    return 0;
  }
  const gcn::DescriptorField field = gcn::TextureDescriptor::type;
  const auto type = static_cast<gcn::TextureType>(
      tracer_.specialize((*words)[field.word], field.bits).value_or(indexOf(T2D)));
  return type == T1D || type == T1DArray ? 1 : type == T3D ? 3 : 2;
}

} // namespace gcnspv
