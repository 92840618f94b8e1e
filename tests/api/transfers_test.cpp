#include "gcn/interpreter/buffer_format.hpp"
#include "gcn/interpreter/interpreter.hpp"
#include "gcn/isa/texel_formats.hpp"
#include "tests/api/vulkan_host.hpp"
#include "tests/support/process.hpp"

#include <random>
#include <regex>

namespace gcnspv::test {
namespace {

/// A fill or copy as a compiler might give it. s[0:3] is its destination, s[4:7] its source and
/// s[8:11] its constants, which are a limit, a mask and four values. s12 is its first element.
struct TransferShape {
  enum Access : u32 { Formatted, Typed, Indexed, Offset, Bytes8, AccessCount };
  enum Data : u32 { Literal, Constants, Copied, Masked, Single, DataCount };
  enum Check : u32 { Unchecked, EachThread, EachElement, Nested, CheckCount };

  explicit TransferShape(u32 seed) : random(seed) {}

  u32 below(u32 count) { return static_cast<u32>(random() % count); }

  std::mt19937 random;
  Access access = Access{below(AccessCount)};
  bool hasIndex = access < Offset;
  Data data = Data{below(hasIndex ? DataCount : Masked)};
  Check check = Check{below(CheckCount)};
  u32 words = access == Bytes8 ? 1 : 1 + below(4);
  u32 elementBytes = access == Bytes8 ? 1 : 4 * words;
  u32 threads = std::array{64U, 256U, 32U, 96U}[below(4)];
  u32 each = data == Masked ? 1 : 1 + below(4);
  bool isInterleaved = check != EachThread && below(2) == 0;
  gcn::DataFormat format =
      std::array{gcn::DataFormat::F32, gcn::DataFormat::F32_32, gcn::DataFormat::F32_32_32,
                 gcn::DataFormat::F32_32_32_32}[words - 1];

  std::string instruction(std::string_view verb, std::string_view address, u32 buffer) const {
    const std::string channels = std::string("xyzw").substr(0, words);
    const std::string name =
        access == Formatted ? fmt::format("buffer_{}_format_{}", verb, channels)
        : access == Typed   ? fmt::format("tbuffer_{}_format_{}", verb, channels)
        : access == Bytes8  ? (verb == "load" ? "buffer_load_ubyte" : "buffer_store_byte")
        : words == 1        ? fmt::format("buffer_{}_dword", verb)
                            : fmt::format("buffer_{}_dwordx{}", verb, words);
    return fmt::format("{} v[8:{}], {}, s[{}:{}], {}0 {}\n", name, 7 + words, address, buffer,
                       buffer + 3,
                       access == Typed ? fmt::format("dfmt:{}, nfmt:4, ", indexOf(format)) : "",
                       hasIndex ? "idxen" : "offen");
  }

  std::string checkOf(std::string_view number) {
    const char* const comparison = std::array{"gt_u32", "gt_i32", "ge_u32"}[comparisonKind];
    const std::string skip = below(2) == 0 && check != EachElement ? "s_cbranch_execz end\n" : "";
    return below(2) == 0
               ? fmt::format("v_cmpx_{} vcc, s16, {}\n{}", comparison, number, skip)
               : fmt::format("v_cmp_{} vcc, s16, {}\ns_and_saveexec_b64 s[30:31], vcc\n{}",
                             comparison, number, skip);
  }

  /// Leaves the thread's first element in v1.
  std::string numbering() {
    const u32 perGroup = isInterleaved ? threads * each : threads;
    std::string code =
        fmt::format("s_mul_i32 s24, s13, {}\nv_add_i32 v0, vcc, s24, v0\n", perGroup);
    if (const u32 way = below(3); way == 0) {
      code = fmt::format("v_mov_b32 v1, {}\nv_mad_u32_u24 v0, s13, v1, v0\n", perGroup);
    } else if (way == 1 && std::has_single_bit(perGroup)) {
      code = fmt::format("s_lshl_b32 s24, s13, {}\nv_or_b32 v0, s24, v0\n",
                         std::countr_zero(perGroup));
    }
    return code + (check == EachThread ? checkOf("v0") : "") +
           fmt::format("v_mul_lo_u32 v1, v0, {}\n", isInterleaved ? 1 : each);
  }

