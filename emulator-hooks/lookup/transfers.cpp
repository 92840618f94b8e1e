#include "emulator-hooks/lookup/transfers.hpp"

#include "gcn/isa/texel_formats.hpp"
#include "transform/resources/transfer.hpp"

#include <bit>

namespace gcnspv::lookup {
namespace {

/// Indices and offsets wrap round here.
constexpr u64 wordRange = u64{1} << 32;

/// A V# as an array of the transfer's elements.
struct ElementArray {
  ElementArray(const gcnspv_bound_stage& stage, const Transfer& transfer,
               const TransferBuffer& buffer, u32 first)
      : data(buffer.dataFormat), number(buffer.numberFormat), bytes(transfer.elementBytes) {
    using Field = gcn::BufferDescriptor;
    gcn::BufferDescriptor descriptor;
    std::ranges::copy(stage.guest_buffers[buffer.index].words, descriptor.words.begin());
    u32 alignment = std::min(bytes, 4U);
    if (transfer.channels != 0) {
      const bool hasOwnFormat = data != gcn::DataFormat::Invalid;
      if (!hasOwnFormat) {
        data = static_cast<gcn::DataFormat>(descriptor[Field::dataFormat]);
        number = static_cast<gcn::NumberFormat>(descriptor[Field::numberFormat]);
      }
      const gcn::FormatInfo& format = gcn::formatInfoOf(data);
      bytes = format.bytes;
      alignment = format.widths[0] == 8 || format.widths[0] == 16 ? format.widths[0] / 8 : 4;
      components = static_cast<u32>(4 - std::ranges::count(format.widths, 0));
      constexpr u32 inOrder = 07654;
      const u32 used = (1U << 3 * components) - 1;
      isPlain = hasOwnFormat || ((descriptor[Field::channelSources] ^ inOrder) & used) == 0;
    }
    const u64 offset = transfer.indexed ? u64{first} * bytes : first;
    const u64 size = descriptor.sizeInBytes();
    start = descriptor.base() + offset;
    isPlain = isPlain && bytes != 0 && start % alignment == 0 &&
              descriptor[Field::stride] == (transfer.indexed ? bytes : 0) &&
              descriptor[Field::swizzleEnable] == 0 && descriptor[Field::addThreadId] == 0;
    if (isPlain) {
      // A word is in range if its first byte is.
      inRange = (size - std::min(size, offset) + bytes - 1) / bytes;
      beforeWrap = (wordRange - std::min(wordRange, offset)) / bytes;
    }
  }

  /// Whether a store leaves the bits of the registers as they are.
  bool storesBits() const {
    using enum gcn::NumberFormat;
    return components == 0 ||
           (bytes == 4 * components && (number == Uint || number == Sint || number == Float));
  }
  /// Whether a load from here and a store to `other` do. Snorm has two values for -1, a NaN of
  /// 16 bits may change, and the W of 2_10_10_10 is loaded without its sign.
  bool copiesBitsTo(const ElementArray& other) const {
    using enum gcn::NumberFormat;
    const bool returns = number == Uint ||
                         (number == Sint && data != gcn::DataFormat::F2_10_10_10) ||
                         (number == Unorm && gcn::formatInfoOf(data).widest() <= 16);
    return data == other.data &&
           ((storesBits() && other.storesBits()) || (number == other.number && returns));
  }

  gcn::DataFormat data;
  gcn::NumberFormat number;
  u32 bytes;
  u32 components = 0; ///< Zero unless it is formatted.
  bool isPlain = true;
  u64 start = 0;
  u64 inRange = 0;
  u64 beforeWrap = 0;
};

bool rangesMeet(const gcnspv_range& a, const gcnspv_range& b) {
  return std::max(a.address, b.address) < std::min(a.address + a.bytes, b.address + b.bytes);
}

bool liesInGuest(const gcnspv_range& range) {
  return range.address + range.bytes <= gcn::addressMask + 1;
}

class DispatchedTransfer {
public:
  DispatchedTransfer(const gcnspv_bound_stage& stage, const Transfer& shape)
      : stage_(stage), shape_(shape), words_(stage.parameters + stage.shader->parameter_words),
        to_(stage, shape, shape.destination, word(TransferWord::First)) {}

