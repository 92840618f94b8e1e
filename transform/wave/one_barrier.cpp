#include "transform/wave/passes.hpp"

#include "transform/lower/interface.hpp"
#include "transform/opt/passes.hpp"

#include <algorithm>

namespace gcnspv {
namespace {

using namespace ir;

/// Lets values be used wherever their definitions have run, dominated by them or not.
class Demoter {
public:
  explicit Demoter(Builder& builder)
      : module_(builder.module), builder_(builder), variables_(module_.idCount()) {}

  void run() {
    Function& function = builder_.function;
    for (const BlockId block : function.layout) {
      builder_.setBlock(block);
      for (const Id id : std::exchange(function[block].body, {})) {
        fetchOperands(id);
        function[block].body.push_back(id);
      }
      fetchOperands(function[block].terminator);
      for (const BlockId successor : function[block].successors) {
        for (const Id phi : function[successor].phis) {
          fetchOperand(phi, function[successor].predecessorIndex(block));
        }
      }
    }
    for (const Id value : demoted_) {
      builder_.setBlock(module_[value].block);
      builder_.emit(Op::Store, Id::None, {variables_[value], value});
    }
  }

private:
  void fetchOperands(Id user) {
    for (u32 i = 0; i < module_[user].operandCount; ++i) {
      if (!module_[user].isLiteral(i)) {
        fetchOperand(user, i);
      }
    }
  }

  void fetchOperand(Id user, u32 index) {
    const Id value = module_.operand(user, index);
    const BlockId home = module_[value].block;
    if (home != builder_.block() && home != BlockId::Entry && home < BlockId::Interned) {
      const Id fetched = fetch(value);
      module_.operands(user)[index] = fetched;
    }
  }

  Id fetch(Id value) {
    const Id type = module_[value].type;
    if (widthOf(type) == 0 && module_[type].op != Op::TypeVector) {
      // No variable can hold a pointer or an image, but these are a step or two from a global.
      const Id copy = module_.clone(value, builder_.block());
      fetchOperands(copy);
      return builder_.function[builder_.block()].body.emplace_back(copy);
    }
    if (variables_.grownTo(value) == Id::None) { // A copy may use what was fetched before.
      variables_[value] =
          lower::Interface(builder_, gcn::Stage::Compute).variable(SpvStorageClassPrivate, type);
      demoted_.push_back(value);
    }
    const Id loaded = builder_.emit(Op::Load, type, {variables_[value]}).id;
    if (Table<Id, u8>& isUniform = builder_.function.uniformValues; isUniform.getOr(value) != 0) {
      isUniform.grownTo(loaded) = 1;
    }
    return loaded;
  }

  Module& module_;
  Builder& builder_;
  Table<Id, Id> variables_;
  Vec<Id> demoted_;
};

Vec<Id>::iterator firstBarrier(const Module& module, Block& block) {
  return std::ranges::find_if(block.body, [&](Id id) {
    return module[id].op == Op::ControlBarrier &&
           module.constantBits(module.operand(id, 0)) == SpvScopeWorkgroup;
  });
}

class BarrierLoop {
public:
  BarrierLoop(Builder& builder, u32 invocations)
      : invocations_(invocations), module_(builder.module), builder_(builder),
        function_(builder_.function), meeting_(function_.addBlock()),
        endedCount_(lower::Interface(builder, gcn::Stage::Compute)
                        .variable(SpvStorageClassWorkgroup, type::U32)) {}

  void run() {
    for (BlockId block : Vec<BlockId>(function_.layout)) {
      for (BlockId rest = splitAtBarrier(block); rest != BlockId::None;
           rest = splitAtBarrier(block)) {
        resumptions_.push_back(rest);
        goToMeeting(static_cast<u32>(resumptions_.size()));
        block = rest;
      }
      if (function_[block].successors.empty()) {
        builder_.setBlock(block);
        countEnded(Op::AtomicIIncrement);
        goToMeeting(ended);
      }
    }
    clearCount();
    buildMeeting();
    tidyCfg(module_, function_);
    Demoter(builder_).run();
  }

private:
  /// Where a wave goes on: this, or a resumption counted from 1.
  static constexpr u32 ended = 0;

  /// Returns a new block with what follows the first barrier, and leaves the builder before that.
  BlockId splitAtBarrier(BlockId id) {
    const auto barrier = firstBarrier(module_, function_[id]);
    if (barrier == function_[id].body.end()) {
      return BlockId::None;
    }
    barrier_ = *barrier;
    const BlockId rest =
        splitBlock(module_, function_, id, barrier + 1 - function_[id].body.begin());
    function_[id].body.pop_back();
    builder_.setBlock(id);
    return rest;
  }

  void goToMeeting(u32 place) {
    places_.push_back(builder_.word(place).id);
    builder_.branch(meeting_);
  }

  Value countEnded(Op atomic) {
    return builder_.emit(atomic, type::U32,
                         {endedCount_, builder_.word(SpvScopeWorkgroup), builder_.word(0)});
  }

  void wait() {
    function_[builder_.block()].body.push_back(module_.clone(barrier_, builder_.block()));
  }

  void clearCount() {
    builder_.setBlock(BlockId::Entry);
    builder_.emit(
        Op::AtomicStore, Id::None,
        {endedCount_, builder_.word(SpvScopeWorkgroup), builder_.word(0), builder_.word(0)});
    wait();
  }

  void buildMeeting() {
    builder_.setBlock(meeting_);
    const Value place = builder_.phi(meeting_, type::U32);
    // The second wait keeps the count still until everyone has read it.
    wait();
    const Value count = countEnded(Op::AtomicLoad);
    wait();
    const BlockId exit = function_.addBlock();
    leaveIf(count == invocations_, exit);
    for (u32 i = 0; i < resumptions_.size(); ++i) {
      leaveIf(place == i + 1, resumptions_[i]);
    }
    goToMeeting(ended);
    module_.setOperands(place.id, {places_});
    builder_.setBlock(exit);
    builder_.terminate(Op::Return);
  }

  void leaveIf(Value condition, BlockId target) {
    const BlockId next = function_.addBlock();
    builder_.branch(condition, target, next);
    builder_.setBlock(next);
  }

  u32 invocations_;
  Module& module_;
  Builder& builder_;
  Function& function_;
  BlockId meeting_;
  Id endedCount_;
  Id barrier_ = Id::None;
  Vec<BlockId> resumptions_;
  Vec<Id> places_; ///< Beside the meeting's predecessors.
};

} // namespace

void meetAtOneBarrier(Module& module, Function& function, u32 invocations) {
  // Lowering may have found that no barrier is ever reached.
  const auto waits = [&](Block& block) { return firstBarrier(module, block) != block.body.end(); };
  if (std::ranges::any_of(function.blocks, waits)) {
    Builder builder(module, function);
    BarrierLoop(builder, invocations).run();
  }
}

} // namespace gcnspv
