#include "transform/pipeline.hpp"

#include "ir/rewriter.hpp"
#include "transform/link/primitive_id.hpp"
#include "transform/lower/half_floats.hpp"
#include "transform/lower/passes.hpp"
#include "transform/opt/passes.hpp"
#include "transform/resources/transfer.hpp"
#include "transform/structurize/structurize.hpp"
#include "transform/wave/drop_guards.hpp"
#include "transform/wave/helper_pixels.hpp"
#include "transform/wave/passes.hpp"
#include "transform/wave/thread_ids.hpp"
#include "transform/workarounds/workarounds.hpp"

namespace gcnspv {
namespace {

using gcn::Stage;

bool isDraw(Compilation& c) {
  return c.shader.stage != Stage::Compute;
}

bool mayHoldStaleValues(Compilation& c) {
  using enum ir::Op;
  const Uniformity& uniformity = c.lifted.uniformity();
  // Lanes without a thread must not count, as they do in a workgroup's last wave.
  return (uniformity.picksBits() || uniformity.keepsBarycentrics()) && isDraw(c) &&
         !uniformity.usesMaskAsData() &&
         !uniformity.hasAny(ReadLane, ReadFirstLane, WriteLane, LaneId);
}

/// A driver whose helpers read zeros is given texel buffers, but not in a shader that writes.
bool loadsAlikeInAllLanes(Compilation& c) {
  const bool helpersReadZeros =
      c.options.device.avoidStorageBufferLoads &&
      c.lifted.uniformity().hasAny(ir::Op::BufferStore, ir::Op::BufferAtomic);
  return !isDraw(c) || (c.shader.stage == Stage::Pixel && !helpersReadZeros);
}

void refreshIf(Compilation& c, bool changed) {
  if (changed) {
    c.refresh();
  }
}

void findUniformValues(Compilation& c) {
  // One load's address may come from another.
  constexpr u32 mostRounds = 4;
  for (u32 round = 0; round < mostRounds; ++round) {
    const Vec<ir::Id> loads =
        findUniformLoads(c.module, c.function, c.lifted.uniformity(), c.shader.stage, c.tracer());
    if (loads.empty()) {
      break;
    }
    std::ranges::for_each(loads, [&](ir::Id load) { c.lifted.takeAsUniform(load); });
    c.refresh();
  }
  refreshIf(c, bypassFirstLaneReads(c.module, c.function, c.lifted.uniformity()));
}

// clang-format off
constexpr Pass allPasses[] = {
    // The program of a whole wave.
    {"fold-float-constants", "works out exact float operations on constants",
     [](Compilation& c) { refreshIf(c, foldFloatConstants(c.module, c.function)); }},
    {"match-divisions", "makes one operation of each sequence that divides floats",
     [](Compilation& c) { refreshIf(c, matchDivisions(c.module, c.function, dividesF64(c.shader.stage, c.options))); }},
    {"float-peepholes", "rewrites short patterns of float operations",
     [](Compilation& c) { refreshIf(c, applyFloatPeepholes(c.module, c.function)); },
     [](Compilation& c) { return !c.options.device.floats.saturatesIntegers || !c.options.device.floats.preciseReciprocals; }},
    {"defer-primitive-id", "leaves it to the pixel shader to find the number of its primitive",
     [](Compilation& c) {
       deferPrimitiveId(c.module, c.function, c.shader, c.reflection);
       c.lifted.refresh();
     },
     [](Compilation& c) { return c.shader.verticesHavePrimitiveId(); }},
    {"drop-stale-masks", "takes out the halves of masks that are left in scalars and never seen",
     [](Compilation& c) { refreshIf(c, dropStaleMasks(c.module, c.function, c.lifted.uniformity())); },
     [](Compilation& c) { return c.lifted.uniformity().usesMaskAsData(); }},
    {"drop-stale-values", "takes out the barycentrics and stray masks that no lane can see",
     [](Compilation& c) { refreshIf(c, dropStaleValues(c.module, c.function, c.lifted.uniformity())); },
     mayHoldStaleValues},
    {"find-uniform-values", "finds the loads and reads of a lane that give all lanes the same",
     findUniformValues,
     [](Compilation& c) { return loadsAlikeInAllLanes(c) && !c.laneTrial().proof.obstacle.empty(); }},
    {"choose-wave-model", "picks the cheapest wave model that is exact",
     [](Compilation& c) { c.waveChoice(); }},
    {"find-transfer", "finds out whether a compute shader is a plain fill or copy",
     [](Compilation& c) { findTransfer(c.module, c.function, c.shader, c.tracer(), c.reflection); },
     [](Compilation& c) { return !isDraw(c) && c.lifted.instructionCount() <= longestTransfer && c.lifted.uniformity().hasAny(ir::Op::BufferStore); }},
    {"delegate-helper-writes", "has a launched pixel store for the lanes that hold none",
     [](Compilation& c) {
       const Vec<ir::Id> writes = writesOfHelpers(c.module, c.function, c.lifted.uniformity(), c.shader);
       if (!writes.empty()) {
         delegateWrites(c.module, c.function, c.lifted.uniformity(), writes);
         c.lifted.refresh();
       }
     },
     [](Compilation& c) { return c.shader.stage == Stage::Pixel && c.waveChoice().model == WaveModel::Partial; }},
    {"link-rings", "finds the inputs and outputs that the words of rings stand for",
     [](Compilation& c) { c.rings(); },
     isDraw},
    {"check-ordered-counts", "refuses a ds_ordered_count whose order cannot be kept",
     [](Compilation& c) { checkOrderedCounts(c.module, c.function, c.shader, c.tracer(), c.waveChoice().wavesPartAtBarriers); },
     [](Compilation& c) { return c.lifted.uniformity().hasAny(ir::Op::SharedAtomic); }},
    {"order-wave-accesses", "keeps the memory accesses of a wave in lockstep",
     [](Compilation& c) { orderWaveAccesses(c.module, c.function, c.shader, c.tracer()); },
     [](Compilation& c) { return c.waveChoice().model == WaveModel::Folded; }},
    {"drop-guards", "takes out the selects on EXEC that keep what no lane needs",
     [](Compilation& c) { dropGuards(c.module, c.function, c.lifted.uniformity()); },
     [](Compilation& c) { return !isDraw(c) && c.lifted.uniformity().hasAny(ir::Op::Ballot); }},
    {"lower-wave", "makes the program of one invocation from that of the wave",
     [](Compilation& c) {
       const rings::StageRings* const rings = c.rings();
       c.waveLayout() = lowerWave(c.module, c.function, c.lifted.uniformity(), c.waveChoice(), c.shader, c.options.device,
                                  [rings](ir::Id id) { return rings != nullptr && rings->find(id) != nullptr; });
     }},

    // The program of one invocation. Addresses are analysed before their inputs are lowered.
    {"lower-rings", "turns accesses to rings into inputs and outputs",
     [](Compilation& c) {
       if (const rings::StageRings* const rings = c.rings()) {
         c.streamOutBuffers = lower::lowerRings(c.module, c.function, c.shader, c.options.device, *rings, c.tracer(), c.reflection);
       }
     },
     [](Compilation& c) { return c.rings() != nullptr; }},
    {"lower-floats", "makes up the difference between what MODE asks and what the device gives",
     [](Compilation& c) { lowerFloats(c.module, c.function, c.floatTarget()); }},
    {"lower-images", "binds images and samplers, and lowers what uses them",
     [](Compilation& c) { c.missedTexture = lower::lowerImages(c.module, c.function, c.shader, c.options, c.waveLayout(), c.tracer(), c.reflection); }},
    {"lower-buffers", "lowers scalar loads, barriers, and accesses to buffers, LDS and scratch",
     [](Compilation& c) {
       lower::lowerBuffers(c.module, c.function, c.shader, c.options, c.waveLayout(), c.tracer(), c.reflection);
       bindTransfer(c.tracer().plan, c.reflection);
     }},
    {"lower-thread-ids", "takes the numbers of lanes, threads and workgroups from built-ins",
     [](Compilation& c) { lowerThreadIds(c.module, c.function, c.shader, c.waveLayout(), c.reflection); }},
    {"lower-stage-io", "lowers vertex inputs, interpolation and exports",
     [](Compilation& c) { lower::lowerStageIo(c.module, c.function, c.shader, c.options.device, c.tracer(), c.reflection); },
     isDraw},
    {"forward-copies", "has values used in place of their copies, and folds what that uncovers",
     [](Compilation& c) { ir::forwardCopies(c.module, c.function); },
     [](Compilation& c) { return !isDraw(c); }},
    {"simplify", "merges blocks, and folds what reaches across them",
     [](Compilation& c) { simplify(c.module, c.function); }},
    {"remove-dead-code", "drops what no effect needs",
     [](Compilation& c) { removeDeadCode(c.module, c.function); }},
    {"declare-pixel-inputs", "declares the inputs that a pixel shader still reads",
     [](Compilation& c) { lower::declarePixelInputs(c.module, c.function, c.shader, c.options.device, c.tracer(), c.reflection); },
     [](Compilation& c) { return c.shader.stage == Stage::Pixel; }},
    {"fence-floats", "hides the operands by which a driver would simplify a float operation wrongly",
     [](Compilation& c) {
       const bool isExact = c.options.hasExactFloats(c.shader.stage);
       const FloatFences ifExact = c.options.device.avoidFoldedDenormals ? FloatFences::Everywhere : FloatFences::ForConstants;
       fenceFloats(c.module, c.function, isExact ? ifExact : FloatFences::ForNans, c.floatTarget().device, c.tracer());
     }},
    {"expand-half-packs", "spells out the packing of f16 that no export has absorbed",
     [](Compilation& c) { lower::expandHalfPacks(c.module, c.function, c.options.hasExactFloats(c.shader.stage)); }},
    {"lower-parameters", "reads what the plan computes from push constants or a buffer",
     [](Compilation& c) { lower::lowerParameters(c.module, c.function, c.options, c.tracer().plan, c.reflection); }},
    {"bound-loops-after-miss", "ends a long loop if a page or a texture was missed",
     [](Compilation& c) { lower::boundLoopsAfterMiss(c.module, c.function, c.options.layout, c.reflection, c.missedTexture); },
     [](Compilation& c) { return c.reflection.pageReportBinding || c.reflection.heapSet; }},
    {"meet-at-one-barrier", "makes a loop round one barrier, for waves that may reach different ones",
     [](Compilation& c) { meetAtOneBarrier(c.module, c.function, c.reflection.workgroupSize[0]); },
     [](Compilation& c) { return c.waveLayout().wavesPartAtBarriers; }},
    {"loop-over-workgroups", "has a few workgroups run all those of an indirect dispatch",
     [](Compilation& c) { loopOverWorkgroups(c.module, c.function, c.options.layout, c.reflection); },
     [](Compilation& c) { return loopsOverWorkgroups(c.shader, c.reflection); }},

    // Driver workarounds: see docs/drivers.md.
    {"move-exits-to-headers", "leaves each loop only at its header",
     [](Compilation& c) { moveExitsToHeaders(c.module, c.function); },
     [](Compilation& c) { return c.waveChoice().leavesLoopsAtHeaders; }},
    {"avoid-uniform-pointers", "makes each pointer into a page look divergent",
     [](Compilation& c) { avoidUniformPointers(c.module, c.function, c.shader.stage); },
     [](Compilation& c) { return c.options.device.avoidUniformPointers && c.reflection.pageTableBinding; }},
    {"narrow-wide-booleans", "gives 32 bits to 64-bit loop phis of all zeros or all ones",
     [](Compilation& c) { narrowWideBooleans(c.module, c.function); }},
    {"fence-roundings", "keeps each operation's rounding without NoContraction",
     [](Compilation& c) {
       // Metal reorders nothing in a module that preserves signed zeros, but still fuses. An exact stage
       // does not rely on that, as MoltenVK can be told to use fast math regardless.
       fenceRoundings(c.module, c.function, c.options.hasExactFloats(c.shader.stage) || !c.options.device.floats.canPreserveSpecials);
     },
     [](Compilation& c) { return c.options.device.avoidNoContraction; }},
    {"avoid-float-roundings", "rounds to whole numbers by other arithmetic",
     [](Compilation& c) { avoidFloatRoundings(c.module, c.function, c.options.device.avoidRoundingSingles, c.options.device.avoidRoundingDoubles); },
     [](Compilation& c) { return c.options.device.avoidRoundingSingles || c.options.device.avoidRoundingDoubles; }},
    {"avoid-signed-zero-choices", "disguises each choice between a one and the zero of the other sign",
     [](Compilation& c) { avoidSignedZeroChoices(c.module, c.function); },
     [](Compilation& c) { return c.options.device.avoidSignedZeroChoices; }},
    {"avoid-wide-casts", "joins two words by a shift",
     [](Compilation& c) { avoidWideCasts(c.module, c.function); },
     [](Compilation& c) { return c.options.device.avoidWideCasts; }},

    // SPIR-V.
    {"lower-wide-types", "spells out the halves of 64-bit values, and checks that the device has those",
     [](Compilation& c) { lower::lowerWideTypes(c.module, c.function, c.options.device); }},
    {"declare-float-controls", "asks the device for the float modes that the code relies on",
     [](Compilation& c) { declareFloatControls(c.module, c.floatTarget(), c.options.device.floats); }},
    {"declare-reconvergence", "asks for maximal reconvergence if the code relies on its subgroup",
     [](Compilation& c) { declareMaximalReconvergence(c.module, c.waveChoice().model); },
     [](Compilation& c) { return c.options.device.maximalReconvergence; }},
    {"declare-entry-point", "names the function and its interface",
     [](Compilation& c) { lower::declareEntryPoint(c.module, c.function, c.shader.stage); }},
    {"structurize", "adds merges and continue targets",
     [](Compilation& c) { structurizeCfg(c.module, c.function); }},
    {"keep-loops-rolled", "tells the driver not to unroll the loops that sample textures",
     [](Compilation& c) { lower::keepLoopsRolled(c.module, c.function); },
     [](Compilation& c) { return !c.reflection.samplers.empty(); }},
    {"mark-non-uniform", "tells the driver which descriptors differ between invocations",
     [](Compilation& c) { lower::markNonUniform(c.module, c.function, c.shader.stage); },
     [](Compilation& c) { return c.reflection.indexesDescriptors(); }},
};
// clang-format on

} // namespace

std::span<const Pass> passes() {
  return allPasses;
}

const Pass& passNamed(std::string_view name) {
  const auto* const found = std::ranges::find(allPasses, name, &Pass::name);
  if (found == std::end(allPasses)) {
    fail(ErrorCode::BadInput, "there is no pass \"{}\"", name);
  }
  return *found;
}

void runPasses(Compilation& compilation, PassObserver* observer) {
  if (observer != nullptr) {
    observer->after("lift", compilation);
  }
  for (const Pass& pass : allPasses) {
    if (pass.applies == nullptr || pass.applies(compilation)) {
      pass.run(compilation);
      if (observer != nullptr) {
        observer->after(pass.name, compilation);
      }
    }
  }
}

} // namespace gcnspv
