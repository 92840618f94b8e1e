#include "emulator-hooks/lookup/links.hpp"

#include "emulator-hooks/generated_stages.hpp"

namespace gcnspv::lookup {

const Link* Links::find(Primitive primitive, const Variant& vertex, const Variant* pixel) {
  static const Reflection noPixelStage{.stage = gcn::Stage::Pixel};
  const Reflection& after = pixel != nullptr ? pixel->reflection() : noPixelStage;
  if (linksDirectly(primitive, vertex.reflection(), after)) {
    return nullptr;
  }
  const Hash key = hashAll(
      std::array{vertex.key, pixel != nullptr ? pixel->key : Hash{}, Hash{indexOf(primitive)}});
  const Link* link = links_.find(key);
  if (link == nullptr) {
    link = &generate(key, primitive, vertex.reflection(), after);
  }
  link->touch(budget_.frame);
  return link;
}

[[gnu::noinline]] const Link& Links::generate(const Hash& key, Primitive primitive,
                                              const Reflection& vertex, const Reflection& pixel) {
  const Result<std::vector<GeneratedStage>> stages = stagesBetween(primitive, vertex, pixel);
  if (!stages && stages.error().code == ErrorCode::Limit) {
    throw Failure(stages.error()); // Memory may be free again by the next draw.
  }
  const auto link = std::make_shared<Link>();
  link->key = key;
  link->charge(budget_, 2 * sizeof(Link));
  if (!stages) {
    link->refusal = stages.error();
  }
  for (std::size_t i = 0; stages && i < stages->size(); ++i) {
    const auto variant = std::make_shared<Variant>(Hash{key.low + i, key.high}, Hash{}, Hash{},
                                                   GCNSPV_SHADER_GENERATED, (*stages)[i].spirv,
                                                   (*stages)[i].reflection);
    variant->charge(budget_, variant->footprint());
    link->stages.at(i) = variant;
  }
  const std::lock_guard lock(mutex_);
  const Link* known = links_.find(key);
  return known != nullptr ? *known : links_.insert(link);
}

bool Links::hasStage(const Hash& key) {
  const std::lock_guard lock(mutex_);
  return links_.find(key) != nullptr || links_.find({key.low - 1, key.high}) != nullptr;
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
