#include "transform/lower/memory/barriers.hpp"

namespace gcnspv::lower {

using namespace ir;

void Barriers::synchronizeWorkgroup() {
  emitBarrier(SpvScopeWorkgroup);
}

void Barriers::invalidateCache() {
  if (context_.options.device.avoidDeviceBarriers) {
    return;
  }
  Builder& builder = context_.builder;
  const Value scope = builder.word(SpvScopeDevice);
  const Value semantics =
      builder.word(SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask);
  builder.emit(Op::MemoryBarrier, Id::None, {scope, semantics});
}

void Barriers::keepWaveOrder(const gcn::MemoryOperation& operation, Space space) {
  if (context_.layout.model != WaveModel::Folded || context_.copy != 0 || space == Space::Private) {
    return;
  }
  if (std::exchange(block_, context_.liftedBlock) != context_.liftedBlock) {
    shared_ = {true, use_.writesShared};
    buffers_ = {true, use_.writesBuffers};
  }
  Traffic& traffic = gcn::isSharedOperation(operation.op) ? shared_ : buffers_;
  if (traffic.writes || (traffic.reads && operation.writes)) {
    emitBarrier(SpvScopeSubgroup);
  }
  (operation.writes ? traffic.writes : traffic.reads) = true;
}

void Barriers::emitBarrier(SpvScope scope) {
  u32 semantics = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
  if (use_.writesBuffers || use_.sharesThroughBuffer) {
    semantics |= SpvMemorySemanticsUniformMemoryMask;
  }
  if (use_.writesImages) {
    semantics |= SpvMemorySemanticsImageMemoryMask;
  }
  Builder& builder = context_.builder;
  const Value among = builder.word(scope);
  if (scope == SpvScopeSubgroup && context_.options.device.avoidSubgroupBarriers) {
    builder.emit(Op::MemoryBarrier, Id::None, {among, builder.word(semantics)});
  } else {
    builder.emit(Op::ControlBarrier, Id::None, {among, among, builder.word(semantics)});
  }
  block_ = context_.liftedBlock;
  shared_ = buffers_ = {};
}

} // namespace gcnspv::lower
