#pragma once

#include "gcn/isa/descriptors.hpp"
#include "ir/module.hpp"

#include <bit>

// The operands of the Buffer* and Shared* operations in ir/guest_ops.inc:
//
//   BufferLoad           [MemoryAccess], descriptor, index, offset, soffset -> words
//   BufferStore   guard, [MemoryAccess], descriptor, index, offset, soffset, words...
//   BufferAtomic  guard, [MemoryAccess], descriptor, index, offset, soffset, data, second -> old
//   SharedLoad           [MemoryAccess], address, limit -> words
//   SharedStore   guard, [MemoryAccess], address, limit, words...
//   SharedAtomic  guard, [MemoryAccess], address, limit, data, second -> old
//
// Words are u32, and several make a vector; a byte or a short is zero-extended. An atomic works on
// u32 or u64. Addresses and offsets count bytes, and a shared address is out of range from its
// limit on. FLAT is an absolute access through a descriptor with no words.

namespace gcnspv::gcn {

/// What memory holds afterwards, given `old`, `data` and `second`.
enum class AtomicOperation : u8 {
  Swap,
  CompareSwap, ///< `data` if `old` equals `second`.
  Add,
  Subtract,
  SignedMin,
  UnsignedMin,
  SignedMax,
  UnsignedMax,
  And,
  Or,
  Xor,
  Increment, ///< Wraps from `data` to zero.
  Decrement, ///< Wraps from zero to `data`.
  FloatCompareSwap,
  FloatMin,
  FloatMax,
  ReverseSubtract,
  MaskOr, ///< Clears the bits of `data` and sets those of `second`.
  Wrap,   ///< Subtracts `data` if it can, and otherwise adds `second`.
};

/// Buffer, flat and image atomics come in one order of opcodes.
constexpr AtomicOperation atomicInOpcodeOrder(u32 index) {
  using enum AtomicOperation;
  constexpr AtomicOperation inOrder[] = {
      Swap,      CompareSwap, Add,       Subtract,    ReverseSubtract,
      SignedMin, UnsignedMin, SignedMax, UnsignedMax, And,
      Or,        Xor,         Increment, Decrement,   FloatCompareSwap,
      FloatMin,  FloatMax};
  return inOrder[index];
}

constexpr bool compares(AtomicOperation operation) {
  return operation == AtomicOperation::CompareSwap ||
         operation == AtomicOperation::FloatCompareSwap;
}

enum class FormatSource : u8 { None, Descriptor, Instruction };

struct MemoryAccess {
  /// Of a typed access, four for each channel in registers.
  u32 bytes : 5 = 4;
  /// The address is not rounded down, unless the buffer is swizzled.
  u32 unaligned : 1 = 0;
  u32 indexed : 1 = 0;
  /// ADDR64: offset and index are the halves of a 64-bit offset, and nothing is checked.
  u32 absolute : 1 = 0;
  u32 coherent : 1 = 0;
  u32 inGds : 1 = 0;
  /// Workgroups must get here in the order of their launch.
  u32 ordered : 1 = 0;
  /// An ordered count after which the next wave must still wait.
  u32 keepsTurn : 1 = 0;
  u32 formatSourceBits : 2 = 0;
  u32 dataFormat : 4 = 0;
  u32 numberFormat : 3 = 0;
  u32 operationBits : 5 = 0;
  /// Set by wave lowering: which of the invocation's lanes makes the access.
  u32 copy : 6 = 0;

  u32 words() const { return divideRoundingUp(bytes, 4); }
  FormatSource formatSource() const { return static_cast<FormatSource>(formatSourceBits); }
  AtomicOperation operation() const { return static_cast<AtomicOperation>(operationBits); }
  ir::Literal literal() const { return ir::Literal(std::bit_cast<u32>(*this)); }
};

inline bool isBufferOperation(ir::Op op) {
  return op == ir::Op::BufferLoad || op == ir::Op::BufferStore || op == ir::Op::BufferAtomic;
}

inline bool isSharedOperation(ir::Op op) {
  return op == ir::Op::SharedLoad || op == ir::Op::SharedStore || op == ir::Op::SharedAtomic;
}

/// One of those operations, with its operands by name.
class MemoryOperation {
public:
  MemoryOperation(const ir::Module& module, ir::Id id)
      : id(id), op(module[id].op), writes(ir::has(op, ir::trait::Effect)),
        access(std::bit_cast<MemoryAccess>(module.literal(id, writes ? 1 : 0))), module_(&module) {}

  ir::Id id;
  ir::Op op;
  bool writes;
  MemoryAccess access;

  bool isAtomic() const { return op == ir::Op::BufferAtomic || op == ir::Op::SharedAtomic; }
  ir::Id guard() const { return writes ? module_->operand(id, 0) : ir::constantTrue; }
  ir::Id data(u32 which) const { return operand((isBufferOperation(op) ? 4 : 2) + which); }

  ir::Id descriptor() const { return operand(0); }
  ir::Id index() const { return operand(1); }
  ir::Id offset() const { return operand(2); }
  ir::Id scalarOffset() const { return operand(3); }

  ir::Id address() const { return operand(0); }
  ir::Id limit() const { return operand(1); }

private:
  ir::Id operand(u32 which) const { return module_->operand(id, (writes ? 2 : 1) + which); }

  const ir::Module* module_;
};

} // namespace gcnspv::gcn
