#include "tests/structurize/oracle/evaluator.hpp"

#include "ir/error.hpp"
#include "ir/text.hpp"

#include <map>

namespace gcnspv::test {
namespace {

using namespace ir;

/// A pointer is its variable's id in the high half and an index in the low one.
using Value = std::optional<u64>;

constexpr u32 mostBlocksBetweenStores = 1000000;

class Evaluator {
public:
  Evaluator(const Module& module, u32 input)
      : module_(module), function_(module.functions.at(0)), values_(module.idCount()) {
    for (const Id global : module.section(Section::Globals)) {
      values_[global] = join64(0, indexOf(global));
    }
    memory_[*values_[module.section(Section::Globals).at(0)]] = input;
  }

  std::vector<u64> run(std::size_t most) {
    for (BlockId at = BlockId::Entry; trace_.size() < most;) {
      const Block& block = function_[at];
      for (const Id id : block.body) {
        values_[id] = execute(id);
      }
      if (block.successors.empty()) {
        trace_.push_back(indexOf(module_[block.terminator].op));
        break;
      }
      if (++idleBlocks_ > mostBlocksBetweenStores) {
        fail(ErrorCode::Internal, "the function spins without doing anything");
      }
      const BlockId next = block.successors.at(choose(block.terminator));
      enter(function_[next], at);
      at = next;
    }
    trace_.resize(std::min(trace_.size(), most));
    return std::move(trace_);
  }

private:
  Value operand(Id id, u32 index) const {
    const Id use = module_.operand(id, index);
    return module_[use].block == BlockId::Interned ? module_.constantBits(use) : values_[use];
  }

  u64 defined(Id id, u32 index) const {
    const Value value = operand(id, index);
    if (!value) {
      fail(ErrorCode::Internal, "an undefined value reaches {}", print(module_, id));
    }
    return *value;
  }

  void enter(const Block& block, BlockId from) {
    incoming_.clear();
    for (const Id phi : block.phis) {
      incoming_.push_back(operand(phi, block.predecessorIndex(from)));
    }
    for (std::size_t i = 0; i < incoming_.size(); ++i) {
      values_[block.phis[i]] = incoming_[i];
    }
  }

  u32 choose(Id terminator) const {
    if (module_[terminator].op == Op::BranchConditional) {
      return defined(terminator, 0) != 0 ? 0 : 1;
    }
    for (u32 i = 1; i < module_[terminator].operandCount; ++i) {
      if (module_.literal(terminator, i) == defined(terminator, 0)) {
        return i;
      }
    }
    return 0;
  }

  void store(Id id) {
    const u64 pointer = defined(id, 0);
    memory_[pointer] = operand(id, 1);
    if (module_[Id{static_cast<u32>(pointer >> 32)}].block == BlockId::None) {
      trace_.push_back(join64(static_cast<u32>(defined(id, 1)), static_cast<u32>(pointer)));
      idleBlocks_ = 0;
    }
  }

  Value execute(Id id) {
    switch (module_[id].op) {
    case Op::Variable: {
      const u64 pointer = join64(0, indexOf(id));
      memory_[pointer] = module_[id].operandCount > 1 ? operand(id, 1) : Value();
      return pointer;
    }
    case Op::AccessChain:
      return defined(id, 0) + defined(id, 1);
    case Op::Load:
      return memory_[defined(id, 0)];
    case Op::Store:
      store(id);
      return {};
    case Op::ControlBarrier:
      return {};
    case Op::Select:
      return operand(id, defined(id, 0) != 0 ? 1 : 2);
    case Op::LogicalNot:
      return defined(id, 0) ^ 1;
    default:
      return compute(module_[id].op, static_cast<u32>(defined(id, 0)),
                     static_cast<u32>(defined(id, 1)));
    }
  }

  static u32 compute(Op op, u32 a, u32 b) {
    switch (op) {
    case Op::IAdd:
      return a + b;
    case Op::IMul:
      return a * b;
    case Op::BitwiseXor:
      return a ^ b;
    case Op::ShiftRightLogical:
      return a >> (b & 31);
    case Op::IEqual:
      return a == b ? 1 : 0;
    case Op::ULessThan:
      return a < b ? 1 : 0;
    default:
      fail(ErrorCode::Unsupported, "the evaluator does not know {}", nameOf(op));
    }
  }

  const Module& module_;
  const Function& function_;
  Table<Id, Value> values_;
  std::map<u64, Value> memory_;
  std::vector<Value> incoming_;
  std::vector<u64> trace_;
  u32 idleBlocks_ = 0;
};

} // namespace

std::vector<u64> traceOf(const Module& module, u32 input, std::size_t most) {
  return Evaluator(module, input).run(most);
}

} // namespace gcnspv::test
