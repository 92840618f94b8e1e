#include "tests/support/guest.hpp"

#include "gcn/isa/texel_formats.hpp"
#include "tests/support/assembler.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace gcnspv::test {
namespace {

using gcn::Stage;
using Buffer = gcn::BufferDescriptor;

thread_local u64 allocations = 0;

constexpr std::string_view sampleFetchShader = R"(
    s_load_dwordx8 s[8:15], s[2:3], 0
    s_waitcnt lgkmcnt(0)
    buffer_load_format_xyzw v[4:7], v0, s[8:11], 0 idxen
    buffer_load_format_xy v[8:9], v0, s[12:15], 0 idxen
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[0:1])";

constexpr std::string_view sampleVertexShader = R"(
    s_swappc_b64 s[0:1], s[0:1]
    s_buffer_load_dwordx2 s[0:1], s[4:7], 0
    s_waitcnt lgkmcnt(0)
    v_mul_f32 v4, s0, v4
    v_mul_f32 v5, s1, v5
    exp pos0 v4, v5, v6, v7 done
    exp param0 v8, v9, v8, v9
    s_endpgm)";

constexpr std::string_view samplePixelShader = R"(
    s_mov_b32 m0, s2
    s_load_dwordx16 s[8:23], s[0:1], 0
    s_load_dwordx8 s[24:31], s[0:1], 16
    s_load_dwordx4 s[32:35], s[0:1], 24
    v_interp_p1_f32 v2, v0, attr0.x
    v_interp_p2_f32 v2, v1, attr0.x
    v_interp_p1_f32 v3, v0, attr0.y
    v_interp_p2_f32 v3, v1, attr0.y
    s_waitcnt lgkmcnt(0)
    s_buffer_load_dwordx4 s[4:7], s[32:35], 0
    image_sample v[4:7], v[2:3], s[8:15], s[24:27] dmask:0xf
    image_sample v[8:11], v[2:3], s[16:23], s[28:31] dmask:0xf
    s_waitcnt vmcnt(0) lgkmcnt(0)
    v_mul_f32 v4, v4, v8
    v_mul_f32 v5, v5, v9
    v_mul_f32 v6, v6, v10
    v_mul_f32 v4, s4, v4
    v_mul_f32 v5, s5, v5
    v_mul_f32 v6, s6, v6
    v_add_f32 v7, {:#x}, v7
    exp mrt0 v4, v5, v6, v7 done vm
    s_endpgm)";

std::array<u32, 2> halvesOf(u64 address) {
  return {static_cast<u32>(address), static_cast<u32>(address >> 32)};
}

Buffer floatBuffer(CaseBuilder& built, const std::vector<float>& values, gcn::DataFormat format) {
  const u64 address = built.place(bytesOf(values));
  return with(bufferDescriptor(address, 4 * values.size(), gcn::texelBytesOf(format)),
              {{Buffer::dataFormat, indexOf(format)},
               {Buffer::numberFormat, indexOf(gcn::NumberFormat::Float)}});
}

Bytes patternBytes(std::size_t count, u32 step) {
  Bytes bytes(count);
  for (std::size_t i = 0; i < count; ++i) {
    bytes[i] = static_cast<u8>(i * step + 90);
  }
  return bytes;
}

} // namespace

gcnspv_translator_info translatorInfoFor(const Case& guest) {
  static constexpr gcnspv_profile desktop = {
      .size = sizeof desktop, .subgroup_size = 64, .features = GCNSPV_FEATURES_DESKTOP};
  return {.size = sizeof(gcnspv_translator_info),
          .profile = &desktop,
          .user = const_cast<Case*>(&guest),
          .read_memory = [](void* user, u64 address, void* into, std::size_t bytes) {
            return static_cast<Case*>(user)->memory.read(address,
                                                         {static_cast<std::byte*>(into), bytes});
          }};
}

SampleDraw::SampleDraw() {
  static const CaseBuilder programs =
      drawing(sampleVertexShader, fmt::format(samplePixelShader, marker), side, side);
  static const Bytes fetchCode = bytesOf(assemble(sampleFetchShader));
  CaseBuilder::operator=(programs);
  using enum gcn::DataFormat;
  vertexTable = {floatBuffer(*this, {-1, -1, 0.5, 1, 1, -1, 0.5, 1, -1, 1, 0.5, 1, 1, 1, 0.5, 1},
                             F32_32_32_32),
                 floatBuffer(*this, {0, 0, 1, 0, 0, 1, 1, 1}, F32_32)};
  pixelTable.textures = {textureDescriptor(place(patternBytes(256, 7)), 8, 8),
                         textureDescriptor(place(patternBytes(512, 13)), 16, 8)};
  pixelTable.tint = floatBuffer(*this, {1, 0.75, 0.5, 1}, F32_32_32_32);
  fetchShader = place(fetchCode);
  vertexTableAddress = place(Bytes(sizeof vertexTable));
  pixelTableAddress = place(Bytes(sizeof pixelTable));
  storeTables();
  addUserData(halvesOf(fetchShader), Stage::Vertex);
  addUserData(halvesOf(vertexTableAddress), Stage::Vertex);
  addUserData(floatBuffer(*this, {0.9F, 0.8F, 0, 0}, F32_32_32_32).words, Stage::Vertex);
  addUserData(halvesOf(pixelTableAddress), Stage::Pixel);
  registers.spiPsInControl = 1;
  target = addTarget();
}

void SampleDraw::storeTables() {
  memory.write(vertexTableAddress, std::as_bytes(std::span(&vertexTable, 1)));
  memory.write(pixelTableAddress, std::as_bytes(std::span(&pixelTable, 1)));
}

SampleDispatch::SampleDispatch(u32 addend) : addend(addend) {
  constexpr u32 placeholder = 0x12345678;
  static const CaseBuilder program = compute(fmt::format(R"(
      buffer_load_format_x v1, v0, s[0:3], 0 idxen
      s_waitcnt vmcnt(0)
      v_add_i32 v1, vcc, {:#x}, v1
      buffer_store_dword v1, v0, s[4:7], 0 idxen
      s_endpgm)",
                                                         placeholder));
  CaseBuilder::operator=(program);
  constexpr u64 literalOffset = 16;
  memory.write(shader(Stage::Compute).entry() + literalOffset,
               std::as_bytes(std::span(&addend, 1)));
  input = addBuffer(patternBytes(256, 3), 4);
  output = addBuffer(Bytes(256), 4);
  setFormat(gcn::DataFormat::F32);
}

void SampleDispatch::setFormat(gcn::DataFormat format) {
  std::ranges::copy(
      with(bufferDescriptor(input, 256, 4), {{Buffer::dataFormat, indexOf(format)}}).words,
      registers.program(Stage::Compute).userData.begin());
  std::vector<u32> words(64);
  memory.readWords(input, words);
  for (u32& word : words) {
    word = BitField{0, static_cast<u8>(8 * gcn::texelBytesOf(format))}.of(word) + addend;
  }
  expect = {{output, bytesOf(words)}};
}

u64 allocationCount() {
  return allocations;
}

} // namespace gcnspv::test

void* operator new(std::size_t bytes) {
  ++gcnspv::test::allocations;
  void* block = std::malloc(std::max<std::size_t>(bytes, 1));
  return block != nullptr ? block : throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  std::free(block);
}

[[gnu::noinline]] void operator delete(void* block, std::size_t /*bytes*/) noexcept {
  std::free(block);
}
