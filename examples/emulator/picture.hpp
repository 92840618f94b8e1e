#pragma once

#include <reference-host/errors.hpp>

/// Packed rows of pixels in guest memory.
struct Picture {
  static constexpr VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
  static constexpr uint64_t pixelBytes = 4;

  uint64_t bytes() const { return pixelBytes * size.width * size.height; }

  uint64_t address;
  VkExtent2D size;
};
