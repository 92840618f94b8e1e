#include "renderer.hpp"

#include "render_pass.hpp"

#include <algorithm>
#include <bit>

namespace reference {
namespace {

bool isWritten(const gcnspv_binding& binding) {
  return (binding.flags & GCNSPV_BINDING_WRITTEN) != 0;
}

bool isOrdered(const gcnspv_shader& shader) {
  return (shader.flags & GCNSPV_SHADER_ORDERED_WORKGROUPS) != 0;
}

/// Whether the work can miss something, and so may have to run again.
bool mayMiss(const gcnspv_work& work) {
  return std::ranges::any_of(stagesOf(work), [](const gcnspv_bound_stage* stage) {
    return stage->shader->page_report != nullptr ||
           (stage->shader->flags & GCNSPV_SHADER_USES_HEAP) != 0;
  });
}

bool usesHeap(const gcnspv_vk_pipeline& pipeline) {
  return pipeline.heap_set != UINT32_MAX;
}

/// How many workgroups the host launches, if it can know.
uint64_t workgroupsOf(const Dispatch& dispatch, const gcnspv_shader& shader) {
  // Enough to fill a GPU, and few enough that each can have its own LDS.
  constexpr uint32_t takingTurns = 64;
  const auto [x, y, z] = dispatch.workgroups;
  return !dispatch.indirect ? uint64_t{x} * y * z : isOrdered(shader) ? 1 : takingTurns;
}

uint64_t argumentBytesOf(const Device& device, const Draw& draw) {
  const auto [address, draws, stride] = *draw.indirect;
  VkPhysicalDeviceFeatures features;
  vkGetPhysicalDeviceFeatures(device.info().physical_device, &features);
  needFeature(features.drawIndirectFirstInstance != 0, "drawIndirectFirstInstance");
  needRoom(draws, device.limits().maxDrawIndirectCount, "maxDrawIndirectCount");
  const uint64_t each =
      draw.indices ? sizeof(VkDrawIndexedIndirectCommand) : sizeof(VkDrawIndirectCommand);
  if (draws > 1 && (stride < each || stride % 4 != 0)) {
    failWith(GCNSPV_ERROR_UNSUPPORTED, "Vulkan has no indirect draws with a stride of {}", stride);
  }
  return uint64_t{std::max(draws, 1U) - 1} * stride + each;
}

/// What is left of each buffer that the work streams out to.
std::map<uint32_t, gcnspv_buffer_range> streamOutRangesOf(const gcnspv_work& work,
                                                          const Draw& draw) {
  std::map<uint32_t, gcnspv_buffer_range> ranges;
  for (const gcnspv_bound_stage* stage : stagesOf(work)) {
    const gcnspv_buffer_range* range = stage->buffers + stage->shader->buffer_count;
    for (uint32_t left = stage->shader->stream_out_buffers; left != 0; left &= left - 1, ++range) {
      const auto buffer = static_cast<uint32_t>(std::countr_zero(left));
      const uint64_t start = range->base + 4 * uint64_t{draw.streamOut[buffer].offset};
      const uint64_t end = std::min(range->address + range->bytes,
                                    range->base + 4 * uint64_t{draw.streamOut[buffer].size});
      ranges[buffer] = {start, end - std::min(start, end), start};
    }
  }
  return ranges;
}

} // namespace

struct Renderer::Job {
  Job(Renderer& renderer, const gcnspv::Cache::Ready& ready, uint64_t workgroups,
      StreamOutRanges ranges = {})
      : ready(ready), streamOut(std::move(ranges)),
        written(renderer.loadBuffers(*ready.work, streamOut)),
        bindings(renderer.device_, renderer.cache_, ready, renderer.buffers_, renderer.pages_,
                 renderer.textures_, renderer.gds_, workgroups) {}

