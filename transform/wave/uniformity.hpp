#pragma once

#include "ir/module.hpp"

namespace gcnspv {

/// Calls `visit(Id)` for each phi and instruction, but not for the terminators.
void forEachInstruction(const ir::Function& function, auto visit) {
  for (const ir::BlockId block : function.layout) {
    std::ranges::for_each(function[block].phis, visit);
    std::ranges::for_each(function[block].body, visit);
  }
}

/// The mask of which `bit` is a lane's own bit, or None.
inline ir::Id maskOfBit(const ir::Module& module, ir::Id bit) {
  return module[bit].op == ir::Op::LaneBit ? module.operand(bit, 0) : ir::Id::None;
}

/// How each value of a lifted function varies across the wave, and how its masks are used. Every
/// branch there is uniform, so a value varies only if what it is made from does.
///
/// A mask has two views: its 64-bit value, and the one bit that each lane has of it. Most masks are
/// only ever needed in the second, where they are plain bools.
class Uniformity {
public:
  /// `uniformLoads` is 1 for the loads that vary only if their operands do.
  Uniformity(const ir::Module& module, const ir::Function& lifted,
             Table<ir::Id, u8> uniformLoads = {});

  /// Whether the function has any of these operations, which must be the guest's.
  bool hasAny(std::same_as<ir::Op> auto... ops) const {
    return (guestOps_ & (bitOf(ops) | ...)) != 0;
  }

  /// Whether the value can differ between lanes.
  bool varies(ir::Id value) const { return is(value, Varies); }
  /// 1 for each value that cannot.
  Table<ir::Id, u8> uniformValues() const;
  /// Of a mask: whether it can be other than all clear or all set.
  bool bitsDiffer(ir::Id mask) const { return is(mask, BitsDiffer); }
  /// Of a mask: whether some lane's bit depends on that lane's own values.
  bool comesFromLanes(ir::Id mask) const { return is(mask, FromLanes); }
  /// Whether each bit of the mask follows from the same bit of its operands.
  bool isBitwise(ir::Id mask) const;

  /// Whether it is a pixel's I or J as it was launched, perhaps cast.
  bool isBarycentric(ir::Id value) const { return (flagsOf(value) & Barycentric) != 0; }
  /// Whether a phi or a select has one of those.
  bool keepsBarycentrics() const { return keepsBarycentrics_; }

  /// In order, the instructions that make or read a u64, or read an AnyBit or a barycentric. Phis
  /// may be missing.
  std::span<const ir::Id> maskWork() const { return maskWork_; }
  bool needsValue(ir::Id value) const { return !isMask(value) || is(value, NeedsValue); }
  bool needsLaneBit(ir::Id mask) const { return is(mask, NeedsLaneBit); }
  /// Whether the value of some mask that comes from lanes is needed. Such a mask needs both views.
  bool usesMaskAsData() const { return usesMaskAsData_; }
  /// Whether a lane's bit is needed of some mask that `isOpaque`.
  bool picksBits() const { return picksBits_; }
  /// Whether the lane's bit must be picked out of the value, for want of a shorter way.
  bool isOpaque(ir::Id mask) const;

  /// The mask from which this one differs only by conditions that are the same in all lanes: its
  /// bits are those, or all clear.
  ir::Id withoutUniformFactors(ir::Id mask, u32 depth = 6) const;
  /// Calls `visit` for each of those conditions.
  void forEachUniformFactor(ir::Id mask, ir::Id base, auto visit) const {
    if (mask != base && !bitsDiffer(mask)) {
      visit(mask);
    } else if (mask != base) {
      module_.forEachUse(mask, [&](ir::Id use) { forEachUniformFactor(use, base, visit); });
    }
  }

private:
  enum Flag : u16 {
    Varies = 1,
    BitsDiffer = 2,
    FromLanes = 4,
    NeedsValue = 8,
    NeedsLaneBit = 16,
    Wide = 32,      ///< It is a u64.
    ReadsWide = 64, ///< One of its operands is.
    Vote = 128,     ///< It is an AnyBit.
    Barycentric = 256,
  };

  static constexpr u64 bitOf(ir::Op op) {
    static_assert(indexOf(ir::Op::Count) - indexOf(ir::Op::Text) <= 64);
    return u64{1} << (indexOf(op) - indexOf(ir::Op::Text));
  }
  bool is(ir::Id value, Flag flag) const { return (flagsOf(value) & flag) != 0; }
  u16 flagsOf(ir::Id value) const {
    return indexOf(value) < flags_.size() ? flags_[value] : flagsOfConstant(value);
  }
  u8 flagsOfConstant(ir::Id value) const;
  bool isMask(ir::Id value) const { return (flagsOf(value) & (Wide | Varies)) == Wide; }
  bool isPerLane(ir::Id id, ir::Op op) const {
    return has(op, ir::trait::PerLane) && uniformLoads_.getOr(id) == 0;
  }
  u32 flagsOfOperands(ir::Id id) const;
  u16 flagsFrom(ir::Id id, u32 operands) const;
  u8 flagsOfMaskOperation(ir::Id instruction, u8 operands) const;
  void classify(const ir::Function& lifted);
  void classifyEach(std::span<const ir::Id> instructions);
  void findNeeds();
  void needOperandsOf(ir::Id instruction, Flag view);
  void need(ir::Id value, Flag view);

  const ir::Module& module_;
  Table<ir::Id, u16> flags_; // A store of a byte might change anything, to the compiler.
  Table<ir::Id, u8> uniformLoads_;
  Vec<ir::Id> maskWork_;
  Vec<std::pair<ir::Id, Flag>> pending_;
  u64 guestOps_ = 0;
  bool usesMaskAsData_ = false;
  bool picksBits_ = false;
  bool keepsBarycentrics_ = false;
};

} // namespace gcnspv
