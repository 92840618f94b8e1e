#pragma once

#include "gcn/isa/descriptor_validity.hpp"
#include "ir/vec.hpp"

#include <array>

namespace gcnspv::gcn {

/// Descriptors that have reached an image instruction which chooses its own as it runs. The
/// instruction is translated for each example, and so for all descriptors of the same kind.
struct TextureExample {
  u32 instruction = 0; ///< Its place in the program.
  std::array<u32, 8> texture{};
  std::array<u32, 4> sampler{};

  bool isValid() const { return isValidTexture(texture[1], texture[3], texture[4] | texture[5]); }
  TextureExample withValidSampler() const {
    return {instruction, texture,
            (sampler[3] & reservedSamplerBits) == 0 ? sampler : decltype(sampler){}};
  }
  bool operator==(const TextureExample&) const = default;
};

/// What is known of one program's textures from its earlier translations and runs.
struct TextureExamples {
  u32 tag = 0; ///< Names the program in the reports of its misses.
  Vec<TextureExample> all;
};

} // namespace gcnspv::gcn
