#pragma once

#include "transform/lower/image/borders.hpp"
#include "transform/lower/image/cube_faces.hpp"
#include "transform/lower/image/sampler_settings.hpp"
#include "transform/lower/image/stored_texels.hpp"

namespace gcnspv::lower {

/// The optional operands of a SPIR-V image instruction. They must be added by rising mask.
class ImageOperands {
public:
  /// Adds nothing if there is no value.
  void add(SpvImageOperandsMask kind, ir::Value value);
  bool has(u32 kinds) const { return (mask_ & kinds) != 0; }
  ir::Id first() const { return values_[0]; }
  void appendTo(ir::OperandList& operands) const;

private:
  u32 mask_ = 0;
  u32 count_ = 0;
  std::array<ir::Id, 4> values_{};
};

/// The address of a sample or gather in Vulkan's terms, and Vulkan's instructions for it.
class Lookup {
public:
  explicit Lookup(Texture& texture);

  SamplerSettings sampler;
  /// Never Zero, which is an explicit level here.
  gcn::LevelSource level;
  // Those that the instruction lacks do not exist. Coordinates and gradients are normalised.
  ir::Value bias;
  ir::Value lod;
  ir::Value clamp;
  std::array<Axes, 2> gradients;
  Axes position;
  ir::Value slice;

  /// Sees a cube as one, so that filters cross its edges, unless only a 2D array can do the lookup.
  void preferCubeView();
  /// Whether it is a cube in a 2D array, whose faces the device takes for unrelated slices.
  bool hasLooseFaces() const { return texture_.isCube() && !view_.cube; }
  /// Whether a filter goes on from the edge of a face to the next face.
  bool crossesEdges() const;
  /// For loose faces: where a point past the edge of its face lies. The third axis is the slice.
  Axes acrossEdges(const Axes& at) const;

  /// Turns implicit derivatives and their bias into gradients.
  void takeGradients();
  ir::Value gradientVector(u32 index) const;

  /// Whether the offsets are not constants in the range that every device takes.
  bool hasUnusualOffsets() const;
  ir::Value offset(u32 axis) const { return offsets_.signedBits(8 * axis, 6); }
  /// Of usual offsets; nothing if there are none.
  ir::Value offsetVector() const;
  ir::Value vectorOf(const Axes& axes) const;

  /// These two are floats, and so is `mipLevel`.
  ir::Value extent(u32 axis, ir::Value mipLevel);
  ir::Value levelCount();

  /// Makes the shader address, convert and filter texels, whatever the S# holds. It is so from the
  /// start if texels need work before they are filtered: conversion from a format that Vulkan
  /// lacks, a border of our own, the shader's own stores, or a comparison, which Vulkan has only
  /// for depth formats, and not for volumes.
  void readEachTexel();
  bool readsEachTexel() const { return sampler.isReadAtRunTime; }
  bool mayHaveBorder() const { return border_ != Border::None; }

  /// These four give four floats that hold the channels' bits. The first needs `readEachTexel`.
  ir::Value texelAt(const Axes& at, ir::Value mipLevel, ir::Value isBorder);
  ir::Value firstSample(const Axes& at);
  ir::Value sample(SamplerBinding::Use use, const Axes& at, const ImageOperands& operands);
  ir::Value gather(const Axes& at, u32 channel, const ImageOperands& operands);

  /// For implicit derivatives: the level that a lookup reads, and its level of detail.
  ir::Value queryLevel(SamplerBinding::Use use);

private:
  void readAddress();
  void chooseView();
  void takeGradientsOfQuad();
  void dropDerivatives();
  void setGradients(const std::array<Axes, 2>& changes);
  Axes continuous(const Axes& at, ir::Value face) const;
  void normalize();
  bool hasForcedGamma() const;
  TexelPlace placeOf(const Axes& at, ir::Value mipLevel);
  ir::Value finished(ir::Value channels, const Axes& at, ir::Value mipLevel);
  ir::Value compare(ir::Value texel) const;
  ir::Value sampledImage(SamplerBinding::Use use);
  ir::Value coordinates(const Axes& at, bool withSlice) const;

  Texture& texture_;
  ir::Builder& builder_;
  ImageBinding view_;
  ir::Value offsets_;
  ir::Value reference_;
  ir::Value cube_;       ///< Which of an array of cubes.
  ir::Value face_;       ///< A word.
  ir::Value givenSlice_; ///< What those two were taken from.
  ir::Value size_;
  Border border_;
  ir::Value borderTexel_;
  ir::Value removesGamma_; ///< Whether the shader does what FORCE_DEGAMMA asks.
};

/// What a sampler works out before it reads texels, for lookups that must do so in the shader.
/// Anisotropy follows the scheme that Vulkan's specification gives. All values are floats.
class LevelOfDetail {
public:
  LevelOfDetail(Texture& texture, Lookup& lookup);

  ir::Value unclamped; ///< With every bias.
  ir::Value clamped;
  /// How many points an anisotropic filter samples. It does not exist for any other.
  ir::Value taps;

  ir::Value withinChain() const;
  ir::Value nearestLevel() const;
  /// `number` counts from 1.
  Axes positionOfTap(ir::Value number) const;

private:
  ir::Value unbiased();
  ir::Value ofGradients(ir::Value mostTaps);

  Texture& texture_;
  Lookup& lookup_;
  Axes longerGradient_;
};

} // namespace gcnspv::lower
