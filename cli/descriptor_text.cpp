#include "cli/descriptor_text.hpp"

#include <fmt/ranges.h>

namespace gcnspv::cli {
namespace {

using Lines = DescriptorText::Lines;

/// The word at `index` of a list with spaces between them; the number itself if that is "-" or
/// missing.
std::string nameAt(u32 index, std::string_view names) {
  for (u32 skipped = 0; skipped < index && !names.empty(); ++skipped) {
    names.remove_prefix(std::min(names.find(' '), names.size() - 1) + 1);
  }
  const std::string_view name = names.substr(0, names.find(' '));
  return name.empty() || name == "-" ? fmt::format("reserved({})", index) : std::string(name);
}

std::string formatText(u32 data, u32 number) {
  constexpr std::string_view dataNames =
      "INVALID 8 16 8_8 32 16_16 10_11_11 11_11_10 10_10_10_2 2_10_10_10 8_8_8_8 32_32 16_16_16_16 "
      "32_32_32 32_32_32_32 - 5_6_5 1_5_5_5 5_5_5_1 4_4_4_4 8_24 24_8 X24_8_32 - - - - - - - - - "
      "GB_GR BG_RG 5_9_9_9 BC1 BC2 BC3 BC4 BC5 BC6 BC7 - - FMASK8_S2_F1 FMASK8_S4_F1 FMASK8_S8_F1 "
      "FMASK8_S2_F2 FMASK8_S4_F2 FMASK8_S4_F4 FMASK16_S16_F1 FMASK16_S8_F2 FMASK32_S16_F2 "
      "FMASK32_S8_F4 FMASK32_S8_F8 FMASK64_S16_F4 FMASK64_S16_F8 4_4 6_5_5 1 1_REVERSED 32_AS_8 "
      "32_AS_8_8 32_AS_32_32_32_32";
  constexpr std::string_view numberNames =
      "UNORM SNORM USCALED SSCALED UINT SINT SNORM_OGL FLOAT - "
      "SRGB UBNORM UBNORM_OGL UBINT UBSCALED";
  return fmt::format("format {} {}", nameAt(data, dataNames), nameAt(number, numberNames));
}

std::string channelsText(u32 sources) {
  std::string text = "channels ";
  for (u32 channel = 0; channel < 4; ++channel) {
    text += "01??XYZW"[sources >> 3 * channel & 7];
  }
  return text;
}

std::string ifSet(u32 flag, std::string_view text) {
  return flag != 0 ? fmt::format(", {}", text) : "";
}

double levelOfDetail(i64 fixedPoint) {
  return static_cast<double>(fixedPoint) / 256;
}

Lines decodeBuffer(const gcn::BufferDescriptor& v) {
  using V = gcn::BufferDescriptor;
  const std::string size = v[V::stride] == 0
                               ? fmt::format("{} bytes, no stride", v[V::records])
                               : fmt::format("{} records of {} bytes", v[V::records], v[V::stride]);
  const std::string swizzle = fmt::format("swizzled in elements of {} bytes by {} records",
                                          2U << v[V::elementSize], 8U << v[V::indexStride]);
  return {fmt::format("at {:#x}, {}{}{}", v.base(), size, ifSet(v[V::swizzleEnable], swizzle),
                      ifSet(v[V::addThreadId], "adds the lane to the index")),
          fmt::format("{}, {}", formatText(v[V::dataFormat], v[V::numberFormat]),
                      channelsText(v[V::channelSources]))};
}

Lines decodeTexture(const gcn::TextureDescriptor& t) {
  using T = gcn::TextureDescriptor;
  using enum gcn::TextureType;
  const auto type = static_cast<gcn::TextureType>(t[T::type]);
  std::string shape = fmt::format(
      "{}, {} by {}",
      nameAt(t[T::type], "- - - - - - - - 1D 2D 3D CUBE 1D_ARRAY 2D_ARRAY 2D_MSAA 2D_MSAA_ARRAY"),
      t[T::width] + 1, t[T::height] + 1);
  if (type == T3D) {
    shape += fmt::format(" by {}", t[T::depth] + 1);
  } else if (type >= Cube && type != T2DMultisample) {
    shape += fmt::format(", slices {} to {}", t[T::baseArray], t[T::lastArray]);
  }
  shape += type >= T2DMultisample
               ? fmt::format(", {} samples", 1U << t[T::lastLevel])
               : fmt::format(", levels {} to {}", t[T::baseLevel], t[T::lastLevel]);
  return {fmt::format("at {:#x}, {}{}", t.base(), shape,
                      ifSet(t[T::minLod], fmt::format("LOD from {}", levelOfDetail(t[T::minLod])))),
          fmt::format("{}, {}, pitch {}, tiling index {}{}",
                      formatText(t[T::dataFormat], t[T::numberFormat]),
                      channelsText(t[T::channelSources]), t[T::pitch] + 1, t[T::tilingIndex],
                      ifSet(t[T::powerOfTwoPadding], "padded to powers of two"))};
}

Lines decodeSampler(const gcn::SamplerDescriptor& s) {
  using S = gcn::SamplerDescriptor;
  constexpr std::string_view clamps = "WRAP MIRROR CLAMP_LAST_TEXEL MIRROR_ONCE_LAST_TEXEL "
                                      "CLAMP_HALF_BORDER MIRROR_ONCE_HALF_BORDER CLAMP_BORDER "
                                      "MIRROR_ONCE_BORDER";
  constexpr std::string_view filters = "POINT BILINEAR ANISO_POINT ANISO_BILINEAR";
  constexpr std::string_view levelFilters = "NONE POINT LINEAR";
  const std::string border =
      s[S::borderColorType] == indexOf(gcn::BorderColor::FromTable)
          ? fmt::format("{} of the table", s[S::borderColorIndex])
          : nameAt(s[S::borderColorType], "TRANSPARENT_BLACK OPAQUE_BLACK OPAQUE_WHITE");
  return {fmt::format("filters: mag {}, min {}, mip {}, z {}, mode {}, anisotropy {}",
                      nameAt(s[S::magFilter], filters), nameAt(s[S::minFilter], filters),
                      nameAt(s[S::mipFilter], levelFilters),
                      nameAt(s[S::depthFilter], levelFilters),
                      nameAt(s[S::filterMode], "BLEND MIN MAX"), 1U << s[S::maxAnisotropy]),
          fmt::format("x {}, y {}, z {}, border {}", nameAt(s[S::clampX], clamps),
                      nameAt(s[S::clampY], clamps), nameAt(s[S::clampZ], clamps), border),
          fmt::format("LOD {} to {}, bias {}, compare {}{}{}{}", levelOfDetail(s[S::minLod]),
                      levelOfDetail(s[S::maxLod]),
                      levelOfDetail(signExtend(s[S::lodBias], S::lodBias.bits.width)),
                      nameAt(s[S::depthCompare],
                             "NEVER LESS EQUAL LESS_EQUAL GREATER NOT_EQUAL GREATER_EQUAL ALWAYS"),
                      ifSet(s[S::forceUnnormalized], "unnormalised coordinates"),
                      ifSet(s[S::forceDegamma], "forces sRGB"),
                      ifSet(s[S::disableCubeWrap], "no filtering across cube faces"))};
}

} // namespace

DescriptorText::DescriptorText(const ResourcePlan& plan, const gcn::Shader& shader) {
  if (!shader.hasUserData) {
    return;
  }
  for (const ResourcePlan::Operation& step : plan.steps) {
    const std::optional<u64> value = ResourcePlan::evaluate(step, values_, shader);
    const auto inputs = std::span(step.inputs).first(ResourcePlan::inputCount(step.op));
    isUnmapped_.push_back(
        (!value && step.op == ir::Op::ScalarLoad) ||
        std::ranges::any_of(inputs, [&](u32 input) -> bool { return isUnmapped_[input]; }));
    values_.push_back(value.value_or(0));
  }
}

template <typename Descriptor>
Lines DescriptorText::linesOf(std::string_view kind, Nodes words,
                              Lines (*decode)(const Descriptor&)) const {
  if (values_.empty()) {
    return {};
  }
  Descriptor descriptor;
  bool lacksWords = false;
  for (std::size_t index = 0; index < descriptor.words.size(); ++index) {
    descriptor.words[index] = static_cast<u32>(values_[indexOf(words[index])]);
    lacksWords |= isUnmapped_[indexOf(words[index])];
  }
  Lines lines = {fmt::format("{} {:08x}{}", kind, fmt::join(descriptor.words, " "),
                             ifSet(lacksWords, "with zeros for words that are not in the case"))};
  for (const std::string& line : decode(descriptor)) {
    lines.push_back("   " + line);
  }
  return lines;
}

Lines DescriptorText::ofBuffer(Nodes words) const {
  return linesOf("V#", words, decodeBuffer);
}

Lines DescriptorText::ofTexture(Nodes words) const {
  return linesOf("T#", words, decodeTexture);
}

Lines DescriptorText::ofSampler(Nodes words) const {
  return linesOf("S#", words, decodeSampler);
}

} // namespace gcnspv::cli
