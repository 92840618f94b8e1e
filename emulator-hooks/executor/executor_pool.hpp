#pragma once

#include "emulator-hooks/executor/executor.hpp"

#include <mutex>

namespace gcnspv::vulkan {

/// Gives each run in progress a logical device of its own, opened when it is first needed. A shader
/// that never ends then costs only its own case, and a validation message has only one cause.
class ExecutorPool final : public Backend {
public:
  ExecutorPool(DeviceOptions options, std::optional<WaveModel> forcedWaveModel,
               VertexFetch vertexFetch = VertexFetch::Pulled)
      : options_(std::move(options)),
        flags_(
            translatorFlagsOf({.vertexFetch = vertexFetch, .forcedWaveModel = forcedWaveModel})) {}

  Result<RegionMemory> run(const Case& testCase) override;
  Result<RegionMemory> run(const Case& testCase, std::span<const PreparedStage> stages);
  Result<std::string> deviceName();

private:
  Result<std::unique_ptr<Executor>> take();
  template <typename Work>
  auto withExecutor(Work work);

  DeviceOptions options_;
  u32 flags_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Executor>> idle_;
};

} // namespace gcnspv::vulkan
