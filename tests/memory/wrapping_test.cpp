#include "emulator-hooks/cases/interpreter_backend.hpp"
#include "emulator-hooks/lookup/draw_resources.hpp"
#include "ir/evaluate.hpp"
#include "ir/module.hpp"
#include "tests/memory/checks.hpp"
#include "transform/pipeline.hpp"

#include <spirv/unified1/spirv.h>

// Offsets at the end of their 32 bits, and the ends of bindings.

namespace gcnspv::test {
namespace {

using Vsharp = gcn::BufferDescriptor;

/// One thread has `place` in v1, a V# in s[12:15] and 7s in v[4:7], which it stores afterwards.
/// The V# points into 512 bytes of memory, which are expected to stay as they are.
CaseBuilder accessingAt(u32 place, std::string_view access, bool isTraced, Fields fields) {
  CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
      buffer_load_dword v1, off, s[0:3], 0
      s_load_dwordx4 s[12:15], s[8:9], {}
      .irp n, 4, 5, 6, 7
      v_mov_b32 v\n, 7
      .endr
      s_waitcnt 0
      {}
      s_waitcnt 0
      buffer_store_dwordx4 v[4:7], off, s[4:7], 0
      s_endpgm)",
                                                       isTraced ? "0" : "s10", access),
                                           1);
  built.addBuffer(bytesOf(std::array{place}));
  const bool loads = access.find("load") != std::string_view::npos;
  addOutput(built, std::vector<u32>(4, loads ? 0 : 7));
  const Bytes contents = randomBytes(512, 3);
  const u64 address = built.place(contents);
  built.expect.push_back({address, contents});
  addTable(built, {with(bufferDescriptor(address + 40, 256), fields)});
  return built;
}

void expectOnEveryPath(u32 place, std::string_view access, Fields fields) {
  SCOPED_TRACE(fmt::format("{} at {:#x}", access, place));
  const CaseBuilder traced = accessingAt(place, access, true, fields);
  EXPECT_EQ(judge(traced, InterpreterBackend().run(traced)).why, "");
  EXPECT_EQ(failureOnDevice(traced), "");
  EXPECT_EQ(failureOnDevice(accessingAt(place, access, false, fields)), "") << "untraced";
  TranslationOptions generic = deviceOptions();
  generic.generic = true;
  EXPECT_EQ(failureWith(traced, generic), "") << "generic";
}

TEST(Wrapping, TheLaterWordsOfAnAccessDoNotComeRoundToTheStart) {
  for (const std::string_view access :
       {"buffer_load_dwordx4 v[4:7], v1, s[12:15], 0 offen",
        "buffer_store_dwordx2 v[4:5], v1, s[12:15], 0 offen",
        "buffer_store_dwordx4 v[4:7], v1, s[12:15], 0 offen",
        "tbuffer_load_format_xyzw v[4:7], v1, s[12:15], dfmt:14, nfmt:4, 0 offen",
        "tbuffer_store_format_xyzw v[4:7], v1, s[12:15], dfmt:12, nfmt:4, 0 offen"}) {
    expectOnEveryPath(0 - 4U, access, {});
    expectOnEveryPath(0 - 4U, access, {{Vsharp::records, ~0U}});
    expectOnEveryPath(0 - 4U, access, {{Vsharp::stride, 16}});
    expectOnEveryPath(0 - 4U, access, {{Vsharp::swizzleEnable, 1}, {Vsharp::elementSize, 1}});
  }
}

TEST(Wrapping, AnOffsetInAnEndlessBufferDoesNotComeRoundToBeforeItsBase) {
  for (const std::string_view access : {"buffer_store_byte v4, v1, s[12:15], 0 offen",
                                        "buffer_store_short v4, v1, s[12:15], 0 offen",
                                        "buffer_atomic_add v4, v1, s[12:15], 0 offen"}) {
    expectOnEveryPath(0 - 8U, access, {{Vsharp::records, ~0U}});
  }
}

TEST(Wrapping, AnIndexTimesItsStrideComesRoundInAnEndlessBuffer) {
  CaseBuilder built = accessingAt(0x10000001, "buffer_load_dwordx4 v[4:7], v1, s[12:15], 0 idxen",
                                  true, {{Vsharp::records, ~0U}, {Vsharp::stride, 16}});
  built.expect[0].bytes = built.memory.bytesAt(built.expect[1].address + 40 + 16, 16);
  EXPECT_EQ(failureOnDevice(built), "");
}

TEST(Wrapping, RecordsJustBeforeTheFirstDoNotHideIt) {
  for (const u32 stride : {12, 16, 20}) {
    CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
        v_lshlrev_b32 v4, 3, v0
        buffer_load_dword v1, v4, s[0:3], 0 offen
        s_waitcnt 0
        v_add_i32 v5, vcc, 1, v1
        v_add_i32 v6, vcc, 2, v1
        buffer_load_dword v8, v5, s[4:7], 0 idxen offset:{}
        buffer_load_dword v9, v6, s[4:7], 0 idxen
        s_waitcnt 0
        buffer_store_dwordx2 v[8:9], v4, s[0:3], 0 offen
        s_endpgm)",
                                                         stride - 4),
                                             4);
    built.addBuffer(bytesOf(std::array{-3, 0, -2, 0, -1, 0, 0, 0}));
    built.addBuffer(randomBytes(std::size_t{4} * stride, 5), stride);
    EXPECT_EQ(differenceFromInterpreter(built), "") << stride;
  }
}

