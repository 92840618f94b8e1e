#pragma once

#include "emulator-hooks/lookup/hash.hpp"
#include "ir/error.hpp"

#include <algorithm>
#include <vector>

// Values as words, member by member, so that neither padding nor a pointer is ever stored or
// hashed.

namespace gcnspv {

class WordWriter {
public:
  void add(u32 word) { words.push_back(word); }
  void add(u64 value) {
    add(static_cast<u32>(value));
    add(static_cast<u32>(value >> 32));
  }
  void add(const Hash& hash) {
    add(hash.low);
    add(hash.high);
  }
  /// With their count.
  void addBytes(std::span<const std::byte> bytes) {
    add(u64{bytes.size()});
    const std::size_t first = words.size();
    words.resize(first + (bytes.size() + 3) / 4);
    std::ranges::copy(bytes, reinterpret_cast<std::byte*>(words.data() + first));
  }

  Hash hash() const { return hashAll(words); }

  std::vector<u32> words;
};

/// Throws a Failure at the end of the words.
class WordReader {
public:
  explicit WordReader(std::span<const u32> words) : rest_(words) {}

  static void require(bool isWellFormed) {
    if (!isWellFormed) {
      fail(ErrorCode::BadInput, "the record is malformed");
    }
  }

  bool isAtEnd() const { return rest_.empty(); }
  u32 word() { return take(1)[0]; }
  u64 doubleWord() {
    const std::span<const u32> halves = take(2);
    return join64(halves[0], halves[1]);
  }
  Hash hash() { return {doubleWord(), doubleWord()}; }
  std::span<const std::byte> bytes() {
    const u64 size = doubleWord();
    require(size <= rest_.size_bytes());
    return std::as_bytes(take((size + 3) / 4)).first(size);
  }
  /// Of things that take at least a word each.
  u32 count() {
    const u32 count = word();
    require(count <= rest_.size());
    return count;
  }

private:
  std::span<const u32> take(std::size_t count) {
    require(count <= rest_.size());
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

  std::span<const u32> rest_;
};

} // namespace gcnspv