  std::string code() {
    std::string text = "s_buffer_load_dwordx8 s[16:23], s[8:11], 0\ns_waitcnt lgkmcnt(0)\n";
    text += below(4) == 0 ? "s_movk_i32 s16, 150\n" : "";
    text += numbering();
    const bool isOffset = below(2) == 0;
    for (u32 i = 0; i < each; ++i) {
      text += fmt::format("v_add_i32 v2, vcc, {}, v1\n", isInterleaved ? i * threads : i);
      text += check == EachElement ? "s_mov_b64 s[28:29], exec\n" : "";
      text += check >= EachElement ? checkOf("v2") : "";
      text += isOffset ? "v_add_i32 v3, vcc, s12, v2\n" : "v_mov_b32 v3, v2\n";
      if (!hasIndex) {
        text += fmt::format("v_mul_lo_u32 v2, v2, {0}\nv_mul_lo_u32 v3, v3, {0}\n", elementBytes);
      }
      text += data == Masked   ? "v_and_b32 v2, s17, v2\n"
              : data == Single ? "v_mov_b32 v2, 3\n"
                               : "";
      for (u32 word = 0; word < words && data < Copied; ++word) {
        text += data == Literal
                    ? fmt::format("v_mov_b32 v{}, {}\n", 8 + word, 0x1234567 * (word + 1))
                    : fmt::format("v_mov_b32 v{}, s{}\n", 8 + word, 18 + word);
      }
      text += data >= Copied ? instruction("load", "v2", 4) + "s_waitcnt vmcnt(0)\n" : "";
      text += instruction("store", "v3", 0);
      text += check == EachElement ? "s_or_b64 exec, exec, s[28:29]\n" : "";
    }
    return text + "end:\ns_endpgm\n";
  }

  u32 comparisonKind = below(3);
};

struct TransferCase : CaseBuilder {
  static constexpr u32 bytes = 49152;

  TransferCase(TransferShape& shape, std::string_view code)
      : CaseBuilder(compute(code, shape.threads)) {
    const auto noise = [&](u32 count) {
      Bytes made(count);
      std::ranges::generate(made, [&] { return static_cast<u8>(shape.random()); });
      return made;
    };
    for (u32 buffer = 0; buffer < 2; ++buffer) {
      // Only half is in the V#, so that it can be moved or lengthened.
      const u64 address = place(noise(2 * bytes));
      addUserData(with(bufferDescriptor(address, bytes, shape.hasIndex ? shape.elementBytes : 0),
                       {{Buffer::dataFormat, indexOf(shape.format)}})
                      .words);
    }
    constants =
        addBuffer(bytesOf(Words{1 + shape.below(400), 7, 0xdeadbeef, 2, 0x3f000000, 4, 0, 0}));
    addUserData(Words{shape.below(9)});
    dispatch = {1 + shape.below(3), 1, 1};
  }

  u32& sgpr(u32 index) { return registers.program(Stage::Compute).userData[index]; }
  void set(u32 buffer, gcn::DescriptorField field, u32 value) {
    u32& word = sgpr(4 * buffer + field.word);
    word = (word & ~field.bits.mask()) | field.bits.holding(value);
  }
  void setConstant(u32 index, u32 value) {
    memory.write(constants + 4 * index, std::as_bytes(std::span(&value, 1)));
  }

