#pragma once

#include "ir/analysis/affine.hpp"
#include "transform/wave/cycle_spans.hpp"
#include "transform/wave/uniformity.hpp"

#include <compare>
#include <map>

namespace gcnspv {

/// Works out the integers, bools and masks of a compute shader for one thread, as far as they
/// follow from its ids. Of a mask it gives the thread's own bit.
class ThreadValues {
public:
  /// A number, plus a sum of scalars that each have one value in a wave.
  struct Word {
    bool isKnown = false;
    u32 number = 0;
    u32 scalars = 0; ///< Equal sums have equal numbers, and 0 is the empty one.

    static Word of(u64 bits) { return {true, static_cast<u32>(bits)}; }
    bool is(u32 value) const { return *this == of(value); }
    auto operator<=>(const Word&) const = default;
  };

  /// Each step is taken from `budget`.
  ThreadValues(const ir::Module& module, const Uniformity& uniformity, const CycleSpans& cycles,
               const std::array<u32, 3>& threads, i64& budget);

  /// Begins anew, for the thread of this number. Of the phis in cycles, only these are known.
  void begin(u32 thread, std::span<const ir::Id> phis, std::span<const Word> values);
  Word of(ir::Id value) { return of(value, 0); }
  /// Looks through fewer instructions, for what is mostly the end of a long chain of data.
  Word atAGlance(ir::Id value) { return of(value, deepest - 16); }

  /// `a + factor * b`
  Word sum(Word a, Word b, u32 factor);
  u32 alignmentOf(u32 scalars) const { return sums_[scalars].alignment(); }

  /// Whether a value may follow from the thread's ids.
  static bool mayKnow(const ir::Instruction& instruction);

private:
  static constexpr u32 deepest = 64;

  struct Versioned {
    u32 version = 0;
    Word word;
    u32 asScalars = 0; ///< The sum that is the value alone, once that was needed.
  };

  Word of(ir::Id value, u32 depth);
  Word compute(ir::Id value, u32 depth);
  Word computeLogic(ir::Id value, u32 depth);
  Word computeArithmetic(ir::Id value, u32 depth);
  Word joinOf(std::span<const ir::Id> values, u32 depth);
  Word withScalars(u32 number, const ir::AffineForm& scalars);

  const ir::Module& module_;
  const Uniformity& uniformity_;
  const CycleSpans& cycles_;
  std::array<u32, 3> threads_;
  i64& budget_;
  u32 thread_ = 0;
  u32 version_ = 0;
  Table<ir::Id, Versioned> known_;
  Vec<ir::AffineForm> sums_;
  /// Each thread adds the same scalars. By those of `a` and `b`, and the factor.
  std::map<std::array<u32, 3>, Word> knownSums_;
};

} // namespace gcnspv
