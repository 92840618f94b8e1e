#pragma once

#include "gcn/lift/discover.hpp"
#include "transform/resources/resource_tracer.hpp"
#include "transform/wave/uniformity.hpp"

namespace gcnspv {

/// A shader as one wave's simplified SSA, with each indirect jump traced and followed.
class LiftedShader {
public:
  explicit LiftedShader(const gcn::Shader& shader, Observations* observations = nullptr)
      : shader_(shader), observations_(observations) {}

  void lift();
  /// As if every wave were full, which is all that the addresses of rings can follow from.
  void liftWithoutGuards() {
    lift(true);
    uniformity();
  }
  /// Takes a program of one function in place of the shader's code.
  void adopt(ir::Module program);
  /// After a pass has rewritten the function: drops dead code, and forgets its uniformity.
  void refresh();
  /// See `findUniformLoads`. It holds from the next `refresh`.
  void takeAsUniform(ir::Id load) { state_->uniformLoads.grownTo(load) = 1; }

  ir::Module& module() { return state_->module; }
  ir::Function& function() { return module().functions[0]; }
  /// Worked out on first use. That may rewrite masks: see `keepMasksWhole`.
  const Uniformity& uniformity();
  ResourceTracer& tracer() { return *state_->tracer; }
  const gcn::Program& program() const { return program_; }
  Observations* observations() const { return observations_; }
  Vec<gcn::CodeSource>* codeSources() const {
    return observations_ != nullptr ? &observations_->code : nullptr;
  }
  bool omitsGuards() const { return omitsGuards_; }
  u32 instructionCount() const { return static_cast<u32>(program_.nodes.size()); }

private:
  struct State {
    State() {} // NOLINT(modernize-use-equals-default): lets the enclosing class hold an optional

    ir::Module module;
    ResourcePlan plan;
    std::optional<ResourceTracer> tracer;
    std::optional<Uniformity> uniformity;
    Table<ir::Id, u8> uniformLoads;
  };

  void lift(bool omitsGuards);
  bool confirmJumps(std::span<const ir::Id> targets);

  const gcn::Shader& shader_;
  Observations* observations_;
  gcn::Program program_;
  gcn::KnownJumps knownJumps_;
  Vec<ResourcePlan::Node> jumpNodes_; ///< Beside program_.jumps; None for one that is never run.
  std::optional<State> state_;
  bool omitsGuards_ = false;
  bool needsGuards_ = false;
};

} // namespace gcnspv
