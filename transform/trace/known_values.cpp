#include "transform/trace/known_values.hpp"

#include "gcn/guest_operations.hpp"

namespace gcnspv {

using namespace ir;
using gcn::SystemValue;

KnownValues::KnownValues(const Module& module, const Function& function,
                         const Table<Id, u8>& isUsed, WaveModel model, ResourceTracer& tracer,
                         const gcn::GuestMemory& memory)
    : module_(module), isUsed_(isUsed), model_(model), tracer_(tracer), memory_(memory),
      uniformity_(module, function), isUnknown_(module.idCount()) {
  // An instruction that was dropped may use one that was made and dropped afterwards.
  for (Id id{}; indexOf(id) < module.idCount(); id = Id{indexOf(id) + 1}) {
    isUnknown_[id] = module[id].block != BlockId::Interned ? 1 : 0;
  }
  forEachInstruction(function, [&](Id id) {
    isUnknown_[id] = 0;
    if (isUsed[id] != 0 &&
        (module[id].op == Op::ScalarLoad || module[id].op == Op::ScalarBufferLoad)) {
      loadsUsedWord_.grownTo(module[id].origin) = 1;
    }
  });
  for (bool changed = true; changed;) {
    changed = false;
    forEachInstruction(function, [&](Id id) {
      if (isUnknown_[id] == 0 && !isKnown(id)) {
        isUnknown_[id] = 1;
        changed = true;
      }
    });
  }
}

ProbeSite::Form KnownValues::formOf(Id value) const {
  using enum ProbeSite::Form;
  if (!isReadable(value)) {
    return Unknown;
  }
  if (module_[value].type != type::U64) {
    return Word;
  }
  return uniformity_.comesFromLanes(value) && !uniformity_.varies(value) ? LaneBit : TwoWords;
}

/// Interpolation mostly takes I and J away, and to read them would call for other inputs.
bool KnownValues::isReadable(Id value) const {
  return isUnknown_.getOr(value) == 0 && !uniformity_.isBarycentric(value);
}

bool KnownValues::isKnown(Id id) {
  const Op op = module_[id].op;
  const bool isUsed = isUsed_[id] != 0;
  bool hasOperands = true;
  // What the shader loads is right, whatever stood for a part of the address.
  if (!isUsed || op == Op::Phi || has(op, trait::Pure)) {
    module_.forEachUse(
        id, [&](Id use) { hasOperands &= isUsed ? isUnknown_.getOr(use) == 0 : isReadable(use); });
  }
  return hasOperands && isKnownByItself(id);
}

bool KnownValues::readsWholeMask(Id id) const {
  bool readsMask = false;
  module_.forEachUse(id, [&](Id use) { readsMask |= uniformity_.comesFromLanes(use); });
  return readsMask && !uniformity_.isBitwise(id) && module_[id].op != Op::LaneBit &&
         module_[id].op != Op::WholeQuads;
}

/// A capture holds only the words of a table that a lookup has read.
std::optional<bool> KnownValues::isMapped(Id load) {
  // To trace the load itself would make the plan insist on it.
  const ResourcePlan::Node base = tracer_.trace(module_.operand(load, 0));
  if (base == ResourcePlan::Node::None) {
    return std::nullopt;
  }
  const u64 address =
      ResourcePlan::loadAddress(tracer_.peek(base).value_or(0), module_.literal(load, 1));
  u32 word = 0;
  return memory_.readWords(address, {&word, 1});
}

bool KnownValues::isKnownByItself(Id id) {
  const Op op = module_[id].op;
  const bool isUsed = isUsed_[id] != 0;
  const bool hasWave = model_ == WaveModel::Folded || (isUsed && model_ == WaveModel::Partial);
  if (readsWholeMask(id) && !hasWave && (!isUsed || op == Op::AnyBit)) {
    return false;
  }
  const auto isInput = [&](auto... which) {
    return ((module_.literal(id, 0) == indexOf(which)) || ...);
  };
  switch (op) {
  case Op::WaveInput: // Lowering has its own places for these.
    return !isInput(SystemValue::ScratchOffset, SystemValue::RingOffset, SystemValue::OffChipFlags);
  case Op::LaneInput:
    return isUsed ? !isInput(SystemValue::ControlPoint)
                  : isInput(SystemValue::ThreadId, SystemValue::VertexId, SystemValue::InstanceId,
                            SystemValue::FragCoord, SystemValue::FrontFacing);
  case Op::ScalarLoad:
    return loadsUsedWord_.getOr(module_[id].origin) != 0 && isMapped(id).value_or(isUsed);
  case Op::ScalarBufferLoad:
    return loadsUsedWord_.getOr(module_[id].origin) != 0;
  case Op::LaneId:
  case Op::ReadLane:
  case Op::ReadFirstLane:
  case Op::WriteLane:
  case Op::Swizzle:
    return isUsed || hasWave;
  // An unused estimate is mostly a step of a division that the device does in its own way.
  case Op::GuestRcp:
  case Op::GuestDivScale:
  case Op::GuestDivFlag:
  case Op::InterpolateAlongI:
  case Op::Interpolate:
  case Op::Interpolated:
  case Op::AttributeTerm:
  case Op::VertexAttribute:
    return isUsed;
  default:
    return isUsed || op == Op::Phi || has(op, trait::Pure);
  }
}

} // namespace gcnspv
