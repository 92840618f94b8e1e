#include "emulator-hooks/cases/case_file.hpp"
#include "tests/cli/shader_files.hpp"
#include "tests/support/case_builder.hpp"
#include "tests/support/device.hpp"

namespace gcnspv::test {
namespace {

class Glsl : public Converting {
protected:
  std::string glslOf(const std::string& file, std::string_view stage, Strings flags = {}) {
    folder.write("in/a.bin", file);
    flags.insert(flags.end(), {"--emit", "glsl"});
    const Finished finished = translate(flags);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return folder.read(fmt::format("out/a.{}.glsl", stage));
  }

  /// As assembly. Throws if glslang refuses it.
  static std::string compiled(gcn::Stage stage, const std::string& glsl) {
    const std::vector<u32> spirv = compileGlsl(stage, glsl.substr(glsl.find('\n')));
    orThrow(spv::validate(spirv));
    return orThrow(spv::disassemble(spirv));
  }
};

struct SourceNames {
  std::string texture = "u_albedo";
  std::string sampler = "linear_wrap";
  std::string buffer = "per_draw";
  std::string constant = "tint[0]";
  std::string input = "v_uv";
};

/// A pixel shader that multiplies a sample of texture 3 by the third word of constant buffer 1.
std::string texturedContainer(const SourceNames& names) {
  const std::string code = machineCode(R"(s_mov_b32 m0, s16
                                          s_buffer_load_dword s12, s[12:15], 2
                                          v_interp_p1_f32 v2, v0, attr0.x
                                          v_interp_p2_f32 v2, v1, attr0.x
                                          v_mov_b32 v3, 0
                                          image_sample v[4:7], v[2:3], s[0:7], s[8:11] dmask:15
                                          s_waitcnt vmcnt(0) lgkmcnt(0)
                                          v_mul_f32 v9, s12, v4
                                          v_add_f32 v9, 0.1, v9
                                          exp mrt0 v9, v5, v6, v7 done vm
                                          s_endpgm)");
  const std::string header = littleEndian({3 << 24, 0, 0, 0, 0xc0083, 16 << 1, 0, 9, 2, 2, 1, 0, 0,
                                           15, 1, 0x3000300, 0x80201, 0xc0102, 15});
  const std::string body =
      "Shdr" + littleEndian({0x20007, header.size() << 6 | 2, 0}) + header + withFooter(code, 0);
  constexpr u64 recordBytes = 24 + 24 + 32 + 16 + 16;
  std::string records;
  std::string strings;
  const auto add = [&](std::initializer_list<u64> fields, const std::string& name) {
    records += littleEndian(fields);
    records += littleEndian({name.empty() ? 0 : recordBytes - records.size() + strings.size()});
    strings += name + '\0';
  };
  add({3, 0, 0x102, 0, 0}, names.texture);
  add({1, 16, 0x416, 0, 0}, names.buffer);
  add({0, 0, 0x160301, 0, 0, 0, 0}, names.constant);
  add({0, 0, 2}, names.sampler);
  add({0x2401, 0}, names.input);
  return littleEndian({0x400, 0, 0, 0, body.size(), 0, 0, 0, 0}) + body +
         littleEndian({2, 1, 0, 1, 1, 0, strings.size()}) + records + littleEndian({0}) + strings;
}

TEST_F(Glsl, NamesComeFromTheReflectionData) {
  const std::string glsl = glslOf(texturedContainer({}), "frag");
  for (const char* part : {"texture(sampler2D(u_albedo, linear_wrap), vec2(v_uv.x, 0.0));\n",
                           "float tint_0_z = uintBitsToFloat(per_draw.data[",
                           "precise float v9_0020 = tint_0_z * v4to7_0014.x;\n",
                           "precise float v9_0024 = 0.1 + v9_0020;\n", "mrt0 = vec4(v9_0024, "}) {
    EXPECT_TRUE(holds(glsl, part));
  }

  // A file that differs only in a name is no repeat, and the module does not show the name.
  const std::vector<u32> module = moduleOf("a.frag.spv");
  EXPECT_TRUE(holds(glslOf(texturedContainer({.texture = "u_normal"}), "frag"), " u_normal;"));
  EXPECT_EQ(moduleOf("a.frag.spv"), module);
  translate();
  EXPECT_EQ(moduleOf("a.frag.spv"), module);
}

TEST_F(Glsl, WithoutThoseTheyComeFromSlotsAndThenRegisters) {
  const std::string file = texturedContainer({"", "", "", "", ""});
  std::string glsl = glslOf(file, "frag");
  EXPECT_TRUE(holds(glsl, "sampler2D(tex3, samp2), vec2(attr0.x, "));
  EXPECT_TRUE(holds(glsl, "cb1.data["));

  glsl = glslOf(machineCode(R"(s_load_dwordx4 s[4:7], s[2:3], 8
                               s_waitcnt lgkmcnt(0)
                               buffer_store_dword v0, v0, s[4:7], 0 offen
                               s_endpgm)"),
                "comp", {"--debug-info"});
  EXPECT_TRUE(holds(glsl, "} buffer_s2_20;"));
  EXPECT_TRUE(holds(glsl, "// 0x10008  buffer_store_dword v0"));
  EXPECT_FALSE(holds(glsl, "#line"));
}

TEST_F(Glsl, AnyNameBecomesAnIdentifierOfItsOwn) {
  const SourceNames sets[] = {
      {"texture", "sampler2D", "main", "float", "VULKAN"},
      {"gl_FragCoord", "GL_core_profile", "uint64_t", "9 lives", "spirv_id"},
      {"a_b", "a_b", "a__b", "a_b_2", "a_b_block"},
      {"x;\n#error", "*/ // \\", "\xff\xfe", "__", std::string(5000, 'n')},
      {"v9_0020", "v4to7_0014", "atomic_uint", "t_0020", "row_major"}};
  for (const SourceNames& names : sets) {
    const std::string assembly =
        compiled(gcn::Stage::Pixel, glslOf(texturedContainer(names), "frag"));
    for (const char* part : {"Binding 0", "Binding 1", "Binding 2", "OpImageSampleImplicitLod"}) {
      EXPECT_TRUE(holds(assembly, part)) << names.texture;
    }
  }
}

TEST_F(Glsl, DamagedNamesAreLeftOut) {
  std::string file = texturedContainer({});
  const std::size_t textureRecord = file.find(littleEndian({3, 0, 0x102}));
  file.replace(textureRecord + 20, 4, littleEndian({0xffffffff}));
  EXPECT_TRUE(holds(glslOf(file, "frag"), "sampler2D(tex3, linear_wrap)"));
  file.pop_back();
  EXPECT_TRUE(holds(glslOf(file, "frag"), "sampler2D(tex3, samp2)"));
}

TEST_F(Glsl, WhatSpirvCrossGetsWrongCompiles) {
  const std::string assembly = compiled(gcn::Stage::Compute, glslOf(machineCode(R"(
      buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 offen
      s_waitcnt vmcnt(0)
      v_mul_hi_i32 v4, v4, v5
      v_mul_f32 v6, v6, v7
      v_mul_f32 v7, v6, v7
      v_add_f64 v[4:5], v[4:5], v[6:7]
      v_add_f32 v4, v4, v5
      buffer_atomic_umax_x2 v[4:5], v0, s[0:3], 0 offen glc
      s_waitcnt vmcnt(0)
      image_atomic_umax v[4:5], v[6:7], s[4:11] dmask:3 unorm
      image_atomic_smin v[4:5], v[6:7], s[4:11] dmask:3 unorm
      s_endpgm)"),
                                                                    "comp"));
  for (const char* part : {"OpSMulExtended", "PackDouble2x32", "OpAtomicUMax %ulong", "R64ui",
                           "NoContraction", "DenormFlushToZero 32", "DenormPreserve 64",
                           "RoundingModeRTE 32", "SignedZeroInfNanPreserve 32"}) {
    EXPECT_TRUE(holds(assembly, part));
  }
}

TEST_F(Glsl, SoDoAtomicsByAddressAndItsLoadsStayVolatile) {
  const std::string assembly = compiled(gcn::Stage::Compute, glslOf(machineCode(R"(
      v_mov_b32 v2, s0
      v_mov_b32 v3, s1
      flat_atomic_add v4, v[2:3], v0 glc
      flat_load_dword v5, v[2:3] glc
      s_waitcnt vmcnt(0)
      flat_store_dword v[4:5], v0
      s_endpgm)"),
                                                                    "comp"));
  EXPECT_TRUE(holds(assembly, "OpAtomicIAdd"));
  EXPECT_TRUE(holds(assembly, "%uintPointer 0 Volatile"));
}

TEST_F(Glsl, SoDoesInterpolationAtTheSample) {
  const std::string glsl =
      glslOf(machineCode(R"(s_mov_b32 m0, s0
                                                 v_interp_p1_f32 v4, v0, attr0.x
                                                 v_interp_p2_f32 v4, v1, attr0.x
                                                 v_interp_p1_f32 v5, v2, attr0.y
                                                 v_interp_p2_f32 v5, v3, attr0.y
                                                 exp mrt0 v4, v5, v4, v5 done vm
                                                 s_endpgm)"),
             "frag", {"--register", "SPI_PS_INPUT_ADDR=3", "--register", "SPI_PS_INPUT_ENA=3"});
  EXPECT_TRUE(holds(compiled(gcn::Stage::Pixel, glsl), "InterpolateAtSample"));
}

TEST_F(Glsl, SoDoesAHullShadersBarrierInALoop) {
  const std::string glsl = glslOf(machineCode(R"(s_mov_b32 m0, -1
                                                 v_bfe_u32 v1, v1, 8, 5
                                                 v_lshlrev_b32 v2, 2, v1
                                                 v_mov_b32 v3, 0
                                                 again: ds_write_b32 v2, v1
                                                 s_barrier
                                                 ds_read_b32 v1, v3
                                                 s_barrier
                                                 s_sub_u32 s4, s4, 1
                                                 s_cbranch_scc0 again
                                                 s_endpgm)"),
                                  "tesc", {"--stage", "tesc"});
  const std::string assembly = compiled(gcn::Stage::Hull, glsl);
  EXPECT_TRUE(holds(assembly.substr(assembly.find("OpLoopMerge")), "OpControlBarrier %uint_2"));
}

TEST_F(Glsl, ACasePassesWithItsOwn) {
  CaseBuilder built = CaseBuilder::compute(R"(
      buffer_load_dwordx2 v[2:3], v0, s[0:3], 0 idxen
      s_waitcnt vmcnt(0)
      buffer_atomic_smin v2, off, s[8:11], 0
      buffer_atomic_smax v2, off, s[8:11], 0 offset:4
      v_cmp_lg_f32 vcc, v2, v3
      v_cndmask_b32 v4, 0, 1, vcc
      v_cmp_nlg_f32 vcc, v2, v3
      v_cndmask_b32 v5, 0, 1, vcc
      v_mul_hi_i32 v6, v2, v3
      v_max_f32 v7, 0.1, v2
      buffer_store_dwordx4 v[4:7], v0, s[4:7], 0 idxen
      s_endpgm)",
                                           3);
  constexpr u32 nan = 0x7fc00000;
  constexpr u32 two = 0x40000000;
  constexpr u32 minusTwo = 0xc0000000;
  constexpr u32 tenth = 0x3dcccccd;
  built.addBuffer(bytesOf(std::vector<u32>{nan, two, two, two, minusTwo, two}), 8);
  built.expect.push_back({built.addBuffer(Bytes(48), 16),
                          bytesOf(std::vector<u32>{0, 1, 0x1ff00000, tenth, 0, 1, 0x10000000, two,
                                                   1, 0, 0xf0000000, tenth})});
  built.expect.push_back({built.addBuffer(Bytes(8)), bytesOf(std::vector<u32>{minusTwo, nan})});
  const std::string path = folder.write("in/a.case.json", formatCase(built));
  const std::string profile = folder.write("device.json", runCommand({"profile"}).out);
  ASSERT_EQ(translate({"--emit", "glsl", "--profile", profile}).status, 0);
  const Finished run = runCommand({"run", path, "--replace", folder.path("out/a.comp.glsl")});
  EXPECT_TRUE(holds(run.out + run.err, "PASS "));
}

TEST_F(Glsl, StreamOutKeepsItsStride) {
  CaseBuilder built = CaseBuilder::drawing(R"(s_bfe_u32 s4, s4, 0x70010
                                              v_mbcnt_lo_u32_b32 v1, -1, 0
                                              v_mbcnt_hi_u32_b32 v1, -1, v1
                                              v_cmp_gt_u32 vcc, s4, v1
                                              s_and_saveexec_b64 s[8:9], vcc
                                              v_add_i32 v1, vcc, s5, v1
                                              v_mul_lo_u32 v1, v1, 24
                                              s_lshl_b32 s6, s6, 2
                                              v_add_i32 v1, vcc, s6, v1
                                              buffer_store_dword v0, v1, s[0:3], 0 offen
                                              s_mov_b64 exec, s[8:9]
                                              exp pos0 v0, v0, v0, v0 done
                                              s_endpgm)",
                                           "exp null off, off, off, off done vm\n s_endpgm", 4, 4);
  built.addBuffer(Bytes(96), 0, gcn::Stage::Vertex);
  json described = json::parse(formatCase(built));
  described["registers"].update({{"SPI_SHADER_PGM_RSRC2_VS", "0x1108"},
                                 {"VGT_STRMOUT_CONFIG", "0x1"},
                                 {"VGT_STRMOUT_BUFFER_CONFIG", "0x1"},
                                 {"VGT_STRMOUT_BUFFER_SIZE_0", "0x18"},
                                 {"VGT_STRMOUT_VTX_STRIDE_0", "0x6"}});
  folder.write("in/a.case.json", described.dump());
  ASSERT_EQ(translate({"--emit", "glsl"}).err, "");
  EXPECT_TRUE(holds(compiled(gcn::Stage::Vertex, folder.read("out/a.vert.glsl")), "XfbStride 24"));
}

