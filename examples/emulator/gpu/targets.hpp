#pragma once

#include "../pm4/registers.hpp"

#include <reference-host/renderer.hpp>

namespace emulator {

/// A target is as wide as its pitch: the scissors keep a draw out of the padding.
gcnspv_vk_surface colorTarget(const pm4::Registers& registers, uint32_t slot);

/// Fills in the targets that the draw can touch, and their formats, size, layers and samples.
void addTargets(const pm4::Registers& registers, reference::Draw& draw);

} // namespace emulator
