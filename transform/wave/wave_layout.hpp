#pragma once

#include "transform/options.hpp"

namespace gcnspv {

/// How lanes lie on invocations. Of the `subgroupSize` invocations that hold a wave, invocation i
/// has lanes i, i + subgroupSize and so on. These are its copies: a per-lane instruction is made
/// once for each. In a draw's partial model the invocations are a quad or one alone, and only copy
/// 0 has threads.
struct WaveLayout {
  WaveModel model = WaveModel::Lane;
  u32 copies = 1;
  u32 subgroupSize = gcn::waveSize; ///< Unless it is that, the size is fixed.
  u32 waves = 1;                    ///< In a workgroup.
  bool wavesPartAtBarriers = false;
  bool hasAbsentLanes = false; ///< It is the partial model of a quad or a vertex.
  u32 patchThreads = 0;        ///< In a hull shader's partial model, where they are the wave.
};

} // namespace gcnspv
