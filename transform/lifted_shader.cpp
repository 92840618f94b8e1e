#include "transform/lifted_shader.hpp"

#include "gcn/lift/lift.hpp"
#include "ir/analysis/cfg.hpp"
#include "transform/lower/interface.hpp"
#include "transform/opt/passes.hpp"
#include "transform/resources/called_code.hpp"
#include "transform/wave/passes.hpp"

namespace gcnspv {
namespace {

using namespace ir;
using Node = ResourcePlan::Node;

/// A target that was not predicted, such as one loaded from memory, is known only once the code
/// before it is lifted. Each of those that lies behind another costs a round.
constexpr u32 mostRounds = 256;

/// Takes the JumpTargets out of the function, and says which it held.
Table<Id, u8> removeJumpTargets(const Module& module, Function& function) {
  Table<Id, u8> found(module.idCount());
  for (Block& block : function.blocks) {
    std::erase_if(block.body, [&](Id id) {
      found[id] = module[id].op == Op::JumpTarget ? 1 : 0;
      return found[id] != 0;
    });
  }
  return found;
}

} // namespace

void LiftedShader::lift() {
  lift(true);
  // These stages are refused if they can observe another lane at all.
  if (needsGuards_ && shader_.stage != gcn::Stage::Hull && !shader_.runsAlone()) {
    lift(false);
  }
}

void LiftedShader::lift(bool omitsGuards) {
  omitsGuards_ = omitsGuards;
  for (u32 round = 0; round < mostRounds; ++round) {
    program_ = gcn::discover(shader_, knownJumps_, codeSources());
    State& state = state_.emplace();
    lower::addMain(state.module);
    state.module.roundsEveryOperation = true;
    const auto [targets, needsGuards, maskedAccesses] =
        gcn::lift(shader_, program_, omitsGuards, state.module, function());
    needsGuards_ = needsGuards;
    simplify(state.module, function());
    state.tracer.emplace(state.module, function(), shader_, state.plan, observations_);
    tracer().noteControlFlow(maskedAccesses);
    if (targets.empty() || confirmJumps(targets)) {
      requireCalledCode(shader_, program_, jumpNodes_, tracer());
      refresh();
      return;
    }
  }
  fail(ErrorCode::Limit, "more than {} indirect jumps follow one another", mostRounds);
}

void LiftedShader::adopt(Module program) {
  State& state = state_.emplace();
  state.module = std::move(program);
  omitsGuards_ = true;
  // Passes count on blocks that are numbered in reverse post-order.
  if (!std::ranges::is_sorted(function().layout) ||
      function().layout != reversePostOrder(function())) {
    tidyCfg(module(), function());
  }
  state.tracer.emplace(module(), function(), shader_, state.plan).noteControlFlow();
}

void LiftedShader::refresh() {
  removeDeadCode(module(), function());
  state_->uniformity.reset();
}

const Uniformity& LiftedShader::uniformity() {
  std::optional<Uniformity>& known = state_->uniformity;
  if (!known && known.emplace(module(), function(), state_->uniformLoads).usesMaskAsData() &&
      keepMasksWhole(module(), function(), *known)) {
    known.emplace(module(), function(), state_->uniformLoads);
  }
  return *known;
}

bool LiftedShader::confirmJumps(std::span<const Id> targets) {
  const Table<Id, u8> isRun = removeJumpTargets(module(), function());
  jumpNodes_.assign(targets.size(), Node::None);
  bool confirmed = true;
  for (u32 i = 0; i < targets.size(); ++i) {
    if (isRun[targets[i]] == 0) {
      continue;
    }
    const gcn::Program::Jump& jump = program_.jumps[i];
    const Node node = jumpNodes_[i] = tracer().trace(module().operand(targets[i], 0));
    const auto target = node != Node::None ? tracer().peek(node) : std::nullopt;
    if (!target) {
      failAt(program_.nodes[jump.node].address, ErrorCode::Unsupported,
             "the jump's target is not known before the shader runs");
    }
    const gcn::JumpTarget actual{*target & gcn::addressMask, !tracer().isFixedByCode(node)};
    // A return leads to code that is observed already.
    if (Observations::Trace* observed = tracer().observed();
        observed != nullptr &&
        (jump.assumed != actual || actual.leavesShader ||
         actual.address != program_.frames[program_.nodes[jump.node].frame].returnAddress)) {
      observed->jumpTargets.push_back(node);
    }
    if (jump.assumed != actual) {
      knownJumps_[jump.site] = actual;
      confirmed = false;
    }
  }
  return confirmed;
}

} // namespace gcnspv
