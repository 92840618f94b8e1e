#pragma once

#include "emulator-hooks/default_floats.hpp"
#include "emulator-hooks/store/store.hpp"
#include "ir/error.hpp"
#include "spv/tools/spirv_tools.hpp"

#include <gcnspv/vulkan.h>

namespace gcnspv {

/// Tells the host of each part that it asks for and this build lacks: by a notice, or by an error
/// if it takes none. Returns the flags that the cache is to have.
inline u32 doWithoutLeftOutParts(const gcnspv_vk_cache_info& info, void* user) {
  const auto report = [&](const char* message) {
    if (info.notice == nullptr) {
      fail(ErrorCode::Unsupported, "{}", message);
    }
    const DefaultFloats::Pause pause;
    info.notice(user, message);
  };
  if (info.path != nullptr && !store::hasCacheFile()) {
    report("gcnspv was built without GCNSPV_CACHE_FILE, and saves nothing: pass no path");
  }
  if ((info.flags & GCNSPV_VK_VALIDATE_ALL) != 0 && !spv::hasValidator()) {
    report("gcnspv was built without GCNSPV_VALIDATOR, and checks no module: "
           "leave out GCNSPV_VK_VALIDATE_ALL");
    return info.flags | GCNSPV_VK_NO_VALIDATION;
  }
  return info.flags;
}

} // namespace gcnspv
