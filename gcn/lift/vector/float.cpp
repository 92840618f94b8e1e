#include "gcn/lift/vector/parts.hpp"

#include <numbers>

namespace gcnspv::gcn {
namespace {

using namespace ir;
using enum Opcode;

Value magnitude(Value x) {
  return x.apply(Op::GlslFAbs);
}

Value clamped(Value x, double least, double most) {
  return x.apply(Op::GlslNClamp, x.like(least), x.like(most));
}

Value onCube(Value x, Value y, Value z, Value ifX, Value ifY, Value ifZ) {
  const Value zIsMajor = (magnitude(z) >= magnitude(x)) & (magnitude(z) >= magnitude(y));
  return zIsMajor.select(ifZ, (magnitude(y) >= magnitude(x)).select(ifY, ifX));
}

Value compute(Wave& wave, Value a, Value b, Value c) {
  const auto face = [](Value axis, int first) {
    return (axis < 0).select(axis.like(first + 1), first);
  };
  const auto pair = [&](Op pack) { return wave.builder.vector({a, b}).to(pack, type::U32); };
  const Opcode opcode = wave.instruction().opcode;
  switch (opcode) {
    // clang-format off
  case v_add_f32:    return a + b;
  case v_sub_f32:    return a - b;
  case v_subrev_f32: return b - a;
  case v_mul_f32:    return a * b;
  case v_mad_f32: case v_mac_f32: case v_madmk_f32: case v_madak_f32: return a * b + c;
  case v_mul_legacy_f32: return ((a == 0) | (b == 0)).select(0, a * b);
  case v_mad_legacy_f32: case v_mac_legacy_f32: return ((a == 0) | (b == 0)).select(0, a * b) + c;
  case v_min_f32:    return a.apply(Op::GlslNMin, b);
  case v_max_f32:    return a.apply(Op::GlslNMax, b);
  case v_min3_f32:   return a.apply(Op::GlslNMin, b).apply(Op::GlslNMin, c);
  case v_max3_f32:   return a.apply(Op::GlslNMax, b).apply(Op::GlslNMax, c);
  case v_min_legacy_f32: return (a < b).select(a, b);
  case v_max_legacy_f32: return (a >= b).select(a, b);
  case v_floor_f32:  return a.apply(Op::GlslFloor);
  case v_ceil_f32:   return a.apply(Op::GlslCeil);
  case v_trunc_f32:  return a.apply(Op::GlslTrunc);
  case v_rndne_f32:  return a.apply(Op::GlslRoundEven);
  case v_fract_f32:  return a.apply(Op::GlslFract);
  case v_exp_f32:    return a.apply(Op::GlslExp2);
  case v_log_f32:    return a.apply(Op::GlslLog2);
  case v_sqrt_f32:   return a.apply(Op::GlslSqrt);
  case v_rsq_f32:    return a.apply(Op::GlslInverseSqrt);
  case v_rcp_f32: case v_rcp_iflag_f32: return a.like(1).apply(Op::FDiv, a);
  case v_sin_f32:    return (a * (2 * std::numbers::pi)).apply(Op::GlslSin);
  case v_cos_f32:    return (a * (2 * std::numbers::pi)).apply(Op::GlslCos);
  case v_cvt_f32_i32: return a.to(Op::ConvertSToF, type::F32);
  case v_cvt_f32_u32: return a.to(Op::ConvertUToF, type::F32);
  case v_cvt_f32_ubyte0: case v_cvt_f32_ubyte1: case v_cvt_f32_ubyte2: case v_cvt_f32_ubyte3:
    return a.bits(8 * (indexOf(opcode) - indexOf(v_cvt_f32_ubyte0)), 8).to(Op::ConvertUToF, type::F32);
  case v_cvt_u32_f32: return (a >= 0x1p32).select(-1, clamped(a, 0, 0x1p32 - 256).to(Op::ConvertFToU, type::U32));
  case v_cvt_i32_f32: return a.test(Op::IsNan).select(0, (a >= 0x1p31).select(0x7fffffff, clamped(a, -0x1p31, 0x1p31 - 128).to(Op::ConvertFToS, type::U32)));
  case v_cvt_pkrtz_f16_f32:  return wave.builder.emit(Op::PackHalfTruncated, type::U32, {a, b});
  case v_cvt_pknorm_i16_f32: return pair(Op::GlslPackSnorm2x16);
  case v_cvt_pknorm_u16_f32: return pair(Op::GlslPackUnorm2x16);
  case v_cubeid_f32: return onCube(a, b, c, face(a, 0), face(b, 2), face(c, 4));
  case v_cubema_f32: return onCube(a, b, c, a, b, c) * 2;
  case v_cubesc_f32: return onCube(a, b, c, (a < 0).select(c, -c), a, (c < 0).select(-a, a));
  case v_cubetc_f32: return onCube(a, b, c, -b, (b < 0).select(-c, c), -b);
  default: wave.unsupported();
    // clang-format on
  }
}

} // namespace

void liftVectorFloat(Wave& wave) {
  const Instruction& in = wave.instruction();
  const auto source = [&](u32 i) { return in.src[i].exists() ? wave.source(i) : Value(); };
  const Value a = source(0);
  const Value b = source(1);
  Value result = compute(wave, a, b, source(2));
  if (in.info().dst == OperandType::F32) {
    constexpr double factors[] = {1, 2, 4, 0.5};
    result = in.omod != 0 ? result * factors[in.omod] : result;
    result = in.clamp ? clamped(result, 0, 1) : result;
  }
  wave.write(in.dst, result);
}

} // namespace gcnspv::gcn
