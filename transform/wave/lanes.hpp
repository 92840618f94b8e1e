#pragma once

#include "transform/wave/choose_model.hpp"
#include "transform/wave/lane_packing.hpp"
#include "transform/wave/lane_values.hpp"
#include "transform/wave/wave_group.hpp"

namespace gcnspv {

/// Lowers masks, and the operations that reach across lanes, in the chosen wave model.
class Lanes {
public:
  Lanes(ir::Builder& builder, LaneValues& values, const Uniformity& uniformity,
        const WaveChoice& choice, const WaveLayout& layout, const gcn::Shader& shader,
        bool hasInt64);

  /// A mask's view is a bool for each of the invocation's lanes, or all of them in one word.
  bool isPacked(ir::Id mask) const { return packing_.pays() && uniformity_.bitsDiffer(mask); }
  /// The current view of `operand`, in the form that the mask `user` has.
  ir::Value viewFor(ir::Id user, ir::Id operand);
  /// Works out the view of a mask that is not a phi. If it must be picked out of the mask's value,
  /// that has to be lowered first.
  ir::Value computeView(ir::Id mask);
  /// Records it. Copy 0 comes first.
  void defineView(ir::Id mask, ir::Value view);
  /// The value of a mask whose view is recorded.
  ir::Value valueFromView(ir::Id mask);

  /// Whether it makes or reads a mask, or reaches across lanes.
  static bool handles(ir::Op op) {
    return op >= ir::Op::LaunchMask && op <= ir::Op::Swizzle && op != ir::Op::LaneId;
  }
  /// The value of such an operation.
  ir::Value lower(ir::Id instruction);
  ir::Value reduceOverSubgroup(ir::Op op, ir::Value word) { return group_.reduce(op, word); }
  /// What a branch on this uniform condition tests.
  ir::Value branchCondition(ir::Value condition);

private:
  ir::Value bitIfSetIn(ir::Id mask, ir::Id base);
  /// What `perLane` returns for each of the invocation's lanes.
  Vec<ir::Value> inEachCopy(auto perLane);
  ir::Value bitOf(ir::Id mask);
  ir::Value packedView(ir::Id mask);
  ir::Value viewOfEach(ir::Id mask, auto bitOfLane);
  ir::Value pickBit(ir::Value mask);
  ir::Value isLaunched();
  ir::Value wholeQuadsView(ir::Id mask);
  ir::Value any(ir::Id instruction);
  ir::Value ballot(auto bitOfLane);
  ir::Value readLane(ir::Id value, ir::Value lane);
  ir::Value readFirstLane(ir::Id value, ir::Id mask);
  ir::Value swizzle(ir::Id value, u32 pattern);
  ir::Value rotate(ir::Id value, u32 width, u32 distance);
  ir::Value swizzleByLaneBits(ir::Value held, u32 pattern);

  ir::Builder& builder_;
  LaneValues& values_;
  const ir::Module& module_;
  const Uniformity& uniformity_;
  const WaveChoice& choice_;
  const WaveLayout& layout_;
  const gcn::Shader& shader_;
  bool hasInt64_;
  ThreadIds ids_;
  LanePacking packing_;
  WaveGroup group_;
  Table<ir::Id, u32> firstView_;
  Vec<ir::Id> views_;
};

} // namespace gcnspv
