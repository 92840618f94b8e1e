#include "tests/memory/checks.hpp"

#include "emulator-hooks/cases/interpreter_backend.hpp"

#include <algorithm>
#include <random>

namespace gcnspv::test {

Bytes randomBytes(std::size_t count, u32 seed) {
  Bytes bytes = bytesOf(randomWords(count / 4 + 1, seed));
  bytes.resize(count);
  return bytes;
}

std::vector<u32> randomWords(std::size_t count, u32 seed) {
  std::vector<u32> words(count);
  std::ranges::generate(words, std::mt19937(seed));
  return words;
}

void allocateLds(CaseBuilder& built, u32 bytes) {
  built.registers.program(gcn::Stage::Compute).rsrc2 |=
      gcn::rsrc2::computeLdsSize.holding(divideRoundingUp(bytes, gcn::rsrc2::ldsGranuleBytes));
}

CaseBuilder withLds(std::string_view code, u32 threads, u32 ldsBytes, u32 workgroups) {
  CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
      s_mov_b32 m0, -1
      v_lshlrev_b32 v1, 2, v0
      {}
      s_mul_i32 s4, s4, {}
      buffer_store_dword v2, v1, s[0:3], s4 offen
      s_endpgm)",
                                                       code, 4 * threads),
                                           threads);
  built.dispatch[0] = workgroups;
  allocateLds(built, ldsBytes);
  return built;
}

void addTable(CaseBuilder& built, const std::vector<gcn::BufferDescriptor>& descriptors) {
  const u64 table = built.place(bytesOf(descriptors));
  built.addUserData(std::array{static_cast<u32>(table), static_cast<u32>(table >> 32)});
}

void addOutput(CaseBuilder& built, const std::vector<u32>& expected) {
  built.expect.push_back({built.addBuffer(Bytes(4 * expected.size(), 0xcd)), bytesOf(expected)});
}

TranslationOptions deviceOptions() {
  return sharedExecutor().translationOptions();
}

std::string failureWith(const Case& testCase, const TranslationOptions& options) {
  return judge(testCase, sharedExecutor().run(testCase, options)).why;
}

std::string differenceFromInterpreter(Case testCase, const TranslationOptions& options) {
  const RegionMemory expected = orThrow(InterpreterBackend().run(testCase));
  if (expected.regions() == testCase.memory.regions()) {
    return "the shader changes nothing";
  }
  for (const RegionMemory::Region& region : expected.regions()) {
    testCase.expect.push_back({region.address, region.bytes});
  }
  return failureWith(testCase, options);
}

Translation translated(const Case& testCase, const TranslationOptions& options) {
  return orThrow(translate(testCase.shader(testCase.stages().back()), options));
}

std::string refusalOf(const Case& testCase, const TranslationOptions& options) {
  const auto result = translate(testCase.shader(testCase.stages().back()), options);
  return result ? "" : result.error().message;
}

} // namespace gcnspv::test
