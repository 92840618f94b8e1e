#pragma once

#include "emulator-hooks/executor/prepared_stage.hpp"
#include "emulator-hooks/lookup/variant.hpp"
#include "emulator-hooks/vulkan/pipeline_cache.hpp"

#include <list>

namespace gcnspv::vulkan {

/// What a request would give, for modules from any source, such as GLSL twins.
class PreparedWork {
public:
  /// Compiles the pipeline, unless `pipelines` has it. It refers to the stages.
  PreparedWork(const Capabilities& device, PipelineCache& pipelines, const Case& testCase,
               std::span<const PreparedStage> stages);
  PreparedWork(const PreparedWork&) = delete;
  PreparedWork& operator=(const PreparedWork&) = delete;

  const gcnspv_vk_pipeline* pipeline = nullptr;
  gcnspv_work work{};

private:
  struct Stage {
    explicit Stage(const PreparedStage& prepared);

    lookup::Variant variant;
    Vec<BufferRange> buffers;
    gcnspv_bound_stage bound;
  };

  StageLink link_;
  std::list<Stage> stages_;
  std::vector<const gcnspv_bound_stage*> bound_;
};

} // namespace gcnspv::vulkan
