#pragma once

#include "ir/error.hpp"

#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace gcnspv::fuzz {

using Input = std::span<const std::byte>;

/// What a target throws when the input shows a bug.
struct Finding : std::runtime_error {
  using runtime_error::runtime_error;
};

inline void require(bool holds, std::string_view property) {
  if (!holds) {
    throw Finding(std::string(property));
  }
}

/// Any input may be refused, but none as a bug of ours.
template <typename T>
bool isAccepted(const Result<T>& result) {
  if (!result && result.error().code == ErrorCode::Internal) {
    throw Finding(result.error().describe());
  }
  return result.has_value();
}

/// For a step that must work, given that the earlier ones did.
template <typename T>
T mustWork(Result<T> result) {
  if (!result) {
    throw Finding(result.error().describe());
  }
  return orThrow(std::move(result));
}

std::vector<u32> wordsOf(Input input);

void checkCode(Input input);
void checkListing(Input input);
void checkContainer(Input input);
void checkSpirv(Input input);
void checkIrText(Input input);
void checkCase(Input input);
void checkCacheRecord(Input input);

inline constexpr std::size_t translationSettingWords = 2;
void checkTranslation(Input input);

} // namespace gcnspv::fuzz
