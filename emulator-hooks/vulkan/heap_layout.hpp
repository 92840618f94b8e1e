#pragma once

#include "emulator-hooks/vulkan/device.hpp"

namespace gcnspv::vulkan {

/// How many descriptors each binding of the heap has on this device.
std::array<u32, GCNSPV_HEAP_BINDINGS> heapCountsOf(const Capabilities& device);

/// All that it makes for a device are alike, and so one set suits them all.
Owned<VkDescriptorSetLayout> createHeapLayout(const Device& device);

} // namespace gcnspv::vulkan
