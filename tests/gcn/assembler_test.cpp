#include "gcn/isa/decoder.hpp"
#include "gcn/isa/encoder.hpp"
#include "gcn/isa/syntax.hpp"
#include "tests/gcn/listings.hpp"
#include "tests/support/assembler.hpp"

#include <gtest/gtest.h>

#include <random>

namespace gcnspv::gcn {
namespace {

using test::ownWords;
using test::plainListing;

/// Every opcode in each of its encodings, with random bits in the fields that the decoder reads.
std::vector<u32> randomInstructions(bool isNeo, u32 each, std::vector<bool>& opcodes) {
  std::mt19937_64 random(isNeo ? 4 : 3);
  std::vector<u32> words;
  for (u32 index = 0; index < opcodeCount; ++index) {
    const auto opcode = static_cast<Opcode>(index);
    const Encoding shortest = infoOf(opcode).encoding;
    std::vector<Encoding> encodings = {shortest};
    if (layout::isVectorAlu(shortest) && shortest < Encoding::Vop3) {
      encodings.insert(encodings.end(), {Encoding::Vop3, Encoding::Sdwa, Encoding::Dpp});
      encodings.resize(isNeo ? 4 : 2);
    }
    for (const Encoding encoding : encodings) {
      const u64 blank = encode({.opcode = opcode, .encoding = encoding});
      const bool isExtended = encoding == Encoding::Sdwa || encoding == Encoding::Dpp;
      const layout::Format& format = layout::formatOf(isExtended ? shortest : encoding);
      const u64 fixed = format.opcode.holding(~u64{0}) | (isExtended ? 0x1ff : 0) |
                        static_cast<u32>(~0U << (32 - format.prefixBits));
      for (u32 made = 0, tries = 0; made < each && tries < 20 * each; ++tries) {
        const u64 bits = blank | (random() & (tries % 2 == 0 ? random() : ~u64{0}) & ~fixed);
        auto in = decode(std::array{static_cast<u32>(bits), static_cast<u32>(bits >> 32)});
        if (in && in->opcode == opcode && (in->neo == NeoUse::Needed) == isNeo) {
          // No text has modifiers for a source that is not there.
          const u32 sources = (1U << syntax::sourceCountOf(in->info())) - 1;
          in->abs &= sources;
          in->neg &= sources;
          in->opSel &= sources | 8;
          const u64 clean = encode(*in);
          words.insert(words.end(), {static_cast<u32>(clean), static_cast<u32>(clean >> 32)});
          words.resize(words.size() + in->size / 4 - 2);
          opcodes[index] = true;
          ++made;
        } else if (in && in->neo == NeoUse::None && tries > each) {
          break;
        }
      }
    }
  }
  return words;
}

double shareOfData(const std::string& listing) {
  double lines = 0;
  for (std::size_t at = 0; (at = listing.find(".long", at)) != std::string::npos; ++at) {
    ++lines;
  }
  return lines / static_cast<double>(std::ranges::count(listing, '\n'));
}

TEST(Assembler, GivesBackEveryOpcodeFromItsListing) {
  std::vector<bool> opcodes(opcodeCount);
  for (const bool isNeo : {false, true}) {
    const std::vector<u32> words = randomInstructions(isNeo, 4, opcodes);
    const std::string listing = plainListing(words, isNeo);
    EXPECT_TRUE(ownWords(listing) == words) << isNeo;
    EXPECT_TRUE(isNeo || test::assemble(listing) == words);
    // Random modifiers are often ones that LLVM refuses.
    EXPECT_LT(shareOfData(listing), isNeo ? 0.05 : 0.35);
    for (u32 index = 0; isNeo && index < opcodeCount; ++index) {
      const OpcodeInfo& info = opcodeTable[index];
      EXPECT_TRUE(info.since != Generation::Neo ||
                  listing.find(fmt::format("\n{}", info.mnemonic)) != std::string::npos)
          << info.mnemonic;
    }
  }
  EXPECT_EQ(std::ranges::count(opcodes, false), 0);
}

TEST(Assembler, AgreesWithLlvmOnWhatPeopleWrite) {
  const std::string source = R"(
.set stride, 4 * 3
start:
  v_add_f32 v0, v1, v2
  v_add_f32 v0, v1, s2
  v_add_f32 v0, -v1, abs(v2)
  v_mul_f32 v0, 0.1, v1
  v_mul_f32 v0, -2.5e-3, v1
  v_mul_f32 v0, 0x3f800000, v1
  v_mov_b32 v[3], 0xfffffff0
  v_mov_b32 v0, 010 + 0b11
  v_mov_b32 v0, 1 + 2 << 3 | 1
  v_mov_b32 v0, ~5 % 4
  v_mov_b32 v0, stride
  v_madak_f32 v0, v1, v2, 1.0
  v_madmk_f32 v0, 3.0, 3.0, v2
  v_sqrt_f64 v[0:1], 3.0
  v_sqrt_f64 v[0:1], -4.0
  v_cvt_f32_f16 v0, 0.1
  v_cvt_f32_f16 v0, 0x3c00
  v_cmp_lt_f32 s[2:3], v0, v1
  v_add_i32 v0, s[4:5], v1, v2
  v_cndmask_b32 v0, 0, 1, vcc
  v_mul_f32 v0, v1, v2 clamp mul:2
  s_mov_b32 s0, scc
  s_movk_i32 s0, -2
  s_waitcnt vmcnt(0) & lgkmcnt(1)
  s_waitcnt 0
  s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)
  s_getreg_b32 s0, hwreg(1, 2, 3)
  s_load_dword s0, s[2:3], 0x100
  s_load_dword s0, s[2:3], s4
  s_add_u32 s0, s0, table - start // A literal, however short the distance.
  s_cbranch_scc0 done
  s_branch start
  s_branch -1
  tbuffer_load_format_x v1, off, s[4:7], 0 format:[BUF_NUM_FORMAT_FLOAT,BUF_DATA_FORMAT_32]
  tbuffer_load_format_x v1, off, s[4:7], 0
  ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, "01pip")
  flat_atomic_add v[1:2], v3
  exp mrt0 v0, off, v2, off done /* a comment */ vm
done: s_endpgm
.p2align 4
table:
  .float 1.5, -2
  .byte 1, -1
  .short 0x1234
  .quad 1 << 40
  .zero 4
  .long done - start, -1
)";
  EXPECT_EQ(ownWords(source), test::assemble(source));
}

