#pragma once

#include <cstdint>
#include <sstream>
#include <stdexcept>

namespace pm4 {

/// Throws the parts as one message.
template <typename... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::runtime_error(message.str());
}

template <typename... Parts>
void requireModelled(bool isModelled, const Parts&... what) {
  if (!isModelled) {
    fail(what..., " is not modelled");
  }
}

inline std::string hex(uint64_t value) {
  return (std::ostringstream() << "0x" << std::hex << value).str();
}

} // namespace pm4
