#include "transform/wave/thread_values.hpp"

#include "gcn/guest_operations.hpp"
#include "ir/evaluate.hpp"

namespace gcnspv {

using namespace ir;
using Word = ThreadValues::Word;

ThreadValues::ThreadValues(const Module& module, const Uniformity& uniformity,
                           const CycleSpans& cycles, const std::array<u32, 3>& threads, i64& budget)
    : module_(module), uniformity_(uniformity), cycles_(cycles), threads_(threads), budget_(budget),
      known_(module.idCount()), sums_(1) {}

void ThreadValues::begin(u32 thread, std::span<const Id> phis, std::span<const Word> values) {
  thread_ = thread;
  ++version_;
  budget_ -= static_cast<i64>(phis.size());
  for (std::size_t i = 0; i < phis.size(); ++i) {
    known_[phis[i]].version = version_;
    known_[phis[i]].word = values[i];
  }
}

bool ThreadValues::mayKnow(const Instruction& instruction) {
  const Id type = instruction.type;
  return instruction.op == Op::UMulExtended || instruction.op == Op::SMulExtended ||
         ((instruction.op == Op::Phi || has(instruction.op, trait::Pure)) &&
          (type == type::U32 || type == type::Bool || type == type::U64));
}

Word ThreadValues::of(Id value, u32 depth) {
  const Instruction& instruction = module_[value];
  if (const auto bits = module_.constantBits(value)) {
    return Word::of(instruction.type == type::U64 ? *bits >> thread_ % gcn::waveSize & 1 : *bits);
  }
  if (known_[value].version == version_) {
    return known_[value].word;
  }
  if (instruction.block == BlockId::Interned) {
    return {};
  }
  --budget_;
  Word word = depth < deepest && mayKnow(instruction) ? compute(value, depth + 1) : Word();
  if (!word.isKnown && instruction.type == type::U32 && !uniformity_.varies(value) &&
      !cycles_.mayRepeat(instruction.block)) {
    u32& alone = known_[value].asScalars;
    alone = alone != 0 ? alone : withScalars(0, AffineForm::ofValue(value)).scalars;
    word = {true, 0, alone};
  }
  known_[value].version = version_;
  known_[value].word = word;
  return word;
}

Word ThreadValues::compute(Id value, u32 depth) {
  const auto operand = [&](u32 i) { return of(module_.operand(value, i), depth); };
  switch (module_[value].op) {
  case Op::LaneInput: {
    const auto [x, y, z] = threads_;
    const std::array ids = {thread_ % x, thread_ / x % y, thread_ / x / y};
    return module_.literal(value, 0) == indexOf(gcn::SystemValue::ThreadId)
               ? Word::of(ids[module_.literal(value, 1)])
               : Word();
  }
  case Op::LaneId:
    return Word::of(thread_ % gcn::waveSize);
  case Op::LaunchMask:
    return Word::of(1);
  case Op::Ballot:
  case Op::LaneBit:
    return operand(0);
  case Op::AnyBit:
    return operand(0).is(1) ? Word::of(1) : Word();
  case Op::Phi:
    return cycles_.mayRepeat(module_[value].block) ? Word()
                                                   : joinOf(module_.operands(value), depth);
  case Op::Select: {
    const Word condition = operand(0);
    return condition.isKnown ? operand(condition.is(1) ? 1 : 2)
                             : joinOf(module_.operands(value).subspan(1), depth);
  }
  default:
    const bool isLogic = uniformity_.isBitwise(value) || module_[value].op == Op::LogicalAnd ||
                         module_[value].op == Op::LogicalOr;
    return isLogic ? computeLogic(value, depth) : computeArithmetic(value, depth);
  }
}

Word ThreadValues::joinOf(std::span<const Id> values, u32 depth) {
  const Word first = of(values[0], depth);
  const auto isSame = [&](Id other) { return of(other, depth) == first; };
  return first.isKnown && std::ranges::all_of(values.subspan(1), isSame) ? first : Word();
}

/// One side may settle it.
Word ThreadValues::computeLogic(Id value, u32 depth) {
  const Op op = module_[value].op;
  const Word a = of(module_.operand(value, 0), depth);
  const Word b = op == Op::Not ? Word::of(1) : of(module_.operand(value, 1), depth);
  if (op == Op::Not || op == Op::BitwiseXor) {
    return a.isKnown && b.isKnown ? Word::of(a.number ^ b.number) : Word();
  }
  const u32 decisive = op == Op::BitwiseOr || op == Op::LogicalOr ? 1 : 0;
  return a.is(decisive) || b.is(1 - decisive) ? a : b.is(decisive) ? b : Word();
}

Word ThreadValues::computeArithmetic(Id value, u32 depth) {
  // Compilers divide by the high half of a product.
  const bool isPart = module_[value].op == Op::CompositeExtract;
  const Id source = isPart ? module_.operand(value, 0) : value;
  const Instruction& instruction = module_[source];
  const Op op = instruction.op;
  std::array<Word, 3> words{Word::of(0), Word::of(0), Word::of(0)};
  if (instruction.operandCount > words.size() || module_[value].type == type::U64) {
    return {};
  }
  for (u32 i = 0; i < instruction.operandCount; ++i) {
    const Id operand = module_.operand(source, i);
    if (instruction.isLiteral(i) ||
        (module_[operand].type != type::U32 && module_[operand].type != type::Bool)) {
      return {};
    }
    words[i] = of(operand, depth);
  }
  const auto [a, b, c] = words;
  const auto isNumber = [](Word word) { return word.is(word.number); };
  if (op == Op::IAdd || op == Op::ISub) {
    return sum(a, b, op == Op::IAdd ? 1 : ~0U);
  }
  if ((op == Op::IMul || (op == Op::ShiftLeftLogical && b.number < 32)) && isNumber(b)) {
    return sum(Word::of(0), a, op == Op::IMul ? b.number : 1U << b.number);
  }
  if (!std::ranges::all_of(words, isNumber)) {
    return {};
  }
  if (isPart && (op == Op::UMulExtended || op == Op::SMulExtended)) {
    const auto widened = [&](Word word) {
      return op == Op::UMulExtended ? word.number : static_cast<u64>(signExtend(word.number, 32));
    };
    return Word::of(widened(a) * widened(b) >> 32 * module_.literal(value, 1));
  }
  const auto result = isPart ? std::nullopt : evaluate(op, 32, {a.number, b.number, c.number});
  return result ? Word::of(*result & (instruction.type == type::Bool ? 1 : ~0U)) : Word();
}

Word ThreadValues::sum(Word a, Word b, u32 factor) {
  if (!a.isKnown || !b.isKnown) {
    return {};
  }
  const u32 number = a.number + factor * b.number;
  if (b.scalars == 0) {
    return {true, number, a.scalars};
  }
  const auto [entry, isNew] = knownSums_.try_emplace({a.scalars, b.scalars, factor});
  if (const auto scalars = isNew ? sums_[a.scalars].plus(sums_[b.scalars], factor) : std::nullopt) {
    entry->second = withScalars(0, *scalars);
  }
  return entry->second.isKnown ? Word{true, number, entry->second.scalars} : Word();
}

Word ThreadValues::withScalars(u32 number, const AffineForm& scalars) {
  AffineForm sorted = scalars;
  for (AffineForm::Term& term : sorted.terms) {
    term.value = term.factor != 0 ? term.value : Id::None;
  }
  std::ranges::sort(sorted.terms, {}, &AffineForm::Term::value);
  const auto index = static_cast<u32>(std::ranges::find(sums_, sorted) - sums_.begin());
  budget_ -= index / 4;
  if (index == sums_.size()) {
    sums_.push_back(sorted);
  }
  return {true, number, index};
}

} // namespace gcnspv
