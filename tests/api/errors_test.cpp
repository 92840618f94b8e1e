#include "tests/api/checks.hpp"

namespace gcnspv::test {
namespace {

TEST(Errors, NameTheAddressAndInstructionAndSpoilNothing) {
  CaseBuilder built = CaseBuilder::compute("s_nop 0\n s_setpc_b64 s[0:1]");
  const u64 entry = built.shader(Stage::Compute).entry();
  Host host(built);
  const gcnspv_error error = errorOf([&] { host.lookUp(); });
  EXPECT_EQ(error.code, GCNSPV_ERROR_UNSUPPORTED);
  EXPECT_EQ(error.has_address, 1);
  EXPECT_EQ(error.address, entry + 4);
  EXPECT_STREQ(error.instruction, "s_setpc_b64 s[0:1]");

  built = SampleDispatch();
  host.translator.invalidate(entry, 256);
  EXPECT_EQ(host.shader()->buffer_count, 2);
}

TEST(Errors, ComeOfMemoryThatCannotBeRead) {
  SampleDraw draw;
  Host host(draw);
  host.lookUp();
  gcn::ProgramRegisters& pixel = draw.registers.program(Stage::Pixel);
  pixel.userData[0] += 16;
  expectError([&] { host.lookUp(); }, GCNSPV_ERROR_BAD_INPUT,
              "outside mapped memory (pixel shader)");
  pixel.userData[0] -= 16;
  pixel.pgmLo = 1;
  expectError([&] { host.lookUp(); }, GCNSPV_ERROR_BAD_INPUT, "0x100 is outside mapped memory");
}

TEST(Errors, OfACallbackDoNotCrossTheApi) {
  const SampleDispatch dispatch;
  gcnspv_translator_info info = translatorInfoFor(dispatch);
  info.read_memory = [](void*, u64, void*, std::size_t) -> std::size_t {
    throw std::runtime_error(std::string(1022, 'x') + "é and more");
  };
  Host host(dispatch, info);
  const gcnspv_work* work = nullptr;
  gcnspv_error error;
  EXPECT_EQ(gcnspv_lookup(host.context.get(), 0, &work, &error), GCNSPV_ERROR_INTERNAL);
  EXPECT_EQ(error.message, std::string(1022, 'x'));
  EXPECT_EQ(gcnspv_lookup(host.context.get(), 0, &work, nullptr), GCNSPV_ERROR_INTERNAL);
}

TEST(Errors, NameTheArgumentAtFault) {
  const SampleDispatch dispatch;
  const auto expectRefusal = [&](auto spoil, std::string_view part) {
    gcnspv_translator_info info = translatorInfoFor(dispatch);
    gcnspv_profile profile = *info.profile;
    info.profile = &profile;
    spoil(info, profile);
    expectError([&] { const api::Translator translator(info); }, GCNSPV_ERROR_BAD_INPUT, part);
  };
  expectRefusal([](auto& info, auto&) { info.size = 0; }, "set it to the struct's sizeof");
  expectRefusal([](auto&, auto& profile) { profile.size = sizeof(void*); }, "the struct's sizeof");
  expectRefusal([](auto& info, auto&) { info.size -= alignof(void*) / 2; }, "the struct's sizeof");
  expectRefusal([](auto& info, auto&) { info.read_memory = nullptr; }, "`read_memory` is null");
  expectRefusal([](auto& info, auto&) { info.profile = nullptr; }, "`profile` is null");
  expectRefusal([](auto& info, auto&) { info.layout_count = 1; }, "`layouts` is null");
  expectRefusal([](auto&, auto& profile) { profile.subgroup_size = 0; }, "subgroup_size is 0");
  expectRefusal([](auto&, auto& profile) { profile.buffer_alignment = 48; }, "buffer_alignment");

  const gcnspv_work* work = nullptr;
  EXPECT_EQ(gcnspv_lookup(nullptr, 0, &work, nullptr), GCNSPV_ERROR_BAD_INPUT);
  Host host(dispatch);
  expectError([&] { host.context.lookupStage(GCNSPV_STAGE_GEOMETRY); }, GCNSPV_ERROR_BAD_INPUT,
              "does not enable this stage");
}

TEST(Errors, ComeOfFlagsAndEnumsThatThisReleaseDoesNotKnow) {
  const SampleDispatch dispatch;
  Host host(dispatch);
  host.lookUp();
  expectError([&] { host.lookUp(0x400); }, GCNSPV_ERROR_UNSUPPORTED, "the lookup's flags 0x400");
  expectError([&] { host.context.lookupStage(GCNSPV_STAGE_COMPUTE, 0x802); },
              GCNSPV_ERROR_UNSUPPORTED, "the lookup's flags 0x800");
  // Braces compile only for an enum that can hold any value.
  expectError([&] { host.context.lookupStage(gcnspv_stage{-1}); }, GCNSPV_ERROR_BAD_INPUT,
              "is no stage");
  EXPECT_EQ(host.translator.count(gcnspv_counter{256}), 0);
}

TEST(SizedStructs, MayBeOfAnEarlierOrALaterRelease) {
  const SampleDispatch dispatch;
  struct Later {
    gcnspv_translator_info info;
    u64 added;
  } later = {translatorInfoFor(dispatch), 0};
  later.info.size = sizeof later;
  EXPECT_EQ(Host(dispatch, later.info).shader()->buffer_count, 2);
  later.added = 1;
  expectError([&] { const api::Translator translator(later.info); }, GCNSPV_ERROR_UNSUPPORTED,
              "a later release");

  later.info.size = offsetof(gcnspv_translator_info, dump);
  later.info.dump = [](void*, const gcnspv_shader*, const u32*, std::size_t) { ADD_FAILURE(); };
  EXPECT_EQ(Host(dispatch, later.info).shader()->buffer_count, 2);
}

} // namespace
} // namespace gcnspv::test
