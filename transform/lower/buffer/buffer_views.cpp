#include "transform/lower/buffer/buffer_views.hpp"

#include "ir/analysis/known_bits.hpp"
#include "transform/lower/buffer/formats.hpp"
#include "transform/wave/address_analysis.hpp"

namespace gcnspv::lower {

using namespace ir;
using Descriptor = gcn::BufferDescriptor;

namespace {

/// No binding is made longer than its buffer by this much, if there is another way.
constexpr u32 farthest = 1U << 24;

/// What can be added to a record's address without a check, if there is a stride.
u64 uncheckedReach(const MemoryPass& pass, const gcn::MemoryOperation& operation) {
  const AddressAnalysis addresses(pass.module, pass.shader);
  return addresses.intervalOf(operation.scalarOffset()).highest() +
         (operation.access.indexed != 0 ? 0 : addresses.intervalOf(operation.offset()).highest());
}

} // namespace

Value dataFormatField(MemoryPass& pass, const gcn::MemoryOperation& operation) {
  return operation.access.formatSource() == gcn::FormatSource::Instruction
             ? pass.builder.word(operation.access.dataFormat)
             : pass.specializedField(operation.descriptor(), Descriptor::dataFormat);
}

Value numberFormatField(MemoryPass& pass, const gcn::MemoryOperation& operation) {
  return operation.access.formatSource() == gcn::FormatSource::Instruction
             ? pass.builder.word(operation.access.numberFormat)
             : pass.specializedField(operation.descriptor(), Descriptor::numberFormat);
}

bool BufferViews::needsPageTable(const gcn::MemoryOperation& operation) {
  if (operation.access.absolute != 0) {
    return true;
  }
  ResourceTracer& tracer = pass_.tracer;
  const DeviceProfile& device = pass_.device;
  const Node word = tracer.traceBufferWord(operation.descriptor(), Descriptor::stride.word);
  if (word == Node::None || !device.bufferDeviceAddress || !device.int64 ||
      uncheckedReach(pass_, operation) < farthest) {
    return false;
  }
  const Node stride = tracer.field(word, Descriptor::stride.bits);
  return tracer.specialize(tracer.apply(Op::INotEqual, 1, stride, tracer.constant(0)), {0, 1}) == 1;
}

BufferView& BufferViews::noteUse(Id descriptor, Id instruction) {
  const u32 planned = viewOf(descriptor).planned;
  BufferView& view = bound_[planned];
  // The arms of a branch may be surveyed in either order. The entry block is in order, and holds
  // the fetch shader, whose address says nothing.
  const Instruction& use = pass_.module[instruction];
  const u64 place =
      use.block == BlockId::Entry ? 0 : pass_.module.guestAddress(use.origin).value_or(0);
  view.firstUse = std::min(view.firstUse, place);
  return view;
}

void BufferViews::survey(const gcn::MemoryOperation& operation) {
  if (needsPageTable(operation) || !pass_.tracer.traceBuffer(operation.descriptor())) {
    writesAnywhere_ |= operation.writes;
    return;
  }
  BufferView& view = noteUse(operation.descriptor(), operation.id);
  view.isLoaded |= !operation.writes;
  view.isWritten |= operation.writes;
  view.needsStorage = true;
  noteKindOfAccess(storage_.bindingOf(view.region), operation);
  view.isPadded = view.isPadded || !keepsToWholeWords(view, operation);
  if (operation.access.bytes == 8 && operation.isAtomic()) {
    // It must be aligned in the binding if it is in guest memory.
    u32& alignment = pass_.tracer.plan.bufferAlignment;
    alignment = std::max(alignment, 8U);
  }
}

void BufferViews::surveyScalarLoad(Id load) {
  const Id descriptor = pass_.module.operand(load, 0);
  // Each word of an instruction is a load of its own.
  if (std::exchange(lastScalarSource_, descriptor) != descriptor) {
    lastScalarView_ = pass_.tracer.traceBuffer(descriptor)
                          ? std::optional(noteUse(descriptor, load).planned)
                          : std::nullopt;
  }
  if (!lastScalarView_) {
    return;
  }
  BufferView& view = bound_[*lastScalarView_];
  view.isLoaded = true;
  if (const std::optional<u32> word = constantWordOf(load)) {
    view.constantsEnd = std::max(view.constantsEnd, *word + 1);
  } else {
    view.needsStorage = true;
  }
}

std::optional<u32> BufferViews::constantWordOf(Id load) const {
  const u64 offset = pass_.module.constantBits(pass_.module.operand(load, 1)).value_or(~0U);
  return pass_.device.uniformBuffers && offset < mostUniformBytes
             ? std::optional(static_cast<u32>(offset / 4))
             : std::nullopt;
}

void BufferViews::endSurvey() {
  lastScalarSource_ = Id::None;
  if (storage_.use.writesBuffers) {
    noteOverlapsWithWrites(storage_, bound_, writesAnywhere_);
  }
  u32 count = 0;
  for (BufferView& view : bound_) {
    // A driver may move the load of a uniform past any store.
    if (view.constantsEnd != 0 && !view.isWritten && !storage_.mayOverlapWrite(view.region) &&
        count++ < mostUniformBuffers) {
      view.constants = view.needsStorage ? storage_.addBuffer(true) : view.region;
      storage_.bindingOf(*view.constants).uniformBytes =
          divideRoundingUp(view.constantsEnd, 4U) * uniformVectorBytes;
    }
  }
}

Value BufferViews::constantOf(Id load) {
  const std::optional<u32> word = constantWordOf(load);
  if (!word) {
    return {};
  }
  const Id descriptor = pass_.module.operand(load, 0);
  if (std::exchange(lastScalarSource_, descriptor) != descriptor) {
    const BufferView view = viewOf(descriptor);
    lastScalarView_ = view.constants ? std::optional(view.planned) : std::nullopt;
  }
  if (!lastScalarView_) {
    return {};
  }
  const BufferView& view = bound_[*lastScalarView_];
  noteIfAlwaysUsed(view, load);
  return storage_.loadUniform(*view.constants, *word);
}

void BufferViews::noteIfAlwaysUsed(const BufferView& view, Id instruction) {
  ResourcePlan::Buffer& buffer = pass_.tracer.plan.buffers[view.planned];
  buffer.mustBeMapped = buffer.mustBeMapped || (pass_.tracer.alwaysRuns(instruction) &&
                                                !pass_.tracer.isDoubtful(buffer.words));
}

/// A word at a multiple of four is in range just if it is in the binding, whatever the base and the
/// size are. With a stride, it must also lie within its record.
bool BufferViews::keepsToWholeWords(const BufferView& view, const gcn::MemoryOperation& operation) {
  if (!storage_.refusesFarAccess(view.region) || pass_.options.generic ||
      pass_.specialize(view.descriptor, Descriptor::swizzleEnable) != 0U ||
      (operation.access.unaligned != 0 && !isWordAligned(view))) {
    return false;
  }
  const Module& module = pass_.module;
  const u32 stride = pass_.specialize(view.descriptor, Descriptor::stride).value_or(1);
  if (stride == 0) {
    const AddressAnalysis addresses(module, pass_.shader);
    const auto isAligned = [&](Id part) {
      return (knownBits(module, part).possible() & 3) == 0 ||
             addresses.formOf(part).alignment() % 4 == 0;
    };
    return movesPlainWords(operation) && isAligned(operation.offset()) &&
           isAligned(operation.scalarOffset());
  }
  const u64 offset = module.constantBits(operation.offset()).value_or(stride);
  if (offset >= stride || (stride | offset) % 4 != 0 || operation.access.indexed == 0 ||
      module.constantBits(operation.scalarOffset()) != 0 ||
      pass_.specialize(view.descriptor, Descriptor::addThreadId) != 0U) {
    return false;
  }
  // In a V# of 4 GiB or more, the index times the stride wraps round.
  const auto strideBits = static_cast<u8>(std::bit_width(stride - 1));
  const BitField pastLastRecord{static_cast<u8>(32 - strideBits), strideBits};
  if (pass_.specialize(view.descriptor, {Descriptor::records.word, pastLastRecord}) != 0U) {
    return false;
  }
  const auto room = static_cast<u32>(stride - offset);
  return movesPlainWords(operation) ? operation.access.bytes <= room
                                    : readsWithinRecord(view, operation, room);
}

/// Whether it is a typed load that starts at a word, and for which zeros stand for out of range.
bool BufferViews::readsWithinRecord(const BufferView& view, const gcn::MemoryOperation& operation,
                                    u32 room) {
  if (operation.writes || operation.access.formatSource() == gcn::FormatSource::None) {
    return false;
  }
  const auto numberFormat = numberFormatField(pass_, operation).constant();
  const ElementLayout layout(dataFormatField(pass_, operation));
  const auto bits = layout.firstBit(4).constant();
  return numberFormat && numberFormat != indexOf(gcn::NumberFormat::SnormNoZero) && bits &&
         *bits <= u64{8} * room && (layout.alignment().constant() == 4 || isWordAligned(view));
}

BufferView BufferViews::viewOf(const gcn::MemoryOperation& operation) {
  if (!needsPageTable(operation)) {
    return viewOf(operation.descriptor(), operation.id);
  }
  paged.addAccess(operation);
  return inGuestMemory(operation.descriptor());
}

BufferView BufferViews::viewOf(Id descriptor, Id instruction) {
  BufferView view = viewOf(descriptor);
  if (view.region.space != Space::Buffer) {
    return view;
  }
  noteIfAlwaysUsed(view, instruction);
  const ResourcePlan& plan = pass_.tracer.plan;
  if (!view.base.exists()) {
    // To an access of whole words, it makes no difference where in its word the base lies.
    view.base = bound_[view.planned].base = plan.bufferAlignment == 4 && !view.isPadded
                                                ? pass_.builder.word(0)
                                                : pass_.planValue(remainderOf(view));
  }
  return view;
}

BufferView BufferViews::viewOf(Id descriptor) {
  constexpr std::size_t mostSearched = 16;
  const auto newest = std::span(bound_).last(std::min(bound_.size(), mostSearched));
  const auto seen = std::ranges::find(newest, descriptor, &BufferView::descriptor);
  if (seen != newest.end()) {
    return *seen;
  }
  const auto words = pass_.tracer.traceBuffer(descriptor);
  if (!words) {
    return inGuestMemory(descriptor);
  }
  BufferView* const view = boundTo(*words);
  if (view == nullptr) {
    pass_.tracer.plan.buffers.push_back({*words});
    lastWithFirstWord_.grownTo((*words)[0]) = static_cast<u32>(bound_.size()) + 1;
    return bound_.emplace_back(BufferView{.descriptor = descriptor,
                                          .region = storage_.addBuffer(true),
                                          .planned = static_cast<u32>(bound_.size())});
  }
  view->descriptor = descriptor;
  return *view;
}

BufferView* BufferViews::boundTo(const std::array<Node, 4>& words) {
  const Vec<ResourcePlan::Buffer>& planned = pass_.tracer.plan.buffers;
  for (u32 i = lastWithFirstWord_.getOr(words[0]); i-- > 0;) {
    if (planned[i].words == words) {
      return &bound_[i];
    }
  }
  return nullptr;
}

BufferView BufferViews::inGuestMemory(Id descriptor) {
  return {.descriptor = descriptor,
          .base = pass_.field(descriptor, Descriptor::baseLow),
          .baseHigh = pass_.field(descriptor, Descriptor::baseHigh)};
}

BufferViews::Node BufferViews::remainderOf(const BufferView& view) {
  ResourceTracer& tracer = pass_.tracer;
  const Node mask = tracer.constant(tracer.plan.bufferAlignment - 1);
  return tracer.apply(Op::BitwiseAnd, 32, nodeOf(view, Descriptor::baseLow), mask);
}

Value BufferViews::baseWordOf(const BufferView& view) {
  if (view.base.constant()) {
    return view.base >> 2;
  }
  ResourceTracer& tracer = pass_.tracer;
  const Node remainder = remainderOf(view);
  return pass_.planValue(tracer.apply(Op::ShiftRightLogical, 32, remainder, tracer.constant(2)));
}

BufferViews::Node BufferViews::nodeOf(const BufferView& view, gcn::DescriptorField field) {
  ResourceTracer& tracer = pass_.tracer;
  return tracer.field(tracer.plan.buffers[view.planned].words[field.word], field.bits);
}

Value BufferViews::strideOf(const BufferView& view) {
  return view.region.space == Space::Buffer
             ? pass_.specializedField(view.descriptor, Descriptor::stride)
             : pass_.field(view.descriptor, Descriptor::stride);
}

bool BufferViews::isWordAligned(const BufferView& view) {
  if (view.region.space != Space::Buffer || pass_.options.generic) {
    return false;
  }
  ResourceTracer& tracer = pass_.tracer;
  const Node stride = nodeOf(view, Descriptor::stride);
  const Node either = tracer.apply(Op::BitwiseOr, 32, nodeOf(view, Descriptor::baseLow), stride);
  const Node excess = tracer.field(either, {0, 2});
  return tracer.specialize(tracer.apply(Op::IEqual, 1, excess, tracer.constant(0)), {0, 1}) == 1;
}

Value BufferViews::sizeInWords(const BufferView& view) {
  if (view.region.space == Space::Buffer) {
    ResourceTracer& tracer = pass_.tracer;
    const Node stride = nodeOf(view, Descriptor::stride);
    const Node unit = tracer.apply(Op::GlslUMax, 32, stride, tracer.constant(1));
    const Node wideUnit = tracer.apply(Op::UConvert, 64, unit);
    const Node records = tracer.apply(Op::UConvert, 64, nodeOf(view, Descriptor::records));
    const Node bytes = tracer.apply(Op::IMul, 64, records, wideUnit);
    const Node padded = tracer.apply(Op::IAdd, 64, bytes, tracer.constant(3, 64));
    const Node words = tracer.apply(Op::ShiftRightLogical, 64, padded, tracer.constant(2));
    return pass_.planValue(tracer.apply(Op::GlslUMin, 64, words, tracer.constant(~0U, 64)));
  }
  const Value records = pass_.field(view.descriptor, Descriptor::records);
  const Value unit =
      pass_.field(view.descriptor, Descriptor::stride).apply(Op::GlslUMax, records.like(1));
  const Value quarter = records >> 2;
  const Value rest = ((records & 3) * unit + 3) >> 2;
  const Value isHuge = quarter > records.like(1U << 30).apply(Op::UDiv, unit);
  return isHuge.select(-1, quarter * unit + rest);
}

bool BufferViews::endsWithBinding(const BufferView& view) const {
  return storage_.refusesFarAccess(view.region) && !view.isPadded;
}

Value BufferViews::unlessEmpty(const BufferView& view, std::optional<u32> number, u32 ifEmpty) {
  ResourceTracer& tracer = pass_.tracer;
  const Node usual = number ? tracer.constant(*number) : remainderOf(view);
  const Node other = tracer.constant(ifEmpty);
  return pass_.planValue(
      tracer.apply(Op::Select, 32, nodeOf(view, Descriptor::records), usual, other));
}

void BufferViews::extend(const BufferView& view, const gcn::MemoryOperation& operation,
                         bool mayHaveStride) {
  if (view.region.space != Space::Buffer) {
    return;
  }
  ResourcePlan::Buffer& buffer = pass_.tracer.plan.buffers[view.planned];
  // An access is at most four words long, and the base may lie three bytes into a word.
  constexpr u32 longestTail = 19;
  const u64 distance =
      mayHaveStride ? std::min<u64>(uncheckedReach(pass_, operation), farthest) : 0;
  buffer.unbounded |= distance >= farthest;
  buffer.overhang = std::max<u32>(buffer.overhang, distance % farthest + longestTail);
}

void BufferViews::finish() {
  paged.finish();
  Vec<ResourcePlan::Buffer>& planned = pass_.tracer.plan.buffers;
  if (!std::ranges::is_sorted(bound_, {}, &BufferView::firstUse)) {
    std::ranges::sort(
        bound_, {}, [](const BufferView& view) { return std::pair(view.firstUse, view.planned); });
    const Vec<ResourcePlan::Buffer> unsorted = planned;
    std::ranges::transform(bound_, planned.begin(),
                           [&](const BufferView& view) { return unsorted[view.planned]; });
  }
  for (const BufferView& view : bound_) {
    pass_.reflection.buffers.push_back(storage_.bindingOf(view.region));
  }
  for (std::size_t i = 0; i < bound_.size(); ++i) {
    if (const BufferView& view = bound_[i]; view.constants && view.needsStorage) {
      planned.push_back({.words = planned[i].words, .mustBeMapped = planned[i].mustBeMapped});
      pass_.reflection.buffers.push_back(storage_.bindingOf(*view.constants));
    }
  }
}

} // namespace gcnspv::lower
