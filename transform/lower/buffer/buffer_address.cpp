#include "transform/lower/buffer/buffer_address.hpp"

#include "ir/analysis/known_bits.hpp"

namespace gcnspv::lower {

using namespace ir;
using Descriptor = gcn::BufferDescriptor;

namespace {

Value subtractSaturating(Value a, Value b) {
  return b.constant() == 0 ? a : a - a.apply(Op::GlslUMin, b);
}

Value isSet(MemoryPass& pass, Id descriptor, gcn::DescriptorField flag) {
  return pass.specializedField(descriptor, flag) != 0;
}

/// As splitNearSum, but only if the sum cannot wrap round: Vulkan does not let a device's offset do
/// that.
std::pair<Value, u32> splitSafeSum(Value sum, u32 unitBytes) {
  const auto [start, added] = splitNearSum(sum, unitBytes);
  const bool mayWrap =
      added != 0 && knownBits(sum.builder->module, start.id).possible() + added > ~0U;
  return mayWrap ? std::pair(sum, 0U) : std::pair(start, added);
}

} // namespace

Value atMost(Value number, Value limit) {
  const bool isBelow = limit.constant() &&
                       knownBits(number.builder->module, number.id).possible() <= *limit.constant();
  return isBelow || number.constant() == 0 ? number : number.apply(Op::GlslUMin, limit);
}

void advance(Location& location, Value bytes) {
  const Value before = std::exchange(location.address, location.address + bytes);
  if (location.region.space == Space::Guest && !location.address.is(before) &&
      !location.address.is(bytes)) {
    location.addressHigh = location.addressHigh + asWord(location.address < before);
  }
}

BufferAddress::BufferAddress(MemoryPass& pass, BufferViews& views,
                             const gcn::MemoryOperation& operation)
    : view_(views.viewOf(operation)), first_{view_.region, view_.base, pass.builder.word(0),
                                             pass.builder.boolean(true), view_.baseHigh},
      index_(pass.builder.value(operation.index())),
      offset_(pass.builder.value(operation.offset())),
      scalarOffset_(pass.builder.value(operation.scalarOffset())) {
  if (operation.access.absolute != 0) {
    first_.addressHigh = first_.addressHigh + index_;
    moveBy(offset_);
  } else if (views.endsWithBinding(view_)) {
    leaveRangeToDevice(views, operation);
    return;
  } else {
    addressByRecord(pass, views, operation);
  }
  if (operation.access.unaligned != 0 && !isWordAligned(views)) {
    const Value isUnrounded = swizzle_ ? swizzle_->indexBits == 0 : pass.builder.boolean(true);
    isUnrounded_ = isUnrounded.id != constantFalse ? isUnrounded : Value();
  }
}

/// The address only has to be kept from wrapping round into the binding.
void BufferAddress::leaveRangeToDevice(BufferViews& views, const gcn::MemoryOperation& operation) {
  if (const auto stride = static_cast<u32>(*views.strideOf(view_).constant()); stride != 0) {
    return pointAtField(views, operation, stride);
  }
  // Words that lie together at a multiple of their size do not wrap round between them.
  const u32 size = std::bit_ceil(u32{operation.access.bytes});
  if (view_.base.constant() == 0 && scalarOffset_.constant() == 0 &&
      (size == 4 ||
       (knownBits(offset_.builder->module, offset_.id).possible() & (size - 1)) == 0)) {
    return pointAtOffset(views, operation);
  }
  Value room = offset_.like(farthestOffset);
  if (views.needsBoundAtRunTime(view_, operation)) {
    room = views.unlessEmpty(view_, farthestOffset, 0);
    first_.address = views.unlessEmpty(view_, std::nullopt, pastAnyBinding);
  }
  moveAtMost(offset_, room);
}

/// By the scalar offset and `distance`, but no further than `room`.
void BufferAddress::moveAtMost(Value distance, Value room) {
  const Value skipped = atMost(scalarOffset_, room);
  first_.address = first_.address + skipped;
  // There is space past the room for a short distance.
  const bool isShort = room.constant() == wellPastAnyBinding && !skipped.constant() &&
                       knownBits(room.builder->module, distance.id).possible() < longestReach;
  first_.address = first_.address + (isShort ? distance : atMost(distance, room - skipped));
}

void BufferAddress::pointAtField(BufferViews& views, const gcn::MemoryOperation& operation,
                                 u32 stride) {
  const u32 farRecord = wellPastAnyBinding / stride;
  first_.extraWords = offset_ >> 2;
  // Records at constant distances share one clamp.
  const auto [start, added] = splitSafeSum(index_, stride);
  if (const auto [signedStart, ahead] = splitNearSum(start, stride);
      ahead != 0 && added == 0 && std::has_single_bit(stride) && view_.base.constant() == 0 &&
      movesPlainWords(operation) && !views.needsBoundAtRunTime(view_, operation)) {
    // The shader's own sum may wrap round. A record that stays negative lies past any binding.
    // With another stride, RADV does not expect the wrap, and merges loads across it.
    const Value clamped = signedStart.apply(Op::GlslSMax, start.like(0 - longestReach / stride))
                              .apply(Op::GlslSMin, start.like(farRecord));
    first_.address = clamped * stride + ahead * stride;
    return;
  }
  first_.counting = Counting::Words;
  first_.extraWords = first_.extraWords + added * (stride / 4);
  Value record = atMost(start, index_.like(farRecord));
  if (views.needsBoundAtRunTime(view_, operation)) {
    record = record.apply(Op::GlslUMax, views.unlessEmpty(view_, 0, farRecord));
  }
  const Value words = record * (stride / 4);
  first_.address = words + views.baseWordOf(view_);
}

/// The offset is the address. A constant that was added to it stays apart, for the driver to put
/// in its instruction.
void BufferAddress::pointAtOffset(BufferViews& views, const gcn::MemoryOperation& operation) {
  first_.address = offset_;
  if (const auto [start, added] = splitSafeSum(offset_, 1); added % 4 == 0) {
    first_.address = start;
    first_.extraWords = offset_.like(added / 4);
  }
  if (views.needsBoundAtRunTime(view_, operation)) {
    const Value ceiling = views.unlessEmpty(view_, ~0U >> 1, wellPastAnyBinding);
    first_.address = first_.address.apply(Op::GlslSMin, ceiling);
  }
}

void BufferAddress::addressByRecord(MemoryPass& pass, BufferViews& views,
                                    const gcn::MemoryOperation& operation) {
  const Id descriptor = view_.descriptor;
  const Value zero = pass.builder.word(0);
  // Even in a generic variant, as a draw may have no subgroups to number its lanes by.
  const std::optional<u32> knownToAdd =
      pass.options.generic && pass.shader.stage != gcn::Stage::Compute
          ? pass.specialize(descriptor, Descriptor::addThreadId)
          : std::nullopt;
  const Value addsThreadId = knownToAdd ? pass.builder.boolean(*knownToAdd != 0)
                                        : isSet(pass, descriptor, Descriptor::addThreadId);
  index_ = index_ +
           addsThreadId.selectLazily(
               [&] {
                 return pass.builder.emit(Op::LaneId, type::U32, {Literal(operation.access.copy)});
               },
               [&] { return zero; });

  stride_ = views.strideOf(view_);
  hasStride_ = stride_ != 0;
  const Value isSwizzled = isSet(pass, descriptor, Descriptor::swizzleEnable);
  if (isSwizzled.id != constantFalse) {
    swizzle_ = {
        pass.specializedField(descriptor, Descriptor::elementSize) + 1,
        isSwizzled.select(pass.specializedField(descriptor, Descriptor::indexStride) + 3, 0)};
  }
  checkRange(pass, operation.access.indexed != 0, addsThreadId);
  const Value distance = distanceTo(offset_);
  if (view_.region.space == Space::Buffer) {
    // Neither the address nor its later words may wrap round into the binding.
    moveAtMost(distance, zero.like(wellPastAnyBinding));
  } else {
    moveBy(distance);
  }

  views.extend(view_, operation, hasStride_.id != constantFalse);
}

/// Without a stride, NUM_RECORDS counts bytes, the scalar offset included. With one it counts
/// records, and an indexed access must also stay within its record.
void BufferAddress::checkRange(MemoryPass& pass, bool indexed, Value addsThreadId) {
  Builder& builder = pass.builder;
  const Value records = pass.field(view_.descriptor, Descriptor::records);
  recordInRange_ = hasStride_.selectLazily([&] { return index_ < records; },
                                           [&] { return builder.boolean(true); });
  limit_ =
      hasStride_.selectLazily([&] { return indexed ? stride_ : addsThreadId.select(stride_, -1); },
                              [&] { return subtractSaturating(records, scalarOffset_); });
  const bool startsRecord = hasStride_.id == constantTrue && offset_.constant() == 0;
  first_.inRange =
      startsRecord ? recordInRange_ : recordInRange_ & (checkedOffset(offset_) < limit_);
}

Value BufferAddress::checkedOffset(Value offset) const {
  if (!swizzle_) {
    return offset;
  }
  return hasStride_.selectLazily([&] { return offset; }, [&] { return distanceTo(offset); });
}

/// From the base, less the scalar offset.
Value BufferAddress::distanceTo(Value offset) const {
  if (!swizzle_) {
    return index_ * stride_ + offset;
  }
  const auto [elementBits, indexBits] = *swizzle_;
  const Value elements = (offset >> elementBits) << elementBits;
  const Value group = index_ >> indexBits;
  const Value row = (group * stride_ + elements) << indexBits;
  const Value column = (index_ - (group << indexBits)) << elementBits;
  return row + column + (offset - elements);
}

void BufferAddress::moveBy(Value distance) {
  advance(first_, scalarOffset_);
  advance(first_, distance);
}

Location BufferAddress::after(Value words) const {
  if (swizzle_ && words.constant() != 0) {
    return swizzledAfter(words * 4);
  }
  Location location = first_;
  location.extraWords = first_.extraWords + words;
  return location;
}

Location BufferAddress::swizzledAfter(Value bytes) const {
  Location location = first_;
  advance(location, distanceTo(offset_ + bytes) - distanceTo(offset_));
  return location;
}

Location BufferAddress::checkedWord(u32 words) const {
  Location location = after(first_.address.like(words));
  if (words == 0 || !limit_.exists()) {
    return location;
  }
  const u32 bytes = 4 * words;
  if (swizzle_) {
    const Value staysBelow4GiB = offset_ <= ~bytes;
    location.inRange = recordInRange_ & staysBelow4GiB & (checkedOffset(offset_ + bytes) < limit_);
  } else {
    location.inRange = recordInRange_ & (subtractSaturating(limit_, offset_) > bytes);
  }
  return location;
}

bool BufferAddress::isWordAligned(BufferViews& views) const {
  if (!hasStride_.exists() || swizzle_) {
    return false;
  }
  const Module& module = offset_.builder->module;
  return ((knownBits(module, offset_.id).possible() |
           knownBits(module, scalarOffset_.id).possible()) &
          3) == 0 &&
         views.isWordAligned(view_);
}

} // namespace gcnspv::lower
