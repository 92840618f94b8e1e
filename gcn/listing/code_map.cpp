#include "gcn/listing/code_map.hpp"

#include "gcn/dumps/infer/operands.hpp"
#include "gcn/isa/decoder.hpp"

#include <algorithm>
#include <bitset>

namespace gcnspv::gcn {
namespace {

using enum Opcode;

/// How far from an s_getpc_b64 its uses are looked for, and from a place the end of its code.
constexpr u32 mostInstructionsAhead = 4096;

bool neverFallsThrough(const Instruction& in) {
  return in.info().has(trait::Jump | trait::EndsProgram) ||
         (in.info().has(trait::IndirectJump) && in.opcode != s_swappc_b64);
}

std::optional<u32> constantIn(const Instruction& in, u32 source) {
  const Operand operand = in.src[source];
  if (operand.isInlineInteger()) {
    return operand.inlineInteger();
  }
  return operand.code == Operand::literal ? std::optional(in.literal) : std::nullopt;
}

/// The scalar registers that hold the lower half of one s_getpc_b64's result.
class ProgramCounter {
public:
  explicit ProgramCounter(Operand first) { holders_.set(first.code); }

  bool isLost() const { return holders_.none(); }

  bool isAddedTo(const Instruction& in) const {
    const bool adds = in.opcode == s_add_u32 || in.opcode == s_add_i32;
    const bool addsToFirst = in.opcode == s_sub_u32 || in.opcode == s_sub_i32 ||
                             in.opcode == s_addk_i32 ||
                             (in.encoding == Encoding::Smrd && in.info().has(trait::Load));
    return ((adds || addsToFirst) && isIn(in.src[0])) || (adds && isIn(in.src[1]));
  }

  /// For an instruction of which `isAddedTo` holds; none if the amount is in a register.
  std::optional<Distance> distanceIn(const Instruction& in, i64 from) const {
    if (in.encoding == Encoding::Smrd) {
      return in.src[1].exists()
                 ? std::nullopt
                 : std::optional(Distance{Distance::InDwords, from, from + i64{4} * in.offset});
    }
    if (in.opcode == s_addk_i32) {
      return Distance{Distance::Added, from, from + signExtend(in.immediate, 16)};
    }
    const std::optional<u32> amount = constantIn(in, isIn(in.src[0]) ? 1 : 0);
    if (!amount) {
      return std::nullopt;
    }
    return in.opcode == s_sub_u32 || in.opcode == s_sub_i32
               ? Distance{Distance::Subtracted, from, from - signExtend(*amount, 32)}
               : Distance{Distance::Added, from, from + signExtend(*amount, 32)};
  }

  void execute(const Instruction& in) {
    const bool copies = (in.opcode == s_mov_b32 || in.opcode == s_mov_b64) && isIn(in.src[0]);
    const bool compares = in.encoding == Encoding::Sopk && in.info().dst == OperandType::None;
    for (const OperandRange range : writesOf(in)) {
      for (u32 i = 0; i < range.count && (range.first + i).isScalarRegister() && !compares; ++i) {
        holders_[range.first.code + i] = copies && i == 0;
      }
    }
  }

private:
  bool isIn(Operand operand) const { return operand.isScalarRegister() && holders_[operand.code]; }

