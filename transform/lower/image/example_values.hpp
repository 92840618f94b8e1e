#pragma once

#include "transform/lower/pass_state.hpp"

namespace gcnspv::lower {

/// Has the shader compute the nodes that depend on an example, from the descriptors that it really
/// has. A node of one bit comes as a word that is 0 or 1.
class ExampleValues final : public RunTimeNodes {
public:
  explicit ExampleValues(MemoryPass& pass) : pass_(pass), builder_(pass.builder) {}

  ir::Value compute(ResourcePlan::Node node) override;
  ir::Value meets(std::span<const ResourcePlan::Requirement> conditions);

private:
  ir::Value input(const ResourcePlan::Operation& step, u32 index);
  ir::Value computeOperation(const ResourcePlan::Operation& step);
  ir::Value texelKindOf(ir::Value word);

  MemoryPass& pass_;
  ir::Builder& builder_;
  ir::Id texelKinds_ = ir::Id::None; ///< A variable.
};

} // namespace gcnspv::lower
