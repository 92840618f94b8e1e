#include "transform/lower/buffer/buffer_address.hpp"
#include "transform/lower/buffer/formats.hpp"
#include "transform/lower/buffer/unaligned.hpp"

namespace gcnspv::lower {

using namespace ir;
using Descriptor = gcn::BufferDescriptor;
using gcn::ChannelSource;

namespace {

constexpr u32 firstComponent = indexOf(ChannelSource::X);
constexpr u32 channelsInOrder = 4 | 5 << 3 | 6 << 6 | 7 << 9;

Value channelSourcesOf(MemoryPass& pass, const gcn::MemoryOperation& operation) {
  return operation.access.formatSource() == gcn::FormatSource::Instruction
             ? pass.builder.word(channelsInOrder)
             : pass.specializedField(operation.descriptor(), Descriptor::channelSources);
}

/// One lane's load or store of an element of a typed buffer.
class TypedAccess {
public:
  TypedAccess(Storage& storage, BufferViews& views, const gcn::MemoryOperation& operation,
              const BufferAddress& address)
      : storage_(storage), operation_(operation), address_(address),
        numberFormat_(numberFormatField(storage.pass, operation)),
        channelSources_(channelSourcesOf(storage.pass, operation)),
        layout_(dataFormatField(storage.pass, operation)),
        alignment_(address.alignmentFor(layout_.alignment())),
        mayStraddle_(address.mayBeUnaligned() && layout_.alignment().constant() != 1) {
    // Knowing the alignment saves a load for each component but the first, so one alone does not
    // ask.
    const bool sharesWords =
        layout_.alignment().constant() != 4 && layout_.width(1).constant() != 0;
    const bool startsWord = address.first().counting == Counting::Words ||
                            (sharesWords && address.isWordAligned(views));
    firstBit_ = startsWord ? storage.builder.word(0) : firstBitAt(address.first());
  }

  Value load() {
    std::array<Value, 4> channels;
    const u32 count = operation_.access.words();
    for (u32 channel = 0; channel < count; ++channel) {
      channels[channel] = loadChannel(channel);
    }
    return storage_.builder.vector(std::span(channels).first(count));
  }

  /// The caller has made sure that the element is in range.
  void store() {
    // Components that are known to lie in one word are stored together.
    std::optional<Slot> pending;
    Value bits;
    for (u32 component = 0; component < 4 && layout_.width(component).constant() != 0;
         ++component) {
      const Slot slot = slotOf(component);
      if (!slot.word.exists() || !slot.firstBit.constant() || !slot.width.constant()) {
        storage_.builder.when(slot.width != 0,
                              [&] { storePart(slot, encoded(component, slot.width)); });
      } else if (pending && pending->word.is(slot.word)) {
        bits = bits | encoded(component, slot.width) << pending->width;
        pending->width = pending->width + slot.width;
      } else {
        if (pending) {
          storePart(*pending, bits);
        }
        pending = slot;
        bits = encoded(component, slot.width);
      }
    }
    if (pending) {
      storePart(*pending, bits);
    }
  }

private:
  /// Where a component lies.
  struct Slot {
    Location location;
    /// Counted from the one that holds the element's first byte, unless swizzling may part them.
    Value word;
    Value firstBit;
    Value width;
  };

  Value firstBitAt(const Location& location) const {
    return (location.address & (location.address.like(4) - alignment_)) << 3;
  }

  Slot slotOf(u32 component) const {
    const Value inElement = layout_.firstBit(component);
    const Value width = layout_.width(component);
    if (component != 0 && address_.maySwizzle() && layout_.alignment().constant() != 4) {
      // Swizzling can part the bytes and shorts of one word.
      const Value byte = (inElement >> 3) & -alignment_;
      const Location location = address_.swizzledAfter(byte);
      return {location, {}, firstBitAt(location) + (inElement - (byte << 3)), width};
    }
    const Value position = firstBit_ + inElement;
    const Value word = component == 0 ? position.like(0) : position >> 5;
    return {address_.after(word), word, position & 31, width};
  }

