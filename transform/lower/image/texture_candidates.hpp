#pragma once

#include "ir/analysis/value_ranges.hpp"
#include "transform/lower/image/texture.hpp"

namespace gcnspv::lower {

/// A T#'s words and then an S#'s.
template <typename Word>
using BothDescriptors = std::array<Word, 12>;

/// Of an image instruction, with None for those that it lacks.
BothDescriptors<ir::Id> descriptorsOf(const ir::Module& module, ir::Id instruction);
TextureWords wordsOf(const BothDescriptors<ResourcePlan::Node>& nodes);
BothDescriptors<ResourcePlan::Node> nodesOf(const TextureWords& words);

/// Every pair of descriptors that can reach an image instruction. There are several if the shader
/// picks them by a branch or a select, or indexes a table of them.
struct Candidates {
  struct Index {
    ir::Id word;
    ir::StridedInterval values;
  };

  /// None if they cannot be listed: the shader must then find them in the heap.
  Vec<TextureWords> words;
  /// Of several that are no table: the same, before invalid ones were replaced.
  Vec<TextureWords> asTraced;
  /// If there are any, the candidates are the entries of a table: one for each choice of their
  /// values, of which the last changes fastest.
  Vec<Index> indices;
  /// Whether they are to be bound as arrays. Until then, invalid ones are not replaced by null.
  bool areArray = false;
  /// For the heap: one entry of the table, if it has a likely one.
  std::optional<gcn::TextureExample> likely;

  bool needHeap() const { return words.empty(); }
  /// Whether a draw may never come to use one of them.
  bool mayBeStale(ResourceTracer& tracer, ir::Id instruction) const {
    return words.size() != 1 || !tracer.alwaysRuns(instruction);
  }
  /// The number of the entry that the shader has chosen.
  ir::Value chosenEntry(ir::Builder& builder) const;
};

/// Call it before the function is rewritten.
class CandidateSearch {
public:
  explicit CandidateSearch(MemoryPass& pass) : pass_(pass) {}

  Candidates find(ir::Id instruction);

private:
  MemoryPass& pass_;
  std::optional<ir::ValueRanges> ranges_; ///< Most shaders need none.
};

/// With the values that the words have now; empty if the T# is not valid.
std::optional<gcn::TextureExample> exampleOf(const ResourceTracer& tracer, u32 instruction,
                                             const TextureWords& words);

/// Replaces invalid descriptors by null ones, which the plan then requires.
TextureWords validated(MemoryPass& pass, ir::Id instruction, const TextureWords& words);

/// Has the plan make an invalid T# null at each lookup, and so requires nothing.
TextureWords nullUnlessValid(ResourceTracer& tracer, TextureWords words);

/// Whether the instruction's descriptors are these, as the shader runs.
ir::Value isInUse(MemoryPass& pass, ir::Id instruction, const TextureWords& candidate);

} // namespace gcnspv::lower
