#include "transform/pipeline.hpp"
#include "transform/rings/stage_links.hpp"
#include "transform/wave/passes.hpp"

namespace gcnspv {
namespace {

ir::Module& liftedModule(LiftedShader& lifted, std::optional<ir::Module> program) {
  program ? lifted.adopt(std::move(*program)) : lifted.lift();
  return lifted.module();
}

} // namespace

Compilation::Compilation(const gcn::Shader& shader, const TranslationOptions& options,
                         std::optional<ir::Module> program, Observations* observations)
    : shader(shader), options(options), lifted(shader, observations),
      module(liftedModule(lifted, std::move(program))),
      function(lifted.function()), reflection{.stage = shader.stage,
                                              .guestInstructions = lifted.instructionCount(),
                                              .descriptorSet = options.layout.descriptorSet} {
  lifted.tracer().plan.bufferAlignment = options.device.bufferAlignment;
}

LaneTrial& Compilation::laneTrial() {
  if (!trial_) {
    trial_ = tryLaneModel(module, function, lifted.uniformity(), shader, options, lifted.tracer());
  }
  return *trial_;
}

void Compilation::refresh() {
  lifted.refresh();
  trial_.reset();
}

WaveChoice& Compilation::waveChoice() {
  if (!choice_) {
    choice_ = chooseWaveModel(std::move(laneTrial()), function, shader, options);
    reflection.waveModel = choice_->model;
    reflection.waveModelReason = choice_->reason;
    if (!shader.hasUserData && !lifted.tracer().plan.aliasing.empty()) {
      reflection.assume("written buffers are linear and overlap no others");
    }
  }
  return *choice_;
}

WaveLayout& Compilation::waveLayout() {
  if (!layout_) {
    layout_ = layoutFor(waveChoice(), shader, options.device);
  }
  return *layout_;
}

const FloatTarget& Compilation::floatTarget() {
  if (!floatTarget_) {
    floatTarget_ = chooseFloatTarget(module, function, shader, options);
  }
  return *floatTarget_;
}

const rings::StageRings* Compilation::rings() {
  if (!std::exchange(hasLinkedRings_, true)) {
    rings_ = linkRings(lifted, shader, waveChoice());
  }
  return rings_ ? &*rings_ : nullptr;
}

} // namespace gcnspv
