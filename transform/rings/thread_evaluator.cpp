#include "transform/rings/thread_evaluator.hpp"

#include "gcn/guest_operations.hpp"
#include "ir/analysis/loops.hpp"
#include "transform/rings/division_estimate.hpp"
#include "transform/rings/lone_stage.hpp"

namespace gcnspv::rings {
namespace {

using namespace ir;

/// Strides and counts stay below this, and floats and addresses, which change often, do not.
constexpr i64 largestFixedNumber = 1 << 20;
constexpr u32 mostExactRounds = 256;
// Of one thread: until loops that count no address are no longer followed, until none is, and in
// all.
constexpr u64 stepsForAnyLoop = 1 << 13;
constexpr u64 stepsForAddressLoops = 1 << 18;
constexpr u64 mostSteps = 1 << 22;

} // namespace

ThreadEvaluator::ThreadEvaluator(const LiftedStage& stage)
    : stage_(stage), module_(stage.module), marks_(module_.idCount()), values_(module_.idCount()) {
  for (const Block& block : stage.function.blocks) {
    if (block.successors.size() > 1) {
      needCondition(module_.operand(block.terminator, 0));
    }
  }
  orderBlocks();
}

void ThreadEvaluator::orderBlocks() {
  const Function& function = stage_.function;
  const Loops loops(function);
  Vec<BlockId> open;
  Table<BlockId, Vec<BlockId>> members(function.blockCount());
  for (u32 number = function.blockCount(); number-- > 0;) {
    const BlockId id{number};
    (loops.outer(id) == BlockId::None ? open : members[loops.outer(id)]).push_back(id);
    isIrreducible_ |= loops.isHeader(id) && loops.isIrreducible(id);
  }
  turns_.assign(function.blockCount());
  for (u32 turn = 0; !open.empty(); ++turn) {
    const BlockId id = open.back();
    open.pop_back();
    turns_[id] = turn;
    open.insert(open.end(), members[id].begin(), members[id].end());
  }
}

void ThreadEvaluator::relyOnBranches() {
  for (const Block& block : stage_.function.blocks) {
    if (block.successors.size() > 1) {
      needAddress(module_.operand(block.terminator, 0));
    }
  }
}

void ThreadEvaluator::need(Id root, bool inAddress) {
  for (Vec<std::pair<Id, bool>> open{{root, inAddress}}; !open.empty();) {
    const auto [id, isAddress] = open.back();
    open.pop_back();
    const u8 wanted = isAddress ? Needed | InAddress : Needed;
    if ((marks_[id] & wanted) == wanted || module_.isConstant(id)) {
      continue;
    }
    marks_[id] |= wanted;
    const Op op = module_[id].op;
    if (isAddress && fix(id)) {
      continue;
    }
    if (isAddress && isStepOfDivision(module_, id)) {
      marks_[id] |= Divides;
      module_.forEachUse(id, [&](Id use) { open.emplace_back(use, true); });
    }
    if (op == Op::ReadFirstLane && stage_.threadsAreAlone) {
      open.emplace_back(module_.operand(id, 0), isAddress);
    }
    if (op != Op::Phi && !isEstimated(op)) {
      continue;
    }
    for (u32 i = 0; i < module_[id].operandCount; ++i) {
      open.emplace_back(module_.operand(id, i), isAddress && (op != Op::Select || i != 0));
    }
  }
}

bool ThreadEvaluator::fix(Id value) {
  if (widthOf(module_[value].type) != 32) {
    return false;
  }
  ResourceTracer& tracer = stage_.tracer;
  const ResourceTracer::Node node = tracer.trace(value);
  if (node == ResourceTracer::Node::None) {
    return false;
  }
  const std::optional<u64> now =
      stage_.shader.hasUserData ? tracer.peek(node) : assumedTessellationConstant(stage_, value);
  if (!now) {
    return false;
  }
  if (std::abs(i64{static_cast<i32>(*now)}) >= largestFixedNumber) {
    // It must stay large: a stage translated later with a small one would come to other slots.
    const auto size = tracer.apply(Op::IAdd, 32, node, tracer.constant(largestFixedNumber - 1));
    tracer.specialize(
        tracer.apply(Op::ULessThan, 1, size, tracer.constant(2 * largestFixedNumber - 1)), {0, 1});
    return false;
  }
  tracer.specialize(node, {0, 32});
  marks_[value] |= Fixed;
  values_[value] = Estimate::exactly(*now);
  return true;
}

Estimate ThreadEvaluator::operator[](Id value) const {
  const std::optional<u64> bits = module_.constantBits(value);
  Estimate known = bits ? Estimate::exactly(*bits) : values_[value];
  // A patch's threads are the first lanes.
  if (known.bits && module_[value].type == type::U64 && stage_.shader.stage == gcn::Stage::Hull) {
    known.ownBit = (*known.bits >> thread_ & 1) != 0;
  }
  return known;
}

Estimate ThreadEvaluator::launchValue(Id input) const {
  using enum gcn::SystemValue;
  switch (static_cast<gcn::SystemValue>(module_.literal(input, 0))) {
  case RingOffset:
    return Estimate::exactly(0);
  case InputVertex:
    return Estimate::exactly(module_.literal(input, 1));
  case InvocationId:
    return stage_.shader.stage == gcn::Stage::Hull ? Estimate::exactly(thread_) : Estimate{};
  case ControlPoint:
  case EmittedVertex:
    return Estimate::exactly(thread_);
  default:
    return {};
  }
}

Estimate ThreadEvaluator::evaluate(Id instruction) const {
  const auto [op, count, type] = std::tuple(
      module_[instruction].op, module_[instruction].operandCount, module_[instruction].type);
  if (op == Op::WaveInput || op == Op::LaneInput) {
    return launchValue(instruction);
  }
  if (op == Op::ReadFirstLane && stage_.threadsAreAlone) {
    return (*this)[module_.operand(instruction, 0)];
  }
  if (!isEstimated(op) || widthOf(type) == 0) {
    return {};
  }
  std::array<Estimate, 3> operands;
  for (u32 i = 0; i < operands.size(); ++i) {
    operands[i] = i < count ? (*this)[module_.operand(instruction, i)] : Estimate::exactly(0);
  }
  const bool isAlone = op == Op::AnyBit && stage_.threadsAreAlone;
  return estimate(isAlone && !operands[0].bits ? Op::LaneBit : op,
                  count == 0 ? 0 : widthOf(module_[module_.operand(instruction, 0)].type),
                  widthOf(type), operands);
}

Estimate ThreadEvaluator::evaluateDivision(Id step) {
  std::array<u64, 3> operands{};
  for (u32 i = 0; i < module_[step].operandCount; ++i) {
    const std::optional<u64> bits = module_[step].isLiteral(i)
                                        ? module_.literal(step, i)
                                        : (*this)[module_.operand(step, i)].bits;
    if (!bits) {
      return {};
    }
    operands.at(i) = *bits;
  }
  if (module_[step].op == Op::GuestRcpPrecise) {
    const std::pair wanted(step, operands[0]);
    reciprocal_ = reciprocal_.value_or(wanted);
    if (reciprocal_ != wanted) {
      return {};
    }
  }
  const auto bits = evaluateStepOfDivision(module_, step, operands, reciprocalError_);
  return bits ? Estimate::exactly(*bits) : Estimate{};
}

void ThreadEvaluator::run(u32 thread, const std::function<void(Id)>& visit) {
  thread_ = thread;
  reciprocal_.reset();
  for (const int error : reciprocalErrors) {
    reciprocalError_ = error;
    steps_ = 0;
    blocks_.assign(stage_.function.blockCount());
    for (pending_ = {BlockId::Entry}; !pending_.empty();) {
      const BlockId next = pending_.back();
      pending_.pop_back();
      runBlock(next, visit);
    }
    if (!reciprocal_) {
      return;
    }
  }
}

void ThreadEvaluator::runBlock(BlockId id, const std::function<void(Id)>& visit) {
  const Block& block = stage_.function[id];
  steps_ += block.body.size() + block.phis.size() + 1;
  if (steps_ > mostSteps) {
    fail(ErrorCode::Limit, "finding the shader's addresses in its rings takes over {} steps",
         mostSteps);
  }
  BlockState& state = blocks_[id];
  state.pendingSince = 0;
  state.lastVisit = ++clock_;
  for (std::size_t i = 0; i < block.phis.size(); ++i) {
    if ((marks_[block.phis[i]] & Fixed) == 0) {
      values_[block.phis[i]] = state.incoming[i];
    }
  }
  for (const Id instruction : block.body) {
    if ((marks_[instruction] & Watched) != 0) {
      visit(instruction);
    } else if ((marks_[instruction] & (Needed | Fixed)) == Needed) {
      values_[instruction] = (marks_[instruction] & Divides) != 0 ? evaluateDivision(instruction)
                                                                  : evaluate(instruction);
    }
  }
  const StridedInterval condition = block.successors.size() > 1
                                        ? (*this)[module_.operand(block.terminator, 0)].numbers
                                        : StridedInterval{};
  for (u32 i = 0; i < block.successors.size(); ++i) {
    if (condition.contains(i == 0 ? 1 : 0)) {
      follow(id, block.successors[i]);
    }
  }
}

/// Then values of this round may be used after the loop, and the next must include them.
bool ThreadEvaluator::mayHaveLeft(const BlockState& header) const {
  return std::ranges::any_of(
      pending_, [&](BlockId other) { return blocks_[other].pendingSince >= header.lastVisit; });
}

bool ThreadEvaluator::isWorthAnotherRound(BlockId header) const {
  const auto isInAddress = [&](Id phi) { return (marks_[phi] & InAddress) != 0; };
  const bool countsAddress = std::ranges::any_of(stage_.function[header].phis, isInAddress);
  return !isIrreducible_ && blocks_[header].rounds < mostExactRounds &&
         steps_ < (countsAddress ? stepsForAddressLoops : stepsForAnyLoop);
}

void ThreadEvaluator::follow(BlockId from, BlockId to) {
  const Block& block = stage_.function[to];
  BlockState& state = blocks_[to];
  const bool isPending = state.pendingSince != 0;
  const bool loops = turns_[to] <= turns_[from] && state.lastVisit != 0;
  if (loops) {
    const Block& latch = stage_.function[from];
    const bool forks =
        latch.successors.size() > 1 && !(*this)[module_.operand(latch.terminator, 0)].bits;
    state.isWidened |= forks || mayHaveLeft(state) || !isWorthAnotherRound(to);
    ++state.rounds;
  } else if (!isPending) {
    state.isWidened = false;
    state.rounds = 0;
  }
  const bool keepsEarlier = isPending || (isIrreducible_ && state.lastVisit != 0);
  const u32 edge = block.predecessorIndex(from);
  bool changed = false;
  state.incoming.resize(block.phis.size());
  for (std::size_t i = 0; i < block.phis.size(); ++i) {
    if ((marks_[block.phis[i]] & Needed) == 0) {
      continue;
    }
    const Estimate arriving = (*this)[module_.operand(block.phis[i], edge)];
    const Estimate merged = state.isWidened ? state.incoming[i].widen(arriving)
                            : keepsEarlier  ? state.incoming[i].join(arriving)
                                            : arriving;
    changed |= std::exchange(state.incoming[i], merged) != merged;
  }
  lastChange_ = changed ? clock_ : lastChange_;
  const bool isStale = isIrreducible_ && state.lastVisit <= lastChange_;
  const bool mustRun = isPending || changed || isStale || !state.isWidened;
  if (mustRun && !isPending) {
    const auto turnOf = [&](BlockId each) { return turns_[each]; };
    pending_.insert(std::ranges::lower_bound(pending_, turns_[to], std::greater(), turnOf), to);
  }
  state.pendingSince = mustRun ? clock_ : 0;
}

} // namespace gcnspv::rings