  u64 constants;
};

RegionMemory afterTransfer(RegionMemory memory, const gcnspv_transfer& transfer) {
  Bytes unit = memory.bytesAt(transfer.source.address, transfer.source.bytes);
  if (transfer.kind == GCNSPV_TRANSFER_FILL) {
    std::array value = std::to_array(transfer.value);
    if (transfer.data_format != 0) {
      value = gcn::interpreter::BufferFormat(transfer.data_format, transfer.number_format, 07654)
                  .pack(value, 4);
    }
    unit = bytesOf(value);
    unit.resize(transfer.value_bytes);
  }
  EXPECT_EQ(transfer.kind == GCNSPV_TRANSFER_COPY,
            transfer.kind != GCNSPV_TRANSFER_FILL && unit.size() == transfer.destination.bytes);
  Bytes all(transfer.destination.bytes);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = unit.at(i % unit.size());
  }
  memory.write(transfer.destination.address, std::as_bytes(std::span(all)));
  return memory;
}

/// Whether a transfer is claimed. If it is not what the interpreter does, the test fails.
bool claimsTransfer(const Case& guest, Host& host) {
  const gcnspv_work* work = nullptr;
  RegionMemory expected = guest.memory;
  if (errorOf([&] { work = &host.lookUp(); }).code != GCNSPV_SUCCESS ||
      !gcn::interpret(guest.registers, guest.dispatch, expected)) {
    return false;
  }
  const gcnspv_transfer transfer = api::findTransfer(*work->stages[0], guest.dispatch);
  if (transfer.kind == GCNSPV_TRANSFER_NONE) {
    return false;
  }
  const RegionMemory claimed = afterTransfer(guest.memory, transfer);
  for (const RegionMemory::Region& region : expected.regions()) {
    EXPECT_TRUE(claimed.bytesAt(region.address, region.bytes.size()) == region.bytes);
  }
  return true;
}

/// Of the descriptors, the constants or the dispatch.
void changeTransferState(TransferShape& shape, TransferCase& guest) {
  const u32 buffer = shape.below(2);
  const auto both = [&](gcn::DescriptorField field, u32 value) {
    guest.set(0, field, value);
    guest.set(1, field, value);
  };
  const u32 edge = std::array{0U, 1U, 5U, 0x7fffffffU, 0x80000000U, ~0U, ~40U}[shape.below(7)];
  // clang-format off
  switch (shape.below(13)) {
  case 0: guest.set(buffer, Buffer::records, shape.below(300)); break;
  case 1: guest.set(buffer, Buffer::stride, 4 * shape.below(6)); break;
  case 2: guest.sgpr(4 * buffer) += shape.below(9); break;
  case 3: guest.sgpr(4) = guest.sgpr(0) + 16 * shape.below(99); break;
  case 4: guest.set(buffer, Buffer::channelSources, shape.below(2) == 0 ? 07456 : 01054); break;
  case 5: guest.set(buffer, shape.below(2) == 0 ? Buffer::swizzleEnable : Buffer::addThreadId, 1); break;
  case 6: guest.set(buffer, Buffer::numberFormat, shape.below(8)); break;
  case 7: guest.setConstant(shape.below(2), edge); break;
  case 8: guest.sgpr(12) = edge; break;
  case 9: guest.dispatch[shape.below(3)] = shape.below(3); break;
  case 10: guest.set(buffer, Buffer::dataFormat, shape.below(15)); break;
  // clang-format on
  default:
    const auto format = static_cast<gcn::DataFormat>(1 + shape.below(14));
    both(Buffer::dataFormat, indexOf(format));
    both(Buffer::numberFormat, shape.below(8));
    both(Buffer::stride, gcn::formatInfoOf(format).bytes);
    both(Buffer::records, 2000);
  }
}

TEST(Transfers, CompilersShapesAreFoundAndHoldUnderAnyDescriptors) {
  u32 claimed = 0;
  u32 declined = 0;
  for (u32 seed = 0; seed < 80; ++seed) {
    TransferShape shape(seed);
    const std::string code = shape.code();
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, code));
    const TransferCase plain(shape, code);
    TransferCase guest = plain;
    Host host(guest);
    EXPECT_TRUE(claimsTransfer(guest, host));
    for (u32 round = 0; round < 4; ++round) {
      guest = plain;
      changeTransferState(shape, guest);
      ++(claimsTransfer(guest, host) ? claimed : declined);
    }
  }
  EXPECT_GT(claimed, 100);
  EXPECT_GT(declined, 40);
}

