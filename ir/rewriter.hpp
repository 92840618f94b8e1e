#pragma once

#include "ir/builder.hpp"

namespace gcnspv::ir {

/// The walk that passes share. It visits the instructions of a function after their operands, and
/// lets a rule replace each. The rule builds with `builder`, which stands just before the
/// instruction and has its origin, and it may branch with Builder::when. What uses a replaced value
/// is folded anew. What is built before a walk goes to the start of the function.
class Rewriter {
public:
  Rewriter(Module& module, Function& function)
      : builder(module, function), entrySize_(function[BlockId::Entry].body.size()) {}

  Builder builder;

  /// `rule(Value)` returns something better, or no value to keep the instruction. True if anything
  /// changed.
  bool improve(auto rule) {
    return walk([&](Value instruction) {
      const Value better = rule(instruction);
      return better.exists() ? better : instruction;
    });
  }

  /// Each instruction that `isChosen(Id)` gives way to what `rule(Value)` builds and returns.
  bool lower(auto isChosen, auto rule) {
    const Function& function = builder.function;
    const auto first = std::ranges::find_if(function.layout, [&](BlockId block) {
      return std::ranges::any_of(function[block].body, isChosen);
    });
    if (first == function.layout.end()) {
      return false;
    }
    // Nothing earlier can use a result, but the entry block may have gained instructions.
    Vec<BlockId> blocks(first - (first != function.layout.begin()), function.layout.end());
    blocks[0] = BlockId::Entry;
    return walkOver(
        blocks, [&](Value each) { return isChosen(each.id) ? rule(each) : each; }, [] {},
        [](Id) {});
  }

  /// Far cheaper than a walk. It does not look at phis.
  bool hasAny(auto isChosen) const {
    return std::ranges::any_of(builder.function.layout, [&](BlockId block) {
      return std::ranges::any_of(builder.function[block].body, isChosen);
    });
  }

  /// The same, but no instruction changes until `atEnd` has run, so that a rule may analyse the
  /// function as it was. Then those that were chosen become copies of their results, for the next
  /// walk to forward. One that is its own result stays. That makes this the cheapest kind.
  void expand(auto isChosen, auto rule, auto atEnd) {
    Function& function = builder.function;
    for (const BlockId block : Vec<BlockId>(function.layout)) {
      if (block == BlockId::Entry || std::ranges::any_of(function[block].body, isChosen)) {
        const Vec<Id> body = open(block);
        auto kept = body.begin();
        for (auto next = kept; (next = std::find_if(next, body.end(), isChosen)) != body.end();
             ++next) {
          keepAll({kept, next});
          kept = next;
          builder.origin = builder.module[*next].origin;
          const Id result = rule(builder.value(*next)).id;
          expanded_.emplace_back(*next, result);
        }
        keepAll({kept, body.end()});
        close(block);
      }
    }
    finish();
    atEnd();
    leaveCopies();
  }
  void expand(auto isChosen, auto rule) {
    expand(isChosen, rule, [] {});
  }

  /// `rule(Value)` returns the instruction to keep it, its replacement, or no value to drop it. The
  /// two hooks build at the start of the function, and before each terminator.
  bool walk(auto rule, auto atStart, auto atEndOfBlock) {
    return walkOver(Vec<BlockId>(builder.function.layout), rule, atStart, atEndOfBlock);
  }
  bool walk(auto rule) {
    return walk(
        rule, [] {}, [](Id /*terminator*/) {});
  }

  /// During a walk: puts an instruction that no block lists where the builder stands, by way of
  /// `rule`.
  void visit(Id id, auto rule) {
    if (prepare(id)) {
      const Id result = rule(builder.value(id)).id;
      result == id ? keep(id) : replace(id, result);
    }
  }
  /// Makes the instructions still to come, and all phis, use `with` in place of `id`.
  void replace(Id id, Id with);
  /// What stands for `id` by now.
  Id current(Id id) const { return replacements_.getOr(id) != Id::None ? replacements_[id] : id; }

private:
  bool walkOver(const Vec<BlockId>& blocks, auto rule, auto atStart, auto atEndOfBlock) {
    for (const BlockId block : blocks) {
      const Vec<Id> body = open(block);
      if (block == BlockId::Entry) {
        atStart();
      }
      for (const Id id : body) {
        visit(id, rule);
      }
      builder.origin = builder.module[terminator_].origin;
      atEndOfBlock(terminator_);
      close(block);
    }
    return finish();
  }

  Vec<Id> open(BlockId block);
  /// False if the instruction folded away.
  bool prepare(Id id) {
    builder.origin = builder.module[id].origin;
    const bool mayFold = substitute(id) || builder.module[id].op == Op::CopyObject;
    return !mayFold || !refold(id);
  }
  bool refold(Id id);
  void keep(Id id) {
    const BlockId block = builder.module[id].block = builder.block();
    builder.function[block].body.push_back(id);
  }
  void keepAll(std::span<const Id> instructions);
  void leaveCopies();
  void close(BlockId original);
  bool finish();
  [[gnu::always_inline]] bool substitute(Id user) {
    bool changed = false;
    const std::span<const Id> replacements = replacements_.items();
    if (!replacements.empty()) {
      builder.module.forEachUse(user, [&](Id& use) {
        if (indexOf(use) < replacements.size() && replacements[indexOf(use)] != Id::None) {
          use = replacements[indexOf(use)];
          changed = true;
        }
      });
    }
    return changed;
  }

  Table<Id, Id> replacements_;
  Vec<std::pair<Id, Id>> expanded_;
  std::size_t entrySize_;
  Id terminator_ = Id::None;
  Vec<BlockId> successors_;
  u32 blocksAtStart_ = 0;
  bool changed_ = false;
};

/// Has values used in place of their copies, as any walk does.
inline void forwardCopies(Module& module, Function& function) {
  Rewriter(module, function).walk([](Value instruction) { return instruction; });
}

} // namespace gcnspv::ir
