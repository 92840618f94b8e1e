#pragma once

#include "../pm4/engine.hpp"
#include "guest_memory.hpp"

#include <reference-host/renderer.hpp>

#include <chrono>
#include <filesystem>
#include <set>

namespace emulator {

struct GpuOptions {
  std::filesystem::path cacheFile; ///< Empty for none, like the next three.
  /// Where to save cases: a file for the first draw, a folder for each distinct failure, and one
  /// for the first use of each set of shaders.
  std::filesystem::path firstDrawCase;
  std::filesystem::path failingCases;
  std::filesystem::path distinctCases;
  gcnspv_vk_mode mode = GCNSPV_VK_WAIT;
  bool validate = false;
  /// If it is set, work that fails is reported to it and skipped, and the commands go on.
  std::function<void(const std::string&)> skip;
  /// If it is set, it is shown what each request gave, and how long that took.
  std::function<void(const gcnspv_work&, std::chrono::nanoseconds)> observe;
};

/// Runs what a command processor asks for through gcnspv and the reference host.
class Gpu : public pm4::Engine {
public:
  explicit Gpu(GpuOptions options);

  void map(gcnspv_range range, std::shared_ptr<std::byte> bytes);
  void unmap(gcnspv_range range);
  /// Ends a submission: the guest's CPU may then read and write any memory.
  void handOverMemory();

  void read(uint64_t address, std::span<std::byte> into) override;
  void write(uint64_t address, std::span<const std::byte> bytes) override;
  void setRegisters(uint32_t first, pm4::Words values) override;
  void dispatch(const pm4::Registers& registers, const pm4::Dispatch& dispatch) override;
  pm4::Counts draw(const pm4::Registers& registers, const pm4::Draw& draw) override;

  /// Saves the cache, and returns lines that say how much work it did.
  std::string finish();

  gcnspv::Cache& cache() { return cache_; }
  reference::Device& device() { return device_; }

private:
  gcnspv::Cache::Ready request(const gcnspv_vk_graphics_state* state);
  template <typename Work>
  auto run(const Work& work, const gcnspv_vk_graphics_state* state);
  std::filesystem::path takeCasePath(const gcnspv_work& work, bool isDraw);
  void skipOnFailure(const std::function<void()>& action) const;

  GpuOptions options_;
  GuestMemory memory_;
  reference::Device device_;
  gcnspv::Cache cache_;
  gcnspv::Context context_;
  reference::Renderer host_;
  std::set<std::string> captured_;
};

} // namespace emulator
