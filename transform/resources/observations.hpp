#pragma once

#include "gcn/lift/code_source.hpp"
#include "transform/resources/resource_plan.hpp"

#include <list>

namespace gcnspv {

/// All that a translation has looked at of its draw. A plan requires only what the finished shader
/// relies on; an error may have come of any of this.
struct Observations {
  /// Of one tracer. A translation has several if it lifts again, or lifts other stages.
  struct Trace {
    gcn::ProgramSlot slot;
    ResourcePlan plan; ///< Left here when the tracer ends.
    Vec<ResourcePlan::Node> values;
    Vec<ResourcePlan::Node> jumpTargets;
    Vec<ResourcePlan::Node> loadsIfMapped; ///< That are otherwise left to the device.
    Vec<std::array<ResourcePlan::UsedDescriptor, 2>> bufferPairs;
    Vec<ResourcePlan::ImageOverlap> imagePairs;
  };

  gcn::RegisterReads registers{};
  Vec<gcn::CodeSource> code;
  std::list<Trace> traces;
};

/// A plan whose conditions, and the mapping of whose loads, come to the same in every draw in which
/// translation would look at the same and so fail as it did. Where the error has an address, the
/// plan's two parameters yield it. It lacks the conditions of registers, and of the own code.
ResourcePlan planOfError(const Error& error, const gcn::Shader& shader,
                         const Observations& observations);

} // namespace gcnspv
