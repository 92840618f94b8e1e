#include "emulator-hooks/lookup/links.hpp"

#include "emulator-hooks/generated_stages.hpp"

namespace gcnspv::lookup {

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
  const auto link = std::make_shared<Link>();
  link->key = key;
  link->charge(budget_, 2 * sizeof(Link));
  const auto add = [&](std::size_t place, const GeneratedStage& stage, const Variant* original) {
    const gcnspv_shader view =
        original != nullptr ? original->view() : gcnspv_shader{.flags = GCNSPV_SHADER_GENERATED};
    const auto variant = std::make_shared<Variant>(Hash{key.low + place, key.high},
                                                   Hash{view.code_hash.low, view.code_hash.high},
                                                   original != nullptr ? original->inputId : Hash{},
                                                   view.flags, stage.spirv, stage.reflection);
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
  const std::lock_guard lock(mutex_);
  const Link* known = links_.find(key);
  return known != nullptr ? *known : links_.insert(link);
}

bool Links::hasStage(const Hash& key) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(std::array<u64, 4>{0, 1, 2, 3}, [&](u64 place) {
    return links_.find({key.low - place, key.high}) != nullptr;
  });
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
  const std::lock_guard lock(mutex_);
  links_.removeIf(
      [&](const std::shared_ptr<Link>& link) {
        const bool goes = link->lastUsed() <= upToFrame;
        for (const std::shared_ptr<const Variant>& stage : link->stages) {
          garbage.addHandedOut(goes ? stage : nullptr);
        }
        return goes;
      },
      garbage);
}

} // namespace gcnspv::lookup
