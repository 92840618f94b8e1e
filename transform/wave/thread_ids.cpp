#include "transform/wave/thread_ids.hpp"

#include "gcn/guest_operations.hpp"
#include "ir/rewriter.hpp"
#include "transform/wave/address_analysis.hpp"
#include "transform/wave/passes.hpp"

namespace gcnspv {

using namespace ir;

Value ThreadIds::componentOf(SpvBuiltIn which, u32 axis) {
  return interface_.builtIn(which, builder_.module.vectorType(type::U32, 3)).component(axis);
}

Value ThreadIds::invocation() {
  if (layout_.subgroupSize == 1) {
    return builder_.word(0);
  }
  if (shader_.stage == gcn::Stage::Hull) {
    return interface_.builtIn(SpvBuiltInInvocationId, type::U32);
  }
  if (shader_.stage != gcn::Stage::Compute && shader_.stage != gcn::Stage::Pixel) {
    return builder_.word(0); // The device may have no subgroups here, and any lane will do.
  }
  interface_.require(SpvCapabilityGroupNonUniform);
  const Value inSubgroup = interface_.builtIn(SpvBuiltInSubgroupLocalInvocationId, type::U32);
  return layout_.hasAbsentLanes ? builder_.inEntryBlock([&] { return inSubgroup & 3; })
                                : inSubgroup;
}

Value ThreadIds::lane(u32 copy) {
  if (shader_.stage == gcn::Stage::Compute && layout_.model != WaveModel::Folded) {
    return threadIndex(0) & (gcn::waveSize - 1);
  }
  return builder_.inEntryBlock([&] { return invocation() + copy * layout_.subgroupSize; });
}

Value ThreadIds::wave() {
  if (layout_.waves == 1) {
    return builder_.word(0);
  }
  if (layout_.model != WaveModel::Folded) {
    return threadIndex(0) >> 6;
  }
  interface_.require(SpvCapabilityGroupNonUniform);
  return interface_.builtIn(SpvBuiltInSubgroupId, type::U32);
}

Value ThreadIds::threadIndex(u32 copy) {
  if (layout_.model != WaveModel::Folded) {
    return interface_.builtIn(SpvBuiltInLocalInvocationIndex, type::U32);
  }
  return builder_.inEntryBlock([&] {
    const Value first = wave() << 6;
    return first + lane(copy);
  });
}

Value ThreadIds::threadId(u32 axis, u32 copy) {
  if (shader_.threadsAlong(axis) == 1) {
    return builder_.word(0);
  }
  if (layout_.model != WaveModel::Folded) {
    return componentOf(SpvBuiltInLocalInvocationId, axis);
  }
  u32 inner = 1;
  for (u32 i = 0; i < axis; ++i) {
    inner *= shader_.threadsAlong(i);
  }
  Value id = threadIndex(copy);
  if (inner > 1) {
    id = id.apply(Op::UDiv, id.like(inner));
  }
  const bool isOutermost = inner * shader_.threadsAlong(axis) == shader_.threadsPerWorkgroup();
  return isOutermost ? id : id.apply(Op::UMod, id.like(shader_.threadsAlong(axis)));
}

namespace {

/// Of a LaneId or a LaneInput: the literal that wave lowering adds to later copies.
u32 copyOfInput(const Module& module, Id input) {
  const u32 index = module[input].op == Op::LaneId ? 0 : 2;
  return module[input].operandCount > index ? module.literal(input, index) : 0;
}

/// The folded model divides a thread's index to get its ids, and most shaders begin by putting them
/// together again. Made from the index, such a sum spares the divisions.
struct ThreadSum {
  Id sum;
  u32 copy;
  AffineForm form;
};

Vec<ThreadSum> findThreadSums(const Module& module, const Function& function,
                              const gcn::Shader& shader, const WaveLayout& layout) {
  Vec<ThreadSum> sums;
  if (layout.model != WaveModel::Folded || shader.threadsAlong(0) == shader.threadsPerWorkgroup()) {
    return sums;
  }
  const AddressAnalysis addresses(module, shader);
  const auto isWhole = [&](Id value) {
    const auto [x, y, z] = addresses.formOf(value).perThread;
    const std::array<u32, 3>& threads = addresses.threads;
    return x != 0 && (threads[1] == 1 || y == x * threads[0]) &&
           (threads[2] == 1 || z == x * threads[0] * threads[1]);
  };
  const auto isWord = [&](const AffineForm::Term& term) {
    return term.factor == 0 || module[term.value].type == type::U32;
  };
  const std::size_t mostSearched = std::size_t{64} * layout.copies;
  const std::span<const Id> body = function[BlockId::Entry].body;
  Table<Id, u8> copies(module.idCount());
  for (const Id id : body.first(std::min(body.size(), mostSearched))) {
    const Op op = module[id].op;
    if (op == Op::LaneId || op == Op::LaneInput) {
      copies[id] = static_cast<u8>(copyOfInput(module, id));
    } else if (op != Op::OfOtherLane && op != Op::CopyObject) {
      module.forEachUse(id, [&](Id use) { copies[id] = std::max(copies[id], copies[use]); });
    }
    if ((op == Op::IAdd || op == Op::BitwiseOr) && module[id].type == type::U32 && isWhole(id) &&
        std::ranges::none_of(module.operands(id), isWhole) &&
        std::ranges::all_of(addresses.formOf(id).terms, isWord)) {
      sums.push_back({id, copies[id], addresses.formOf(id)});
    }
  }
  return sums;
}

void declareWorkgroup(lower::Interface interface, const gcn::Shader& shader,
                      const WaveLayout& layout, Reflection& reflection) {
  reflection.fullSubgroups = layout.model == WaveModel::Folded;
  if (reflection.fullSubgroups) {
    reflection.workgroupSize = {layout.waves * layout.subgroupSize, 1, 1};
  } else {
    reflection.workgroupSize = {shader.threadsAlong(0), shader.threadsAlong(1),
                                shader.threadsAlong(2)};
  }
  const auto [x, y, z] = reflection.workgroupSize;
  interface.executionMode(SpvExecutionModeLocalSize, {x, y, z});
}

} // namespace

void lowerThreadIds(Module& module, Function& function, const gcn::Shader& shader,
                    const WaveLayout& layout, Reflection& reflection) {
  const bool isCompute = shader.stage == gcn::Stage::Compute;
  const Vec<ThreadSum> sums = findThreadSums(module, function, shader, layout);
  const auto findSum = [&](Id id) { return std::ranges::find(sums, id, &ThreadSum::sum); };
  Rewriter rewriter(module, function);
  Builder& builder = rewriter.builder;
  ThreadIds ids(builder, shader, layout);
  if (isCompute) {
    declareWorkgroup({builder, shader.stage}, shader, layout, reflection);
  }
  const bool loops = loopsOverWorkgroups(shader, reflection);
  const auto isChosen = [&](Id id) {
    const Op op = module[id].op;
    if (!isGuestNonFloat(op)) {
      return !sums.empty() && findSum(id) != sums.end();
    }
    if (op == Op::WaveInput) {
      return !loops || !gcn::isOfWorkgroup(static_cast<gcn::SystemValue>(module.literal(id, 0)));
    }
    return op == Op::LaneId || op == Op::OfOtherLane || (isCompute && op == Op::LaneInput);
  };
  if (!rewriter.hasAny(isChosen)) {
    return;
  }
  rewriter.expand(isChosen, [&](Value input) {
    if (const auto found = findSum(input.id); found != sums.end()) {
      Value rest = builder.word(0);
      for (const AffineForm::Term& term : found->form.terms) {
        rest = term.factor != 0 ? rest + builder.value(term.value) * term.factor : rest;
      }
      return ids.threadIndex(found->copy) * found->form.perThread[0] + rest + found->form.constant;
    }
    if (input.op() == Op::OfOtherLane) {
      return input.operand(0);
    }
    if (input.op() == Op::LaneId) {
      return ids.lane(copyOfInput(module, input.id));
    }
    const u32 axis = module.literal(input.id, 1);
    switch (static_cast<gcn::SystemValue>(module.literal(input.id, 0))) {
    case gcn::SystemValue::WorkgroupId:
      return ids.workgroupId(axis);
    case gcn::SystemValue::WorkgroupCount:
      return ids.workgroupCount(axis);
    case gcn::SystemValue::BaseVertex:
      return ids.drawParameter(SpvBuiltInBaseVertex);
    case gcn::SystemValue::BaseInstance:
      return ids.drawParameter(SpvBuiltInBaseInstance);
    case gcn::SystemValue::DrawIndex:
      return ids.drawParameter(SpvBuiltInDrawIndex);
    case gcn::SystemValue::WaveInWorkgroup:
      return ids.wave();
    case gcn::SystemValue::ThreadId:
      return ids.threadId(axis, copyOfInput(module, input.id));
    default:
      // Scratch is private to each invocation, so every wave's can start at offset 0.
      return builder.word(0);
    }
  });
}

} // namespace gcnspv
