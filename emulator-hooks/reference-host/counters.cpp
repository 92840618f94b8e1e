#include "counters.hpp"

#include <algorithm>
#include <bit>

namespace reference {

Counters::Counters(const Device& device, bool countsSamples, uint32_t streams, uint32_t buffers)
    : device_(device), buffers_(buffers) {
  const auto createQuery = [&](VkQueryType type) {
    return device.create(
        device.vk().vkCreateQueryPool, device.vk().vkDestroyQueryPool,
        {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = type, .queryCount = 1},
        "create a query pool");
  };
  if (countsSamples) {
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(device.info().physical_device, &features);
    needFeature(features.occlusionQueryPrecise != 0, "occlusionQueryPrecise");
    samples_ = createQuery(VK_QUERY_TYPE_OCCLUSION);
  }
  if (buffers == 0) {
    return;
  }
  offsets_.emplace(device, sizeof Counts::streamedBytes);
  for (uint32_t stream = 0; streams >> stream != 0; ++stream) {
    if ((streams >> stream & 1) != 0) {
      streams_[stream] = createQuery(VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT);
    }
  }
}

void Counters::recordReset(VkCommandBuffer commands) const {
  if (*samples_ != VK_NULL_HANDLE) {
    device_.vk().vkCmdResetQueryPool(commands, *samples_, 0, 1);
  }
  for (const auto& [stream, pool] : streams_) {
    device_.vk().vkCmdResetQueryPool(commands, *pool, 0, 1);
  }
}

void Counters::recordBegin(VkCommandBuffer commands) const {
  const VolkDeviceTable& vk = device_.vk();
  if (*samples_ != VK_NULL_HANDLE) {
    vk.vkCmdBeginQuery(commands, *samples_, 0, VK_QUERY_CONTROL_PRECISE_BIT);
  }
  for (const auto& [stream, pool] : streams_) {
    vk.vkCmdBeginQueryIndexedEXT(commands, *pool, 0, 0, stream);
  }
  if (offsets_) {
    vk.vkCmdBeginTransformFeedbackEXT(commands, 0, 0, nullptr, nullptr);
  }
}

void Counters::recordEnd(VkCommandBuffer commands) const {
  const VolkDeviceTable& vk = device_.vk();
  if (offsets_) {
    std::array<VkBuffer, 4> buffers{};
    for (uint32_t index = 0; index < buffers.size(); ++index) {
      buffers[index] = (buffers_ >> index & 1) != 0 ? offsets_->handle() : VK_NULL_HANDLE;
    }
    constexpr std::array<VkDeviceSize, 4> places = {0, 4, 8, 12};
    vk.vkCmdEndTransformFeedbackEXT(commands, 0, std::bit_width(buffers_), buffers.data(),
                                    places.data());
  }
  for (const auto& [stream, pool] : streams_) {
    vk.vkCmdEndQueryIndexedEXT(commands, *pool, 0, stream);
  }
  if (*samples_ != VK_NULL_HANDLE) {
    vk.vkCmdEndQuery(commands, *samples_, 0);
  }
}

Counts Counters::read() const {
  const auto readQuery = [&](VkQueryPool pool, auto& into) {
    check(device_.vk().vkGetQueryPoolResults(device_.handle(), pool, 0, 1, sizeof into, &into,
                                             sizeof into,
                                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "read a query");
  };
  Counts counts;
  if (*samples_ != VK_NULL_HANDLE) {
    readQuery(*samples_, counts.samplesPassed);
  }
  for (const auto& [stream, pool] : streams_) {
    readQuery(*pool, counts.streams.at(stream));
  }
  if (offsets_) {
    std::ranges::copy(offsets_->words(), counts.streamedBytes.begin());
  }
  return counts;
}

} // namespace reference
