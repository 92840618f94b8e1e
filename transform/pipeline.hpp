#pragma once

#include "transform/float/passes.hpp"
#include "transform/lifted_shader.hpp"
#include "transform/rings/stage_rings.hpp"
#include "transform/wave/choose_model.hpp"
#include "transform/wave/wave_layout.hpp"

namespace gcnspv {

/// One shader on its way through the passes. Only their list sees it: each pass is handed the parts
/// that it needs. What one pass leaves for later ones is worked out on first use, so that a pass
/// can also run by itself, on the text form.
class Compilation {
public:
  /// Lifts the shader's code, or else takes `program` for it.
  Compilation(const gcn::Shader& shader, const TranslationOptions& options,
              std::optional<ir::Module> program = std::nullopt,
              Observations* observations = nullptr);

  const gcn::Shader& shader;
  const TranslationOptions& options;
  LiftedShader lifted;
  ir::Module& module;
  ir::Function& function;
  Reflection reflection;
  /// The plan lists these after the shader's own buffers.
  Vec<ResourcePlan::Buffer> streamOutBuffers;
  ir::Id missedTexture = ir::Id::None; ///< See lower::lowerImages.

  ResourceTracer& tracer() { return lifted.tracer(); }
  /// Of the program as it is, until the model is chosen.
  LaneTrial& laneTrial();
  /// After a pass has rewritten the program of the wave.
  void refresh();
  WaveChoice& waveChoice();
  WaveLayout& waveLayout();
  const FloatTarget& floatTarget();
  std::optional<WaveModel> chosenModel() const {
    return choice_ ? std::optional(choice_->model) : std::nullopt;
  }
  /// Null for a stage that has none.
  const rings::StageRings* rings();

private:
  std::optional<LaneTrial> trial_;
  std::optional<WaveChoice> choice_;
  std::optional<WaveLayout> layout_;
  std::optional<FloatTarget> floatTarget_;
  std::optional<rings::StageRings> rings_;
  bool hasLinkedRings_ = false;
};

struct Pass {
  std::string_view name;
  std::string_view summary;
  void (*run)(Compilation&);
  /// Whether a translation runs it. Null for always.
  bool (*applies)(Compilation&) = nullptr;
};

/// What follows lifting, in order.
std::span<const Pass> passes();
/// Throws a Failure for an unknown name.
const Pass& passNamed(std::string_view name);

/// Is shown the program after lifting and after each pass that ran. It may throw a Failure.
class PassObserver {
public:
  virtual ~PassObserver() = default;

  virtual void after(std::string_view pass, const Compilation& compilation) = 0;
};

/// Leaves a structured module of SPIR-V operations, with its reflection and its plan.
void runPasses(Compilation& compilation, PassObserver* observer);

} // namespace gcnspv
