#include "transform/wave/passes.hpp"

#include "gcn/memory_operations.hpp"
#include "ir/evaluate.hpp"
#include "ir/fold.hpp"
#include "transform/wave/absent_lanes.hpp"
#include "transform/wave/lanes.hpp"
#include "transform/wave/wave_reductions.hpp"

#include <ranges>

namespace gcnspv {
namespace {

using namespace ir;

class WaveLowering {
public:
  WaveLowering(Module& module, Function& function, const Uniformity& uniformity,
               const WaveChoice& choice, const WaveLayout& layout, const gcn::Shader& shader,
               const DeviceProfile& device, const AbsentLanes* absentLanes)
      : module_(module), function_(function), builder_(module, function), uniformity_(uniformity),
        layout_(layout), absentLanes_(absentLanes), values_(builder_, layout.copies),
        lanes_(builder_, values_, uniformity, choice, layout, shader, device.int64) {}

  void run() {
    // A hint for the structurizer, which seldom makes phis in a small graph.
    constexpr u32 fewBlocks = 4;
    marksUniformValues_ = function_.blockCount() > fewBlocks;
    if (marksUniformValues_) {
      function_.uniformValues = uniformity_.uniformValues();
    }
    if (layout_.model == WaveModel::Folded && uniformity_.hasAny(Op::Swizzle)) {
      findReductions();
    }
    for (const BlockId block : function_.layout) {
      values_.block = block;
      builder_.setBlock(block);
      const Vec<Id> body = std::exchange(function_[block].body, {});
      Vec<Id>& lowered = function_[block].body; // No block is added.
      lowered.reserve(body.size());
      for (const Id phi : std::exchange(function_[block].phis, {})) {
        lowerPhi(phi);
      }
      for (const Id id : body) {
        if (staysAsItIs(id)) {
          lowered.push_back(id);
        } else {
          builder_.origin = module_[id].origin;
          lowerInstruction(id);
          noteIfUniform(id);
        }
      }
      lowerBranch(function_[block]);
    }
    completePhis();
  }

private:
  struct Phi {
    Id original;
    Id lowered;
    u32 copy;
    bool isView;
  };

  /// Those that cover whole subgroups. Lowering changes operands, so this comes before it.
  void findReductions() {
    const u64 subgroup = allOnes(layout_.subgroupSize);
    forEachInstruction(function_, [&](Id id) {
      const auto found = uniformity_.varies(id) ? std::nullopt : matchReduction(module_, id);
      if (found && (found->lanes & ~u64{0} / subgroup) * subgroup == found->lanes) {
        reductions_.grownTo(id) = *found;
      }
    });
  }

  Value reduced(const WaveReduction& reduction) {
    Value own;
    for (values_.copy = 0; values_.copy < layout_.copies; ++values_.copy) {
      if ((reduction.lanes >> values_.copy * layout_.subgroupSize & 1) != 0) {
        const Value word = values_.of(reduction.source);
        own = own.exists() ? own.apply(reduction.combine, word) : word;
      }
    }
    values_.copy = 0;
    return lanes_.reduceOverSubgroup(reduction.inSubgroup, own).apply(Op::OfOtherLane);
  }

  /// From copy `first` on. Absent lanes that are alike share one value, or have none.
  void forEachCopy(Id id, u32 first, bool varies, auto make, auto define) {
    using Form = AbsentLanes::Form;
    const u32 copies = varies ? layout_.copies : 1;
    const Form later = absentLanes_ != nullptr ? absentLanes_->formOf(id) : Form::Each;
    Value value = builder_.value(id);
    for (values_.copy = first; values_.copy < copies; ++values_.copy) {
      if (values_.copy == 0 || later == Form::Each ||
          (later == Form::Shared && values_.copy == 1)) {
        value = make();
      } else if (later == Form::Zero && widthOf(value.type()) != 0) {
        value = builder_.constant(value.type(), 0);
      }
      define(value);
    }
    values_.copy = 0;
  }

