#pragma once

#include "gcn/shader.hpp"
#include "ir/error.hpp"
#include "transform/reflection.hpp"
#include "transform/resource_plan.hpp"

namespace gcnspv {

struct Translation {
  Vec<u32> spirv;
  Reflection reflection;
  ResourcePlan plan;
};

/// Guest code to SPIR-V 1.3, not validated. It is specialised for the descriptors that `shader`
/// has now. Any number of threads may translate at once.
Result<Translation> translate(const gcn::Shader& shader, const TranslationOptions& options);

} // namespace gcnspv
