#pragma once

#include "tests/structurize/oracle/graphs.hpp"
#include "transform/structurize/structurize.hpp"

namespace gcnspv::test {

/// Structurizes a module from `programOf`. Throws unless the result passes the verifier and
/// SPIRV-Tools, gives the same traces, has as many barriers, and has no arm that branches into
/// its sibling.
StructurizeStats structurizeAndJudge(ir::Module& module, const StructurizeLimits& limits = {});

/// What is wrong with the result for one shape, or nothing. Some seeds lower the limits, so that
/// small graphs reach the fallback, and some declare merges at random.
std::string faultOf(const Shape& shape, u64 seed);

} // namespace gcnspv::test
