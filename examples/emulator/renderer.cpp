#include "renderer.hpp"

#include <fstream>
#include <iostream>

namespace {

gcnspv::Cache openCache(const reference::Device& device, GuestMemory& memory,
                        const std::filesystem::path& file) {
  auto translator = gcnspv::sized<gcnspv_translator_info>();
  translator.user = static_cast<reference::GuestMemory*>(&memory);
  translator.read_memory = GuestMemory::readCallback;

  const std::u8string path = file.u8string();
  auto info = gcnspv::sized<gcnspv_vk_cache_info>();
  info.flags = GCNSPV_VK_DYNAMIC_RENDERING;
  info.device = &device.info();
  info.translator = &translator;
  info.path = reinterpret_cast<const char*>(path.c_str());
  info.notice = [](void*, const char* message) { std::cerr << message << '\n'; };
  return gcnspv::Cache(info);
}

/// An emulator would take blending, depth, stencil and culling from their registers here.
gcnspv_vk_graphics_state plainState() {
  auto state = gcnspv::sized<gcnspv_vk_graphics_state>();
  state.color_formats[0] = Picture::format;
  state.blending[0].colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                                     VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT;
  return state;
}

} // namespace

Renderer::Renderer(reference::Device& device, GuestMemory& memory,
                   const std::filesystem::path& cacheFile, gcnspv_vk_mode mode)
    : memory_(memory), mode_(mode), cache_(openCache(device, memory, cacheFile)),
      context_(cache_.translator()), host_(device, memory, cache_.get()) {}

void Renderer::warmUp() {
  cache_.warmUp();
  std::cout << "pipelines warmed up: " << cache_.countPipelines() << '\n';
}

void Renderer::finish() {
  if (!cache_.save()) {
    std::cerr << "the cache was not saved in full\n";
  }
  std::cout << "shaders translated: " << gcnspv_count(cache_.translator(), GCNSPV_COUNT_TRANSLATED)
            << "\nshaders loaded: " << gcnspv_count(cache_.translator(), GCNSPV_COUNT_LOADED)
            << "\npipelines: " << cache_.countPipelines() << '\n';
}

void Renderer::setRegisters(uint32_t firstNumber, std::span<const uint32_t> values) {
  context_.setRegisters(firstNumber, values);
}

void Renderer::noteWrite(uint64_t address, uint64_t bytes) {
  gcnspv_invalidate(cache_.translator(), address, bytes);
}

void Renderer::dispatch(uint32_t x, uint32_t y, uint32_t z) {
  host_.run([&] { return cache_.request(context_, nullptr, mode_); },
            reference::Dispatch{{x, y, z}});
}

void Renderer::draw(const Draw& given) {
  const auto [address, size] = given.target;
  reference::Draw draw = {
      .state = plainState(),
      .targets = {gcnspv::describeTarget(Picture::format, address, {size.width, size.height, 1})},
      .size = size,
      .vertexCount = given.vertexCount,
      .instanceCount = given.instanceCount};
  draw.dynamic.viewports[0] = given.viewport;
  draw.dynamic.scissors[0].extent = size;
  if (capturePath_) {
    renderAndCapture(draw, given.target);
    capturePath_.reset();
  } else {
    render(draw);
  }
}

void Renderer::render(const reference::Draw& draw) {
  host_.run([&] { return cache_.request(context_, &draw.state, mode_); }, draw);
}

void Renderer::renderAndCapture(const reference::Draw& draw, const Picture& target) {
  const std::span pixels = memory_.at(target.address, target.bytes());
  auto info = gcnspv::sized<gcnspv_vk_capture_info>();
  info.origin = "the example emulator";
  info.state = &draw.state;
  info.dynamic_state = &draw.dynamic;
  info.vertex_count = draw.vertexCount;
  info.instance_count = draw.instanceCount;
  info.width = draw.size.width;
  info.height = draw.size.height;
  info.targets[0] = pixels.data();

  gcnspv::Capture capture(context_, info);
  render(draw);
  capture.expectTarget(0, pixels.data());
  if (!(std::ofstream(*capturePath_) << capture.text() << std::flush)) {
    fail("cannot write ", *capturePath_);
  }
}
