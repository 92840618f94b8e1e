#pragma once

#include "transform/resources/resource_tracer.hpp"

namespace gcnspv {

/// A word of a dispatch along X, modulo 2^32: multiples of the workgroup's and the thread's ids,
/// a constant, and a value that the plan computes.
struct ThreadForm {
  u32 perGroup = 0;
  u32 perThread = 0;
  u32 constant = 0;
  ResourcePlan::Node traced = ResourcePlan::Node::None;

  bool isUniform() const { return perGroup == 0 && perThread == 0; }
  bool isConstant() const { return isUniform() && traced == ResourcePlan::Node::None; }
  bool differsByConstantFrom(const ThreadForm& other) const {
    return perGroup == other.perGroup && perThread == other.perThread && traced == other.traced;
  }
};

/// A bool, or its negation.
struct Condition {
  ir::Id value;
  bool isNegated = false;

  auto operator<=>(const Condition&) const = default;
};

/// All of them hold. They are sorted.
using Conditions = Vec<Condition>;

/// Exact forms of the words of a lifted compute shader, in the threads where some conditions hold.
/// Unlike AddressAnalysis, it sees through the guards of vector writes.
class ThreadForms {
public:
  ThreadForms(const ir::Module& module, ResourceTracer& tracer, u32 threads)
      : module_(module), tracer_(tracer), threads_(threads) {}

  /// What the functions below may take for granted.
  Conditions assumed;
  /// The forms given so far hold for dispatches of no more than these.
  u32 mostWorkgroups = ~0U;

  /// Just when a bool, or a thread's bit of a mask, is set.
  Conditions conditionsOf(ir::Id value);
  /// Without casts, and without the guards that `assumed` implies.
  ir::Id unguarded(ir::Id value);
  std::optional<ThreadForm> formOf(ir::Id value);
  /// The form in the first thread of the dispatch.
  ResourcePlan::Node startOf(const ThreadForm& form);

private:
  /// Bounds the recursion, and the time: operands are shared, and visited once for each use.
  static constexpr u32 mostSteps = 20'000;
  static constexpr u32 deepest = 48;

  Conditions conditionsOf(ir::Id value, u32 depth);
  std::optional<ThreadForm> formOf(ir::Id value, u32 depth);
  std::optional<ThreadForm> formOfInput(ir::Id input) const;
  std::optional<ThreadForm> combine(ir::Op op, const ThreadForm& a, const ThreadForm& b);
  ThreadForm sum(const ThreadForm& a, const ThreadForm& b);
  ThreadForm times(const ThreadForm& form, u32 factor);
  std::optional<ThreadForm> keptBy(const ThreadForm& form, u32 mask);
  u64 highestInFirstGroup(const ThreadForm& form) const;
  u32 possibleBits(const ThreadForm& form) const;

  const ir::Module& module_;
  ResourceTracer& tracer_;
  u32 threads_;
  u32 steps_ = 0;
};

} // namespace gcnspv