  Value sourceOf(u32 channel) const { return channelSources_.bits(3 * channel, 3); }
  /// Whether the device can be made to read zeros out of range, and those decode to zero.
  bool readsZerosOutside() const {
    const auto format = numberFormat_.constant();
    return !mayStraddle_ && storage_.readsZeroFarAway(address_.first().region) && format &&
           *format != indexOf(gcn::NumberFormat::SnormNoZero) && layout_.width(0).constant();
  }

  Value wordOf(const Slot& slot) {
    const auto known = slot.word.exists() ? slot.word.constant() : std::nullopt;
    if (known && words_[*known].exists()) {
      return words_[*known];
    }
    Location location = slot.location;
    if (readsZerosOutside()) {
      location = Storage::steeredAway(location, storage_.builder.boolean(true));
    } else if (location.region.space == Space::Buffer) {
      location.inRange = storage_.builder.boolean(true); // Each channel is checked once converted.
    }
    const Value word = storage_.load(location, operation_.access.coherent != 0);
    if (known) {
      words_[*known] = word;
    }
    return word;
  }

  Value loadComponent(u32 component) {
    Value& result = components_[component];
    if (!result.exists()) {
      const auto decode = [&] {
        const Slot slot = slotOf(component);
        const MemoryPass& pass = storage_.pass;
        const Value word = mayStraddle_
                               ? loadStraddling(storage_, slot.location, slot.firstBit, slot.width,
                                                operation_.access.coherent != 0)
                               : wordOf(slot);
        return decodeComponent(word, mayStraddle_ ? word.like(0) : slot.firstBit, slot.width,
                               numberFormat_, pass.options.hasExactFloats(pass.shader.stage));
      };
      const Value exists = layout_.width(component) != 0;
      const Value isThere = readsZerosOutside() ? exists : address_.first().inRange & exists;
      result = isThere.selectLazily(decode, [&] { return storage_.builder.word(0); });
    }
    return result;
  }

  Value loadChannel(u32 channel) {
    const Value source = sourceOf(channel);
    Value result =
        (source == indexOf(ChannelSource::One))
            .selectLazily([&] { return oneIn(numberFormat_); }, [&] { return source.like(0); });
    for (u32 component = 0; component < 4; ++component) {
      result = (source == firstComponent + component)
                   .selectLazily([&] { return loadComponent(component); }, [&] { return result; });
    }
    return result;
  }

  /// DST_SEL works backwards: a component takes the first channel that would be loaded from it.
  Value encoded(u32 component, Value width) {
    Value word = width.like(0);
    for (u32 channel = operation_.access.words(); channel-- > 0;) {
      word = (sourceOf(channel) == firstComponent + component)
                 .select(storage_.pass.builder.value(operation_.data(channel)), word);
    }
    return encodeComponent(word, width, numberFormat_, storage_.pass.device.floats);
  }

  void storePart(const Slot& slot, Value bits) {
    if (mayStraddle_) {
      storeStraddling(storage_, slot.location, slot.firstBit, slot.width, bits);
      return;
    }
    Location location = slot.location;
    const u64 width = slot.width.constant().value_or(0);
    if (width == 8 || width == 16) {
      location.address = (location.address & ~3U) | slot.firstBit >> 3;
      storage_.storeNarrow(location, static_cast<u32>(width / 8), bits);
      return;
    }
    storage_.storeField(location, slot.firstBit, slot.width, bits);
  }

  Storage& storage_;
  const gcn::MemoryOperation& operation_;
  const BufferAddress& address_;
  Value numberFormat_;
  Value channelSources_;
  ElementLayout layout_;
  Value alignment_;
  bool mayStraddle_; ///< A component may lie in two words.
  Value firstBit_;
  std::array<Value, 4> words_;
  std::array<Value, 4> components_;
};

} // namespace

Value loadTyped(Storage& storage, BufferViews& views, const gcn::MemoryOperation& operation,
                const BufferAddress& address) {
  return TypedAccess(storage, views, operation, address).load();
}

void storeTyped(Storage& storage, BufferViews& views, const gcn::MemoryOperation& operation,
                const BufferAddress& address) {
  TypedAccess(storage, views, operation, address).store();
}

} // namespace gcnspv::lower
