#include "emulator-hooks/executor/unswapped_targets.hpp"

#include "emulator-hooks/executor/own_device.hpp"
#include "emulator-hooks/vulkan/channel_order.hpp"
#include "emulator-hooks/vulkan/formats.hpp"

namespace gcnspv::vulkan {
namespace {

/// The targets that are swapped, of those whose four channels are equally many bytes.
std::vector<ColorTarget> swappedTargetsOf(const Case& testCase) {
  std::vector<ColorTarget> found;
  if (!testCase.draw ||
      (testCase.draw->state && testCase.draw->state->contains("unswapped_targets"))) {
    return found;
  }
  std::ranges::copy_if(testCase.draw->targets, std::back_inserter(found), [&](const auto& target) {
    const Format& format = targetFormat(target.format, true);
    return channelsIn(format.vulkan) == 0xf && format.elementBytes >= 4 &&
           format.data != gcn::DataFormat::F2_10_10_10 &&
           ChannelOrder::of(testCase.registers.cbColorInfo[target.slot], format.vulkan).bits() != 0;
  });
  return found;
}

void reorder(const Case& testCase, const ColorTarget& target, bool toGuest, RegionMemory& memory) {
  const Draw& draw = *testCase.draw;
  const Format& format = targetFormat(target.format, true);
  const auto order = ChannelOrder::of(testCase.registers.cbColorInfo[target.slot], format.vulkan);
  const std::size_t width = format.elementBytes / 4;
  const auto placeOf = [&](u32 channel) {
    return width * (format.name.starts_with("B") && channel % 2 == 0 ? 2 - channel : channel);
  };
  const u64 texels = u64{draw.width} * draw.height * draw.layers * draw.samples;
  for (u64 address = target.address; address < target.address + texels * 4 * width;
       address += 4 * width) {
    std::array<std::byte, 16> before{};
    std::array<std::byte, 16> after{};
    memory.read(address, std::span(before).first(4 * width));
    for (u32 channel = 0; channel < 4; ++channel) {
      const std::size_t inGuest = placeOf(channel);
      const std::size_t inImage = placeOf(order[channel]);
      std::copy_n(&before[toGuest ? inImage : inGuest], width, &after[toGuest ? inGuest : inImage]);
    }
    memory.write(address, std::span(after).first(4 * width));
  }
}

} // namespace

RegionMemory runInAnyOrder(const Case& testCase,
                           const std::function<RegionMemory(const Case&)>& run) {
  Result<RegionMemory> direct =
      guarded([&] { return withHostErrors([&] { return run(testCase); }); });
  if (direct || direct.error().code != ErrorCode::Unsupported) {
    return orThrow(std::move(direct));
  }
  const std::vector<ColorTarget> swapped = swappedTargetsOf(testCase);
  if (swapped.empty()) {
    return orThrow(std::move(direct));
  }
  Case unswapped = testCase;
  for (const ColorTarget& target : swapped) {
    unswapped.registers.cbColorInfo[target.slot] &= ~gcn::color_info::componentSwap.mask();
    reorder(testCase, target, false, unswapped.memory);
  }
  RegionMemory after = run(unswapped);
  for (const ColorTarget& target : swapped) {
    reorder(testCase, target, true, after);
  }
  return after;
}

} // namespace gcnspv::vulkan
