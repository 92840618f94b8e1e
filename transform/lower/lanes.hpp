#pragma once

#include "transform/lower/context.hpp"
#include "transform/wave/choose_model.hpp"

namespace gcnspv::lower {

/// Lowers masks, and the operations that reach across lanes, in the chosen wave model.
class Lanes {
public:
  Lanes(Context& context, const Shapes& shapes, const WaveChoice& choice);

  /// The current lane's bit of a lifted mask.
  ir::Value bitOf(ir::Id mask);
  /// Works it out for a mask that is not a phi. If the bit must be picked out of the mask's value,
  /// that has to be lowered first.
  ir::Value computeBit(ir::Id mask);
  /// Records it. Copy 0 comes first.
  void defineBit(ir::Id mask, ir::Value bit);

  /// The value of LaunchMask, Ballot, WholeQuads, LaneBit, AnyBit, LaneId, ReadLane, ReadFirstLane,
  /// WriteLane or Swizzle.
  ir::Value lower(ir::Id instruction);

private:
  /// What `perLane` returns for each of the invocation's lanes.
  Vec<ir::Value> inEachCopy(auto perLane);
  ir::Value subgroup(ir::Op op, SpvCapability capability, ir::Id type, ir::Value operand,
                     ir::Value second = {});
  ir::Value pickBit(ir::Value mask);
  ir::Value isLaunched();
  ir::Value anyInQuad(ir::Value bit);
  ir::Value any(ir::Id instruction);
  ir::Value ballot(auto bitOfLane);
  ir::Value readLane(ir::Id value, ir::Value lane);
  ir::Value readFirstLane(ir::Id value, ir::Id mask);
  ir::Value swizzle(ir::Id value, u32 pattern);
  ir::Value swizzleQuad(ir::Value value, u32 pattern);

  Context& context_;
  ir::Builder& builder_;
  const ir::Module& module_;
  const Shapes& shapes_;
  const WaveChoice& choice_;
  Table<ir::Id, u32> firstBit_;
  Vec<ir::Id> bits_;
};

} // namespace gcnspv::lower