  std::optional<gcnspv_transfer> of(u32 workgroups) {
    const std::optional<u64> stored = elementsStored(workgroups);
    if (!stored || !to_.isPlain || *stored > to_.beforeWrap) {
      return std::nullopt;
    }
    const u64 count = std::min(*stored, to_.inRange);
    found_.element_bytes = to_.bytes;
    found_.destination = {to_.start, count * to_.bytes};
    // What the threads read must not depend on which of them comes first.
    const auto isWritten = [&](const gcnspv_range& range) {
      return rangesMeet(range, found_.destination);
    };
    const bool isCertain =
        (shape_.kind == Transfer::Kind::Fill ? takeValue() : takeSource(count)) &&
        liesInGuest(found_.destination) && liesInGuest(found_.source) &&
        !isWritten(found_.source) &&
        std::ranges::none_of(std::span(stage_.reads, stage_.read_count), isWritten);
    return isCertain ? std::optional(found_) : std::nullopt;
  }

private:
  u32 word(TransferWord which) const { return words_[indexOf(which)]; }

  /// As far as the shader's own check goes.
  std::optional<u64> elementsStored(u32 workgroups) const {
    const u64 all = u64{workgroups} * shape_.elementsPerWorkgroup;
    if (workgroups > shape_.mostWorkgroups || all > wordRange) {
      return std::nullopt;
    }
    if (shape_.elementsPerCheck == 0 || all == 0) {
      return all;
    }
    const u64 checks = all / shape_.elementsPerCheck;
    const u64 start = word(TransferWord::CheckStart);
    const u64 limit = u64{word(TransferWord::Limit)} + u64{shape_.includesLimit};
    const u64 step = shape_.checkStep;
    if (start + step * (checks - 1) >= wordRange) {
      return std::nullopt;
    }
    return std::min(checks, (limit - std::min(limit, start) + step - 1) / step) *
           shape_.elementsPerCheck;
  }

  bool takeValue() {
    found_.kind = GCNSPV_TRANSFER_FILL;
    found_.value_bytes = shape_.channels != 0 ? to_.bytes : shape_.valueBytes;
    const u32 count =
        shape_.channels != 0 ? to_.components : divideRoundingUp(shape_.valueBytes, 4);
    std::copy_n(words_ + indexOf(TransferWord::Value), count, found_.value);
    if (shape_.valueBytes < 4) {
      found_.value[0] &= (1U << 8 * shape_.valueBytes) - 1;
    }
    if (!to_.storesBits()) {
      found_.data_format = indexOf(to_.data);
      found_.number_format = indexOf(to_.number);
    }
    return to_.components <= shape_.channels;
  }

  bool takeSource(u64 count) {
    const ElementArray from(stage_, shape_, shape_.source, word(TransferWord::SourceFirst));
    const u64 period = u64{word(TransferWord::Mask)} + 1;
    const u64 phase = word(TransferWord::Phase) % period;
    const u64 read = std::min(count, period);
    found_.kind = read < count ? GCNSPV_TRANSFER_PATTERN : GCNSPV_TRANSFER_COPY;
    found_.source = {from.start + phase * from.bytes, read * from.bytes};
    return from.isPlain && from.copiesBitsTo(to_) && to_.components <= shape_.channels &&
           std::has_single_bit(period) &&
           phase + read <= std::min({period, from.inRange, from.beforeWrap});
  }

  const gcnspv_bound_stage& stage_;
  const Transfer& shape_;
  const u32* words_;
  ElementArray to_;
  gcnspv_transfer found_{};
};

} // namespace

TransferView::TransferView(const Transfer& transfer)
    : gcnspv_transfer_shape{static_cast<gcnspv_transfer_kind>(indexOf(transfer.kind) + 1),
                            transfer.destination.index, transfer.source.index,
                            transfer.elementBytes, transfer.elementsPerWorkgroup},
      transfer(transfer) {}

std::optional<gcnspv_transfer> transferOf(const gcnspv_bound_stage& stage,
                                          std::span<const u32, 3> workgroups) {
  const gcnspv_shader& shader = *stage.shader;
  if (shader.transfer == nullptr || (shader.flags & GCNSPV_SHADER_REPLACED) != 0) {
    return std::nullopt;
  }
  // Workgroups along Y and Z only do the same again.
  return DispatchedTransfer(stage, static_cast<const TransferView*>(shader.transfer)->transfer)
      .of(workgroups[1] != 0 && workgroups[2] != 0 ? workgroups[0] : 0);
}

} // namespace gcnspv::lookup
