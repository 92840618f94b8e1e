#include "transform/wave/choose_model.hpp"

#include "gcn/guest_operations.hpp"
#include "gcn/memory_operations.hpp"
#include "ir/analysis/loops.hpp"
#include "ir/error.hpp"
#include "transform/rings/patch_slots.hpp"
#include "transform/wave/helper_pixels.hpp"

namespace gcnspv {
namespace {

using namespace ir;
using gcn::Stage;

/// Why this instruction needs the lanes of a wave to be together, or empty.
std::string_view crossLaneUse(const Module& module, const Uniformity& uniformity, Stage stage,
                              Id id) {
  // A compute shader's lanes are numbered by thread; a draw's only by how they were packed.
  const std::string_view numbered =
      stage == Stage::Compute ? std::string_view() : std::string_view("a lane's number is used");
  switch (module[id].op) {
  case Op::ReadLane:
  case Op::ReadFirstLane:
    return uniformity.varies(module.operand(id, 0)) ? "a value is read from another lane" : "";
  case Op::Swizzle:
    return stage == Stage::Pixel && gcn::staysInQuads(module.literal(id, 1)) ? ""
                                                                             : "lanes swap values";
  case Op::LaneId:
  case Op::WriteLane:
    return numbered;
  default:
    return uniformity.needsLaneBit(id) && uniformity.isOpaque(id) ? numbered : std::string_view();
  }
}

std::string_view firstCrossLaneUse(const Module& module, const Function& lifted,
                                   const Uniformity& uniformity, Stage stage) {
  if (!uniformity.picksBits() &&
      !uniformity.hasAny(Op::ReadLane, Op::ReadFirstLane, Op::Swizzle, Op::LaneId, Op::WriteLane)) {
    return {};
  }
  for (const Block& block : lifted.blocks) {
    for (const Id id : block.body) {
      if (!isGuestNonFloat(module[id].op) && module[id].type != type::U64) {
        continue;
      }
      if (const auto use = crossLaneUse(module, uniformity, stage, id); !use.empty()) {
        return use;
      }
    }
  }
  return {};
}

bool hasLdsAtomic(const Module& module, const Function& lifted) {
  return std::ranges::any_of(lifted.blocks, [&](const Block& block) {
    return std::ranges::any_of(block.body, [&](Id id) {
      return module[id].op == Op::SharedAtomic &&
             gcn::MemoryOperation(module, id).access.inGds == 0;
    });
  });
}

LaneProof proveLaneModel(Module& module, Function& lifted, const Uniformity& uniformity,
                         const gcn::Shader& shader, ResourceTracer& tracer) {
  if (uniformity.usesMaskAsData()) {
    return {.obstacle = "a mask is used as data"};
  }
  if (const auto use = firstCrossLaneUse(module, lifted, uniformity, shader.stage); !use.empty()) {
    return {.obstacle = use};
  }
  const bool isCompute = shader.stage == Stage::Compute;
  if (const auto why =
          isCompute ? whyLockstepMatters(module, lifted, uniformity, shader, tracer) : "";
      !why.empty()) {
    return {.obstacle = why};
  }
  if (shader.stage == Stage::Hull && hasLdsAtomic(module, lifted)) {
    return {.obstacle = "threads take turns at a word of their patch"};
  }
  if (shader.stage == Stage::Pixel && helpersShow(module, lifted, uniformity)) {
    return {.obstacle = "a pixel can tell which pixels of its quad are helpers"};
  }
  if (shader.stage == Stage::Pixel &&
      !writesOfHelpers(module, lifted, uniformity, shader).empty()) {
    return {.obstacle = "a helper pixel may write memory"};
  }
  return proveLanesIndependent(module, lifted, uniformity, isCompute && !shader.hasFullWaves());
}

bool hasIrreducibleLoop(const Function& lifted) {
  const Loops loops(lifted);
  return std::ranges::any_of(loops.headers(),
                             [&](BlockId each) { return loops.isIrreducible(each); });
}

/// The driver starts a new subgroup with each row of a workgroup.
bool emptySlotsMayLoop(const Function& lifted, const gcn::Shader& shader,
                       const DeviceProfile& device) {
  return device.avoidEmptySlotLoops && shader.stage == Stage::Compute &&
         shader.threadsAlong(0) % device.subgroupSize != 0 && !Loops(lifted).headers().empty();
}

u32 presentLanesOf(const gcn::Shader& shader) {
  return shader.stage == Stage::Hull    ? rings::hullThreadsOf(shader)
         : shader.stage == Stage::Pixel ? 4
                                        : 1;
}

/// The hardware packs vertices and pixels into waves as it likes, so partial ones are exact.
WaveModel alwaysExactFor(const gcn::Shader& shader) {
  return shader.stage == Stage::Compute ? WaveModel::Folded : WaveModel::Partial;
}

} // namespace

bool hullThreadsAreIndependent(Module& module, Function& lifted, const Uniformity& uniformity,
                               const gcn::Shader& shader, ResourceTracer& tracer) {
  return proveLaneModel(module, lifted, uniformity, shader, tracer).obstacle.empty();
}

LaneTrial tryLaneModel(Module& module, Function& lifted, const Uniformity& uniformity,
                       const gcn::Shader& shader, const TranslationOptions& options,
                       ResourceTracer& tracer) {
  const bool wavesPart = shader.stage == Stage::Compute &&
                         shader.threadsPerWorkgroup() > gcn::waveSize &&
                         wavesMayPartAtBarriers(module, lifted);
  if (options.forcedWaveModel == alwaysExactFor(shader)) {
    return {{.obstacle = "forced"}, wavesPart};
  }
  if (wavesPart) {
    return {{.obstacle = "waves may not all reach the same barriers"}, wavesPart};
  }
  LaneProof proof = proveLaneModel(module, lifted, uniformity, shader, tracer);
  if (!proof.obstacle.empty()) {
    tracer.plan.aliasing.clear();
  }
  return {std::move(proof)};
}

WaveChoice chooseWaveModel(LaneTrial trial, const Function& lifted, const gcn::Shader& shader,
                           const TranslationOptions& options) {
  const bool isCompute = shader.stage == Stage::Compute;
  const std::optional<WaveModel> forced = options.forcedWaveModel;
  if (forced == WaveModel::Folded && !isCompute) {
    fail(ErrorCode::Unsupported, "the folded wave model does not apply: it is for compute shaders");
  }
  const WaveModel alwaysExact = alwaysExactFor(shader);
  const DeviceProfile& device = options.device;
  const auto withoutProof = [&](std::string_view reason) {
    if (isCompute) {
      return WaveChoice{
          .model = alwaysExact, .reason = reason, .wavesPartAtBarriers = trial.wavesPartAtBarriers};
    }
    return WaveChoice{.model = alwaysExact,
                      .reason = reason,
                      .presentLanes = presentLanesOf(shader),
                      .leavesLoopsAtHeaders = device.avoidDivergentLoops};
  };
  LaneProof& proof = trial.proof;
  if (!proof.obstacle.empty()) {
    if (forced && forced != alwaysExact) {
      fail(ErrorCode::Unsupported, "the {} wave model does not apply: {}",
           forced == WaveModel::Lane ? "lane" : "partial", proof.obstacle);
    }
    return withoutProof(proof.obstacle);
  }
  const bool votes = emptySlotsMayLoop(lifted, shader, device);
  if (forced == WaveModel::Partial) {
    return {.model = WaveModel::Partial, .reason = "forced", .branchesByVote = votes};
  }
  const bool losesHelpers = device.avoidHelperLoops && shader.stage == Stage::Pixel;
  const bool avoidsLoop = proof.divergesInLoop && (device.avoidDivergentLoops || losesHelpers);
  const bool movesExits =
      isCompute ? forced && !hasIrreducibleLoop(lifted) : shader.stage != Stage::Pixel;
  if (votes || (avoidsLoop && !movesExits)) {
    constexpr std::string_view reason = "the driver miscompiles loops that invocations leave apart";
    if (forced) {
      fail(ErrorCode::Unsupported, "the lane wave model does not apply: {}", reason);
    }
    return isCompute
               ? WaveChoice{.model = WaveModel::Partial, .reason = reason, .branchesByVote = votes}
               : withoutProof(reason);
  }
  return {.model = WaveModel::Lane,
          .reason = "no lane can observe another",
          .ignoresOwnBit = std::move(proof.ignoresOwnBit),
          .leavesLoopsAtHeaders = avoidsLoop};
}

} // namespace gcnspv
