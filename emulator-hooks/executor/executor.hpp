#pragma once

#include "emulator-hooks/cases/backend.hpp"
#include "emulator-hooks/executor/device_options.hpp"
#include "emulator-hooks/executor/prepared_stage.hpp"

#include <memory>
#include <mutex>

struct gcnspv_vk_pipeline;

namespace gcnspv::vulkan {

class OwnDevice;

/// The flags of a gcnspv_translator_info that stand for these options.
u32 translatorFlagsOf(const TranslationOptions& options);

/// Runs cases on one Vulkan device, through the public API and the reference host. Threads take
/// turns.
class Executor final : public Backend {
public:
  static Result<std::unique_ptr<Executor>> open(const DeviceOptions& options);
  ~Executor() override;

  std::string deviceName() const;
  /// The options that `run` translates with unless it is given others.
  TranslationOptions translationOptions() const;

  Result<RegionMemory> run(const Case& testCase) override;
  /// The options' subgroup size must be the device's, and they may promise nothing that it lacks.
  Result<RegionMemory> run(const Case& testCase, const TranslationOptions& options);
  /// With these flags of a gcnspv_translator_info, and the cache file of the device's options.
  Result<RegionMemory> runWithFlags(const Case& testCase, u32 flags);
  /// The same, but instrumented, and so with no cache file. The case must have the probes' log.
  Result<RegionMemory> runWithProbes(const Case& testCase, u32 flags, Probes& probes);
  /// Runs SPIR-V from any source in place of the case's own code.
  Result<RegionMemory> run(const Case& testCase, std::span<const PreparedStage> stages);

  /// False once a run has timed out or lost the device.
  bool isUsable() const;
  u64 compiledPipelines() const;

private:
  explicit Executor(const DeviceOptions& options);

  struct Caches;

  void probeOnce() const;
  /// Takes the lock, and fails `work` if the validation layer complains of it.
  Result<RegionMemory> inTurn(const std::function<RegionMemory()>& work);
  RegionMemory runThroughApi(const Case& testCase, u32 flags, const gcnspv_profile* profile,
                             Probes* probes = nullptr);
  void requireExecution(const gcnspv_vk_pipeline& pipeline) const;

  DeviceOptions options_;
  std::unique_ptr<OwnDevice> own_;
  mutable std::mutex mutex_;
  const Case* running_ = nullptr;
  std::unique_ptr<Caches> caches_;
  u64 droppedPipelines_ = 0;
  mutable std::once_flag probed_;
  mutable DeviceProfile profile_;
  mutable bool executesNothing_ = false;
};

} // namespace gcnspv::vulkan
