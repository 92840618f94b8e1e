#pragma once

#include <volk.h>

#include <fmt/format.h>
#include <gcnspv/vulkan.hpp>

// The host's own faults are thrown as gcnspv's are, so that its user has one kind to catch.

namespace reference {

template <typename... Arguments>
[[noreturn]] void failWith(gcnspv_result code, fmt::format_string<Arguments...> format,
                           Arguments&&... arguments) {
  gcnspv_error error = {code};
  fmt::format_to_n(error.message, sizeof error.message - 1, format,
                   std::forward<Arguments>(arguments)...);
  throw gcnspv::Exception(error);
}

inline void check(VkResult result, std::string_view action) {
  if (result != VK_SUCCESS) {
    failWith(GCNSPV_ERROR_DEVICE, "Vulkan could not {} (VkResult {})", action,
             static_cast<int>(result));
  }
}

inline void needFeature(bool isThere, std::string_view feature) {
  if (!isThere) {
    failWith(GCNSPV_ERROR_MISSING_FEATURE, "the device lacks {}", feature);
  }
}

inline void needRoom(uint64_t needed, uint64_t limit, std::string_view limitName) {
  if (needed > limit) {
    failWith(GCNSPV_ERROR_MISSING_FEATURE, "the device's {} is {}, and {} is needed", limitName,
             limit, needed);
  }
}

} // namespace reference
