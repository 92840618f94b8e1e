#pragma once

#include "transform/reflection.hpp"

#include <gcnspv/gcnspv.h>

// The flags that hosts see. Shaders hold them too, as part of a key into the descriptor heap.

namespace gcnspv {

constexpr u32 flagIf(bool holds, u32 flag) {
  return holds ? flag : 0;
}

constexpr u32 flagsOf(const ImageBinding& image) {
  return GCNSPV_BINDING_READ |
         flagIf(image.storage, GCNSPV_BINDING_WRITTEN | GCNSPV_IMAGE_STORAGE) |
         flagIf(image.arrayed, GCNSPV_IMAGE_ARRAYED) | flagIf(image.cube, GCNSPV_IMAGE_CUBE) |
         flagIf(image.multisampled, GCNSPV_IMAGE_MULTISAMPLED) |
         flagIf(image.texelType == TexelType::Uint, GCNSPV_IMAGE_UINT) |
         flagIf(image.texelType == TexelType::Sint, GCNSPV_IMAGE_SINT) |
         flagIf(image.format == ImageBinding::Format::Srgb, GCNSPV_IMAGE_SRGB) |
         flagIf(image.format == ImageBinding::Format::Raw, GCNSPV_IMAGE_RAW) |
         flagIf(image.format == ImageBinding::Format::Raw64, GCNSPV_IMAGE_RAW_64) |
         flagIf(image.depthCompare, GCNSPV_BINDING_DEPTH_COMPARE) |
         flagIf(image.element.value_or(0) != 0, GCNSPV_BINDING_NEXT_ELEMENT) |
         flagIf(image.mayBeStale, GCNSPV_IMAGE_MAY_BE_STALE);
}

constexpr u32 flagsOf(const SamplerBinding& sampler) {
  using enum SamplerBinding::Use;
  return GCNSPV_BINDING_READ | flagIf(sampler.use != AsDescribed, GCNSPV_SAMPLER_NEAREST_LEVEL) |
         flagIf(sampler.use == OneTexel, GCNSPV_SAMPLER_NEAREST_TEXEL) |
         flagIf(sampler.depthCompare, GCNSPV_BINDING_DEPTH_COMPARE) |
         flagIf(sampler.forIntegers, GCNSPV_SAMPLER_INTEGER) |
         flagIf(sampler.clampsToEdge, GCNSPV_SAMPLER_CLAMP_TO_EDGE) |
         flagIf(sampler.element.value_or(0) != 0, GCNSPV_BINDING_NEXT_ELEMENT);
}

} // namespace gcnspv
