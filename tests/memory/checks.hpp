#pragma once

#include "emulator-hooks/translate.hpp"
#include "tests/support/case_builder.hpp"
#include "tests/support/device.hpp"

#include <gtest/gtest.h>

namespace gcnspv::test {

/// The same for the same seed.
Bytes randomBytes(std::size_t count, u32 seed);
std::vector<u32> randomWords(std::size_t count, u32 seed);

/// Gives a compute shader this much LDS.
void allocateLds(CaseBuilder& built, u32 bytes);
/// The code finds its thread's byte offset in v1 and leaves a result in v2, which is stored there.
CaseBuilder withLds(std::string_view code, u32 threads, u32 ldsBytes, u32 workgroups = 1);
/// Places descriptors, and adds their table's address to the user data.
void addTable(CaseBuilder& built, const std::vector<gcn::BufferDescriptor>& descriptors);
/// Adds a buffer of words without a stride, which must end up as `expected`.
void addOutput(CaseBuilder& built, const std::vector<u32>& expected);

/// One word for each of `count` threads.
std::vector<u32> perThread(u32 count, auto wordOf) {
  std::vector<u32> words;
  words.reserve(count);
  for (u32 thread = 0; thread < count; ++thread) {
    words.push_back(wordOf(thread));
  }
  return words;
}

TranslationOptions deviceOptions();
/// Empty if the case meets its expectations with these options.
std::string failureWith(const Case& testCase, const TranslationOptions& options);
/// Empty if the device leaves all memory as the interpreter does, and that changes some.
std::string differenceFromInterpreter(Case testCase,
                                      const TranslationOptions& options = deviceOptions());

/// Throws a Failure.
Translation translated(const Case& testCase, const TranslationOptions& options = {});
/// Empty if it translates.
std::string refusalOf(const Case& testCase, const TranslationOptions& options = {});

} // namespace gcnspv::test
