// The packets that move data, signal, wait and report counters.
#include "command_processor.hpp"
#include "packets.hpp"

#include <chrono>

namespace pm4 {
namespace {

/// As COPY_DATA and WRITE_DATA number sources and targets.
enum Place : uint8_t {
  InRegister = 0,
  MemoryInOrder = 1,
  MemoryThroughL2 = 2,
  Memory = 5,
  Immediate = 5, ///< For a source.
  Clock = 9,
};

bool isMemoryTarget(uint32_t place) {
  return place == MemoryInOrder || place == MemoryThroughL2 || place == Memory;
}

/// Of the 27 MHz reference clock.
std::vector<uint32_t> clockWords() {
  using Ticks = std::chrono::duration<uint64_t, std::ratio<1, 27'000'000>>;
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  const uint64_t ticks = std::chrono::duration_cast<Ticks>(now).count();
  return {static_cast<uint32_t>(ticks), static_cast<uint32_t>(ticks >> 32)};
}

} // namespace

void CommandProcessor::copyOrFill(Words body) {
  enum DmaPlace : uint8_t { Address, Gds, Data, AddressThroughL2 };
  requireWords(body, 6);
  const uint32_t source = field(body[0], 29, 2);
  const uint32_t target = field(body[0], 20, 2);
  const uint32_t registerSpacesAndFixedAddresses = field(body[5], 26, 4);
  requireModelled(source != Gds && (target == Address || target == AddressThroughL2) &&
                      registerSpacesAndFixedAddresses == 0,
                  "DMA other than in memory");
  const uint32_t byteCount = field(body[5], 0, 21);
  const bool isPrefetch = source != Data && addressAt(body, 1) == addressAt(body, 3);
  if (isPrefetch || byteCount == 0) {
    return;
  }
  std::vector<uint32_t> words((byteCount + 3) / 4, body[1]);
  const auto bytes = std::as_writable_bytes(std::span(words)).first(byteCount);
  if (source != Data) {
    engine_.read(addressAt(body, 1), bytes);
  }
  engine_.write(addressAt(body, 3), bytes);
}

void CommandProcessor::copyData(Words body) {
  requireWords(body, 5);
  const uint32_t source = field(body[0], 0, 4);
  const uint32_t target = field(body[0], 8, 4);
  const size_t wordCount = flag(body[0], 16) ? 2 : 1;
  std::vector<uint32_t> words = {body[1], body[2]};
  if (source == MemoryInOrder || source == MemoryThroughL2) {
    words = load(addressAt(body, 1), wordCount);
  } else if (source == Clock) {
    words = clockWords();
  } else {
    requireModelled(source == Immediate, "COPY_DATA from source ", source);
  }
  words.resize(wordCount);
  if (target == InRegister) {
    return setRegisters(body[3], words);
  }
  requireModelled(isMemoryTarget(target), "COPY_DATA to target ", target);
  engine_.write(addressAt(body, 3), std::as_bytes(std::span(words)));
}

void CommandProcessor::writeData(Words body) {
  requireWords(body, 4);
  requireModelled(isMemoryTarget(field(body[0], 8, 4)) && !flag(body[0], 16),
                  "WRITE_DATA other than to consecutive words of memory");
  engine_.write(addressAt(body, 1), std::as_bytes(body.subspan(3)));
}

/// All earlier work is done, so what does not hold now never will.
void CommandProcessor::wait(Words body) {
  requireWords(body, 5);
  if (!flag(body[0], 4)) {
    return requireModelled(body[1] == CP_STRMOUT_CNTL, "a wait for register ", hex(body[1]));
  }
  const uint32_t value = load(addressAt(body, 1), 1)[0] & body[4];
  const uint32_t wanted = body[3];
  const std::array holds = {
      true,
      value<wanted, value <= wanted, value == wanted, value != wanted, value >= wanted, value>
          wanted,
      false};
  requireModelled(holds[field(body[0], 0, 3)], "a wait for another queue, at ",
                  hex(addressAt(body, 1)));
}

void CommandProcessor::writeEvent(Words body) {
  enum Event : uint8_t { SAMPLE_STREAMOUTSTATS3 = 3, ZPASS_DONE = 21, SAMPLE_STREAMOUTSTATS = 32 };
  if (body.size() == 1) {
    return; // A flush, or a wait for earlier work.
  }
  const auto report = [&](uint64_t offset, uint64_t count) {
    const uint64_t marked = count | uint64_t{1} << 63; // The guest waits for this bit.
    engine_.write(addressAt(body, 1) + offset, std::as_bytes(std::span(&marked, 1)));
  };
  const uint32_t event = field(body[0], 0, 6);
  if (event == ZPASS_DONE) {
    // Each render back end has a slot, and the guest adds them up.
    constexpr uint64_t bonaireBackEnds = 4;
    for (uint64_t backEnd = 0; backEnd < bonaireBackEnds; ++backEnd) {
      report(16 * backEnd, backEnd == 0 ? totals_.samplesPassed : 0);
    }
    return;
  }
  requireModelled(event == SAMPLE_STREAMOUTSTATS || (event != 0 && event <= SAMPLE_STREAMOUTSTATS3),
                  "event ", event, ", which writes counters to memory,");
  const Counts::Stream& stream = totals_.streams[event == SAMPLE_STREAMOUTSTATS ? 0 : event];
  report(0, stream.primitivesNeeded);
  report(8, stream.primitivesWritten);
}

void CommandProcessor::signal(uint64_t address, uint32_t selectors, Words data) {
  enum Kind : uint8_t { Nothing, OneWord, TwoWords, Timestamp };
  const uint32_t kind = field(selectors, 29, 3);
  requireModelled(kind <= Timestamp, "an end-of-pipe event with DATA_SEL ", kind);
  if (kind != Nothing) {
    const std::vector time = clockWords();
    engine_.write(address, std::as_bytes(kind == Timestamp ? Words(time) : data.first(kind)));
  }
}

/// The register counts words, and memory holds the count of bytes.
void CommandProcessor::updateStreamOut(Words body) {
  enum Source : uint8_t { FromPacket, FromFilledSize, FromMemory };
  requireWords(body, 5);
  const uint32_t offset = VGT_STRMOUT_BUFFER_OFFSET_0 + streamOutStride * field(body[0], 8, 2);
  if (const bool storesFilledSize = flag(body[0], 0); storesFilledSize) {
    const uint32_t bytes = 4 * registers_[offset];
    engine_.write(addressAt(body, 1), std::as_bytes(std::span(&bytes, 1)));
  }
  if (const uint32_t source = field(body[0], 1, 2); source == FromPacket) {
    setRegister(offset, body[3]);
  } else if (source == FromMemory) {
    setRegister(offset, load(addressAt(body, 3), 1)[0] / 4);
  }
}

} // namespace pm4
