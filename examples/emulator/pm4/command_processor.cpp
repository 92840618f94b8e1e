#include "command_processor.hpp"

#include "packets.hpp"

#include <algorithm>

namespace pm4 {
namespace {

enum Opcode : uint8_t {
  NOP = 0x10,
  SET_BASE = 0x11,
  CLEAR_STATE = 0x12,
  INDEX_BUFFER_SIZE = 0x13,
  DISPATCH_DIRECT = 0x15,
  DISPATCH_INDIRECT = 0x16,
  DRAW_INDIRECT = 0x24,
  DRAW_INDEX_INDIRECT = 0x25,
  INDEX_BASE = 0x26,
  DRAW_INDEX_2 = 0x27,
  CONTEXT_CONTROL = 0x28,
  INDEX_TYPE = 0x2a,
  DRAW_INDIRECT_MULTI = 0x2c,
  DRAW_INDEX_AUTO = 0x2d,
  NUM_INSTANCES = 0x2f,
  STRMOUT_BUFFER_UPDATE = 0x34,
  DRAW_INDEX_OFFSET_2 = 0x35,
  WRITE_DATA = 0x37,
  DRAW_INDEX_INDIRECT_MULTI = 0x38,
  WAIT_REG_MEM = 0x3c,
  INDIRECT_BUFFER = 0x3f,
  COPY_DATA = 0x40,
  PFP_SYNC_ME = 0x42,
  SURFACE_SYNC = 0x43,
  EVENT_WRITE = 0x46,
  EVENT_WRITE_EOP = 0x47,
  RELEASE_MEM = 0x49,
  DMA_DATA = 0x50,
  ACQUIRE_MEM = 0x58,
  SET_CONFIG_REG = 0x68,
  SET_CONTEXT_REG = 0x69,
  SET_SH_REG = 0x76,
  SET_UCONFIG_REG = 0x79,
};

constexpr uint32_t oneWordNop = 0xffff1000;
constexpr uint32_t flipMarker = 0x50494c46;

/// A buffer that ends by calling the next one counts as nesting here.
constexpr int mostNesting = 1000;

} // namespace

CommandProcessor::CommandProcessor(Engine& engine) : engine_(engine) {
  clearState();
  // What any driver sets first, so that a short recording need not.
  setRegister(CB_COLOR_CONTROL, 0xcc0010);
  setRegister(PA_CL_CLIP_CNTL, 0x80000);
  setRegister(PA_CL_VTE_CNTL, 0x43f);
  setRegister(VGT_NUM_INSTANCES, 1);
}

void CommandProcessor::run(Words stream) {
  for (size_t position = 0; position < stream.size();) {
    const uint32_t header = stream[position];
    const uint32_t type = field(header, 30, 2);
    const uint32_t length = header == oneWordNop || type == 2 ? 0 : field(header, 16, 14) + 1;
    const Words rest = stream.subspan(position + 1);
    try {
      if (type < 2) {
        fail(hex(header), " is the header of a packet of type ", type, ", not of a type-3 one");
      }
      requireWords(rest, length);
      if (length != 0) {
        execute(field(header, 8, 8), rest.first(length));
      }
    } catch (const std::runtime_error& error) {
      fail("word ", position, " of the commands: ", error.what());
    }
    position += 1 + length;
  }
}

void CommandProcessor::runBuffer(uint64_t address, uint32_t wordCount) {
  if (nesting_ == mostNesting) {
    fail("indirect buffers call one another without end");
  }
  ++nesting_;
  try {
    run(load(address, wordCount));
  } catch (...) {
    --nesting_;
    throw;
  }
  --nesting_;
}

void CommandProcessor::execute(uint32_t opcode, Words body) {
  const auto setFrom = [&](uint32_t base) {
    setRegisters(base + field(body[0], 0, 16), body.subspan(1));
  };
  switch (opcode) {
  case SET_CONFIG_REG:
    return setFrom(configRegisters);
  case SET_SH_REG:
    return setFrom(shaderRegisters);
  case SET_CONTEXT_REG:
    return setFrom(contextRegisters);
  case SET_UCONFIG_REG:
    return setFrom(userConfigRegisters);
  case CLEAR_STATE:
    return clearState();
  case NUM_INSTANCES:
    return setRegister(VGT_NUM_INSTANCES, body[0]);
  case INDEX_TYPE:
    return setRegister(VGT_INDEX_TYPE, body[0]);
  case INDEX_BASE:
    indexBase_ = addressAt(body, 0);
    return;
  case INDEX_BUFFER_SIZE:
    indexBufferSize_ = body[0];
    return;
  case SET_BASE:
    requireModelled(field(body[0], 0, 4) == 1, "SET_BASE for other than indirect work");
    indirectBase_ = addressAt(body, 1);
    return;

  case DISPATCH_DIRECT:
    requireWords(body, 4);
    return dispatch(body.first(3), body[3]);
  case DISPATCH_INDIRECT:
    // A compute queue's form has the whole address.
    requireWords(body, 2);
    return dispatch(load(body.size() > 2 ? addressAt(body, 0) : indirectBase_ + body[0], 3),
                    body.back());
  case DRAW_INDEX_AUTO:
    return drawAuto(body);
  case DRAW_INDEX_2:
    requireWords(body, 5);
    return drawIndexed(addressAt(body, 1), body[0], 0, body[3]);
  case DRAW_INDEX_OFFSET_2:
    requireWords(body, 4);
    return drawIndexed(indexBase_, body[0], body[1], body[2]);
  case DRAW_INDIRECT:
  case DRAW_INDEX_INDIRECT:
    return drawIndirect(body, opcode == DRAW_INDEX_INDIRECT, false);
  case DRAW_INDIRECT_MULTI:
  case DRAW_INDEX_INDIRECT_MULTI:
    return drawIndirect(body, opcode == DRAW_INDEX_INDIRECT_MULTI, true);

  case DMA_DATA:
    return copyOrFill(body);
  case COPY_DATA:
    return copyData(body);
  case WRITE_DATA:
    return writeData(body);
  case WAIT_REG_MEM:
    return wait(body);
  case EVENT_WRITE:
    return writeEvent(body);
  case EVENT_WRITE_EOP:
    requireWords(body, 5);
    return signal(addressAt(body, 1), body[2], body.subspan(3));
  case RELEASE_MEM:
    requireWords(body, 6);
    return signal(addressAt(body, 2), body[1], body.subspan(4));
  case STRMOUT_BUFFER_UPDATE:
    return updateStreamOut(body);

  case INDIRECT_BUFFER:
    requireWords(body, 3);
    return runBuffer(addressAt(body, 0), field(body[2], 0, 20));
  case NOP:
    if (body[0] == flipMarker) {
      engine_.flip(registers_);
    }
    return;
  // The engine keeps memory coherent by itself, and there is one context.
  case PFP_SYNC_ME:
  case SURFACE_SYNC:
  case ACQUIRE_MEM:
  case CONTEXT_CONTROL:
    return;
  default:
    fail("PM4 packet ", hex(opcode), " is not modelled");
  }
}

void CommandProcessor::setRegisters(uint32_t first, Words values) {
  if (first + values.size() > Registers::count) {
    fail("there is no register ", hex(std::max(first, Registers::count)));
  }
  std::ranges::copy(values, &registers_[first]);
  engine_.setRegisters(first, values);
}

void CommandProcessor::clearState() {
  setRegisters(contextRegisters, std::vector<uint32_t>(0x400));
  constexpr std::array<uint32_t, 2> widestScissor = {0, 0x40004000};
  for (const uint32_t scissor :
       {PA_SC_SCREEN_SCISSOR_TL, PA_SC_WINDOW_SCISSOR_TL, PA_SC_GENERIC_SCISSOR_TL}) {
    setRegisters(scissor, widestScissor);
  }
  for (uint32_t viewport = 0; viewport < 16; ++viewport) {
    setRegisters(PA_SC_VPORT_SCISSOR_0_TL + 2 * viewport, widestScissor);
  }
  for (const uint32_t mask : {CB_TARGET_MASK, CB_SHADER_MASK, PA_SC_AA_MASK_X0Y0_X1Y0}) {
    setRegister(mask, ~0U);
  }
  setRegister(PA_CL_CLIP_CNTL, 0x90000);
  setRegister(PA_SU_SC_MODE_CNTL, 4);
  setRegister(PA_SU_LINE_CNTL, 8);
  setRegister(SPI_PS_IN_CONTROL, 2);
}

std::vector<uint32_t> CommandProcessor::load(uint64_t address, size_t wordCount) {
  std::vector<uint32_t> words(wordCount);
  engine_.read(address, std::as_writable_bytes(std::span(words)));
  return words;
}

} // namespace pm4
