#pragma once

#include "emulator-hooks/vulkan/device.hpp"
#include "gcn/isa/descriptors.hpp"

namespace gcnspv::vulkan {

/// A level of detail from a T# or an S#.
constexpr float levelOfDetail(i64 fixedPoint) {
  return static_cast<float>(fixedPoint) / 256;
}

/// `flags` are those of its gcnspv_binding.
VkSampler createSampler(const Device& device, const gcn::SamplerDescriptor& described, u32 flags);

} // namespace gcnspv::vulkan
