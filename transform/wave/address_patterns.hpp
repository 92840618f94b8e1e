#pragma once

#include "gcn/shader.hpp"
#include "ir/module.hpp"

namespace gcnspv {

/// Unsigned bounds, both included.
struct Range {
  u64 lowest = 0;
  u64 highest = 0xffffffff;
};

/// A 32-bit value as a sum: a constant, multiples of the thread ids, and multiples of other values.
struct AddressPattern {
  struct Term {
    ir::Id value = ir::Id::None;
    u32 factor = 0;
    /// It stands for how often a loop has added `factor` to the phi `value`.
    bool countsIterations = false;

    bool operator==(const Term&) const = default;
  };
  /// Stands for the wave's number among the terms.
  static constexpr ir::Id waveNumber = ir::constantTrue;

  u32 constant = 0;
  std::array<u32, 3> perThread{};
  std::array<Term, 6> terms{}; ///< Unused ones have the factor zero.

  /// The largest power of two that divides it, whatever the terms are; zero if it is zero.
  u32 alignment() const;
  bool operator==(const AddressPattern&) const = default;
};

struct ThreadLimit {
  u32 number = ~0U;
  /// A value that is a limit too, if there is one.
  ir::Id value = ir::Id::None;
};

/// Looks through the few lifted instructions that make an address.
class AddressPatterns {
public:
  AddressPatterns(const ir::Module& module, const gcn::Shader& shader);

  /// Outside compute shaders, lanes count as the threads of a row of 64.
  const std::array<u32, 3> threads;

  /// The wave's offset in scratch memory counts as zero.
  Range rangeOf(ir::Id value) const { return rangeOf(value, deepest); }
  AddressPattern patternOf(ir::Id value) const { return patternOf(value, deepest); }
  /// Of the sum of those that are not None; empty if that has too many terms.
  std::optional<AddressPattern> patternOfSum(std::initializer_list<ir::Id> values) const;
  /// Of a texel's number in a texture of some fixed size: where those differ, so do the texels.
  std::optional<AddressPattern> patternOfTexel(std::span<const ir::Id> coordinates) const;
  /// What the x id is below in every thread where the bool or mask `guard` holds.
  ThreadLimit threadLimitUnder(ir::Id guard) const { return threadLimitUnder(guard, deepest); }

private:
  static constexpr u32 deepest = 8;

  Range rangeOf(ir::Id value, u32 depth) const;
  Range rangeOfShrinkingPhi(ir::Id phi, u32 depth) const;
  Range rangeOfInput(ir::Id value) const;
  AddressPattern patternOf(ir::Id value, u32 depth) const;
  std::optional<AddressPattern> expand(ir::Id value, u32 depth) const;
  std::optional<AddressPattern> expandDisjointBits(ir::Id value, u32 depth) const;
  std::optional<AddressPattern> expandCounter(ir::Id phi, u32 depth) const;
  std::optional<u32> stepFrom(ir::Id phi, ir::Id value, u32 depth) const;
  AddressPattern laneNumber() const;
  ThreadLimit threadLimitUnder(ir::Id guard, u32 depth) const;
  ThreadLimit threadLimitBelow(ir::Id lesser, ir::Id greater, u32 slack) const;

  const ir::Module& module_;
};

} // namespace gcnspv
