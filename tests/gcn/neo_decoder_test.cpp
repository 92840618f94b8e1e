#include "gcn/isa/decoder.hpp"
#include "gcn/isa/disassembler.hpp"
#include "gcn/isa/encoder.hpp"
#include "tests/gcn/listings.hpp"
#include "tests/support/assembler.hpp"

#include <gtest/gtest.h>

#include <random>

namespace gcnspv::gcn {
namespace {

std::vector<u32> neoWords(std::string_view line) {
  return test::assemble(fmt::format("neo {}", line));
}

TEST(NeoOpcodes, HaveTheNumbersAndOperandsOfGfx10) {
  for (u32 index = 0; index < opcodeCount; ++index) {
    const auto opcode = static_cast<Opcode>(index);
    const OpcodeInfo& info = infoOf(opcode);
    // GFX10 has nothing at v_mad_f16's number.
    if (info.since != Generation::Neo || opcode == Opcode::v_mad_f16) {
      continue;
    }
    const Operand first{Operand::firstVgpr};
    const u64 bits =
        encode({.opcode = opcode,
                .encoding = info.encoding,
                .src = {first + 1, info.src[1] != OperandType::None ? first + 2 : Operand{}}});
    const Instruction in =
        orThrow(decode(std::array{static_cast<u32>(bits), static_cast<u32>(bits >> 32)}));
    const std::string text = disassemble(in);
    EXPECT_EQ(in.neo, NeoUse::Needed) << text;
    EXPECT_EQ(orThrow(decode(neoWords(text))).opcode, opcode) << text;
  }
}

TEST(NeoListing, GivesBackWhatLlvmAssembled) {
  for (const std::string line : {
           "v_add_f16_e32 v1, 0.15915494, v3",
           "v_ldexp_f16_e32 v1, 0.3, v3",
           "v_mul_f16_e64 v1, -v2, |s3| clamp mul:2",
           "v_cmp_lt_u16_e64 s[4:5], v1, 7",
           "v_add_nc_u16 v1, v2, v3 op_sel:[1,0,1] clamp",
           "v_med3_f16 v1, v2, -v3, v4 op_sel:[0,1,1,0] div:2",
           "v_sub_co_u32 v1, s[34:35], v2, v3",
           "v_add3_u32 v1, s2, -4, v4",
           "s_mov_b64 s[2:3], 0.15915494309189532",
           "v_pk_add_f16 v1, v2, v3",
           "v_pk_mul_f16 v1, v2, v3 op_sel:[1,0] op_sel_hi:[0,1] neg_lo:[1,0] neg_hi:[0,1] clamp",
           "v_pk_fma_f16 v1, v2, v3, 1.0 op_sel:[0,1,0] op_sel_hi:[1,1,0] neg_hi:[0,0,1]",
           "v_mad_mixhi_f16 v1, -|v2|, |v3|, -v4 op_sel:[1,0,0] op_sel_hi:[1,0,1] clamp",
           ("v_add_f32_sdwa v1, -|v2|, s3 clamp mul:4 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE "
            "src0_sel:BYTE_1 src1_sel:DWORD"),
           ("v_mul_f32_dpp v1, -v2, |v3| quad_perm:[1,0,3,2] row_mask:0x3 bank_mask:0xe "
            "bound_ctrl:1"),
           "v_mov_b32_sdwa v1, sext(s2) dst_sel:BYTE_3 dst_unused:UNUSED_SEXT src0_sel:WORD_0",
           ("v_and_b32_sdwa v1, v2, v3 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0 "
            "src1_sel:BYTE_2"),
           "v_cmp_lt_f32_sdwa s[2:3], |v1|, -v2 src0_sel:WORD_1 src1_sel:BYTE_3",
           "v_cmp_eq_i32_sdwa vcc, 5, sext(v2) src0_sel:DWORD src1_sel:WORD_0",
           "v_sub_f16_dpp v1, |v2|, -v3 row_ror:15 row_mask:0xf bank_mask:0x1 fi:1",
       }) {
    const std::vector<u32> words = neoWords(line);
    EXPECT_EQ(test::plainListing(words, true), ".neo\n" + line + '\n');
    EXPECT_EQ(test::ownWords(line, true), words) << line;
    const std::string data = test::plainListing(words);
    EXPECT_TRUE(data.starts_with(".long") && data.ends_with("Neo mode would accept it\n")) << data;
  }
}

TEST(NeoListing, NamesEachDppPatternAsLlvmDoes) {
  for (const char* pattern :
       {"row_shl:1", "row_shr:15", "wave_shl:1", "wave_rol:1", "wave_shr:1", "wave_ror:1",
        "row_mirror", "row_half_mirror", "row_bcast:15", "row_bcast:31"}) {
    const std::string line =
        fmt::format("v_mov_b32_dpp v1, v2 {} row_mask:0xa bank_mask:0xf", pattern);
    EXPECT_EQ(test::plainListing(neoWords(line), true), ".neo\n" + line + '\n');
  }
}

TEST(NeoDecoder, RefusesWhatIsReserved) {
  const std::pair<std::vector<u32>, std::string_view> cases[] = {
      {{0x7e0202f9}, "the code ends"},
      {{0x7e0202f9, 0x00070602}, "SDWA selection"},
      {{0x7e0202f9, 0x00061e02}, "DST_UNUSED"},
      {{0x7e0202f9, 0x008606ff}, "literal"},
      {{0x7e0202fa, 0xff010002}, "DPP control"},
      {{0x7e0202fa, 0xff014402}, "DPP control"},
      {{0x7e0220fa, 0xff010102}, "takes neither"}, // v_cvt_f64_f32
      {{0x7e0204f9, 0x00060602}, "takes neither"}, // v_readfirstlane_b32
      {{0xcc130001, 0x18020702}, "unknown opcode"},
      {{0xd2050001, 0x00020702}, "unknown opcode"}};
  for (const auto& [words, cause] : cases) {
    const Result<Instruction> result = decode(words);
    ASSERT_FALSE(result) << cause;
    EXPECT_NE(result.error().message.find(cause), std::string::npos) << result.error().message;
  }
}

TEST(NeoDecoder, AndTheEncoderAgreeOnRandomWords) {
  std::mt19937 random(2);
  u32 checked = 0;
  for (u32 trial = 0; trial < 20'000; ++trial) {
    const u32 noise = random();
    const u32 firsts[] = {(noise & 0x7ffffe00) | 0xf9, (noise & 0x7ffffe00) | 0xfa,
                          (noise & 0x3fffff) | 0xcc000000, (noise & 0xffffff) | 0xd2010000};
    const Result<Instruction> in =
        decode(std::array{firsts[trial % 4], static_cast<u32>(random())});
    if (in) {
      const u64 bits = encode(*in);
      const Instruction again =
          orThrow(decode(std::array{static_cast<u32>(bits), static_cast<u32>(bits >> 32)}));
      ASSERT_EQ(disassemble(again), disassemble(*in));
      ++checked;
    }
  }
  EXPECT_GT(checked, 3000U);
}

} // namespace
} // namespace gcnspv::gcn
