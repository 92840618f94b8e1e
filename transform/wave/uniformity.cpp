#include "transform/wave/uniformity.hpp"

#include "gcn/guest_operations.hpp"

#include <utility>

namespace gcnspv {

using namespace ir;

Uniformity::Uniformity(const Module& module, const Function& lifted, Table<Id, u8> uniformLoads)
    : module_(module), flags_(module.idCount()), uniformLoads_(std::move(uniformLoads)) {
  for (Id id{}; indexOf(id) < module.idCount(); id = Id{indexOf(id) + 1}) {
    if (module[id].block == BlockId::Interned) {
      flags_[id] = flagsOfConstant(id);
    }
  }
  pending_.reserve(64);
  classify(lifted);
  findNeeds();
}

u8 Uniformity::flagsOfConstant(Id value) const {
  if (module_[value].type != type::U64) {
    return 0;
  }
  const u64 bits = module_.constantBits(value).value_or(0);
  return bits == 0 || bits == ~u64{0} ? Wide : Wide | BitsDiffer;
}

Table<Id, u8> Uniformity::uniformValues() const {
  Table<Id, u8> uniform(flags_.size());
  std::ranges::transform(flags_.items(), &uniform[Id::None],
                         [](u8 flags) { return static_cast<u8>((flags & Varies) == 0); });
  return uniform;
}

bool Uniformity::isBitwise(Id mask) const {
  switch (module_[mask].op) {
  case Op::BitwiseAnd:
  case Op::BitwiseOr:
  case Op::BitwiseXor:
  case Op::Not:
  case Op::Select:
  case Op::Phi:
    return module_[mask].type == type::U64;
  default:
    return false;
  }
}

bool Uniformity::isOpaque(Id mask) const {
  return !isBitwise(mask) && !comesFromLanes(mask) && bitsDiffer(mask);
}

Id Uniformity::withoutUniformFactors(Id mask, u32 depth) const {
  const Op op = module_[mask].op;
  if (depth == 0 || (op != Op::BitwiseAnd && op != Op::BitwiseOr && op != Op::BitwiseXor)) {
    return mask;
  }
  std::array<Id, 2> bases{};
  for (u32 side = 0; side < 2; ++side) {
    Id operand = module_.operand(mask, side);
    if (!bitsDiffer(operand)) {
      return op == Op::BitwiseAnd
                 ? withoutUniformFactors(module_.operand(mask, 1 - side), depth - 1)
                 : mask;
    }
    // `a & ~b` is clear wherever `a` is.
    if (op == Op::BitwiseAnd && module_[operand].op == Op::Not &&
        module_[module_.operand(mask, 1 - side)].op != Op::Not) {
      operand = module_.operand(operand, 0);
    }
    bases[side] = withoutUniformFactors(operand, depth - 1);
  }
  return bases[0] == bases[1] ? bases[0] : mask;
}

[[gnu::always_inline]] inline u32 Uniformity::flagsOfOperands(Id id) const {
  u32 operands = 0;
  module_.forEachUse(id, [&](Id use) { operands |= flags_[use]; });
  return operands;
}

u16 Uniformity::flagsFrom(Id id, u32 operands) const {
  const Instruction& instruction = module_[id];
  return flagsOfMaskOperation(id, operands & (Varies | BitsDiffer | FromLanes)) |
         (instruction.type == type::U64 ? Wide : 0) | ((operands & Wide) != 0 ? ReadsWide : 0) |
         (instruction.op == Op::AnyBit ? Vote : 0) |
         (instruction.op == Op::Bitcast ? operands & Barycentric : 0);
}

u8 Uniformity::flagsOfMaskOperation(Id instruction, u8 operands) const {
  switch (module_[instruction].op) {
  case Op::LaunchMask:
    return BitsDiffer | FromLanes;
  case Op::Ballot:
    return (operands & Varies) != 0 ? BitsDiffer | FromLanes : 0;
  case Op::WholeQuads:
    return operands | BitsDiffer;
  case Op::LaneBit:
    return (operands & BitsDiffer) != 0 ? Varies : 0;
  case Op::ReadLane:
  case Op::ReadFirstLane:
    return 0;
  default:
    if (isBitwise(instruction)) {
      return operands;
    }
    return (isPerLane(instruction, module_[instruction].op) ? Varies : operands & Varies) |
           (module_[instruction].type == type::U64 ? BitsDiffer : 0);
  }
}

void Uniformity::classifyEach(std::span<const Id> instructions) {
  u64 guestOps = 0;
  for (const Id id : instructions) {
    const Instruction& instruction = module_[id];
    const Op op = instruction.op;
    u32 operands = flagsOfOperands(id);
    if ((operands & (Wide | Vote | Barycentric)) != 0 || instruction.type == type::U64 ||
        op == Op::ReadLane) [[unlikely]] {
      guestOps |= op >= Op::Text ? bitOf(op) : 0;
      flags_[id] = flagsFrom(id, operands);
      keepsBarycentrics_ |= (operands & Barycentric) != 0 && (op == Op::Phi || op == Op::Select);
      maskWork_.push_back(id);
      continue;
    }
    if (op >= Op::Text) {
      guestOps |= bitOf(op);
      operands |= isPerLane(id, op) ? Varies : 0;
      if (op == Op::LaneInput && module_.literal(id, 0) == indexOf(gcn::SystemValue::Barycentric)) {
        flags_[id] = Varies | Barycentric;
        continue;
      }
    }
    flags_[id] = operands & Varies;
  }
  guestOps_ |= guestOps;
}

void Uniformity::classify(const Function& lifted) {
  // Blocks are in reverse post-order, so only what crosses a back edge calls for another round.
  for (bool changed = true; changed;) {
    maskWork_.clear();
    for (const Block& block : lifted.blocks) {
      if (!block.phis.empty()) {
        classifyEach(block.phis);
      }
      classifyEach(block.body);
    }
    changed = std::ranges::any_of(lifted.blocks, [&](const Block& block) {
      return std::ranges::any_of(
          block.phis, [&](Id phi) { return flags_[phi] != flagsFrom(phi, flagsOfOperands(phi)); });
    });
  }
}

void Uniformity::findNeeds() {
  for (const Id reader : maskWork_) {
    if (is(reader, ReadsWide) && !isMask(reader)) {
      needOperandsOf(reader, NeedsValue);
    }
  }
  while (!pending_.empty()) {
    const auto [mask, view] = pending_.back();
    pending_.pop_back();
    if (view == NeedsLaneBit && isOpaque(mask)) {
      picksBits_ = true;
      need(mask, NeedsValue);
    } else {
      needOperandsOf(mask, view);
    }
    if (view == NeedsValue && comesFromLanes(mask)) {
      usesMaskAsData_ = true;
      need(mask, NeedsLaneBit);
    }
  }
}

void Uniformity::needOperandsOf(Id instruction, Flag view) {
  switch (module_[instruction].op) {
  case Op::LaneBit:
    return need(module_.operand(instruction, 0), NeedsLaneBit);
  case Op::AnyBit: {
    const Id mask = module_.operand(instruction, 0);
    return need(mask, bitsDiffer(mask) && !comesFromLanes(mask) ? NeedsValue : NeedsLaneBit);
  }
  case Op::ReadFirstLane:
    return need(module_.operand(instruction, 1), NeedsLaneBit);
  default:
    return module_.forEachUse(instruction, [&](Id use) { need(use, view); });
  }
}

void Uniformity::need(Id value, Flag view) {
  if ((flags_[value] & (Wide | Varies | view)) == Wide && module_[value].op != Op::Constant) {
    flags_[value] |= view;
    pending_.emplace_back(value, view);
  }
}

} // namespace gcnspv
