#include "renderer.hpp"

#include "render_pass.hpp"

#include <bit>

namespace reference {
namespace {

std::vector<gcnspv_buffer_range> rangesOf(const gcnspv_work& work) {
  std::vector<gcnspv_buffer_range> ranges;
  for (const gcnspv_bound_stage* stage : stagesOf(work)) {
    ranges.insert(ranges.end(), stage->buffers, stage->buffers + stage->shader->buffer_count);
    ranges.insert(ranges.end(), stage->vertex_buffers,
                  stage->vertex_buffers + stage->shader->attribute_count);
  }
  return ranges;
}

/// Null if no stage does.
const gcnspv_bound_stage* stageThatStreamsOut(const gcnspv_work& work) {
  for (const gcnspv_bound_stage* stage : stagesOf(work)) {
    if (stage->shader->stream_out_buffers != 0) {
      return stage;
    }
  }
  return nullptr;
}

} // namespace

struct Renderer::Job {
  Job(const Renderer& renderer, const gcnspv::Cache::Ready& ready, uint64_t workgroups)
      : ready(ready), buffers(renderer.device_, renderer.memory_, rangesOf(*ready.work)),
        textures(renderer.device_, renderer.memory_, renderer.packedTextures),
        bindings(renderer.device_, renderer.cache_, ready, buffers, textures, renderer.gds_,
                 workgroups) {}

  gcnspv::Cache::Ready ready;
  BufferCache buffers;
  TextureCache textures;
  Bindings bindings;
  std::optional<HostBuffer> indices;
};

void Renderer::execute(Job& job, const std::function<void(VkCommandBuffer)>& recordWork) {
  device_.execute([&](VkCommandBuffer commands) {
    job.textures.recordUploads(commands);
    job.bindings.record(commands);
    recordWork(commands);
    job.textures.recordDownloads(commands);
  });
  job.buffers.writeBack();
  job.textures.writeBack();
}

void Renderer::run(const Request& request, const Dispatch& dispatch) {
  const std::array<uint32_t, 3>& groups = dispatch.workgroups;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    needRoom(groups[axis], device_.limits().maxComputeWorkGroupCount[axis],
             "maxComputeWorkGroupCount");
  }
  Job job(*this, request(), uint64_t{groups[0]} * groups[1] * groups[2]);
  job.textures.createImages();
  execute(job, [&](VkCommandBuffer commands) {
    if ((job.ready.work->stages[0]->shader->flags & GCNSPV_SHADER_ORDERED_WORKGROUPS) != 0) {
      recordWorkgroupsInOrder(commands, dispatch);
    } else {
      device_.vk().vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
    }
  });
}

void Renderer::recordWorkgroupsInOrder(VkCommandBuffer commands, const Dispatch& dispatch) const {
  constexpr uint64_t mostWorkgroups = 1 << 20;
  const auto [width, height, depth] = dispatch.workgroups;
  if (uint64_t{width} * height > mostWorkgroups / std::max(depth, 1U)) {
    failWith(GCNSPV_ERROR_UNSUPPORTED, "at most {} workgroups can be run in order", mostWorkgroups);
  }
  const VolkDeviceTable& vk = device_.vk();
  constexpr VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                   VK_ACCESS_SHADER_WRITE_BIT,
                                   VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
  for (uint32_t group = 0; group < width * height * depth; ++group) {
    vk.vkCmdDispatchBase(commands, group % width, group / width % height, group / width / height, 1,
                         1, 1);
    vk.vkCmdPipelineBarrier(commands, compute, compute, 0, 1, &barrier, 0, nullptr, 0, nullptr);
  }
}

void Renderer::run(const Request& request, const Draw& draw) {
  Job job(*this, request(), 1);
  std::vector<const VkImageView*> targets;
  targets.reserve(draw.targets.size());
  for (const gcnspv_vk_surface& target : draw.targets) {
    targets.push_back(&job.textures.addTarget(target));
  }
  job.textures.createImages();
  if (const auto& indices = draw.indices) {
    const uint64_t bytes = uint64_t{indices->bytes} * draw.vertexCount;
    if (const uint64_t mapped = memory_.mappedBytes(indices->address, bytes); mapped < bytes) {
      failWith(GCNSPV_ERROR_BAD_INPUT, "the indices at {:#x} reach unmapped memory at {:#x}",
               indices->address, indices->address + mapped);
    }
    memory_.read(indices->address, job.indices.emplace(device_, bytes + 4).bytes());
  }
  const RenderPass pass(device_, *job.ready.pipeline, draw, targets);
  execute(job, [&](VkCommandBuffer commands) {
    pass.begin(commands);
    recordDraw(commands, job, draw);
    pass.end(commands);
  });
}

void Renderer::recordStreamOut(VkCommandBuffer commands, const Job& job, const Draw& draw) const {
  const gcnspv_bound_stage& stage = *stageThatStreamsOut(*job.ready.work);
  const gcnspv_buffer_range* range = stage.buffers + stage.shader->buffer_count;
  for (uint32_t left = stage.shader->stream_out_buffers; left != 0; left &= left - 1, ++range) {
    const auto buffer = static_cast<uint32_t>(std::countr_zero(left));
    const uint64_t start = range->base + 4 * uint64_t{draw.streamOut[buffer].offset};
    const uint64_t end = std::min(range->address + range->bytes,
                                  range->base + 4 * uint64_t{draw.streamOut[buffer].size});
    VkDescriptorBufferInfo bound = job.buffers.bind({start, end - std::min(start, end), start});
    // A full buffer must stop the others too.
    bound.range = end > start ? bound.range : 0;
    device_.vk().vkCmdBindTransformFeedbackBuffersEXT(commands, buffer, 1, &bound.buffer,
                                                      &bound.offset, &bound.range);
  }
  device_.vk().vkCmdBeginTransformFeedbackEXT(commands, 0, 0, nullptr, nullptr);
}

void Renderer::recordDraw(VkCommandBuffer commands, const Job& job, const Draw& draw) const {
  const VolkDeviceTable& vk = device_.vk();
  gcnspv::checked(gcnspv_vk_record_dynamic_state, cache_, commands, job.ready.work, &draw.state,
                  &draw.dynamic);
  const bool streamsOut = stageThatStreamsOut(*job.ready.work) != nullptr;
  if (streamsOut) {
    recordStreamOut(commands, job, draw);
  }
  if (job.indices) {
    vk.vkCmdBindIndexBuffer(commands, job.indices->handle(), 0,
                            draw.indices->bytes == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
    vk.vkCmdDrawIndexed(commands, draw.vertexCount, draw.instanceCount, 0, draw.firstVertex, 0);
  } else {
    vk.vkCmdDraw(commands, draw.vertexCount, draw.instanceCount, draw.firstVertex, 0);
  }
  if (streamsOut) {
    vk.vkCmdEndTransformFeedbackEXT(commands, 0, 0, nullptr, nullptr);
  }
}

} // namespace reference