  /// Makes whichever of its value and, for a mask, its lanes' bits are needed.
  void lowerViews(Id id, auto make) {
    // With the whole wave at hand, a mask's value is gathered where it is used, not carried along.
    const bool gathersValue = (layout_.model == WaveModel::Folded || layout_.hasAbsentLanes) &&
                              uniformity_.comesFromLanes(id);
    if (uniformity_.needsValue(id) && !gathersValue) {
      forEachCopy(
          id, 0, uniformity_.varies(id), [&] { return make(false); },
          [&](Value value) { values_.define(id, value); });
    }
    if (uniformity_.needsLaneBit(id)) {
      forEachCopy(
          id, 0, uniformity_.bitsDiffer(id) && !lanes_.isPacked(id), [&] { return make(true); },
          [&](Value view) { lanes_.defineView(id, view); });
    }
    if (gathersValue && uniformity_.needsValue(id)) {
      values_.define(id, lanes_.valueFromView(id));
    }
  }

  void lowerPhi(Id phi) {
    builder_.origin = module_[phi].origin;
    lowerViews(phi, [&](bool isView) {
      const Id viewType = lanes_.isPacked(phi) ? type::U32 : type::Bool;
      const Id lowered =
          !isView && values_.copy == 0
              ? function_[values_.block].phis.emplace_back(phi)
              : builder_.phi(values_.block, isView ? viewType : module_[phi].type).id;
      phis_.push_back({phi, lowered, values_.copy, isView});
      return builder_.value(lowered);
    });
    noteIfUniform(phi);
  }

  [[gnu::always_inline]] bool staysAsItIs(Id id) const {
    const Instruction& instruction = module_[id];
    if (instruction.type == type::U64 || instruction.type == type::Bool ||
        Lanes::handles(instruction.op)) {
      return false;
    }
    u32 defined = layout_.copies - 1;
    module_.forEachUse(id, [&](Id use) { defined |= indexOf(values_.firstCopyOf(use)); });
    return defined == 0;
  }

  [[gnu::noinline]] void lowerInstruction(Id id) {
    if (indexOf(id) < reductions_.size() && reductions_[id].lanes != 0) {
      return values_.define(id, reduced(reductions_[id]));
    }
    const Op op = module_[id].op;
    if (Lanes::handles(op) || (module_[id].type == type::U64 && has(op, trait::Pure))) {
      // These are made anew, since a view reads the operands as they were.
      return lowerViews(id, [&](bool isView) {
        return isView               ? lanes_.computeView(id)
               : Lanes::handles(op) ? lanes_.lower(id)
                                    : cloneOf(id);
      });
    }
    function_[values_.block].body.push_back(id);
    if (module_[id].type == type::Bool) {
      values_.define(id, builder_.value(id)); // A branch may settle it for its users.
    }
    if (layout_.copies > 1) {
      forEachCopy(
          id, 1, uniformity_.varies(id), [&] { return cloneOf(id); },
          [&](Value value) { values_.define(id, value); });
    }
    bool changed = false;
    module_.forEachUse(id,
                       [&](Id& use) { changed |= std::exchange(use, values_.use(use).id) != use; });
    if (changed && has(op, trait::Pure)) {
      const OperandList operands(module_.operandsAndLiterals(id), std::identity());
      if (const Id folded = fold(builder_, op, module_[id].type, operands); folded != Id::None) {
        function_[values_.block].body.erase(
            std::ranges::find(std::views::reverse(function_[values_.block].body), id).base() - 1);
        values_.define(id, builder_.value(folded));
      }
    }
  }

  Value cloneOf(Id id) {
    const Op op = module_[id].op;
    OperandList operands(module_.operandsAndLiterals(id),
                         [&](Id use) { return values_.use(use).id; });
    if (op == Op::LaneId || op == Op::LaneInput) {
      operands.add(Literal(values_.copy));
    }
    const Value clone = builder_.emit(op, module_[id].type, operands);
    if (gcn::isBufferOperation(op) || gcn::isSharedOperation(op)) {
      gcn::MemoryOperation operation(module_, clone.id);
      operation.access.copy = values_.copy;
      module_.operands(clone.id)[operation.writes ? 1 : 0] = Id{operation.access.literal().word};
    }
    return clone;
  }

  void lowerBranch(const Block& block) {
    if (block.successors.size() < 2) {
      return;
    }
    builder_.origin = module_[block.terminator].origin;
    const Value condition = lanes_.branchCondition(values_.operand(block.terminator, 0));
    module_.operands(block.terminator)[0] = condition.id;
    if (layout_.model == WaveModel::Lane &&
        function_[block.successors[0]].predecessors.size() == 1) {
      values_.learnThat(condition, block.successors[0]);
    }
  }

