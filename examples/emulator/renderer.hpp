#pragma once

#include "guest_memory.hpp"
#include "picture.hpp"

#include <reference-host/renderer.hpp>

#include <filesystem>
#include <optional>

struct Draw {
  uint32_t vertexCount;
  uint32_t instanceCount;
  Picture target;
  VkViewport viewport;
};

/// Runs dispatches and draws through gcnspv. To stay short, it waits for each before the next.
class Renderer {
public:
  Renderer(reference::Device& device, GuestMemory& memory, const std::filesystem::path& cacheFile,
           gcnspv_vk_mode mode);

  /// Builds the pipelines that earlier runs used.
  void warmUp();
  /// Saves the cache, and says how much work it did.
  void finish();
  /// Saves the next draw as a case that `gcnspv run` replays.
  void captureNextDraw(const std::filesystem::path& path) { capturePath_ = path; }

  void setRegisters(uint32_t firstNumber, std::span<const uint32_t> values);
  /// The bytes may have been a shader's code.
  void noteWrite(uint64_t address, uint64_t bytes);

  void dispatch(uint32_t x, uint32_t y, uint32_t z);
  void draw(const Draw& given);

private:
  void render(const reference::Draw& draw);
  void renderAndCapture(const reference::Draw& draw, const Picture& target);

  GuestMemory& memory_;
  gcnspv_vk_mode mode_;
  gcnspv::Cache cache_;
  gcnspv::Context context_;
  reference::Renderer host_;
  std::optional<std::filesystem::path> capturePath_;
};
