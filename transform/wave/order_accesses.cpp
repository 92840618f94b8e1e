#include "transform/wave/passes.hpp"

#include "gcn/texture_operation.hpp"
#include "ir/rewriter.hpp"
#include "transform/wave/mixed_layouts.hpp"
#include "transform/wave/scratch_accesses.hpp"

namespace gcnspv {

using namespace ir;

void orderWaveAccesses(Module& module, Function& function, const gcn::Shader& shader,
                       ResourceTracer& tracer) {
  // Sets of the kinds of memory.
  enum : u32 { Shared = 1, Buffers = 2, Images = 4, All = 7 };
  const ScratchAccesses scratch(module, function, shader);
  const u32 images = readsBackInAnotherLayout(module, function, shader, tracer) ? Buffers : Images;
  const auto memoryOf = [&](Id id) -> u32 {
    const Op op = module[id].op;
    if (gcn::isTextureOperation(op)) {
      return images;
    }
    if (gcn::isBufferOperation(op)) {
      return scratch.contains({module, id}) ? 0U : Buffers;
    }
    return gcn::isSharedOperation(op) ? Shared : 0U;
  };
  const auto writesOf = [&](Id id) { return has(module[id].op, trait::Effect) ? memoryOf(id) : 0; };
  u32 everWritten = 0;
  for (const Block& block : function.blocks) {
    for (const Id id : block.body) {
      everWritten |= writesOf(id);
    }
  }

  // Since the last barrier. At the start of a block, anything may have come before.
  u32 read = All;
  u32 written = everWritten;
  const auto beforeInstruction = [&](Value instruction) {
    const u32 memory = memoryOf(instruction.id);
    const u32 writes = writesOf(instruction.id);
    const bool conflicts = ((memory & written) | (writes & read)) != 0;
    if (conflicts) {
      instruction.builder->emit(Op::WaveBarrier, Id::None, {});
    }
    if (conflicts || instruction.op() == Op::WorkgroupBarrier) {
      read = written = 0;
    }
    (writes != 0 ? written : read) |= memory;
    return instruction;
  };
  Rewriter(module, function)
      .walk(
          beforeInstruction, [] {},
          [&](Id /*terminator*/) {
            read = All;
            written = everWritten;
          });
}

} // namespace gcnspv
