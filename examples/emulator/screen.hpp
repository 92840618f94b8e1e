#pragma once

#include "gpu/gpu.hpp"

/// A GPU whose flips go, in place of a window, to a folder of numbered PPM files.
class GpuWithScreen final : public emulator::Gpu {
public:
  GpuWithScreen(emulator::GpuOptions options, std::filesystem::path folder)
      : Gpu(std::move(options)), folder_(std::move(folder)) {}

  /// Shows the first colour target.
  void flip(const pm4::Registers& registers) override;
  int frameCount() const { return frameCount_; }

private:
  std::filesystem::path folder_;
  int frameCount_ = 0;
};
