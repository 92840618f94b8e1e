#include "tests/support/case_builder.hpp"

#include "ir/vec.hpp"
#include "tests/support/assembler.hpp"

#include <numeric>

namespace gcnspv::test {
namespace {

using gcn::Stage;

constexpr u32 channelsXyzw = 07654;

void loadProgram(CaseBuilder& built, Stage stage, std::string_view assembly) {
  constexpr u32 keepDoubleDenormals = 0xc0;
  gcn::ProgramRegisters& program = built.registers.program(stage);
  program.pgmLo = static_cast<u32>(built.place(bytesOf(assemble(assembly))) >> 8);
  program.rsrc1 = gcn::rsrc1::vgprs.mask() | gcn::rsrc1::sgprs.holding(12) |
                  gcn::rsrc1::floatMode.holding(keepDoubleDenormals) | gcn::rsrc1::dx10Clamp.mask();
}

} // namespace

CaseBuilder CaseBuilder::compute(std::string_view assembly, u32 threads) {
  CaseBuilder built;
  loadProgram(built, Stage::Compute, assembly);
  built.registers.program(Stage::Compute).rsrc2 =
      gcn::rsrc2::computeGroupIdEnable.mask() | gcn::rsrc2::computeThreadIdComponents.holding(2);
  built.registers.computeNumThread = {threads, 1, 1};
  return built;
}

CaseBuilder CaseBuilder::drawing(std::string_view vertexAssembly, std::string_view pixelAssembly,
                                 u32 width, u32 height) {
  constexpr u32 perspectiveCenter = 2;
  constexpr u32 fourComponents = 4;
  constexpr BitField exportCountLessOne{1, 5};
  CaseBuilder built;
  built.draw = Draw{.width = width, .height = height};
  loadProgram(built, Stage::Vertex, vertexAssembly);
  loadProgram(built, Stage::Pixel, pixelAssembly);
  gcn::Registers& registers = built.registers;
  registers.spiShaderPosFormat = fourComponents;
  registers.spiVsOutConfig = exportCountLessOne.mask();
  registers.spiPsInputEna = registers.spiPsInputAddr = perspectiveCenter;
  for (u32& input : std::span(registers.spiPsInputCntl).first(8)) {
    input = registers.spiPsInControl++;
  }
  return built;
}

u64 CaseBuilder::place(Bytes bytes) {
  constexpr u64 gap = 0x10000;
  const u64 end = memory.regions().empty() ? 0x12'0000'0000 : memory.regions().back().end();
  const u64 address = (end / gap + 2) * gap;
  memory.map(address, std::move(bytes));
  return address;
}

void CaseBuilder::addUserData(std::span<const u32> words, Stage stage) {
  gcn::ProgramRegisters& program = registers.program(stage);
  for (const u32 word : words) {
    program.userData.at(gcn::rsrc2::userSgprs.of(program.rsrc2)) = word;
    program.rsrc2 += gcn::rsrc2::userSgprs.holding(1);
  }
}

u64 CaseBuilder::addBuffer(Bytes bytes, u32 stride, Stage stage) {
  const u64 size = bytes.size();
  const u64 address = place(std::move(bytes));
  addUserData(bufferDescriptor(address, size, stride).words, stage);
  return address;
}

u64 CaseBuilder::addTarget(std::string format, u32 texelBytes) {
  constexpr u32 export32Abgr = 9;
  const auto slot = static_cast<u32>(draw->targets.size());
  const u64 address = place(Bytes(u64{draw->width} * draw->height * texelBytes));
  draw->targets.push_back({slot, address, std::move(format)});
  registers.spiShaderColFormat |= export32Abgr << 4 * slot;
  registers.cbShaderMask |= 0xfU << 4 * slot;
  registers.cbTargetMask |= 0xfU << 4 * slot;
  draw->describeIn(registers);
  return address;
}

gcn::BufferDescriptor bufferDescriptor(u64 address, u64 bytes, u32 stride) {
  using Buffer = gcn::BufferDescriptor;
  Buffer buffer;
  buffer.set(Buffer::baseLow, static_cast<u32>(address));
  buffer.set(Buffer::baseHigh, static_cast<u32>(address >> 32));
  buffer.set(Buffer::stride, stride);
  buffer.set(Buffer::records, static_cast<u32>(stride == 0 ? bytes : bytes / stride));
  buffer.set(Buffer::channelSources, channelsXyzw);
  buffer.set(Buffer::numberFormat, indexOf(gcn::NumberFormat::Uint));
  buffer.set(Buffer::dataFormat, indexOf(gcn::DataFormat::F32));
  return buffer;
}

gcn::TextureDescriptor textureDescriptor(u64 address, u32 width, u32 height, gcn::DataFormat data,
                                         gcn::NumberFormat number) {
  using Texture = gcn::TextureDescriptor;
  constexpr u32 linearAligned = 8;
  Texture texture;
  texture.set(Texture::baseIn256Bytes, static_cast<u32>(address >> 8));
  texture.set(Texture::dataFormat, indexOf(data));
  texture.set(Texture::numberFormat, indexOf(number));
  texture.set(Texture::width, width - 1);
  texture.set(Texture::height, height - 1);
  texture.set(Texture::pitch, width - 1);
  texture.set(Texture::channelSources, channelsXyzw);
  texture.set(Texture::tilingIndex, linearAligned);
  texture.set(Texture::type, indexOf(gcn::TextureType::T2D));
  return texture;
}

Bytes countingWords(std::size_t count) {
  std::vector<u32> words(count);
  std::iota(words.begin(), words.end(), 0);
  return bytesOf(words);
}

} // namespace gcnspv::test
