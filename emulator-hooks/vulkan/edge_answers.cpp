#include "emulator-hooks/vulkan/edge_answers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

namespace gcnspv::vulkan {
namespace {

constexpr u32 edgeCode[] = {
    0xe03c2000, 0x80000100, // buffer_load_dwordx3 v[1:3], v0, s[0:3], 0 idxen
    0xbf8c0f70,             // s_waitcnt vmcnt(0)
    0x1e080501,             // v_min_f32 v4, v1, v2
    0x200a0501,             // v_max_f32 v5, v1, v2
    0xd2200806, 0x00020703, // v_max_f32 v6, v3, v3 clamp
    0x7e0e1103,             // v_cvt_i32_f32 v7, v3
    0x7e100f03,             // v_cvt_u32_f32 v8, v3
    0x7e124103,             // v_fract_f32 v9, v3
    0x7e145503,             // v_rcp_f32 v10, v3
    0x7e166703,             // v_sqrt_f32 v11, v3
    0x7e185d03,             // v_rsq_f32 v12, v3
    0x7e1a4f03,             // v_log_f32 v13, v3
    0x100206ff, 0x3e22f983, // v_mul_f32 v1, 0x3e22f983, v3
    0x7e024101,             // v_fract_f32 v1, v1
    0x7e1c6b01,             // v_sin_f32 v14, v1
    0x7e1e6d01,             // v_cos_f32 v15, v1
    0x10200680,             // v_mul_f32 v16, 0, v3
    0x06220680,             // v_add_f32 v17, 0, v3
    0xe078200c, 0x80000400, // buffer_store_dwordx4 v[4:7], v0, s[0:3], 0 idxen offset:12
    0xe078201c, 0x80000800, // buffer_store_dwordx4 v[8:11], v0, s[0:3], 0 idxen offset:28
    0xe078202c, 0x80000c00, // buffer_store_dwordx4 v[12:15], v0, s[0:3], 0 idxen offset:44
    0xe074203c, 0x80001000, // buffer_store_dwordx2 v[16:17], v0, s[0:3], 0 idxen offset:60
    0xbf810000,             // s_endpgm
};

u32 bitsOfSingle(float x) {
  return std::bit_cast<u32>(x);
}

bool isDenormalSingle(float x) {
  return std::fpclassify(x) == FP_SUBNORMAL;
}

float flushedSingle(float x) {
  return isDenormalSingle(x) ? std::copysign(0.0F, x) : x;
}

bool isSameSingle(float found, float expected) {
  return std::isnan(expected) ? std::isnan(found) : bitsOfSingle(found) == bitsOfSingle(expected);
}

/// Zeros, infinities and NaNs must be the same.
bool isNear(float found, float expected) {
  return std::isnormal(expected)
             ? std::abs(found - expected) <= 0x1p-11F * std::max(1.0F, std::abs(expected))
             : isSameSingle(found, expected);
}

float extremeOfSingles(float a, float b, bool isLeast) {
  if (std::isnan(a) || std::isnan(b)) {
    return std::isnan(a) ? b : a;
  }
  return (a == b ? std::signbit(a) : a < b) == isLeast ? a : b;
}

bool hasExtremes(const EdgeRow& row, auto seen) {
  return isSameSingle(seen(row.least), seen(extremeOfSingles(row.a, row.b, true))) &&
         isSameSingle(seen(row.greatest), seen(extremeOfSingles(row.a, row.b, false)));
}

template <typename Integer>
Integer saturated(double x) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(x) ? 0
                       : static_cast<Integer>(std::clamp<double>(x, Limits::min(), Limits::max()));
}

float fractionBelowOne(float x) {
  const float rest = x - std::floor(x);
  return rest == 1 ? 1 - 0x1p-24F : rest;
}

bool hasAnglesOfTurns(const EdgeRow& row, float x) {
  const double turns = fractionBelowOne(x * static_cast<float>(std::numbers::inv_pi / 2));
  const auto isAbout = [](float found, double expected) {
    return std::isnan(expected) ? std::isnan(found) : std::abs(found - expected) <= 0x1p-11;
  };
  return isAbout(row.sine, std::sin(2 * std::numbers::pi * turns)) &&
         isAbout(row.cosine, std::cos(2 * std::numbers::pi * turns));
}

} // namespace

std::span<const u32> codeForEdges() {
  return edgeCode;
}

std::vector<EdgeRow> edgeRows() {
  constexpr std::array<u32, 11> specials = {
      0,          0x80000000, 0x3f800000, 0xaedbe6ff, // 0, -0, 1, -1e-10
      0x7f800000, 0xff800000, 0x7fc00000, 0x7fa00000, // infinities; a quiet, a signalling NaN
      0x00000005, 0x80400000, 0xcf000001};            // denormals; just below the least integer
  std::vector<EdgeRow> rows(specials.size() * specials.size());
  for (u32 i = 0; i < rows.size(); ++i) {
    const u32 ordinary = (i & 1) << 31 | (124 + i / 2 % 40) << 23 | i * 0x9e3779b9U >> 9;
    // As bits, since a signalling NaN may not survive being passed as a float.
    rows[i] = std::bit_cast<EdgeRow>(std::array<u32, sizeof(EdgeRow) / 4>{
        specials[i / specials.size()], specials[i % specials.size()],
        i < specials.size() ? specials[i] : ordinary});
  }
  return rows;
}

void judgeEdges(std::span<const EdgeRow> rows, bool flushes, bool isRadeon, FloatProfile& floats) {
  // Where the device may keep denormals, an exact stage flushes its sources by hand.
  const auto always = [&](auto holds) {
    return std::ranges::all_of(rows, [&](const EdgeRow& row) {
      return (isDenormalSingle(row.x) && !flushes) || holds(row, flushedSingle(row.x));
    });
  };
  const auto inEveryRow = [&](auto seen) {
    return std::ranges::all_of(rows, [&](const EdgeRow& row) { return hasExtremes(row, seen); });
  };
  floats.ordersExtremes =
      inEveryRow(flushedSingle) && always([](const EdgeRow& row, float x) {
        return isSameSingle(flushedSingle(row.clamped), x > 0 ? std::min(x, 1.0F) : 0);
      });
  floats.extremesPassDenormals = floats.ordersExtremes && inEveryRow(std::identity());
  floats.saturatesIntegers = always([](const EdgeRow& row, float x) {
    return row.asSigned == saturated<i32>(x) && row.asUnsigned == saturated<u32>(x);
  });
  floats.boundsFractions = always(
      [](const EdgeRow& row, float x) { return isSameSingle(row.fraction, fractionBelowOne(x)); });
  floats.preciseReciprocals = always([&](const EdgeRow& row, float x) {
    const bool isNext = bitsOfSingle(row.reciprocal) - bitsOfSingle(1 / x) + 1 <= 2;
    return isSameSingle(row.reciprocal, 1 / x) || (isRadeon && std::isnormal(x) && isNext);
  });
  floats.exactRootsAndLogs = always([](const EdgeRow& row, float x) {
    return isNear(row.root, std::sqrt(x)) && isNear(row.inverseRoot, 1 / std::sqrt(x)) &&
           isNear(row.logarithm, std::log2(x));
  });
  floats.reducesAngles = always(hasAnglesOfTurns);
  floats.computesWithZeros = always([](const EdgeRow& row, float x) {
    return isSameSingle(row.timesZero, x * 0) && isSameSingle(row.plusZero, x + 0);
  });
}

} // namespace gcnspv::vulkan
