#include "cli/picture.hpp"

#include "emulator-hooks/executor/draw_state.hpp"
#include "emulator-hooks/vulkan/formats.hpp"

#include <png.h>

namespace gcnspv::cli {

std::vector<Picture> picturesOf(const Case& testCase) {
  std::vector<Picture> pictures;
  if (!testCase.draw) {
    return pictures;
  }
  const Draw& draw = *testCase.draw;
  const gcnspv_vk_graphics_state state = vulkan::drawStateOf(testCase).fixed;
  const auto add = [&](std::string name, std::string suffix, std::string format, u64 address,
                       u32 texelBytes, u32 slot) {
    pictures.push_back({std::move(name), std::move(suffix), std::move(format), address, texelBytes,
                        draw.width, draw.height, vulkan::samplesOfTarget(state, slot),
                        draw.layers});
  };
  for (const auto& [slot, address, format] : draw.targets) {
    add(fmt::format("target {}", slot), pictures.empty() ? "" : fmt::format(".slot{}", slot),
        format, address, vulkan::targetFormat(format, true).elementBytes, slot);
  }
  if (!draw.depthTarget) {
    return pictures;
  }
  const vulkan::Format& format = vulkan::targetFormat(draw.depthTarget->format, false);
  u64 address = draw.depthTarget->address;
  if (format.isDepth()) {
    const bool has24Bits = format.data == gcn::DataFormat::F8_24;
    add("the depth target", ".depth", has24Bits ? "D24X8_UNORM" : std::string(format.name), address,
        format.elementBytes, GCNSPV_VK_DEPTH_SLOT);
    address += pictures.back().bytes();
  }
  if (!format.isDepth() || format.isDepthAndStencil()) {
    add("the stencil target", ".stencil", "S8_UINT", address, 1, GCNSPV_VK_DEPTH_SLOT);
  }
  return pictures;
}

std::string encodePng(const Picture& picture, u64 plane, const std::function<Rgba(u64)>& colorOf) {
  std::vector<Rgba> pixels(picture.texelsInPlane());
  for (u64 index = 0; index < pixels.size(); ++index) {
    pixels[index] = colorOf(plane * pixels.size() + index);
  }
  png_image image = {.version = PNG_IMAGE_VERSION,
                     .width = picture.width,
                     .height = picture.height,
                     .format = PNG_FORMAT_RGBA};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    fail(ErrorCode::Internal, "libpng: {}", image.message);
  }
  file.resize(size);
  return file;
}

} // namespace gcnspv::cli
