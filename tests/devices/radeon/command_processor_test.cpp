#include "examples/emulator/pm4/command_processor.hpp"

#include "ir/error.hpp"
#include "tests/devices/radeon/gpu/address_space.hpp"
#include "tests/devices/radeon/gpu/interpreter_engine.hpp"
#include "tests/support/assembler.hpp"

#include <gtest/gtest.h>

namespace gcnspv::radeon {
namespace {

using Words = std::vector<u32>;

constexpr u32 commands = 0x1000;
constexpr u32 code = 0x2000;
constexpr u32 data = 0x3000;
constexpr u32 unmapped = 0x4000;

Words packet(u32 opcode, Words body) {
  body.insert(body.begin(), 0xc0000000 | static_cast<u32>(body.size() - 1) << 16 | opcode << 8);
  return body;
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class SoftwareRadeon : public testing::Test {
protected:
  SoftwareRadeon() {
    for (const u32 address : {commands, code, data}) {
      const auto page = std::make_shared<std::array<std::byte, 0x1000>>();
      memory.map(address, page->size(), {page, page->data()});
    }
  }

  void place(u64 address, std::span<const u32> words) {
    memory.write(address, std::as_bytes(words));
  }

  /// Why they could not be executed, or nothing.
  std::string submit(const Words& packets) {
    place(commands, packets);
    InterpreterEngine engine(memory);
    const auto done = guarded([&] {
      pm4::CommandProcessor(engine).runBuffer(commands, static_cast<u32>(packets.size()));
    });
    return done ? "" : done.error().message;
  }

  /// Sets up one thread, with a V# of `address` in s[0:3] and the workgroup's X in s4.
  Words shader(std::string_view assembly, u32 address = data) {
    place(code, test::assemble(assembly));
    return packet(0x76, {0x207, 1, 1, 1}) + packet(0x76, {0x20c, code >> 8, 0}) +
           packet(0x76, {0x212, 0, 4 << 1 | 1 << 7}) +
           packet(0x76, {0x240, address, 0, 64, 0x24fac});
  }

  Words firstWords() const {
    Words words(4);
    EXPECT_TRUE(memory.readWords(data, words));
    return words;
  }

  AddressSpace memory;
};

constexpr std::string_view storesWorkgroup = R"(
    v_mov_b32 v1, s4
    v_lshlrev_b32 v0, 2, v1
    buffer_store_dword v1, v0, s[0:3], 0 offen
    s_endpgm)";

TEST_F(SoftwareRadeon, RunsWorkgroupsFromTheirStartToTheirEnd) {
  const Words setUp = shader(storesWorkgroup) + packet(0x76, {0x204, 2, 0, 0});
  EXPECT_EQ(submit(setUp + packet(0x15, {3, 1, 1, 1})), "");
  EXPECT_EQ(firstWords(), (Words{0, 0, 2, 0}));
  constexpr u32 startsAtZero = 4;
  EXPECT_EQ(submit(setUp + packet(0x15, {2, 1, 1, 1 | startsAtZero})), "");
  EXPECT_EQ(firstWords(), (Words{0, 1, 2, 0}));
}

TEST_F(SoftwareRadeon, EndsAnAxisWithAPartialWorkgroup) {
  constexpr std::string_view marksThreads = R"(
      v_mad_u32_u24 v1, s4, 2, v0
      v_lshlrev_b32 v0, 2, v1
      v_add_i32 v1, vcc, 1, v1
      buffer_store_dword v1, v0, s[0:3], 0 offen
      s_endpgm)";
  const Words setUp = shader(marksThreads) + packet(0x76, {0x207, 1 << 16 | 2});
  EXPECT_EQ(submit(setUp + packet(0x15, {2, 1, 1, 3})), "");
  EXPECT_EQ(firstWords(), (Words{1, 2, 3, 0}));
  EXPECT_EQ(submit(setUp + packet(0x15, {2, 1, 1, 1})), "");
  EXPECT_EQ(firstWords(), (Words{1, 2, 3, 4}));
}

TEST_F(SoftwareRadeon, ReadsTheCountsOfAnIndirectDispatch) {
  place(data + 0x110, Words{3, 1, 1});
  EXPECT_EQ(
      submit(shader(storesWorkgroup) + packet(0x11, {1, data + 0x100, 0}) + packet(0x16, {16, 1})),
      "");
  EXPECT_EQ(firstWords(), (Words{0, 1, 2, 0}));
}

TEST_F(SoftwareRadeon, FillsCopiesAndWritesThroughAnIndirectBuffer) {
  const Words fill = packet(0x50, {2 << 29, 7, 0, data, 0, 4});
  place(code, fill);
  EXPECT_EQ(submit(packet(0x3f, {code, 0, static_cast<u32>(fill.size())}) +
                   packet(0x50, {0, data, 0, data + 4, 0, 4}) +
                   packet(0x37, {5 << 8, data + 8, 0, 8}) +
                   packet(0x47, {0, data + 12, 1 << 29, 9, 10})),
            "");
  EXPECT_EQ(firstWords(), (Words{7, 7, 8, 9}));
}

TEST_F(SoftwareRadeon, RefusesWhatItDoesNotModel) {
  const auto expectRefusal = [&](const Words& packets, std::string_view part) {
    const std::string why = submit(packets);
    EXPECT_NE(why.find(part), std::string::npos) << '"' << why << "\" lacks " << part;
  };
  const Words dispatch = packet(0x15, {1, 1, 1, 1});
  expectRefusal(packet(0x2d, {3, 2}), "a draw");
  expectRefusal(packet(0x1e, {0, 1}), "packet 0x1e"); // An atomic.
  expectRefusal({0, 0}, "type 0");
  expectRefusal(packet(0x15, {1, 1}), "needs 4");
  expectRefusal({dispatch[0], 1}, "needs 4");
  expectRefusal(packet(0x50, {1 << 20, 0, 0, 0, 0, 4}), "DMA");
  expectRefusal(packet(0x37, {0, 0x2e04, 0, 1}), "WRITE_DATA");
  expectRefusal(packet(0x3c, {0x13, data, 0, 1, ~0U, 4}), "a wait for another queue");
  expectRefusal(packet(0x3f, {commands, 0, 4}), "without end");
  expectRefusal(shader("image_load v0, v0, s[0:7] dmask:1\ns_endpgm") + dispatch, "no images");
  expectRefusal(shader(storesWorkgroup, unmapped) + dispatch, "page fault at 0x4000");
  expectRefusal(packet(0x37, {5 << 8, unmapped - 4, 0, 1, 2}), "unmapped");
}

} // namespace
} // namespace gcnspv::radeon
