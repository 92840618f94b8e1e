#include "gcn/lift/lift.hpp"

#include "gcn/lift/families.hpp"
#include "gcn/lift/probes.hpp"
#include "ir/analysis/cfg.hpp"

namespace gcnspv::gcn {
namespace {

using namespace ir;

[[gnu::always_inline]] inline void liftInstruction(Wave& wave) {
  switch (wave.instruction().encoding) {
  case Encoding::Sop1:
  case Encoding::Sop2:
  case Encoding::Sopk:
  case Encoding::Sopc:
    return liftScalarAlu(wave);
  case Encoding::Sopp:
    return liftScalarControl(wave);
  case Encoding::Smrd:
    return liftScalarMemory(wave);
  case Encoding::Vop1:
  case Encoding::Vop2:
  case Encoding::Vopc:
  case Encoding::Vop3:
    return liftVectorAlu(wave);
  case Encoding::Vop3p:
    return liftPacked(wave);
  case Encoding::Sdwa:
    return liftSdwa(wave);
  case Encoding::Dpp:
    return liftDpp(wave);
  case Encoding::Ds:
    return liftCrossLane(wave) ? void() : liftSharedMemory(wave);
  case Encoding::Mubuf:
  case Encoding::Mtbuf:
  case Encoding::Flat:
    return liftBuffer(wave);
  case Encoding::Mimg:
    return liftImage(wave);
  case Encoding::Vintrp:
    return liftInterpolation(wave);
  case Encoding::Exp:
    return liftExport(wave);
  }
}

Value isTaken(Wave& wave) {
  const auto anyIn = [&](u16 mask) { return wave.registers.scalarPair(mask).test(Op::AnyBit); };
  switch (wave.instruction().opcode) {
  case Opcode::s_cbranch_scc0:
    return !wave.scc();
  case Opcode::s_cbranch_scc1:
    return wave.scc();
  case Opcode::s_cbranch_vccz:
    return !anyIn(Operand::vcc);
  case Opcode::s_cbranch_vccnz:
    return anyIn(Operand::vcc);
  case Opcode::s_cbranch_execz:
    return !anyIn(Operand::exec);
  case Opcode::s_cbranch_execnz:
    return anyIn(Operand::exec);
  default:
    return wave.builder.boolean(false); // On a debugger's flags; none is attached.
  }
}

/// Whether each node leads only to the next in the list, as with a call to a fetch shader too.
bool runsStraight(const Program& program) {
  u32 following = 0;
  return std::ranges::all_of(program.nodes, [&](const Program::Node& node) {
    const u32 expected = ++following < program.nodes.size() ? following : Program::none;
    return node.taken == Program::none ? node.next == expected
                                       : node.taken == expected && node.next == Program::none;
  });
}

/// What the lanes from 0 to `last` are sure to lie within, in any wave of a shader whose waves may
/// not be full.
LaneExtent extentUpTo(const Shader& shader, u32 last) {
  if (shader.stage == Stage::Pixel) {
    return last < 4 ? LaneExtent::Quads : LaneExtent::Wave;
  }
  const u32 threads = shader.stage == Stage::Compute ? shader.threadsPerWorkgroup() % waveSize : 1;
  return last < threads ? LaneExtent::Launched : LaneExtent::Wave;
}

/// Makes a block for each run of nodes, between a new entry and a new exit; or one for them all.
class Skeleton {
public:
  Skeleton(const Program& program, Function& function) {
    function.addBlock();
    if (runsStraight(program)) {
      function.layout = {BlockId::Entry};
      return;
    }
    function.blocks.reserve(16);
    blockAt_.resize(program.nodes.size());
    firstNode_.push_back(Program::none);
    for (u32 node = 0; node < program.nodes.size(); ++node) {
      if (program.nodes[node].startsBlock) {
        blockAt_[node] = function.addBlock();
        firstNode_.push_back(node);
      }
    }
    exit_ = function.addBlock();
    function.addEdge(BlockId::Entry, blockAt_[0]);
    for (u32 index = 1; index < indexOf(exit_); ++index) {
      const BlockId block{index};
      const Program::Node& last = program.nodes[nodesOf(block).second - 1];
      if (last.taken != Program::none) {
        function.addEdge(block, blockAt_[last.taken]);
      }
      if (last.next != Program::none && last.next != last.taken) {
        function.addEdge(block, blockAt_[last.next]);
      }
      if (function[block].successors.empty()) {
        function.addEdge(block, exit_);
      }
    }
    function.layout = reversePostOrder(function);
  }

