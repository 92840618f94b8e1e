// How many pipelines a draw's state makes, and the pictures of the rasteriser's state.
#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/executor/draw_state.hpp"
#include "tests/api/draw_scenes.hpp"
#include "tests/support/assembler.hpp"
#include "tests/support/device.hpp"
#include "tests/support/process.hpp"

#include <set>

namespace gcnspv::test {
namespace {

/// One triangle at depth 0.5, which faces backwards unless front faces are clockwise. The left half
/// of the target has depth 0.25 and the right one 0.75; the upper half has stencil 1.
struct TestedScene : Scene {
  TestedScene() : Scene(Topology::TriangleList, coveringTriangle({1})) {
    std::vector<float> depths;
    Bytes stencils;
    for (u32 i = 0; i < pictureSide * pictureSide; ++i) {
      depths.push_back(i % pictureSide < 4 ? 0.25F : 0.75F);
      stencils.push_back(i / pictureSide < 4 ? 1 : 0);
    }
    Bytes both = bytesOf(depths);
    both.insert(both.end(), stencils.begin(), stencils.end());
    draw->depthTarget = {place(both), "D32_SFLOAT_S8_UINT"};
  }

  /// One of 96.
  void choose(u32 number) {
    const u32 cull = number % 3;
    const u32 clockwise = number / 3 % 2;
    const u32 compare = number / 6 % 8;
    const u32 stencil = number / 48;
    set({{"cull_mode", cull},
         {"front_face", clockwise},
         {"depth_test", 1},
         {"depth_write", 1},
         {"depth_compare", compare},
         {"stencil_test", stencil}});
    for (const std::string face : {"stencil0_", "stencil1_"}) {
      set({{face + "compare", VK_COMPARE_OP_EQUAL},
           {face + "reference", 1},
           {face + "compare_mask", 255}});
    }
    const bool isCulled = cull == (clockwise != 0 ? VK_CULL_MODE_FRONT_BIT : VK_CULL_MODE_BACK_BIT);
    expectPicture([&](float x, float y) {
      const u32 outcome = x < 4 ? VK_COMPARE_OP_GREATER : VK_COMPARE_OP_LESS;
      return !isCulled && (compare & outcome) != 0 && (stencil == 0 || y < 4) ? 1.0F : 0.0F;
    });
  }
};

using DynamicState = VulkanHost;

TEST_F(DynamicState, NinetySixStatesMakeOnePipelineAlsoInTheFile) {
  const ScratchFolder folder;
  const std::string path = folder.path("game.cache");
  info.path = path.c_str();
  info.flags = GCNSPV_VK_EXTENDED_DYNAMIC_STATE;
  TestedScene scene;
  for (u32 number = 0; number < 96; ++number) {
    // Each start meets another state first.
    if (number % 40 == 0) {
      start(scene);
    }
    scene.choose(number);
    ASSERT_EQ(failureOf(scene), "") << number;
    ASSERT_EQ(cache->countPipelines(), 1);
  }
  start(scene);
  std::size_t records = 0;
  cache->warmUp(
      [](void* user, std::size_t, std::size_t total) {
        *static_cast<std::size_t*>(user) = total;
        return 1;
      },
      &records);
  EXPECT_EQ(records, 2 + 1);
  EXPECT_EQ(failureOf(scene), "");
  EXPECT_EQ(cache->countPipelines(), 1);
  stop();
}

TEST(Program, MakesOnePipelineOfNinetySixStates) {
  const ScratchFolder folder;
  TestedScene scene;
  for (u32 number = 0; number < 96; ++number) {
    scene.choose(number);
    folder.write(fmt::format("cases/{}.case.json", number), formatCase(scene));
  }
  const std::string cache = folder.path("game.cache");
  const Finished ran = runProgram({GCNSPV_PROGRAM, "run", folder.path("cases"), "--cache", cache});
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_EQ(runProgram({GCNSPV_PROGRAM, "cache", "warm", cache}).out,
            cache + ": 2 shaders (0 translated anew), 1 pipelines, 0 passed over\n");
}

TEST_F(DynamicState, BlendingBiasAndTopologyShareThatPipeline) {
  info.flags = GCNSPV_VK_EXTENDED_DYNAMIC_STATE;
  TestedScene scene;
  start(scene);
  const auto drawn = [&](const StateValues& values, float left, float right) {
    scene.draw->state = {
        {"write_mask0", 15}, {"depth_test", 1}, {"depth_compare", VK_COMPARE_OP_LESS}};
    scene.set(values);
    scene.expectPicture([&](float x, float) { return x < 4 ? left : right; });
    return failureOf(scene);
  };
  EXPECT_EQ(drawn({}, 0, 1), "");
  // A unit is 2^-24 at this depth.
  EXPECT_EQ(drawn({{"depth_bias", 1}, {"depth_bias0", -6e6}}, 1, 1), "");
  EXPECT_EQ(drawn({{"rasterizer_discard", 1}}, 0, 0), "");
  EXPECT_EQ(drawn({{"write_mask0", 14}}, 0, 0), "");
  EXPECT_EQ(drawn({{"depth_from_minus_one", 1}}, 0, 0), "");
  scene.registers.vgtPrimitiveType = gcn::triangleStripPrimitive;
  EXPECT_EQ(drawn({{"blend0_enable", 1},
                   {"blend0_source_color", VK_BLEND_FACTOR_CONSTANT_COLOR},
                   {"blend_constant0", 0.25}},
                  0, 0.25),
            "");
  EXPECT_EQ(cache->countPipelines(), 1);
}

TEST_F(DynamicState, IsLeftAloneWithoutTheFlag) {
  TestedScene scene;
  start(scene);
  for (const u32 number : {6, 8, 27, 91}) {
    scene.choose(number);
    EXPECT_EQ(failureOf(scene), "") << number;
  }
  EXPECT_EQ(cache->countPipelines(), 4);
}

TEST_F(DynamicState, WhatHasNoEffectMakesNoPipelineForAnyHost) {
  TestedScene scene;
  start(scene);
  const gcnspv_vk_pipeline* first = request(scene).pipeline;
  const StateValues idle = {{"depth_write", 1},
                            {"depth_compare", 3},
                            {"stencil0_pass", 2},
                            {"stencil1_compare", 4},
                            {"logic_op", 6},
                            {"blend0_source_color", 6},
                            {"blend3_enable", 1},
                            {"write_mask3", 7},
                            {"masked_samples", 0xf0},
                            {"line_width", 3},
                            {"depth_clip", 1},
                            {"min_sample_shading", 1},
                            {"last_provoking_vertex", 1},
                            {"color_samples0", 1}};
  for (const auto& [name, value] : idle) {
    scene.set({{name, value}});
    EXPECT_EQ(request(scene).pipeline, first) << name;
  }
  scene.draw->depthTarget.reset();
  first = request(scene).pipeline;
  scene.set({{"depth_test", 1}, {"stencil_test", 1}, {"depth_bounds_test", 1}});
  EXPECT_EQ(request(scene).pipeline, first);
}

TEST_F(DynamicState, SixteenStridesMakeOneShaderAndOnePipeline) {
  info.flags = GCNSPV_VK_EXTENDED_DYNAMIC_STATE;
  translatorFlags = GCNSPV_VERTEX_ATTRIBUTES;
  Scene scene(Topology::TriangleList, coveringTriangle({}));
  gcn::ProgramRegisters& program = scene.registers.program(Stage::Vertex);
  program.pgmLo = static_cast<u32>(scene.place(bytesOf(assemble(R"(
      tbuffer_load_format_xyzw v[4:7], v0, s[0:3], 0 format:[BUF_DATA_FORMAT_32_32_32_32,BUF_NUM_FORMAT_FLOAT] idxen
      exp pos0 v4, v5, v6, v7 done
      exp param0 v4, v5, v6, v7
      s_endpgm)"))) >> 8);
  scene.expectPicture([](float x, float) { return x / 4 - 1; });
  const auto drawWith = [&](u32 stride) {
    Bytes bytes(3 * stride + 16);
    for (std::size_t i = 0;
         const Color& corner : {Color{-1, -1, 0, 1}, {3, -1, 0, 1}, {-1, 3, 0, 1}}) {
      std::memcpy(&bytes[stride * i++], corner.data(), sizeof corner);
    }
    const Buffer buffer = bufferDescriptor(scene.place(bytes), 3 * stride, stride);
    std::ranges::copy(buffer.words, program.userData.begin());
    EXPECT_EQ(failureOf(scene), "") << stride;
    return request(scene).work->stages[0]->shader->attribute_count;
  };
  start(scene);
  for (u32 stride = 16; stride < 16 + 4 * 16; stride += 4) {
    EXPECT_EQ(drawWith(stride), 1);
  }
  EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 2);
  EXPECT_EQ(cache->countPipelines(), 1);
  EXPECT_EQ(drawWith(2052), 0);
}

using RasterState = EitherState;
INSTANTIATE_TEST_SUITE_P(, RasterState, testing::Bool());

TEST_P(RasterState, DepthIsClippedApartFromClamping) {
  // Depth passes 1 in the middle of the target.
  Scene scene(Topology::TriangleList, {{0, 0, 0.5, {1}}, {16, 0, 2.5, {1}}, {0, 16, 0.5, {1}}});
  start(scene);
  for (const u32 clamp : {0, 1}) {
    for (const u32 clip : {0, 1, 2}) {
      scene.set({{"depth_clamp", clamp}, {"depth_clip", clip}});
      const bool clips = clip == 0 ? clamp == 0 : clip == 1;
      scene.expectPicture([&](float x, float) { return clips && x > 4 ? 0.0F : 1.0F; });
      EXPECT_EQ(failureOf(scene), "") << clamp << " and " << clip;
    }
  }
}

TEST_P(RasterState, LinesHaveTheirWidthAlsoInACapture) {
  Scene scene(Topology::LineList, {{-4, 3.5, 0, {1}}, {12, 3.5, 0, {1}}});
  start(scene);
  for (const float width : {1.0F, 3.0F, 5.0F}) {
    scene.set({{"line_width", width}});
    scene.expectPicture(
        [&](float, float y) { return std::abs(y - 3.5) < width / 2 ? 1.0F : 0.0F; });
    EXPECT_EQ(failureOf(scene), "") << width;
  }
  const gcnspv_vk_graphics_state state = vulkan::drawStateOf(scene).fixed;
  api::Capture capture(*context, {.size = sizeof(gcnspv_vk_capture_info),
                                  .state = &state,
                                  .vertex_count = 2,
                                  .width = pictureSide,
                                  .height = pictureSide});
  capture.expectTarget(0, scene.expect[0].bytes.data());
  EXPECT_EQ(failureOnDevice(orThrow(parseCase(capture.text()))), "");
}

TEST_P(RasterState, ListsRestart) {
  Scene scene(Topology::TriangleList, coveringTriangle({1}));
  scene.set({{"primitive_restart", 1}});
  scene.setIndices({1, 0xffff, 0, 1, 2});
  scene.expectPicture([](float, float) { return 1.0F; });
  EXPECT_EQ(failureOfFresh(scene), "");
}

TEST_P(RasterState, MaskedSamplesAreLeftAlone) {
  Scene scene(Topology::TriangleList, coveringTriangle({1}), "R32_SFLOAT", 16);
  scene.draw->samples = 4;
  scene.set({{"masked_samples", 0b1100}});
  std::vector<float> pictures(4 * 64);
  std::fill_n(pictures.begin(), 2 * 64, 1.0F);
  scene.expect = {{scene.target, bytesOf(pictures), ElementType::F32, 0, 1e-3}};
  EXPECT_EQ(failureOfFresh(scene), "");
}

TEST_P(RasterState, TheMinimumForSampleShadingRunsEachSample) {
  Scene scene(Topology::TriangleList, coveringTriangle({}), "R32_SFLOAT", 16, R"(
      v_mov_b32 v4, 1
      buffer_atomic_add v4, off, s[0:3], 0
      exp mrt0 v4, v4, v4, v4 done vm
      s_endpgm)");
  scene.draw->samples = 4;
  const u64 runs = scene.addBuffer(Bytes(4), 0, Stage::Pixel);
  start(scene);
  for (const u32 fraction : {0, 1}) {
    scene.set({{"min_sample_shading", fraction}});
    // Clipping cuts the triangle in two, and both halves shade the pixels of the diagonal.
    scene.expect = {{runs, bytesOf(Words{fraction != 0 ? 256U : 64U}), ElementType::U8, 0, 8}};
    EXPECT_EQ(failureOf(scene), "");
  }
}

TEST_P(RasterState, WhatTheDeviceLacksIsNamed) {
  const VkPhysicalDeviceFeatures core = {.robustBufferAccess = VK_TRUE};
  const VkDeviceCreateInfo made = {.pEnabledFeatures = &core};
  device.create_info = &made;
  const auto failureWith = [&](const StateValues& values) {
    Scene scene(Topology::LineList, {{0, 0}, {8, 8}}, "R32_SFLOAT", 16);
    scene.shadeFlat();
    scene.draw->samples = 4;
    scene.set(values);
    std::string failure = failureOfFresh(scene);
    stop();
    return failure;
  };
  using Row = std::tuple<const char*, double, const char*>;
  for (const auto& [name, value, part] :
       {Row{"line_width", 2, "wideLines"}, Row{"line_width", -2, "line_width is negative"},
        Row{"last_provoking_vertex", 1, "provokingVertexLast"},
        Row{"depth_clip", 2, "depthClipEnable"},
        Row{"feedback_loops", 1, "attachmentFeedbackLoopLayout"},
        Row{"color_samples0", 1, "VK_AMD_mixed_attachment_samples"},
        Row{"color_samples0", 8, "target 0 has 8 samples"}}) {
    const std::string failure = failureWith({{name, value}});
    EXPECT_NE(failure.find(part), std::string::npos) << name << ": " << failure;
  }
}

/// Its hook calls `watch`, which may change the info.
class PipelineHook : public VulkanHost {
protected:
  PipelineHook() {
    info.create_pipeline =
        [](void* user, VkPipelineCache driverCache, const VkGraphicsPipelineCreateInfo* graphics,
           const VkComputePipelineCreateInfo*, const u32* hostState, VkPipeline* pipeline) {
          VkGraphicsPipelineCreateInfo changed = *graphics;
          static_cast<PipelineHook*>(static_cast<VulkanHost*>(user))->watch(changed, hostState);
          return own().createPipeline(driverCache, &changed, nullptr, hostState, pipeline);
        };
  }

  std::function<void(VkGraphicsPipelineCreateInfo&, const u32*)> watch;
};

TEST_F(PipelineHook, AHostsOwnStateIsInTheKeyAndSurvivesAWarmUp) {
  const ScratchFolder folder;
  const std::string path = folder.path("game.cache");
  info.path = path.c_str();
  std::mutex mutex;
  std::multiset<u32> seen;
  watch = [&](VkGraphicsPipelineCreateInfo&, const u32* hostState) {
    const std::lock_guard lock(mutex);
    seen.insert(hostState[7]);
  };
  const Scene scene(Topology::TriangleList, coveringTriangle({1}));
  for (const bool warmsUp : {false, true}) {
    seen.clear();
    start(scene);
    if (warmsUp) {
      cache->warmUp();
      EXPECT_EQ(seen.size(), 2);
    }
    loadRegisters(*context, scene.registers);
    gcnspv_vk_graphics_state state = vulkan::drawStateOf(scene).fixed;
    for (const u32 word : {5, 9, 5}) {
      state.host_state[7] = word;
      cache->request(*context, &state);
    }
    EXPECT_EQ(seen, std::multiset<u32>({5, 9}));
  }
  stop();
}

TEST_F(PipelineHook, SeesTheFlagsOfFeedbackLoops) {
  VkPipelineCreateFlags flags = 0;
  watch = [&](VkGraphicsPipelineCreateInfo& made, const u32*) { flags = made.flags; };
  TestedScene scene;
  scene.choose(6);
  start(scene);
  scene.set({{"feedback_loops", VK_IMAGE_ASPECT_COLOR_BIT}});
  EXPECT_EQ(failureOf(scene), "");
  EXPECT_EQ(flags, VK_PIPELINE_CREATE_COLOR_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT);
  scene.set({{"feedback_loops", VK_IMAGE_ASPECT_STENCIL_BIT}});
  EXPECT_EQ(failureOf(scene), "");
  EXPECT_EQ(flags, VK_PIPELINE_CREATE_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT);
}

TEST_F(PipelineHook, SeesMixedSampleCounts) {
  // No driver at hand has the extension, so the hook takes its structure out again.
  VkDeviceCreateInfo made = *device.create_info;
  std::vector extensions(made.ppEnabledExtensionNames,
                         made.ppEnabledExtensionNames + made.enabledExtensionCount);
  extensions.push_back(VK_AMD_MIXED_ATTACHMENT_SAMPLES_EXTENSION_NAME);
  made.ppEnabledExtensionNames = extensions.data();
  ++made.enabledExtensionCount;
  device.create_info = &made;
  info.flags = GCNSPV_VK_DYNAMIC_RENDERING;
  VkPipelineRenderingCreateInfo rendering{};
  Words counts;
  watch = [&](VkGraphicsPipelineCreateInfo& pipeline, const u32*) {
    rendering = *static_cast<const VkPipelineRenderingCreateInfo*>(pipeline.pNext);
    const auto& mixed = *static_cast<const VkAttachmentSampleCountInfoAMD*>(
        std::exchange(rendering.pNext, nullptr));
    counts = {mixed.sType, mixed.pColorAttachmentSamples[0], mixed.depthStencilAttachmentSamples};
    pipeline.pNext = &rendering;
  };
  TestedScene scene;
  scene.draw->samples = 4;
  scene.set({{"color_samples0", 1}});
  start(scene);
  request(scene);
  EXPECT_EQ(counts, Words({VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_AMD, 1, 4}));
  stop();
}

using PushDescriptors = VulkanHost;

TEST_F(PushDescriptors, OnlyAPipelineWithTooManyFallsBack) {
  const auto summing = [](u32 count) {
    std::string code = "v_mov_b32 v2, 0\n";
    for (u32 i = 0; i < count; ++i) {
      code +=
          fmt::format("s_load_dwordx4 s[8:11], s[4:5], {}\nbuffer_load_dword v1, off, s[8:11], 0\n"
                      "v_add_i32 v2, vcc, v1, v2\n",
                      4 * i);
    }
    CaseBuilder built =
        CaseBuilder::compute(code + "buffer_store_dword v2, off, s[0:3], 0\ns_endpgm", 1);
    built.expect = {{built.addBuffer(Bytes(4)), bytesOf(Words{count * (count + 1) / 2})}};
    std::vector<Buffer> table;
    for (u32 i = 1; i <= count; ++i) {
      table.push_back(bufferDescriptor(built.place(bytesOf(Words{i})), 4));
    }
    const u64 address = built.place(bytesOf(table));
    built.addUserData(Words{static_cast<u32>(address), static_cast<u32>(address >> 32)});
    return built;
  };
  driver.changeProperties = [](VkBaseOutStructure& link) {
    if (link.sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PUSH_DESCRIPTOR_PROPERTIES_KHR) {
      reinterpret_cast<VkPhysicalDevicePushDescriptorPropertiesKHR&>(link).maxPushDescriptors = 8;
    }
  };
  const CaseBuilder small = summing(3);
  const CaseBuilder large = summing(12);
  info.flags = GCNSPV_VK_PUSH_DESCRIPTORS;
  start(large);
  expectError([&] { request(large); }, GCNSPV_ERROR_MISSING_FEATURE, "maxPushDescriptors");
  info.flags |= GCNSPV_VK_PUSH_FALLBACK;
  start(large);
  EXPECT_FALSE(request(large).pipeline->pushes_descriptors);
  EXPECT_EQ(failureOf(large), "");
  EXPECT_TRUE(request(small).pipeline->pushes_descriptors);
  EXPECT_EQ(failureOf(small), "");
}

} // namespace
} // namespace gcnspv::test
