#include "gcn/interpreter/buffer_format.hpp"

#include "gcn/interpreter/bits.hpp"
#include "gcn/interpreter/floats.hpp"
#include "ir/error.hpp"

namespace gcnspv::gcn::interpreter {
namespace {

using enum NumberFormat;

/// By DataFormat.
constexpr std::array<std::array<u8, 4>, 16> componentWidths{{{},
                                                             {8},
                                                             {16},
                                                             {8, 8},
                                                             {32},
                                                             {16, 16},
                                                             {11, 11, 10},
                                                             {10, 11, 11},
                                                             {2, 10, 10, 10},
                                                             {10, 10, 10, 2},
                                                             {8, 8, 8, 8},
                                                             {32, 32},
                                                             {16, 16, 16, 16},
                                                             {32, 32, 32},
                                                             {32, 32, 32, 32},
                                                             {}}};

int fractionOf(u32 width) {
  return width == 16 ? halfFraction : static_cast<int>(width) - 5;
}

/// Gives an inexact result an odd last bit, so that rounding it again meets no false tie.
double towardOdd(double rounded, double error) {
  const bool moves = error != 0 && std::isfinite(rounded) && toBits(rounded) % 2 == 0;
  return moves ? std::nextafter(rounded, error * HUGE_VAL) : rounded;
}

double quotient(double a, double b) {
  return towardOdd(a / b, std::fma(-(a / b), b, a));
}

double product(double a, double b) {
  return towardOdd(a * b, std::fma(a, b, -(a * b)));
}

u32 toRegister(u32 raw, u32 width, NumberFormat number) {
  const auto signedRaw = static_cast<double>(signExtend(raw, width));
  const auto largest = static_cast<double>(lowBits(width));
  const auto largestSigned = static_cast<double>(lowBits(width - 1));
  const auto asFloat = [](double value) { return std::bit_cast<u32>(static_cast<float>(value)); };
  // clang-format off
  switch (number) {
  case Unorm:       return asFloat(quotient(raw, largest));
  case Snorm:       return asFloat(std::max(quotient(signedRaw, largestSigned), -1.0));
  case SnormNoZero: return asFloat(quotient(2 * signedRaw + 1, largest));
  case Uscaled:     return asFloat(raw);
  case Sscaled:     return asFloat(signedRaw);
  case Uint:        return raw;
  case Sint:        return static_cast<u32>(signExtend(raw, width));
  default: return width == 32 ? raw : std::bit_cast<u32>(fromSmallFloat(raw, fractionOf(width)));
  }
  // clang-format on
}

NumberFormat withoutSign(NumberFormat number) {
  return number == Sint                             ? Uint
         : number == Sscaled                        ? Uscaled
         : number == Snorm || number == SnormNoZero ? Unorm
                                                    : number;
}

u32 toFloatComponent(float value, u32 width) {
  if (width < 16 && value <= 0) {
    return 0;
  }
  return toSmallFloat(value, fractionOf(width), Rounding::NearestEven);
}

i64 toComponent(u32 bits, u32 width, NumberFormat number) {
  const auto value = std::bit_cast<float>(bits);
  const auto largest = static_cast<i64>(lowBits(width));
  const i64 largestSigned = largest / 2;
  const auto scaled = [&](i64 factor) { return product(value, static_cast<double>(factor)); };
  const auto rounded = [](double exact, i64 lowest, i64 highest) {
    return toInteger(exact, Rounding::NearestEven, lowest, highest);
  };
  // clang-format off
  switch (number) {
  case Unorm:       return rounded(scaled(largest), 0, largest);
  case Snorm:       return rounded(scaled(largestSigned), -largestSigned, largestSigned);
  case SnormNoZero: return toInteger(scaled(largest) / 2, Rounding::Down, -largestSigned - 1, largestSigned);
  case Uscaled:     return rounded(value, 0, largest);
  case Sscaled:     return rounded(value, -largestSigned - 1, largestSigned);
  case Uint:        return std::min<i64>(bits, largest);
  case Sint:        return std::clamp(signExtend(bits, 32), -largestSigned - 1, largestSigned);
  default:          return width == 32 ? bits : toFloatComponent(value, width);
  }
  // clang-format on
}

} // namespace

BufferFormat::BufferFormat(u32 dataFormat, u32 numberFormat, u32 sources)
    : widths_(componentWidths[dataFormat]), number_(static_cast<NumberFormat>(numberFormat)),
      sources_(sources) {
  if (number_ == Float &&
      std::ranges::any_of(widths_, [](u8 width) { return width == 2 || width == 8; })) {
    fail(ErrorCode::Unsupported, "buffer data format {} has no float form", dataFormat);
  }
}

u32 BufferFormat::bytes() const {
  return (widths_[0] + widths_[1] + widths_[2] + widths_[3]) / 8;
}

u32 BufferFormat::alignment() const {
  return widths_[0] == 8 || widths_[0] == 16 ? widths_[0] / 8 : 4;
}

ChannelSource BufferFormat::sourceOf(u32 channel) const {
  return static_cast<ChannelSource>(sources_ >> 3 * channel & 7);
}

BufferFormat::Channels BufferFormat::select(const Channels& components) const {
  Channels channels{};
  for (u32 channel = 0; channel < 4; ++channel) {
    const ChannelSource source = sourceOf(channel);
    if (source >= ChannelSource::X) {
      channels[channel] = components[static_cast<u8>(source) % 4];
    } else if (source == ChannelSource::One) {
      channels[channel] = number_ == Uint || number_ == Sint ? 1 : std::bit_cast<u32>(1.0F);
    }
  }
  return channels;
}

BufferFormat::Channels BufferFormat::unpack(const Element& element) const {
  Channels components{};
  for (u32 index = 0, bit = 0; index < 4 && widths_[index] != 0; bit += widths_[index++]) {
    const BitField field{static_cast<u8>(bit % 32), widths_[index]};
    const bool isTwoBitAlpha = index == 3 && field.width == 2;
    components[index] = toRegister(field.of(element[bit / 32]), field.width,
                                   isTwoBitAlpha ? withoutSign(number_) : number_);
  }
  return select(components);
}

BufferFormat::Element BufferFormat::pack(const Channels& registers, u32 count) const {
  // DST_SEL backwards. The lowest register wins a component that several name.
  Channels components{};
  for (u32 channel = count; channel-- > 0;) {
    if (sourceOf(channel) >= ChannelSource::X) {
      components[static_cast<u8>(sourceOf(channel)) % 4] = registers[channel];
    }
  }
  Element element{};
  for (u32 index = 0, bit = 0; index < 4 && widths_[index] != 0; bit += widths_[index++]) {
    const BitField field{static_cast<u8>(bit % 32), widths_[index]};
    element[bit / 32] |=
        field.holding(static_cast<u32>(toComponent(components[index], field.width, number_)));
  }
  return element;
}

} // namespace gcnspv::gcn::interpreter
