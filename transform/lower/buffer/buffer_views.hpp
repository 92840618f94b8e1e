#pragma once

#include "gcn/memory_operations.hpp"
#include "transform/lower/buffer/paged_buffers.hpp"
#include "transform/lower/buffer/storage.hpp"

namespace gcnspv::lower {

/// Sixteen words this far from a V#'s base do not wrap round, wherever that lies in its binding.
inline constexpr u32 farthestOffset = 0xfffffe00;

/// Whether it is an untyped load or store of whole words.
inline bool movesPlainWords(const gcn::MemoryOperation& operation) {
  return !operation.isAtomic() && operation.access.bytes >= 4 &&
         operation.access.formatSource() == gcn::FormatSource::None;
}

/// Of a typed access: from the instruction, or as MemoryPass::specializedField has it.
ir::Value dataFormatField(MemoryPass& pass, const gcn::MemoryOperation& operation);
ir::Value numberFormatField(MemoryPass& pass, const gcn::MemoryOperation& operation);

/// A V# as addressing needs it. What is not specialised is read as the shader runs.
struct BufferView {
  ir::Id descriptor = ir::Id::None;
  Region region;
  /// Where the base lies in the binding, or else in guest memory. Not there during the survey.
  ir::Value base;
  ir::Value baseHigh;
  /// Which of the plan's buffers it is, if it has a binding.
  u32 planned = 0;
  /// Some access may go past the buffer's last word, so the binding is longer than the buffer.
  bool isPadded = false;
  bool isLoaded = false;
  bool isWritten = false;
  /// Whether any access is other than a scalar load of a constant: see `constantsEnd`.
  bool needsStorage = false;
  /// Past the last word that is loaded from a fixed place within reach of a uniform buffer.
  u32 constantsEnd = 0;
  /// The uniform buffer for those words, if they get one. It is `region` unless `needsStorage`.
  std::optional<Region> constants;
  u64 firstUse = ~u64{0}; ///< What the reflection's buffers are sorted by.
};

/// Gives each traced V# a binding, and sends the others through the page table.
class BufferViews {
public:
  explicit BufferViews(Storage& storage)
      : paged(storage.pass), storage_(storage), pass_(storage.pass) {}

  PagedBuffers paged;

  /// Called for each access in turn, before any is lowered.
  void survey(const gcn::MemoryOperation& operation);
  void surveyScalarLoad(ir::Id load);
  /// After the last of those.
  void endSurvey();

  /// What a scalar load gives, if that lies in a uniform buffer.
  ir::Value constantOf(ir::Id load);

  BufferView viewOf(const gcn::MemoryOperation& operation);
  /// For an instruction that uses the descriptor.
  BufferView viewOf(ir::Id descriptor, ir::Id instruction);

  ir::Value strideOf(const BufferView& view);
  /// The word of the binding that holds the base.
  ir::Value baseWordOf(const BufferView& view);
  /// Whether it is certain that the base and the stride are multiples of four.
  bool isWordAligned(const BufferView& view);
  /// What s_buffer_load checks against: the size in words, rounded up.
  ir::Value sizeInWords(const BufferView& view);

  /// Whether the device's own check of the binding is the hardware's check of the buffer.
  bool endsWithBinding(const BufferView& view) const;
  /// Whether it is a write whose address must depend on `unlessEmpty`. An empty buffer may be bound
  /// as zeros, which it must miss. And Mesa hands a stored value to a load that it sees has the
  /// same address, even if that is out of range.
  bool needsBoundAtRunTime(const BufferView& view, const gcn::MemoryOperation& operation) const {
    return operation.writes && (!pass_.device.nullDescriptor || view.isLoaded);
  }
  /// `number`, or without one the view's base; but `ifEmpty` for a buffer that has no bytes.
  ir::Value unlessEmpty(const BufferView& view, std::optional<u32> number, u32 ifEmpty);

  /// Makes the binding hold all that the access can reach past the last record.
  void extend(const BufferView& view, const gcn::MemoryOperation& operation, bool mayHaveStride);

  /// Lists the bindings in the reflection, in program order.
  void finish();

private:
  using Node = ResourcePlan::Node;

  bool needsPageTable(const gcn::MemoryOperation& operation);
  bool keepsToWholeWords(const BufferView& view, const gcn::MemoryOperation& operation);
  bool readsWithinRecord(const BufferView& view, const gcn::MemoryOperation& operation, u32 room);
  BufferView& noteUse(ir::Id descriptor, ir::Id instruction);
  void noteIfAlwaysUsed(const BufferView& view, ir::Id instruction);
  std::optional<u32> constantWordOf(ir::Id load) const;
  Node remainderOf(const BufferView& view);
  BufferView viewOf(ir::Id descriptor);
  BufferView* boundTo(const std::array<Node, 4>& words);
  BufferView inGuestMemory(ir::Id descriptor);
  Node nodeOf(const BufferView& view, gcn::DescriptorField field);

  Storage& storage_;
  MemoryPass& pass_;
  Vec<BufferView> bound_;              ///< In the order of the plan's buffers.
  Table<Node, u32> lastWithFirstWord_; ///< Its place there, plus one.
  /// Of the last scalar load: its V#, and that one's place in `bound_` if it has one.
  ir::Id lastScalarSource_ = ir::Id::None;
  std::optional<u32> lastScalarView_;
  bool writesAnywhere_ = false;
};

/// In a shader that writes guest memory, tells `storage` of each binding that is only read, and
/// that the plan does not keep apart from all writes.
void noteOverlapsWithWrites(Storage& storage, std::span<const BufferView> bound,
                            bool writesAnywhere);

} // namespace gcnspv::lower
