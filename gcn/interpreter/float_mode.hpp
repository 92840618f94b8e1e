#pragma once

#include "gcn/interpreter/floats.hpp"
#include "gcn/interpreter/wave.hpp"

namespace gcnspv::gcn::interpreter {

/// What the MODE register says about one precision.
template <typename T>
struct FloatMode {
  explicit FloatMode(u32 word)
      : rounding(static_cast<Rounding>(
            (sizeof(T) == 4 ? mode::roundSingle : mode::roundDouble).of(word))),
        dx10Clamp(mode::dx10Clamp.of(word) != 0), ieee(mode::ieee.of(word) != 0) {
    const u32 denormals = (sizeof(T) == 4 ? mode::denormalSingle : mode::denormalDouble).of(word);
    flushesInputs = (denormals & 1) == 0;
    flushesOutputs = (denormals & 2) == 0;
  }

  T input(u64 bits) const { return flushesInputs ? flushed(fromBits<T>(bits)) : fromBits<T>(bits); }
  T output(T value) const { return flushesOutputs ? flushed(value) : value; }
  /// Whether a result is flushed is decided at full precision, which twice the result still has.
  T output(T value, T twice) const {
    const bool isTiny = std::abs(twice) < 2 * std::numeric_limits<T>::min();
    return flushesOutputs && isTiny ? std::copysign(T{0}, value) : value;
  }
  T product(T a, T b) const { return output(a * b, 2 * a * b); }

  Rounding rounding;
  bool dx10Clamp;
  bool ieee;
  bool flushesInputs;
  bool flushesOutputs;
};

} // namespace gcnspv::gcn::interpreter
