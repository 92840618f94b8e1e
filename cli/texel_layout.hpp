#pragma once

#include "ir/integers.hpp"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace gcnspv::cli {

/// Red, green, blue and alpha, of eight bits each.
using Rgba = std::array<u8, 4>;

/// What a VkFormat name, such as A2B10G10R10_UNORM_PACK32, says about a texel.
class TexelLayout {
public:
  struct Channel {
    char name; ///< One of RGBA, or D for depth, or S for stencil.
    u32 firstBit;
    u32 bits;

    u32 rawIn(std::span<const u8> texel) const;
  };

  /// Throws a Failure if the channels are not independent numbers.
  explicit TexelLayout(std::string_view name);

  /// A float's value, or else the integer that is stored.
  double numberOf(const Channel& channel, std::span<const u8> texel) const;
  /// Floats are clamped to 0..1 and integers to 0..255. Depth and stencil are grey.
  Rgba colorOf(std::span<const u8> texel) const;

  std::vector<Channel> channels; ///< From the lowest bits up.
  u32 bytes = 0;

private:
  bool isFloat() const { return number_.find("FLOAT") == 1; }
  bool isSigned() const { return number_.starts_with('S') && !number_.starts_with("SRGB"); }
  double brightnessOf(const Channel& channel, std::span<const u8> texel) const;

  std::string number_;
};

} // namespace gcnspv::cli
