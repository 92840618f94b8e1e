#include "emulator-hooks/cases/case_file.hpp"
#include "tests/api/vulkan_host.hpp"
#include "tests/support/device.hpp"

#include <random>

namespace gcnspv::test {
namespace {

using Sampler = gcn::SamplerDescriptor;

/// One thread samples outside a texture, and stores the red of a border from entry 1 of the table.
struct BorderDispatch : CaseBuilder {
  BorderDispatch()
      : CaseBuilder(compute(R"(
            v_mov_b32 v2, -1.0
            image_sample_lz v1, v[2:3], s[0:7], s[8:11] dmask:1
            buffer_store_dword v1, off, s[12:15], 0
            s_endpgm)",
                            1)),
        table(place(Bytes(32))) {
    addUserData(textureDescriptor(place(Bytes(4)), 1, 1).words);
    addUserData(with(Sampler(), {{Sampler::clampX, indexOf(gcn::ClampMode::Border)},
                                 {Sampler::borderColorType, indexOf(gcn::BorderColor::FromTable)},
                                 {Sampler::borderColorIndex, 1}})
                    .words);
    output = addBuffer(Bytes(4));
    registers.taCsBcBaseAddr = static_cast<u32>(table >> 8);
  }

  u32 setRed(float red) {
    memory.write(table + 16, std::as_bytes(std::span(&red, 1)));
    return std::bit_cast<u32>(red);
  }

  u64 table;
  u64 output = 0;
};

TEST(BorderTable, IsReadAtEachLookupAndMakesNoVariant) {
  BorderDispatch dispatch;
  Host host(dispatch);
  for (const float red : {0.25F, 0.75F}) {
    const u32 bits = dispatch.setRed(red);
    const gcnspv_bound_stage& stage = *host.lookUp().stages[0];
    EXPECT_EQ(std::count(stage.parameters, stage.parameters + stage.shader->parameter_words, bits),
              1);
    EXPECT_NE(stage.shader->samplers[0].flags & GCNSPV_SAMPLER_CLAMP_TO_EDGE, 0);
  }
  EXPECT_EQ(host.translated(), 1);
}

TEST(BorderTable, IsKeptByACapture) {
  BorderDispatch dispatch;
  const u32 red = dispatch.setRed(0.625F);
  Host host(dispatch);
  loadRegisters(host.context, dispatch.registers);
  api::Capture capture(host.context,
                       {.size = sizeof(gcnspv_vk_capture_info), .workgroups = {1, 1, 1}});
  EXPECT_EQ(wordsAt(runOnDevice(orThrow(parseCase(capture.text()))), dispatch.output, 1),
            Words{red});
}

TEST(Samplers, WithRandomBitsMakeFewVariants) {
  BorderDispatch dispatch;
  Host host(dispatch);
  std::mt19937 random(17);
  auto& userData = dispatch.registers.program(Stage::Compute).userData;
  for (u32 draw = 0; draw < 1000; ++draw) {
    std::generate_n(userData.begin() + 8, 4, std::ref(random));
    // Every other one is well formed, with its reserved bits clear.
    userData[11] &= draw % 2 == 0 ? 0xc0000fff : ~0U;
    host.lookUp();
  }
  EXPECT_LE(host.translated(), 10);
}

} // namespace
} // namespace gcnspv::test
