#include "cli/texel_layout.hpp"

#include "ir/error.hpp"
#include "ir/evaluate.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

namespace gcnspv::cli {
namespace {

double floatValue(u64 raw, u32 bits, bool isSigned) {
  const int exponentBits = bits == 32 ? 8 : 5;
  const int fractionBits = static_cast<int>(bits) - exponentBits - (isSigned ? 1 : 0);
  const int exponent = static_cast<int>(raw >> fractionBits) & ((1 << exponentBits) - 1);
  const u64 one = u64{1} << fractionBits;
  const int bias = (1 << (exponentBits - 1)) - 1;
  double magnitude = std::ldexp(static_cast<double>(raw % one + (exponent != 0 ? one : 0)),
                                std::max(exponent, 1) - bias - fractionBits);
  if (exponent == 2 * bias + 1) {
    magnitude = raw % one == 0 ? HUGE_VAL : std::nan("");
  }
  return isSigned && raw >> (bits - 1) != 0 ? -magnitude : magnitude;
}

} // namespace

u32 TexelLayout::Channel::rawIn(std::span<const u8> texel) const {
  u64 window = 0;
  const std::span rest = texel.subspan(firstBit / 8);
  std::memcpy(&window, rest.data(), std::min(sizeof window, rest.size()));
  return static_cast<u32>(window >> firstBit % 8 & ir::allOnes(bits));
}

TexelLayout::TexelLayout(std::string_view name) : number_(name.substr(name.find('_') + 1)) {
  const std::string_view letters = name.substr(0, name.find('_'));
  for (const char* next = letters.data(); next < letters.data() + letters.size();) {
    Channel& channel = channels.emplace_back(Channel{*next, 0, 0});
    next = std::from_chars(next + 1, letters.data() + letters.size(), channel.bits).ptr;
    if (std::string_view("RGBADSX").find(channel.name) == std::string_view::npos ||
        channel.bits < 1 || channel.bits > 32) {
      fail(ErrorCode::Unsupported, "no picture can be made of the format {}", name);
    }
  }
  // Packed formats are named from the highest bits down.
  if (name.find("_PACK") != std::string_view::npos) {
    std::ranges::reverse(channels);
  }
  u32 bits = 0;
  for (Channel& channel : channels) {
    channel.firstBit = bits;
    bits += channel.bits;
  }
  bytes = bits / 8;
  std::erase_if(channels, [](const Channel& channel) { return channel.name == 'X'; });
}

double TexelLayout::numberOf(const Channel& channel, std::span<const u8> texel) const {
  const u32 raw = channel.rawIn(texel);
  if (isFloat()) {
    return floatValue(raw, channel.bits, isSigned());
  }
  return static_cast<double>(isSigned() ? signExtend(raw, channel.bits) : i64{raw});
}

/// On a scale on which 255 is full brightness.
double TexelLayout::brightnessOf(const Channel& channel, std::span<const u8> texel) const {
  const double number = numberOf(channel, texel);
  if (isFloat()) {
    return std::isnan(number) ? std::copysign(255, number) : 255 * number;
  }
  const bool isNormalized = number_.find("NORM") == 1 || number_.starts_with("SRGB");
  const auto largest = static_cast<double>(ir::allOnes(channel.bits - u32{isSigned()}));
  return isNormalized ? 255 * number / largest : number;
}

Rgba TexelLayout::colorOf(std::span<const u8> texel) const {
  Rgba color = {0, 0, 0, 255};
  for (const Channel& channel : channels) {
    const auto level =
        static_cast<u8>(std::lround(std::clamp(brightnessOf(channel, texel), 0.0, 255.0)));
    if (const std::size_t index = std::string_view("RGBA").find(channel.name);
        index < color.size()) {
      color[index] = level;
    } else {
      color = {level, level, level, 255};
    }
  }
  return color;
}

} // namespace gcnspv::cli
