#pragma once

#include "emulator-hooks/vulkan/formats.hpp"
#include "gcn/isa/texture_layout.hpp"

namespace gcnspv::vulkan {

/// Every slice of levels 0 to LAST_LEVEL, from `address` on, untiled and with no padding.
std::vector<gcn::TextureLevel> packedLevels(const gcn::TextureDescriptor& texture,
                                            const gcnspv_image_binding& binding, u64 address);

// As the API's functions of these names. Failures are thrown.
gcnspv_vk_surface describeTexture(const gcn::TextureDescriptor& texture,
                                  const gcnspv_image_binding& binding,
                                  const u64* packedAddress = nullptr);
gcnspv_vk_surface describeTarget(VkFormat given, u64 address, VkExtent3D extent, u32 samples);

} // namespace gcnspv::vulkan
