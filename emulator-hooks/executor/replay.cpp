#include "emulator-hooks/executor/replay.hpp"

#include "emulator-hooks/cases/backend.hpp"
#include "emulator-hooks/executor/draw_state.hpp"
#include "emulator-hooks/executor/own_device.hpp"
#include "gcn/isa/register_map.hpp"

namespace gcnspv::vulkan {
namespace {

class CaseMemory final : public reference::GuestMemory {
public:
  explicit CaseMemory(RegionMemory& memory) : memory_(memory) {}

  std::span<std::byte> from(u64 address) const override { return memory_.regionFrom(address); }

  std::vector<gcnspv_range> ranges() const override {
    std::vector<gcnspv_range> all;
    for (const auto& [address, bytes] : memory_.regions()) {
      all.push_back({address, bytes.size()});
    }
    return all;
  }

private:
  RegionMemory& memory_;
};

reference::Draw hostDrawOf(const Case& testCase) {
  const Draw& given = *testCase.draw;
  const GraphicsState state = drawStateOf(testCase);
  reference::Draw draw = {.state = state.fixed,
                          .dynamic = state.dynamic,
                          .size = {given.width, given.height},
                          .layers = given.layers,
                          .vertexCount = given.vertices,
                          .instanceCount = given.instances,
                          .firstVertex = given.firstVertex};
  const auto addTarget = [&](VkFormat format, u32 slot, u64 address) {
    draw.targets.push_back(api::describeTarget(format, address,
                                               {given.width, given.height, given.layers},
                                               samplesOfTarget(state.fixed, slot)));
  };
  std::vector<ColorTarget> bySlot = given.targets;
  std::ranges::sort(bySlot, {}, &ColorTarget::slot);
  for (const ColorTarget& target : bySlot) {
    addTarget(state.fixed.color_formats[target.slot], target.slot, target.address);
  }
  if (given.depthTarget) {
    addTarget(state.fixed.depth_stencil_format, GCNSPV_VK_DEPTH_SLOT, given.depthTarget->address);
  }
  if (given.indices) {
    draw.indices = {given.indices->address, given.indices->bytes};
  }
  if (const auto& indirect = testCase.indirect) {
    draw.indirect = {indirect->address, indirect->draws, indirect->stride};
  }
  for (u32 buffer = 0; buffer < draw.streamOut.size(); ++buffer) {
    draw.streamOut[buffer] = {testCase.registers.vgtStrmoutBufferOffset[buffer],
                              testCase.registers.vgtStrmoutBufferSize[buffer]};
  }
  return draw;
}

} // namespace

void loadRegisters(api::Context& context, const gcn::Registers& registers) {
  for (u32 index = 0; index < gcn::guestRegisterWords; ++index) {
    context.setRegister(gcn::registerNumber(index), registers.word(index));
  }
  const auto numberIn = [&](BitField field) {
    const u32 index = field.of(registers.indirectSgprs);
    return index != 0 ? gcn::registerNumber(index) : 0;
  };
  using namespace gcn::indirect_sgprs;
  const gcnspv_indirect indirect = {sizeof indirect, numberIn(baseVertex), numberIn(baseInstance),
                                    numberIn(drawIndex), numberIn(workgroupCounts)};
  context.setIndirect(gcn::lookup_mode::indirect.of(registers.lookupMode) != 0 ? &indirect
                                                                               : nullptr);
}

RegionMemory replay(const Case& testCase, reference::Device& device, gcnspv_vk_cache* cache,
                    const reference::Renderer::Request& request) {
  RegionMemory after = testCase.memory;
  withHostErrors([&] {
    const CaseMemory memory(after);
    reference::Renderer renderer(device, memory, cache);
    std::ranges::copy(std::as_bytes(std::span(testCase.gds)), renderer.gds().begin());
    for (const auto& [descriptor, address] : testCase.textures) {
      renderer.textures().packed.emplace(descriptor.words, address);
    }
    std::optional<Exception> unusable;
    renderer.textures().onUnusable = [&](const Exception& why) { unusable = why; };
    reference::Dispatch dispatch{testCase.dispatch};
    if (testCase.indirect) {
      dispatch.indirect = testCase.indirect->address;
    }
    testCase.draw ? renderer.run(request, hostDrawOf(testCase)) : renderer.run(request, dispatch);
    renderer.flush(reference::allMemory);
    // Only the expectations can tell that such a texture was not used.
    if (unusable && (testCase.expect.empty() || findMismatch(testCase.expect, after))) {
      throw Exception(unusable->error);
    }
  });
  return after;
}

} // namespace gcnspv::vulkan
