#pragma once

#include "emulator-hooks/vulkan/calls.hpp"

#include <array>

namespace gcnspv::vulkan {

/// For each channel of a Vulkan target, which of the shader's R, G, B and A it holds.
class ChannelOrder {
public:
  constexpr ChannelOrder() = default;
  constexpr explicit ChannelOrder(u8 bits) : bits_(bits) {}
  /// What is left of the COMP_SWAP in a CB_COLORn_INFO, once the format has played its part.
  static ChannelOrder of(u32 colorInfo, VkFormat format);

  u32 operator[](u32 channel) const { return (bits_ >> 2 * channel & 3) ^ channel; }
  void set(u32 channel, u32 guest) {
    bits_ = static_cast<u8>((bits_ & ~(3U << 2 * channel)) | (channel ^ guest) << 2 * channel);
  }
  /// Zero if each channel holds its own.
  u8 bits() const { return bits_; }

private:
  u8 bits_ = 0;
};

using TargetOrders = std::array<ChannelOrder, GCNSPV_VK_COLOR_TARGETS>;

/// A bit for each of R, G, B and A that a colour format has.
u32 channelsIn(VkFormat format);

} // namespace gcnspv::vulkan
