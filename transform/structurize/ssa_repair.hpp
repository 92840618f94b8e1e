#pragma once

#include "transform/structurize/reaching.hpp"

namespace gcnspv::structurizer {

/// Makes function variables, for values that would need too many phis.
class Memory {
public:
  explicit Memory(FlowGraph& graph) : graph_(graph) {}

  Id addVariable(Id type, Id initial = Id::None);
  /// At the end of `block`.
  void store(BlockId block, Id variable, Id value);
  /// Puts the variables at the start of the function.
  void declare();

private:
  FlowGraph& graph_;
  Vec<Id> variables_;
};

/// Gives the phis of every block whose predecessors have changed their new operands, with more phis
/// in the trampolines and selector blocks that the old ones now pass through.
void placePhis(FlowGraph& graph, ReachingDefinitions& reaching, Memory& memory);

/// Mends each use that its definition no longer dominates, or that a clone of it reaches. A value
/// gets phis; a pointer or image, which no phi may carry, is computed again; a storage-only
/// value of 8 or 16 bits travels as 32.
void repairSsa(FlowGraph& graph, ReachingDefinitions& reaching, Memory& memory);

} // namespace gcnspv::structurizer
