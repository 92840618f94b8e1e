#pragma once

#include "ir/function.hpp"

#include <array>
#include <optional>
#include <string_view>

namespace gcnspv::ir {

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
class Module {
public:
  Module();

  Instruction& operator[](Id id) { return instructions_[indexOf(id)]; }
  const Instruction& operator[](Id id) const { return instructions_[indexOf(id)]; }
  u32 idCount() const { return static_cast<u32>(instructions_.size()); }

  /// Views of operands last until the next instruction is made.
  std::span<Id> operands(Id id) {
    return {operandPool_.data() + (*this)[id].firstOperand, (*this)[id].operandCount};
  }
  std::span<const Id> operands(Id id) const {
    return {operandPool_.data() + (*this)[id].firstOperand, (*this)[id].operandCount};
  }
  Id operand(Id id, u32 index) const { return operandPool_[(*this)[id].firstOperand + index]; }
  u32 literal(Id id, u32 index) const { return indexOf(operand(id, index)); }

  /// Calls `visit(Id&)` for each operand that is not a literal. It must make no instruction.
  template <typename Visit>
  void forEachUse(Id id, Visit visit) {
    visitUses((*this)[id], operands(id), visit);
  }
  template <typename Visit>
  void forEachUse(Id id, Visit visit) const {
    visitUses((*this)[id], operands(id), visit);
  }

  /// A new instruction that nothing lists yet. `operands` must not be a view into this module.
  Id create(Op op, Id type, Operands operands, BlockId block = BlockId::None, u32 origin = 0);
  Id clone(Id id, BlockId block);
  void setOperands(Id id, Operands operands);

  /// A new instruction at the end of a section.
  Id declare(Section where, Op op, Id type, Operands operands);
  Id declare(Section where, Op op, Id type, const OperandList& operands) {
    return declare(where, op, type, Operands(operands));
  }
  Vec<Id>& section(Section section) { return sections_[indexOf(section)]; }
  const Vec<Id>& section(Section section) const { return sections_[indexOf(section)]; }

  /// The one type or constant with these operands. It is written only if something uses it.
  Id intern(Op op, Id type, const OperandList& operands);
  Id constant(Id type, u64 bits);
  Id undefined(Id type) { return intern(Op::Undef, type, {}); }
  Id vectorType(Id component, u32 count);
  Id text(std::string_view string);

  /// The bits of a scalar constant; 0 or 1 for a bool.
  std::optional<u64> constantBits(Id id) const {
    const Instruction& instruction = (*this)[id];
    if (instruction.op == Op::Constant) {
      return join64(literal(id, 0), instruction.operandCount > 1 ? literal(id, 1) : 0);
    }
    if (id == constantFalse || id == constantTrue) {
      return id == constantTrue ? 1 : 0;
    }
    return std::nullopt;
  }

  /// An origin for Instruction::origin. Origin 0 has no address.
  u32 addOrigin(u64 guestAddress);
  std::optional<u64> guestAddress(u32 origin) const;

  Vec<Function> functions;
  u32 spirvVersion = 0x00010300;
  /// Floating-point sums and products are written with NoContraction.
  bool roundsEveryOperation = false;

  /// Finds an instruction by what it computes. The builder numbers values with it.
  class Numbering {
  public:
    explicit Numbering(u32 capacity) : slots_(capacity, Id::None) {}
    /// The slot that holds an equal instruction, or the empty one where it belongs.
    Id& slotFor(const Module& module, Op op, Id type, Operands operands);

  private:
    void grow(const Module& module);

    Vec<Id> slots_;
    u32 used_ = 0;
  };

private:
  template <typename Word, typename Visit>
  static void visitUses(const Instruction& instruction, std::span<Word> words, Visit& visit) {
    // An arithmetic shift keeps bit 31 in force for the later operands.
    auto literals = static_cast<i32>(instruction.literalMask);
    for (Word& word : words) {
      if ((literals & 1) == 0) {
        visit(word);
      }
      literals >>= 1;
    }
  }

  Vec<Instruction> instructions_;
  Vec<Id> operandPool_;
  std::array<Vec<Id>, indexOf(Section::Count)> sections_;
  Numbering interned_{128};
  Vec<u64> guestAddresses_;
};

/// The width in bits of one of the fixed scalar types, and 0 for any other type.
constexpr unsigned widthOf(Id scalar) {
  constexpr u8 widths[] = {0, 0, 1, 32, 32, 32, 64, 64};
  return indexOf(scalar) < std::size(widths) ? widths[indexOf(scalar)] : 0;
}

constexpr bool isFloat(Id scalar) {
  return scalar == type::F32 || scalar == type::F64;
}

} // namespace gcnspv::ir
