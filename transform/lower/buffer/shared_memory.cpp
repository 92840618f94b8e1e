#include "transform/lower/buffer/shared_memory.hpp"

#include "transform/wave/passes.hpp"

namespace gcnspv::lower {

using namespace ir;

namespace {

constexpr u32 mostLdsBytes = 65536;
constexpr u32 rowBytes = 4 * gcn::waveSize;
constexpr u32 marginBytes = 256;
constexpr u32 marginWords = marginBytes / 4;

u32 ldsBytesOf(const gcn::Shader& shader) {
  using namespace gcn::rsrc2;
  const u32 granules = shader.stage == gcn::Stage::Compute ? shader.readRsrc2(computeLdsSize)
                       : shader.stage == gcn::Stage::Pixel ? shader.readRsrc2(pixelExtraLdsSize)
                                                           : 0;
  return std::min(granules * ldsGranuleBytes, mostLdsBytes);
}

} // namespace

SharedMemory::SharedMemory(Storage& storage)
    : storage_(storage), pass_(storage.pass), addresses_(pass_.module, pass_.shader),
      ldsBytes_(ldsBytesOf(pass_.shader)) {}

void SharedMemory::survey(const gcn::MemoryOperation& operation) {
  if (operation.access.inGds != 0) {
    return;
  }
  hasWideAtomics_ |= operation.isAtomic() && operation.access.bytes == 8;
  if (pass_.shader.stage == gcn::Stage::Pixel) {
    pixelSlots_.add(operation);
  }
  checkedLoads_ += u32{isCheckedAgainstLds(operation)};
}

/// Whether it is a load that may pass the end of LDS, and that M0 does not limit.
bool SharedMemory::isCheckedAgainstLds(const gcn::MemoryOperation& operation) const {
  return !operation.writes && pass_.shader.stage == gcn::Stage::Compute &&
         pass_.module.constantBits(operation.limit()).value_or(0) >= ldsBytes_ &&
         addresses_.intervalOf(operation.address()).highest() >= ldsBytes_;
}

/// A power of two that the workgroup has at least, in invocations.
u32 SharedMemory::clearingThreads() const {
  const WaveLayout& layout = pass_.layout;
  const u32 invocations = layout.model == WaveModel::Folded ? layout.waves * layout.subgroupSize
                                                            : pass_.shader.threadsPerWorkgroup();
  return std::bit_floor(std::min(invocations, marginWords));
}

/// They must save more than it takes to clear them, and leave room for seven in eight workgroups.
bool SharedMemory::takesMargins() const {
  const u32 bytes = ldsBytes_ + 2 * marginBytes;
  const auto workgroupsOf = [](u32 each) { return std::min(mostLdsBytes / each, 16U); };
  return checkedLoads_ > 1 + marginWords / clearingThreads() && !pass_.layout.wavesPartAtBarriers &&
         bytes <= pass_.device.sharedMemoryBytes &&
         8 * workgroupsOf(bytes) >= 7 * workgroupsOf(ldsBytes_);
}

/// Vulkan 1.1 cannot view workgroup memory as both words and double words.
bool SharedMemory::isInBuffer() const {
  const u32 ours = pass_.layout.wavesPartAtBarriers ? oneBarrierBytes : 0;
  return hasWideAtomics_ || ldsBytes_ + ours > pass_.device.sharedMemoryBytes;
}

Value SharedMemory::isInRange(const gcn::MemoryOperation& operation, Value address,
                              u32 size) const {
  Value limit = pass_.builder.value(operation.limit()).apply(Op::GlslUMin, address.like(size));
  // A word's address is checked as it is after rounding down.
  if (operation.access.bytes == 4) {
    limit = (limit + 3) & ~3U;
  }
  if (limit.constant() &&
      addresses_.intervalOf(operation.address()).highest() < *limit.constant()) {
    return pass_.builder.boolean(true);
  }
  return address < limit;
}

Location SharedMemory::locate(const gcn::MemoryOperation& operation) {
  // Words are aligned by being indexed; anything else is rounded down here.
  const u32 unit = std::bit_ceil(u32{operation.access.bytes});
  Value address = pass_.builder.value(operation.address());
  if (unit != 4) {
    address = address & ~(unit - 1);
  }
  if (operation.access.inGds != 0) {
    return inGds(operation, address);
  }
  if (ldsBytes_ == 0) {
    return {
        .address = address, .extraWords = address.like(0), .inRange = pass_.builder.boolean(false)};
  }
  Location location =
      pass_.shader.stage == gcn::Stage::Compute ? inLds(address) : inPrivateLds(operation, address);
  if (hasMargins_ && isCheckedAgainstLds(operation)) {
    return betweenMargins(operation, address);
  }
  location.inRange = isInRange(operation, address, ldsBytes_);
  return location;
}

Region SharedMemory::addCoherentBuffer() {
  const Region region = storage_.addBuffer(false);
  storage_.makeCoherent(region);
  return region;
}

Location SharedMemory::inGds(const gcn::MemoryOperation& operation, Value address) {
  if (!gds_) {
    gds_ = addCoherentBuffer();
    pass_.reflection.gdsBinding = storage_.bindingOf(*gds_).binding;
  }
  pass_.reflection.orderedWorkgroups |= operation.access.ordered != 0;
  return {*gds_, address, address.like(0), isInRange(operation, address, gdsBytes)};
}

Location SharedMemory::inLds(Value address) {
  if (!lds_ && isInBuffer()) {
    lds_ = addCoherentBuffer();
    pass_.reflection.ldsBuffer = {storage_.bindingOf(*lds_).binding, ldsBytes_};
  } else if (!lds_) {
    lds_ = addWorkgroupMemory();
  }
  // Even out of range, an address must not wrap round once the slice's is added.
  return isInBuffer() ? Location{*lds_, address & (mostLdsBytes - 1), firstWordOfSlice()}
                      : Location{*lds_, address, address.like(hasMargins_ ? marginWords : 0)};
}

Region SharedMemory::addWorkgroupMemory() {
  hasMargins_ = takesMargins();
  Interface& interface = pass_.interface;
  const Id words =
      interface.arrayOf(type::U32, ldsBytes_ / 4 + (hasMargins_ ? 2 * marginWords : 0));
  const Region lds = {.space = Space::Workgroup,
                      .variable = interface.variable(SpvStorageClassWorkgroup, words),
                      .bytes = ldsBytes_};
  if (hasMargins_) {
    clearMargins(lds);
  }
  return lds;
}

/// Several invocations may clear one word, so the stores are atomic.
void SharedMemory::clearMargins(Region lds) {
  Builder& builder = pass_.builder;
  const Value invocation = pass_.interface.builtIn(SpvBuiltInLocalInvocationIndex, type::U32);
  builder.inEntryBlock([&] {
    const Value scope = builder.word(SpvScopeWorkgroup);
    const Value zero = builder.word(0);
    const Value own = invocation & (clearingThreads() - 1);
    for (u32 word = 0; word < marginWords; word += clearingThreads()) {
      for (const u32 margin : {0U, marginWords + ldsBytes_ / 4}) {
        const Id pointer = pass_.interface.element(lds.variable, own + (margin + word));
        builder.emit(Op::AtomicStore, Id::None, {pointer, scope, zero, zero});
      }
    }
    const Value semantics =
        builder.word(SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask);
    return builder.emit(Op::ControlBarrier, Id::None, {scope, scope, semantics});
  });
}

/// Needs no check. Loads whose constant offsets lie in one margin's width share a clamp, and stay
/// neighbours for the driver to merge. If their sum wraps round, some read the first margin.
Location SharedMemory::betweenMargins(const gcn::MemoryOperation& operation, Value address) const {
  const u64 added = address.op() == Op::IAdd ? address.operand(1).constant().value_or(1) : 1;
  const u32 unit = std::max(std::bit_ceil(u32{operation.access.bytes}), 4U);
  const bool splits = added % unit == 0;
  const auto inWindow = static_cast<u32>(splits ? added % marginBytes : 0);
  const Value start = (address + (marginBytes - inWindow))
                          .apply(Op::GlslUMin, address.like(ldsBytes_ + marginBytes));
  Location location = {*lds_, start, address.like(inWindow / 4), pass_.builder.boolean(true)};
  if (unit > 4) {
    // The clamp hides from the driver that a wide load is aligned.
    location.address = (start >> std::countr_zero(unit)) * (unit / 4);
    location.counting = Counting::Words;
  }
  return location;
}

Value SharedMemory::firstWordOfSlice() {
  const Id triple = pass_.module.vectorType(type::U32, 3);
  const Value id = pass_.interface.builtIn(SpvBuiltInWorkgroupId, triple);
  const Value count = pass_.interface.builtIn(SpvBuiltInNumWorkgroups, triple);
  return pass_.builder.inEntryBlock([&] {
    Value index = id.component(2);
    for (const u32 axis : {1, 0}) {
      index = index * count.component(axis);
      index = index + id.component(axis);
    }
    return index * (ldsBytes_ / 4);
  });
}

/// Pixels have no workgroup memory in Vulkan, and use LDS only to spill registers.
Location SharedMemory::inPrivateLds(const gcn::MemoryOperation& operation, Value address) {
  if (storage_.use.writesShared && !pixelSlots_.keepsToOwnSlots(operation)) {
    unsupported(pass_.builder,
                "a pixel cannot read what another wrote to LDS, and this address is not "
                "plainly its own");
  }
  const bool isDense = pixelSlots_.areColumnsOfWords();
  if (!privateLds_) {
    privateLds_.emplace(pass_, ldsBytes_ / (isDense ? rowBytes : 4));
  }
  return {privateLds_->regionFor(operation), isDense ? address >> 6 : address, address.like(0)};
}

} // namespace gcnspv::lower
