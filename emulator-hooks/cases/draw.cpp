#include "emulator-hooks/cases/case.hpp"
#include "emulator-hooks/lookup/assembly.hpp"
#include "gcn/isa/graphics_registers.hpp"
#include "gcn/isa/texel_formats.hpp"
#include "ir/error.hpp"

#include <algorithm>
#include <bit>

namespace gcnspv {
namespace {

/// By Topology.
constexpr std::array<u32, topologyNames.size()> primitiveKinds = {
    gcn::pointListPrimitive,
    gcn::lineListPrimitive,
    gcn::lineStripPrimitive,
    gcn::triangleListPrimitive,
    gcn::triangleStripPrimitive,
    gcn::rectListPrimitive,
    gcn::quadListPrimitive,
    gcn::patchPrimitive,
    gcn::triangleFanPrimitive,
    gcn::lineListAdjacencyPrimitive,
    gcn::lineStripAdjacencyPrimitive,
    gcn::triangleListAdjacencyPrimitive,
    gcn::triangleStripAdjacencyPrimitive,
    gcn::lineLoopPrimitive,
    gcn::quadStripPrimitive,
    gcn::polygonPrimitive};

/// From the widths in a VkFormat's name.
gcn::DataFormat dataFormatOf(std::string_view format) {
  std::array<u8, 4> widths{};
  std::size_t count = 0;
  for (const char letter : format.substr(0, format.find('_'))) {
    if (letter > '9') {
      ++count;
    } else if (count - 1 < widths.size()) {
      widths[count - 1] = static_cast<u8>(10 * widths[count - 1] + letter - '0');
    }
  }
  if (format.find("PACK") != std::string_view::npos && count <= widths.size()) {
    std::ranges::reverse(std::span(widths).first(count));
  }
  const auto found = std::ranges::find(gcn::formatInfos, widths, &gcn::FormatInfo::widths);
  return found != gcn::formatInfos.end() ? found->data : gcn::DataFormat::Invalid;
}

/// The register keeps its order of channels, unless it names other bits than the format has.
/// Otherwise it gets as much as a shader depends on: the kind of number, and whether channels are
/// wider than 8 bits.
u32 colorInfoOf(std::string_view format, u32 given) {
  using gcn::NumberFormat;
  const auto has = [&](std::string_view part) {
    return format.find(part) != std::string_view::npos;
  };
  const NumberFormat number = has("_UINT")   ? NumberFormat::Uint
                              : has("_SINT") ? NumberFormat::Sint
                              : has("FLOAT") ? NumberFormat::Float
                                             : NumberFormat::Unorm;
  using namespace gcn::color_info;
  const u32 exact = indexOf(dataFormatOf(format));
  const u32 named = gcn::color_info::format.of(given);
  const bool keepsOrder = named != 0 ? named == exact : componentSwap.of(given) != 0;
  const gcn::DataFormat rough =
      has("R8") || has("PACK16") ? gcn::DataFormat::F8_8_8_8 : gcn::DataFormat::F32_32_32_32;
  return gcn::color_info::format.holding(keepsOrder ? exact : indexOf(rough)) |
         numberType.holding(indexOf(number)) | (keepsOrder ? given & componentSwap.mask() : 0);
}

} // namespace

Topology topologyOf(const gcn::Registers& registers) {
  const u32 kind = gcn::vgtPrimitiveKind.of(registers.vgtPrimitiveType);
  const auto found = std::ranges::find(primitiveKinds, kind);
  if (found == primitiveKinds.end()) {
    fail(ErrorCode::Unsupported, "a case has no topology for VGT_PRIMITIVE_TYPE {}", kind);
  }
  return static_cast<Topology>(found - primitiveKinds.begin());
}

StageLink linkOf(const Draw& draw, std::span<const StageModule> stages) {
  const bool hasPixels = stages.back().reflection.stage == gcn::Stage::Pixel;
  const Primitive primitive = lookup::assemblyOf(draw.primitiveType()).primitive;
  const std::string provoking = "last_provoking_vertex";
  const bool lastProvokes =
      draw.state && draw.state->contains(provoking) && draw.state->at(provoking) != 0;
  return orThrow(linkStages(primitive, lastProvokes, stages[stages.size() - (hasPixels ? 2 : 1)],
                            hasPixels ? stages.back() : noPixelStage()));
}

u32 Draw::primitiveType() const {
  return primitiveKinds[indexOf(topology)];
}

void Draw::describeIn(gcn::Registers& registers) const {
  registers.vgtPrimitiveType = primitiveType();
  registers.paScAaConfig = (registers.paScAaConfig & ~gcn::sample_rate::samples.mask()) |
                           gcn::sample_rate::samples.holding(std::countr_zero(samples));
  constexpr std::array<u32, 3> unset{};
  if (!state && registers.paClVteCntl != 0 && registers.paClVportScale == unset &&
      registers.paClVportOffset == unset) {
    const u32 x = std::bit_cast<u32>(static_cast<float>(width) / static_cast<float>(2 * viewports));
    const u32 y = std::bit_cast<u32>(static_cast<float>(height) / 2);
    registers.paClVportScale = {x, y, std::bit_cast<u32>(1.0F)};
    registers.paClVportOffset = {x, y, 0};
  }
  for (const ColorTarget& target : targets) {
    registers.cbColorInfo[target.slot] =
        colorInfoOf(target.format, registers.cbColorInfo[target.slot]);
  }
}

} // namespace gcnspv
