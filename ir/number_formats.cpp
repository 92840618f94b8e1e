#include "ir/number_formats.hpp"

namespace gcnspv::ir {

Value unpackHalf(Value word, bool keepsDenormals) {
  const Id pair = word.builder->module.vectorType(type::F32, 2);
  const Value unpacked = word.to(Op::GlslUnpackHalf2x16, pair).component(0);
  if (!keepsDenormals) {
    return unpacked;
  }
  const Value units = word & 0x7fff;
  const Value magnitude = (units.to(Op::ConvertUToF, type::F32) * 0x1p-24).as(type::U32);
  const Value denormal = (magnitude | (word & 0x8000) << 16).as(type::F32);
  return (units < 0x400).select(denormal, unpacked);
}

Value unitToInteger(Value x, Value bits, Value roundsDown) {
  const Value shifted = x * ((bits + 127) << 23).as(type::F32);
  const Value whole = roundsDown.selectLazily([&] { return shifted.apply(Op::GlslFloor); },
                                              [&] { return shifted.apply(Op::GlslRoundEven); });
  const Value rest = shifted - whole;
  const Value room = roundsDown.selectLazily([&] { return rest; }, [&] { return rest + 0.5; });
  const Value integer = whole.to(Op::ConvertFToU, type::U32) - asWord(room < x);
  // A half is the only tie. It has been rounded up, which is to even unless that gives 1.
  return (bits == 1).selectLazily([&] { return (x == 0.5).select(0, integer); },
                                  [&] { return integer; });
}

} // namespace gcnspv::ir