  bool isOneBlock() const { return exit_ == BlockId::Entry; }
  BlockId exit() const { return exit_; }

  /// From the first up to, but not including, the second.
  std::pair<u32, u32> nodesOf(BlockId block) const {
    const u32 next = indexOf(block) + 1;
    return {firstNode_[next - 1],
            next < firstNode_.size() ? firstNode_[next] : static_cast<u32>(blockAt_.size())};
  }

private:
  Vec<BlockId> blockAt_;
  Vec<u32> firstNode_;
  BlockId exit_ = BlockId::Entry;
};

class Lifter {
public:
  Lifter(const Shader& shader, const Program& program, bool omitsGuards, Module& module,
         Function& function)
      : program_(program), skeleton_(program, function),
        builder_(module, function, static_cast<u32>(program.nodes.size() + 64)),
        registers_(builder_, program, shader.allocatedVgprs()),
        wave_(builder_, registers_, shader, program, omitsGuards),
        jumpTargets_(program.jumps.size()), watchesWrites_(omitsGuards && !shader.hasFullWaves()) {}

  Lifted run() {
    wave_.begin(program_.nodes[0]);
    builder_.function[BlockId::Entry].body.reserve(256);
    launch(wave_);
    if (skeleton_.isOneBlock()) {
      for (u32 node = 0, end = static_cast<u32>(program_.nodes.size()); node < end; ++node) {
        liftNode(node);
      }
      liftExit();
      return finish();
    }
    builder_.terminate(Op::Branch);
    for (const BlockId block : std::span(builder_.function.layout).subspan(1)) {
      if (registers_.startsLoop(block)) {
        registers_.enterLoop(block, writesOfLoop(block));
      } else {
        registers_.enter(block);
      }
      if (block == skeleton_.exit()) {
        liftExit();
      } else {
        liftBlock(block);
      }
    }
    registers_.completePhis();
    return finish();
  }

private:
  Lifted finish() {
    if (const auto lane = registers_.highestLaneRead(); lane && watchesWrites_) {
      wave_.noteReadOf(extentUpTo(wave_.shader, *lane));
    }
    return {std::move(jumpTargets_),
            watchesWrites_ && wave_.unguardedWrites.mayBeSeen(builder_.function),
            std::move(maskedAccesses_)};
  }

  const RegisterSet& writesOfLoop(BlockId header) {
    if (loopWrites_.size() == 0) {
      loopWrites_ = findLoopWrites(builder_.function, [&](BlockId block) {
        const auto [first, end] = skeleton_.nodesOf(block);
        return std::span(program_.nodes).subspan(first, end - first);
      });
    }
    return loopWrites_[header];
  }

  void liftBlock(BlockId block) {
    const auto [first, end] = skeleton_.nodesOf(block);
    builder_.function[block].body.reserve(4 * (end - first) + 8);
    Value jumps;
    for (u32 node = first; node < end; ++node) {
      jumps = liftNode(node);
    }
    Vec<BlockId>& successors = builder_.function[block].successors;
    if (successors.size() == 1) {
      builder_.terminate(Op::Branch);
      return;
    }
    if (jumps.op() == Op::LogicalNot) {
      jumps = jumps.operand(0);
      std::swap(successors[0], successors[1]);
    }
    builder_.terminate(Op::BranchConditional, {jumps});
  }

