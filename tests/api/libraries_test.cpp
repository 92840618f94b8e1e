#include "tests/api/draw_scenes.hpp"

namespace gcnspv::test {
namespace {

/// What the driver has been asked to make. Whole pipelines wait for the gate.
struct Made {
  std::atomic<u32> libraries = 0;
  std::atomic<u32> linked = 0;
  std::atomic<u32> whole = 0;
  std::shared_mutex gate;
  VkResult ofLibraries = VK_SUCCESS;
};

/// Its parameter is the cache's flags.
class Libraries : public VulkanHost, public testing::WithParamInterface<u32> {
protected:
  Libraries() {
    info.flags = GetParam();
    driver.changeProperties = [](VkBaseOutStructure& link) {
      if (link.sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2) {
        reinterpret_cast<VkPhysicalDeviceProperties2&>(link).properties.deviceType =
            VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
      }
    };
    info.create_pipeline = [](void* user, VkPipelineCache cache,
                              const VkGraphicsPipelineCreateInfo* graphics, auto /*compute*/,
                              auto /*hostState*/, VkPipeline* pipeline) {
      Made& made = static_cast<Libraries*>(static_cast<VulkanHost*>(user))->made;
      if ((graphics->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0) {
        ++made.libraries;
        if (made.ofLibraries != VK_SUCCESS) {
          return made.ofLibraries;
        }
      } else if (graphics->stageCount == 0) {
        ++made.linked;
      } else {
        const std::shared_lock passing(made.gate);
        ++made.whole;
      }
      return own().host().vk().vkCreateGraphicsPipelines(own().host().handle(), cache, 1, graphics,
                                                         nullptr, pipeline);
    };
    if ((GetParam() & GCNSPV_VK_PUSH_DESCRIPTORS) != 0) {
      layouts = {{GCNSPV_STAGE_PIXEL, 0, 64, 64, 64}};
    }
  }
  ~Libraries() override { stop(); }

  /// The pixel shader adds a constant of its code, and one from a buffer, to the vertices' red.
  static Scene sceneAdding(u32 addend, float red = 1) {
    Scene scene(Topology::TriangleList, coveringTriangle({red}), "R32_SFLOAT", 4,
                fmt::format(R"(
                    s_buffer_load_dword s8, s[0:3], 0
                    v_interp_p1_f32 v4, v0, attr0.x
                    v_interp_p2_f32 v4, v1, attr0.x
                    s_waitcnt lgkmcnt(0)
                    v_add_f32 v4, s8, v4
                    v_add_f32 v4, {}.0, v4
                    exp mrt0 v4, v4, v4, v4 done vm
                    s_endpgm)",
                            addend));
    scene.addBuffer(bytesOf(std::array{100.0F}), 0, gcn::Stage::Pixel);
    scene.expectPicture([&](float, float) { return red + 100 + static_cast<float>(addend); });
    return scene;
  }

