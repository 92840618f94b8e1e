#pragma once

#include "transform/resources/resource_tracer.hpp"
#include "transform/rings/estimate.hpp"

#include <functional>

namespace gcnspv::rings {

/// A lifted shader, with its blocks numbered in reverse post-order.
struct LiftedStage {
  const ir::Module& module;
  const ir::Function& function;
  const gcn::Shader& shader;
  ResourceTracer& tracer;
  bool threadsAreAlone = false; ///< Of a hull shader: each acts as a wave of its own.
};

/// Runs one thread of the first patch or primitive of a wave, as far as that can be done without
/// its data. A loop is followed round by round for as long as it is known when it ends, and that is
/// cheap. After that its values only grow, until they hold those of every round.
class ThreadEvaluator {
public:
  explicit ThreadEvaluator(const LiftedStage& stage);

  /// Small numbers that it takes from user data or memory are relied on as they are now.
  void needAddress(ir::Id value) { need(value, true); }
  void needCondition(ir::Id value) { need(value, false); }
  /// Relies on those that branches depend on too, such as the length of a loop.
  void relyOnBranches();
  void watch(ir::Id instruction) { marks_[instruction] |= Watched; }

  /// Calls `visit` each time that the thread may come to a watched instruction.
  void run(u32 thread, const std::function<void(ir::Id)>& visit);
  /// Of a needed value, during a visit.
  Estimate operator[](ir::Id value) const;

private:
  enum Mark : u8 { Needed = 1, InAddress = 2, Fixed = 4, Watched = 8, Divides = 16 };

  struct BlockState {
    Vec<Estimate> incoming; ///< For each phi.
    u32 pendingSince = 0;   ///< A value of `clock_`; zero if nothing is waiting to enter.
    u32 lastVisit = 0;
    u32 rounds = 0;
    bool isWidened = false;
  };

  void orderBlocks();
  void need(ir::Id root, bool inAddress);
  bool fix(ir::Id value);
  Estimate evaluate(ir::Id instruction) const;
  Estimate evaluateDivision(ir::Id step);
  Estimate launchValue(ir::Id input) const;
  void runBlock(ir::BlockId id, const std::function<void(ir::Id)>& visit);
  void follow(ir::BlockId from, ir::BlockId to);
  bool mayHaveLeft(const BlockState& header) const;
  bool isWorthAnotherRound(ir::BlockId header) const;

  LiftedStage stage_;
  const ir::Module& module_;
  Table<ir::Id, u8> marks_;
  Table<ir::Id, Estimate> values_;
  Table<ir::BlockId, BlockState> blocks_;
  Table<ir::BlockId, u32> turns_; ///< The blocks of a loop come before those that it leads to.
  Vec<ir::BlockId> pending_;      ///< The one whose turn is first is last.
  /// No header then stands between two rounds, so values only grow from the start.
  bool isIrreducible_ = false;
  u32 thread_ = 0;
  /// The first reciprocal of a known number that a run came to, and that number. The thread is run
  /// for each result that a device may give it. Any other stays unknown.
  std::optional<std::pair<ir::Id, u64>> reciprocal_;
  int reciprocalError_ = 0;
  u32 clock_ = 0;
  u32 lastChange_ = 0;
  u64 steps_ = 0;
};

} // namespace gcnspv::rings
