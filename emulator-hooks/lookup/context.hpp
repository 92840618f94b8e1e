#pragma once

#include "emulator-hooks/lookup/assembly.hpp"
#include "emulator-hooks/lookup/hiding_memory.hpp"
#include "emulator-hooks/lookup/translator.hpp"

namespace gcnspv::lookup {

inline constexpr u32 mostStagesInDraw = 5;

/// The shaders of one dispatch or draw, in pipeline order.
struct Stages {
  std::array<const Variant*, mostStagesInDraw> variants{};
  u32 count = 0;
  DrawShape shape;

  void add(const Variant* variant) {
    if (variant != nullptr) {
      variants[count++] = variant;
    }
  }
  /// Ends a draw with its pixel shader, if it has one, and with any generated stages. The guest's
  /// last two may give way to edited copies. Returns why it cannot, or null.
  [[nodiscard]] const Error* link(Translator& translator, const Assembly& assembly,
                                  bool lastProvokes, const Variant* pixel);
  std::span<const Variant* const> all() const { return {variants.data(), count}; }
};

/// One command stream's registers, and the results of its last lookup. Failures are thrown, but for
/// refusals: those may come with each draw, and throwing one takes longer than a lookup.
class Context {
public:
  Context(Translator& translator, const gcn::GuestMemory& memory)
      : translator(translator), memory(memory), withoutGpuWrites(memory),
        reader(translator.reclaimer()) {}
  // It points into itself.
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // Null if it is refused. A caller that may yet withhold the work calls `handOver` itself.
  const gcnspv_work* lookUp(bool draws, bool generic, bool lastProvokes, bool handsOver = true);
  const gcnspv_bound_stage* lookUp(gcn::Stage stage, bool generic);

  /// The host is given the last lookup's work, and so will watch its code. In the same visit.
  void handOver();

  /// For a host that is not shown the result, and so will not watch the code. If there is no vertex
  /// shader, it finds the pixel shader alone. During a visit; false if it is refused.
  bool lookUpAhead(bool draws, bool lastProvokes);

  /// Why the last lookup was refused.
  const Error& refusal() const { return *refusal_; }
  /// Makes that a copy of `error`.
  void refuse(const Error& error) { refusal_ = &(otherRefusal_ = error); }
  /// Keeps a pipeline from being freed until the next is held. During a visit.
  void hold(const Resident& pipeline) {
    reader.hold(mostStagesInDraw, pipeline, translator.budget().frame);
  }

  /// Of the last dispatch or draw.
  const Stages& stages() const { return stages_; }
  const gcnspv_work& work() const { return work_; }
  /// The guest memory that the last lookup went by, whether or not it was refused.
  std::span<const gcnspv_range> listReads();

  Translator& translator;
  const gcn::GuestMemory& memory;
  HidingMemory withoutGpuWrites; ///< What lookups read.
  Reclaimer::Reader reader;
  gcn::Registers registers;
  /// Otherwise a lookup throws if it would have to.
  bool mayTranslate = true;

private:
  const Variant* find(gcn::Stage stage, bool generic);
  bool findStages(bool draws, bool generic, bool lastProvokes);
  void holdStages();

  std::array<StageOutput, gcn::stageCount> outputs_; ///< By stage.
  /// Those that the last lookup filled in.
  std::array<StageOutput*, mostStagesInDraw> found_{};
  u32 foundCount_ = 0;
  std::array<gcnspv_bound_stage, 2> generated_{};
  Stages stages_;
  std::array<const gcnspv_bound_stage*, mostStagesInDraw> bound_{};
  gcnspv_work work_{};
  Error otherRefusal_;
  const Error* refusal_ = &otherRefusal_;
  std::vector<gcnspv_range> reads_;
};

} // namespace gcnspv::lookup
