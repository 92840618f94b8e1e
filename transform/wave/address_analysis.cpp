#include "transform/wave/address_analysis.hpp"

#include "gcn/guest_operations.hpp"

namespace gcnspv {
namespace {

using namespace ir;
using gcn::SystemValue;

std::array<u32, 3> threadsOf(const gcn::Shader& shader) {
  if (shader.stage != gcn::Stage::Compute) {
    return {gcn::waveSize, 1, 1};
  }
  return {shader.threadsAlong(0), shader.threadsAlong(1), shader.threadsAlong(2)};
}

bool isInput(const Module& module, Id value, Op op, SystemValue which) {
  return module[value].op == op && module.literal(value, 0) == indexOf(which);
}

} // namespace

AddressAnalysis::AddressAnalysis(const Module& module, const gcn::Shader& shader)
    : AffineAnalysis(module), threads(threadsOf(shader)) {}

StridedInterval AddressAnalysis::intervalOfInput(Id value) const {
  if (isInput(module_, value, Op::LaneInput, SystemValue::ThreadId)) {
    return StridedInterval::upTo(threads[module_.literal(value, 1)] - 1);
  }
  if (isInput(module_, value, Op::WaveInput, SystemValue::ScratchOffset)) {
    return StridedInterval::of(0);
  }
  return module_[value].op == Op::LaneId ? StridedInterval::upTo(gcn::waveSize - 1)
                                         : StridedInterval{};
}

std::optional<AffineForm> AddressAnalysis::formOfInput(Id value) const {
  if (isInput(module_, value, Op::LaneInput, SystemValue::ThreadId)) {
    return AffineForm::ofThreadId(module_.literal(value, 1));
  }
  if (module_[value].op != Op::LaneId) {
    return std::nullopt;
  }
  const auto [x, y, z] = threads;
  AffineForm lane{.perThread = {1, y > 1 ? x : 0, z > 1 ? x * y : 0}};
  if (x * y * z > gcn::waveSize) {
    lane.terms[0] = {waveNumber, 0 - gcn::waveSize};
  }
  return lane;
}

std::optional<AffineForm> AddressAnalysis::formOfSum(std::initializer_list<Id> values) const {
  std::optional<AffineForm> sum(std::in_place);
  for (const Id value : values) {
    if (sum && value != Id::None && module_.constantBits(value) != 0) {
      sum = sum->plus(formOf(value));
    }
  }
  return sum;
}

std::optional<AffineForm> AddressAnalysis::formOfTexel(std::span<const Id> coordinates) const {
  std::optional<AffineForm> sum(std::in_place);
  for (u32 axis = 0; sum && axis < coordinates.size(); ++axis) {
    sum = sum->plus(formOf(coordinates[axis]), texelPitches[axis]);
  }
  return sum;
}

ThreadLimit AddressAnalysis::threadLimitUnder(Id guard, u32 depth) const {
  if (depth == 0) {
    return {};
  }
  const auto operand = [&](u32 i) { return module_.operand(guard, i); };
  switch (module_[guard].op) {
  case Op::LaneBit:
  case Op::Ballot:
    return threadLimitUnder(operand(0), depth - 1);
  case Op::BitwiseAnd:
  case Op::LogicalAnd:
    return std::ranges::min(threadLimitUnder(operand(0), depth - 1),
                            threadLimitUnder(operand(1), depth - 1), {}, &ThreadLimit::number);
  case Op::ULessThan:
    return threadLimitBelow(operand(0), operand(1), 0);
  case Op::UGreaterThan:
    return threadLimitBelow(operand(1), operand(0), 0);
  case Op::IEqual:
  case Op::ULessThanEqual:
    return threadLimitBelow(operand(0), operand(1), 1);
  default:
    return {};
  }
}

ThreadLimit AddressAnalysis::threadLimitBelow(Id lesser, Id greater, u32 slack) const {
  if (!isInput(module_, lesser, Op::LaneInput, SystemValue::ThreadId) ||
      module_.literal(lesser, 1) != 0) {
    return {};
  }
  const u64 number =
      std::clamp<u64>(intervalOf(greater).highest() + slack, 1, ThreadLimit{}.number);
  return {static_cast<u32>(number), slack == 0 ? greater : Id::None};
}

} // namespace gcnspv
