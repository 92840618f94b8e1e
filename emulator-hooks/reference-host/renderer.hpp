#pragma once

#include "bindings.hpp"
#include "counters.hpp"
#include "descriptor_heap.hpp"

namespace reference {

struct Dispatch {
  std::array<uint32_t, 3> workgroups{1, 1, 1};
  std::array<uint32_t, 3> first{}; ///< The number of the first workgroup.
  /// Where the device finds the counts, in place of those two. The context must know of that.
  std::optional<uint64_t> indirect;
};

struct Draw {
  struct Indices {
    uint64_t address;
    uint32_t bytes; ///< Of each: 2 or 4.
  };

  /// The guest's arguments are laid out as Vulkan's. The context must know that it is indirect.
  struct Indirect {
    uint64_t address;
    uint32_t draws = 1;
    uint32_t stride = 0;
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
  std::optional<Indirect> indirect; ///< `vertexCount` is then the length of the index buffer.
  std::array<StreamOut, 4> streamOut{};

  bool countsSamples = false;
  uint32_t countedStreams = 0; ///< A bit for each.
};

/// Runs dispatches and draws on a device, and waits for each. What they store to buffers is then in
/// guest memory. What they store to images stays on the device until it is flushed, or until other
/// work needs it. Work that missed a page or a texture leaves nothing behind, and is requested and
/// run again.
class Renderer {
public:
  /// Gives the pipeline and the work, as gcnspv::Cache::request does.
  using Request = std::function<gcnspv::Cache::Ready()>;

  /// The cache must be on that device, and read that memory.
  Renderer(Device& device, const GuestMemory& memory, gcnspv_vk_cache* cache)
      : device_(device), memory_(memory), cache_(cache), buffers_(device, memory),
        pages_(device, memory), textures_(device, memory, buffers_),
        gds_(device, GCNSPV_GDS_BYTES) {}

  Counts run(const Request& request, const Dispatch& dispatch);
  Counts run(const Request& request, const Draw& draw);

  /// Before anything else reads or writes that guest memory.
  void flush(gcnspv_range range) { textures_.flush(range); }
  /// After anything else has written it.
  void invalidate(gcnspv_range range);
  /// When it is mapped or unmapped.
  void forget(gcnspv_range range);

  std::span<std::byte> gds() const { return gds_.bytes(); }
  TextureCache& textures() { return textures_; }

private:
  /// By transform feedback buffer.
  using StreamOutRanges = std::map<uint32_t, gcnspv_buffer_range>;
  /// What one dispatch or draw holds on the device.
  struct Job;

  /// Makes the buffers current for the work, and returns the extents that it may write.
  std::vector<gcnspv_range> loadBuffers(const gcnspv_work& work, const StreamOutRanges& streamOut);
  /// Loads the arguments of indirect work.
  gcnspv_buffer_range loadArguments(uint64_t address, uint64_t bytes);
  void prepareImages(const Job& job);
  // These three give nothing if the work must run again.
  bool execute(Job& job, const std::function<void(VkCommandBuffer)>& recordWork);
  bool attempt(const Request& request, const Dispatch& dispatch);
  std::optional<Counts> attempt(const Request& request, const Draw& draw);
  void recordIndirectDispatch(VkCommandBuffer commands, const Job& job, uint32_t workgroups) const;
  void recordWorkgroupsInOrder(VkCommandBuffer commands, const Dispatch& dispatch) const;
  void recordStreamOut(VkCommandBuffer commands, const Job& job) const;
  void recordDraw(VkCommandBuffer commands, const Job& job, const Draw& draw,
                  const Counters& counters) const;

  Device& device_;
  const GuestMemory& memory_;
  gcnspv_vk_cache* cache_;
  BufferCache buffers_;
  PageTable pages_;
  TextureCache textures_;
  HostBuffer gds_;
  std::optional<DescriptorHeap> heap_;
};

} // namespace reference
