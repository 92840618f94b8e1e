#pragma once

#include "transform/lower/image/texture.hpp"

namespace gcnspv::lower {

/// What an S# says of filtering. Each answer is a constant, on which the translation then relies,
/// unless `isReadAtRunTime`: one translation then serves every S#.
struct SamplerSettings {
  const Texture& texture;
  bool isReadAtRunTime = false;

  /// `assumed` is the constant of a shader file.
  ir::Value field(gcn::DescriptorField which, u32 assumed = 0) const;
  ir::Value isSet(gcn::DescriptorField flag) const { return field(flag) != 0; }

  /// Of the filter for magnifying or for minifying. Integers are never filtered.
  ir::Value isLinear(gcn::DescriptorField filter) const;
  ir::Value hasOwnDepthFilter() const;
  /// For a volume, given the filter along X and Y.
  ir::Value isLinearInDepth(ir::Value isLinearAcross) const;
  /// That an anisotropic filter may take; 1 for any other.
  ir::Value mostTaps() const;
  /// Whether it blends texels, and does not take the least or the greatest.
  ir::Value blendsTexels() const;
  /// Whether it reads any level but the first.
  ir::Value hasLevels() const;
  ir::Value blendsLevels() const;
};

} // namespace gcnspv::lower
