#include "ir/analysis/lane_extent.hpp"

namespace gcnspv::ir {

LaneExtent LaneExtents::of(Id maskOrBool) {
  if (const auto exact = exactExtent(module_, maskOrBool)) {
    return *exact;
  }
  if (const auto known = extents_.getOr(maskOrBool)) {
    return *known;
  }
  // Extents start narrow and only widen, so a mask that goes round a loop keeps its bound.
  const Vec<Id> fresh = visitSourcesFirst(maskOrBool);
  for (bool changed = true; changed;) {
    changed = false;
    for (const Id id : fresh) {
      const LaneExtent extent = fromSources(id);
      changed |= std::exchange(extents_[id], extent) != extent;
    }
  }
  return *extents_[maskOrBool];
}

std::span<const Id> LaneExtents::sourcesOf(Id id) const {
  switch (module_[id].op) {
  case Op::BitwiseAnd:
  case Op::BitwiseOr:
  case Op::BitwiseXor:
  case Op::LogicalAnd:
  case Op::LogicalOr:
  case Op::Phi:
  case Op::Ballot:
  case Op::LaneBit:
  case Op::WholeQuads:
    return module_.operands(id);
  case Op::Select:
    return module_.operands(id).subspan(1);
  default:
    return {};
  }
}

Vec<Id> LaneExtents::visitSourcesFirst(Id root) {
  Vec<Id> order;
  Vec<std::pair<Id, u32>> path;
  order.reserve(16);
  path.reserve(16);
  const auto enter = [&](Id id) {
    if (auto& extent = extents_.grownTo(id); !extent) {
      extent = LaneExtent::Launched;
      path.emplace_back(id, 0);
    }
  };
  for (enter(root); !path.empty();) {
    auto& [id, next] = path.back();
    if (const std::span<const Id> sources = sourcesOf(id); next < sources.size()) {
      enter(sources[next++]);
    } else {
      order.push_back(id);
      path.pop_back();
    }
  }
  return order;
}

LaneExtent LaneExtents::fromSources(Id id) const {
  const Op op = module_[id].op;
  const std::span<const Id> sources = sourcesOf(id);
  if (sources.empty()) {
    const u64 allowed = module_[id].type == type::U64 ? knownThreads_ : 0;
    const bool isWithin =
        op == Op::LaunchMask || (module_.constantBits(id).value_or(~u64{0}) & ~allowed) == 0;
    return isWithin ? LaneExtent::Launched : LaneExtent::Wave;
  }
  if (op == Op::BitwiseAnd || op == Op::LogicalAnd) {
    return std::min(*extents_[sources[0]], *extents_[sources[1]]);
  }
  LaneExtent widest = op == Op::WholeQuads ? LaneExtent::Quads : LaneExtent::Launched;
  for (const Id source : sources) {
    widest = std::max(widest, *extents_[source]);
  }
  return widest;
}

std::optional<LaneExtent> exactExtent(const Module& module, Id mask) {
  const bool fillsQuads = module[mask].op == Op::WholeQuads;
  if (module[fillsQuads ? module.operand(mask, 0) : mask].op != Op::LaunchMask) {
    return std::nullopt;
  }
  return fillsQuads ? LaneExtent::Quads : LaneExtent::Launched;
}

} // namespace gcnspv::ir
