#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace gcnspv {

/// The candidate that `word` most likely misspells: the nearest within two edits, case aside.
std::optional<std::string_view> likelyMeant(std::string_view word,
                                            std::span<const std::string_view> candidates);

} // namespace gcnspv
