#include "transform/lower/buffer/scratch.hpp"

namespace gcnspv::lower {

using namespace ir;
using Descriptor = gcn::BufferDescriptor;

namespace {

/// A scalar offset counts the bytes of all 64 lanes.
constexpr u32 laneBits = 6;
constexpr u32 indexStrideOf64 = 3;
constexpr u32 assumedBytes = 4096;
/// Where no register gives the size, an offset that may reach further counts as without bound.
constexpr u32 farthestBound = 8192;

/// Larger private arrays take drivers very long to compile, and lavapipe keeps them on the stack.
u32 mostBytesOfLane(const WaveLayout& layout) {
  constexpr u32 mostOfInvocation = 65536;
  return std::max(mostOfInvocation / layout.copies, farthestBound);
}

bool isTyped(const gcn::MemoryOperation& operation) {
  return operation.access.formatSource() != gcn::FormatSource::None;
}

/// A typed access needs only its first byte to be in range, and the array has room for the rest.
u32 checkedBytes(const gcn::MemoryOperation& operation) {
  return isTyped(operation) ? 1 : operation.access.bytes;
}

} // namespace

Scratch::Scratch(MemoryPass& pass)
    : pass_(pass), accesses_(pass.module, pass.builder.function, pass.shader),
      addresses_(pass.module, pass.shader) {}

u64 Scratch::reachOf(const gcn::MemoryOperation& operation) const {
  return addresses_.intervalOf(operation.offset()).highest() +
         (addresses_.intervalOf(operation.scalarOffset()).highest() >> laneBits) +
         checkedBytes(operation);
}

void Scratch::survey(const gcn::MemoryOperation& operation) {
  const u64 reach = reachOf(operation);
  const StridedInterval rows = addresses_.intervalOf(operation.scalarOffset());
  const u64 least = addresses_.intervalOf(operation.offset()).lowest() +
                    (rows.lowest() >> laneBits) + checkedBytes(operation);
  bytes_ = std::max(bytes_, reach);
  knownBytes_ = std::max(knownBytes_, reach <= farthestBound ? reach : least);
  spareWords_ = isTyped(operation) ? 4 : spareWords_;
}

void Scratch::allocate() {
  const gcn::Shader& shader = pass_.shader;
  const u32& size = shader.stage == gcn::Stage::Compute ? shader.registers.computeTmpringSize
                                                        : shader.registers.spiTmpringSize;
  const u32 kibibytes = shader.read(size, gcn::tmpring::waveKibibytes);
  if (kibibytes != 0) {
    bytes_ = std::min<u64>(bytes_, kibibytes * 1024 >> laneBits);
  } else if (bytes_ > farthestBound) {
    pass_.reflection.assume(
        "an offset without bound stays within 4 KiB of a lane's scratch memory");
    bytes_ = std::max<u64>(knownBytes_, assumedBytes);
  }
  if (const u32 mostBytes = mostBytesOfLane(pass_.layout); bytes_ > mostBytes) {
    failAt(pass_.module.guestAddress(pass_.builder.origin), ErrorCode::Limit,
           "a lane may reach {} bytes of scratch memory, and at most {} are supported", bytes_,
           mostBytes);
  }
  const u32 words = divideRoundingUp(static_cast<u32>(bytes_), 4);
  bytes_ = 4 * u64{words};
  array_.emplace(pass_, words + spareWords_);
}

void Scratch::checkLayout(const gcn::MemoryOperation& operation) {
  const Id descriptor = operation.descriptor();
  if (operation.access.absolute != 0 || operation.access.indexed != 0) {
    unsupported(pass_.builder, "scratch memory is supported only by offset");
  }
  const auto check = [&](gcn::DescriptorField field, u32 expected) {
    const auto known = pass_.specialize(descriptor, field);
    if (!known) {
      pass_.reflection.assume("the scratch descriptor interleaves 64 lanes");
    } else if (*known != expected) {
      unsupported(pass_.builder, "the scratch descriptor does not interleave 64 lanes");
    }
  };
  check(Descriptor::addThreadId, 1);
  check(Descriptor::swizzleEnable, 1);
  check(Descriptor::indexStride, indexStrideOf64);

  const Id base = pass_.module.operand(descriptor, 0);
  const Id earlier = std::exchange(base_, base);
  ResourceTracer& tracer = pass_.tracer;
  if (earlier != Id::None && earlier != base &&
      (tracer.trace(base) == ResourcePlan::Node::None ||
       tracer.trace(base) != tracer.trace(earlier))) {
    unsupported(pass_.builder, "scratch memory is reached from more than one base address");
  }
}

Location Scratch::locate(const gcn::MemoryOperation& operation) {
  checkLayout(operation);
  if (!array_) {
    allocate();
  }
  Builder& builder = pass_.builder;
  const Value rows = pass_.builder.value(operation.scalarOffset()) >> laneBits;
  const Value address = pass_.builder.value(operation.offset()) + rows;
  const u32 bytes = checkedBytes(operation);
  const u64 lastStart = bytes_ - std::min<u64>(bytes, bytes_);
  const Value inRange = bytes > bytes_                 ? builder.boolean(false)
                        : reachOf(operation) <= bytes_ ? builder.boolean(true)
                                                       : address <= lastStart;
  return {array_->regionFor(operation), address, builder.word(0), inRange};
}

} // namespace gcnspv::lower
