#include "transform/wave/absent_lanes.hpp"

#include "gcn/guest_operations.hpp"

namespace gcnspv {

using namespace ir;

/// The operands whose values in a lane make `id` in that lane.
void AbsentLanes::forEachSource(Id id, auto visit) {
  if (isInert(id) || (!uniformity_.varies(id) && uniformity_.isOpaque(id))) {
    return;
  }
  if (module_[id].op == Op::Select && isClear(module_.operand(id, 0))) {
    visit(module_.operand(id, 2));
    return;
  }
  const bool takesBits = module_[id].op == Op::LaneBit || !uniformity_.varies(id);
  module_.forEachUse(id, [&](Id use) {
    if (takesBits || uniformity_.varies(use)) {
      visit(use);
    }
  });
}

AbsentLanes::AbsentLanes(const Module& module, const Function& lifted, const Uniformity& uniformity,
                         u32 presentLanes, u64 knownThreads, std::function<bool(Id)> needsThread)
    : module_(module), uniformity_(uniformity), presentLanes_(presentLanes),
      needsThread_(std::move(needsThread)), extents_(module, knownThreads),
      forms_(module.idCount()) {
  forEachInstruction(lifted, [&](Id id) { findWhatIsSeenBy(id); });
  while (!worklist_.empty()) {
    const Id id = worklist_.back();
    worklist_.pop_back();
    forEachSource(id, [&](Id source) { see(source, id); });
  }
  if (observer_ != Id::None) {
    findForms(lifted);
  }
}

bool AbsentLanes::isClear(Id value) {
  const Id type = module_[value].type;
  const bool hasBits = type == type::Bool || (type == type::U64 && !uniformity_.varies(value));
  return hasBits &&
         extents_.of(value) <= (hasWholeQuads() ? LaneExtent::Quads : LaneExtent::Launched);
}

/// A lane without a thread has undefined inputs, and nowhere to export to.
bool AbsentLanes::isInert(Id id) const {
  switch (module_[id].op) {
  case Op::LaneInput:
  case Op::VertexAttribute:
  case Op::InterpolateAlongI:
  case Op::Interpolate:
  case Op::Interpolated:
  case Op::AttributeTerm:
  case Op::Export:
  case Op::SendVertex:
  case Op::KeepPixels:
  case Op::Probe:
    return true;
  default:
    return has(module_[id].op, trait::Guest) && needsThread_(id);
  }
}

/// Of a Swizzle or a WholeQuads: whether values keep to quads that are present.
bool AbsentLanes::staysInPresentLanes(Id id) const {
  return hasWholeQuads() &&
         (module_[id].op == Op::WholeQuads || gcn::staysInQuads(module_.literal(id, 1)));
}

/// Whether it can differ between absent lanes though its sources do not.
bool AbsentLanes::differsByLane(Id id) const {
  const Op op = module_[id].op;
  if (!uniformity_.varies(id) && uniformity_.isOpaque(id)) {
    return true;
  }
  if (op == Op::Swizzle || op == Op::WholeQuads) {
    return !staysInPresentLanes(id);
  }
  return op == Op::LaneId || op == Op::WriteLane || (op != Op::Phi && !has(op, trait::Pure));
}

void AbsentLanes::findWhatIsSeenBy(Id reader) {
  const Op op = module_[reader].op;
  const auto operand = [&](u32 index) { return module_.operand(reader, index); };
  if (has(op, trait::Effect) && has(op, trait::PerLane) && !isClear(operand(0))) {
    see(reader, reader);
  }
  switch (op) {
  case Op::ReadLane:
    if (module_.constantBits(operand(1)).value_or(presentLanes_) >= presentLanes_) {
      see(operand(0), reader);
    }
    return;
  case Op::ReadFirstLane:
    if (uniformity_.varies(operand(0)) && uniformity_.bitsDiffer(operand(1)) &&
        !isClear(operand(1))) {
      see(operand(0), reader);
      see(operand(1), reader);
    }
    return;
  case Op::Swizzle:
  case Op::WholeQuads:
    if (!staysInPresentLanes(reader) && (op == Op::Swizzle || uniformity_.comesFromLanes(reader))) {
      see(operand(0), reader);
    }
    return;
  case Op::LaneBit:
    return;
  default:
    // Any other use of a mask, as a number or in a vote, shows all its bits.
    if (uniformity_.varies(reader) || !uniformity_.isBitwise(reader)) {
      module_.forEachUse(reader, [&](Id use) {
        if (!uniformity_.varies(use) && uniformity_.comesFromLanes(use)) {
          see(use, reader);
        }
      });
    }
  }
}

void AbsentLanes::see(Id value, Id reader) {
  if (forms_[value] != Form::Zero ||
      !(uniformity_.varies(value) || uniformity_.bitsDiffer(value)) || isClear(value) ||
      (value == reader && isInert(value))) {
    return;
  }
  observer_ = observer_ == Id::None ? reader : observer_;
  if (!isInert(value)) {
    forms_[value] = differsByLane(value) ? Form::Each : Form::Shared;
    worklist_.push_back(value);
  }
}

void AbsentLanes::findForms(const Function& lifted) {
  for (bool changed = true; changed;) {
    changed = false;
    forEachInstruction(lifted, [&](Id id) {
      if (forms_[id] == Form::Shared) {
        forEachSource(id, [&](Id source) { forms_[id] = std::max(forms_[id], forms_[source]); });
        changed |= forms_[id] == Form::Each;
      }
    });
  }
}

} // namespace gcnspv
