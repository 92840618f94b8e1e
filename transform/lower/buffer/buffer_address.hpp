#pragma once

#include "gcn/memory_operations.hpp"
#include "transform/lower/buffer/buffer_views.hpp"

namespace gcnspv::lower {

/// Where one lane's buffer access goes, and which of its words are in range.
class BufferAddress {
public:
  BufferAddress(MemoryPass& pass, BufferViews& views, const gcn::MemoryOperation& operation);
  /// Consecutive words from `first` on, which are all in range if it is.
  explicit BufferAddress(const Location& first) : first_(first) {}

  /// The access's first byte.
  const Location& first() const { return first_; }
  /// `words` further on, in range if the first byte is.
  Location after(ir::Value words) const;
  /// The same, checked by itself.
  Location checkedWord(u32 words) const;

  bool maySwizzle() const { return swizzle_.has_value(); }
  /// As `after`, in bytes, if `maySwizzle`.
  Location swizzledAfter(ir::Value bytes) const;

  /// Whether it is certain that the address is a multiple of four.
  bool isWordAligned(BufferViews& views) const;
  /// Whether the address may be misaligned and not be rounded down.
  bool mayBeUnaligned() const { return isUnrounded_.exists(); }
  /// What the address is rounded down to, for components that are `natural` bytes wide.
  ir::Value alignmentFor(ir::Value natural) const {
    return mayBeUnaligned() ? isUnrounded_.select(natural.like(1), natural) : natural;
  }

private:
  struct Swizzle {
    ir::Value elementBits;
    ir::Value indexBits; ///< Zero where swizzling is off.
  };

  void leaveRangeToDevice(BufferViews& views, const gcn::MemoryOperation& operation);
  void pointAtField(BufferViews& views, const gcn::MemoryOperation& operation, u32 stride);
  void pointAtOffset(BufferViews& views, const gcn::MemoryOperation& operation);
  void addressByRecord(MemoryPass& pass, BufferViews& views, const gcn::MemoryOperation& operation);
  void checkRange(MemoryPass& pass, bool indexed, ir::Value addsThreadId);
  ir::Value checkedOffset(ir::Value offset) const;
  ir::Value distanceTo(ir::Value offset) const;
  void moveBy(ir::Value distance);
  void moveAtMost(ir::Value distance, ir::Value room);

  BufferView view_;
  Location first_;
  ir::Value index_;
  ir::Value offset_;
  ir::Value scalarOffset_;
  ir::Value hasStride_;
  ir::Value stride_;
  std::optional<Swizzle> swizzle_;
  ir::Value isUnrounded_;

  // A word is in range if its record is, and its checkedOffset is below `limit_`. Without a
  // limit, all words are in range if the first is.
  ir::Value recordInRange_;
  ir::Value limit_;
};

/// The lesser of the two.
ir::Value atMost(ir::Value number, ir::Value limit);

/// Adds to a location's address, carrying into the high bits of a guest address.
void advance(Location& location, ir::Value bytes);

/// An element of a typed buffer. For a store, the caller has made sure that it is in range.
ir::Value loadTyped(Storage& storage, BufferViews& views, const gcn::MemoryOperation& operation,
                    const BufferAddress& address);
void storeTyped(Storage& storage, BufferViews& views, const gcn::MemoryOperation& operation,
                const BufferAddress& address);

} // namespace gcnspv::lower
