#include "emulator-hooks/cases/backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace gcnspv {
namespace {

/// Up to `size` bytes as a little-endian number.
u64 load(const Bytes& bytes, std::size_t offset, std::size_t size) {
  u64 bits = 0;
  std::memcpy(&bits, bytes.data() + offset, std::min(size, bytes.size() - offset));
  return bits;
}

double valueOf(ElementType type, u64 bits) {
  if (type == ElementType::U8) {
    return static_cast<double>(bits);
  }
  return type == ElementType::F32 ? std::bit_cast<float>(static_cast<u32>(bits))
                                  : std::bit_cast<double>(bits);
}

u64 ulpsApart(ElementType type, u64 a, u64 b) {
  const u64 sign = u64{1} << (8 * elementBytes(type) - 1);
  if (((a ^ b) & sign) != 0) {
    return (a & ~sign) + (b & ~sign);
  }
  return std::max(a, b) - std::min(a, b);
}

bool matches(const Expectation& expectation, u64 expectedBits, u64 actualBits) {
  const double expected = valueOf(expectation.type, expectedBits);
  const double actual = valueOf(expectation.type, actualBits);
  if (std::isnan(expected) || std::isnan(actual)) {
    return std::isnan(expected) && std::isnan(actual);
  }
  return expected == actual || std::abs(expected - actual) <= expectation.abs ||
         (expectation.type != ElementType::U8 &&
          ulpsApart(expectation.type, expectedBits, actualBits) <= expectation.ulp);
}

std::string showElement(ElementType type, const Bytes& bytes, std::size_t offset) {
  const u64 bits = load(bytes, offset, elementBytes(type));
  if (type == ElementType::U8) {
    return fmt::format("{:#04x}", bits);
  }
  return type == ElementType::F32 ? fmt::format("{:.9g} ({:#010x})", valueOf(type, bits), bits)
                                  : fmt::format("{} ({:#018x})", valueOf(type, bits), bits);
}

std::string describeMismatch(const Expectation& expectation, const Bytes& actual,
                             std::size_t offset) {
  std::string text = fmt::format("at {:#x}: expected {}, got {}", expectation.address + offset,
                                 showElement(expectation.type, expectation.bytes, offset),
                                 showElement(expectation.type, actual, offset));
  // Most bytes belong to an integer, which is easier to recognise whole.
  const std::size_t word = offset & ~std::size_t{3};
  if (expectation.type == ElementType::U8 && word + 4 <= actual.size()) {
    text +=
        fmt::format(" (word at {:#x}: expected {:#010x}, got {:#010x})", expectation.address + word,
                    load(expectation.bytes, word, 4), load(actual, word, 4));
  }
  return text;
}

std::optional<std::string> findMismatch(const Expectation& expectation, const Bytes& actual) {
  const u32 size = elementBytes(expectation.type);
  std::size_t first = 0;
  std::size_t wrong = 0;
  for (std::size_t offset = 0; offset < actual.size(); offset += size) {
    if (!isMet(expectation, actual, offset)) {
      first = wrong++ == 0 ? offset : first;
    }
  }
  if (wrong == 0) {
    return std::nullopt;
  }
  return fmt::format("{}; {} of {} elements differ", describeMismatch(expectation, actual, first),
                     wrong, actual.size() / size);
}

} // namespace

bool isMet(const Expectation& expectation, const Bytes& actual, std::size_t offset) {
  const u32 size = elementBytes(expectation.type);
  return matches(expectation, load(expectation.bytes, offset, size), load(actual, offset, size));
}

std::optional<std::string> findMismatch(std::span<const Expectation> expectations,
                                        const RegionMemory& memory) {
  for (const Expectation& expectation : expectations) {
    Bytes actual(expectation.bytes.size());
    const u64 mapped = memory.read(expectation.address, std::as_writable_bytes(std::span(actual)));
    if (mapped < actual.size()) {
      return fmt::format("at {:#x}: the memory is unmapped", expectation.address + mapped);
    }
    if (actual == expectation.bytes) {
      continue;
    }
    if (auto mismatch = findMismatch(expectation, actual)) {
      return mismatch;
    }
  }
  return std::nullopt;
}

Outcome outcomeOf(const Error& error) {
  if (error.code == ErrorCode::NotRun) {
    return {Verdict::Compiled, error.message};
  }
  return {error.code == ErrorCode::MissingFeature ? Verdict::Skip : Verdict::Fail,
          error.describe()};
}

Outcome judge(const Case& testCase, const Result<RegionMemory>& result) {
  if (!result) {
    return outcomeOf(result.error());
  }
  if (auto mismatch = findMismatch(testCase.expect, *result)) {
    return {Verdict::Fail, std::move(*mismatch)};
  }
  return {};
}

} // namespace gcnspv
