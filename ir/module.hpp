#pragma once

#include "ir/function.hpp"
#include "ir/numbering.hpp"
#include "ir/pool.hpp"

#include <array>
#include <optional>
#include <string_view>

namespace gcnspv::ir {

/// The width in bits of one of the fixed scalar types, and 0 for any other type.
constexpr unsigned widthOf(Id scalar) {
  if (scalar >= type::U32 && scalar <= type::F32) {
    return 32;
  }
  return scalar == type::U64 || scalar == type::F64 ? 64 : scalar == type::Bool ? 1 : 0;
}

/// The parts of a SPIR-V module before its functions, in the order that SPIR-V wants them.
enum class Section : u8 {
  Capabilities,
  Extensions,
  Imports,
  MemoryModel,
  EntryPoints,
  ExecutionModes,
  Debug,
  Annotations,
  Globals,
  Count
};

/// All instructions in one flat array, and their operands in another. Instructions are never
/// freed: one that no block or section lists is simply not part of the program.
///
/// GCC leaves `forEachUse` and `constantBits` as calls unless it is told, which adds about 2% to
/// the translation of engines' shaders.
class Module {
public:
  Module();

  Instruction& operator[](Id id) { return instructions_[indexOf(id)]; }
  const Instruction& operator[](Id id) const { return instructions_[indexOf(id)]; }
  u32 idCount() const { return static_cast<u32>(instructions_.size()); }

  /// References to instructions, and views of operands, last until more of either are made.
  std::span<Id> operands(Id id) {
    return {&operandPool_[(*this)[id].firstOperand], (*this)[id].operandCount};
  }
  std::span<const Id> operands(Id id) const {
    return {&operandPool_[(*this)[id].firstOperand], (*this)[id].operandCount};
  }
  Id operand(Id id, u32 index) const { return operandPool_[(*this)[id].firstOperand + index]; }
  Operands operandsAndLiterals(Id id) const { return {operands(id), (*this)[id].literalMask}; }
  u32 literal(Id id, u32 index) const { return indexOf(operand(id, index)); }

  /// Calls `visit(Id&)` for each operand that is not a literal. It must make no instruction.
  template <typename Visit>
  [[gnu::always_inline]] void forEachUse(Id id, Visit visit) {
    visitUses((*this)[id], operands(id), visit);
  }
  template <typename Visit>
  [[gnu::always_inline]] void forEachUse(Id id, Visit visit) const {
    visitUses((*this)[id], operands(id), visit);
  }

  /// A new instruction that nothing lists yet. `operands` must not be a view into this module.
  Id create(Op op, Id type, Operands operands, BlockId block = BlockId::None, u32 origin = 0);
  Id create(Op op, Id type, const OperandList& operands, BlockId block, u32 origin) {
    if (operands.size() > OperandList::head || !operandPool_.hasRoom(OperandList::head) ||
        !instructions_.hasRoom(1)) [[unlikely]] {
      return create(op, type, Operands(operands), block, origin);
    }
    std::memcpy(&operandPool_[operandPool_.size()], operands.data(),
                OperandList::head * sizeof(Id));
    return add(
        {op, static_cast<u16>(operands.size()), type, 0, operands.literalMask(), origin, block});
  }
  Id clone(Id id, BlockId block);
  void setOperands(Id id, Operands operands);

  /// A new instruction at the end of a section.
  Id declare(Section where, Op op, Id type, Operands operands);
  Id declare(Section where, Op op, Id type, const OperandList& operands) {
    return section(where).emplace_back(create(op, type, operands, BlockId::None, 0));
  }
  Vec<Id>& section(Section section) { return sections_[indexOf(section)]; }
  const Vec<Id>& section(Section section) const { return sections_[indexOf(section)]; }

  /// The one type or constant with these operands. It is written only if something uses it.
  Id intern(Op op, Id type, const OperandList& operands);
  Id constant(Id type, u64 bits) {
    RecentConstant& recent = recentConstants_[(bits + indexOf(type)) * 0x9e3779b97f4a7c15 >> 57];
    if (recent.bits != bits || recent.type != type) [[unlikely]] {
      recent = {bits, type, internConstant(type, bits)};
    }
    return recent.id;
  }
  Id undefined(Id type) { return intern(Op::Undef, type, {}); }
  Id vectorType(Id component, u32 count);
  Id text(std::string_view string);

  /// Whether it is a scalar constant.
  bool isConstant(Id id) const {
    return (*this)[id].op == Op::Constant || id == constantFalse || id == constantTrue;
  }
  /// The bits of a scalar constant; 0 or 1 for a bool.
  [[gnu::always_inline]] std::optional<u64> constantBits(Id id) const {
    return isConstant(id) ? std::optional(bitsOf(id)) : std::nullopt;
  }

  /// An origin for Instruction::origin. Origin 0 has no address.
  u32 addOrigin(u64 guestAddress) {
    guestAddresses_.push_back(guestAddress);
    return static_cast<u32>(guestAddresses_.size());
  }
  std::optional<u64> guestAddress(u32 origin) const;

  Vec<Function> functions;
  u32 spirvVersion = 0x00010300;
  /// Floating-point sums and products are written with NoContraction.
  bool roundsEveryOperation = false;

private:
  struct RecentConstant {
    u64 bits;
    Id type;
    Id id;
  };

  Id internConstant(Id type, u64 bits);

  template <typename Word, typename Visit>
  [[gnu::always_inline]] static void visitUses(const Instruction& instruction,
                                               std::span<Word> words, Visit& visit) {
    if (instruction.literalMask == 0) [[likely]] {
      for (Word& word : words) {
        visit(word);
      }
      return;
    }
    // An arithmetic shift keeps bit 31 in force for the later operands.
    auto literals = static_cast<i32>(instruction.literalMask);
    for (Word& word : words) {
      if ((literals & 1) == 0) {
        visit(word);
      }
      literals >>= 1;
    }
  }

  [[gnu::always_inline]] u64 bitsOf(Id constant) const {
    const Instruction& instruction = (*this)[constant];
    if (instruction.op != Op::Constant) {
      return constant == constantTrue ? 1 : 0;
    }
    return join64(literal(constant, 0), instruction.operandCount > 1 ? literal(constant, 1) : 0);
  }

  /// There is room for it, and its operands have been written to the room of their pool.
  Id add(Instruction instruction) {
    const Id id{idCount()};
    instruction.firstOperand = static_cast<u32>(operandPool_.size());
    operandPool_.commit(instruction.operandCount);
    instructions_.commit(1);
    (*this)[id] = instruction;
    return id;
  }

  Pool<Instruction> instructions_;
  Pool<Id> operandPool_;
  std::array<Vec<Id>, indexOf(Section::Count)> sections_;
  Numbering interned_{63};
  /// A direct-mapped cache of constants, which saves about 4% on engines' shaders.
  std::array<RecentConstant, 128> recentConstants_{};
  Vec<u64> guestAddresses_;
};

constexpr bool isFloat(Id scalar) {
  return scalar == type::F32 || scalar == type::F64;
}

} // namespace gcnspv::ir
