#pragma once

#include "transform/options.hpp"

#include <span>
#include <vector>

// The part of the probe that finds which of the device's operations on singles need no guard.

namespace gcnspv::vulkan {

/// What one thread reads, and then writes.
struct EdgeRow {
  float a, b, x;
  float least, greatest; ///< Of a and b. The rest are of x.
  float clamped;
  i32 asSigned;
  u32 asUnsigned;
  float fraction, reciprocal, root, inverseRoot, logarithm, sine, cosine, timesZero, plusZero;
};

/// A compute shader that takes the V# of the rows as its user data.
std::span<const u32> codeForEdges();

/// For one workgroup: every pair of special numbers, and numbers of many sizes.
std::vector<EdgeRow> edgeRows();

/// Sets each flag by the rows that the code left, when it was translated with all flags on.
/// Denormals count if `flushes`. A Radeon's reciprocal is known to stay within 1 ulp; of any other
/// device, a sample can only show that it divides.
void judgeEdges(std::span<const EdgeRow> rows, bool flushes, bool isRadeon, FloatProfile& floats);

} // namespace gcnspv::vulkan