  std::bitset<Operand::zero> holders_;
};

/// Whether it carries on a sum into the upper half, with the distance's sign.
bool addsUpperHalf(const Instruction& in, const Distance& lower) {
  const u32 sign = lower.to < lower.from ? ~0U : 0;
  return in.opcode == s_addc_u32 && lower.form == Distance::Added &&
         (constantIn(in, 0) == sign) != (constantIn(in, 1) == sign) &&
         (in.src[0].isScalarRegister() || in.src[1].isScalarRegister());
}

} // namespace

CodeMap::CodeMap(std::span<const u32> words) : words_(words), uses_(words.size()) {
  for (std::vector<i64> branches = {0}; !branches.empty() || !pointedTo_.empty();) {
    std::vector<i64>& places = branches.empty() ? pointedTo_ : branches;
    const i64 place = places.back();
    places.pop_back();
    if (&places == &pointedTo_ && !looksLikeCode(place)) {
      dataPlaces_.push_back(place);
    } else if (holds(place)) {
      followFrom(place / 4, branches);
    }
  }
}

Result<Instruction> CodeMap::instructionAt(std::size_t word) const {
  return decode(words_.subspan(word));
}

std::optional<Instruction> CodeMap::claim(std::size_t word) {
  if (word >= words_.size() || uses_[word] != Unknown) {
    return std::nullopt;
  }
  const Result<Instruction> in = instructionAt(word);
  if (!in || (in->size == 8 && uses_[word + 1] != Unknown)) {
    return std::nullopt;
  }
  uses_[word + in->size / 4 - 1] = Second;
  uses_[word] = Start;
  if (in->opcode == s_getpc_b64) {
    followProgramCounter(word, *in);
  }
  return *in;
}

void CodeMap::followFrom(std::size_t word, std::vector<i64>& branches) {
  while (const std::optional<Instruction> in = claim(word)) {
    if (hasBranchTarget(*in)) {
      branches.push_back(static_cast<i64>(in->branchTarget(4 * word)));
    }
    word += in->size / 4;
    reachedEnd_ = std::max(reachedEnd_, word);
    if (neverFallsThrough(*in)) {
      break;
    }
  }
}

void CodeMap::followProgramCounter(std::size_t word, const Instruction& getpc) {
  const auto from = static_cast<i64>(4 * ++word);
  ProgramCounter counter(getpc.dst);
  std::optional<Distance> carrying; // While SCC holds the carry of its sum.
  for (u32 count = 0; count < mostInstructionsAhead && (carrying || !counter.isLost()); ++count) {
    const Result<Instruction> in = instructionAt(std::min(word, words_.size()));
    if (!in || neverFallsThrough(*in)) {
      return;
    }
    if (carrying && addsUpperHalf(*in, *carrying)) {
      distances.emplace(word, Distance{Distance::UpperHalf, from, carrying->to});
    }
    carrying = in->info().has(trait::WritesScc) ? std::nullopt : carrying;
    if (counter.isAddedTo(*in)) {
      if (const std::optional<Distance> distance = counter.distanceIn(*in, from)) {
        distances.emplace(word, *distance);
        pointedTo_.push_back(distance->to);
        carrying = in->opcode == s_add_u32 ? distance : carrying;
      } else {
        computedDistances.push_back(word);
      }
    }
    counter.execute(*in);
    word += in->size / 4;
  }
}

/// Constants seldom decode all the way to a jump that stays in the program.
bool CodeMap::looksLikeCode(i64 place) const {
  for (u32 count = 0; place % 4 == 0 && holds(place); ++count) {
    if (uses_[place / 4] != Unknown || count == mostInstructionsAhead) {
      return count == 0 || uses_[place / 4] != Second;
    }
    const Result<Instruction> in = instructionAt(place / 4);
    if (!in || (hasBranchTarget(*in) && !holds(static_cast<i64>(in->branchTarget(place)))) ||
        (in->opcode == s_endpgm && in->immediate != 0)) {
      return false;
    }
    if (neverFallsThrough(*in)) {
      return true;
    }
    place += in->size;
  }
  return false;
}

void CodeMap::fillGaps() {
  for (const i64 place : dataPlaces_) {
    for (i64 byte = place; holds(byte) && uses_[byte / 4] == Unknown; byte += 4) {
      uses_[byte / 4] = Data;
    }
  }
  for (std::size_t word = 0; word < words_.size(); ++word) {
    claim(word);
  }
}

RegisterCounts registersNamedIn(std::span<const u32> words) {
  const CodeMap map(words);
  RegisterCounts counts;
  const auto count = [&](const OperandRange& range) {
    if (range.count != 0 && range.first.isVgpr()) {
      counts.vgprs = std::max(counts.vgprs, range.first.vgpr() + range.count);
    } else if (range.count != 0 && range.first.code < Operand::sgprCount) {
      counts.sgprs = std::max(counts.sgprs, range.first.code + range.count);
    }
  };
  for (std::size_t word = 0; word < map.reachedEnd(); ++word) {
    if (map.useOf(word) == CodeMap::Start) {
      const Instruction in = *map.instructionAt(word);
      std::ranges::for_each(readsOf(in), count);
      std::ranges::for_each(writesOf(in), count);
    }
  }
  return counts;
}

} // namespace gcnspv::gcn
