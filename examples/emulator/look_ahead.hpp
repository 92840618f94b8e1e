#pragma once

#include "gpu/gpu.hpp"

/// Reads through the commands without running them, and hands in the shaders of each dispatch and
/// draw. It waits for them, as a loading screen would.
void prepareShaders(emulator::Gpu& gpu, pm4::Words commands);
