// The functions with which a host makes its device, views and samplers, and records its state.
#include "emulator-hooks/executor/draw_state.hpp"
#include "tests/api/draw_scenes.hpp"

namespace gcnspv::test {
namespace {

void expectBadInput(std::string_view part, auto function, auto... arguments) {
  expectError([&] { api::checked(function, arguments...); }, GCNSPV_ERROR_BAD_INPUT, part);
}

using BadArguments = VulkanHost;

TEST_F(BadArguments, OfFeaturesAreNamed) {
  gcnspv_vk_features* features = nullptr;
  expectBadInput("`device`", gcnspv_vk_features_create, nullptr, &features);
  expectBadInput("`features`", gcnspv_vk_features_create, &device, nullptr);
  gcnspv_vk_device_info bad = device;
  bad.physical_device = VK_NULL_HANDLE;
  expectBadInput("`physical_device`", gcnspv_vk_features_create, &bad, &features);
  bad = device;
  bad.get_instance_proc_addr = nullptr;
  expectBadInput("`get_instance_proc_addr`", gcnspv_vk_features_create, &bad, &features);
  bad = device;
  bad.size = 0;
  expectBadInput("size", gcnspv_vk_features_create, &bad, &features);
  EXPECT_EQ(features, nullptr);
  gcnspv_vk_features_destroy(nullptr);

  // It is for a host that has no device yet.
  bad = device;
  bad.device = VK_NULL_HANDLE;
  bad.create_info = nullptr;
  api::checked(gcnspv_vk_features_create, &bad, &features);
  EXPECT_EQ(features->features->features.robustBufferAccess, VK_TRUE);
  gcnspv_vk_features_destroy(features);
}

TEST_F(BadArguments, OfATextureAreNamed) {
  const Texture texture = textureDescriptor(0x10000, 8, 4);
  const u32* words = texture.words.data();
  const gcnspv_image_binding flat = {.dimensions = 2};
  auto surface = api::sized<gcnspv_vk_surface>();
  const auto describe = gcnspv_vk_describe_texture;
  expectBadInput("`descriptor`", describe, nullptr, &flat, nullptr, &surface);
  expectBadInput("`binding`", describe, words, nullptr, nullptr, &surface);
  expectBadInput("`surface`", describe, words, &flat, nullptr, nullptr);
  const auto expectRefused = [&](std::string_view part, const Texture& given,
                                 gcnspv_image_binding binding) {
    expectBadInput(part, describe, given.words.data(), &binding, nullptr, &surface);
  };
  expectRefused("`dimensions` is 0", texture, {});
  expectRefused("whether it is 3D", texture, {.dimensions = 3});
  expectRefused("several samples", texture, {.flags = GCNSPV_IMAGE_MULTISAMPLED, .dimensions = 2});
  expectRefused("pitch of 4", with(texture, {{Texture::pitch, 3}}), flat);
  expectRefused("BASE_LEVEL 2", with(texture, {{Texture::baseLevel, 2}}), flat);
  expectRefused("no bits", with(texture, {{Texture::dataFormat, indexOf(gcn::DataFormat::Bc1)}}),
                {.flags = GCNSPV_IMAGE_RAW, .dimensions = 2});
  EXPECT_EQ(api::describeTexture(words, flat).levels[0].width, 8);
}

TEST_F(BadArguments, OfATargetAreNamed) {
  constexpr VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
  constexpr VkExtent3D extent = {8, 4, 1};
  auto surface = api::sized<gcnspv_vk_surface>();
  const auto describe = gcnspv_vk_describe_target;
  expectBadInput("`surface`", describe, format, 0U, extent, 1U, nullptr);
  expectBadInput("0 by 4", describe, format, 0U, VkExtent3D{0, 4, 1}, 1U, &surface);
  expectBadInput("0 layers", describe, format, 0U, VkExtent3D{8, 4, 0}, 1U, &surface);
  expectBadInput("3 samples", describe, format, 0U, extent, 3U, &surface);
  EXPECT_NE(errorOf([&] { api::describeTarget(VK_FORMAT_BC2_UNORM_BLOCK, 0, extent); }).code,
            GCNSPV_SUCCESS);
  EXPECT_EQ(api::describeTarget(format, 0, extent).levels[0].row_pitch, 32);
}

TEST_F(BadArguments, OfASamplerAreNamed) {
  const SampleDispatch dispatch;
  start(dispatch);
  gcn::SamplerDescriptor described;
  const u32* words = described.words.data();
  VkSampler sampler = VK_NULL_HANDLE;
  const auto create = gcnspv_vk_create_sampler;
  expectBadInput("`cache`", create, nullptr, words, 0U, &sampler);
  expectBadInput("`descriptor`", create, cache->get(), nullptr, 0U, &sampler);
  expectBadInput("`sampler`", create, cache->get(), words, 0U, nullptr);

  // A comparison of the least of one texel is an ordinary one.
  constexpr u32 compares = GCNSPV_BINDING_DEPTH_COMPARE;
  described.set(gcn::SamplerDescriptor::filterMode, indexOf(gcn::FilterMode::Minimum));
  api::checked(create, cache->get(), words, compares, &sampler);
  own().host().vk().vkDestroySampler(device.device, sampler, nullptr);
  described.set(gcn::SamplerDescriptor::magFilter, gcn::xy_filter::linear);
  expectError([&] { api::checked(create, cache->get(), words, compares, &sampler); },
              GCNSPV_ERROR_UNSUPPORTED, "FILTER_MODE 1");
  EXPECT_EQ(sampler, VK_NULL_HANDLE);
}

TEST_F(BadArguments, OfDynamicStateAreNamed) {
  Scene scene(Topology::TriangleList, coveringTriangle({1}));
  scene.expectPicture([](float, float) { return 1.0F; });
  const SampleDispatch dispatch;
  info.flags = GCNSPV_VK_EXTENDED_DYNAMIC_STATE;
  start(scene);
  const gcnspv_vk_pipeline* compute = request(dispatch).pipeline;
  const api::Cache::Ready ready = request(scene);
  const vulkan::GraphicsState good = vulkan::drawStateOf(scene);
  own().host().execute([&](VkCommandBuffer commands) {
    const auto record = gcnspv_vk_record_dynamic_state;
    const auto expectNamed = [&](std::string_view part, auto... arguments) {
      expectBadInput(part, record, cache->get(), commands, arguments...);
    };
    const auto [pipeline, work] = ready;
    expectBadInput("`cache`", record, nullptr, commands, pipeline, work, &good.fixed,
                   &good.dynamic);
    expectBadInput("`commands`", record, cache->get(), nullptr, pipeline, work, &good.fixed,
                   &good.dynamic);
    expectNamed("`pipeline`", nullptr, work, &good.fixed, &good.dynamic);
    expectNamed("`work`", pipeline, nullptr, &good.fixed, &good.dynamic);
    expectNamed("`state`", pipeline, work, nullptr, &good.dynamic);
    expectNamed("`dynamic_state`", pipeline, work, &good.fixed, nullptr);
    expectNamed("of a dispatch", compute, work, &good.fixed, &good.dynamic);
    vulkan::GraphicsState bad = good;
    bad.fixed.viewport_count = 17;
    expectNamed("viewport_count", pipeline, work, &bad.fixed, &bad.dynamic);
    bad = good;
    bad.fixed.cull_mode = 9;
    expectNamed("cull_mode", pipeline, work, &bad.fixed, &bad.dynamic);
    bad = good;
    bad.dynamic.scissors[0].offset.x = -1;
    expectNamed("scissor", pipeline, work, &bad.fixed, &bad.dynamic);
    bad = good;
    bad.dynamic.viewports[0].width = -8;
    expectNamed("viewport", pipeline, work, &bad.fixed, &bad.dynamic);
  });
  EXPECT_EQ(failureOf(scene), "");
}

} // namespace
} // namespace gcnspv::test