  gcnspv::Cache::Ready ready;
  StreamOutRanges streamOut;
  std::vector<gcnspv_range> written;
  Bindings bindings;
  std::optional<HostBuffer> indices;
  VkDescriptorBufferInfo arguments{};     ///< Of indirect work.
  std::optional<uint32_t> rewrittenCount; ///< Of 32-bit indices that stand for the guest's.
};

void Renderer::invalidate(gcnspv_range range) {
  buffers_.invalidate(range);
  textures_.invalidate(range);
}

void Renderer::forget(gcnspv_range range) {
  buffers_.forget(range);
  pages_.forget(range);
  textures_.forget(range);
}

std::vector<gcnspv_range> Renderer::loadBuffers(const gcnspv_work& work,
                                                const StreamOutRanges& streamOut) {
  std::vector<gcnspv_range> written;
  const auto load = [&](gcnspv_range extent, bool mayBeWritten) {
    textures_.flush(extent);
    buffers_.load(extent);
    if (mayBeWritten) {
      written.push_back(extent);
    }
  };
  for (const gcnspv_bound_stage* stage : stagesOf(work)) {
    const gcnspv_shader& shader = *stage->shader;
    for (uint32_t i = 0; i < shader.buffer_count; ++i) {
      load(buffers_.extentOf(stage->buffers[i]), isWritten(shader.buffers[i]));
    }
    for (uint32_t i = 0; i < shader.attribute_count; ++i) {
      load(buffers_.extentOf(stage->vertex_buffers[i]), false);
    }
    if (shader.page_table != nullptr) {
      pages_.prepare(*stage);
      for (const gcnspv_range extent : pages_.extents()) {
        load(extent, isWritten(*shader.page_table) && shader.page_report == nullptr);
      }
    }
  }
  for (const auto& [buffer, range] : streamOut) {
    load(buffers_.extentOf(range), true);
  }
  return written;
}

gcnspv_buffer_range Renderer::loadArguments(uint64_t address, uint64_t bytes) {
  if (address % 4 != 0 || memory_.mappedBytes(address, bytes) < bytes) {
    failWith(GCNSPV_ERROR_BAD_INPUT, "the indirect arguments at {:#x} are unaligned or unmapped",
             address);
  }
  textures_.flush({address, bytes});
  buffers_.load({address, bytes});
  return {address, bytes, address};
}

void Renderer::prepareImages(const Job& job) {
  if (usesHeap(*job.ready.pipeline)) {
    (heap_ ? *heap_ : heap_.emplace(device_, cache_)).fill(textures_);
  }
  if (mayMiss(*job.ready.work)) {
    textures_.keepEarlierStores();
  }
  textures_.prepareImages();
}

bool Renderer::execute(Job& job, const std::function<void(VkCommandBuffer)>& recordWork) {
  const std::vector<std::byte> gdsBefore(gds().begin(),
                                         mayMiss(*job.ready.work) ? gds().end() : gds().begin());
  device_.execute([&](VkCommandBuffer commands) {
    // A fence does not make earlier work visible to the device.
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                     VK_ACCESS_MEMORY_WRITE_BIT,
                                     VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    constexpr VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    device_.vk().vkCmdPipelineBarrier(commands, all, all, 0, 1, &barrier, 0, nullptr, 0, nullptr);
    textures_.recordUploads(commands);
    job.bindings.record(commands);
    if (usesHeap(*job.ready.pipeline)) {
      heap_->recordBinding(commands, *job.ready.pipeline);
    }
    recordWork(commands);
  });
  const bool missedTexture = usesHeap(*job.ready.pipeline) && heap_->learnFromMisses();
  if (pages_.takeReport(job.written) || missedTexture) {
    textures_.discardWork();
    for (const gcnspv_range extent : job.written) {
      buffers_.invalidate(extent);
    }
    std::ranges::copy(gdsBefore, gds().begin());
    return false;
  }
  textures_.endWork();
  for (const gcnspv_range extent : job.written) {
    buffers_.writeBack(extent);
    // The buffer's own copy too, whose gaps must be zeros again.
    invalidate(extent);
  }
  return true;
}

// Each attempt that fails has cached something new, so these loops end.

Counts Renderer::run(const Request& request, const Dispatch& dispatch) {
  heap_.reset();
  while (!attempt(request, dispatch)) {
  }
  return {};
}

Counts Renderer::run(const Request& request, const Draw& draw) {
  heap_.reset();
  while (true) {
    if (const std::optional<Counts> counts = attempt(request, draw)) {
      return *counts;
    }
  }
}

bool Renderer::attempt(const Request& request, const Dispatch& dispatch) {
  const std::array<uint32_t, 3>& groups = dispatch.workgroups;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    needRoom(uint64_t{dispatch.first[axis]} + groups[axis],
             device_.limits().maxComputeWorkGroupCount[axis], "maxComputeWorkGroupCount");
  }
  textures_.beginWork();
  const gcnspv::Cache::Ready ready = request();
  const gcnspv_shader& shader = *ready.work->stages[0]->shader;
  const uint64_t workgroups = workgroupsOf(dispatch, shader);
  const gcnspv_buffer_range arguments =
      dispatch.indirect ? loadArguments(*dispatch.indirect, sizeof(VkDispatchIndirectCommand))
                        : gcnspv_buffer_range{};
  Job job(*this, ready, workgroups);
  job.arguments = buffers_.bind(arguments);
  prepareImages(job);
  return execute(job, [&](VkCommandBuffer commands) {
    if (dispatch.indirect) {
      recordIndirectDispatch(commands, job, static_cast<uint32_t>(workgroups));
    } else if (isOrdered(shader)) {
      recordWorkgroupsInOrder(commands, dispatch);
    } else {
      const auto [x, y, z] = dispatch.first;
      device_.vk().vkCmdDispatchBase(commands, x, y, z, groups[0], groups[1], groups[2]);
    }
  });
}

