// The packets that launch dispatches and draws.
#include "command_processor.hpp"
#include "packets.hpp"

#include <algorithm>

namespace pm4 {

/// The packet says where each axis ends. The last workgroup of an axis may be smaller, so there are
/// up to eight boxes of workgroups, each of one size.
void CommandProcessor::dispatch(Words ends, uint32_t initiator) {
  const bool hasPartialGroups = flag(initiator, 1);
  const bool startsAtZero = flag(initiator, 2);
  std::array<uint32_t, 3> sizes{};
  std::copy_n(&registers_[COMPUTE_NUM_THREAD_X], 3, sizes.begin());
  for (uint32_t box = 0; box < (hasPartialGroups ? 8U : 1U); ++box) {
    Dispatch part{};
    std::array<uint32_t, 3> partSizes{};
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const uint32_t full = field(sizes[axis], 0, 16);
      const uint32_t partial = field(sizes[axis], 16, 16);
      const uint32_t end = ends[axis];
      const uint32_t start = std::min(startsAtZero ? 0 : registers_[COMPUTE_START_X + axis], end);
      const bool endsShort = hasPartialGroups && partial != 0 && partial != full && start < end;
      const uint32_t endOfFull = endsShort ? end - 1 : end;
      const bool isLast = flag(box, axis);
      part.first[axis] = isLast ? endOfFull : start;
      part.counts[axis] = isLast ? end - endOfFull : endOfFull - start;
      partSizes[axis] = isLast ? partial : full;
    }
    if (std::ranges::count(part.counts, 0U) == 0) {
      engine_.setRegisters(COMPUTE_NUM_THREAD_X, partSizes);
      engine_.dispatch(registers_, part);
    }
  }
}

void CommandProcessor::drawAuto(Words body) {
  requireWords(body, 2);
  uint32_t count = body[0];
  if (const bool drawsStreamedOut = flag(body[1], 6); drawsStreamedOut) {
    const uint32_t filled = registers_[VGT_STRMOUT_DRAW_OPAQUE_BUFFER_FILLED_SIZE];
    const uint32_t bytes = filled - std::min(filled, registers_[VGT_STRMOUT_DRAW_OPAQUE_OFFSET]);
    const uint32_t stride = 4 * field(registers_[VGT_STRMOUT_DRAW_OPAQUE_VERTEX_STRIDE], 0, 9);
    count = stride != 0 ? bytes / stride : 0;
  }
  draw({.count = count});
}

void CommandProcessor::drawIndexed(uint64_t address, uint32_t available, uint32_t first,
                                   uint32_t count) {
  requireModelled(uint64_t{first} + count <= available, "a draw past the end of its indices");
  const uint32_t indexBytes = flag(registers_[VGT_INDEX_TYPE], 0) ? 4 : 2;
  draw({.count = count,
        .indexBytes = indexBytes,
        .indexAddress = address + uint64_t{first} * indexBytes});
}

/// As on the hardware, the arguments are read here, and the bases go to the shader's user data.
void CommandProcessor::drawIndirect(Words body, bool isIndexed, bool isMultiple) {
  requireWords(body, isMultiple ? 9 : 4);
  const auto setUserData = [&](uint32_t place, uint32_t value) {
    setRegister(shaderRegisters + field(place, 0, 16), value);
  };
  uint32_t drawCount = isMultiple ? body[4] : 1;
  if (isMultiple && flag(body[3], 30)) {
    drawCount = std::min(drawCount, load(addressAt(body, 5), 1)[0]);
  }
  for (uint32_t index = 0; index < drawCount; ++index) {
    const uint64_t offset = body[0] + (isMultiple ? uint64_t{index} * body[7] : 0);
    const std::vector arguments = load(indirectBase_ + offset, isIndexed ? 5 : 4);
    setRegister(VGT_NUM_INSTANCES, arguments[1]);
    setUserData(body[1], arguments[isIndexed ? 3 : 2]);
    setUserData(body[2], arguments.back());
    if (isMultiple && flag(body[3], 31)) {
      setUserData(body[3], index);
    }
    if (arguments[1] == 0) {
      continue;
    }
    if (isIndexed) {
      drawIndexed(indexBase_, indexBufferSize_, arguments[2], arguments[0]);
    } else {
      draw({.count = arguments[0]});
    }
  }
}

void CommandProcessor::draw(Draw draw) {
  if (draw.count == 0) {
    return;
  }
  draw.instances = std::max(registers_[VGT_NUM_INSTANCES], 1U);
  const Counts counts = engine_.draw(registers_, draw);
  totals_.samplesPassed += counts.samplesPassed;
  for (uint32_t index = 0; index < counts.streams.size(); ++index) {
    totals_.streams[index].primitivesWritten += counts.streams[index].primitivesWritten;
    totals_.streams[index].primitivesNeeded += counts.streams[index].primitivesNeeded;
    if (const uint32_t words = counts.streamedWords[index]; words != 0) {
      const uint32_t offset = VGT_STRMOUT_BUFFER_OFFSET_0 + streamOutStride * index;
      setRegister(offset, registers_[offset] + words);
    }
  }
}

} // namespace pm4
