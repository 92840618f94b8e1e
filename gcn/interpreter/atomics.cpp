#include "gcn/interpreter/atomics.hpp"

#include "gcn/interpreter/floats.hpp"

#include <algorithm>

namespace gcnspv::gcn::interpreter {
namespace {

template <typename T>
u64 applyFloatAtomic(Atomic atomic, u64 old, u64 data, u64 second) {
  if (atomic == Atomic::FloatCompareSwap) {
    return fromBits<T>(old) == fromBits<T>(data) ? second : old;
  }
  return toBits(minimumOrMaximum(fromBits<T>(old), fromBits<T>(data), atomic == Atomic::FloatMax));
}

} // namespace

u64 applyAtomic(Atomic atomic, u32 size, u64 old, u64 data, u64 second) {
  using enum Atomic;
  const bool dataIsLess = signExtend(data, 8 * size) < signExtend(old, 8 * size);
  // clang-format off
  switch (atomic) {
  case Swap:            return data;
  case Add:             return old + data;
  case Subtract:        return old - data;
  case ReverseSubtract: return data - old;
  case Increment:       return old >= data ? 0 : old + 1;
  case Decrement:       return old == 0 || old > data ? data : old - 1;
  case SignedMin:       return dataIsLess ? data : old;
  case SignedMax:       return dataIsLess ? old : data;
  case UnsignedMin:     return std::min(old, data);
  case UnsignedMax:     return std::max(old, data);
  case And:             return old & data;
  case Or:              return old | data;
  case Xor:             return old ^ data;
  case MaskOr:          return (old & ~data) | second;
  case CompareSwap:     return old == data ? second : old;
  case Wrap:            return old >= data ? old - data : old + second;
  case FloatCompareSwap: case FloatMin: case FloatMax: break;
  }
  // clang-format on
  return size == 4 ? applyFloatAtomic<float>(atomic, old, data, second)
                   : applyFloatAtomic<double>(atomic, old, data, second);
}

} // namespace gcnspv::gcn::interpreter
