#pragma once

#include "engine.hpp"

namespace pm4 {

/// Carries out the PM4 packets of Sea Islands, each to its end before the next. It knows nothing of
/// Vulkan or gcnspv, and throws at any packet whose effect it does not model.
class CommandProcessor {
public:
  explicit CommandProcessor(Engine& engine);

  void run(Words stream);
  void runBuffer(uint64_t address, uint32_t wordCount);

private:
  void execute(uint32_t opcode, Words body);
  void setRegisters(uint32_t first, Words values);
  void setRegister(uint32_t number, uint32_t value) { setRegisters(number, {&value, 1}); }
  void clearState();
  std::vector<uint32_t> load(uint64_t address, size_t wordCount);

  // work_packets.cpp
  void dispatch(Words ends, uint32_t initiator);
  void drawAuto(Words body);
  void drawIndexed(uint64_t address, uint32_t available, uint32_t first, uint32_t count);
  void drawIndirect(Words body, bool isIndexed, bool isMultiple);
  void draw(Draw draw);

  // memory_packets.cpp
  void copyOrFill(Words body);
  void copyData(Words body);
  void writeData(Words body);
  void wait(Words body);
  void writeEvent(Words body);
  void signal(uint64_t address, uint32_t selectors, Words data);
  void updateStreamOut(Words body);

  Engine& engine_;
  Registers registers_;
  int nesting_ = 0;
  uint64_t indirectBase_ = 0;
  uint64_t indexBase_ = 0;
  uint32_t indexBufferSize_ = 0;
  Counts totals_;
};

} // namespace pm4
