#pragma once

#include "gcn/memory_operations.hpp"
#include "ir/integers.hpp"

#include <bit>

// What the literal operands of the image, interpolation and export operations mean.

namespace gcnspv::gcn {

enum class SampleLocation : u8 { Sample, Center, Centroid };

/// One of the six pairs (I, J) that a pixel shader can start with. Component `2 * index + n` of
/// SystemValue::Barycentric is I or J.
struct BarycentricPair {
  u32 index;

  static constexpr BarycentricPair of(bool linear, SampleLocation location) {
    return {(linear ? 3U : 0U) + static_cast<u32>(location)};
  }
  constexpr bool isLinear() const { return index >= 3; }
  constexpr SampleLocation location() const { return static_cast<SampleLocation>(index % 3); }
};

/// Numbered as v_interp_mov_f32 does.
enum class AttributeTerm : u8 { P10, P20, P0 };

namespace export_target {
inline constexpr u32 colorCount = 8;
inline constexpr u32 depth = 8;
inline constexpr u32 null = 9;
inline constexpr u32 firstPosition = 12;
inline constexpr u32 positionCount = 4;
inline constexpr u32 firstParameter = 32;
inline constexpr u32 parameterCount = 32;
} // namespace export_target

struct ExportControl {
  u8 target;
  u8 channels;        ///< A bit for each that is written.
  u8 compressed;      ///< The first two values hold two channels each.
  u8 killsOtherLanes; ///< What they would export is never seen.
};

enum class TextureAction : u8 { Load, Store, Atomic, QuerySize, Sample, Gather, QueryLevel };

/// Where the mip level comes from.
enum class LevelSource : u8 { Zero, Explicit, Derivatives, Gradients };

/// An image instruction. Its address is, as far as it has them: offsets, bias, reference,
/// gradients, coordinates, and level or clamp. The T# says how many gradients and coordinates.
struct TextureControl {
  TextureAction action : 3;
  LevelSource level : 2;
  bool hasOffsets : 1;
  bool hasBias : 1;
  bool compares : 1;

  u8 channels : 4; ///< DMASK
  bool hasClamp : 1;
  bool hasSlice : 1; ///< DA
  bool unnormalized : 1;
  bool packed : 1; ///< The texel's bits, unconverted.

  u8 atomic; ///< Counted from image_atomic_swap.
  u8 signExtends;

  /// Of the address, before any gradients.
  u32 leadingWords() const { return u32{hasOffsets} + u32{hasBias} + u32{compares}; }
  bool hasSampler() const { return action >= TextureAction::Sample; }
  /// Whether it is an atomic on 64 bits. The DMASK of a comparing one covers two values.
  bool isWideAtomic() const {
    return action == TextureAction::Atomic &&
           channels == (gcn::compares(atomicInOpcodeOrder(atomic)) ? 0xf : 3);
  }
};

} // namespace gcnspv::gcn
