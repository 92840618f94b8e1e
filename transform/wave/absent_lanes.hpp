#pragma once

#include "ir/analysis/lane_extent.hpp"
#include "transform/wave/uniformity.hpp"

#include <functional>

namespace gcnspv {

/// In a draw's partial model, a wave has one quad, vertex or patch. Its other lanes are absent:
/// they have no invocation, yet the hardware runs them if EXEC says so, as reductions and scans
/// need. This finds which of their values can be seen, so that the invocations compute only those.
class AbsentLanes {
public:
  /// What lowering must make of a value, or of a mask's bit, in the absent lanes.
  enum class Form : u8 {
    Zero,   ///< It is zero, undefined or never seen.
    Shared, ///< One value serves them all.
    Each,
  };

  /// For `knownThreads`, see LaneExtents. `needsThread` picks more operations that do nothing in a
  /// lane without a thread.
  AbsentLanes(const ir::Module& module, const ir::Function& lifted, const Uniformity& uniformity,
              u32 presentLanes, u64 knownThreads, std::function<bool(ir::Id)> needsThread);

  Form formOf(ir::Id value) const { return forms_.getOr(value); }
  /// An instruction through which an absent lane is seen, or None.
  ir::Id observer() const { return observer_; }

private:
  bool hasWholeQuads() const { return presentLanes_ % 4 == 0; }
  bool isClear(ir::Id value);
  bool isInert(ir::Id id) const;
  bool staysInPresentLanes(ir::Id id) const;
  bool differsByLane(ir::Id id) const;
  void forEachSource(ir::Id id, auto visit);
  void findWhatIsSeenBy(ir::Id reader);
  void see(ir::Id value, ir::Id reader);
  void findForms(const ir::Function& lifted);

  const ir::Module& module_;
  const Uniformity& uniformity_;
  u32 presentLanes_;
  std::function<bool(ir::Id)> needsThread_;
  ir::LaneExtents extents_;
  Table<ir::Id, Form> forms_;
  Vec<ir::Id> worklist_;
  ir::Id observer_ = ir::Id::None;
};

} // namespace gcnspv