TEST(Bindings, GoOnPastAGapInMappedMemory) {
  CaseBuilder built = CaseBuilder::compute(R"(
      v_lshlrev_b32 v1, 14, v0
      buffer_load_dword v2, v1, s[4:7], 0 offen
      v_lshlrev_b32 v1, 2, v0
      buffer_store_dword v2, v1, s[0:3], 0 offen
      s_endpgm)",
                                           4);
  constexpr u64 base = 0x20'0000'0000;
  built.memory.map(base, bytesOf(std::array{5U}));
  built.memory.map(base + 0x8000, bytesOf(std::array{6U}));
  addOutput(built, {5, 0, 6, 0});
  built.addUserData(bufferDescriptor(base, 0x10000).words);
  EXPECT_EQ(failureOnDevice(built), "");
}

/// Works out the byte offset of each access of a lowered shader to a storage buffer, as a device
/// with wide offsets would. The shader has one thread, and each word that it loads is `loaded`.
class OffsetFinder final : public PassObserver {
public:
  OffsetFinder(u32 loaded, Vec<u32> parameters)
      : loaded_(loaded), parameters_(std::move(parameters)) {}

  void after(std::string_view pass, const Compilation& compilation) override {
    const ir::Module& module = *(module_ = &compilation.module);
    for (const ir::Block& block : compilation.function.blocks) {
      for (const ir::Id id : block.body) {
        if (pass == "declare-entry-point" && module[id].op == ir::Op::AccessChain &&
            storageOf(id) == SpvStorageClassStorageBuffer) {
          const ir::Id unit = module.operand(module[id].type, 1);
          const i64 bytes = module[id].operandCount == 4 ? 4 : module.literal(unit, 0) / 8;
          offsets.push_back(bytes * static_cast<i32>(valueOf(module.operand(id, 2))));
        }
      }
    }
  }

  std::vector<i64> offsets;

private:
  u32 storageOf(ir::Id pointer) const { return module_->literal((*module_)[pointer].type, 0); }

  u64 valueOf(ir::Id id) const {
    const ir::Module& module = *module_;
    const ir::Instruction& instruction = module[id];
    if (const auto bits = module.constantBits(id)) {
      return *bits;
    }
    if (instruction.op == ir::Op::CompositeExtract) {
      return 0; // Of a built-in.
    }
    if (instruction.op == ir::Op::Load) {
      const ir::Id pointer = module.operand(id, 0);
      return storageOf(pointer) == SpvStorageClassPushConstant
                 ? parameters_.at(valueOf(module.operand(pointer, 2)))
                 : loaded_;
    }
    std::array<u64, 3> operands{};
    for (u32 i = 0; i < instruction.operandCount; ++i) {
      operands.at(i) = valueOf(module.operand(id, i));
    }
    const u32 width = ir::widthOf(module[module.operand(id, 0)].type);
    return ir::evaluate(instruction.op, width, operands).value() &
           ir::allOnes(ir::widthOf(instruction.type));
  }

  const ir::Module* module_ = nullptr;
  u32 loaded_;
  Vec<u32> parameters_;
};

void expectOffsetsWithin32Bits(const Case& built, const TranslationOptions& options) {
  const gcn::Shader shader = built.shader(gcn::Stage::Compute);
  const DrawResources resources = orThrow(findResources(translated(built, options), shader));
  for (const u32 loaded : {0x7ffffff0U, 0xc0000000U, 0xffffff00U, 0xfffffff0U, 0xfffffffcU, ~0U}) {
    OffsetFinder finder(loaded, resources.parameters);
    ASSERT_TRUE(translate(shader, options, &finder));
    ASSERT_GT(finder.offsets.size(), 5);
    EXPECT_GE(std::ranges::min(finder.offsets), 0) << loaded;
    EXPECT_LT(std::ranges::max(finder.offsets), i64{1} << 32) << loaded;
  }
}

TEST(Wrapping, NoOffsetInABindingIsNegativeOrPasses32Bits) {
  const std::pair<u32, std::string_view> accesses[] = {
      {0, "v_and_b32 v1, -4, v1\n buffer_load_dword v4, v1, s[12:15], 0 offen offset:64"},
      {0, "v_and_b32 v1, -4, v1\n buffer_store_dword v4, v1, s[12:15], 0 offen offset:64"},
      {0, "buffer_load_dwordx4 v[4:7], v1, s[12:15], 0 offen"},
      {0, "buffer_store_byte v4, v1, s[12:15], 0 offen"},
      {0, "tbuffer_load_format_xyzw v[4:7], v1, s[12:15], dfmt:14, nfmt:4, 0 offen"},
      {16, "v_add_i32 v1, vcc, 5, v1\n buffer_load_dwordx2 v[4:5], v1, s[12:15], 0 idxen"},
      {4, "buffer_load_dwordx4 v[4:7], v1, s[12:15], 0 idxen"}};
  for (const auto& [stride, access] : accesses) {
    const CaseBuilder built = accessingAt(0, access, true, {{Vsharp::stride, stride}});
    for (const u32 alignment : {4U, 256U}) {
      for (const bool isRobust : {true, false}) {
        SCOPED_TRACE(fmt::format("{}, {}, {}", access, alignment, isRobust));
        TranslationOptions options{.layout = {.pushConstantBytes = 128}};
        options.device.bufferAlignment = alignment;
        options.device.robustBufferAccess2 = isRobust;
        expectOffsetsWithin32Bits(built, options);
      }
    }
  }
}

} // namespace
} // namespace gcnspv::test