  /// Backwards, so that a phi's own operands change only after its clones and views have read them.
  void completePhis() {
    Vec<Id> operands;
    for (const Phi& phi : std::views::reverse(phis_)) {
      values_.copy = phi.copy;
      operands.clear();
      for (const BlockId predecessor : function_[module_[phi.original].block].predecessors) {
        values_.block = predecessor;
        builder_.setBlock(predecessor);
        const Id source = module_.operand(phi.original, static_cast<u32>(operands.size()));
        operands.push_back(
            (phi.isView ? lanes_.viewFor(phi.original, source) : values_.use(source)).id);
      }
      module_.setOperands(phi.lowered, {operands});
    }
  }

  void noteIfUniform(Id id) {
    if (!uniformity_.varies(id) && marksUniformValues_) {
      function_.uniformValues.grownTo(values_.of(id).id) = 1;
    }
  }

  Module& module_;
  Function& function_;
  Builder builder_;
  const Uniformity& uniformity_;
  const WaveLayout& layout_;
  const AbsentLanes* absentLanes_; ///< Null unless the wave has them.
  LaneValues values_;
  Lanes lanes_;
  Vec<Phi> phis_;
  Table<Id, WaveReduction> reductions_;
  bool marksUniformValues_ = false;
};

/// No invocation computes them.
void refuseLanesOutsidePatch(const Module& module, const Function& function,
                             const Uniformity& uniformity, u32 threads) {
  const AbsentLanes lanes(module, function, uniformity, threads, allOnes(threads),
                          [](Id) { return false; });
  if (lanes.observer() != Id::None) {
    failAt(module.guestAddress(module[lanes.observer()].origin), ErrorCode::Unsupported,
           "a hull shader cannot use lanes that may lie outside its patch");
  }
}

} // namespace

WaveLayout layoutFor(const WaveChoice& choice, const gcn::Shader& shader,
                     const DeviceProfile& device) {
  WaveLayout layout{.model = choice.model, .wavesPartAtBarriers = choice.wavesPartAtBarriers};
  if (choice.presentLanes && shader.stage == gcn::Stage::Hull) {
    layout.patchThreads = *choice.presentLanes;
    return layout;
  }
  if (choice.presentLanes) {
    layout.subgroupSize = *choice.presentLanes;
    layout.hasAbsentLanes = true;
    return layout;
  }
  if (shader.stage == gcn::Stage::Compute) {
    layout.waves = divideRoundingUp(shader.threadsPerWorkgroup(), gcn::waveSize);
  }
  if (choice.model != WaveModel::Lane &&
      (!std::has_single_bit(device.subgroupSize) || device.subgroupSize < 4 ||
       device.subgroupSize > gcn::waveSize)) {
    fail(ErrorCode::MissingFeature,
         "the shader needs subgroups of 4, 8, 16, 32 or 64 invocations, and the device has {}",
         device.subgroupSize);
  }
  if (choice.model == WaveModel::Folded) {
    layout.subgroupSize = device.subgroupSize;
    layout.copies = gcn::waveSize / device.subgroupSize;
  }
  return layout;
}

WaveLayout lowerWave(Module& module, Function& function, const Uniformity& uniformity,
                     const WaveChoice& choice, const gcn::Shader& shader,
                     const DeviceProfile& device, std::function<bool(Id)> needsThread) {
  WaveLayout layout = layoutFor(choice, shader, device);
  if (layout.patchThreads != 0) {
    refuseLanesOutsidePatch(module, function, uniformity, layout.patchThreads);
  }
  std::optional<AbsentLanes> absentLanes;
  if (layout.hasAbsentLanes) {
    absentLanes.emplace(module, function, uniformity, layout.subgroupSize, 0,
                        std::move(needsThread));
  }
  if (const Id observer = absentLanes ? absentLanes->observer() : Id::None; observer != Id::None) {
    // There, the lifter gave every lane the number 0.
    if (shader.runsAlone()) {
      failAt(module.guestAddress(module[observer].origin), ErrorCode::Unsupported,
             "a shader that streams out or has its rings on chip cannot use other lanes");
    }
    layout.copies = gcn::waveSize / layout.subgroupSize;
  }
  WaveLowering(module, function, uniformity, choice, layout, shader, device,
               absentLanes ? &*absentLanes : nullptr)
      .run();
  return layout;
}

} // namespace gcnspv
