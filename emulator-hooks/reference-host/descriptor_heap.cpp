#include "descriptor_heap.hpp"

#include <algorithm>
#include <bit>

namespace reference {
namespace {

/// By binding.
constexpr std::array<VkDescriptorType, GCNSPV_HEAP_BINDINGS> heapTypes = {
    VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLER};

constexpr uint64_t missesAtOnce = 8192;

} // namespace

DescriptorHeap::DescriptorHeap(const Device& device, gcnspv_vk_cache* cache)
    : device_(device), cache_(cache), layout_(gcnspv::describeHeap(cache)),
      report_(device, missesAtOnce * GCNSPV_HEAP_MISS_BYTES) {
  const VolkDeviceTable& vk = device.vk();
  std::array<VkDescriptorPoolSize, GCNSPV_HEAP_BINDINGS> sizes{};
  for (uint32_t binding = 0; binding < sizes.size(); ++binding) {
    sizes[binding] = {heapTypes[binding], layout_.counts[binding]};
  }
  pool_ = device.create(vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool,
                        {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr,
                         VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, 1, sizeOf(sizes),
                         sizes.data()},
                        "create the heap's pool");
  const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                            *pool_, 1, &layout_.set_layout};
  check(vk.vkAllocateDescriptorSets(device.handle(), &info, &set_), "allocate the heap");
}

void DescriptorHeap::fill(TextureCache& textures) {
  const std::span<std::byte> directory =
      directory_.emplace(device_, std::bit_ceil(2 * entries_.size() + 1) * GCNSPV_HEAP_ENTRY_BYTES)
          .bytes();
  slots_.clear();
  samplers_.clear();
  std::array<uint32_t, GCNSPV_HEAP_BINDINGS> used{};
  for (const gcnspv_heap_entry& entry : entries_) {
    const uint32_t binding = entry.view.binding;
    Slot& slot = slots_.emplace_back(Slot{binding, used[binding]++, nullptr});
    needRoom(used[binding], layout_.counts[binding], "room in the descriptor heap");
    if (binding == GCNSPV_HEAP_SAMPLERS) {
      VkSampler sampler = VK_NULL_HANDLE;
      gcnspv::checked(gcnspv_vk_create_sampler, cache_, entry.descriptor, entry.view.flags,
                      &sampler);
      samplers_.emplace_back(device_, sampler, device_.vk().vkDestroySampler);
    } else {
      // A lane that is switched off may have chosen it.
      gcnspv_image_binding view = entry.view;
      view.flags |= GCNSPV_IMAGE_MAY_BE_STALE;
      slot.view = &textures.addTexture(entry.descriptor, view);
    }
    gcnspv::checked(gcnspv_heap_add, directory.data(), directory.size(), &entry, slot.element);
  }
}

void DescriptorHeap::writeDescriptors() const {
  const auto write = [&](uint32_t binding, uint32_t element, const VkDescriptorImageInfo& image,
                         const VkDescriptorBufferInfo& buffer) {
    const VkWriteDescriptorSet info = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       nullptr,
                                       set_,
                                       binding,
                                       element,
                                       1,
                                       heapTypes[binding],
                                       &image,
                                       &buffer};
    device_.vk().vkUpdateDescriptorSets(device_.handle(), 1, &info, 0, nullptr);
  };
  write(GCNSPV_HEAP_DIRECTORY, 0, {}, directory_->whole());
  write(GCNSPV_HEAP_REPORT, 0, {}, report_.whole());
  for (const auto [binding, element, view] : slots_) {
    write(binding, element,
          view != nullptr ? VkDescriptorImageInfo{VK_NULL_HANDLE, *view, VK_IMAGE_LAYOUT_GENERAL}
                          : VkDescriptorImageInfo{*samplers_[element]},
          {});
  }
}

void DescriptorHeap::recordBinding(VkCommandBuffer commands, const gcnspv_vk_pipeline& pipeline) {
  writeDescriptors();
  device_.vk().vkCmdBindDescriptorSets(commands, pipeline.bind_point, pipeline.layout,
                                       pipeline.heap_set, 1, &set_, 0, nullptr);
}

bool DescriptorHeap::learnFromMisses() {
  const gcnspv::HeapMisses misses =
      gcnspv::takeMisses(gcnspv_vk_translator(cache_), report_.bytes());
  const size_t before = entries_.size();
  std::ranges::copy_if(misses.entries, std::back_inserter(entries_),
                       [](const auto& entry) { return entry.view.binding != GCNSPV_HEAP_INVALID; });
  // A try may teach gcnspv a kind of texture, and the host nothing.
  constexpr uint32_t mostTriesWithoutNews = 256;
  triesWithoutNews_ += entries_.size() == before ? 1 : 0;
  if (triesWithoutNews_ > mostTriesWithoutNews) {
    failWith(GCNSPV_ERROR_LIMIT,
             "the shader keeps missing textures that the heap has, or invalid ones");
  }
  return misses.isAnyMissing;
}

} // namespace reference
