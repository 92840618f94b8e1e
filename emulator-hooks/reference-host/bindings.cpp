#include "bindings.hpp"

#include <algorithm>

namespace reference {
namespace {

VkShaderStageFlags stageFlagOf(gcnspv_stage stage) {
  constexpr std::array<VkShaderStageFlags, 6> byStage = {
      VK_SHADER_STAGE_COMPUTE_BIT,
      VK_SHADER_STAGE_VERTEX_BIT,
      VK_SHADER_STAGE_FRAGMENT_BIT,
      VK_SHADER_STAGE_GEOMETRY_BIT,
      VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
      VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT};
  return byStage[stage];
}

} // namespace

Bindings::Bindings(const Device& device, gcnspv_vk_cache* cache, const gcnspv::Cache::Ready& ready,
                   const BufferCache& buffers, const PageTable& pages, TextureCache& textures,
                   const HostBuffer& gds, uint64_t workgroups)
    : device_(device), ready_(ready), buffers_(buffers), pages_(pages), descriptors_(device) {
  for (const gcnspv_bound_stage* stage : stagesOf(*ready.work)) {
    const gcnspv_shader& shader = *stage->shader;
    for (uint32_t i = 0; i < shader.buffer_count; ++i) {
      const uint32_t uniformBytes = shader.uniform_bytes[i];
      addBuffer(shader, shader.buffers[i],
                uniformBytes != 0 ? constantsIn(stage->buffers[i], uniformBytes)
                                  : buffers.descriptorOf(stage->buffers[i]));
    }
    for (size_t i = 0; i < shader.image_count; ++i) {
      images_.push_back({shader.descriptor_set, shader.images[i],
                         &textures.addTexture(stage->images + 8 * i, shader.images[i])});
    }
    addSamplers(*stage, cache);
    addHostBuffers(*stage, gds, workgroups);
  }
}

void Bindings::addBuffer(const gcnspv_shader& shader, const gcnspv_binding& binding,
                         const VkDescriptorBufferInfo& buffer) {
  const uint32_t set = shader.descriptor_set;
  if ((binding.flags & GCNSPV_BUFFER_TEXELS) == 0) {
    const VkDescriptorType type = (binding.flags & GCNSPV_BUFFER_UNIFORM) != 0
                                      ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                      : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    descriptors_.add(set, binding.binding, type).buffer = buffer;
    return;
  }
  VkBufferView& view =
      descriptors_.add(set, binding.binding, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER).texels;
  if (buffer.buffer != VK_NULL_HANDLE) {
    view = *texelViews_.emplace_back(
        device_.create(device_.vk().vkCreateBufferView, device_.vk().vkDestroyBufferView,
                       {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                        .buffer = buffer.buffer,
                        .format = VK_FORMAT_R32_UINT,
                        .offset = buffer.offset,
                        .range = buffer.range},
                       "create a buffer view"));
  }
}

/// The cached memory itself, unless it ends too soon or the device cannot bind it where it lies.
VkDescriptorBufferInfo Bindings::constantsIn(const gcnspv_buffer_range& range, uint32_t bytes) {
  const std::span contents = buffers_.contentsOf(range);
  const uint64_t start = range.base & ~uint64_t{3};
  const uint64_t skipped = std::min<uint64_t>(start - range.address, contents.size());
  if (skipped + bytes > contents.size() ||
      start % device_.limits().minUniformBufferOffsetAlignment != 0) {
    return paddedCopy(contents.subspan(skipped), bytes);
  }
  const VkDescriptorBufferInfo whole = buffers_.bind(range);
  return {whole.buffer, whole.offset + skipped, bytes};
}

VkDescriptorBufferInfo Bindings::paddedCopy(std::span<const std::byte> contents, uint64_t bytes) {
  const HostBuffer& copy = ownBuffers_.emplace_back(device_, bytes);
  std::copy_n(contents.begin(), std::min<uint64_t>(contents.size(), bytes), copy.bytes().begin());
  return copy.whole();
}

/// Those that stand for no V#.
void Bindings::addHostBuffers(const gcnspv_bound_stage& stage, const HostBuffer& gds,
                              uint64_t workgroups) {
  const gcnspv_shader& shader = *stage.shader;
  const auto addOwn = [&](const gcnspv_binding& binding, const auto& contents) {
    addBuffer(shader, binding, ownBuffers_.emplace_back(device_, contents).whole());
  };
  if (shader.parameter_buffer != nullptr) {
    // As a uniform buffer, it holds whole vectors.
    const auto parameters = std::as_bytes(std::span(stage.parameters, shader.parameter_words));
    addBuffer(shader, *shader.parameter_buffer,
              paddedCopy(parameters, (parameters.size() + 15) / 16 * 16));
  }
  if (shader.page_table != nullptr) {
    addOwn(*shader.page_table, pages_.words(buffers_, shader.page_report != nullptr));
  }
  if (shader.page_report != nullptr) {
    addBuffer(shader, *shader.page_report, pages_.report());
  }
  if (shader.workgroup_counts != nullptr) {
    addOwn(*shader.workgroup_counts, sizeof(VkDispatchIndirectCommand));
    workgroupCounts = ownBuffers_.back().handle();
  }
  if (shader.gds != nullptr) {
    addBuffer(shader, *shader.gds, gds.whole());
  }
  if (shader.lds != nullptr) {
    const uint64_t bytes = shader.lds_bytes * std::clamp<uint64_t>(workgroups, 1, ~0U);
    needRoom(bytes, device_.limits().maxStorageBufferRange, "maxStorageBufferRange");
    addOwn(*shader.lds, bytes);
  }
}

void Bindings::addSamplers(const gcnspv_bound_stage& stage, gcnspv_vk_cache* cache) {
  const gcnspv_shader& shader = *stage.shader;
  for (size_t i = 0; i < shader.sampler_count; ++i) {
    VkSampler sampler = VK_NULL_HANDLE;
    gcnspv::checked(gcnspv_vk_create_sampler, cache, stage.samplers + 4 * i,
                    shader.samplers[i].flags, &sampler);
    samplers_.emplace_back(device_, sampler, device_.vk().vkDestroySampler);
    descriptors_.add(shader.descriptor_set, shader.samplers[i].binding, VK_DESCRIPTOR_TYPE_SAMPLER)
        .image.sampler = sampler;
  }
}

void Bindings::record(VkCommandBuffer commands) {
  const VolkDeviceTable& vk = device_.vk();
  for (const auto& [set, binding, view] : images_) {
    const VkDescriptorType type = (binding.flags & GCNSPV_IMAGE_STORAGE) != 0
                                      ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                                      : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    descriptors_.add(set, binding.binding, type).image = {VK_NULL_HANDLE, *view,
                                                          VK_IMAGE_LAYOUT_GENERAL};
  }
  descriptors_.recordBinding(commands, *ready_.pipeline);
  for (const gcnspv_bound_stage* stage : stagesOf(*ready_.work)) {
    const gcnspv_shader& shader = *stage->shader;
    if (shader.parameter_words != 0 && shader.parameter_buffer == nullptr) {
      vk.vkCmdPushConstants(commands, ready_.pipeline->layout, stageFlagOf(shader.stage),
                            shader.push_constant_offset, 4 * shader.parameter_words,
                            stage->parameters);
    }
    recordVertexBuffers(commands, *stage);
  }
}

void Bindings::recordVertexBuffers(VkCommandBuffer commands,
                                   const gcnspv_bound_stage& stage) const {
  const VolkDeviceTable& vk = device_.vk();
  for (uint32_t i = 0; i < stage.shader->attribute_count; ++i) {
    const auto [buffer, offset, bytes] = buffers_.bind(stage.vertex_buffers[i]);
    if (device_.hasExtension(VK_EXT_EXTENDED_DYNAMIC_STATE_EXTENSION_NAME)) {
      vk.vkCmdBindVertexBuffers2EXT(commands, i, 1, &buffer, &offset, &bytes, nullptr);
    } else {
      vk.vkCmdBindVertexBuffers(commands, i, 1, &buffer, &offset);
    }
  }
}

} // namespace reference
