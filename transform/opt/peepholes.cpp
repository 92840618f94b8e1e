// Rules that have to see through phis. One that needs only an instruction's operands belongs in
// ir/fold.cpp, where the builder applies it to all that any pass makes.

#include "ir/analysis/known_bits.hpp"
#include "ir/mask_logic.hpp"
#include "ir/rewriter.hpp"
#include "transform/opt/passes.hpp"

namespace gcnspv {
namespace {

using namespace ir;

/// `a | b` is the larger mask if one lies within the other, as when EXEC is restored after a loop.
Value largerMask(Value joined, u32& proofSteps) {
  const auto [older, newer] = std::minmax({joined.operand(0).id, joined.operand(1).id});
  // A proof that succeeds is mostly short, and leaves steps for one that is not.
  constexpr u32 stepsPerProof = 16;
  proofSteps += stepsPerProof;
  return isSubset(joined.builder->module, newer, older, proofSteps) ? joined.builder->value(older)
                                                                    : Value();
}

/// A scalar load aligns and bounds its offset. A loop's counter may need neither.
Value unchangedCounter(Value limited) {
  const Value counter = limited.operand(0);
  const auto limit = limited.operand(1).constant();
  if (counter.op() != Op::Phi || !limit) {
    return {};
  }
  const u64 possible = knownBits(counter.builder->module, counter.id).possible();
  return (possible & ~*limit) == 0 ? counter : Value();
}

bool hasRule(Op op) {
  return op == Op::BitwiseOr || op == Op::BitwiseAnd || op == Op::GlslUMin;
}

/// Each rule finds a value that the function has already, or none.
[[gnu::noinline]] Value earlierEqual(Value instruction, u32& proofSteps) {
  if (instruction.op() != Op::BitwiseOr) {
    return unchangedCounter(instruction);
  }
  return instruction.type() == type::U64 ? largerMask(instruction, proofSteps) : Value();
}

} // namespace

bool applyPeepholes(Module& module, Function& function) {
  if (std::ranges::all_of(function.blocks, [](const Block& block) { return block.phis.empty(); })) {
    return false;
  }
  Builder builder(module, function);
  u32 proofSteps = 1024;
  bool changed = false;
  for (const BlockId block : function.layout) {
    for (const Id id : function[block].body) {
      if (!hasRule(module[id].op)) {
        continue;
      }
      if (const Value equal = earlierEqual(builder.value(id), proofSteps); equal.exists()) {
        module[id].op = Op::CopyObject;
        module.setOperands(id, OperandList{equal});
        changed = true;
      }
    }
  }
  if (changed) {
    forwardCopies(module, function);
  }
  return changed;
}

} // namespace gcnspv