void Renderer::recordIndirectDispatch(VkCommandBuffer commands, const Job& job,
                                      uint32_t workgroups) const {
  const VolkDeviceTable& vk = device_.vk();
  if (job.bindings.workgroupCounts == VK_NULL_HANDLE) {
    vk.vkCmdDispatchIndirect(commands, job.arguments.buffer, job.arguments.offset);
    return;
  }
  // The shader may overwrite the guest's own counts while it runs.
  const VkBufferCopy copy = {job.arguments.offset, 0, sizeof(VkDispatchIndirectCommand)};
  vk.vkCmdCopyBuffer(commands, job.arguments.buffer, job.bindings.workgroupCounts, 1, &copy);
  const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                   VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_SHADER_READ_BIT};
  vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                          VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, nullptr, 0,
                          nullptr);
  vk.vkCmdDispatch(commands, workgroups, 1, 1);
}

void Renderer::recordWorkgroupsInOrder(VkCommandBuffer commands, const Dispatch& dispatch) const {
  constexpr uint64_t mostWorkgroups = 1 << 20;
  const auto [width, height, depth] = dispatch.workgroups;
  const auto [x, y, z] = dispatch.first;
  if (uint64_t{width} * height > mostWorkgroups / std::max(depth, 1U)) {
    failWith(GCNSPV_ERROR_UNSUPPORTED, "at most {} workgroups can be run in order", mostWorkgroups);
  }
  const VolkDeviceTable& vk = device_.vk();
  constexpr VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                   VK_ACCESS_SHADER_WRITE_BIT,
                                   VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
  for (uint32_t group = 0; group < width * height * depth; ++group) {
    vk.vkCmdDispatchBase(commands, x + group % width, y + group / width % height,
                         z + group / width / height, 1, 1, 1);
    vk.vkCmdPipelineBarrier(commands, compute, compute, 0, 1, &barrier, 0, nullptr, 0, nullptr);
  }
}

