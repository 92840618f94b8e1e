#include "emulator-hooks/cases/case.hpp"
#include "emulator-hooks/lookup/assembly.hpp"
#include "gcn/isa/graphics_registers.hpp"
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
    gcn::triangleStripAdjacencyPrimitive};

/// As much as a shader depends on: the kind of number, and whether channels are wider than 8 bits.
u32 colorInfoOf(std::string_view format) {
  using gcn::NumberFormat;
  const auto has = [&](std::string_view part) {
    return format.find(part) != std::string_view::npos;
  };
  const NumberFormat number = has("_UINT")   ? NumberFormat::Uint
                              : has("_SINT") ? NumberFormat::Sint
                              : has("FLOAT") ? NumberFormat::Float
                                             : NumberFormat::Unorm;
  const gcn::DataFormat data =
      has("R8") || has("PACK16") ? gcn::DataFormat::F8_8_8_8 : gcn::DataFormat::F32_32_32_32;
  return gcn::color_info::format.holding(indexOf(data)) |
         gcn::color_info::numberType.holding(indexOf(number));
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

std::vector<GeneratedStage> generatedStagesOf(const Draw& draw,
                                              std::span<const Reflection* const> stages) {
  const bool hasPixels = stages.back()->stage == gcn::Stage::Pixel;
  const Primitive primitive = lookup::assemblyOf(draw.primitiveType()).primitive;
  return orThrow(stagesBetween(primitive, *stages[stages.size() - (hasPixels ? 2 : 1)],
                               hasPixels ? *stages.back() : Reflection{}));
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
    registers.cbColorInfo[target.slot] = colorInfoOf(target.format);
  }
}

} // namespace gcnspv
