#pragma once

#include "transform/lower/image/texture_kinds.hpp"

namespace gcnspv::lower {

/// Lowers instructions that look their descriptors up in the host's heap. One that is not there, or
/// is of a new kind, reads zero and is reported.
class TextureHeap final : public RunTimeBindings {
public:
  TextureHeap(MemoryPass& pass, TextureBindings& bindings, ExampleValues& values)
      : pass_(pass), builder_(pass.builder), bindings_(bindings), values_(values) {}

  ir::Value lower(ir::Id instruction, const Candidates& candidates, const LowerTexture& lowerWith);

  ir::Id image(const TextureWords& words, const ImageBinding& binding, ir::Id type) override;
  ir::Id sampler(const TextureWords& words, const SamplerBinding& binding, ir::Id type) override;

  /// A private word that an invocation sets once it has missed; None until one can.
  ir::Id hasMissed = ir::Id::None;

private:
  using Key = std::array<ResourcePlan::Node, 8>;

  /// An entry that the code of the kind at hand needs.
  struct Wanted {
    Key words; ///< An S# has the first four.
    u32 view;
    ir::Value slot; ///< A phi, until the search for it has been built.
  };

  /// The words of a record that tell one miss of an instruction from another.
  using Miss = std::array<ir::Value, 14>;

  BothDescriptors<ResourcePlan::Node> tracedWordsOf(ir::Id instruction) const;
  ir::Id missFlag();
  ir::Id elementFor(const Key& words, u32 view, u32 binding, ir::Id type);
  ir::Id variableOf(u32 binding, ir::Id type);
  /// Branches to the kind's code if the heap has all that it needs.
  Miss findAll(const KindChain::Kind& kind, Miss miss, ir::BlockId onMiss);
  /// All ones if it is not there.
  ir::Value findSlot(const std::array<ir::Value, 8>& words, u32 count, u32 view);
  void report(const Miss& miss, u32 site);
  ir::Value placeMask(ir::Id buffer, u32 unitsInPlace);

  MemoryPass& pass_;
  ir::Builder& builder_;
  TextureBindings& bindings_;
  ExampleValues& values_;
  Vec<std::pair<ir::Id, ir::Id>> variables_; ///< By the type of their elements.
  ir::BlockId entry_ = ir::BlockId::None;    ///< Of the kind at hand.
  Vec<Wanted> wanted_;
};

} // namespace gcnspv::lower
