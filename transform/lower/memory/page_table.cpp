#include "transform/lower/memory/storage.hpp"

// The part of Storage that turns guest addresses into device addresses.

namespace gcnspv::lower {

using namespace ir;

Storage::Page Storage::findPage(const Location& location) {
  using namespace page_table;
  if (!pageTable_) {
    context.needFeature(context.options.device.bufferDeviceAddress, "bufferDeviceAddress");
    context.needFeature(context.options.device.int64, "shaderInt64");
    context.interface.usePhysicalAddresses();
    pageTable_ = addBuffer(false);
    context.reflection.pageTableBinding = bindingOf(*pageTable_).binding;
  }
  const auto entry = [&](Value index) {
    const Value pointer = pointerInto({*pageTable_, builder.word(0), index}, 4);
    return builder.emitInvariant(Op::Load, type::U32, {pointer});
  };

  const Value low = location.address + location.extraWords * 4;
  const Value high = low.is(location.address)
                         ? location.addressHigh
                         : location.addressHigh + asWord(low < location.address);
  constexpr u32 leafSpanBits = pageBits + leafBits;
  const Value upperPart = (high & (gcn::addressMask >> 32)) << (32 - leafSpanBits);
  const Value leaf = entry(upperPart | low >> leafSpanBits);
  const Value slot = leaf + (low.bits(pageBits, leafBits) << 1);
  const Value pageLow = entry(slot);
  const Value pageHigh = entry(slot + 1);
  return {(pageLow | pageHigh) != 0, pack64(pageLow, pageHigh), low};
}

Value Storage::pointerInto(const Page& page, u32 bytes) {
  const Value offset = page.guestAddress & ((1U << page_table::pageBits) - bytes);
  const Id type =
      context.interface.pointerTo(SpvStorageClassPhysicalStorageBuffer, unitType(bytes));
  return (page.deviceAddress + widen(offset)).to(Op::ConvertUToPtr, type);
}

} // namespace gcnspv::lower
