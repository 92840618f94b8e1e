#include "gcn/isa/decoder.hpp"
#include "gcn/isa/disassembler.hpp"
#include "gcn/isa/encoder.hpp"
#include "tests/gcn/listings.hpp"
#include "tests/support/assembler.hpp"

#include <gtest/gtest.h>

#include <random>

namespace gcnspv::gcn {
namespace {

using test::assemble;

constexpr Operand s(u16 number) {
  return {number};
}

constexpr Operand v(u16 number) {
  return {static_cast<u16>(Operand::firstVgpr + number)};
}

Instruction decoded(std::string_view source) {
  return orThrow(decode(assemble(source)));
}

TEST(Decoder, SpellsOutImplicitOperands) {
  const Instruction carry = decoded("v_addc_u32 v1, vcc, v2, v3, vcc");
  EXPECT_EQ(carry.sdst, s(Operand::vcc));
  EXPECT_EQ(carry.src, (std::array{v(2), v(3), s(Operand::vcc), Operand{}}));
  EXPECT_EQ(decoded("v_mac_f32_e64 v7, v2, v3").src[2], v(7));
  EXPECT_EQ(decoded("v_readlane_b32 s9, v2, 5").dst, s(9));

  const Instruction madmk = decoded("v_madmk_f32 v1, v2, 0x12345678, v3");
  EXPECT_EQ(madmk.src, (std::array{v(2), s(Operand::literal), v(3), Operand{}}));
  EXPECT_EQ(madmk.literal, 0x12345678U);
  EXPECT_EQ(madmk.size, 8);
}

TEST(Decoder, DoesNotTakeACarryForModifiers) {
  const Instruction in = decoded("v_add_i32_e64 v1, s[14:15], v2, v3");
  EXPECT_EQ(in.opcode, Opcode::v_add_i32);
  EXPECT_EQ(in.sdst, s(14));
  EXPECT_EQ(in.abs, 0);
  EXPECT_FALSE(in.clamp);
}

TEST(Decoder, NamesTheCauseAndTheWords) {
  const std::pair<std::vector<u32>, std::string_view> cases[] = {
      {{}, "the code ends"},
      {{0xbe8003ff}, "the code ends in the instruction 0xbe8003ff"}, // A missing literal.
      {{0xd2060001}, "the code ends in the instruction 0xd2060001"}, // Half a VOP3.
      {{0xfc000000}, "unknown encoding"},
      {{0xbf9f0000}, "unknown opcode in the instruction 0xbf9f0000"},
      {{0xbe8003d1}, "reserved operand"},
      {{0xbe810402}, "misaligned"},          // s_mov_b64 s[1:2], s[2:3]
      {{0x7ffe2101}, "out of range"},        // v_cvt_f64_f32 v[255:256], v1
      {{0xd2060001, 0x000202ff}, "literal"}, // In VOP3.
      {{0xe0309000, 0x80000000}, "ADDR64"}};
  for (const auto& [words, cause] : cases) {
    const Result<Instruction> result = decode(words);
    ASSERT_FALSE(result) << cause;
    EXPECT_EQ(result.error().code, ErrorCode::BadInput);
    EXPECT_NE(result.error().message.find(cause), std::string::npos) << result.error().message;
  }
}

TEST(Disassembler, GivesBackWhatLlvmAssembled) {
  const std::string source = R"(s_bfe_i64 s[2:3], exec, 0x100010
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0x3
label_10:
s_waitcnt vmcnt(1) lgkmcnt(0)
s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)
s_cbranch_execz label_10
s_buffer_load_dwordx8 s[8:15], ttmp[4:7], 0x1234
v_cmpx_lt_f32_e32 vcc, 0.5, v1
v_fma_f64 v[1:2], -|v[3:4]|, neg(1.0), s[4:5] clamp div:2
v_cndmask_b32_e64 v0, -v1, 0, s[2:3]
v_interp_mov_f32 v1, p0, attr3.z
ds_write2st64_b64 v1, v[2:3], v[4:5] offset0:1 offset1:2 gds
buffer_atomic_cmpswap v[1:2], v[3:4], s[4:7], m0 idxen offen offset:12 glc
tbuffer_load_format_x v1, off, s[4:7], 0 format:[BUF_DATA_FORMAT_16,BUF_NUM_FORMAT_SINT]
image_sample_c v[1:3], v[4:7], s[8:15], s[0:3] dmask:0xb da
flat_atomic_add v0, v[1:2], v3 glc
exp mrt1 v1, v1, off, off done compr vm
s_endpgm
)";
  EXPECT_EQ(test::plainListing(assemble(source)), source);
}

TEST(Disassembler, KeepsWhatLlvmWouldChangeAsData) {
  EXPECT_EQ(test::plainListing({0xbeeb03ffU, 8U, 0xbf9f0000U}),
            ".long 0xbeeb03ff, 0x00000008 ; s_mov_b32 vcc_hi, 0x8\n"
            ".long 0xbf9f0000 ; an unknown opcode in the instruction 0xbf9f0000\n");
}

TEST(Disassembler, RandomWordsAssembleToThemselves) {
  std::mt19937 random(1);
  std::vector<u32> words(20'000);
  for (u32& word : words) {
    // Sparse low bits make valid operands and clear reserved fields likelier.
    word = random();
    word &= random() | 0xfffc0000;
  }
  const std::string listing = test::plainListing(words);
  EXPECT_TRUE(assemble(listing) == words);
  EXPECT_TRUE(test::ownWords(listing) == words);
}

/// The simplest instruction that an opcode has.
Instruction plainInstruction(Opcode opcode) {
  const OpcodeInfo& info = infoOf(opcode);
  const u64 bits = encode({.opcode = opcode, .encoding = info.encoding});
  // Where zero would name s0, some opcodes want a VGPR.
  const bool hasSource = info.src[0] != OperandType::None;
  const u32 low = info.encoding == Encoding::Vop1 && hasSource ? Operand::firstVgpr : 0;
  return orThrow(decode(std::array{static_cast<u32>(bits) | low, 0x1000U}));
}

TEST(Opcodes, EveryRowDecodesAsItself) {
  for (u32 index = 0; index < opcodeCount; ++index) {
    const auto opcode = static_cast<Opcode>(index);
    EXPECT_EQ(plainInstruction(opcode).opcode, opcode) << infoOf(opcode).mnemonic;
  }
}

} // namespace
} // namespace gcnspv::gcn
