#include "cli/picture.hpp"

#include "ir/error.hpp"

#include <png.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

namespace gcnspv::cli {
namespace {

constexpr std::string_view channelNames = "RGBA";

/// What a VkFormat name, such as A2B10G10R10_UNORM_PACK32, says about a texel.
struct TexelLayout {
  struct Channel {
    std::size_t index; ///< In channelNames.
    u32 bits;
  };

  explicit TexelLayout(std::string_view name) {
    const std::size_t underscore = name.find('_');
    const std::string_view letters = name.substr(0, underscore);
    number = name.substr(underscore + 1);
    for (const char* next = letters.data(); next < letters.data() + letters.size();) {
      Channel channel = {channelNames.find(*next), 0};
      next = std::from_chars(next + 1, letters.data() + letters.size(), channel.bits).ptr;
      if (channel.index == std::string_view::npos || channel.bits < 1 || channel.bits > 32) {
        fail(ErrorCode::Unsupported, "no picture can be made of the format {}", name);
      }
      channels.push_back(channel);
      bits += channel.bits;
    }
    // Packed formats are named from the highest bits down.
    if (name.find("_PACK") != std::string_view::npos) {
      std::reverse(channels.begin(), channels.end());
    }
  }

  std::vector<Channel> channels; ///< From the lowest bits up.
  std::string_view number;
  u32 bits = 0;
};

/// Infinity and NaN come out as large numbers.
double floatValue(u64 raw, u32 bits, bool isSigned) {
  const int exponentBits = bits == 32 ? 8 : 5;
  const int fractionBits = static_cast<int>(bits) - exponentBits - (isSigned ? 1 : 0);
  const int exponent = static_cast<int>(raw >> fractionBits) & ((1 << exponentBits) - 1);
  const u64 one = u64{1} << fractionBits;
  const int bias = (1 << (exponentBits - 1)) - 1;
  const double magnitude = std::ldexp(static_cast<double>(raw % one + (exponent != 0 ? one : 0)),
                                      std::max(exponent, 1) - bias - fractionBits);
  return isSigned && raw >> (bits - 1) != 0 ? -magnitude : magnitude;
}

/// On a scale on which 255 is full brightness.
double brightness(std::string_view number, u64 raw, u32 bits) {
  const auto largest = static_cast<double>((u64{1} << bits) - 1);
  if (number.starts_with("UNORM") || number.starts_with("SRGB")) {
    return 255 * static_cast<double>(raw) / largest;
  }
  if (number.substr(1).starts_with("FLOAT")) {
    return 255 * floatValue(raw, bits, number[0] == 'S');
  }
  const auto value =
      static_cast<double>(number[0] == 'S' ? signExtend(raw, bits) : static_cast<i64>(raw));
  return number.starts_with("SNORM") ? 255 * value / std::floor(largest / 2) : value;
}

Bytes toRgba8(const Bytes& texels, const TexelLayout& layout) {
  Bytes pixels;
  for (u64 bit = 0; bit < 8 * texels.size();) {
    std::array<u8, 4> pixel = {0, 0, 0, 255};
    for (const auto [index, bits] : layout.channels) {
      u64 window = 0;
      std::memcpy(&window, &texels[bit / 8], std::min<u64>(8, texels.size() - bit / 8));
      const u64 raw = window >> bit % 8 & ((u64{1} << bits) - 1);
      pixel[index] = static_cast<u8>(
          std::lround(std::clamp(brightness(layout.number, raw, bits), 0.0, 255.0)));
      bit += bits;
    }
    pixels.insert(pixels.end(), pixel.begin(), pixel.end());
  }
  return pixels;
}

} // namespace

std::string encodePng(const Draw& draw, const ColorTarget& target, const RegionMemory& memory) {
  const TexelLayout layout(target.format);
  const Bytes pixels = toRgba8(
      memory.bytesAt(target.address, u64{draw.width} * draw.height * layout.bits / 8), layout);
  png_image image = {.version = PNG_IMAGE_VERSION,
                     .width = draw.width,
                     .height = draw.height,
                     .format = PNG_FORMAT_RGBA};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    fail(ErrorCode::Internal, "libpng: {}", image.message);
  }
  file.resize(size);
  return file;
}

} // namespace gcnspv::cli
