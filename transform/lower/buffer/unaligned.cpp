#include "transform/lower/buffer/unaligned.hpp"

namespace gcnspv::lower {

using namespace ir;

namespace {

Location wordAfter(Location location) {
  location.extraWords = location.extraWords + 1;
  return location;
}

/// Where in its word each short or word of an untyped access starts, and its width.
std::pair<Value, Value> bitsOfEachPiece(const gcn::MemoryOperation& operation,
                                        const BufferAddress& address) {
  const Value byte = address.first().address;
  const Value size = byte.like(std::min<u32>(operation.access.bytes, 4));
  return {(byte & (byte.like(4) - address.alignmentFor(size))) << 3, size << 3};
}

} // namespace

Value loadStraddling(Storage& storage, const Location& location, Value first, Value count,
                     bool isVolatile) {
  // Unless it is needed, the next word must not count as a missed page.
  Location next = wordAfter(location);
  next.inRange = next.inRange & (first + count > 32);
  const Value low = storage.load(location, isVolatile) >> first;
  return low | storage.load(next, isVolatile) << ((first.like(32) - first) & 31);
}

void storeStraddling(Storage& storage, const Location& location, Value first, Value count,
                     Value value) {
  const Value room = first.like(32) - first;
  storage.storeField(location, first, count.apply(Op::GlslUMin, room), value);
  storage.builder.when(count > room, [&] {
    storage.storeBits(wordAfter(location), first.like(0), count - room, value >> room);
  });
}

Value loadUnaligned(Storage& storage, const gcn::MemoryOperation& operation,
                    const BufferAddress& address) {
  const gcn::MemoryAccess access = operation.access;
  const auto [first, count] = bitsOfEachPiece(operation, address);
  std::array<Value, 4> words;
  for (u32 i = 0; i < access.words(); ++i) {
    words[i] = loadStraddling(storage, address.checkedWord(i), first, count, access.coherent != 0);
  }
  return access.bytes == 2 ? words[0] & 0xffff
                           : storage.builder.vector(std::span(words).first(access.words()));
}

void storeUnaligned(Storage& storage, const gcn::MemoryOperation& operation,
                    const BufferAddress& address) {
  const std::pair bits = bitsOfEachPiece(operation, address);
  for (u32 i = 0; i < operation.access.words(); ++i) {
    const Location word = address.checkedWord(i);
    storage.builder.when(word.inRange, [&] {
      storeStraddling(storage, word, bits.first, bits.second,
                      storage.builder.value(operation.data(i)));
    });
  }
}

} // namespace gcnspv::lower
