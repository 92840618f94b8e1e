#pragma once

#include "emulator-hooks/lookup/hash.hpp"

#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace gcnspv::lookup {

/// The SPIR-V that a host has given for variants, by their keys. It is empty for one that was
/// restored. Any number of threads may use it at once.
class Replacements {
public:
  void set(const Hash& key, std::span<const u32> spirv) {
    const std::lock_guard lock(mutex_);
    given_[key] = std::vector(spirv.begin(), spirv.end());
  }

  std::optional<std::vector<u32>> find(const Hash& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = given_.find(key);
    return found != given_.end() ? std::optional(found->second) : std::nullopt;
  }

private:
  mutable std::mutex mutex_;
  std::map<Hash, std::vector<u32>> given_;
};

} // namespace gcnspv::lookup
