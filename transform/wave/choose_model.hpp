#pragma once

#include "gcn/shader.hpp"
#include "transform/options.hpp"
#include "transform/resources/resource_tracer.hpp"
#include "transform/wave/lane_proof.hpp"

namespace gcnspv {

struct WaveChoice {
  WaveModel model = WaveModel::Lane;
  std::string_view reason;
  /// For the lane model: see LaneProof.
  Table<ir::Id, u8> ignoresOwnBit;
  /// See wavesMayPartAtBarriers. Only in the folded model.
  bool wavesPartAtBarriers = false;
  /// For DeviceProfile::avoidEmptySlotLoops. Only in the partial model.
  bool branchesByVote = false;
  /// In a draw's partial model: the lanes that hold a thread. See absent_lanes.hpp.
  std::optional<u32> presentLanes;
  /// See moveExitsToHeaders.
  bool leavesLoopsAtHeaders = false;
};

/// Whether each thread of a hull shader gets the hardware's answer as a wave of its own.
bool hullThreadsAreIndependent(ir::Module& module, ir::Function& lifted,
                               const Uniformity& uniformity, const gcn::Shader& shader,
                               ResourceTracer& tracer);

struct LaneTrial {
  LaneProof proof;
  bool wavesPartAtBarriers = false;
};

/// Whether the lane model gives the hardware's answer. Needs the program of a whole wave, with no
/// dead code, and leaves it as it is.
LaneTrial tryLaneModel(ir::Module& module, ir::Function& lifted, const Uniformity& uniformity,
                       const gcn::Shader& shader, const TranslationOptions& options,
                       ResourceTracer& tracer);

/// The cheapest model that gives the hardware's answer, or the one that `options` force.
WaveChoice chooseWaveModel(LaneTrial trial, const ir::Function& lifted, const gcn::Shader& shader,
                           const TranslationOptions& options);

} // namespace gcnspv
