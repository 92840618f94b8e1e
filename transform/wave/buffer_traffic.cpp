#include "transform/wave/buffer_traffic.hpp"

#include "gcn/isa/texel_formats.hpp"
#include "gcn/memory_operations.hpp"

namespace gcnspv {

using namespace ir;
using gcn::FormatSource;
using Relation = BufferTraffic::Relation;

namespace {

constexpr u32 widestElement = 16;

} // namespace

BufferAccess BufferTraffic::describe(Id instruction) {
  if (module_[instruction].op == Op::ScalarBufferLoad) {
    return {.descriptor = module_.operand(instruction, 0),
            .offset = module_.operand(instruction, 1)};
  }
  const gcn::MemoryOperation operation(module_, instruction);
  const gcn::MemoryAccess how = operation.access;
  const bool isTyped = how.formatSource() != FormatSource::None;
  const u32 bytes = !isTyped ? how.bytes
                    : how.formatSource() == FormatSource::Instruction
                        ? texelBytesOf(static_cast<gcn::DataFormat>(how.dataFormat))
                        : widestElement;
  return {.descriptor = operation.descriptor(),
          .index = operation.index(),
          .offset = operation.offset(),
          .scalarOffset = operation.scalarOffset(),
          .isAbsolute = how.absolute != 0,
          .isIndexed = how.indexed != 0,
          .writes = operation.writes,
          .bytes = bytes,
          .unit = operation.isAtomic() ? bytes : std::clamp(bytes, 1U, 4U),
          .isTyped = isTyped,
          .isUnaligned = how.unaligned != 0};
}

std::optional<BufferAccess> BufferTraffic::add(Id instruction) {
  if (module_[instruction].op == Op::ScalarLoad) {
    return tracer_.trace(instruction) == ResourcePlan::Node::None
               ? std::optional(BufferAccess{.mayGoAnywhere = true})
               : std::nullopt;
  }
  BufferAccess access = describe(instruction);
  const auto words = access.isAbsolute ? std::nullopt : tracer_.traceBuffer(access.descriptor);
  access.mayGoAnywhere = !words;
  writes_ |= access.writes;
  writesAnywhere_ |= access.writes && access.mayGoAnywhere;
  if (words) {
    access.view = viewOf(*words);
    noteUse(access, instruction);
  }
  return access;
}

u32 BufferTraffic::viewOf(const std::array<ResourcePlan::Node, 4>& words) {
  const auto [view, isNew] = viewsByWords_.emplace(words, static_cast<u32>(views_.size()));
  if (isNew) {
    views_.push_back({{words}});
  }
  return view->second;
}

void BufferTraffic::noteUse(const BufferAccess& access, Id instruction) {
  if (access.writes && !std::exchange(views_[access.view].isWritten, true)) {
    written_.push_back(access.view);
  }
  BufferUse& use = views_[access.view].used.use;
  use.isIndexed |= access.isIndexed;
  if (!access.isTyped) {
    use.unit = std::max(use.unit, access.unit);
    // Like a typed element, unaligned words may end past what is checked.
    use.elementBytes = std::max(use.elementBytes, access.isUnaligned ? access.bytes : 0);
  } else if (gcn::MemoryOperation(module_, instruction).access.formatSource() ==
             FormatSource::Instruction) {
    use.elementBytes = std::max(use.elementBytes, access.bytes);
  } else {
    use.usesOwnFormat = true;
  }
  if (access.scalarOffset == Id::None) {
    return;
  }
  const bool maySpill = access.isTyped || access.isUnaligned;
  const u64 offset =
      maySpill || !access.isIndexed ? addresses_.intervalOf(access.offset).highest() : 0;
  use.typedOffset = std::max(use.typedOffset, maySpill ? static_cast<u32>(offset) : 0);
  use.unchecked = std::max(use.unchecked, addresses_.intervalOf(access.scalarOffset).highest() +
                                              (access.isIndexed ? 0 : offset + access.bytes));
}

std::optional<UsedBuffer> BufferTraffic::valueOf(u32 view) const {
  const ResourcePlan::UsedDescriptor& used = views_[view].used;
  gcn::BufferDescriptor descriptor;
  for (u32 i = 0; i < used.words.size(); ++i) {
    const auto word = tracer_.peek(used.words[i]);
    if (!word) {
      return std::nullopt;
    }
    descriptor.words[i] = static_cast<u32>(*word);
  }
  return UsedBuffer(descriptor, used.use);
}

Relation BufferTraffic::relateViews(u32 first, u32 second) {
  const auto [entry, isNew] = relations_.emplace(std::minmax(first, second), Relation::Unknown);
  Relation& relation = entry->second;
  if (!isNew) {
    return relation;
  }
  if (Observations::Trace* observed = tracer_.observed()) {
    observed->bufferPairs.push_back({views_[first].used, views_[second].used});
  }
  const auto a = valueOf(first);
  const auto b = valueOf(second);
  if (!a || !b) {
    // A shader file has no V#s, and is translated for the usual ones.
    relation = first == second ? Relation::LaidOutAlike : Relation::Apart;
  } else if (first != second && a->isApartFrom(*b)) {
    relation = Relation::Apart;
  } else {
    relation = a->isLaidOutLike(*b) ? Relation::LaidOutAlike : Relation::Unknown;
  }
  return relation;
}

Relation BufferTraffic::relate(const BufferAccess& a, const BufferAccess& b) {
  if (a.mayGoAnywhere || b.mayGoAnywhere) {
    return a.isAbsolute && b.isAbsolute ? Relation::LaidOutAlike : Relation::Unknown;
  }
  return relateViews(a.view, b.view);
}

bool BufferTraffic::mayMeetWrite(const BufferAccess& access) {
  if (access.mayGoAnywhere || writesAnywhere_) {
    return writes_;
  }
  View& view = views_[access.view];
  if (!view.mayMeetWrite) {
    view.mayMeetWrite = view.isWritten || std::ranges::any_of(written_, [&](u32 other) {
                          return relateViews(access.view, other) != Relation::Apart;
                        });
  }
  return *view.mayMeetWrite;
}

void BufferTraffic::requireAnswers() {
  for (const auto& [pair, relation] : relations_) {
    if (relation != Relation::Unknown) {
      tracer_.plan.aliasing.push_back(
          {views_[pair.first].used, views_[pair.second].used, relation == Relation::Apart});
    }
  }
}

void BufferTraffic::requireReadsApartFromWrites() {
  for (u32 read = 0; read < views_.size(); ++read) {
    for (const u32 written : written_) {
      if (!views_[read].isWritten && relateViews(read, written) == Relation::Apart) {
        tracer_.plan.aliasing.push_back({views_[read].used, views_[written].used, true});
      }
    }
  }
}

} // namespace gcnspv
