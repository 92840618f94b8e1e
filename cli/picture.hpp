#pragma once

#include "cli/texel_layout.hpp"
#include "emulator-hooks/cases/case.hpp"

#include <functional>

namespace gcnspv::cli {

/// One of a draw's colour targets, or its depth, or its stencil. It has a plane of packed rows for
/// each sample of each layer.
struct Picture {
  std::string name;       ///< Such as "target 1".
  std::string fileSuffix; ///< Such as ".slot1".
  std::string format;
  u64 address;
  u32 texelBytes;
  u32 width;
  u32 height;
  u32 samples;
  u32 layers;

  u64 texelsInPlane() const { return u64{width} * height; }
  u64 bytes() const { return texelsInPlane() * samples * layers * texelBytes; }
};

/// The colour targets come first, in the case's order. A dispatch has none.
std::vector<Picture> picturesOf(const Case& testCase);

/// One plane as a PNG file. `colorOf` gets the number of a texel among all planes.
std::string encodePng(const Picture& picture, u64 plane, const std::function<Rgba(u64)>& colorOf);

} // namespace gcnspv::cli
