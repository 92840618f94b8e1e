#pragma once

#include "errors.hpp"
#include "registers.hpp"

// The layouts of packets are those of Sea Islands, as Mesa's sid.h has them.

namespace pm4 {

// What is added to the offset in a packet to get a register's number.
inline constexpr uint32_t configRegisters = 0x2000;
inline constexpr uint32_t shaderRegisters = 0x2c00;
inline constexpr uint32_t contextRegisters = 0xa000;
inline constexpr uint32_t userConfigRegisters = 0xc000;

inline void requireWords(Words body, size_t count) {
  if (body.size() < count) {
    fail("a packet is cut short: it has ", body.size(), " words, and needs ", count);
  }
}

inline uint64_t addressAt(Words body, size_t index) {
  requireWords(body, index + 2);
  return body[index] | uint64_t{field(body[index + 1], 0, 16)} << 32;
}

} // namespace pm4
