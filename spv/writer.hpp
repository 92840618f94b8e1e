#pragma once

#include "ir/module.hpp"

namespace gcnspv::spv {

/// The module as SPIR-V words. Ids are numbered in order of first mention. The writer declares
/// what follows from the instructions alone: Int64, Float64 and the import of GLSL.std.450.
/// Throws if a guest operation is left.
Vec<u32> write(const ir::Module& module);

/// What instruction `index` of the written module comes from. None for a label, a merge and what
/// the writer declares.
ir::Id sourceOf(const ir::Module& module, std::size_t index);

} // namespace gcnspv::spv
