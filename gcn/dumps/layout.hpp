#pragma once

#include "ir/integers.hpp"

/// Where shader files keep their fields, for reading and for patching them.
namespace gcnspv::gcn::file_layout {

// Offsets from the signature, in front of which a whole `.sb` has an outer header.
inline constexpr u64 stageAt = 0x08;
inline constexpr u64 headerDwordsAt = 0x09;
inline constexpr u64 consolesAt = 0x0b;
inline constexpr u64 headerAt = 0x10;
inline constexpr BitField sizeThroughFooter{0, 23}; ///< In the word at `headerAt`.
inline constexpr u64 slotCountAt = 0x13;
inline constexpr u64 rsrc1At = 0x20;

// In the outer header.
inline constexpr u64 compilerAt = 0x0f;
inline constexpr u64 bodySizeAt = 0x10; ///< The bytes from the signature to the reflection data.

inline constexpr u64 pigletSourceSizeAt = 12;

// In the footer.
inline constexpr u64 footerKindAt = 0x08;
inline constexpr BitField footerCodeBytes{8, 24}; ///< In that word.
inline constexpr u64 footerHashAt = 0x10;
inline constexpr u64 footerChecksumAt = 0x18;

/// An fpPS4 dump is a run of these, each with its contents behind it.
struct Record {
  u16 number;
  u16 laterDwords;

  u64 contentBytes() const { return 4 * (u64{laterDwords} + 1); }
};

} // namespace gcnspv::gcn::file_layout
