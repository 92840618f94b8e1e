#include "ir/spelling.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

namespace gcnspv {
namespace {

constexpr std::size_t mostEdits = 2;

bool sameLetter(char a, char b) {
  return std::toupper(static_cast<unsigned char>(a)) == std::toupper(static_cast<unsigned char>(b));
}

/// Levenshtein's distance, in which swapping two neighbours is one edit too.
std::size_t editsBetween(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const std::vector<std::size_t> twoAbove = std::exchange(above, row);
    ++row[0];
    for (std::size_t j = 1; j < row.size(); ++j) {
      row[j] = std::min(
          {above[j - 1] + (sameLetter(a[i], b[j - 1]) ? 0 : 1), above[j] + 1, row[j - 1] + 1});
      if (i > 0 && j > 1 && sameLetter(a[i], b[j - 2]) && sameLetter(a[i - 1], b[j - 1])) {
        row[j] = std::min(row[j], twoAbove[j - 2] + 1);
      }
    }
  }
  return row.back();
}

} // namespace

std::optional<std::string_view> likelyMeant(std::string_view word,
                                            std::span<const std::string_view> candidates) {
  std::optional<std::string_view> nearest;
  std::size_t fewest = mostEdits + 1;
  for (const std::string_view candidate : candidates) {
    if (word.size() > candidate.size() + mostEdits || candidate.size() > word.size() + mostEdits) {
      continue;
    }
    if (const std::size_t edits = editsBetween(word, candidate); edits < fewest) {
      fewest = edits;
      nearest = candidate;
    }
  }
  return nearest;
}

} // namespace gcnspv