TEST_F(Glsl, AVoteIsNotLeftToSomeInvocations) {
  const std::string glsl = glslOf(machineCode(R"(v_cmp_gt_u32 vcc, 5, v0
                                                 s_and_b64 s[6:7], vcc, exec
                                                 s_cselect_b32 s5, 7, 9
                                                 v_mov_b32 v1, s5
                                                 v_cndmask_b32 v1, v1, v0, vcc
                                                 buffer_store_dword v1, v0, s[0:3], 0 offen
                                                 s_endpgm)"),
                                  "comp");
  const std::size_t vote = glsl.find("subgroupAny(");
  ASSERT_NE(vote, std::string::npos) << glsl;
  EXPECT_EQ(glsl.substr(vote - 3, 3), " = ") << glsl;
}

TEST_F(Glsl, TheModuleIsWrittenEvenIfItHasNone) {
  const std::string code = machineCode(R"(again:
                                          .rept 1600
                                            s_add_u32 s4, s4, 1
                                            s_cbranch_scc1 done
                                          .endr
                                          s_branch again
                                          done: buffer_store_dword v0, off, s[0:3], s4
                                          s_endpgm)");
  folder.write("in/a.bin", code);
  folder.write("in/twin.bin", code);
  for (int run = 0; run < 2; ++run) {
    const Finished finished = translate({"--emit", "glsl", "--no-validate"});
    EXPECT_EQ(finished.status, 1);
    EXPECT_TRUE(holds(finished.err, "for GLSL; the comp module was written without it"));
    EXPECT_EQ(folder.list("out"), (Strings{"a.comp.spv", "a.json", "twin.comp.spv", "twin.json"}));
  }
  const std::vector<u32> module = moduleOf("a.comp.spv");
  EXPECT_EQ(translate({"--no-validate"}).status, 0);
  EXPECT_EQ(moduleOf("a.comp.spv"), module);
}

} // namespace
} // namespace gcnspv::test
