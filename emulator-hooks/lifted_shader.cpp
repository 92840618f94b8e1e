#include "emulator-hooks/lifted_shader.hpp"

#include "emulator-hooks/float_controls.hpp"
#include "gcn/lift/lift.hpp"
#include "transform/passes.hpp"
#include "transform/wave/keep_masks_whole.hpp"

namespace gcnspv {
namespace {

using namespace ir;
using Node = ResourcePlan::Node;

/// A jump's target is known only once the code before it is lifted, so each jump that lies behind
/// another, and was not guessed, costs a round.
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

void LiftedShader::lift(bool lanesAreAlone) {
  for (u32 round = 0; round < mostRounds; ++round) {
    program_ = gcn::discover(shader_, knownJumps_);
    State& state = state_.emplace();
    state.floats = chooseFloatEnvironment(shader_, program_, options_);
    const Vec<Id> targets =
        gcn::lift(shader_, program_, *state.floats, lanesAreAlone, state.module, state.function);
    simplify(state.module, state.function);
    state.tracer.emplace(state.module, state.function, shader_, state.plan);
    if (targets.empty() || confirmJumps(targets)) {
      requireCalledCode();
      removeDeadCode(state.module, state.function);
      findShapes();
      return;
    }
  }
  fail(ErrorCode::Limit, "more than {} indirect jumps follow one another", mostRounds);
}

void LiftedShader::findShapes() {
  state_->shapes.emplace(module(), function());
  if (shapes().usesMaskAsData() && keepMasksWhole(module(), function(), shapes())) {
    state_->shapes.emplace(module(), function());
  }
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
    const auto target = node != Node::None ? tracer().valueOf(node) : std::nullopt;
    if (!target) {
      failAt(program_.steps[jump.step].address, ErrorCode::Unsupported,
             "the jump's target is not known before the shader runs");
    }
    const gcn::KnownJump actual{jump.site, *target & gcn::addressMask,
                                !tracer().isFixedByCode(node)};
    if (jump.assumed != actual) {
      std::erase_if(knownJumps_, [&](const gcn::KnownJump& old) { return old.site == jump.site; });
      knownJumps_.push_back(actual);
      confirmed = false;
    }
  }
  return confirmed;
}

/// Code that was reached through user data may be other code at the next draw.
void LiftedShader::requireCalledCode() {
  Vec<ResourcePlan::CalledCode>& runs = state_->plan.calledCode;
  for (const gcn::Program::Step& step : program_.steps) {
    const u32 jump = program_.frames[step.frame].foreignJump;
    if (jump == gcn::Program::none || jumpNodes_[jump] == Node::None) {
      continue;
    }
    const Node start = jumpNodes_[jump];
    const auto offset = static_cast<i64>(step.address - program_.jumps[jump].assumed->target);
    if (runs.empty() || runs.back().address != start ||
        runs.back().offset + static_cast<i64>(4 * runs.back().words.size()) != offset) {
      runs.push_back({start, offset});
    }
    Vec<u32>& words = runs.back().words;
    words.resize(words.size() + step.instruction.size / 4);
    shader_.memory.readWords(step.address, std::span(words).last(step.instruction.size / 4));

    // The lifter gives every address as a distance from the shader's own.
    const gcn::Opcode opcode = step.instruction.opcode;
    if (opcode == gcn::Opcode::s_getpc_b64 || opcode == gcn::Opcode::s_swappc_b64) {
      const Node own = tracer().trace(module().create(Op::CodeAddress, type::U64, {}));
      const Node distance = tracer().apply(Op::ISub, 64, start, own);
      tracer().specialize(tracer().apply(Op::Low32, 32, distance), {0, 32});
      tracer().specialize(tracer().apply(Op::High32, 32, distance), {0, 8});
    }
  }
}

} // namespace gcnspv
