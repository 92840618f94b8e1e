#pragma once

#include "emulator-hooks/executor/device_options.hpp"
#include "emulator-hooks/reference-host/device.hpp"
#include "emulator-hooks/vulkan/device.hpp"

namespace gcnspv::vulkan {

/// Throws as a Failure what the public API or the reference host throws in `work`.
auto withHostErrors(const auto& work) {
  try {
    return work();
  } catch (const Exception& thrown) {
    const gcnspv_error& error = thrown.error;
    throw Failure(Error{static_cast<ErrorCode>(-1 - error.code), error.message,
                        error.has_address != 0 ? std::optional(error.address) : std::nullopt,
                        error.instruction});
  }
}

/// The reference host's device, and the library's view of it.
class OwnDevice {
public:
  explicit OwnDevice(const DeviceOptions& options);

  reference::Device& host() { return *host_; }
  Device& device() { return device_; }
  const gcnspv_vk_device_info& info() const { return host_->info(); }
  std::vector<std::string> takeValidationMessages() { return host_->takeMessages(); }

  bool capturesStatistics() const;
  /// Makes a pipeline that has statistics, if the device captures them.
  VkResult createPipeline(VkPipelineCache cache, const VkGraphicsPipelineCreateInfo* graphics,
                          const VkComputePipelineCreateInfo* compute, const u32* hostState,
                          VkPipeline* pipeline) const;

private:
  std::unique_ptr<reference::Device> host_;
  Device device_;
};

/// For each stage of the pipeline, the driver's counts of instructions, registers and spills, in
/// its own words. The device must capture statistics.
std::string statisticsOf(const Device& device, VkPipeline pipeline);

} // namespace gcnspv::vulkan
