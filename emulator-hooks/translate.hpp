#pragma once

#include "gcn/shader.hpp"
#include "ir/error.hpp"
#include "transform/reflection.hpp"
#include "transform/resources/resource_plan.hpp"

namespace gcnspv {

class PassObserver;
class Probes;

struct Translation {
  Vec<u32> spirv;
  Reflection reflection;
  ResourcePlan plan;
};

/// In LLVM's syntax; empty if there is none.
std::string instructionAt(const gcn::GuestMemory& memory, u64 address);

/// Guest code to SPIR-V 1.3, not validated. It is specialised for the descriptors that `shader`
/// has now. Any number of threads may translate at once. `probes` instrument it if it is their
/// stage.
Result<Translation> translate(const gcn::Shader& shader, const TranslationOptions& options,
                              PassObserver* observer = nullptr, Probes* probes = nullptr);

/// Translates again what has failed, to find what the error depends on: see `planOfError`. Empty if
/// it does not depend on the guest alone, as when memory ran out.
std::optional<ResourcePlan> groundsOf(const Error& error, const gcn::Shader& shader,
                                      const TranslationOptions& options);

/// Adds the stage of a draw to the message.
void nameStage(Error& error, gcn::Stage stage);

} // namespace gcnspv
