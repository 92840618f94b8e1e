#include "tests/graphics/scene.hpp"

namespace gcnspv::test {
namespace {

using namespace gcn::shader_control;
using enum gcn::PixelInput;

constexpr u32 allChannels = indexOf(gcn::ExportFormat::Abgr32);

u32 blendControl(u32 sourceFactor, u32 targetFactor) {
  using namespace gcn::blend_control;
  return enable.mask() | colorFactors[0].holding(sourceFactor) |
         colorFactors[1].holding(targetFactor);
}

/// Blends over a pixel of (8, 8, 8, 8), with (1, 2, 4, 0.5) in v4 to v7.
struct Blended : CaseBuilder {
  Blended(std::string_view exports, u32 control)
      : CaseBuilder(scene(fmt::format("v_mov_b32 v4, 1.0\nv_mov_b32 v5, 2.0\nv_mov_b32 v6, 4.0\n"
                                      "v_mov_b32 v7, 0.5\n{}",
                                      exports),
                          1, 1)),
        target(addTarget("R32G32B32A32_SFLOAT", 16)) {
    memory.write(target, std::as_bytes(std::span<const float>(Floats(4, 8))));
    draw->blends = true;
    registers.cbBlend0Control = control;
  }

  Floats result() const { return floatsAfter(*this, target, 4); }

  u64 target;
};

TEST(Blending, TakesItsSecondSourceFromTheSecondExport) {
  constexpr u32 one = 1;
  constexpr u32 secondColor = 15;
  const u32 control = blendControl(one, secondColor);
  const Blended both("exp mrt0 v4, v5, v6, v7\nexp mrt1 v7, v6, v5, v4 done vm", control);
  EXPECT_EQ(both.result(), (Floats{5, 34, 20, 8.5}));
  EXPECT_EQ(Blended("exp mrt0 v4, v5, v6, v7 done vm", control).result(), (Floats{1, 2, 4, 0.5}));
  EXPECT_EQ(Blended("exp mrt1 v4, v5, v6, v7 done vm", control).result(), (Floats{8, 16, 32, 4}));
  expectRefusal(both, {{.dualSourceBlending = false}}, ErrorCode::MissingFeature, {"dualSrcBlend"});
}

TEST(Blending, SeesChannelsBeforeTheTargetSwapsThem) {
  constexpr u32 sourceAlpha = 4;
  CaseBuilder built = scene(R"(
      v_mov_b32 v4, 1.0
      v_mov_b32 v5, 0
      v_mov_b32 v6, 0.2
      exp mrt0 v4, v5, v5, v6 done vm)",
                            1, 1);
  built.draw->blends = true;
  built.registers.cbBlend0Control = blendControl(sourceAlpha, 0);
  const u64 target = built.addTarget("B8G8R8A8_UNORM");
  EXPECT_EQ(wordsAfter(built, target, 1), Words{0x0a330000});
}

/// Exports X / 16 as the depth and X + 0x150 as the stencil value.
CaseBuilder exportingDepth(std::string format, u32 control) {
  CaseBuilder built = scene(R"(
      v_mul_f32 v4, 0.0625, v2
      v_cvt_u32_f32 v5, v2
      v_add_i32 v5, vcc, 0x150, v5
      exp mrtz v4, v5, off, off done vm)",
                            4, 1);
  built.registers.spiShaderZFormat = indexOf(gcn::ExportFormat::Gr32);
  built.registers.dbShaderControl = control;
  built.draw->depthTarget = {built.place(Bytes(16, 0xff)), std::move(format)};
  return built;
}

TEST(PixelInputs, HoldZeroForLineStipple) {
  CaseBuilder built = scene("exp mrt0 v0, v1, v0, v0 done vm", 1, 1);
  enableInputs(built, {LineStipple, X});
  const u64 target = built.addTarget("R32G32B32A32_SFLOAT", 16);
  EXPECT_EQ(floatsAfter(built, target, 4), (Floats{0, 0.5, 0, 0}));
}

TEST(Depth, IsExportedOnlyWhereEnabled) {
  const auto depths = [](u32 control) {
    const CaseBuilder built = exportingDepth("D32_SFLOAT", control);
    return floatsAfter(built, built.draw->depthTarget->address, 4);
  };
  const Floats exported = {0.03125, 0.09375, 0.15625, 0.21875};
  EXPECT_EQ(depths(exportsDepth.mask()), exported);
  EXPECT_EQ(depths(exportsDepth.mask() | conservativeDepth.holding(1)), exported);
  EXPECT_EQ(depths(0), Floats(4, 0.5));
}

