#pragma once

#include "bindings.hpp"

namespace reference {

struct Dispatch {
  std::array<uint32_t, 3> workgroups{1, 1, 1};
};

struct Draw {
  struct Indices {
    uint64_t address;
    uint32_t bytes; ///< Of each: 2 or 4.
  };

  /// VGT_STRMOUT_BUFFER_OFFSET and _SIZE, which count words.
  struct StreamOut {
    uint32_t offset = 0;
    uint32_t size = 0;
  };

  gcnspv_vk_graphics_state state = gcnspv::sized<gcnspv_vk_graphics_state>();
  gcnspv_vk_dynamic_state dynamic = gcnspv::sized<gcnspv_vk_dynamic_state>();
  /// Those that `state` has formats for: colours by slot, and then depth and stencil.
  std::vector<gcnspv_vk_surface> targets;
  VkExtent2D size{};
  uint32_t layers = 1;

  uint32_t vertexCount = 0; ///< Or of indices.
  uint32_t instanceCount = 1;
  int32_t firstVertex = 0; ///< Or what is added to each index.
  std::optional<Indices> indices;
  std::array<StreamOut, 4> streamOut{};
};

/// Runs dispatches and draws on a device. Each starts from guest memory, and has left its results
/// there when the call returns.
class Renderer {
public:
  /// Gives the pipeline and the work, as gcnspv::Cache::request does.
  using Request = std::function<gcnspv::Cache::Ready()>;

  /// The cache must be on that device, and read that memory.
  Renderer(Device& device, const GuestMemory& memory, gcnspv_vk_cache* cache)
      : device_(device), memory_(memory), cache_(cache), gds_(device, GCNSPV_GDS_BYTES) {}

  void run(const Request& request, const Dispatch& dispatch);
  void run(const Request& request, const Draw& draw);

  std::span<std::byte> gds() const { return gds_.bytes(); }

  PackedTextures packedTextures;

private:
  /// What one dispatch or draw holds on the device.
  struct Job;

  void execute(Job& job, const std::function<void(VkCommandBuffer)>& recordWork);
  void recordWorkgroupsInOrder(VkCommandBuffer commands, const Dispatch& dispatch) const;
  void recordStreamOut(VkCommandBuffer commands, const Job& job, const Draw& draw) const;
  void recordDraw(VkCommandBuffer commands, const Job& job, const Draw& draw) const;

  Device& device_;
  const GuestMemory& memory_;
  gcnspv_vk_cache* cache_;
  HostBuffer gds_;
};

} // namespace reference
