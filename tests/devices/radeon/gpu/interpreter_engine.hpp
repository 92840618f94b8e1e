#pragma once

#include "examples/emulator/pm4/engine.hpp"
#include "gcn/guest_memory.hpp"
#include "gcn/isa/registers.hpp"

namespace gcnspv::radeon {

/// Gives dispatches to the interpreter, and refuses draws.
class InterpreterEngine : public pm4::Engine {
public:
  explicit InterpreterEngine(gcn::WritableGuestMemory& memory) : memory_(memory) {}

  void read(u64 address, std::span<std::byte> into) override;
  void write(u64 address, std::span<const std::byte> bytes) override;
  void setRegisters(u32 first, pm4::Words values) override;
  void dispatch(const pm4::Registers& registers, const pm4::Dispatch& dispatch) override;
  pm4::Counts draw(const pm4::Registers& registers, const pm4::Draw& draw) override;

private:
  gcn::WritableGuestMemory& memory_;
  gcn::Registers registers_;
};

} // namespace gcnspv::radeon
