#pragma once

#include "ir/integers.hpp"

#include <gcnspv/gcnspv.h>

#include <span>

namespace gcnspv::lookup {

/// What gcnspv_rewrite_indices does. Throws a Failure for a bad argument.
std::size_t rewriteIndices(const gcnspv_work& work, const gcnspv_indices& indices,
                           std::span<u32> into);

} // namespace gcnspv::lookup