TEST(Transfers, NearMissesAreNeverClaimedWrongly) {
  const std::vector<std::pair<std::regex, std::string>> slips = {
      {std::regex("v_add_i32 v2, vcc, \\d+"), "v_add_i32 v2, vcc, 2"},
      {std::regex("v_add_i32"), "v_sub_i32"},
      {std::regex("v_add_i32"), "v_subrev_i32"},
      {std::regex("s13, \\d+"), "s13, 5"},
      {std::regex("v1, v0, \\d+"), "v1, v0, 2"},
      {std::regex("v_or_b32"), "v_xor_b32"},
      {std::regex("v_and_b32"), "v_or_b32"},
      {std::regex("gt_"), "lt_"},
      {std::regex("gt_"), "ge_"},
      {std::regex("_u32 vcc"), "_i32 vcc"},
      {std::regex("s16, v\\d"), "s16, v1"},
      {std::regex("s16, v"), "s18, v"},
      {std::regex("execz"), "execnz"},
      {std::regex("s_and_saveexec"), "s_andn2_saveexec"},
      {std::regex("s_or_b64 exec"), "s_xor_b64 exec"},
      {std::regex("v_cmpx.*"), ""},
      {std::regex("s_or_b64.*"), ""},
      {std::regex("t?buffer_store.*"), ""},
      {std::regex("\\bt?buffer_load.*"), ""},
      {std::regex("(idxen|offen)"), "$1 offset:4"},
      {std::regex("0 (idxen|offen)"), "4 $1"},
      {std::regex("idxen"), "offen"},
      {std::regex("s\\[0:3\\]"), "s[4:7]"},
      {std::regex("s\\[4:7\\]"), "s[0:3]"},
      {std::regex("v_mov_b32 v8, .*"), "v_mov_b32 v8, v0"},
      {std::regex("v_mov_b32 v8, .*"), "v_mov_b32 v8, s13"},
      {std::regex("v_mov_b32 v8, .*"), "v_mov_b32 v8, 9"},
      {std::regex("s_waitcnt vmcnt.*"), "v_not_b32 v8, v8"},
      {std::regex("s_waitcnt vmcnt.*"), "v_mov_b32 v9, v8"},
      {std::regex("s_endpgm"), "buffer_atomic_add v8, off, s[4:7], 0\ns_endpgm"},
      {std::regex("s_waitcnt lgkmcnt.*"), "s_mov_b32 exec_hi, 0"},
      {std::regex("s_waitcnt lgkmcnt.*"), "s_cmp_eq_u32 s13, 0\ns_cbranch_scc1 end"}};
  u32 declined = 0;
  for (u32 seed = 0; seed < 6 * slips.size(); ++seed) {
    const auto& [pattern, slip] = slips[seed % slips.size()];
    for (u32 attempt = 1000 * seed;; ++attempt) {
      TransferShape shape(attempt);
      std::string code = shape.code();
      const std::vector<std::smatch> places(std::sregex_iterator(code.begin(), code.end(), pattern),
                                            {});
      if (!places.empty()) {
        const std::smatch& place = places[shape.random() % places.size()];
        code.replace(place.position(), place.length(), place.format(slip));
        SCOPED_TRACE(code);
        const TransferCase guest(shape, code);
        Host host(guest);
        declined += u32{!claimsTransfer(guest, host)};
        break;
      }
    }
  }
  EXPECT_GT(declined, 3 * slips.size());
}

using TransfersOnDevice = VulkanHost;

TEST_F(TransfersOnDevice, AClearSaysWithWhatAndDoesSoAfterARestart) {
  CaseBuilder guest = CaseBuilder::compute(R"(
      s_buffer_load_dwordx2 s[10:11], s[4:7], 0
      s_lshl_b32 s8, s8, 6
      v_add_i32 v0, vcc, s8, v0
      s_waitcnt lgkmcnt(0)
      v_cmpx_gt_u32 vcc, s10, v0
      v_mov_b32 v1, s11
      buffer_store_format_x v1, v0, s[0:3], 0 idxen
      s_endpgm)");
  const u64 target = guest.addBuffer(Bytes(4096), 4);
  guest.addBuffer(bytesOf(Words{100, 0xfffc000f}));
  guest.dispatch = {3, 1, 1};
  Words cleared(100, 0xfffc000f);
  cleared.resize(1024);
  guest.expect.push_back({target, bytesOf(cleared)});
  const ScratchFolder folder;
  const std::string path = folder.path("game.cache");
  info.path = path.c_str();
  for (const u64 translations : {1, 0}) {
    start(guest);
    EXPECT_EQ(failureOf(guest), "");
    const gcnspv_bound_stage& stage = *request(guest).work->stages[0];
    ASSERT_NE(stage.shader->transfer, nullptr);
    EXPECT_EQ(stage.guest_buffers[stage.shader->transfer->destination].address, target);
    EXPECT_EQ(stage.shader->transfer->elements_per_workgroup, 64);
    const gcnspv_transfer transfer = api::findTransfer(stage, guest.dispatch);
    EXPECT_EQ(transfer.kind, GCNSPV_TRANSFER_FILL);
    EXPECT_EQ(transfer.destination.address, target);
    EXPECT_EQ(transfer.destination.bytes, 400);
    EXPECT_EQ(transfer.value[0], 0xfffc000f);
    EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), translations);
  }

  // A value that the GPU has yet to write is not known.
  const gcnspv_range constants = {request(guest).work->stages[0]->guest_buffers[0].address, 8};
  const gcnspv_device_loads loads = {sizeof loads, 0, &constants, 1};
  context->setDeviceLoads(&loads);
  EXPECT_EQ(request(guest).work->stages[0]->shader->transfer, nullptr);
  stop();
}

} // namespace
} // namespace gcnspv::test
