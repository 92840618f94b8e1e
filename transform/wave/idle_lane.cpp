#include "transform/wave/idle_lane.hpp"

#include "ir/mask_logic.hpp"

#include <functional>

namespace gcnspv {
namespace {

using namespace ir;

constexpr Id unknown{0xffffffff};
/// On entry to a block: a value that no run has computed anew. Most only pass through, and this
/// spares working out what each is at the start.
constexpr Id untouched = Id::None;
/// What one query about masks costs, in steps.
constexpr i64 queryCost = 8;

bool leavesLoop(const Loops& loops, BlockId from, BlockId to) {
  const BlockId loop = loops.innermost(from);
  return loop != BlockId::None && loops.innermost(to) != loop && loops.outer(to) != loop;
}

} // namespace

IdleLane::IdleLane(Module& module, Function& lifted, const Uniformity& uniformity,
                   const LiveValues& live, const Loops& loops, i64& budget)
    : module_(module), lifted_(lifted), uniformity_(uniformity), live_(live), loops_(loops),
      budget_(budget), scratch_(module, lifted), zero_(module.constant(type::U64, 0)),
      current_(module.idCount()), onEntry_(lifted.blockCount()), isReached_(lifted.blockCount()),
      settled_(lifted.blockCount()) {
  scratch_.setBlock(BlockId::None);
}

void IdleLane::assume(Id clearMask, std::span<const Id> setMasks, BlockId merge) {
  if (clearMask != clearMask_) {
    ++assumption_;
  }
  if (merge_ != BlockId::None) {
    isReached_[merge_] = 0;
  }
  clearMask_ = clearMask;
  setMasks_ = setMasks;
  merge_ = merge;
  keepsPixel_ = undecidedMask = Id::None;
  reachedExit_ = false;
  encountered = 0;
}

bool IdleLane::runWithOthers(BlockId from, BlockId to) {
  return run(Scenario::WithOthers, from, [&] { return crossEdge(from, to); });
}

bool IdleLane::runAlone(BlockId from, BlockId to) {
  return run(Scenario::Alone, from, [&] { return crossEdge(from, to); }) &&
         (reachedExit_ || (merge_ != BlockId::None && isReached_[merge_] != 0));
}

bool IdleLane::runAfter(Id instruction) {
  const BlockId block = module_[instruction].block;
  const Vec<Id>& body = lifted_[block].body;
  return run(Scenario::WithOthers, block, [&] {
    set(instruction, unknown);
    return runBlock(block, {std::ranges::find(body, instruction) + 1, body.end()});
  });
}

bool IdleLane::runUnlaunched() {
  return run(Scenario::Unlaunched, BlockId::Entry,
             [&] { return runBlock(BlockId::Entry, lifted_[BlockId::Entry].body); });
}

bool IdleLane::runsAgree(const std::function<bool(Id)>& isHidden) const {
  if (merge_ == BlockId::None) {
    return keepsPixel_ != unknown;
  }
  if (reachedExit_ || isReached_[merge_] == 0) {
    return false;
  }
  const Vec<Id>& phis = lifted_[merge_].phis;
  for (std::size_t i = onEntry_[merge_].size(); i-- > 0;) {
    if (onEntry_[merge_][i] == unknown && (i >= phis.size() || !isHidden(phis[i]))) {
      return false;
    }
  }
  return true;
}

/// A forward data-flow analysis. A value can only change to unknown, so it ends.
bool IdleLane::run(Scenario scenario, BlockId from, auto start) {
  scenario_ = scenario;
  deferBefore_ = BlockId{indexOf(from) + 1};
  worklist_.clear();
  ++visit_;
  bool idle = start();
  while (idle && (!worklist_.empty() || beginOuterLoop())) {
    const BlockId block = worklist_.front();
    while (!worklist_.empty() && worklist_.front() == block) {
      std::pop_heap(worklist_.begin(), worklist_.end(), std::greater());
      worklist_.pop_back();
    }
    ++visit_;
    for (u32 i = 0; i < live_[block].size(); ++i) {
      if (onEntry_[block][i] != untouched) {
        set(live_[block][i], onEntry_[block][i]);
      }
    }
    idle = runBlock(block, lifted_[block].body);
  }
  for (; !reached_.empty(); reached_.pop_back()) {
    isReached_[reached_.back()] = 0;
  }
  return idle;
}

/// The rest of the iteration in which a run starts still sees the values of an active lane. Later
/// iterations do not, so they are not joined with it.
bool IdleLane::beginOuterLoop() {
  std::erase_if(reached_, [&](BlockId block) {
    isReached_[block] = block < deferBefore_ ? 1 : 0;
    return block >= deferBefore_;
  });
  if (reached_.empty()) {
    return false;
  }
  deferBefore_ = std::ranges::max(reached_);
  schedule(deferBefore_);
  return true;
}

void IdleLane::schedule(BlockId block) {
  worklist_.push_back(block);
  std::push_heap(worklist_.begin(), worklist_.end(), std::greater());
}

bool IdleLane::runBlock(BlockId block, std::span<const Id> instructions) {
  budget_ -= static_cast<i64>(instructions.size());
  for (const Id instruction : instructions) {
    const Op op = module_[instruction].op;
    if (has(op, trait::Effect) && !isHarmless(instruction)) {
      return false;
    }
    encountered |= op == Op::TextureSample || op == Op::Swizzle ? Derivative : 0;
    if (!isUntouched(instruction)) {
      set(instruction, evaluate(instruction));
    }
  }
  return budget_ >= 0 && leave(block);
}

/// Whether it is plain arithmetic on values that are still as at the start, and so is itself.
bool IdleLane::isUntouched(Id instruction) const {
  const Op op = module_[instruction].op;
  bool holds = has(op, trait::Pure) && module_[instruction].type != type::U64 &&
               op != Op::Swizzle && op != Op::AnyBit;
  module_.forEachUse(instruction, [&](Id use) { holds &= current_[use].version != visit_; });
  return holds;
}

bool IdleLane::isHarmless(Id effect) {
  if (!has(module_[effect].op, trait::PerLane)) {
    return scenario_ == Scenario::Unlaunched;
  }
  const Id guard = valueOf(module_.operand(effect, 0));
  if (module_[effect].op == Op::KeepPixels) {
    keepsPixel_ = keepsPixel_ == Id::None || keepsPixel_ == guard ? guard : unknown;
    return true;
  }
  return guard == constantFalse;
}

bool IdleLane::leave(BlockId block) {
  std::span<const BlockId> targets = lifted_[block].successors;
  reachedExit_ |= targets.empty();
  if (targets.size() == 2) {
    const Id condition = module_.operand(lifted_[block].terminator, 0);
    const bool onLanes = module_[condition].op == Op::AnyBit &&
                         uniformity_.comesFromLanes(module_.operand(condition, 0));
    const bool isOwnTest = onLanes && module_[condition].block == block;
    const Id tested = valueOf(isOwnTest ? module_.operand(condition, 0) : condition);
    const bool skips = isOwnTest && tested == zero_ && settled_[block] != 0;
    encountered |= skips && scenario_ != Scenario::Alone ? settled_[block] & ~Settled : 0;
    const Id taken = skips ? constantFalse : isOwnTest ? directionOf(tested) : tested;
    const auto leaves = [&](BlockId to) { return leavesLoop(loops_, block, to); };
    const bool lanesEndLoop = onLanes && std::ranges::any_of(targets, leaves);
    if (taken == constantTrue || taken == constantFalse) {
      targets = targets.subspan(taken == constantTrue ? 0 : 1, 1);
    }
    encountered |= lanesEndLoop ? DivergentLoopExit : 0;
    // It could wait for ever for an active lane to end the loop.
    if (lanesEndLoop && scenario_ == Scenario::Alone && !std::ranges::all_of(targets, leaves)) {
      return false;
    }
  }
  return std::ranges::all_of(targets, [&](BlockId to) { return crossEdge(block, to); });
}

/// Whether a branch on any bit of `mask` is taken, as far as this lane's bit settles that.
Id IdleLane::directionOf(Id mask) {
  if (mask == zero_ || mask == unknown) {
    return mask == zero_ && scenario_ == Scenario::Alone ? constantFalse : unknown;
  }
  budget_ -= queryCost;
  const auto isWithin = [&](Id set) { return isSubset(module_, set, mask); };
  if (module_.constantBits(mask) == ~u64{0} || std::ranges::any_of(setMasks_, isWithin)) {
    return constantTrue;
  }
  undecidedMask = undecidedMask == Id::None ? mask : undecidedMask;
  return unknown;
}

bool IdleLane::crossEdge(BlockId from, BlockId to) {
  encountered |= to <= from && to != merge_ ? Loop : 0;
  const Vec<Id>& live = live_[to];
  Vec<Id>& values = onEntry_[to];
  const bool isFirst = std::exchange(isReached_[to], 1) == 0;
  const u32 edge = lifted_[to].predecessorIndex(from);
  bool changed = isFirst;
  if (isFirst) {
    values.assign(live.size(), untouched);
  }
  budget_ -= static_cast<i64>(live.size());
  const std::size_t phis = lifted_[to].phis.size();
  const std::span<const Versioned> current = current_.items();
  for (std::size_t i = 0, count = live.size(), visit = visit_; i < count; ++i) {
    if (current[indexOf(live[i])].version != visit && values[i] == untouched && i >= phis) {
      continue;
    }
    const Id arriving = valueOf(i < phis ? module_.operand(live[i], edge) : live[i]);
    const Id before = isFirst ? arriving : values[i] == untouched ? asAtStart(live[i]) : values[i];
    values[i] = join(live[i], before, arriving);
    changed |= values[i] != before;
  }
  if (to != merge_ && changed) {
    if (isFirst) {
      reached_.push_back(to);
    }
    if (to >= deferBefore_) {
      schedule(to);
    }
  }
  return true;
}

Id IdleLane::join(Id of, Id a, Id b) const {
  if (a == b || a == unknown || b == unknown) {
    return a == b ? a : unknown;
  }
  return uniformity_.comesFromLanes(of) && agreeOutside(module_, a, b, clearMask_) ? a : unknown;
}

Id IdleLane::evaluate(Id instruction) {
  const Op op = module_[instruction].op;
  if (!has(op, trait::Pure) || op == Op::Swizzle) {
    return unknown;
  }
  const auto operand = [&](u32 index) { return valueOf(module_.operand(instruction, index)); };
  if (op == Op::Select && (operand(0) == constantTrue || operand(0) == constantFalse)) {
    return operand(operand(0) == constantTrue ? 1 : 2);
  }
  if (op == Op::Bitcast && widthOf(module_[instruction].type) == 32) {
    return operand(0);
  }
  if (op == Op::WholeQuads || op == Op::AnyBit) {
    if (uniformity_.comesFromLanes(module_.operand(instruction, 0))) {
      return unknown;
    }
  }
  bool isAsAtStart = true;
  for (u32 i = 0; isAsAtStart && i < module_[instruction].operandCount; ++i) {
    isAsAtStart = module_[instruction].isLiteral(i) ||
                  operand(i) == asAtStart(module_.operand(instruction, i));
  }
  if (op == Op::LaneBit && operand(0) == zero_) {
    return constantFalse;
  }
  if (uniformity_.comesFromLanes(instruction) && uniformity_.isBitwise(instruction) &&
      op != Op::Select) {
    const Id mask = evaluateMask(instruction);
    if (mask != Id::None) {
      return mask;
    }
  }
  return isAsAtStart ? asAtStart(instruction) : unknown;
}

/// None if the operands are the instruction's own.
Id IdleLane::evaluateMask(Id instruction) {
  const Op op = module_[instruction].op;
  const Id first = module_.operand(instruction, 0);
  const Id second = module_.operands(instruction).back();
  const Id a = valueOf(first);
  const Id b = valueOf(second);
  if (op == Op::BitwiseAnd && (a == zero_ || b == zero_)) {
    return zero_;
  }
  if (a == unknown || b == unknown) {
    return unknown;
  }
  if (a == first && b == second) {
    return Id::None;
  }
  const Value left = scratch_.value(a);
  const Id result = (op == Op::Not ? ~left : left.apply(op, scratch_.value(b))).id;
  return isClear(result) ? zero_ : result;
}

Id IdleLane::valueOf(Id id) {
  const Versioned known = current_.getOr(id);
  return known.version == visit_ ? known.value : asAtStart(id);
}

/// One name for the values that the assumption makes equal.
Id IdleLane::asAtStart(Id id) {
  for (;;) {
    const Instruction& instruction = module_[id];
    const auto isClearBit = [&](Id bit) {
      return module_[bit].op == Op::LaneBit && isClear(module_.operand(bit, 0));
    };
    if (instruction.op == Op::Constant && instruction.type == type::F32) {
      return module_.constant(type::U32, module_.literal(id, 0));
    }
    if (instruction.op == Op::Bitcast && widthOf(instruction.type) == 32) {
      id = module_.operand(id, 0);
    } else if (instruction.op == Op::Select && isClearBit(module_.operand(id, 0))) {
      id = module_.operand(id, 2);
    } else if (isClearBit(id)) {
      return constantFalse;
    } else {
      return uniformity_.comesFromLanes(id) && isClear(id) ? zero_ : id;
    }
  }
}

bool IdleLane::isClear(Id mask) {
  const auto isKnownClear = [&](Id each) {
    const Versioned known = clear_.getOr(each);
    return each == clearMask_ || (known.version == assumption_ && known.value == constantTrue);
  };
  Versioned& known = clear_.grownTo(mask);
  if (known.version != assumption_) {
    budget_ -= queryCost;
    // Most masks narrow one that was just asked about, or are new conditions. A proof is slow.
    const Op op = module_[mask].op;
    const bool narrows =
        op == Op::BitwiseAnd && std::ranges::any_of(module_.operands(mask), isKnownClear);
    const bool isCondition = mask > clearMask_ && (op == Op::Ballot || op == Op::Not);
    const bool holds = narrows || (!isCondition && isSubset(module_, mask, clearMask_));
    known = {assumption_, holds ? constantTrue : constantFalse};
  }
  return known.value == constantTrue;
}

} // namespace gcnspv
