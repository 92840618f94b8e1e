#include "emulator-hooks/vulkan/sampler.hpp"

#include <algorithm>

namespace gcnspv::vulkan {
namespace {

using gcn::ClampMode;
using gcn::MipFilter;
using Sampler = gcn::SamplerDescriptor;

VkSamplerAddressMode addressMode(const Device& device, u32 field) {
  switch (static_cast<ClampMode>(field)) {
  case ClampMode::Wrap:
    return VK_SAMPLER_ADDRESS_MODE_REPEAT;
  case ClampMode::Mirror:
    return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
  case ClampMode::Border:
    return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
  case ClampMode::MirrorOnceLastTexel:
    requireFeature(device.capabilities().has(VK_KHR_SAMPLER_MIRROR_CLAMP_TO_EDGE_EXTENSION_NAME),
                   "samplerMirrorClampToEdge");
    return VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE;
  default:
    return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
  }
}

/// Where a mode that Vulkan lacks, or a colour from the table, is on an axis that the texture has,
/// the shader sees to it and asks for a sampler that clamps to the edge.
void setAddressing(VkSamplerCreateInfo& info, const Device& device, const Sampler& sampler,
                   bool forIntegers) {
  info.addressModeU = addressMode(device, sampler[Sampler::clampX]);
  info.addressModeV = addressMode(device, sampler[Sampler::clampY]);
  info.addressModeW = addressMode(device, sampler[Sampler::clampZ]);

  constexpr std::array<std::array<VkBorderColor, 2>, 3> borders = {{
      {VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK, VK_BORDER_COLOR_INT_TRANSPARENT_BLACK},
      {VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK, VK_BORDER_COLOR_INT_OPAQUE_BLACK},
      {VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE, VK_BORDER_COLOR_INT_OPAQUE_WHITE},
  }};
  if (const u32 border = sampler[Sampler::borderColorType]; border < borders.size()) {
    info.borderColor = borders[border][forIntegers ? 1 : 0];
  }
}

void setLevels(VkSamplerCreateInfo& info, const Device& device, const Sampler& sampler) {
  const float mostBias = device.capabilities().limits().maxSamplerLodBias;
  const i64 bias = signExtend(sampler[Sampler::lodBias], Sampler::lodBias.bits.width);
  info.mipLodBias = std::clamp(levelOfDetail(bias), -mostBias, mostBias);
  requireFeature(bias == 0 ||
                     device.capabilities().has(&PortabilitySubsetFeatures::samplerMipLodBias),
                 "samplerMipLodBias");
  if (static_cast<MipFilter>(sampler[Sampler::mipFilter]) == MipFilter::None) {
    // Always the first level, yet far enough from 0 to tell minifying from magnifying.
    info.maxLod = 0.25F;
  } else {
    info.minLod = levelOfDetail(sampler[Sampler::minLod]);
    info.maxLod = std::max(info.minLod, levelOfDetail(sampler[Sampler::maxLod]));
  }
}

void setFilters(VkSamplerCreateInfo& info, const Device& device, const Sampler& sampler) {
  const auto filter = [](u32 field) {
    return (field & gcn::xy_filter::linear) != 0 ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  };
  info.magFilter = filter(sampler[Sampler::magFilter]);
  info.minFilter = filter(sampler[Sampler::minFilter]);
  if (static_cast<MipFilter>(sampler[Sampler::mipFilter]) == MipFilter::Linear) {
    info.mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR;
  }
  if (((sampler[Sampler::magFilter] | sampler[Sampler::minFilter]) & gcn::xy_filter::anisotropic) !=
          0 &&
      sampler[Sampler::maxAnisotropy] != 0) {
    requireFeature(device.capabilities().core().samplerAnisotropy != 0, "samplerAnisotropy");
    info.anisotropyEnable = VK_TRUE;
    info.maxAnisotropy = std::min(static_cast<float>(1U << sampler[Sampler::maxAnisotropy]),
                                  device.capabilities().limits().maxSamplerAnisotropy);
  }
}

bool hasSeveralTaps(const Sampler& sampler) {
  const u32 filters = sampler[Sampler::magFilter] | sampler[Sampler::minFilter];
  return (filters & gcn::xy_filter::linear) != 0 ||
         (filters != 0 && sampler[Sampler::maxAnisotropy] != 0) ||
         sampler[Sampler::mipFilter] == indexOf(MipFilter::Linear);
}

/// The S# with what the binding overrides.
Sampler asUsed(Sampler sampler, u32 flags) {
  const bool choosesLevel = (flags & GCNSPV_SAMPLER_NEAREST_LEVEL) != 0;
  const bool takesOneTexel = (flags & (GCNSPV_SAMPLER_INTEGER | GCNSPV_SAMPLER_NEAREST_TEXEL)) != 0;
  if (choosesLevel) {
    sampler.set(Sampler::lodBias, 0);
    sampler.set(Sampler::minLod, 0);
    sampler.set(Sampler::maxLod, ~0U);
    sampler.set(Sampler::maxAnisotropy, 0);
  }
  if (choosesLevel || (takesOneTexel && sampler[Sampler::mipFilter] != indexOf(MipFilter::None))) {
    sampler.set(Sampler::mipFilter, indexOf(MipFilter::Point));
  }
  if (takesOneTexel) {
    for (const gcn::DescriptorField field :
         {Sampler::magFilter, Sampler::minFilter, Sampler::filterMode}) {
      sampler.set(field, 0);
    }
  }
  // The last mode is reserved; and of one texel, the least is the blend.
  if (sampler[Sampler::filterMode] > indexOf(gcn::FilterMode::Maximum) ||
      !hasSeveralTaps(sampler)) {
    sampler.set(Sampler::filterMode, 0);
  }
  if ((flags & GCNSPV_SAMPLER_CLAMP_TO_EDGE) != 0) {
    for (const gcn::DescriptorField field : {Sampler::clampX, Sampler::clampY, Sampler::clampZ}) {
      sampler.set(field, indexOf(ClampMode::LastTexel));
    }
  }
  return sampler;
}

} // namespace

VkSampler createSampler(const Device& device, const Sampler& described, u32 flags) {
  const Sampler sampler = asUsed(described, flags);
  const bool compares = (flags & GCNSPV_BINDING_DEPTH_COMPARE) != 0;
  VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                              .compareEnable = compares,
                              // The two number their comparisons alike.
                              .compareOp =
                                  static_cast<VkCompareOp>(sampler[Sampler::depthCompare])};
  setFilters(info, device, sampler);
  setLevels(info, device, sampler);
  setAddressing(info, device, sampler, (flags & GCNSPV_SAMPLER_INTEGER) != 0);

  VkSamplerReductionModeCreateInfo reduction = {
      .sType = VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO,
      .reductionMode = static_cast<VkSamplerReductionMode>(sampler[Sampler::filterMode])};
  if (reduction.reductionMode != VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE) {
    if (compares) {
      fail(ErrorCode::Unsupported,
           "Vulkan cannot compare depths with this sampler's FILTER_MODE {}",
           sampler[Sampler::filterMode]);
    }
    requireFeature(device.capabilities().has(VK_EXT_SAMPLER_FILTER_MINMAX_EXTENSION_NAME),
                   "samplerFilterMinmax");
    chain(info, reduction);
  }
  VkSampler made = VK_NULL_HANDLE;
  check(device.vk().vkCreateSampler(device.handle(), &info, nullptr, &made), "create a sampler");
  return made;
}

} // namespace gcnspv::vulkan