TEST(Stencil, IsExportedOnlyWhereEnabled) {
  const auto values = [](u32 control) {
    const CaseBuilder built = exportingDepth("S8_UINT", control);
    return wordsAfter(built, built.draw->depthTarget->address, 1)[0];
  };
  EXPECT_EQ(values(exportsStencilTestValue.mask()), 0x53525150U);
  EXPECT_EQ(values(exportsDepth.mask()), 0U);
  expectRefusal(exportingDepth("S8_UINT", exportsStencilTestValue.mask()),
                {{.stencilExport = false}}, ErrorCode::MissingFeature,
                {"stencil_export", "exp mrtz"});
  expectRefusal(exportingDepth("S8_UINT", exportsStencilOperand.mask()), {}, ErrorCode::Unsupported,
                {"stencil operand", "exp mrtz"});
}

TEST(Depth, OfADiscardedPixelIsKeptUnlessTestedFirst) {
  CaseBuilder built =
      scene("v_cmpx_lt_f32 vcc, 1.0, v2\nexp null off, off, off, off done vm", 2, 1);
  const u64 depth = built.place(Bytes(8));
  built.draw->depthTarget = {depth};
  EXPECT_EQ(floatsAfter(built, depth, 2), (Floats{0, 0.5}));
  built.registers.dbShaderControl = depthBeforeShader.mask();
  EXPECT_EQ(floatsAfter(built, depth, 2), (Floats{0.5, 0.5}));
}

/// One pixel of four samples, which shows v8. Vulkan's standard samples lie at these Xs.
const Floats sampleXs = {0.375, 0.875, 0.125, 0.625};

struct Multisampled : CaseBuilder {
  Multisampled(std::string_view code, std::initializer_list<gcn::PixelInput> inputs,
               const std::vector<Corner>& corners = wholeViewport)
      : CaseBuilder(
            scene(fmt::format("{}\nexp mrt0 v8, v8, v8, v8 done vm", code), 1, 1, corners)) {
    enableInputs(*this, inputs);
    draw->samples = 4;
    target = addTarget("R32_SFLOAT", 16);
  }

  Floats result() const { return floatsAfter(*this, target, 4); }

  u64 target = 0;
};

/// The pixel's own X, from 0 to 1, by the pair that starts at `i`.
std::string interpolateX(u32 i) {
  return fmt::format("v_interp_p1_f32 v9, v{}, attr0.x\nv_interp_p2_f32 v9, v{}, attr0.x\n"
                     "v_mad_f32 v8, v9, 0.5, 0.5\n",
                     i, i + 1);
}

/// Its right edge passes between the leftmost sample and the rest.
const std::vector<Corner> leftQuarter = {{{-0.5, -9, 0, 1}}, {{-0.5, 9, 0, 1}}, {{-9, 0, 0, 1}}};

TEST(Samples, AreEachInterpolatedAtTheirOwnPlace) {
  expectNear(Multisampled(interpolateX(0), {PerspectiveSample}).result(), sampleXs, 1e-3F);
  expectNear(Multisampled(interpolateX(0), {LinearSample}).result(), sampleXs, 1e-3F);
  expectNear(Multisampled(interpolateX(0), {PerspectiveCenter}).result(), Floats(4, 0.5), 1e-3F);
  // One attribute in two places: the sample's less the centre's.
  const std::string difference =
      interpolateX(2) + "v_mov_b32 v10, v8\n" + interpolateX(0) + "v_sub_f32 v8, v8, v10";
  expectNear(Multisampled(difference, {PerspectiveSample, PerspectiveCenter}).result(),
             {-0.125, 0.375, -0.375, 0.125}, 1e-3F);
}

TEST(Samples, KnowTheirNumberAndPosition) {
  EXPECT_EQ(
      Multisampled("v_bfe_u32 v8, v2, 8, 4\nv_cvt_f32_u32 v8, v8", {PerspectiveSample, Ancillary})
          .result(),
      (Floats{0, 1, 2, 3}));
  Multisampled position("v_mov_b32 v8, v2", {PerspectiveSample, X});
  position.registers.spiBarycCntl =
      gcn::baryc_cntl::positionLocation.holding(gcn::baryc_cntl::positionAtSample);
  EXPECT_EQ(position.result(), sampleXs);
}

