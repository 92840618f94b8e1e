#pragma once

#include "guest_memory.hpp"

#include <reference-host/renderer.hpp>

#include <filesystem>

namespace emulator {

/// The context's next dispatch or draw, frozen as a case for `gcnspv run`. Guest memory must be
/// current whenever it is called.
class Case {
public:
  /// `work` is null if the lookup failed.
  Case(gcnspv::Context& context, const GuestMemory& memory, const gcnspv_work* work,
       const reference::Dispatch& dispatch);
  Case(gcnspv::Context& context, const GuestMemory& memory, const gcnspv_work* work,
       const reference::Draw& draw);

  /// After the work has run: a replay must leave the same in the targets.
  void expectTargets();
  void save(const std::filesystem::path& path);

private:
  struct Target {
    uint32_t slot;
    gcnspv_vk_surface surface;
  };

  void create(gcnspv::Context& context, const gcnspv_work* work, gcnspv_vk_capture_info info);
  std::vector<std::byte> contentsOf(const gcnspv_vk_surface& target) const;
  static int readTexture(void* self, const uint32_t* descriptor, uint32_t level, void* into,
                         size_t bytes);

  const GuestMemory& memory_;
  VkExtent3D size_{};
  std::vector<Target> targets_;
  std::optional<gcnspv::Capture> capture_;
};

} // namespace emulator
