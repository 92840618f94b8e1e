#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace gcnspv::radeon {

/// What stands behind the kernel. One thread at a time calls it, and it throws if it fails.
class Gpu {
public:
  virtual ~Gpu() = default;

  /// `bytes` keeps them mapped in this process.
  virtual void map(uint64_t address, uint64_t size, std::shared_ptr<std::byte> bytes) = 0;
  virtual void unmap(uint64_t address, uint64_t size) = 0;
  /// Returns once the commands are done.
  virtual void execute(uint64_t address, uint32_t wordCount) = 0;
};

struct GpuModel {
  const char* name; ///< For messages.
  uint32_t pageBytes;
  Gpu* (*create)();
};

/// Each library that links the kernel defines it.
extern const GpuModel gpuModel;

} // namespace gcnspv::radeon
