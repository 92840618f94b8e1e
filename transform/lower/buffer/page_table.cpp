#include "transform/lower/buffer/storage.hpp"

// The part of Storage that turns guest addresses into device addresses.

namespace gcnspv::lower {

using namespace ir;

Storage::Page Storage::findPage(const Location& location) {
  using namespace page_table;
  if (!pageTable_) {
    needFeature(pass.builder, pass.device.bufferDeviceAddress, "bufferDeviceAddress");
    needFeature(pass.builder, pass.device.int64, "shaderInt64");
    pass.interface.require(SpvCapabilityPhysicalStorageBufferAddresses);
    pass.interface.requireExtension("SPV_KHR_physical_storage_buffer");
    pageTable_ = addBuffer(false);
    pass.reflection.pageTableBinding = bindingOf(*pageTable_).binding;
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
  const Value leafNumber = upperPart | low >> leafSpanBits;
  const Value leaf = entry(leafNumber);
  const Value numberInLeaf = low.bits(pageBits, leafBits);
  const Value slot = leaf + (numberInLeaf << 1);
  const Value pageLow = entry(slot);
  const Value pageHigh = entry(slot + 1);
  const bool reports = pass.options.reportsPages;
  return {((reports ? pageLow & ~page_report::absentPage : pageLow) | pageHigh) != 0,
          pack64(pageLow, pageHigh),
          low & ((1U << pageBits) - 1),
          reports ? (pageLow | pageHigh) == 0 : Value(),
          leafNumber,
          numberInLeaf};
}

void Storage::report(const Page& page, Value condition, bool writes) {
  using namespace page_report;
  if (!pass.options.reportsPages) {
    return;
  }
  if (!pageReport_) {
    pageReport_ = addBuffer(false);
    noteWrite(*pageReport_);
    pass.reflection.pageReportBinding = bindingOf(*pageReport_).binding;
  }
  const Value zero = builder.word(0);
  const Value scope = builder.word(SpvScopeDevice);
  builder.when(condition & (writes ? page.isMapped | page.isMissed : page.isMissed), [&] {
    const Value kind =
        writes ? page.isMapped.select(zero.like(written), missed) : zero.like(missed);
    const Value mark = kind << ((page.numberInLeaf & 15) << 1);
    const Value firstOfLeaf = page.leafNumber * wordsPerLeaf + summaryWords;
    const Value marks =
        pointerInto({*pageReport_, zero, firstOfLeaf + (page.numberInLeaf >> 4)}, 4);
    // All but the first to come to a page only read, and so do not contend for the word.
    const Value old = builder.emit(Op::AtomicLoad, type::U32, {marks, scope, zero});
    builder.when((old & mark) == 0, [&] {
      builder.emit(Op::AtomicOr, type::U32, {marks, scope, zero, mark});
      const Value summary = pointerInto({*pageReport_, zero, page.leafNumber >> 5}, 4);
      builder.emit(Op::AtomicOr, type::U32,
                   {summary, scope, zero, zero.like(1) << (page.leafNumber & 31)});
      const Value anyMiss = pointerInto({*pageReport_, zero, zero.like(anyMissWord)}, 4);
      builder.emit(Op::AtomicOr, type::U32, {anyMiss, scope, zero, kind & missed});
    });
  });
}

Value Storage::pointerInto(const Page& page, u32 bytes) {
  const Value offset = page.offset & (0 - bytes);
  const Id type = pass.interface.pointerTo(SpvStorageClassPhysicalStorageBuffer, unitType(bytes));
  return (page.deviceAddress + widen(offset)).to(Op::ConvertUToPtr, type);
}

Value Storage::loadFromPage(const Page& page, u32 words, Value condition, bool isVolatile) {
  report(page, condition, false);
  const Value unmapped = splat(builder.word(0), words);
  return builder.when(condition & page.isMapped, unmapped, [&] {
    const Id type = pass.interface.pointerTo(SpvStorageClassPhysicalStorageBuffer, unmapped.type());
    OperandList operands{(page.deviceAddress + widen(page.offset)).to(Op::ConvertUToPtr, type)};
    addMemoryOperands(operands, {}, 4, isVolatile);
    return builder.emit(Op::Load, unmapped.type(), operands);
  });
}

// The rare load that crosses into the next page reads the last words of the one and the first of
// the other, and picks its own from those.
Value Storage::loadTogether(const Location& first, u32 words, bool isVolatile) {
  if (first.inRange.id == constantFalse) {
    return splat(builder.word(0), words);
  }
  Page page = findPage(first);
  const Value offset = page.offset & ~3U;
  const u32 lastStart = (1U << page_table::pageBits) - 4 * words;
  page.offset = offset.apply(Op::GlslUMin, offset.like(lastStart));
  const Value head = loadFromPage(page, words, first.inRange, isVolatile);
  return builder.when(offset > lastStart, head, [&] {
    Location last = first;
    last.extraWords = first.extraWords + (words - 1);
    Page next = findPage(last);
    next.offset = offset.like(0);
    const Value tail = loadFromPage(next, words, first.inRange, isVolatile);
    const auto wordAt = [&](u32 index) {
      return (index < words ? head : tail).component(index % words);
    };
    std::array<Value, 4> picked;
    for (u32 i = 0; i < words; ++i) {
      picked[i] = wordAt(i + 1);
      for (u32 skipped = 2; skipped < words; ++skipped) {
        picked[i] = (offset == lastStart + 4 * skipped).select(wordAt(i + skipped), picked[i]);
      }
    }
    return builder.vector(std::span(picked).first(words));
  });
}

} // namespace gcnspv::lower
