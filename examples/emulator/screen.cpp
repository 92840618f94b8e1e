#include "screen.hpp"

#include "gpu/targets.hpp"
#include "pm4/errors.hpp"

#include <fstream>

void GpuWithScreen::flip(const pm4::Registers& registers) {
  const gcnspv_vk_surface target = emulator::colorTarget(registers, 0);
  pm4::requireModelled(target.format == VK_FORMAT_R8G8B8A8_UNORM, "a flip to ", target.format_name);
  pm4::requireModelled(pm4::field(registers[pm4::CB_COLOR0_INFO], 11, 2) == 0,
                       "a flip with COMP_SWAP");
  const gcnspv_vk_level& picture = target.levels[0];
  std::vector<std::byte> pixels(picture.slice_pitch);
  read(picture.address, pixels);
  const auto path = folder_ / ("frame" + std::to_string(frameCount_++) + ".ppm");
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << picture.width << ' ' << picture.height << "\n255\n";
  for (size_t i = 0; i < pixels.size(); i += target.element_bytes) {
    file.write(reinterpret_cast<const char*>(&pixels[i]), 3);
  }
  if (!file.flush()) {
    pm4::fail("cannot write ", path);
  }
}