  /// For a node that may or may not jump, returns whether it does.
  [[gnu::always_inline]] Value liftNode(u32 node) {
    wave_.begin(program_.nodes[node]);
    const Value ranIn = wave_.shader.hasProbes ? wave_.guard() : Value();
    const Value jumps = liftBegunNode(node);
    if (ranIn.exists()) [[unlikely]] {
      addProbe(wave_, node, ranIn);
    }
    return jumps;
  }

  Value liftBegunNode(u32 node) {
    if (wave_.instruction().info().has(trait::Branch | trait::Fork | trait::IndirectJump)) {
      return liftTransfer(node);
    }
    if (watchesWrites_ && wave_.instruction().encoding >= Encoding::Vop2) {
      wave_.unguardedWrites.noteInstruction(wave_.instruction(), wave_.exec().id, builder_.block());
    }
    if (const Encoding encoding = wave_.instruction().encoding;
        encoding >= Encoding::Mubuf && encoding <= Encoding::Mimg && mayHaveNoLane()) {
      maskedAccesses_.push_back(builder_.origin);
    }
    liftInstruction(wave_);
    return {};
  }

  bool mayHaveNoLane() {
    const Value exec = wave_.exec();
    return !exactExtent(builder_.module, exec.id) && exec.constant().value_or(0) == 0;
  }

  [[gnu::noinline]] Value liftTransfer(u32 node) {
    const OpcodeInfo& info = wave_.instruction().info();
    if (info.has(trait::Branch)) {
      return isTaken(wave_);
    }
    if (info.has(trait::Fork)) {
      return liftForkOrJoin(node);
    }
    liftIndirectJump(node);
    return {};
  }

  Value liftForkOrJoin(u32 index) {
    const Program::Node& node = program_.nodes[index];
    if (node.testsJoinTarget) {
      const Value candidate = wave_.codeAddress(program_.nodes[node.taken].address).low();
      return registers_.special(RegisterFile::Special::JoinTarget) == candidate;
    }
    switch (node.instruction.opcode) {
    case Opcode::s_cbranch_i_fork:
      return liftFork(wave_, wave_.codeAddress(node.instruction.branchTarget(node.address)));
    case Opcode::s_cbranch_g_fork:
      return liftFork(wave_, noteJumpTarget(index, wave_.source(1)));
    default:
      return liftJoin(wave_);
    }
  }

  void liftIndirectJump(u32 node) {
    const Instruction& in = wave_.instruction();
    if (callsMissingFetchShader(wave_.shader, in)) {
      fetchVertexAttributes(wave_);
      return;
    }
    if (in.opcode == Opcode::s_rfe_b64) {
      wave_.unsupported("there is no trap handler to return from");
    }
    noteJumpTarget(node, wave_.source(0));
    if (in.opcode == Opcode::s_swappc_b64) {
      wave_.write(in.dst, wave_.nextAddress());
    }
  }

  Value noteJumpTarget(u32 node, Value target) {
    const auto jump = std::ranges::lower_bound(program_.jumps, node, {}, &Program::Jump::node);
    jumpTargets_[jump - program_.jumps.begin()] =
        builder_.emit(Op::JumpTarget, Id::None, {target}).id;
    return target;
  }

  void liftExit() {
    if (wave_.shader.stage == Stage::Pixel) {
      const Value valid = registers_.special(RegisterFile::Special::ValidPixels);
      const Value isKept = valid.test(Op::LaneBit);
      if (wave_.shader.hasProbes) {
        addProbeAtExit(wave_, isKept);
      }
      builder_.emit(Op::KeepPixels, Id::None, {isKept});
    }
    builder_.terminate(Op::Return);
  }

  const Program& program_;
  Skeleton skeleton_;
  Builder builder_;
  RegisterFile registers_;
  Wave wave_;
  Vec<Id> jumpTargets_;
  bool watchesWrites_;
  Vec<u32> maskedAccesses_;
  Table<BlockId, RegisterSet> loopWrites_;
};

} // namespace

Lifted lift(const Shader& shader, const Program& program, bool omitsGuards, Module& module,
            Function& function) {
  return Lifter(shader, program, omitsGuards, module, function).run();
}

} // namespace gcnspv::gcn
