#include "ir/module.hpp"

#include "ir/error.hpp"

#include <bit>
#include <limits>

namespace gcnspv::ir {
namespace {

u16 checkedCount(std::size_t operands) {
  if (operands > std::numeric_limits<u16>::max()) {
    fail(ErrorCode::Limit, "an instruction has {} operands, more than SPIR-V allows", operands);
  }
  return static_cast<u16>(operands);
}

} // namespace

Module::Module() {
  instructions_.room(8000);
  operandPool_.room(16000);
  guestAddresses_.reserve(256);
  // In the order of their fixed ids, from Id::None on.
  create(Op::Nop, Id::None, Operands{});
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

[[gnu::noinline]] Id Module::create(Op op, Id type, Operands operands, BlockId block, u32 origin) {
  const u16 count = checkedCount(operands.size());
  std::ranges::copy(operands.words, operandPool_.room(count));
  instructions_.room(1);
  return add({op, count, type, 0, operands.literalMask, origin, block});
}

Id Module::clone(Id id, BlockId block) {
  Instruction copy = (*this)[id];
  copy.block = block;
  Id* const words = operandPool_.room(copy.operandCount);
  std::ranges::copy(operands(id), words);
  instructions_.room(1);
  return add(copy);
}

void Module::setOperands(Id id, Operands operands) {
  const u16 count = checkedCount(operands.size());
  Instruction& instruction = (*this)[id];
  if (count > instruction.operandCount) {
    instruction.firstOperand = static_cast<u32>(operandPool_.size());
    operandPool_.room(count);
    operandPool_.commit(count);
  }
  instruction.operandCount = count;
  instruction.literalMask = operands.literalMask;
  std::ranges::copy(operands.words, this->operands(id).begin());
}

Id Module::declare(Section where, Op op, Id type, Operands operands) {
  return section(where).emplace_back(create(op, type, operands));
}

[[gnu::flatten]] Id Module::intern(Op op, Id type, const OperandList& operands) {
  Id& known = interned_.slotFor(*this, op, type, operands);
  if (known == Id::None) {
    known = create(op, type, operands, BlockId::Interned, 0);
  }
  return known;
}

Id Module::internConstant(Id type, u64 bits) {
  if (type == type::Bool) {
    return (bits & 1) != 0 ? constantTrue : constantFalse;
  }
  return widthOf(type) == 64 ? intern(Op::Constant, type, {Literal(bits), Literal(bits >> 32)})
                             : intern(Op::Constant, type, {Literal(bits)});
}

Id Module::vectorType(Id component, u32 count) {
  return count == 1 ? component : intern(Op::TypeVector, Id::None, {component, Literal(count)});
}

Id Module::text(std::string_view string) {
  static_assert(std::endian::native == std::endian::little);
  Vec<Id> words(string.size() / 4 + 1);
  std::ranges::copy(string, reinterpret_cast<char*>(words.data()));
  return create(Op::Text, Id::None, {words, ~0U});
}

std::optional<u64> Module::guestAddress(u32 origin) const {
  if (origin == 0 || origin > guestAddresses_.size()) {
    return std::nullopt;
  }
  return guestAddresses_[origin - 1];
}

} // namespace gcnspv::ir
