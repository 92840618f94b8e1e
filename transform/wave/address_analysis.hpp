#pragma once

#include "gcn/shader.hpp"
#include "ir/analysis/affine.hpp"

namespace gcnspv {

struct ThreadLimit {
  u32 number = ~0U;
  /// A value that is a limit too, if there is one.
  ir::Id value = ir::Id::None;
};

/// The affine analysis of a lifted shader, which knows its thread ids and lane numbers. The wave's
/// offset in scratch memory counts as zero.
class AddressAnalysis final : public ir::AffineAnalysis {
public:
  AddressAnalysis(const ir::Module& module, const gcn::Shader& shader);

  /// Stands for the wave's number among the terms.
  static constexpr ir::Id waveNumber = ir::constantTrue;

  /// Of the texture that `formOfTexel` supposes.
  static constexpr std::array<u32, 3> texelPitches = {1, 1 << 9, 1 << 15};

  /// Outside compute shaders, lanes count as the threads of a row of 64.
  const std::array<u32, 3> threads;

  /// Of the sum of those that are not None; empty if that has too many terms.
  std::optional<ir::AffineForm> formOfSum(std::initializer_list<ir::Id> values) const;
  /// Of a texel's number in a texture of some fixed size: where those differ, so do the texels.
  std::optional<ir::AffineForm> formOfTexel(std::span<const ir::Id> coordinates) const;
  /// What the x id is below in every thread where the bool or mask `guard` holds.
  ThreadLimit threadLimitUnder(ir::Id guard) const { return threadLimitUnder(guard, deepest); }

private:
  ir::StridedInterval intervalOfInput(ir::Id value) const override;
  std::optional<ir::AffineForm> formOfInput(ir::Id value) const override;
  ThreadLimit threadLimitUnder(ir::Id guard, u32 depth) const;
  ThreadLimit threadLimitBelow(ir::Id lesser, ir::Id greater, u32 slack) const;
};

/// The units that one instruction touches in each lane.
struct Footprint {
  ir::AffineForm address;
  ir::StridedInterval range; ///< Of the address.
  u32 width = 1;
  /// Only threads with a lower x id take part.
  ThreadLimit threadLimit;
};

/// Whether `upper` is `lower` moved past all the threads that take part in `lower`, as in a step of
/// a reduction. The limit must have one value for both, and for all lanes.
bool liesPastThreadLimit(const Footprint& upper, const Footprint& lower);

/// Whether `a` in one lane can touch what `b` touches in another lane of the same wave. The terms
/// that are known to be equal in both must have been taken out: those left may be anything.
bool lanesMayMeet(const Footprint& a, const Footprint& b, const std::array<u32, 3>& threads);

} // namespace gcnspv
