#include "transform/lower/buffer/paged_buffers.hpp"

namespace gcnspv::lower {

PagedBuffers::Entry& PagedBuffers::entryFor(const std::array<Node, 4>& words, Node pointer) {
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.words == words && entry.pointer == pointer;
  });
  return found != entries_.end() ? *found : entries_.emplace_back(Entry{words, pointer});
}

void PagedBuffers::addAccess(const gcn::MemoryOperation& operation) {
  // The size of a V# says nothing of where ADDR64 goes.
  const auto words = operation.access.absolute == 0
                         ? pass_.tracer.traceBuffer(operation.descriptor())
                         : std::nullopt;
  if (words) {
    BufferBinding& use = entryFor(*words, Node::None).use;
    use.read |= operation.op != ir::Op::BufferStore;
    use.written |= operation.writes;
    noteKindOfAccess(use, operation);
  }
}

void PagedBuffers::addScalarLoad(ir::Id load) {
  if (const Node pointer = pass_.tracer.trace(pass_.module.operand(load, 0));
      pointer != Node::None) {
    Entry& entry = entryFor({}, pointer);
    const u32 offset = pass_.module.literal(load, 1);
    entry.start = std::min(entry.start, offset);
    entry.end = std::max(entry.end, offset + 4);
    entry.use.read = true;
  }
}

void PagedBuffers::finish() {
  using ir::Op;
  ResourceTracer& tracer = pass_.tracer;
  const std::optional<u32> table = pass_.reflection.pageTableBinding;
  if (!table) {
    return;
  }
  for (Entry& entry : entries_) {
    if (entry.pointer != Node::None) {
      const Node sum = tracer.apply(Op::IAdd, 64, entry.pointer, tracer.constant(entry.start, 64));
      const Node base =
          tracer.apply(Op::BitwiseAnd, 64, sum, tracer.constant(gcn::addressMask - 3, 64));
      entry.words = {tracer.apply(Op::Low32, 32, base), tracer.apply(Op::High32, 32, base),
                     tracer.constant(entry.end - entry.start), tracer.constant(0)};
    }
    entry.use.binding = *table;
    tracer.plan.pagedBuffers.push_back(entry.words);
    pass_.reflection.pagedBuffers.push_back(entry.use);
  }
}

} // namespace gcnspv::lower
