#include "ir/analysis/known_bits.hpp"

#include "ir/evaluate.hpp"

#include <bit>

namespace gcnspv::ir {
namespace {

KnownBits knownBetween(u64 sure, u64 possible) {
  return {sure | ~possible, sure};
}

/// A carry is known where the least and the greatest sum agree on it.
KnownBits knownOfSum(KnownBits a, KnownBits b) {
  const u64 least = a.bits + b.bits;
  const u64 mask = a.mask & b.mask & ~(least ^ (a.possible() + b.possible()));
  return {mask, least & mask};
}

KnownBits knownOfProduct(KnownBits a, KnownBits b) {
  const int zeros = std::countr_zero(a.possible()) + std::countr_zero(b.possible());
  const int width = static_cast<int>(std::bit_width(a.possible()) + std::bit_width(b.possible()));
  return KnownBits::within(zeros >= 64 ? 0 : allOnes(std::min(width, 64)) >> zeros << zeros);
}

/// A phi that starts at constants and only has constants added keeps their alignment.
KnownBits knownOfCounter(const Module& module, Id phi) {
  constexpr u32 mostSources = 8; // Each use of the phi asks anew.
  if (module[phi].operandCount == 0 || module[phi].operandCount > mostSources) {
    return {};
  }
  u64 steps = 0;
  for (const Id source : module.operands(phi)) {
    const bool isStep = module[source].op == Op::IAdd && module.operand(source, 0) == phi;
    steps |= module.constantBits(isStep ? module.operand(source, 1) : source).value_or(1);
  }
  return KnownBits::within(steps | (0 - steps));
}

/// The bits above the width are left to the caller.
KnownBits knownOfResult(const Module& module, Id value, unsigned width, u32 depth) {
  const auto of = [&](u32 i) { return knownBits(module, module.operand(value, i), depth); };
  const auto constant = [&](u32 i) { return module.constantBits(module.operand(value, i)); };
  switch (const Op op = module[value].op) {
  case Op::BitwiseAnd:
  case Op::BitwiseOr:
  case Op::BitwiseXor: {
    const KnownBits a = of(0);
    const KnownBits b = of(1);
    return op == Op::BitwiseAnd  ? knownBetween(a.bits & b.bits, a.possible() & b.possible())
           : op == Op::BitwiseOr ? knownBetween(a.bits | b.bits, a.possible() | b.possible())
                                 : KnownBits{a.mask & b.mask, (a.bits ^ b.bits) & a.mask & b.mask};
  }
  case Op::ShiftLeftLogical:
  case Op::ShiftRightLogical: {
    const u64 count = constant(1).value_or(width);
    if (count >= width) {
      return {};
    }
    const KnownBits a = of(0);
    return op == Op::ShiftLeftLogical ? knownBetween(a.bits << count, a.possible() << count)
                                      : knownBetween(a.bits >> count, a.possible() >> count);
  }
  case Op::BitFieldUExtract:
    return constant(2).value_or(32) < 32 ? KnownBits::within((u64{1} << *constant(2)) - 1)
                                         : KnownBits{};
  case Op::IAdd:
    return knownOfSum(of(0), of(1));
  case Op::IMul:
    return knownOfProduct(of(0), of(1));
  case Op::Select:
    return of(1).join(of(2));
  case Op::Phi:
    return knownOfCounter(module, value);
  case Op::ReadFirstLane: {
    // The zeros of a shift are in every lane. Looking through costs no depth.
    const Id source = module.operand(value, 0);
    return module[source].op == Op::ShiftLeftLogical ? knownBits(module, source, depth + 1)
                                                     : KnownBits{};
  }
  case Op::LaneId:
    return KnownBits::within(63);
  default:
    return {};
  }
}

} // namespace

KnownBits knownBits(const Module& module, Id value, u32 depth) {
  if (const auto bits = module.constantBits(value)) {
    return KnownBits::exactly(*bits);
  }
  const unsigned width = widthOf(module[value].type) == 64 ? 64 : 32;
  const KnownBits known = depth == 0 ? KnownBits{} : knownOfResult(module, value, width, depth - 1);
  return {known.mask | ~allOnes(width), known.bits & allOnes(width)};
}

} // namespace gcnspv::ir
