#include "transform/lower/buffer/storage.hpp"

#include "transform/lower/buffer/atomics.hpp"

namespace gcnspv::lower {

using namespace ir;

Value Location::firstWord() const {
  if (counting == Counting::Words) {
    return address + extraWords;
  }
  return address.constant() == 0 ? extraWords : (address >> 2) + extraWords;
}

std::pair<Value, u32> splitNearSum(Value sum, u32 unitBytes) {
  const u64 added = sum.op() == Op::IAdd ? sum.operand(1).constant().value_or(0) : 0;
  return added != 0 && added < longestReach / unitBytes
             ? std::pair(sum.operand(0), static_cast<u32>(added))
             : std::pair(sum, 0U);
}

Region Storage::addBuffer(bool holdsGuestMemory) {
  Buffer& buffer = buffers_.emplace_back();
  buffer.binding.binding = pass.interface.takeBinding();
  buffer.holdsGuestMemory = holdsGuestMemory;
  return {.space = Space::Buffer, .buffer = static_cast<u32>(buffers_.size() - 1)};
}

void Storage::makeCoherent(Region region) {
  if (region.space == Space::Buffer) {
    buffers_[region.buffer].coherent = true;
  }
}

void Storage::noteRead(Region region) {
  if (region.space == Space::Buffer) {
    buffers_[region.buffer].binding.read = true;
  }
}

void Storage::noteWrite(Region region) {
  if (region.space == Space::Buffer) {
    buffers_[region.buffer].binding.written = true;
    writesGuestMemory_ |= buffers_[region.buffer].holdsGuestMemory;
  } else if (region.space == Space::Guest) {
    writesGuestMemory_ = pass.reflection.writesThroughPageTable = true;
  }
}

Id Storage::unitType(u32 bytes) {
  if (bytes >= 4) {
    return bytes == 4 ? type::U32 : type::U64;
  }
  if (bytes == 1) {
    pass.interface.requireExtension("SPV_KHR_8bit_storage");
  }
  pass.interface.require(bytes == 1 ? SpvCapabilityStorageBuffer8BitAccess
                                    : SpvCapabilityStorageBuffer16BitAccess);
  return pass.module.intern(Op::TypeInt, Id::None, {Literal(8 * bytes), Literal(0)});
}

Id Storage::blockOf(u32 bytes) {
  Interface& interface = pass.interface;
  if (bytes != 1) {
    return bytes == 4 ? interface.blockOfWords() : interface.blockOfUnits(unitType(bytes), bytes);
  }
  // An index has a sign, so one alone would not reach the bytes past 2 GiB.
  const Id bytesOfWord = pass.module.declare(Section::Globals, Op::TypeArray, Id::None,
                                             {unitType(1), builder.word(4)});
  interface.decorate(bytesOfWord, SpvDecorationArrayStride, 1);
  return interface.blockOfUnits(bytesOfWord, 4);
}

Id Storage::viewOf(Region region, u32 bytes) {
  Buffer& buffer = buffers_[region.buffer];
  Id& view = buffer.views[std::countr_zero(bytes)];
  if (view == Id::None) {
    Interface& interface = pass.interface;
    view = interface.variable(SpvStorageClassStorageBuffer, blockOf(bytes));
    interface.bindAt(view, buffer.binding.binding);
  }
  return view;
}

bool Storage::isReadAsTexels(Region region) const {
  return pass.options.prefersTexelBuffers(pass.shader.stage) && !use.writesBuffers &&
         region.space == Space::Buffer && buffers_[region.buffer].holdsGuestMemory;
}

Value Storage::fetchTexel(const Location& location) {
  Interface& interface = pass.interface;
  Buffer& buffer = buffers_[location.region.buffer];
  if (!std::exchange(buffer.binding.asTexels, true)) {
    buffer.texels = interface.variable(SpvStorageClassUniformConstant, interface.texelsOfWords());
    interface.bindAt(buffer.texels, buffer.binding.binding);
  }
  const Value index = location.firstWord();
  const Value image = builder.emit(Op::Load, interface.texelsOfWords(), {buffer.texels});
  return builder.emit(Op::ImageFetch, pass.module.vectorType(type::U32, 4), {image, index})
      .component(0);
}

Value Storage::pointerInto(const Location& location, u32 bytes) {
  const Region& region = location.region;
  const auto firstUnit = [&] {
    const Value first = location.address >> std::countr_zero(bytes);
    return first + (bytes == 8 ? location.extraWords >> 1 : location.extraWords * (4 / bytes));
  };
  const Value index = bytes == 4 || bytes == 1 ? location.firstWord() : firstUnit();
  if (region.space != Space::Buffer) {
    return builder.value(pass.interface.element(region.variable, index));
  }
  const Id type = pass.interface.pointerTo(SpvStorageClassStorageBuffer, unitType(bytes));
  OperandList operands{viewOf(region, bytes), builder.word(0), index};
  if (bytes == 1) {
    operands.add(location.address & 3);
  }
  return builder.emitFirst(Op::AccessChain, type, operands);
}

void Storage::addMemoryOperands(OperandList& operands, Region region, u32 bytes,
                                bool isVolatile) const {
  if (region.space != Space::Guest) {
    if (isVolatile) {
      operands.add(Literal(SpvMemoryAccessVolatileMask));
    }
    return;
  }
  // A bare pointer cannot be decorated as coherent, but volatile implies it.
  isVolatile |= use.synchronizesWorkgroups || (use.writesBuffers && use.synchronizesInvocations);
  operands.add(
      Literal(SpvMemoryAccessAlignedMask | (isVolatile ? SpvMemoryAccessVolatileMask : 0)));
  operands.add(Literal(bytes));
}

Location Storage::steeredAway(Location location, Value guard) {
  // Accesses at constant distances share one choice.
  const bool countsBytes = location.counting == Counting::Bytes;
  const auto [start, added] =
      countsBytes ? splitNearSum(location.address, 1) : std::pair(location.address, 0U);
  const bool isShort = added == 0 && location.extraWords.constant().value_or(4) < 4;
  const u32 farAway = !countsBytes ? wellPastAnyBinding / 4
                      : isShort    ? pastAnyBinding
                                   : wellPastAnyBinding;
  location.address = (guard & location.inRange).select(start, farAway) + added;
  location.inRange = guard.builder->boolean(true);
  return location;
}

Value Storage::load(const Location& location, bool isVolatile) {
  const Value zero = builder.word(0);
  if (location.inRange.id == constantFalse) {
    return zero;
  }
  noteRead(location.region);
  if (isReadAsTexels(location.region)) {
    return location.inRange.select(fetchTexel(location), zero);
  }
  const auto loadFrom = [&](Value pointer) {
    OperandList operands{pointer};
    addMemoryOperands(operands, location.region, 4, isVolatile);
    return builder.emit(Op::Load, type::U32, operands);
  };
  if (location.region.space == Space::Guest) {
    return withPointer(location, 4, false, location.inRange, zero, loadFrom);
  }
  // Robust access makes any index of a buffer safe; other arrays have no such net.
  Location safe = location;
  if (location.region.space != Space::Buffer && location.inRange.id != constantTrue) {
    const u32 size = location.region.bytes;
    safe.address = std::has_single_bit(size) ? location.address & (size - 1)
                                             : location.inRange.select(location.address, 0);
  }
  const Value word = loadFrom(pointerInto(safe, 4));
  return location.inRange.id == constantTrue ? word : location.inRange.select(word, zero);
}

Value Storage::loadUniform(Region region, u32 word) {
  noteRead(region);
  Buffer& buffer = buffers_[region.buffer];
  if (buffer.uniform == Id::None) {
    buffer.uniform = pass.interface.uniformBuffer(buffer.binding.uniformBytes);
    pass.interface.bindAt(buffer.uniform, buffer.binding.binding);
  }
  return pass.interface.uniformVector(buffer.uniform, word).component(word % 4);
}

Value Storage::loadNarrow(const Location& location, u32 bytes, bool isVolatile) {
  const Value word = load(location, isVolatile);
  return word.bits(firstBitInWord(location.address, bytes), 8 * bytes);
}

void Storage::store(const Location& location, Value unit, u32 bytes) {
  noteWrite(location.region);
  withPointer(location, bytes, true, builder.boolean(true), {}, [&](Value pointer) {
    OperandList operands{pointer, unit};
    addMemoryOperands(operands, location.region, bytes, false);
    builder.emit(Op::Store, Id::None, operands);
    return Value();
  });
}

void Storage::storeNarrow(const Location& location, u32 bytes, Value value) {
  const Space space = location.region.space;
  if (pass.device.narrowStorage && (space == Space::Buffer || space == Space::Guest)) {
    store(location, value.to(Op::UConvert, unitType(bytes)), bytes);
  } else {
    storeBits(location, firstBitInWord(location.address, bytes), builder.word(8 * bytes), value);
  }
}

void Storage::storeBits(const Location& location, Value first, Value count, Value value) {
  const Value mask = (value.like(-1) >> ((value.like(32) - count) & 31)) << first;
  const Value bits = (value << first) & mask;
  applyAtomic(*this, location, builder.boolean(true), {gcn::AtomicOperation::MaskOr, mask, bits});
}

void Storage::storeField(const Location& location, Value first, Value count, Value value) {
  const Value isWhole = count == 32;
  builder.when(isWhole, [&] { store(location, value); });
  builder.when(!isWhole, [&] { storeBits(location, first, count, value); });
}

void Storage::finish() {
  for (const Buffer& buffer : buffers_) {
    const bool hasOtherViews = std::ranges::count(buffer.views, Id::None) < 3;
    for (const Id view : buffer.views) {
      if (view == Id::None) {
        continue;
      }
      // Drivers take NonWritable to mean that the bytes never change, even beside Aliased.
      if (!buffer.binding.written && !buffer.mayOverlapWrite) {
        pass.interface.decorate(view, SpvDecorationNonWritable);
      }
      if (hasOtherViews || (buffer.holdsGuestMemory && writesGuestMemory_)) {
        pass.interface.decorate(view, SpvDecorationAliased);
      }
      if (buffer.coherent) {
        pass.interface.decorate(view, SpvDecorationCoherent);
      }
    }
  }
}

} // namespace gcnspv::lower
