#include "transform/wave/wave_reductions.hpp"

#include "gcn/guest_operations.hpp"
#include "gcn/shader.hpp"

namespace gcnspv {
namespace {

using namespace ir;

struct Reducer {
  Op combine;
  Op inSubgroup;
  bool ignoresRepeats;
};

constexpr std::array reducers = {
    Reducer{Op::IAdd, Op::GroupNonUniformIAdd, false},
    Reducer{Op::BitwiseXor, Op::GroupNonUniformBitwiseXor, false},
    Reducer{Op::BitwiseAnd, Op::GroupNonUniformBitwiseAnd, true},
    Reducer{Op::BitwiseOr, Op::GroupNonUniformBitwiseOr, true},
    Reducer{Op::GlslUMin, Op::GroupNonUniformUMin, true},
    Reducer{Op::GlslUMax, Op::GroupNonUniformUMax, true},
    Reducer{Op::GlslSMin, Op::GroupNonUniformSMin, true},
    Reducer{Op::GlslSMax, Op::GroupNonUniformSMax, true},
};

class ReductionMatch {
public:
  explicit ReductionMatch(const Module& module) : module_(module) {}

  WaveReduction found;

  /// Follows what one lane has of the value back to the lanes of the source.
  bool gather(Id value, u32 lane) {
    if (stepsLeft_ == 0) {
      return false;
    }
    --stepsLeft_;
    const Op op = module_[value].op;
    const auto operand = [&](u32 i) { return module_.operand(value, i); };
    if (op == Op::Swizzle) {
      return gather(operand(0), gcn::swizzleSource(module_.literal(value, 1), lane));
    }
    if (op == Op::ReadLane || op == Op::ReadFirstLane) {
      const auto bits = module_.constantBits(operand(1));
      const u64 read = op == Op::ReadLane ? bits.value_or(0) : std::countr_zero(bits.value_or(0));
      return bits && gather(operand(0), read % gcn::waveSize);
    }
    const auto* reducer = std::ranges::find(reducers, combineOf(value), &Reducer::combine);
    const u32 first = op == Op::Select ? 1 : 0;
    if (reducer != reducers.end() && (reducer_ == nullptr || reducer_ == reducer) &&
        (comesFromOtherLane(operand(first)) || comesFromOtherLane(operand(first + 1)))) {
      reducer_ = reducer;
      found.combine = reducer->combine;
      found.inSubgroup = reducer->inSubgroup;
      return gather(operand(first), lane) && gather(operand(first + 1), lane);
    }
    const u64 bit = u64{1} << lane;
    const bool isNew = (std::exchange(found.lanes, found.lanes | bit) & bit) == 0;
    const Id source = std::exchange(found.source, value);
    return reducer_ != nullptr && (isNew || reducer_->ignoresRepeats) &&
           (source == Id::None || source == value);
  }

private:
  /// A scalar minimum or maximum is a select, as it also sets SCC.
  Op combineOf(Id value) const {
    if (module_[value].op != Op::Select) {
      return module_[value].op;
    }
    const Id test = module_.operand(value, 0);
    const auto arms = module_.operands(value).subspan(1);
    if (!std::ranges::is_permutation(module_.operands(test), arms)) {
      return Op::Select;
    }
    const bool picksLeft = module_.operand(test, 0) == arms[0];
    switch (module_[test].op) {
    case Op::ULessThan:
      return picksLeft ? Op::GlslUMin : Op::GlslUMax;
    case Op::UGreaterThan:
      return picksLeft ? Op::GlslUMax : Op::GlslUMin;
    case Op::SLessThan:
      return picksLeft ? Op::GlslSMin : Op::GlslSMax;
    default:
      return Op::Select;
    }
  }

  bool comesFromOtherLane(Id value) const {
    const Op op = module_[value].op;
    return op == Op::Swizzle || op == Op::ReadLane || op == Op::ReadFirstLane;
  }

  const Module& module_;
  const Reducer* reducer_ = nullptr;
  u32 stepsLeft_ = 8 * gcn::waveSize;
};

} // namespace

std::optional<WaveReduction> matchReduction(const Module& module, Id value) {
  ReductionMatch match(module);
  return module[value].type == type::U32 && match.gather(value, 0) ? std::optional(match.found)
                                                                   : std::nullopt;
}

} // namespace gcnspv
