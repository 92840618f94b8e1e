#include "emulator-hooks/cases/case.hpp"
#include "gcn/graphics_registers.hpp"

namespace gcnspv {
namespace {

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

Primitive Draw::primitive() const {
  using enum Primitive;
  constexpr std::array byTopology = {Point,    Line,      Line, Triangle,
                                     Triangle, Rectangle, Quad, Triangle};
  return byTopology[indexOf(topology)];
}

void Draw::describeIn(gcn::Registers& registers) const {
  constexpr std::array<u32, topologyNames.size()> primitiveKinds = {
      gcn::pointListPrimitive, 2, 3, 4, 6, gcn::rectListPrimitive, gcn::quadListPrimitive,
      gcn::patchPrimitive};
  registers.vgtPrimitiveType = primitiveKinds[indexOf(topology)];
  for (const ColorTarget& target : targets) {
    registers.cbColorInfo[target.slot] = colorInfoOf(target.format);
  }
}

} // namespace gcnspv
