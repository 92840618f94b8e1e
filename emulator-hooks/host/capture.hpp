#pragma once

#include "emulator-hooks/cases/case.hpp"
#include "emulator-hooks/lookup/context.hpp"
#include "emulator-hooks/lookup/draw_resources.hpp"
#include "emulator-hooks/lookup/snapshot.hpp"
#include "emulator-hooks/vulkan/calls.hpp"

namespace gcnspv::host {

/// Freezes the work that a context is about to do as a case. Failures are thrown.
class Capture {
public:
  Capture(const lookup::Context& context, const gcnspv_vk_capture_info& info);

  void expectMemory(u64 address, std::span<const u8> contents);
  void expectTarget(u32 slot, const void* contents);

  const Case& frozen() const { return case_; }

private:
  struct UsedTexture {
    gcn::TextureDescriptor descriptor;
    gcnspv_image_binding binding;
  };

  void keep(u64 address, u64 size);
  void keepBuffer(const BufferRange& range);
  void keepStage(const lookup::Context& context, gcn::Stage stage,
                 const gcnspv_vk_capture_info& info);
  void keepResources(const Reflection& reflection, const DrawResources& resources,
                     const gcnspv_vk_capture_info& info);
  void keepTexture(const UsedTexture& texture, const gcnspv_vk_capture_info& info);
  void keepTexels(const UsedTexture& texture, const gcnspv_vk_capture_info& info);
  bool askForTexture(const UsedTexture& texture, const gcnspv_vk_capture_info& info);
  void keepArguments(const gcnspv_vk_capture_info& info);
  void describeDraw(const gcnspv_vk_capture_info& info);
  void addTargets(const gcnspv_vk_graphics_state& state, const gcnspv_vk_capture_info& info);
  void requireRoom(u64 size) const;
  /// Maps what the host has and the guest has not, where no guest buffer can reach it.
  u64 place(Bytes bytes);

  Case case_;
  /// All stages see one state of guest memory, which then becomes the case's.
  Snapshot guest_;
  std::vector<std::pair<gcn::TextureDescriptor, Bytes>> hostTextures_;
  std::optional<u64> freeAddress_;
  std::array<gcnspv_range, GCNSPV_VK_DEPTH_SLOT + 1> targets_{};
};

} // namespace gcnspv::host
