#include "transform/lower/passes.hpp"

#include "transform/lower/interface.hpp"
#include "transform/opt/passes.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;

/// Every cycle passes through one of them.
Vec<BlockId> findTargetsOfBackEdges(const Function& function) {
  Vec<BlockId> targets;
  Table<BlockId, u8> isPassed(function.blockCount());
  for (const BlockId block : function.layout) {
    if (std::ranges::any_of(function[block].predecessors,
                            [&](BlockId from) { return isPassed[from] == 0; })) {
      targets.push_back(block);
    }
    isPassed[block] = 1;
  }
  return targets;
}

} // namespace

void boundLoopsAfterMiss(Module& module, Function& function, const BindingLayout& layout,
                         const Reflection& reflection, Id missedTexture) {
  const Vec<BlockId> headers = findTargetsOfBackEdges(function);
  if (headers.empty() || (!reflection.pageReportBinding && missedTexture == Id::None)) {
    return;
  }
  Builder builder(module, function);
  Interface interface(builder, layout, reflection);
  const Value zero = builder.word(0);
  Id report = Id::None;
  if (reflection.pageReportBinding) {
    report = interface.variable(SpvStorageClassStorageBuffer, interface.blockOfWords());
    interface.bindAt(report, *reflection.pageReportBinding);
  }
  const Id iterations = interface.variable(SpvStorageClassPrivate, type::U32);
  interface.store(iterations, zero);
  for (const BlockId header : headers) {
    const BlockId body = splitBlock(module, function, header, 0);
    const BlockId check = function.addBlock();
    const BlockId checked = function.addBlock();
    const BlockId stop = function.addBlock();
    builder.setBlock(header);
    const Value count = interface.load(iterations) + 1;
    interface.store(iterations, count);
    builder.branch(count > page_report::iterationsAfterMiss, check, checked);

    builder.setBlock(check);
    Value misses = missedTexture != Id::None ? interface.load(missedTexture) : zero;
    if (report != Id::None) {
      const Value word = builder.emitFirst(
          Op::AccessChain, interface.pointerTo(SpvStorageClassStorageBuffer, type::U32),
          {report, zero, builder.word(page_report::anyMissWord)});
      misses = misses |
               builder.emit(Op::AtomicLoad, type::U32, {word, builder.word(SpvScopeDevice), zero});
    }
    const Value hasMiss = misses != 0;
    builder.branch(checked);

    builder.setBlock(checked);
    const Value stops = builder.phi(checked, type::Bool);
    module.setOperands(stops.id, OperandList{constantFalse, hasMiss});
    builder.branch(stops, stop, body);
    builder.setBlock(stop);
    builder.terminate(Op::Return);
  }
  tidyCfg(module, function);
}

} // namespace gcnspv::lower
