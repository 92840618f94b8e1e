#pragma once

#include "transform/wave/thread_ids.hpp"

namespace gcnspv {

/// Passes values among the invocations that hold one wave: a subgroup, a pixel shader's quad, a
/// patch, or one invocation alone. A quad is the most that a draw is sure to have, helpers
/// included. A patch has no subgroup: its ballots and shuffles are left for PatchExchange.
class WaveGroup {
public:
  WaveGroup(ir::Builder& builder, ThreadIds& ids, const WaveLayout& layout, gcn::Stage stage)
      : builder_(builder), interface_(builder, stage), ids_(ids), layout_(layout), stage_(stage) {}

  ir::Value any(ir::Value truth);
  /// Of a bool or of a word's bits.
  ir::Value anyInQuad(ir::Value truth);
  /// A bit for each invocation, as the low and the high word.
  std::array<ir::Value, 2> ballot(ir::Value truth);
  /// Only in a subgroup.
  ir::Value reduce(ir::Op inSubgroup, ir::Value word);
  ir::Value bitwiseOr(ir::Value word) { return reduce(ir::Op::GroupNonUniformBitwiseOr, word); }

  /// The word of the invocation that `source` names.
  ir::Value shuffle(ir::Value word, ir::Value source);
  /// The word of the invocation whose number is this one's xor `distance`.
  ir::Value swapped(ir::Value word, u32 distance);
  /// `choices` has two bits for the source of each invocation of a quad.
  ir::Value permuteQuads(ir::Value word, u32 choices);
  /// Whether so many swaps are to be preferred to one shuffle.
  bool prefersSwaps(int swaps) const;

private:
  bool isAlone() const { return layout_.subgroupSize == 1 || layout_.patchThreads == 1; }
  bool isPatch() const { return layout_.patchThreads != 0; }
  bool isQuad() const { return stage_ == gcn::Stage::Pixel; }
  ir::Value emit(ir::Op op, SpvCapability capability, ir::Id type, ir::Operand first,
                 ir::Value second = {});
  ir::Value quadBroadcast(ir::Value word, u32 source);

  ir::Builder& builder_;
  lower::Interface interface_;
  ThreadIds& ids_;
  const WaveLayout& layout_;
  gcn::Stage stage_;
};

} // namespace gcnspv
