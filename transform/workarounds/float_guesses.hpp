#pragma once

#include "ir/module.hpp"

namespace gcnspv {

/// What a driver may conclude about each f32, where the conclusion leads it to a wrong result.
class FloatGuesses {
public:
  /// The bits of 256. From 0 to there, a driver folds conversions and sines as the device runs
  /// them.
  static constexpr u32 largestPlain = 0x43800000;

  explicit FloatGuesses(const ir::Module& module) : module_(module), facts_(module.idCount()) {}

  /// Takes the instructions in layout order. Nothing is known of what a loop carries round.
  /// Returns `mayHideNan(id)`.
  bool note(ir::Id id);

  /// Mesa takes a product for a number if one factor is finite and the other is no NaN, though they
  /// may be zero and infinity. It then settles comparisons and extremes by the product's range.
  bool mayHideNan(ir::Id id) const { return (facts_.getOr(id) & HidesNan) != 0; }

  /// LLVM moves arithmetic with constants into the arms of a choice, and there works it out.
  bool mayFoldToAnything(ir::Id id) const { return (facts_.getOr(id) & Folded) != 0; }

private:
  enum Fact : u8 {
    Number = 1,       ///< The driver holds that it is no NaN.
    BoundedAbove = 2, ///< It is not +infinity.
    BoundedBelow = 4,
    Chosen = 8, ///< It is a constant on some path.
    HidesNan = 16,
    Folded = 32, ///< That constant may be negative or large.
  };
  static constexpr u8 finite = BoundedAbove | BoundedBelow;

  u8 of(ir::Id id) const;
  u8 ofChoice(std::span<const ir::Id> arms) const;
  u8 ofArithmetic(ir::Op op, std::span<const ir::Id> operands) const;

  const ir::Module& module_;
  Table<ir::Id, u8> facts_;
};

} // namespace gcnspv
