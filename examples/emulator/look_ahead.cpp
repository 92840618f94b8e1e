#include "look_ahead.hpp"

#include "gpu/draw_state.hpp"
#include "pm4/command_processor.hpp"

#include <iostream>

namespace {

class LookAhead : public pm4::Engine {
public:
  explicit LookAhead(emulator::Gpu& gpu) : gpu_(gpu), context_(gpu.cache().translator()) {}

  void read(uint64_t address, std::span<std::byte> into) override { gpu_.read(address, into); }
  void write(uint64_t /*address*/, std::span<const std::byte> /*bytes*/) override {}
  void setRegisters(uint32_t first, pm4::Words values) override {
    context_.setRegisters(first, values);
  }
  void dispatch(const pm4::Registers& /*registers*/, const pm4::Dispatch& /*packet*/) override {
    gpu_.cache().prepare(context_, nullptr);
  }
  pm4::Counts draw(const pm4::Registers& registers, const pm4::Draw& packet) override {
    const reference::Draw described = emulator::describeDraw(registers, packet);
    gpu_.cache().prepare(context_, &described.state);
    return {};
  }

private:
  emulator::Gpu& gpu_;
  gcnspv::Context context_;
};

} // namespace

void prepareShaders(emulator::Gpu& gpu, pm4::Words commands) {
  try {
    LookAhead lookAhead(gpu);
    pm4::CommandProcessor(lookAhead).run(commands);
  } catch (const std::runtime_error& error) {
    // A packet may wait for what an earlier one would have written.
    std::cerr << "looking ahead stopped: " << error.what() << '\n';
  }
  gpu.cache().save();
}