TEST(Assembler, TakesListingsAsEditorsSaveThem) {
  const std::vector<u32> clean = ownWords("top:\nv_mul_f32 v0, 1e-3, v1 \ns_branch top\n");
  for (const char* text : {
           "\xef\xbb\xbftop:\r\nv_mul_f32 v0, 1e-3, v1\r\ns_branch top\r\n",
           "top:\rv_mul_f32 v0, 1e-3, v1 ; one\rs_branch top",
           "TOP:\n\tV_MUL_F32\tV0,1E-3,V1\n\n\n\tS_BRANCH Top",
           "# caf\xe9\ntop: v_mul_f32 v0, .001, v1 // \xe2\x80\x9c\n/*\n*/ s_branch top ; end",
       }) {
    EXPECT_EQ(ownWords(text), clean) << text;
  }
}

TEST(Assembler, GivesTheLineAndColumnOfAMistake) {
  using namespace std::string_view_literals;
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"s_nop 0\r\n  v_ad_f32 v0, v1, v2", "2:3: \"v_ad_f32\" is not an instruction; did you mean"},
      {"v_add_f32 v0, v1", "1:17: too few operands: v_add_f32 takes 3"},
      {"v_mov_b32 v0, v1, v2", "1:19: too many operands"},
      {"v_add_f32 v0 v1 v2", "1:14: expected a comma"},
      {"v_mov_b32 v256, 0", "1:11: these registers go from v0 up to v255"},
      {"v_mov_b32 s0, 0", "1:11: v_mov_b32 cannot have this operand here; it needs a vector"},
      {"s_mov_b32 s0, v0", "1:15: s_mov_b32 cannot have this operand here; it needs a scalar"},
      {"s_mov_b64 s0, 0", "1:11: expected 2 registers here, but found 1"},
      {"s_load_dwordx4 s[2:5], s[0:1], 0", "1:16: 4 scalar registers must start at a multiple"},
      {"v_add_f32 v0, v1, 3.0", "1:19: this number needs a literal"},
      {"v_add_f32 v0, 3.0, v1 clamp", "1:15: this number needs a literal"},
      {"s_add_u32 s0, 100, 200", "1:20: an instruction has room for one literal"},
      {"v_add_f32 v0, s1, s2", "1:1: a vector instruction can read only one scalar"},
      {"v_mov_b32 v0, 0x100000000", "1:15: this operand cannot hold that number"},
      {"v_sqrt_f64 v[0:1], 0.1", "1:20: this operand cannot hold that number; a literal gives"},
      {"v_mov_b32 v0, 1,5", "1:17: too many operands"},
      {"v_mov_b32 v0, 09", "1:15: \"09\" is not an integer"},
      {"v_mov_b32 v0, 1.0f", "1:15: \"1.0f\" is not a number"},
      {"buffer_load_dword v0, v1, s[0:3], 0 ofen", "1:37: \"ofen\" is not a modifier of"},
      {"buffer_load_dword v0, v1, s[0:3], 0", "1:23: expected \"off\""},
      {"ds_read_b32 v0, v1 offset:65536", "1:27: offset must be from 0 to 65535"},
      {"ds_read_b32 v0, v1 gds gds", "1:24: \"gds\" repeats"},
      {"image_load v[0:3], v0, s[0:7] dmask:3", "1:12: expected 2 registers here, as set by dmask"},
      {"exp mrt0 v0, v1, v2, v3 compr", "1:14: with compr"},
      {"loop:\ns_branch lop",
       "2:10: \"lop\" is neither a register nor a label; did you mean loop?"},
      {"a:\ns_nop 0\nA:", "3:1: \"a\" is already defined on line 1"},
      {"s_branch far\n.zero 0x20000\nfar:", "1:10: the target is 131072 bytes away"},
      {"v_add3_u32 v0, v1, v2, v3", "1:1: only a PS4 Pro has this instruction"},
      {".byte 1\ns_nop 0", "2:1: an instruction must start at a multiple of 4"},
      {".long 1 / 0", "1:9: a division by zero"},
      {".set a, a\n.long a", "1:9: \"a\" is neither"},
      {".ifdef gcnspv\ns_nop 0", "1:1: this .ifdef has no .endif"},
      {"pixel_shader:\nvertex_shader:\ns_nop 0", "1:1: no instructions follow"},
      {"s_nop\xc2\xa0 0", "1:6: a no-break space"},
      {"\xff\xfes\0"sv, " it has zero bytes, so it is binary or UTF-16"},
      {"; nothing", " the listing has no instructions"},
  };
  for (const auto& [text, message] : cases) {
    const auto result = assembleListing(text, {"a.s"});
    ASSERT_FALSE(result) << text;
    EXPECT_EQ(result.error().code, ErrorCode::BadInput);
    EXPECT_TRUE(result.error().message.starts_with(fmt::format("a.s:{}", message)))
        << text << "\n"
        << result.error().message;
  }
}

