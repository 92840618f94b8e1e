#include "emulator-hooks/translate.hpp"

#include "emulator-hooks/default_floats.hpp"
#include "gcn/isa/decoder.hpp"
#include "gcn/isa/disassembler.hpp"
#include "gcn/isa/graphics_registers.hpp"
#include "spv/writer.hpp"
#include "transform/pipeline.hpp"
#include "transform/trace/probes.hpp"

namespace gcnspv {
namespace {

void checkWorkgroup(const gcn::Shader& shader) {
  const u64 threads = u64{shader.threadsAlong(0)} * shader.threadsAlong(1) * shader.threadsAlong(2);
  if (threads == 0 || threads > gcn::mostThreadsPerWorkgroup) {
    fail(ErrorCode::BadInput,
         "COMPUTE_NUM_THREAD_X, _Y and _Z make a workgroup of {} threads; it must have 1 to {}",
         threads, gcn::mostThreadsPerWorkgroup);
  }
}

void checkStages(const gcn::Shader& shader) {
  const gcn::Registers& registers = shader.registers;
  using namespace gcn::stages_en;
  constexpr std::array<u32, 4> pipelines = {0, withTessellation, withGeometry, withBoth};
  const u32 enabled = shader.read(registers.vgtShaderStagesEn, all);
  if (std::ranges::count(pipelines, enabled) == 0) {
    fail(ErrorCode::Unsupported, "VGT_SHADER_STAGES_EN is {:#x}, which makes no graphics pipeline",
         registers.vgtShaderStagesEn);
  }
  if (shader.isIn(gcn::DrawTrait::Patches) != registers.tessellates()) {
    fail(ErrorCode::BadInput, "a patch_list needs tessellation in VGT_SHADER_STAGES_EN, and "
                              "tessellation needs a patch_list");
  }
  bool isEnabled = false;
  registers.forEachStageBeforePixels([&](gcn::Stage stage) { isEnabled |= stage == shader.stage; });
  if (!isEnabled) {
    fail(ErrorCode::BadInput, "VGT_SHADER_STAGES_EN does not enable this stage");
  }
}

void requireRegisters(ResourcePlan& plan, const gcn::Shader& shader) {
  plan.registers.reserve(16);
  const gcn::RegisterReads& reads = *shader.reads;
  const u32* const end = reads.data() + reads.size();
  const auto isRead = [](u32 mask) { return mask != 0; };
  for (const u32* mask = reads.data(); (mask = std::find_if(mask, end, isRead)) != end; ++mask) {
    const auto index = static_cast<u32>(mask - reads.data());
    plan.registers.push_back({index, *mask, gcn::watchedWord(shader.registers, index) & *mask});
  }
}

/// The shader notes its reads.
Translation compile(const gcn::Shader& shader, const TranslationOptions& options,
                    PassObserver* observer, Observations* observations, Probes* probes = nullptr) {
  if (shader.stage == gcn::Stage::Compute) {
    checkWorkgroup(shader);
  } else if (shader.stage != gcn::Stage::Pixel) {
    checkStages(shader);
  }
  Compilation compilation(shader, options, std::nullopt, observations);
  shader.hasProbes ? probes->runPasses(compilation) : runPasses(compilation, observer);
  ResourcePlan& plan = compilation.tracer().plan;
  plan.buffers.insert(plan.buffers.end(), compilation.streamOutBuffers.begin(),
                      compilation.streamOutBuffers.end());
  requireRegisters(plan, shader);
  return {spv::write(compilation.module), std::move(compilation.reflection), std::move(plan)};
}

} // namespace

std::string instructionAt(const gcn::GuestMemory& memory, u64 address) {
  std::array<u32, 2> words{};
  const std::size_t bytes = memory.read(address, std::as_writable_bytes(std::span(words)));
  const Result<gcn::Instruction> instruction = gcn::decode(std::span(words).first(bytes / 4));
  return instruction ? gcn::disassemble(*instruction) : std::string();
}

Result<Translation> translate(const gcn::Shader& shader, const TranslationOptions& options,
                              PassObserver* observer, Probes* probes) {
  const DefaultFloats floats;
  return guarded([&] {
    try {
      gcn::RegisterReads reads{};
      gcn::Shader watched = shader;
      watched.reads = &reads;
      watched.hasProbes = probes != nullptr && probes->subject.stage == shader.stage;
      return compile(watched, options, observer, nullptr, probes);
    } catch (Failure& failure) {
      if (failure.error.address && failure.error.instruction.empty()) {
        failure.error.instruction = instructionAt(shader.memory, *failure.error.address);
      }
      throw;
    }
  });
}

std::optional<ResourcePlan> groundsOf(const Error& error, const gcn::Shader& shader,
                                      const TranslationOptions& options) {
  const DefaultFloats floats;
  Observations observations;
  gcn::Shader watched = shader;
  watched.reads = &observations.registers;
  const auto failsAlike = [&] {
    try {
      compile(watched, options, nullptr, &observations);
      return false;
    } catch (const Failure& failure) {
      return failure.error.message == error.message;
    }
  };
  if (!guarded(failsAlike).value_or(false)) {
    return std::nullopt;
  }
  Result<ResourcePlan> plan = guarded([&] { return planOfError(error, shader, observations); });
  if (!plan) {
    return std::nullopt;
  }
  requireRegisters(*plan, watched);
  return std::move(*plan);
}

void nameStage(Error& error, gcn::Stage stage) {
  if (stage != gcn::Stage::Compute) {
    error.message += fmt::format(" ({} shader)", gcn::stageNames[indexOf(stage)]);
  }
}

} // namespace gcnspv