std::optional<Counts> Renderer::attempt(const Request& request, const Draw& draw) {
  textures_.beginWork();
  const gcnspv::Cache::Ready ready = request();
  const gcnspv_buffer_range arguments =
      draw.indirect ? loadArguments(draw.indirect->address, argumentBytesOf(device_, draw))
                    : gcnspv_buffer_range{};
  Job job(*this, ready, 1, streamOutRangesOf(*ready.work, draw));
  job.arguments = buffers_.bind(arguments);
  std::vector<const VkImageView*> targets;
  targets.reserve(draw.targets.size());
  for (const gcnspv_vk_surface& target : draw.targets) {
    targets.push_back(&textures_.addTarget(target));
  }
  if (const auto& indices = draw.indices) {
    const uint64_t bytes = uint64_t{indices->bytes} * draw.vertexCount;
    if (const uint64_t mapped = memory_.mappedBytes(indices->address, bytes); mapped < bytes) {
      failWith(GCNSPV_ERROR_BAD_INPUT, "the indices at {:#x} reach unmapped memory at {:#x}",
               indices->address, indices->address + mapped);
    }
    flush({indices->address, bytes});
    memory_.read(indices->address, job.indices.emplace(device_, bytes + 4).bytes());
  }
  prepareImages(job);
  if ((job.ready.work->flags & GCNSPV_WORK_REWRITE_INDICES) != 0) {
    if (draw.indirect) {
      failWith(GCNSPV_ERROR_UNSUPPORTED,
               "a primitive that Vulkan lacks cannot be drawn indirectly");
    }
    const std::vector<uint32_t> rewritten = gcnspv::rewriteIndices(
        *job.ready.work,
        {sizeof(gcnspv_indices), draw.vertexCount,
         job.indices ? job.indices->bytes().data() : nullptr,
         draw.indices ? draw.indices->bytes : 0, draw.state.primitive_restart, ~0U});
    job.rewrittenCount = sizeOf(rewritten);
    std::ranges::copy(std::as_bytes(std::span(rewritten)),
                      job.indices.emplace(device_, 4 * rewritten.size() + 4).bytes().begin());
  }
  const RenderPass pass(device_, *job.ready.pipeline, draw, targets);
  uint32_t streamOutBuffers = 0;
  for (const auto& [buffer, range] : job.streamOut) {
    streamOutBuffers |= 1U << buffer;
  }
  const Counters counters(device_, draw.countsSamples, draw.countedStreams, streamOutBuffers);
  const bool isDone = execute(job, [&](VkCommandBuffer commands) {
    counters.recordReset(commands);
    pass.begin(commands);
    recordDraw(commands, job, draw, counters);
    pass.end(commands);
  });
  return isDone ? std::optional(counters.read()) : std::nullopt;
}

void Renderer::recordStreamOut(VkCommandBuffer commands, const Job& job) const {
  for (const auto& [buffer, range] : job.streamOut) {
    VkDescriptorBufferInfo bound = buffers_.bind(range);
    // A full buffer must stop the others too.
    bound.range = range.bytes != 0 ? bound.range : 0;
    device_.vk().vkCmdBindTransformFeedbackBuffersEXT(commands, buffer, 1, &bound.buffer,
                                                      &bound.offset, &bound.range);
  }
}

void Renderer::recordDraw(VkCommandBuffer commands, const Job& job, const Draw& draw,
                          const Counters& counters) const {
  const VolkDeviceTable& vk = device_.vk();
  gcnspv::checked(gcnspv_vk_record_dynamic_state, cache_, commands, job.ready.pipeline,
                  job.ready.work, &draw.state, &draw.dynamic);
  recordStreamOut(commands, job);
  counters.recordBegin(commands);
  if (job.indices) {
    const bool isNarrow = !job.rewrittenCount && draw.indices->bytes == 2;
    vk.vkCmdBindIndexBuffer(commands, job.indices->handle(), 0,
                            isNarrow ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
  }
  if (draw.indirect) {
    (job.indices ? vk.vkCmdDrawIndexedIndirect
                 : vk.vkCmdDrawIndirect)(commands, job.arguments.buffer, job.arguments.offset,
                                         draw.indirect->draws, draw.indirect->stride);
  } else if (job.indices) {
    vk.vkCmdDrawIndexed(commands, job.rewrittenCount.value_or(draw.vertexCount), draw.instanceCount,
                        0, draw.firstVertex, 0);
  } else {
    vk.vkCmdDraw(commands, draw.vertexCount, draw.instanceCount, draw.firstVertex, 0);
  }
  counters.recordEnd(commands);
}

} // namespace reference