TEST(Listing, HasLabelsFloatsSwizzlesAndWholeAddresses) {
  const std::string source = R"(label_0:
v_mul_f32_e32 v0, 0.1, v1
v_madak_f32 v0, v1, v2, -255.0
v_mov_b32_e32 v0, 2.5
v_mov_b32_e32 v0, 0x41c64e6d
v_and_b32_e32 v0, 0x40200000, v0
v_mul_f32_e32 v0, 0x7f800000, v1
v_sqrt_f64_e32 v[0:1], 3.0
v_cvt_f32_f16_e32 v0, 0.1
s_cbranch_execz label_74
ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,3,2,1,0)
ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,8,3)
image_sample_l v[0:3], v[4:6], s[0:7], s[8:11] dmask:0xf
image_sample_d v0, v[4:10], s[0:7], s[8:11] dmask:0x1 da
buffer_load_dword v0, v[1:2], s[0:3], 0 idxen offen
s_cbranch_scc1 label_0
s_branch 100 ; to 0x204, where no instruction of this listing starts
label_74:
s_waitcnt 0x3f70 ; s_waitcnt vmcnt(0)
s_endpgm
)";
  EXPECT_EQ(plainListing(test::assemble(source)), source);
}

TEST(Listing, SwizzlesAssembleToThemselves) {
  std::vector<u32> words;
  for (u32 pattern = 0; pattern < 0x8200; pattern += pattern < 0x420 ? 1 : 31) {
    words.insert(words.end(), {0xd8d40000 | pattern, 1});
    words.insert(words.end(), {0xd8d4001f | pattern % 32 << 10, 1});
  }
  const std::string listing = plainListing(words);
  EXPECT_TRUE(test::assemble(listing) == words);
  EXPECT_TRUE(ownWords(listing) == words);
}

TEST(Listing, DistancesFromTheProgramCounterFollowAnEdit) {
  const std::string source = R"(
  s_getpc_b64 s[0:1]
first:
  s_add_u32 s2, s0, {0}
  s_load_dword s3, s[0:1], ({0} + 4) / 4
  s_addk_i32 s0, {0}
  s_getpc_b64 s[4:5]
second:
  s_add_u32 s4, function - second, s4
  s_swappc_b64 s[6:7], s[4:5]
  {1}
  s_endpgm
function:
  s_cbranch_scc0 function
  s_setpc_b64 s[6:7]
  .long 0x3f800000, 0xbf820005)";
  const auto made = [&](u32 distance, const char* gap) {
    return test::assemble(fmt::format(fmt::runtime(source), distance, gap));
  };
  std::string listing = plainListing(made(40, ""));
  EXPECT_EQ(ownWords(listing), made(40, ""));
  EXPECT_EQ(test::assemble(listing), made(40, ""));
  EXPECT_TRUE(listing.ends_with("label_2c:\n.long 0x3f800000\nlabel_30:\n.long 0xbf820005\n"))
      << listing;
  // The first two no longer fit in one word.
  listing.insert(listing.find("s_endpgm"), ".zero 1024\n");
  EXPECT_EQ(ownWords(listing), made(40 + 1024 + 8, ".zero 1024"));
}

} // namespace
} // namespace gcnspv::gcn