  Made made;
};

TEST_P(Libraries, ServeUntilTheWholePipelineIsReady) {
  const std::array scenes = {sceneAdding(10), sceneAdding(20), sceneAdding(30)};
  start(scenes[0]);
  const gcnspv_vk_pipeline* linked = nullptr;
  {
    const std::lock_guard workersWait(made.gate);
    for (const Scene& scene : scenes) {
      EXPECT_EQ(failureOf(scene), "");
    }
    linked = request(scenes[0]).pipeline;
    EXPECT_EQ(made.libraries, 4);
    EXPECT_EQ(made.linked, 3);
    EXPECT_EQ(made.whole, 0);
  }
  cache->save();
  EXPECT_EQ(cache->countPipelines(), 3);
  EXPECT_NE(request(scenes[0]).pipeline, linked);
  EXPECT_EQ(failureOf(scenes[0]), "");
}

TEST_P(Libraries, AreSharedByStatesThatAreNotTheirs) {
  Scene scene = sceneAdding(10);
  start(scene);
  const std::lock_guard workersWait(made.gate);
  EXPECT_EQ(failureOf(scene), "");
  scene.set({{"write_mask0", 0}});
  scene.expectPicture([](float, float) { return 0; });
  EXPECT_EQ(failureOf(scene), "");
  EXPECT_EQ(made.libraries, 2);
  // One of the two culls it.
  scene = sceneAdding(10);
  u32 drawn = 0;
  for (const u32 face : {VK_CULL_MODE_FRONT_BIT, VK_CULL_MODE_BACK_BIT}) {
    scene.set({{"cull_mode", face}});
    drawn += failureOf(scene).empty() ? 1 : 0;
  }
  EXPECT_EQ(drawn, 1);
  EXPECT_EQ(made.libraries, (GetParam() & GCNSPV_VK_EXTENDED_DYNAMIC_STATE) != 0 ? 2 : 4);
}

TEST_P(Libraries, TakeGeneratedStages) {
  Scene scene(Topology::RectList, {{0, 0, 0.5F, {3}}, {8, 0, 0.5F, {3}}, {0, 8, 0.5F, {3}}});
  scene.expectPicture([](float, float) { return 3; });
  start(scene);
  const std::lock_guard workersWait(made.gate);
  EXPECT_EQ(failureOf(scene), "");
  EXPECT_EQ(made.linked, 1);
}

TEST_P(Libraries, LastAsLongAsWhatIsLinkedFromThem) {
  const Scene scene = sceneAdding(10);
  start(scene);
  const std::lock_guard workersWait(made.gate);
  for (u32 frame = 0; frame < 4; ++frame) {
    EXPECT_EQ(failureOf(scene), "");
    api::checked(gcnspv_trim, cache->translator(), 0, 1);
  }
  EXPECT_EQ(made.linked, 1);
}

TEST_P(Libraries, ThatFailGiveWayToTheWholePipeline) {
  made.ofLibraries = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  const Scene scene = sceneAdding(10);
  start(scene);
  EXPECT_EQ(failureOf(scene), "");
  EXPECT_EQ(made.whole, 1);
}

TEST_P(Libraries, AreNotMadeForAHostThatWantsNone) {
  info.flags |= GCNSPV_VK_WHOLE_PIPELINES;
  const Scene scene = sceneAdding(10);
  start(scene);
  EXPECT_EQ(failureOf(scene), "");
  EXPECT_EQ(made.libraries, 0);
}

TEST_P(Libraries, AreMadeAheadOfTheDraw) {
  const Scene scene = sceneAdding(10);
  start(scene);
  prepare(scene, scene.registers);
  cache->save();
  EXPECT_EQ(made.libraries, 2);
  const std::lock_guard workersWait(made.gate);
  EXPECT_EQ(failureOf(scene), "");
  EXPECT_EQ(made.libraries, 2);
  EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 2);
}

TEST_P(Libraries, AreMadeOfShadersThatAreHandedInOneByOne) {
  const Scene scene = sceneAdding(10);
  start(scene);
  for (const gcn::Stage absent : {gcn::Stage::Vertex, gcn::Stage::Pixel}) {
    gcn::Registers registers = scene.registers;
    registers.program(absent) = {};
    registers.vgtPrimitiveType = 0;
    prepare(scene, registers);
  }
  cache->save();
  EXPECT_EQ(made.libraries, 2);
  EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 2);
  const std::lock_guard workersWait(made.gate);
  EXPECT_EQ(failureOf(scene), "");
  // Stages that share a set need each other's bindings.
  EXPECT_EQ(made.libraries, layouts.empty() ? 2 : 4);
  EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 2);
}

INSTANTIATE_TEST_SUITE_P(ByFlags, Libraries,
                         testing::Values(0, GCNSPV_VK_PUSH_DESCRIPTORS,
                                         GCNSPV_VK_DYNAMIC_RENDERING |
                                             GCNSPV_VK_EXTENDED_DYNAMIC_STATE));

using ColdDraws = VulkanHost;

TEST_F(ColdDraws, HaveAStandInForAVertexShaderThatLoads) {
  Scene scene(Topology::TriangleList, coveringTriangle({2}));
  scene.expectPicture([](float, float) { return 2; });
  start(scene);
  request(scene, GCNSPV_VK_STAND_IN);
  cache->save();
  EXPECT_EQ(cache->countPipelines(), 2);
}

TEST_F(ColdDraws, ValidateAReplacedModuleByDefault) {
  validatesAll = false;
  const SampleDispatch dispatch;
  start(dispatch);
  const gcnspv_shader& shader = *request(dispatch).work->stages[0]->shader;
  api::checked(gcnspv_replace_shader, cache->translator(), shader.key, shader.spirv,
               shader.spirv_words - 1);
  EXPECT_THROW(request(dispatch), Exception);
  EXPECT_EQ(driver.compilations, 1);
}

} // namespace
} // namespace gcnspv::test
