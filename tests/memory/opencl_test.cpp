#include "tests/memory/checks.hpp"
#include "tests/support/process.hpp"

#include <cstring>
#include <sstream>

namespace gcnspv::test {
namespace {

constexpr u32 groupSize = 128;
constexpr u32 workgroups = 2;
constexpr u32 count = groupSize * workgroups;
const std::vector<u32> input = randomWords(count, 5);

std::string compile(std::string_view name) {
  const Finished clang =
      runProgram({GCNSPV_CLANG, "-target", "amdgcn--", "-mcpu=bonaire", "-O2", "-nogpulib",
                  "-cl-std=CL1.2", "-Xclang", "-mlink-builtin-bitcode", "-Xclang", GCNSPV_LIBCLC,
                  "-S", "-o", "-", fmt::format("{}/{}.cl", GCNSPV_KERNELS, name)});
  EXPECT_EQ(clang.status, 0) << clang.err;
  return clang.out;
}

/// Does a loader's job: puts the constants behind the code and fills in the relocations.
std::string linked(std::string assembly) {
  constexpr std::pair<std::string_view, std::string_view> edits[] = {
      {".section\t.rodata", ".text ;"}, {".amd_amdgpu_isa", ";"},
      {"@rel32@lo+4", " - ."},          {"primes@rel32@hi+12", "0"},
      {"SCRATCH_RSRC_DWORD0", "0"},     {"SCRATCH_RSRC_DWORD1", "0x80000000"}};
  for (const auto& [from, to] : edits) {
    for (auto at = assembly.find(from); at != std::string::npos; at = assembly.find(from, at)) {
      assembly.replace(at, from.size(), to);
    }
  }
  return assembly;
}

/// The listing starts with pairs of a register's address and its value.
u32 registerIn(const std::string& assembly, u32 address) {
  std::istringstream text(assembly.substr(assembly.find(fmt::format(".long\t{}\n", address))));
  std::string directive;
  u32 value = 0;
  text >> directive >> value >> directive >> value;
  return value;
}

void expectKernelGives(std::string_view name, const std::vector<u32>& expected,
                       std::string_view mustUse) {
  const std::string assembly = compile(name);
  ASSERT_NE(assembly.find(mustUse), std::string::npos) << "clang no longer emits " << mustUse;
  CaseBuilder built = CaseBuilder::compute(linked(assembly), groupSize);
  built.dispatch[0] = workgroups;
  const u64 in = built.place(bytesOf(input));
  const u64 out = built.place(Bytes(4 * expected.size()));
  built.expect.push_back({out, bytesOf(expected)});

  // The counts of groups, of threads and of threads in a group; the arguments; and the offsets.
  const auto low = [](u64 address) { return static_cast<u32>(address); };
  const u64 arguments = built.place(
      bytesOf(std::array<u32, 17>{workgroups, 1, 1, count, 1, 1, groupSize, 1, 1, low(in),
                                  low(in >> 32), low(out), low(out >> 32), 1}));
  gcn::ProgramRegisters& program = built.registers.program(gcn::Stage::Compute);
  program.userData = {low(arguments), low(arguments >> 32)};
  program.rsrc1 = registerIn(assembly, 0xb848);
  program.rsrc2 = registerIn(assembly, 0xb84c);
  built.registers.computeTmpringSize = registerIn(assembly, 0xb860) | 4;
  EXPECT_EQ(failureOnDevice(built), "");
}

TEST(OpenCl, NeighboursStoreBytesAndShortsFromATable) {
  constexpr u8 primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
  const Bytes inputBytes = bytesOf(input);
  Bytes bytes(3 * count);
  for (u32 i = 0; i < count; ++i) {
    bytes[i] = primes[input[i] & 15];
    bytes[count + 2 * i] = inputBytes[i];
    bytes[count + 2 * i + 1] = inputBytes[i] < 128 ? 0 : 0xff;
  }
  std::vector<u32> expected(bytes.size() / 4);
  std::memcpy(expected.data(), bytes.data(), bytes.size());
  expectKernelGives("neighbours", expected, "s_getpc_b64");
}

TEST(OpenCl, ALargeArrayLivesInScratch) {
  const auto result = [](u32 i) {
    std::vector<u32> tally = perThread(80, [&](u32 k) { return k * i; });
    for (u32 k = 0; k < 4; ++k) {
      tally[(input[i] >> 8 * k) % 80] += input[i];
    }
    return tally[input[i] % 80] ^ tally[i % 80];
  };
  expectKernelGives("scratch", perThread(count, result), "SCRATCH_RSRC_DWORD0");
}

TEST(OpenCl, AHistogramUsesLocalAndGlobalAtomics) {
  std::vector<u32> counts(16);
  for (const u32 value : input) {
    ++counts[value & 15];
  }
  expectKernelGives("histogram", counts, "buffer_atomic_add");
}

TEST(OpenCl, PointersAreChasedInADivergentLoop) {
  const auto result = [](u32 i) {
    u32 value = input[i];
    for (u32 steps = value & 7; steps > 0; --steps) {
      value += input[count - 1 - value % 256];
    }
    return value;
  };
  expectKernelGives("chase", perThread(count, result), "addr64");
}

} // namespace
} // namespace gcnspv::test
