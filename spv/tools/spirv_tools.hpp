#pragma once

#include "ir/error.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gcnspv::spv {

/// False in a build without SPIRV-Tools. There `validate` fails, and the rest is not defined.
bool hasValidator();

/// Checks the module by the rules of the oldest Vulkan version, from 1.1 on, that takes it.
Result<void> validate(std::span<const u32> words);

/// The index of the instruction that `validate` complains about, if it names one.
std::optional<std::size_t> faultyInstruction(std::span<const u32> words);

/// Text to SPIR-V for Vulkan 1.2.
Result<std::vector<u32>> assemble(std::string_view text);

Result<std::string> disassemble(std::span<const u32> words);

} // namespace gcnspv::spv