TEST(Samples, ThatAreEachShadedStillSeeTheCentreOfThePixel) {
  const std::string addSampleNumber =
      "v_bfe_u32 v9, v3, 8, 4\nv_cvt_f32_u32 v9, v9\nv_add_f32 v8, v8, v9";
  for (const std::string& centre : {std::string("v_mov_b32 v8, v2\n"), interpolateX(0)}) {
    expectNear(Multisampled(centre + addSampleNumber, {PerspectiveCenter, X, Ancillary}).result(),
               {0.5, 1.5, 2.5, 3.5}, 1e-3F);
  }
}

TEST(Samples, AreShadedAtTheRateThatTheRegistersGive) {
  using namespace gcn::sample_rate;
  constexpr u32 fourAnchors = 2;
  Multisampled built(interpolateX(0), {PerspectiveSample});
  built.registers.dbEqaa = fourAnchors | shaded.holding(2);
  expectNear(built.result(), Floats(4, 0.5), 1e-3F);
  built.registers.paScModeCntl1 = iterates.mask();
  expectNear(built.result(), sampleXs, 1e-3F);
  built.registers.dbEqaa = fourAnchors | shaded.holding(1);
  expectRefusal(built, {}, ErrorCode::Unsupported, {"PS_ITER_SAMPLES", "2 of 4"});
}

TEST(Samples, ThatAreEachShadedSeeOnlyTheirOwnCoverageOrAreRefused) {
  const auto reading = [](std::string_view code) {
    return Multisampled(fmt::format("v_bfe_u32 v9, v2, 8, 4\n{}\nv_cvt_f32_u32 v8, v8", code),
                        {PerspectiveSample, Ancillary, Coverage});
  };
  EXPECT_EQ(reading("v_lshl_b32 v9, 1, v9\nv_and_b32 v8, v3, v9").result(), (Floats{1, 2, 4, 8}));
  EXPECT_EQ(reading("v_bfe_u32 v8, v3, v9, 1").result(), Floats(4, 1));
  EXPECT_EQ(reading("v_lshr_b32 v8, v3, v9\nv_and_b32 v8, 1, v8").result(), Floats(4, 1));
  Multisampled whole = reading("v_add_i32 v8, vcc, v3, v9");
  expectRefusal(whole, {}, ErrorCode::Unsupported, {"coverage", "v_add_i32"});
  expectRefusal(reading("v_lshr_b32 v8, v3, v9"), {}, ErrorCode::Unsupported, {"coverage"});
  whole.draw->samples = 1;
  whole.draw->describeIn(whole.registers);
  EXPECT_EQ(whole.result()[0], 1);
}

TEST(Samples, ThatAreCoveredGiveTheCentroidAndTheCoverage) {
  expectNear(Multisampled(interpolateX(0), {PerspectiveCenter}, leftQuarter).result(),
             {0, 0, 0.5, 0}, 1e-3F);
  const Floats centroid =
      Multisampled(interpolateX(0), {PerspectiveCentroid}, leftQuarter).result();
  EXPECT_TRUE(centroid[2] > 0 && centroid[2] <= 0.25) << centroid[2];
  EXPECT_EQ(
      Multisampled("v_cvt_f32_u32 v8, v2", {PerspectiveCenter, Coverage}, leftQuarter).result(),
      (Floats{0, 0, 4, 0}));
}

TEST(Samples, AreMaskedByTheExport) {
  Multisampled built("v_mov_b32 v8, 1.0\nv_mov_b32 v9, 9\nexp mrtz off, off, v9, off",
                     {PerspectiveCenter});
  built.registers.spiShaderZFormat = allChannels;
  built.registers.dbShaderControl = exportsSampleMask.mask();
  EXPECT_EQ(built.result(), (Floats{1, 0, 0, 1}));
}

TEST(Targets, OfEightBitsGetWhatAHalfKeeps) {
  // The single is 200.6 steps of 255, and the half below it 200.46.
  CaseBuilder built = scene(fmt::format("v_mov_b32 v4, {:#x}\nv_cvt_pkrtz_f16_f32 v4, v4, v4\n"
                                        "exp mrt0 v4, v4, v4, v4 done compr vm",
                                        std::bit_cast<u32>(1610.99F / 2048)),
                            1, 1);
  const u64 target = built.addTarget();
  built.registers.spiShaderColFormat = indexOf(gcn::ExportFormat::Float16);
  EXPECT_EQ(wordsAfter(built, target, 1), Words{0xc8c8c8c8});
}

