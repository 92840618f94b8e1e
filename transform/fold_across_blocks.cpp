#include "ir/fold.hpp"
#include "ir/mask_logic.hpp"
#include "transform/passes.hpp"

#include <functional>

namespace gcnspv {
namespace {

using namespace ir;

/// For each phi, the one value that it has, or itself. Each starts with none and only ever gains
/// values, so phis that merely hand a value round a cycle, reducible or not, are seen through.
class SoleValues {
public:
  SoleValues(const Module& module, const Function& function) : module_(module) {
    Vec<Id> open;
    for (const Block& block : function.blocks) {
      open.insert(open.end(), block.phis.begin(), block.phis.end());
    }
    if (!open.empty()) {
      sole_.assign(module.idCount());
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (const Id phi : open) {
        const Id value = meet(phi);
        changed |= std::exchange(sole_[phi], value) != value;
      }
      std::erase_if(open, [&](Id phi) { return sole_[phi] == phi; });
    }
    any_ = !open.empty();
  }

  bool any() const { return any_; }
  Id of(Id phi) const { return sole_[phi]; }

private:
  Id meet(Id phi) const {
    Id common = Id::None;
    for (Id value : module_.operands(phi)) {
      if (module_[value].op == Op::Bitcast) {
        value = module_.operand(value, 0);
      }
      if (value == phi) {
        continue;
      }
      if (module_[value].op == Op::Phi) {
        value = sole_[value];
      }
      if (common != Id::None && value != Id::None && !isSame(value, common)) {
        return phi;
      }
      common = common == Id::None ? value : common;
    }
    return common;
  }

  /// A cast of a constant is another constant.
  bool isSame(Id a, Id b) const {
    return a == b ||
           (module_.constantBits(a) && module_.constantBits(a) == module_.constantBits(b));
  }

  const Module& module_;
  Table<Id, Id> sole_;
  bool any_ = false;
};

/// Of a word that starts at constants and only has constants added: the low bits that stay clear.
u32 clearBitsOfCounter(const Module& module, Id phi) {
  constexpr u32 mostSources = 8; // Each use of the phi asks anew.
  if (module[phi].op != Op::Phi || module[phi].type != type::U32 ||
      module[phi].operandCount > mostSources) {
    return 0;
  }
  u32 steps = 0;
  for (const Id source : module.operands(phi)) {
    const bool isStep = module[source].op == Op::IAdd && module.operand(source, 0) == phi;
    steps |= module.constantBits(isStep ? module.operand(source, 1) : source).value_or(1);
  }
  return ~(steps | (0 - steps));
}

/// Other counters are not worth a pass over the function.
bool countsWholeWords(const Module& module, Id phi) {
  return (clearBitsOfCounter(module, phi) & 3) == 3;
}

class Rewriter {
public:
  Rewriter(Module& module, Function& function)
      : module_(module), builder_(module, function), replacements_(module.idCount()) {}

  bool run(const SoleValues& soleValues) {
    Function& function = builder_.function;
    for (const BlockId id : function.layout) {
      Block& block = function[id];
      const auto isSole = [&](Id phi) { return soleValues.of(phi) != phi; };
      const auto mayFold = [&](Id each) { return joinsMasks(each) || leavesCounterAsItIs(each); };
      if (!changed_ && std::ranges::none_of(block.phis, isSole) &&
          std::ranges::none_of(block.body, mayFold)) {
        continue;
      }
      builder_.setBlock(id);
      const Vec<Id> body = std::exchange(block.body, {});
      block.body.reserve(body.size());
      std::erase_if(block.phis, [&](Id phi) { return replacePhi(phi, soleValues.of(phi)); });
      for (const Id instruction : body) {
        refold(instruction);
      }
      substitute(function[id].terminator);
    }
    for (const Block& block : function.blocks) {
      for (const Id phi : block.phis) {
        substitute(phi);
      }
    }
    return changed_;
  }

private:
  bool replacePhi(Id phi, Id value) {
    if (value == phi) {
      return false;
    }
    builder_.origin = module_[phi].origin;
    const Id current = replacements_[value] != Id::None ? replacements_[value] : value;
    replace(phi, builder_.value(current).as(module_[phi].type).id);
    return true;
  }

  void replace(Id id, Id with) {
    replacements_[id] = with;
    changed_ = true;
  }

  bool joinsMasks(Id id) const {
    return module_[id].op == Op::BitwiseOr && module_[id].type == type::U64;
  }

  /// Whether it aligns or bounds a counter that needs neither, as a scalar load does its offset.
  bool leavesCounterAsItIs(Id id) const {
    const Op op = module_[id].op;
    if (op != Op::BitwiseAnd && op != Op::GlslUMin) {
      return false;
    }
    const u32 clear = clearBitsOfCounter(module_, module_.operand(id, 0));
    const u64 kept = module_.constantBits(module_.operand(id, 1)).value_or(0);
    return clear != 0 && (kept | clear) == ~0U;
  }

  /// Of `a | b` where one mask lies within the other, the larger.
  Id largerMask(Id id) {
    if (!joinsMasks(id)) {
      return Id::None;
    }
    const auto [older, newer] = std::minmax({module_.operand(id, 0), module_.operand(id, 1)});
    // A proof that succeeds is mostly short, and leaves steps for one that is not.
    constexpr u32 stepsPerProof = 16;
    proofSteps_ += stepsPerProof;
    return isSubset(module_, newer, older, proofSteps_) ? older : Id::None;
  }

  [[gnu::always_inline]] bool substitute(Id instruction) {
    bool changed = false;
    module_.forEachUse(instruction, [&](Id& use) {
      if (const Id replacement = replacements_.getOr(use); replacement != Id::None) {
        use = replacement;
        changed = true;
      }
    });
    return changed;
  }

  void refold(Id id) {
    if (substitute(id) && has(module_[id].op, trait::Pure)) {
      const Instruction instruction = module_[id];
      builder_.origin = instruction.origin;
      const Id folded = fold(builder_, instruction.op, instruction.type,
                             {module_.operandsAndLiterals(id), std::identity()});
      if (folded != Id::None) {
        replace(id, folded);
        return;
      }
    }
    if (const Id mask = largerMask(id); mask != Id::None) {
      replace(id, mask);
      return;
    }
    if (leavesCounterAsItIs(id)) {
      replace(id, module_.operand(id, 0));
      return;
    }
    builder_.function[builder_.block()].body.push_back(id);
  }

  Module& module_;
  Builder builder_;
  Table<Id, Id> replacements_;
  u32 proofSteps_ = 1024;
  bool changed_ = false;
};

} // namespace

bool foldAcrossBlocks(Module& module, Function& function) {
  const SoleValues soleValues(module, function);
  const bool hasMasksOrCounters = std::ranges::any_of(function.blocks, [&](const Block& block) {
    return std::ranges::any_of(block.phis, [&](Id phi) {
      return module[phi].type == type::U64 || countsWholeWords(module, phi);
    });
  });
  return (soleValues.any() || hasMasksOrCounters) && Rewriter(module, function).run(soleValues);
}

} // namespace gcnspv
