#pragma once

#include "tests/support/guest.hpp"

#include <random>

namespace gcnspv::test {

/// A dispatch in which each thread uses the table's entry that its word of a buffer names. Each
/// texture is one texel, which holds a number of its own.
struct TableDispatch : CaseBuilder {
  enum class Kind : u8 { Uint, Float, Volume, Sint, Scaled, Null, Junk };

  /// The index is in s14. `use` finds the entry's T# in s[24:31] and its S# in s[32:35], zeros in
  /// v[20:23], and leaves its result in v20.
  TableDispatch(u32 entries, u32 threads, std::string_view index = "",
                std::string_view use = "image_load v20, v[20:23], s[24:31] dmask:1 unorm");

  static constexpr u32 entryBytes = 48;

  u64 texelOf(u32 entry) const { return texels + u64{256} * entry; }
  gcn::TextureDescriptor descriptorOf(u32 entry, Kind kind) const;
  void set(u32 entry, Kind kind);
  /// Gives the threads these in turn, and expects what their textures hold.
  void choose(const std::vector<u32>& indices);

  u32 threads;
  u64 results;
  u64 choices;
  u64 table;
  u64 texels;
  std::vector<u32> values; ///< What each entry reads as.
  std::mt19937 random{7};
};

} // namespace gcnspv::test
