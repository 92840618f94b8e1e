#include "cli/conformance/suite/comparison.hpp"

#include "emulator-hooks/cases/backend.hpp"
#include "gcn/isa/disassembler.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace gcnspv::conformance {
namespace {

using gcn::OperandType;

u64 load(const RegionMemory& memory, u64 address, u32 size) {
  u64 bits = 0;
  memory.read(address, std::as_writable_bytes(std::span(&bits, 1)).first(size));
  return bits;
}

double smallestNormal(OperandType type) {
  return type == OperandType::F64 ? std::numeric_limits<double>::min()
                                  : std::numeric_limits<float>::min();
}

bool isDenormal(OperandType type, double value) {
  return value != 0 && std::abs(value) < smallestNormal(type);
}

bool startsFromDenormal(const SourceTypes& types, const Row& row) {
  std::array<double, 3> values{};
  for (u32 index = 0; index < values.size(); ++index) {
    values[index] = floatValue(types[index], row.sources[index]);
    if (isDenormal(types[index], values[index])) {
      return true;
    }
  }
  // The product within a multiply-add.
  return isFloat(types[2]) && isDenormal(types[2], values[0] * values[1]);
}

RowKind kindOf(const Comparison& in, u32 row) {
  const Vector& vector = in.batch.vector(in.slot);
  if (!vector.meetsDenormals) {
    return RowKind::Ordinary;
  }
  const auto size = [&](const RegionMemory& memory) {
    const u64 bits = load(memory, in.batch.resultAddress(in.slot, row), 8);
    return std::abs(floatValue(vector.floatType, bits));
  };
  // An output modifier may have scaled a denormal up.
  const double bound = smallestNormal(vector.floatType) * (vector.subject.omod != 0 ? 4 : 1);
  const double sum = size(in.expected) + size(in.actual);
  const bool endsInDenormal = vector.floatResults != 0 && sum != 0 && size(in.expected) <= bound &&
                              size(in.actual) <= bound;
  return endsInDenormal || startsFromDenormal(vector.subject.info().src, vector.row(row))
             ? RowKind::Denormal
             : RowKind::Ordinary;
}

void append(std::vector<Expectation>& list, Expectation next) {
  if (!list.empty() && list.back().type == next.type &&
      list.back().address + list.back().bytes.size() == next.address) {
    list.back().bytes.insert(list.back().bytes.end(), next.bytes.begin(), next.bytes.end());
  } else if (!next.bytes.empty()) {
    list.push_back(std::move(next));
  }
}

void expectRow(const Comparison& in, u32 row, std::vector<Expectation>& list) {
  const Vector& vector = in.batch.vector(in.slot);
  const auto [ulp, abs] = vector.tolerance;
  const ElementType type =
      vector.floatType == OperandType::F64 ? ElementType::F64 : ElementType::F32;
  const u32 size = elementBytes(type);
  u64 address = in.batch.resultAddress(in.slot, row);
  const u64 end = address + in.batch.resultBytes();
  for (u32 index = 0; index < vector.floatResults; ++index, address += size) {
    // A case's floats would let a zero have either sign, and an infinity be the largest number.
    const double value = floatValue(vector.floatType, load(in.expected, address, size));
    const bool isLoose =
        std::isnan(value) || (std::isfinite(value) && (abs != 0 || (ulp != 0 && value != 0)));
    Bytes bytes = in.expected.bytesAt(address, size);
    append(list, isLoose ? Expectation{address, std::move(bytes), type, ulp, abs}
                         : Expectation{address, std::move(bytes)});
  }
  append(list, {address, in.expected.bytesAt(address, end - address)});
}

Expectation ownMemory(const Comparison& in) {
  const RegionMemory::Region& region = in.batch.vector(in.slot).memory;
  return {region.address, in.expected.bytesAt(region.address, region.bytes.size())};
}

/// The offset of the first word of a row's results that differs.
std::optional<u32> firstUnequalWord(const Comparison& in, u64 address) {
  for (u32 offset = 0; offset < in.batch.resultBytes(); offset += 4) {
    if (load(in.expected, address + offset, 4) != load(in.actual, address + offset, 4)) {
      return offset;
    }
  }
  return std::nullopt;
}

bool isWrong(const Comparison& in, u32 row) {
  if (!firstUnequalWord(in, in.batch.resultAddress(in.slot, row)) || kindOf(in, row) != in.kind) {
    return false;
  }
  std::vector<Expectation> list;
  expectRow(in, row, list);
  return findMismatch(list, in.actual).has_value();
}

std::string describeRow(const Comparison& in, u32 row) {
  const Vector& vector = in.batch.vector(in.slot);
  const u64 address = in.batch.resultAddress(in.slot, row);
  const u32 size = dwordsOf(vector.subject.info().dst) == 2 ? 8 : 4;
  const u32 offset = firstUnequalWord(in, address).value_or(0) / size * size;
  const auto [a, b, c] = vector.row(row).sources;
  return fmt::format("row {} ({:#x}, {:#x}, {:#x}): result {} should be {:#x} but is {:#x}", row, a,
                     b, c, offset / 4, load(in.expected, address + offset, size),
                     load(in.actual, address + offset, size));
}

} // namespace

std::optional<Difference> Comparison::firstDifference() const {
  const Vector& vector = batch.vector(slot);
  const auto difference = [&](u32 row, const std::string& what) {
    const std::string note = vector.circumstances.empty() ? "" : " (" + vector.circumstances + ")";
    return Difference{row / batch.frame().threads,
                      fmt::format("{}{}: {}", gcn::disassemble(vector.subject), note, what)};
  };
  u32 first = 0;
  u32 wrong = 0;
  for (u32 row = batch.firstRow(); row < batch.firstRow() + batch.rows(); ++row) {
    if (isWrong(*this, row) && wrong++ == 0) {
      first = row;
    }
  }
  if (wrong != 0) {
    return difference(first, fmt::format("{}; {} of {} rows differ", describeRow(*this, first),
                                         wrong, batch.rows()));
  }
  if (const auto mismatch = findMismatch(std::array{ownMemory(*this)}, actual)) {
    return difference(0, "memory " + *mismatch);
  }
  return std::nullopt;
}

std::vector<Expectation> Comparison::expectations(u32 workgroup) const {
  std::vector<Expectation> list;
  const u32 threads = batch.frame().threads;
  for (u32 row = workgroup * threads; row < (workgroup + 1) * threads; ++row) {
    if (kindOf(*this, row) == kind) {
      expectRow(*this, row, list);
    }
  }
  append(list, ownMemory(*this));
  return list;
}

} // namespace gcnspv::conformance
