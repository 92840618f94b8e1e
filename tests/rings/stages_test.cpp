#include "cli/conformance/groups/groups.hpp"
#include "emulator-hooks/cases/case_file.hpp"
#include "gcn/dumps/shader_file.hpp"
#include "spv/tools/spirv_tools.hpp"
#include "tests/api/checks.hpp"
#include "tests/rings/small_draws.hpp"
#include "tests/support/assembler.hpp"
#include "tests/support/device.hpp"
#include "tests/support/process.hpp"

#include <gcnspv/vulkan.hpp>

namespace gcnspv::test {
namespace {

using gcn::ProgramSlot;

constexpr std::array hardwareStageNames = {"compute",     "vertex",     "pixel", "geometry",
                                           "export (ES)", "local (LS)", "hull",  "geometry copy",
                                           "domain",      "domain (ES)"};

TEST(LinkedStages, AreTranslatedAgainJustWhenWhatTheyRestOnChanges) {
  SmallDraw patch = SmallDraw::patch(2, 2, 2, "", 4);
  Host host(patch);
  const auto hull = [&] { return host.lookUp().stages[1]->shader; };
  const gcnspv_shader* first = hull();
  EXPECT_EQ(first->stage, GCNSPV_STAGE_HULL);
  EXPECT_EQ(first->patch_control_points, 2);
  for (u32 draw = 0; draw < 100; ++draw) {
    patch.registers.program(ProgramSlot::Hs).userData[0] += 256;
    patch.registers.program(ProgramSlot::Vs).userData[0] += 256;
    ASSERT_EQ(hull(), first);
  }
  EXPECT_EQ(host.translated(), 3);
  patch.registers.program(ProgramSlot::Ls).userData[0] = 16;
  EXPECT_NE(spirvOf(*hull()), spirvOf(*first));

  SmallDraw points = emittingOnce();
  Host other(points);
  const Words before = spirvOf(*other.lookUp().stages[1]->shader);
  const u64 copy = points.registers.program(ProgramSlot::Vs).codeAddress();
  points.memory.write(copy + 4,
                      std::as_bytes(std::span<const u32>(assemble("v_mov_b32 v1, 0x1234"))));
  EXPECT_NE(spirvOf(*other.lookUp().stages[1]->shader), before);
}

// Or one stage could be translated anew, and come to other slots than the one that it meets.
TEST(LinkedStages, AreTranslatedAgainWhenALargeNumberInAnAddressBecomesSmall) {
  SmallDraw patch = SmallDraw::patch(1, 1, 1, "v_mov_b32 v6, s4\n ds_write_b32 v6, v6", 4, 1 << 24);
  Host host(patch);
  const auto domainWith = [&](u32 number) {
    patch.registers.program(ProgramSlot::Hs).userData[4] = number;
    return host.lookUp().stages[2]->shader;
  };
  const gcnspv_shader* first = domainWith(1 << 24);
  EXPECT_EQ(domainWith(1 << 25), first);
  EXPECT_NE(domainWith(4), first);
}

TEST(LinkedStages, ReplayFromACapture) {
  for (const SmallDraw& guest : {SmallDraw::patch(1, 1, 1, countedLoop, 4, 3), emittingOnce()}) {
    Host host(guest);
    loadRegisters(host.context, guest.registers);
    const auto state = api::sized<gcnspv_vk_graphics_state>();
    api::Capture capture(host.context, {.size = sizeof(gcnspv_vk_capture_info),
                                        .state = &state,
                                        .vertex_count = guest.draw->vertices,
                                        .width = 1,
                                        .height = 1});
    const Words expected = guest.run();
    capture.expectMemory(guest.results, std::as_bytes(std::span(expected)));
    EXPECT_NE(expected, Words(expected.size()));
    EXPECT_EQ(failureOnDevice(orThrow(parseCase(capture.text()))), "");
  }
}

TEST(LinkedStages, AreRebuiltFromACacheFile) {
  const ScratchFolder folder;
  const SmallDraw patch = SmallDraw::patch(1, 1, 1, countedLoop, 4, 3);
  const std::string path =
      folder.write("patch.case.json", formatCase([&] {
                     Case expecting = patch;
                     expecting.expect.push_back({patch.results, bytesOf(Words{100, 0, 4, 8})});
                     return expecting;
                   }()));
  SmallDraw points = emittingOnce();
  points.expect.push_back({points.results, bytesOf(Words{5, 6})});
  const std::string cache = folder.path("cache");
  EXPECT_EQ(runProgram({GCNSPV_PROGRAM, "run", path,
                        folder.write("points.case.json", formatCase(points)), "--cache", cache})
                .status,
            0);
  const Finished warmed = runProgram({GCNSPV_PROGRAM, "cache", "warm", cache});
  EXPECT_TRUE(warmed.out.ends_with("5 shaders (0 translated anew), 2 pipelines, 0 passed over\n"))
      << warmed.out << warmed.err;
}

TEST(LinkedStages, RunTheSameWithLongerCode) {
  const ScratchFolder folder;
  for (const std::string& text :
       {formatCase(emittingOnce()), formatCase(SmallDraw::patch(2, 2, 2, "", 4))}) {
    const std::string path = folder.write("a.case.json", text);
    ASSERT_EQ(runProgram({GCNSPV_PROGRAM, "run", path, "--record"}).status, 0);
    const auto runWith = [&](const std::string& listing) {
      return runProgram({GCNSPV_PROGRAM, "run", path, "--replace", folder.write("a.s", listing)})
          .out;
    };
    std::string listing = runProgram({GCNSPV_PROGRAM, "disasm", path}).out;
    for (std::size_t at = 0; (at = listing.find("_shader:", at)) != std::string::npos;) {
      at += 8;
      // A word that is no instruction shows that the new code is what runs.
      EXPECT_NE(runWith(std::string(listing).insert(at, " .long -1")).find("a.s:"),
                std::string::npos)
          << listing.substr(0, at);
      listing.insert(at, " s_nop 0");
    }
    EXPECT_EQ(runWith(listing), "PASS a\n1 passed, 0 failed\n");
  }
}

TEST(LinkedStages, AreListedAndTranslatedFromACase) {
  const ScratchFolder folder;
  const std::string points = folder.write("points.case.json", formatCase(emittingOnce()));
  const std::string patch =
      folder.write("patch.case.json", formatCase(SmallDraw::patch(2, 2, 2, "", 4)));
  EXPECT_NE(runProgram({GCNSPV_PROGRAM, "disasm", points}).out.find("exp pos0 v1"),
            std::string::npos);
  EXPECT_EQ(
      runProgram({GCNSPV_PROGRAM, "translate", points, patch, "-o", folder.path("out")}).status, 0);
  EXPECT_EQ(
      folder.list("out"),
      (std::vector<std::string>{"patch.json", "patch.tesc.spv", "patch.tese.spv", "patch.vert.spv",
                                "points.geom.spv", "points.json", "points.vert.spv"}));
  EXPECT_NE(folder.read("out/patch.json").find("patchControlPoints"), std::string::npos);
}

TEST(LoneStages, OfEveryConformanceSceneConvertToValidModules) {
  using enum gcn::HardwareStage;
  conformance::Suite suite;
  conformance::addGeometryAndTessellation(suite);
  ASSERT_GE(suite.scenes.size(), 30);
  for (const conformance::Scene& scene : suite.scenes) {
    const Case& guest = scene.subject;
    for (const auto& [slot, stage] : {std::pair{ProgramSlot::Ls, Local},
                                      {ProgramSlot::Hs, Hull},
                                      {ProgramSlot::Es, Export},
                                      {ProgramSlot::Gs, Geometry},
                                      {ProgramSlot::Vs, Vertex}}) {
      const u64 address = guest.registers.program(slot).codeAddress();
      if (address == 0) {
        continue;
      }
      const Bytes code = guest.memory.bytesAt(address, guest.memory.mappedBytes(address, 1 << 16));
      const Result<void> valid = guarded([&, told = stage] {
        const gcn::ShaderFile file =
            orThrow(gcn::readShaderFile(std::as_bytes(std::span(code)), {.stage = told}));
        orThrow(spv::validate(orThrow(translate(file.shader(), {})).spirv));
      });
      EXPECT_TRUE(valid) << scene.name << ", " << hardwareStageNames[indexOf(stage)] << ": "
                         << valid.error().describe();
    }
  }
}

} // namespace
} // namespace gcnspv::test
