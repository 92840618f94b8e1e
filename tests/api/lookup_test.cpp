#include "spv/tools/spirv_tools.hpp"
#include "tests/api/checks.hpp"

#include <random>

namespace gcnspv::test {
namespace {

bool covers(std::span<const gcnspv_range> ranges, u64 address, u64 bytes) {
  return std::ranges::any_of(ranges, [&](const gcnspv_range& range) {
    return range.address <= address && address + bytes <= range.address + range.bytes;
  });
}

TEST(Lookup, ReflectsADraw) {
  const SampleDraw draw;
  Host host(draw);
  const gcnspv_work& work = host.lookUp();
  ASSERT_EQ(work.stage_count, 2);
  EXPECT_EQ(work.topology, 3); // VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
  const gcnspv_bound_stage& vertex = *work.stages[0];
  const gcnspv_bound_stage& pixel = *work.stages[1];
  EXPECT_TRUE(spv::validate(spirvOf(*vertex.shader)));
  EXPECT_TRUE(spv::validate(spirvOf(*pixel.shader)));

  EXPECT_EQ(vertex.shader->stage, GCNSPV_STAGE_VERTEX);
  ASSERT_EQ(vertex.shader->buffer_count, 3);
  EXPECT_EQ(vertex.shader->buffers[0].flags, GCNSPV_BINDING_READ | GCNSPV_BUFFER_FORMATTED);
  EXPECT_EQ(vertex.buffers[0].base, draw.vertexTable.positions.base());
  EXPECT_TRUE(covers({vertex.reads, vertex.read_count}, draw.vertexTableAddress, 32));
  EXPECT_TRUE(covers({vertex.reads, vertex.read_count}, draw.fetchShader, 32));

  EXPECT_EQ(pixel.shader->wave_model, GCNSPV_WAVE_LANE);
  EXPECT_EQ(pixel.shader->input_locations, 1);
  EXPECT_EQ(pixel.shader->output_locations, 1);
  ASSERT_EQ(pixel.shader->image_count, 2);
  EXPECT_EQ(pixel.shader->images[1].dimensions, 2);
  EXPECT_EQ(pixel.shader->images[1].flags, GCNSPV_BINDING_READ);
  EXPECT_EQ(pixel.shader->sampler_count, 2);
  EXPECT_EQ(pixel.shader->page_table, nullptr);
  EXPECT_EQ(pixel.code.address, draw.shader(Stage::Pixel).entry());
  EXPECT_EQ(pixel.code.bytes, draw.memory.mappedBytes(pixel.code.address, 4096));
}

TEST(Lookup, SaysWhichBuffersAreWritten) {
  const SampleDispatch dispatch;
  Host host(dispatch);
  const gcnspv_shader& shader = *host.shader();
  ASSERT_EQ(shader.buffer_count, 2);
  EXPECT_EQ(shader.buffers[0].flags, GCNSPV_BINDING_READ | GCNSPV_BUFFER_FORMATTED);
  EXPECT_EQ(shader.buffers[1].flags, GCNSPV_BINDING_WRITTEN);
  EXPECT_EQ(shader.workgroup_size[0], 64);
}

TEST(Lookup, TranslatesOnceForAnyAddressesAndSizesAndThenAllocatesNothing) {
  SampleDraw draw;
  Host host(draw);
  host.lookUp();
  std::mt19937 random(6);
  const auto move = [&](Buffer& buffer) {
    buffer.set(Buffer::baseLow, static_cast<u32>(random()) & ~3U);
    buffer.set(Buffer::baseHigh, static_cast<u32>(random()));
    buffer.set(Buffer::records, 1 + random() % 100'000);
  };
  const u64 allocationsBefore = allocationCount();
  for (u32 i = 0; i < 10'000; ++i) {
    move(draw.vertexTable.positions);
    move(draw.vertexTable.coordinates);
    move(draw.pixelTable.tint);
    for (Texture& texture : draw.pixelTable.textures) {
      for (const auto field :
           {Texture::baseIn256Bytes, Texture::width, Texture::height, Texture::pitch}) {
        texture.set(field, static_cast<u32>(random()));
      }
    }
    draw.storeTables();
    const gcnspv_work& work = host.lookUp();
    const gcnspv_buffer_range& range = work.stages[0]->buffers[1];
    const Buffer& buffer = draw.vertexTable.coordinates;
    ASSERT_EQ(range.address, buffer.base() / 256 * 256);
    ASSERT_GE(range.address + range.bytes, buffer.base() + buffer.sizeInBytes());
    ASSERT_LT(range.address + range.bytes, buffer.base() + buffer.sizeInBytes() + 256);
    ASSERT_TRUE(std::equal(work.stages[1]->images + 8, work.stages[1]->images + 16,
                           draw.pixelTable.textures[1].words.begin()));
  }
  EXPECT_EQ(allocationCount(), allocationsBefore);
  EXPECT_EQ(host.translated(), 2);
}

TEST(Lookup, KeepsAVariantForEachFormatAndOneGenericForAll) {
  SampleDispatch dispatch;
  Host host(dispatch);
  const gcnspv_shader* words = host.shader();
  const gcnspv_shader* generic = host.lookUp(GCNSPV_LOOKUP_GENERIC).stages[0]->shader;
  EXPECT_EQ(generic->flags & GCNSPV_SHADER_GENERIC, GCNSPV_SHADER_GENERIC);
  dispatch.setFormat(gcn::DataFormat::F8);
  EXPECT_NE(spirvOf(*host.shader()), spirvOf(*words));
  EXPECT_EQ(host.lookUp(GCNSPV_LOOKUP_GENERIC).stages[0]->shader, generic);
  dispatch.setFormat(gcn::DataFormat::F32);
  EXPECT_EQ(host.shader(), words);
  EXPECT_EQ(host.translated(), 3);
}

TEST(Lookup, GeneratesAStageForRectanglesAndNeedsNoPixelShader) {
  SampleDraw draw;
  Host host(draw);
  draw.registers.vgtPrimitiveType = 17;
  const gcnspv_work& work = host.lookUp();
  ASSERT_EQ(work.stage_count, 3);
  const gcnspv_shader* generated = work.stages[1]->shader;
  EXPECT_EQ(generated->stage, GCNSPV_STAGE_GEOMETRY);
  EXPECT_TRUE(spv::validate(spirvOf(*generated)));
  EXPECT_EQ(host.lookUp().stages[1]->shader, generated);

  draw.registers.vgtPrimitiveType = 5;
  draw.registers.program(Stage::Pixel).pgmLo = 0;
  EXPECT_EQ(host.lookUp().stage_count, 1);
  EXPECT_EQ(host.lookUp().topology, 5); // VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN
  draw.registers.vgtPrimitiveType = 22;
  expectError([&] { host.lookUp(); }, GCNSPV_ERROR_UNSUPPORTED, "VGT_PRIMITIVE_TYPE is 22");
}

TEST(Lookup, PutsResourcesWhereTheHostSays) {
  const SampleDraw draw;
  const gcnspv_layout layout = {GCNSPV_STAGE_PIXEL, 3, 40, 0, 0};
  gcnspv_translator_info info = translatorInfoFor(draw);
  info.flags = GCNSPV_VERTEX_ATTRIBUTES;
  info.layouts = &layout;
  info.layout_count = 1;
  Host host(draw, info);
  const gcnspv_work& work = host.lookUp();
  const gcnspv_shader& pixel = *work.stages[1]->shader;
  EXPECT_EQ(pixel.descriptor_set, 3);
  EXPECT_GE(pixel.images[0].binding, 40);
  EXPECT_NE(pixel.parameter_buffer, nullptr);
  const std::string text = orThrow(spv::disassemble(spirvOf(pixel)));
  EXPECT_NE(text.find("DescriptorSet 3"), std::string::npos);
  EXPECT_NE(text.find("Binding 40"), std::string::npos);
  EXPECT_EQ(text.find("PushConstant"), std::string::npos);

  const gcnspv_bound_stage& vertex = *work.stages[0];
  ASSERT_EQ(vertex.shader->attribute_count, 2);
  EXPECT_EQ(vertex.shader->attributes[1].stride, 8);
  EXPECT_EQ(vertex.vertex_buffers[1].address, draw.vertexTable.coordinates.base());
}

TEST(Hooks, DumpSeesEachVariantOnceAndReplaceChangesIt) {
  struct Modder : SampleDispatch {
    std::vector<Words> dumped;
    Words replacement = {1, 2, 3};
  } guest;
  gcnspv_translator_info info = translatorInfoFor(guest);
  info.dump = [](void* user, const gcnspv_shader*, const u32* code, std::size_t words) {
    static_cast<Modder*>(static_cast<Case*>(user))->dumped.emplace_back(code, code + words);
  };
  info.replace = [](void* user, const gcnspv_shader* shader, std::size_t* words) -> const u32* {
    const Words& spirv = static_cast<Modder*>(static_cast<Case*>(user))->replacement;
    *words = spirv.size();
    return (shader->flags & GCNSPV_SHADER_GENERIC) == 0 ? spirv.data() : nullptr;
  };
  Host host(guest, info);
  const gcnspv_shader& shader = *host.shader();
  guest.replacement.assign(3, 0);
  EXPECT_EQ(spirvOf(*host.shader()), (Words{1, 2, 3}));
  EXPECT_EQ(shader.flags & GCNSPV_SHADER_REPLACED, GCNSPV_SHADER_REPLACED);
  ASSERT_EQ(guest.dumped.size(), 1);
  EXPECT_EQ(bytesOf(guest.dumped[0]), guest.memory.regions()[0].bytes);
  EXPECT_TRUE(spv::validate(spirvOf(*host.lookUp(GCNSPV_LOOKUP_GENERIC).stages[0]->shader)));
}

} // namespace
} // namespace gcnspv::test
