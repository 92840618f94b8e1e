#include "tests/memory/checks.hpp"

namespace gcnspv::test {
namespace {

constexpr u32 bufferBytes = 1024;

/// Offsets or indices at the ends of a buffer, and where sums and products wrap round.
std::vector<u32> edges(u32 end, u32 step) {
  const u32 centres[] = {0,          end,        0x10000000, 0x20000000,
                         0x40000000, 0x80000000, 0xfffe0000, 0xfffffe00};
  return perThread(128,
                   [&](u32 thread) { return centres[thread / 16] + (thread % 16 - 8) * step; });
}

/// v1 holds one of `places`, s[8:11] describes the buffer, and v[4:7] are stored for each thread.
CaseBuilder probing(std::string_view access, const std::vector<u32>& places, u32 stride, u32 bytes,
                    u32 misalignment) {
  const auto threads = static_cast<u32>(places.size());
  CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
      buffer_load_dword v1, v0, s[0:3], 0 idxen
      .irp n, 4, 5, 6, 7
      v_mov_b32 v\n, 0x1234567 * \n
      .endr
      s_waitcnt vmcnt(0)
      {}
      s_waitcnt vmcnt(0)
      buffer_store_dwordx4 v[4:7], v0, s[4:7], 0 idxen
      s_endpgm)",
                                                       access),
                                           threads);
  built.addBuffer(bytesOf(places), 4);
  built.addBuffer(Bytes(std::size_t{16} * threads, 0xcd), 16);
  // Memory goes on past the buffer, so that a stray access shows.
  const u64 address = built.place(randomBytes(std::size_t{2} * bufferBytes, 5)) + 256;
  built.addUserData(bufferDescriptor(address + misalignment, bytes, stride).words);
  return built;
}

/// A device that binds at any word is stood in for by bases that this one can bind at too.
void expectInterpretersAnswer(std::string_view access, const std::vector<u32>& places, u32 stride) {
  for (const u32 alignment : {4U, deviceOptions().device.bufferAlignment}) {
    TranslationOptions options = deviceOptions();
    options.device.bufferAlignment = alignment;
    options.device.nullDescriptor &= alignment == 4;
    const u32 misalignment = alignment == 4 ? 2 : 6;
    for (const u32 bytes : {bufferBytes, 0U}) {
      EXPECT_EQ(
          differenceFromInterpreter(probing(access, places, stride, bytes, misalignment), options),
          "")
          << access << "\nof " << bytes << " bytes, bound at multiples of " << alignment;
    }
  }
}

TEST(RangeChecks, OfWordsAtAnOffsetAreTheHardwares) {
  // Each thread stores the same words as any other that comes to the same place.
  for (const char* access : {R"(v_and_b32 v1, -4, v1
                                buffer_load_dword v4, v1, s[8:11], 0 offen
                                buffer_load_dword v5, v1, s[8:11], 0 offen offset:12
                                buffer_load_dwordx2 v[6:7], v1, s[8:11], 0 offen offset:4)",
                             R"(v_and_b32 v1, -16, v1
                                buffer_load_dwordx4 v[4:7], v1, s[8:11], 0 offen offset:16)",
                             R"(v_and_b32 v1, -4, v1
                                buffer_store_dword v4, v1, s[8:11], 0 offen offset:20)",
                             R"(v_and_b32 v1, -4, v1
                                v_cmpx_ne_u32 vcc, 8, v1
                                buffer_store_dword v4, v1, s[8:11], 0 offen offset:12
                                buffer_store_dword v4, v1, s[8:11], 0 offen offset:24)",
                             R"(v_and_b32 v1, 0xff, v1
                                s_mov_b32 s12, -16
                                s_or_b32 s12, s12, s9
                                buffer_load_ubyte v4, v1, s[8:11], s12 offen
                                buffer_load_ubyte v5, v1, s[8:11], s9 offen)",
                             R"(v_and_b32 v1, -4, v1
                                buffer_store_dword v4, v1, s[8:11], 0 offen
                                buffer_load_dword v5, v1, s[8:11], 0 offen)",
                             R"(buffer_store_dword v4, off, s[8:11], 0 offset:2048
                                s_movk_i32 s12, 2048
                                s_buffer_load_dword s12, s[8:11], s12
                                v_mov_b32 v5, s12)",
                             R"(v_and_b32 v1, -8, v1
                                v_cmpx_ne_u32 vcc, 8, v1
                                buffer_store_dwordx2 v[4:5], v1, s[8:11], 0 offen offset:8)"}) {
    expectInterpretersAnswer(access, edges(bufferBytes, 4), 0);
  }
}

TEST(RangeChecks, OfFieldsInRecordsAreTheHardwares) {
  for (const char* access :
       {"buffer_load_dwordx4 v[4:7], v1, s[8:11], 0 idxen",
        "buffer_load_dwordx2 v[4:5], v1, s[8:11], 0 idxen offset:12",
        "tbuffer_load_format_xy v[4:5], v1, s[8:11], dfmt:11, nfmt:4, 0 idxen offset:8",
        "buffer_store_dwordx2 v[4:5], v1, s[8:11], 0 idxen offset:8",
        "buffer_store_dword v4, v1, s[8:11], 0 idxen\n buffer_load_dword v5, v1, s[8:11], 0 idxen",
        R"(buffer_load_ubyte v8, v1, s[8:11], 0 idxen offset:13
           buffer_store_dwordx2 v[4:5], v1, s[8:11], 0 idxen
           buffer_load_dwordx2 v[6:7], v1, s[8:11], 0 idxen
           v_mov_b32 v4, v8)",
        R"(buffer_load_ubyte v8, v1, s[8:11], 0 idxen offset:13
           buffer_store_dword v4, v1, s[8:11], 0 idxen
           tbuffer_load_format_x v6, v1, s[8:11], dfmt:4, nfmt:4, 0 idxen
           v_mov_b32 v4, v8)",
        "v_add_i32 v1, vcc, 5, v1\n buffer_load_dwordx2 v[4:5], v1, s[8:11], 0 idxen offset:8",
        "v_add_i32 v1, vcc, 4095, v1\n buffer_load_dword v4, v1, s[8:11], 0 idxen offset:12",
        R"(v_add_i32 v1, vcc, 7, v1
           v_cmpx_ne_u32 vcc, 3, v1
           buffer_store_dwordx4 v[4:7], v1, s[8:11], 0 idxen)",
        "v_cmpx_ne_u32 vcc, 3, v1\n buffer_store_dword v4, v1, s[8:11], 0 idxen offset:12",
        "v_cmpx_ne_u32 vcc, 3, v1\n buffer_store_byte v4, v1, s[8:11], 0 idxen offset:5",
        "v_cmpx_ne_u32 vcc, 3, v1\n buffer_atomic_add v4, v1, s[8:11], 0 idxen offset:4 glc"}) {
    expectInterpretersAnswer(access, edges(bufferBytes / 16, 1), 16);
  }
}

} // namespace
} // namespace gcnspv::test
