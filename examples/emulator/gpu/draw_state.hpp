#pragma once

#include "../pm4/engine.hpp"

#include <reference-host/renderer.hpp>

namespace emulator {

/// All that the registers say of a draw beside its shaders, in Vulkan's terms.
reference::Draw describeDraw(const pm4::Registers& registers, const pm4::Draw& packet);

} // namespace emulator
