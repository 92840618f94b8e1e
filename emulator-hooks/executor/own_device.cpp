#include "emulator-hooks/executor/own_device.hpp"

namespace gcnspv::vulkan {

OwnDevice::OwnDevice(const DeviceOptions& options)
    : host_(withHostErrors([&] {
        return std::make_unique<reference::Device>(reference::DeviceOptions{
            options.index, options.validationLayer, options.compileOnly, options.timeoutSeconds});
      })),
      device_(info(),
              {[](void* self, auto... arguments) {
                 return static_cast<OwnDevice*>(self)->createPipeline(arguments...);
               },
               this},
              options.timeoutSeconds) {}

bool OwnDevice::capturesStatistics() const {
  return host_->hasExtension(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
}

VkResult OwnDevice::createPipeline(VkPipelineCache cache,
                                   const VkGraphicsPipelineCreateInfo* graphics,
                                   const VkComputePipelineCreateInfo* compute,
                                   const u32* /*hostState*/, VkPipeline* pipeline) const {
  const auto createWith = [&](auto create, auto info) {
    info.flags |= capturesStatistics() ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0;
    return create(host_->handle(), cache, 1, &info, nullptr, pipeline);
  };
  return graphics != nullptr ? createWith(host_->vk().vkCreateGraphicsPipelines, *graphics)
                             : createWith(host_->vk().vkCreateComputePipelines, *compute);
}

} // namespace gcnspv::vulkan
