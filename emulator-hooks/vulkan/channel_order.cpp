#include "emulator-hooks/vulkan/channel_order.hpp"

#include "gcn/isa/descriptors.hpp"
#include "gcn/isa/graphics_registers.hpp"

namespace gcnspv::vulkan {
namespace {

struct TargetLayout {
  VkFormat last; ///< Of a run of formats.
  gcn::DataFormat data;
  std::string_view channels; ///< From the lowest bits up.
};

// clang-format off
constexpr TargetLayout targetLayouts[] = {
    {VK_FORMAT_R4G4B4A4_UNORM_PACK16,   gcn::DataFormat::F4_4_4_4,     "ABGR"},
    {VK_FORMAT_B4G4R4A4_UNORM_PACK16,   gcn::DataFormat::F4_4_4_4,     "ARGB"},
    {VK_FORMAT_R5G6B5_UNORM_PACK16,     gcn::DataFormat::F5_6_5,       "BGR"},
    {VK_FORMAT_B5G6R5_UNORM_PACK16,     gcn::DataFormat::F5_6_5,       "RGB"},
    {VK_FORMAT_R5G5B5A1_UNORM_PACK16,   gcn::DataFormat::F5_5_5_1,     "ABGR"},
    {VK_FORMAT_B5G5R5A1_UNORM_PACK16,   gcn::DataFormat::F5_5_5_1,     "ARGB"},
    {VK_FORMAT_A1R5G5B5_UNORM_PACK16,   gcn::DataFormat::F1_5_5_5,     "BGRA"},
    {VK_FORMAT_R8_SRGB,                 gcn::DataFormat::F8,           "R"},
    {VK_FORMAT_R8G8_SRGB,               gcn::DataFormat::F8_8,         "RG"},
    {VK_FORMAT_R8G8B8A8_SRGB,           gcn::DataFormat::F8_8_8_8,     "RGBA"},
    {VK_FORMAT_B8G8R8A8_SRGB,           gcn::DataFormat::F8_8_8_8,     "BGRA"},
    {VK_FORMAT_A8B8G8R8_SRGB_PACK32,    gcn::DataFormat::F8_8_8_8,     "RGBA"},
    {VK_FORMAT_A2R10G10B10_SINT_PACK32, gcn::DataFormat::F2_10_10_10,  "BGRA"},
    {VK_FORMAT_A2B10G10R10_SINT_PACK32, gcn::DataFormat::F2_10_10_10,  "RGBA"},
    {VK_FORMAT_R16_SFLOAT,              gcn::DataFormat::F16,          "R"},
    {VK_FORMAT_R16G16_SFLOAT,           gcn::DataFormat::F16_16,       "RG"},
    {VK_FORMAT_R16G16B16A16_SFLOAT,     gcn::DataFormat::F16_16_16_16, "RGBA"},
    {VK_FORMAT_R32_SFLOAT,              gcn::DataFormat::F32,          "R"},
    {VK_FORMAT_R32G32_SFLOAT,           gcn::DataFormat::F32_32,       "RG"},
    {VK_FORMAT_R32G32B32_SFLOAT,        gcn::DataFormat::F32_32_32,    "RGB"},
    {VK_FORMAT_R32G32B32A32_SFLOAT,     gcn::DataFormat::F32_32_32_32, "RGBA"},
    {VK_FORMAT_B10G11R11_UFLOAT_PACK32, gcn::DataFormat::F10_11_11,    "RGB"},
    {VK_FORMAT_MAX_ENUM,                gcn::DataFormat::Invalid,      "RGB"},
};

/// By the number of components, and by COMP_SWAP: STD, ALT, STD_REV and ALT_REV.
constexpr std::string_view guestOrders[4][4] = {
    {"R",    "G",    "B",    "A"},
    {"RG",   "RA",   "GR",   "AR"},
    {"RGB",  "RGA",  "BGR",  "AGR"},
    {"RGBA", "BGRA", "ABGR", "ARGB"},
};
// clang-format on

const TargetLayout& layoutOfTarget(VkFormat format) {
  const TargetLayout* layout = targetLayouts;
  while (layout->last < format) {
    ++layout;
  }
  return *layout;
}

constexpr u32 numberOfChannel(char letter) {
  return letter == 'R' ? 0 : letter == 'G' ? 1 : letter == 'B' ? 2 : 3;
}

} // namespace

ChannelOrder ChannelOrder::of(u32 colorInfo, VkFormat format) {
  // All other formats have the standard order. A host that picks another leaves COMP_SWAP unset.
  const u32 swap = gcn::color_info::componentSwap.of(colorInfo);
  if (swap == 0 && format > VK_FORMAT_A1R5G5B5_UNORM_PACK16) {
    return {};
  }
  const TargetLayout& layout = layoutOfTarget(format);
  const u32 data = gcn::color_info::format.of(colorInfo);
  ChannelOrder order;
  // A host that holds the target in other bits than the guest's converts it by itself.
  if (data != 0 ? data == indexOf(layout.data) : swap != 0) {
    const std::string_view guest = guestOrders[layout.channels.size() - 1][swap];
    for (std::size_t i = 0; i < guest.size(); ++i) {
      order.set(numberOfChannel(layout.channels[i]), numberOfChannel(guest[i]));
    }
  }
  return order;
}

u32 channelsIn(VkFormat format) {
  return (1U << layoutOfTarget(format).channels.size()) - 1;
}

} // namespace gcnspv::vulkan
