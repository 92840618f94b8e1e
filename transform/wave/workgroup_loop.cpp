#include "transform/wave/passes.hpp"

#include "gcn/guest_operations.hpp"
#include "transform/lower/interface.hpp"
#include "transform/opt/passes.hpp"

namespace gcnspv {
namespace {

using namespace ir;

using AlongAxes = std::array<Value, 3>;

AlongAxes loadWorkgroupCounts(Builder& builder, lower::Interface& interface,
                              Reflection& reflection) {
  const Id buffer = interface.variable(SpvStorageClassStorageBuffer, interface.blockOfWords());
  interface.decorate(buffer, SpvDecorationNonWritable);
  reflection.workgroupCountsBinding = interface.bind(buffer);
  const Id pointer = interface.pointerTo(SpvStorageClassStorageBuffer, type::U32);
  AlongAxes counts;
  for (u32 axis = 0; axis < 3; ++axis) {
    counts[axis] = interface.load(
        builder.emit(Op::AccessChain, pointer, {buffer, builder.word(0), builder.word(axis)}).id);
  }
  return counts;
}

void replaceWorkgroupInputs(Module& module, const Function& function, const AlongAxes& ids,
                            const AlongAxes& counts) {
  for (const Block& block : function.blocks) {
    for (const Id id : block.body) {
      if (module[id].op == Op::WaveInput) {
        const bool isId = module.literal(id, 0) == indexOf(gcn::SystemValue::WorkgroupId);
        module.setOperands(id, OperandList{(isId ? ids : counts)[module.literal(id, 1)]});
        module[id].op = Op::CopyObject;
      }
    }
  }
}

} // namespace

void loopOverWorkgroups(Module& module, Function& function, const BindingLayout& layout,
                        Reflection& reflection) {
  const BlockId guest = splitBlock(module, function, BlockId::Entry, 0);
  const BlockId header = function.addBlock();
  const BlockId start = function.addBlock();
  const BlockId latch = function.addBlock();
  const BlockId exit = function.addBlock();
  Builder builder(module, function);
  for (BlockId block{}; block < header; block = BlockId{indexOf(block) + 1}) {
    const Id last = function[block].terminator;
    if (block != BlockId::Entry && last != Id::None && module[last].op == Op::Return) {
      builder.setBlock(block);
      builder.branch(latch);
    }
  }

  builder.setBlock(BlockId::Entry);
  lower::Interface interface(builder, layout, reflection);
  const Id triple = module.vectorType(type::U32, 3);
  const Value first = interface.builtIn(SpvBuiltInWorkgroupId, triple).component(0);
  const Value step = interface.builtIn(SpvBuiltInNumWorkgroups, triple).component(0);
  const AlongAxes counts = loadWorkgroupCounts(builder, interface, reflection);
  const Value total = counts[0] * counts[1] * counts[2];
  builder.branch(header);

  builder.setBlock(header);
  const Value index = builder.phi(header, type::U32);
  builder.branch(index < total, start, exit);

  builder.setBlock(start);
  const Value row = index.apply(Op::UDiv, counts[0]);
  const Value x = index.apply(Op::UMod, counts[0]);
  const Value y = row.apply(Op::UMod, counts[1]);
  const Value z = row.apply(Op::UDiv, counts[1]);
  builder.branch(guest);
  replaceWorkgroupInputs(module, function, {x, y, z}, counts);

  // The next workgroup takes over this one's LDS, and if they are ordered, sees its stores.
  builder.setBlock(latch);
  const Value scope = builder.word(SpvScopeWorkgroup);
  const Value semantics =
      builder.word(SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask |
                   SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask);
  builder.emit(Op::ControlBarrier, Id::None, {scope, scope, semantics});
  const Value next = index + step;
  builder.branch(header);
  module.setOperands(index.id, OperandList{first, next});

  builder.setBlock(exit);
  builder.terminate(Op::Return);
  tidyCfg(module, function);
}

} // namespace gcnspv
