#pragma once

#include "ir/module.hpp"

#include <functional>
#include <string>
#include <vector>

namespace gcnspv::test {

/// The successors of each block; block 0 comes first. More than two make a switch.
using Shape = std::vector<std::vector<u32>>;

/// From and to text such as "1,2 2 -": a word for each block.
Shape shapeOf(std::string_view text);
std::string describe(const Shape& shape);

/// Every graph of exactly `blocks` reachable blocks with at most two successors each, but for the
/// naming of its blocks.
void forEachShape(u32 blocks, const std::function<void(const Shape&)>& visit);

/// The seed also decides how long the edges are, and how many go backwards, switch or return.
Shape randomShape(u32 blocks, u64 seed);

/// A compute shader in SSA form whose block i + 1 is the shape's block i. Each block stores a hash
/// of the path so far, which also steers the branches. With a seed other than 0 some blocks swap
/// two phis, use values and pointers of their dominators, or hold a barrier.
ir::Module programOf(const Shape& shape, u64 seed = 0);

} // namespace gcnspv::test