TEST(Targets, AllEightTakeTheirOwnExport) {
  std::string exports;
  for (u32 slot = 0; slot < colorTargetSlots; ++slot) {
    exports += fmt::format("v_mov_b32 v4, {}\nexp mrt{} v4, v4, v4, v4 {}\n", slot + 10, slot,
                           slot + 1 == colorTargetSlots ? "done vm" : "");
  }
  CaseBuilder built = scene(exports, 1, 1);
  for (u32 slot = 0; slot < colorTargetSlots; ++slot) {
    constexpr std::array formats = {"R32_UINT", "R32_SINT"};
    built.expect.push_back({built.addTarget(formats[slot % 2]), bytesOf(Words{slot + 10})});
  }
  EXPECT_EQ(failureOnDevice(built), "");
}

TEST(Derivatives, BySwizzleSeePixelsThatAreNotCovered) {
  // Only the first of the quad's pixels is covered. It shows how X * Y grows along each axis.
  CaseBuilder built = scene(R"(
      s_mov_b64 s[2:3], exec
      s_wqm_b64 exec, exec
      v_add_f32 v4, 2.0, v2
      v_mul_f32 v4, v4, v3
      ds_swizzle_b32 v5, v4 offset:swizzle(QUAD_PERM,1,1,3,3)
      ds_swizzle_b32 v6, v4 offset:swizzle(QUAD_PERM,2,3,2,3)
      s_mov_b64 exec, s[2:3]
      v_sub_f32 v5, v5, v4
      v_sub_f32 v6, v6, v4
      exp mrt0 v5, v6, v6, v6 done vm)",
                            2, 2, {{{-1, -1, 0, 1}}, {{0.5, -1, 0, 1}}, {{-1, 0.5, 0, 1}}});
  built.expect = {
      {built.addTarget("R32G32_SFLOAT", 8), bytesOf(Floats{0.5, 2.5, 0, 0, 0, 0, 0, 0})}};
  EXPECT_EQ(failureOnDevice(built, WaveModel::Lane), "");
  EXPECT_EQ(failureOnDevice(built, WaveModel::Partial), "");
}

TEST(Lds, KeepsEachPixelsSpillsUnderBranches) {
  CaseBuilder built = scene(R"(
      s_mov_b32 m0, -1
      v_mbcnt_lo_u32_b32 v4, -1, 0
      v_mbcnt_hi_u32_b32 v4, -1, v4
      v_lshlrev_b32 v4, 2, v4
      ds_write_b32 v4, v2
      ds_write_b32 v4, v3 offset:256
      v_cmp_lt_f32 vcc, 1.0, v2
      s_and_saveexec_b64 s[2:3], vcc
      s_cbranch_execz skip
      ds_read_b32 v5, v4
      v_mul_f32 v5, 16.0, v5
      ds_write_b32 v4, v5 offset:256
    skip:
      s_mov_b64 exec, s[2:3]
      ds_read2st64_b32 v[6:7], v4 offset1:1
      v_add_f32 v6, v6, v7
      exp mrt0 v6, v6, v6, v6 done vm)",
                            3, 2);
  built.registers.program(Stage::Pixel).rsrc2 = gcn::rsrc2::pixelExtraLdsSize.holding(1);
  const u64 target = built.addTarget("R32_SFLOAT");
  EXPECT_EQ(floatsAfter(built, target, 6), (Floats{1, 25.5, 42.5, 2, 25.5, 42.5}));
  EXPECT_EQ(spirvText(built, Stage::Pixel, {}).find("Workgroup"), std::string::npos);
}

TEST(Lds, ThatPassesBetweenPixelsIsRefused) {
  CaseBuilder built = scene(R"(
      s_mov_b32 m0, -1
      v_mbcnt_lo_u32_b32 v4, -1, 0
      v_mbcnt_hi_u32_b32 v4, -1, v4
      v_lshlrev_b32 v4, 2, v4
      ds_write_b32 v4, v2
      v_and_b32 v4, -16, v4
      ds_read_b32 v5, v4 offset:4
      exp mrt0 v5, v5, v5, v5 done vm)",
                            2, 2);
  built.registers.program(Stage::Pixel).rsrc2 = gcn::rsrc2::pixelExtraLdsSize.holding(1);
  built.addTarget("R32_SFLOAT");
  expectRefusal(built, {}, ErrorCode::Unsupported, {"another wrote", "ds_read_b32"});
}

