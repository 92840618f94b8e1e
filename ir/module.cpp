#include "ir/module.hpp"

#include "ir/error.hpp"

#include <limits>

namespace gcnspv::ir {
namespace {

u32 hashOf(Op op, Id type, std::span<const Id> words) {
  u64 hash = u64{indexOf(op)} << 20 ^ indexOf(type);
  for (const Id word : words) {
    hash = (hash ^ hash >> 29 ^ u64{indexOf(word)} << 3) * 0x9e3779b97f4a7c15;
  }
  return static_cast<u32>(hash * 0x9e3779b97f4a7c15 >> 32);
}

u16 checkedCount(std::size_t operands) {
  if (operands > std::numeric_limits<u16>::max()) {
    fail(ErrorCode::Limit, "an instruction has {} operands, more than SPIR-V allows", operands);
  }
  return static_cast<u16>(operands);
}

} // namespace

Module::Module() {
  instructions_.reserve(1024);
  operandPool_.reserve(2048);
  instructions_.emplace_back(); // Id::None
  intern(Op::TypeVoid, Id::None, {});
  intern(Op::TypeBool, Id::None, {});
  intern(Op::TypeInt, Id::None, {Literal(32), Literal(0)});
  intern(Op::TypeInt, Id::None, {Literal(32), Literal(1)});
  intern(Op::TypeFloat, Id::None, {Literal(32)});
  intern(Op::TypeInt, Id::None, {Literal(64), Literal(0)});
  intern(Op::TypeFloat, Id::None, {Literal(64)});
  intern(Op::ConstantFalse, type::Bool, {});
  intern(Op::ConstantTrue, type::Bool, {});
}

Id Module::create(Op op, Id type, Operands operands, BlockId block, u32 origin) {
  const Id id{idCount()};
  instructions_.push_back({op, checkedCount(operands.size()), type,
                           static_cast<u32>(operandPool_.size()), operands.literalMask, origin,
                           block});
  for (const Id word : operands.words) {
    operandPool_.push_back(word);
  }
  return id;
}

Id Module::clone(Id id, BlockId block) {
  Instruction copy = (*this)[id];
  const u32 source = copy.firstOperand;
  copy.firstOperand = static_cast<u32>(operandPool_.size());
  copy.block = block;
  for (u32 i = 0; i < copy.operandCount; ++i) {
    operandPool_.push_back(operandPool_[source + i]);
  }
  instructions_.push_back(copy);
  return Id{idCount() - 1};
}

void Module::setOperands(Id id, Operands operands) {
  Instruction& instruction = (*this)[id];
  if (operands.size() > instruction.operandCount) {
    instruction.firstOperand = static_cast<u32>(operandPool_.size());
    operandPool_.resize(operandPool_.size() + operands.size());
  }
  instruction.operandCount = checkedCount(operands.size());
  instruction.literalMask = operands.literalMask;
  std::copy(operands.words.begin(), operands.words.end(),
            operandPool_.begin() + instruction.firstOperand);
}

Id Module::declare(Section where, Op op, Id type, Operands operands) {
  return section(where).emplace_back(create(op, type, operands));
}

Id Module::intern(Op op, Id type, const OperandList& operands) {
  Id& slot = interned_.slotFor(*this, op, type, operands);
  if (slot == Id::None) {
    slot = create(op, type, operands, BlockId::Interned);
  }
  return slot;
}

Id Module::constant(Id type, u64 bits) {
  if (type == type::Bool) {
    return (bits & 1) != 0 ? constantTrue : constantFalse;
  }
  if (widthOf(type) == 64) {
    return intern(Op::Constant, type, {Literal(bits), Literal(bits >> 32)});
  }
  return intern(Op::Constant, type, {Literal(bits)});
}

Id Module::vectorType(Id component, u32 count) {
  return count == 1 ? component : intern(Op::TypeVector, Id::None, {component, Literal(count)});
}

Id Module::text(std::string_view string) {
  Vec<Id> words(string.size() / 4 + 1, Id::None);
  for (std::size_t i = 0; i < string.size(); ++i) {
    words[i / 4] = Id{indexOf(words[i / 4]) | u32{static_cast<u8>(string[i])} << (i % 4 * 8)};
  }
  return create(Op::Text, Id::None, {words, ~0U});
}

u32 Module::addOrigin(u64 guestAddress) {
  guestAddresses_.push_back(guestAddress);
  return static_cast<u32>(guestAddresses_.size());
}

std::optional<u64> Module::guestAddress(u32 origin) const {
  if (origin == 0 || origin > guestAddresses_.size()) {
    return std::nullopt;
  }
  return guestAddresses_[origin - 1];
}

Id& Module::Numbering::slotFor(const Module& module, Op op, Id type, Operands operands) {
  if (2 * used_ >= slots_.size()) {
    grow(module);
  }
  const std::size_t wrap = slots_.size() - 1;
  for (std::size_t at = hashOf(op, type, operands.words);; ++at) {
    Id& slot = slots_[at & wrap];
    if (slot == Id::None) {
      ++used_;
      return slot;
    }
    const Instruction& known = module[slot];
    if (known.op == op && known.type == type && known.operandCount == operands.size()) {
      const Id* word = module.operands(slot).data();
      if (std::all_of(operands.words.begin(), operands.words.end(),
                      [&](Id wanted) { return wanted == *word++; })) {
        return slot;
      }
    }
  }
}

void Module::Numbering::grow(const Module& module) {
  Vec<Id> old(4 * slots_.size(), Id::None);
  old.swap(slots_);
  const std::size_t wrap = slots_.size() - 1;
  for (const Id id : old) {
    if (id != Id::None) {
      std::size_t at = hashOf(module[id].op, module[id].type, module.operands(id));
      while (slots_[at & wrap] != Id::None) {
        ++at;
      }
      slots_[at & wrap] = id;
    }
  }
}

} // namespace gcnspv::ir
