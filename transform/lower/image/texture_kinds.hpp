#pragma once

#include "transform/lower/image/example_values.hpp"
#include "transform/lower/image/texture_candidates.hpp"

#include <functional>

// An instruction whose descriptors are known only as it runs is lowered once for each of a few
// examples. What that lowering asks about an example makes a kind: the code is right for any
// descriptors that would give the same answers.

namespace gcnspv::lower {

using LowerTexture = std::function<ir::Value(const TextureWords&)>;

/// One image instruction, as a chain of tests that each lead to the code of a kind.
class KindChain {
public:
  KindChain(MemoryPass& pass, ir::Id instruction);

  /// Code that nothing leads to yet.
  struct Kind {
    ir::BlockId entry;
    BothDescriptors<ResourcePlan::Node> words;
    Vec<ResourcePlan::Requirement> conditions;
  };

  /// Those that the plan has for this instruction.
  Vec<gcn::TextureExample> examples() const;
  /// Adds one to the plan.
  void learn(const gcn::TextureExample& example) const;

  /// A word that `fixed` has no node for is taken from the example. The builder is left where the
  /// kind's test belongs, which must branch to its entry or on to the next test.
  Kind lowerKind(const gcn::TextureExample& example,
                 const BothDescriptors<ResourcePlan::Node>& fixed, const LowerTexture& lower);
  /// Where the builder stands, no kind has applied, and the result is zero.
  ir::Value finish();

  /// The descriptors as the shader has them, with zeros in place of an invalid S#.
  const BothDescriptors<ir::Value>& words() const { return words_; }

private:
  MemoryPass& pass_;
  ir::Builder& builder_;
  ir::Id instruction_;
  BothDescriptors<ir::Value> words_;
  ir::BlockId merge_;
  Vec<ir::Id> results_; ///< Beside the merge's predecessors.
};

/// What an image instruction gives where it does nothing.
ir::Value noResultOf(MemoryPass& pass, ir::Id instruction);

/// Lowers an instruction that indexes a short table, which the host binds as arrays.
ir::Value lowerWithArrays(MemoryPass& pass, TextureBindings& bindings, ir::Id instruction,
                          const Candidates& table, const LowerTexture& lower);

} // namespace gcnspv::lower