TEST(Lds, IsAPixelsOwnOnlyWhereItsAddressesShowIt) {
  const auto accessing = [](std::string_view accesses) {
    CaseBuilder built = scene(fmt::format(R"(
        s_mov_b32 m0, -1
        v_mbcnt_lo_u32_b32 v4, -1, 0
        v_mbcnt_hi_u32_b32 v4, -1, v4
        v_cvt_u32_f32 v6, v2
        {}
        exp mrt0 v5, v5, v5, v5 done vm)",
                                          accesses),
                              2, 1);
    built.registers.program(Stage::Pixel).rsrc2 = gcn::rsrc2::pixelExtraLdsSize.holding(2);
    built.addTarget("R32_SFLOAT");
    return built;
  };
  // An array of two words for each pixel, which X indexes.
  const CaseBuilder array = accessing(R"(
      v_lshlrev_b32 v4, 3, v4
      ds_write_b64 v4, v[2:3] offset:16
      v_and_b32 v6, 1, v6
      v_mad_u32_u24 v4, v6, 4, v4
      ds_read_b32 v5, v4 offset:16)");
  EXPECT_EQ(floatsAfter(array, array.draw->targets[0].address, 2), (Floats{0.5, 0.5}));
  EXPECT_TRUE(
      vulkan::translateStage(array.shader(Stage::Pixel), {}).reflection.assumptions.empty());
  for (const char* shared :
       {"v_mov_b32 v4, 0\nds_write_b32 v4, v2\nds_read_b32 v5, v4",
        "v_lshlrev_b32 v4, 3, v4\nds_write_b32 v4, v2\nds_read_b32 v5, v4 offset:8",
        "v_lshlrev_b32 v4, 2, v6\nds_write_b32 v4, v2\nv_xor_b32 v4, 4, v4\nds_read_b32 v5, v4"}) {
    expectRefusal(accessing(shared), {}, ErrorCode::Unsupported, {"another wrote", "ds_"});
  }
}

TEST(Discards, LeaveAUniformBranchAndItsSampleInTheLaneModel) {
  CaseBuilder built = scene(R"(
      s_mov_b64 s[20:21], exec
      s_wqm_b64 exec, exec
      v_cmp_gt_f32 vcc, 1.0, v2
      s_andn2_b64 s[20:21], s[20:21], vcc
      s_cbranch_scc0 end
      s_and_b64 exec, exec, s[20:21]
      s_wqm_b64 exec, exec
      v_mov_b32 v4, s12
      v_cmp_lt_f32 vcc, 2.0, v2
      s_andn2_b64 s[20:21], s[20:21], vcc
      s_cbranch_scc0 end
      s_and_b64 exec, exec, s[20:21]
      s_wqm_b64 exec, exec
      v_cmp_eq_u32 vcc, 1, v4
      s_cbranch_vccz end
      image_sample v4, v[2:3], s[0:7], s[8:11] dmask:1
    end:
      s_mov_b64 exec, s[20:21]
      exp mrt0 v4, v4, v4, v4 done vm)",
                            3, 1);
  const u64 texel = built.place(bytesOf(Floats{7}));
  built.addUserData(textureDescriptor(texel, 1, 1, DataFormat::F32, NumberFormat::Float).words,
                    Stage::Pixel);
  built.addUserData(Words{0, 0, 0, 0, 1}, Stage::Pixel);
  const u64 target = built.addTarget("R32_SFLOAT");
  built.expect = {{target, bytesOf(Floats{0, 7, 0})}};
  EXPECT_EQ(failureOnDevice(built, WaveModel::Lane), "");
  EXPECT_EQ(failureOnDevice(built, WaveModel::Partial), "");
}

TEST(Discards, SurviveWhereTwoExportsEndTheProgram) {
  CaseBuilder built = scene(R"(
      v_cmp_lt_f32 vcc, 1.0, v2
      s_and_b64 exec, exec, vcc
      s_cbranch_scc0 none
      exp mrt0 v2, v2, v2, v2 done vm
      s_endpgm
    none:
      exp null off, off, off, off done vm)",
                            2, 1);
  const u64 target = built.addTarget("R32_SFLOAT");
  built.expect = {{target, bytesOf(Floats{0, 1.5})}};
  EXPECT_EQ(failureOnDevice(built, WaveModel::Lane), "");
  EXPECT_EQ(failureOnDevice(built, WaveModel::Partial), "");
}

} // namespace
} // namespace gcnspv::test
