#include "emulator-hooks/lookup/links.hpp"

#include "emulator-hooks/generated_stages.hpp"

namespace gcnspv::lookup {
namespace {

const char* whyGenerated(Primitive primitive, const Reflection& vertex, const Variant* pixel) {
  if (pixel != nullptr && !pixel->reflection().generatedInputs.empty()) {
    return "the pixel shader reads a triangle's own vertices or weights";
  }
  if (vertex.layerAndViewportLocation) {
    return "the device cannot choose a layer or a viewport in a vertex shader";
  }
  return primitive == Primitive::Rectangle ? "Vulkan cannot draw rectangles"
                                           : "Vulkan cannot draw this kind of primitive";
}

} // namespace

const Link& Links::find(Primitive primitive, bool lastProvokes, const Variant& vertex,
                        const Variant* pixel) {
  // A replacement has the key of the variant that it stands for.
  const Hash key =
      hashAll(std::array{vertex.key, vertex.moduleHash(), pixel != nullptr ? pixel->key : Hash{},
                         pixel != nullptr ? pixel->moduleHash() : Hash{},
                         Hash{indexOf(primitive), u64{lastProvokes}}});
  const Link* link = links_.find(key);
  if (link == nullptr) {
    link = &generate(key, primitive, lastProvokes, vertex, pixel);
  }
  link->touch(budget_.frame);
  return *link;
}

[[gnu::noinline]] const Link& Links::generate(const Hash& key, Primitive primitive,
                                              bool lastProvokes, const Variant& vertex,
                                              const Variant* pixel) {
  const Result<StageLink> made = linkStages(
      primitive, lastProvokes, {vertex.spirv(), vertex.reflection()},
      pixel != nullptr ? StageModule{pixel->spirv(), pixel->reflection()} : noPixelStage());
  if (!made && made.error().code == ErrorCode::Limit) {
    throw Failure(made.error()); // Memory may be free again by the next draw.
  }
  // From here on, so that a replacement is either seen here or forgets this link.
  const std::lock_guard lock(mutex_);
  if (const Link* known = links_.find(key)) {
    return *known;
  }
  const auto link = std::make_shared<Link>();
  link->key = key;
  link->charge(budget_, 2 * sizeof(Link));
  const auto add = [&](std::size_t place, const GeneratedStage& stage, const Variant* original) {
    const gcnspv_shader view =
        original != nullptr ? original->view() : gcnspv_shader{.flags = GCNSPV_SHADER_GENERATED};
    const char* why =
        original != nullptr ? nullptr : whyGenerated(primitive, vertex.reflection(), pixel);
    auto variant = std::make_shared<Variant>(Hash{key.low + place, key.high},
                                             Hash{view.code_hash.low, view.code_hash.high},
                                             original != nullptr ? original->inputId : Hash{},
                                             view.flags, stage.spirv, stage.reflection, why);
    if (const auto given = replacements_.find(variant->key); given && !given->empty()) {
      variant = variant->withSpirv(*given);
    }
    variant->charge(budget_, variant->footprint());
    link->stages.at(place) = variant;
  };
  if (!made) {
    link->refusal = made.error();
  } else {
    if (made->vertex) {
      add(0, *made->vertex, &vertex);
    }
    for (std::size_t i = 0; i < made->between.size(); ++i) {
      add(1 + i, made->between[i], nullptr);
    }
    if (made->pixel) {
      add(3, *made->pixel, pixel);
    }
  }
  return links_.insert(link);
}

void Links::forget(const Hash& stageKey, Garbage& garbage) {
  const auto isIt = [&](const auto& stage) { return stage && stage->key == stageKey; };
  removeIf([&](const Link& link) { return std::ranges::any_of(link.stages, isIt); }, garbage);
}

void Links::weigh(Census& census) {
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<Link>& link : links_.nodes()) {
    u64& bytes = census[link->lastUsed()] += link->bytes();
    for (const std::shared_ptr<const Variant>& stage : link->stages) {
      bytes += stage ? stage->bytes() : 0;
    }
  }
}

void Links::evict(u64 upToFrame, Garbage& garbage) {
  removeIf([&](const Link& link) { return link.lastUsed() <= upToFrame; }, garbage);
}

void Links::removeIf(const std::function<bool(const Link&)>& goes, Garbage& garbage) {
  const std::lock_guard lock(mutex_);
  links_.removeIf(
      [&](const std::shared_ptr<Link>& link) {
        const bool isGone = goes(*link);
        for (const std::shared_ptr<const Variant>& stage : link->stages) {
          garbage.addHandedOut(isGone ? stage : nullptr);
        }
        return isGone;
      },
      garbage);
}

} // namespace gcnspv::lookup
