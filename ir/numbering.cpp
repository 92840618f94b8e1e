#include "ir/numbering.hpp"

#include "ir/module.hpp"

#include <bit>
#include <utility>

namespace gcnspv::ir {
namespace {

/// Multiplicative hashing, by 2^64 over the golden ratio.
u32 hashOf(Op op, const OperandList& operands) {
  constexpr u64 multiplier = 0x9e3779b97f4a7c15;
  const auto pair = [&](u32 i) { return join64(indexOf(operands[i]), indexOf(operands[i + 1])); };
  u64 hash = (pair(0) * multiplier + pair(2) + (u64{indexOf(op)} << 21)) * multiplier;
  for (u32 i = OperandList::head; i < operands.size(); ++i) {
    hash = (hash + indexOf(operands[i])) * multiplier;
  }
  return static_cast<u32>(hash >> 32);
}

} // namespace

void Numbering::reset(u32 expected) {
  room_ = std::bit_ceil(expected | 15);
  shift_ = std::countl_zero(room_);
  slots_ = Vec<Slot>(std::size_t{2} * room_);
}

Numbering::Slot& Numbering::probe(u32 hash, auto matches) {
  for (u32 at = hash >> shift_;; at = (at + 1) & ~0U >> shift_) {
    if (Slot& slot = slots_[at]; slot.id == Id::None || matches(slot)) {
      return slot;
    }
  }
}

Id& Numbering::slotFor(const Module& module, Op op, Id type, const OperandList& operands) {
  if (room_ == 0) [[unlikely]] {
    grow();
  }
  const u32 hash = hashOf(op, operands);
  Slot& slot = probe(hash, [&](const Slot& known) {
    return known.hash == hash && module[known.id].op == op && module[known.id].type == type &&
           std::ranges::equal(module.operands(known.id), Operands(operands).words);
  });
  if (slot.id == Id::None) {
    slot.hash = hash;
    --room_;
  }
  return slot.id;
}

[[gnu::noinline]] void Numbering::grow() {
  const Vec<Slot> old = std::exchange(slots_, {});
  const auto used = static_cast<u32>(old.size() / 2);
  reset(3 * used);
  room_ -= used;
  for (const Slot slot : old) {
    if (slot.id != Id::None) {
      probe(slot.hash, [](const Slot&) { return false; }) = slot;
    }
  }
}

} // namespace gcnspv::ir
