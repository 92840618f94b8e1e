#include "tests/vector-alu/bench.hpp"

#include "emulator-hooks/cases/interpreter_backend.hpp"
#include "gcn/isa/registers.hpp"
#include "tests/support/device.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <random>

namespace gcnspv::test {
namespace {

using gcn::OperandType;

constexpr u32 resultBytes = 12;

std::string sourceText(OperandType type, u32 index) {
  if (gcn::dwordsOf(type) == 2) {
    return fmt::format("v[{}:{}]", 4 + 2 * index, 5 + 2 * index);
  }
  return fmt::format("v{}", (type == OperandType::F32 ? 10 : 13) + index);
}

template <typename Float, typename Bits>
std::array<Bits, 3> hardFloats(std::mt19937_64& random) {
  constexpr int fractionBits = std::numeric_limits<Float>::digits - 1;
  constexpr Bits bias = std::numeric_limits<Float>::max_exponent - 1;
  constexpr Bits ones = (Bits{1} << fractionBits) - 1;
  const auto pick = [&](std::initializer_list<u64> choices) {
    return static_cast<Bits>(choices.begin()[random() % choices.size()]);
  };
  std::array<Bits, 3> floats{};
  for (Bits& bits : floats) {
    const u64 noise = random() & ones;
    const u64 near = random() % 32;
    const Bits fraction = pick({0, 0, 1, ones, noise, noise, noise, noise >> near,
                                noise << near & ones, noise << (fractionBits - 12) & ones});
    const Bits exponent =
        pick({0, 0, 1, near, bias - 1, bias, bias + near, bias - near, bias + near % 4,
              bias / 2 + near % 4, 2 * bias - near % 4, 2 * bias + 1, random() % (2 * bias)});
    bits = static_cast<Bits>(pick({0, 1}) << (8 * sizeof(Bits) - 1) | exponent << fractionBits |
                             fraction);
  }
  const Float product = std::bit_cast<Float>(floats[0]) * std::bit_cast<Float>(floats[1]);
  floats[2] = pick({floats[2], floats[2], std::bit_cast<Bits>(-product) + random() % 3 - 1});
  if (random() % 8 == 0) {
    floats[1] = std::bit_cast<Bits>(-std::bit_cast<Float>(floats[0])) + pick({0, 0, 1, 5});
  }
  return floats;
}

bool isNan(OperandType type, u64 bits) {
  switch (type) {
  case OperandType::F16:
    return (bits & 0x7fff) > 0x7c00;
  case OperandType::F32:
    return std::isnan(std::bit_cast<float>(static_cast<u32>(bits)));
  default:
    return type == OperandType::F64 && std::isnan(std::bit_cast<double>(bits));
  }
}

bool agree(const Snippet& snippet, u64 a, u64 b) {
  if (isNan(snippet.result, a) || isNan(snippet.result, b)) {
    return isNan(snippet.result, a) && isNan(snippet.result, b);
  }
  return std::max(a, b) - std::min(a, b) <= snippet.ulp;
}

} // namespace

Snippet snippetFor(gcn::Opcode opcode, std::string_view modifiers) {
  const gcn::OpcodeInfo& info = gcn::infoOf(opcode);
  std::vector<std::string> operands;
  if (info.dst != OperandType::None) {
    operands.emplace_back(gcn::dwordsOf(info.dst) == 2 ? "v[16:17]" : "v16");
  }
  if (info.has(gcn::trait::WritesMask)) {
    operands.emplace_back("vcc");
  }
  const u32 named = info.has(gcn::trait::ReadsDst) ? 2 : 3;
  for (u32 i = 0; i < named && info.src[i] != OperandType::None; ++i) {
    operands.push_back(sourceText(info.src[i], i));
  }
  return {fmt::format("{} {} {}", info.mnemonic, fmt::join(operands, ", "), modifiers), info.dst};
}

std::vector<Row> hardRows(u32 count) {
  std::mt19937_64 random(count);
  std::vector<Row> rows(count);
  for (Row& row : rows) {
    row.doubles = hardFloats<double, u64>(random);
    row.singles = hardFloats<float, u32>(random);
    for (u32& integer : row.integers) {
      const auto bits = static_cast<i32>(random());
      integer = static_cast<u32>(bits >> (random() % 3 == 0 ? 0 : random() % 16 + 16));
    }
  }
  return rows;
}

Bench::Bench(std::vector<Snippet> snippets, std::vector<Row> rows, std::string_view prologue)
    : snippets_(std::move(snippets)), rows_(std::move(rows)) {
  const u32 groups = divideRoundingUp(static_cast<u32>(rows_.size()), gcn::waveSize);
  rows_.resize(std::size_t{groups} * gcn::waveSize);
  std::string code = fmt::format(R"({}
    s_lshl_b32 s12, s8, 6
    v_add_i32 v0, vcc, s12, v0
    buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 idxen
    buffer_load_dwordx4 v[8:11], v0, s[0:3], 0 idxen offset:16
    buffer_load_dwordx4 v[12:15], v0, s[0:3], 0 idxen offset:32
    s_waitcnt vmcnt(0)
    v_and_b32 v1, 1, v15)",
                                 prologue);
  for (std::size_t i = 0; i < snippets_.size(); ++i) {
    code += fmt::format(R"(
      v_mov_b32 v16, 0
      v_mov_b32 v17, 0
      v_cmp_ne_u32 vcc, 0, v1
      {}
      v_cndmask_b32 v18, 0, 1, vcc
      buffer_store_dwordx3 v[16:18], v0, s[4:7], 0 idxen offset:{})",
                        snippets_[i].code, i * resultBytes);
  }
  built = CaseBuilder::compute(code + "\ns_endpgm");
  built.dispatch[0] = groups;
  built.addBuffer(bytesOf(rows_), sizeof(Row));
  const auto stride = static_cast<u32>(snippets_.size() * resultBytes);
  results_ = built.addBuffer(Bytes(stride * rows_.size()), stride);
}

u64 Bench::addressOf(std::size_t snippet, std::size_t row) const {
  return results_ + (row * snippets_.size() + snippet) * resultBytes;
}

u64 Bench::resultIn(const RegionMemory& memory, std::size_t snippet, std::size_t row) const {
  const std::vector<u32> words = wordsAt(memory, addressOf(snippet, row), 2);
  return join64(words[0], words[1]);
}

std::string Bench::differences(const RegionMemory& memory) const {
  const RegionMemory reference = orThrow(InterpreterBackend().run(built));
  std::string report;
  for (std::size_t snippet = 0; snippet < snippets_.size(); ++snippet) {
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const std::vector<u32> expected = wordsAt(reference, addressOf(snippet, row), 3);
      const std::vector<u32> actual = wordsAt(memory, addressOf(snippet, row), 3);
      if (expected[2] != actual[2] || !agree(snippets_[snippet], join64(expected[0], expected[1]),
                                             join64(actual[0], actual[1]))) {
        const Row& in = rows_[row];
        report += fmt::format(
            "{}\n  workgroup {}, sources {:x} | {:08x} | {:x}: expected {:x}, got {:x}\n",
            snippets_[snippet].code, row / gcn::waveSize, fmt::join(in.doubles, " "),
            fmt::join(in.singles, " "), fmt::join(in.integers, " "), fmt::join(expected, " "),
            fmt::join(actual, " "));
        break;
      }
    }
  }
  return report;
}

std::string Bench::differences(const TranslationOptions& options) const {
  return differences(orThrow(sharedExecutor().run(built, options)));
}

} // namespace gcnspv::test
