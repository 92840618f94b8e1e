#pragma once

#include "ir/builder.hpp"

namespace gcnspv::gcn {

class FloatUnit;

/// Follows the sequences that compilers emit for an IEEE division, whose result is cheaper to
/// compute whole than step by step. That of singles switches denormals on for its six middle steps,
/// which a device that flushes would have to do in software. That of doubles is dear in its
/// scaling.
class DivisionIdiom {
public:
  /// The instructions of one division that run while denormals are kept.
  static constexpr u32 stepsWithDenormals = 6;

  bool hasBegun() const { return !terms_.empty(); }
  /// Called with the result of a v_div_scale, and the bool that it writes to a mask.
  void begin(const FloatUnit& unit, ir::Value scaled, ir::Value flag);
  /// Called with the result of any later instruction on floats.
  void follow(const FloatUnit& unit, ir::Value result);
  /// The result of a v_div_fixup, if it ends the sequence.
  ir::Value finish(const FloatUnit& unit) const;

private:
  enum class Role : u8 {
    One,
    Denominator,
    Numerator,
    Flag,
    Estimate,
    Error,
    Reciprocal,
    FirstQuotient,
    FirstRemainder,
    SecondQuotient,
    SecondRemainder,
    Quotient,
  };
  struct Operands {
    ir::Id numerator;
    ir::Id denominator;

    bool operator==(const Operands&) const = default;
  };
  /// A fused product and sum.
  struct Step {
    Role factor, otherFactor, addend;
    bool subtracts;
    Role result;
  };
  struct Term {
    ir::Id value;
    Role role;
    Operands of;
  };

  /// The newest few, as the steps of a division lie close together.
  std::span<const Term> recentTerms() const;
  bool plays(ir::Value value, Role role, Operands of) const;
  bool isProduct(const FloatUnit& unit, Role first, Role second, bool isNegated, Operands of) const;
  bool isStep(const FloatUnit& unit, const Step& step, Operands of) const;
  std::optional<Role> roleAfterAny(const FloatUnit& unit, std::span<const Step> steps,
                                   Operands of) const;
  std::optional<Role> roleAfterSingles(const FloatUnit& unit, Role given, Operands of) const;
  std::optional<Role> roleAfterDoubles(const FloatUnit& unit, Role given, Operands of) const;

  Vec<Term> terms_;
};

} // namespace gcnspv::gcn
