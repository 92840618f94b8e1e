#pragma once

#include "ir/module.hpp"

namespace gcnspv::ir {

/// A bound on the lanes in which a mask's bit, or a bool, can be set. Each includes the one before.
enum class LaneExtent : u8 {
  Launched, ///< Those that hold a thread.
  Quads,    ///< Their quads: in a pixel shader, the helper pixels too.
  Wave,
};

/// Works out extents as they are asked for. Phis must be complete.
class LaneExtents {
public:
  /// `knownThreads` has a bit for each lane that is sure to hold one.
  explicit LaneExtents(const Module& module, u64 knownThreads = 0)
      : module_(module), knownThreads_(knownThreads) {}

  LaneExtent of(Id maskOrBool);

private:
  std::span<const Id> sourcesOf(Id id) const;
  Vec<Id> visitSourcesFirst(Id root);
  LaneExtent fromSources(Id id) const;

  const Module& module_;
  u64 knownThreads_;
  Table<Id, std::optional<LaneExtent>> extents_;
};

/// Of a mask that has exactly the launched lanes, or exactly their quads: which.
std::optional<LaneExtent> exactExtent(const Module& module, Id mask);

} // namespace gcnspv::ir
