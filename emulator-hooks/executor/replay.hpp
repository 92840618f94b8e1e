#pragma once

#include "emulator-hooks/cases/case.hpp"
#include "emulator-hooks/reference-host/renderer.hpp"

// A case as a guest of the reference host.

namespace gcnspv::vulkan {

/// Writes every register, by its PM4 number, and says whether the work is indirect.
void loadRegisters(api::Context& context, const gcn::Registers& registers);

/// Runs the case's dispatch or draw, and returns its memory afterwards. Throws a Failure.
RegionMemory replay(const Case& testCase, reference::Device& device, gcnspv_vk_cache* cache,
                    const reference::Renderer::Request& request);

} // namespace gcnspv::vulkan
