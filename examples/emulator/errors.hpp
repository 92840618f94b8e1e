#pragma once

#include <cstdint>
#include <sstream>
#include <stdexcept>

/// Throws the parts as one message.
template <typename... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::runtime_error(message.str());
}

inline std::string hex(uint64_t value) {
  return (std::ostringstream() << "0x" << std::hex << value).str();
}
