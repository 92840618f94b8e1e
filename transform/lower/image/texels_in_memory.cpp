#include "transform/lower/image/stored_texels.hpp"
#include "transform/lower/image/texel_conversion.hpp"

namespace gcnspv::lower {

using namespace ir;
using namespace gcn;

TextureDescriptor knownLayout(ResourceTracer& tracer, const TextureWords& words) {
  using Field = TextureDescriptor;
  TextureDescriptor layout;
  for (const DescriptorField field :
       {Field::dataFormat, Field::width, Field::height, Field::baseLevel, Field::lastLevel,
        Field::tilingIndex, Field::powerOfTwoPadding, Field::type, Field::depth, Field::pitch,
        Field::baseArray, Field::lastArray}) {
    layout.set(field, tracer.specialize(words.texture[field.word], field.bits).value_or(0));
  }
  return layout;
}

TexelsInMemory::TexelsInMemory(const Texture& texture)
    : texture_(texture), builder_(texture.builder),
      texelBytes_(texelBytesOf(texture.dataFormat())) {
  using Field = TextureDescriptor;
  const TextureDescriptor layout = knownLayout(texture.pass.tracer, texture.words);
  for (u32 index = layout[Field::baseLevel]; index <= layout[Field::lastLevel]; ++index) {
    TextureLevel level = levelOf(layout, index, texelBytes_, 1);
    bytes_ = static_cast<u32>(level.address + level.slices * level.slicePitch);
    if (texture.axes() < 3) {
      const u32 first = layout[Field::baseArray];
      const u32 end = std::min(std::max(first, lastSliceOf(layout)) + 1, level.slices);
      level.address += first * level.slicePitch;
      level.slices = end - std::min(first, end);
    }
    levels_.push_back(level);
  }
}

Value TexelsInMemory::size() const {
  const TextureLevel& first = levels_[0];
  const Value width = builder_.word(first.width);
  const Value slices = builder_.word(first.slices);
  return builder_.vector(
      {width, texture_.axes() == 1 ? slices : builder_.word(first.height), slices});
}

TexelsInMemory::Located TexelsInMemory::locate(const TexelPlace& place) const {
  const auto ofLevel = [&](auto member) {
    Value found = builder_.word(0);
    for (u32 index = 0; index < levels_.size(); ++index) {
      found = (place.level == index).select(static_cast<u32>(levels_[index].*member), found);
    }
    return found;
  };
  const Value x = place.coordinates[0];
  const Value y = texture_.axes() > 1 ? place.coordinates[1] : builder_.word(0);
  const Value z = texture_.axes() > 2 ? place.coordinates[2] : place.slice;
  Located located{ofLevel(&TextureLevel::address), x < ofLevel(&TextureLevel::width)};
  located.offset = located.offset + x * texelBytes_;
  located.offset = located.offset + y * ofLevel(&TextureLevel::rowPitch);
  located.offset = located.offset + z * ofLevel(&TextureLevel::slicePitch);
  located.isInside = located.isInside & (y < ofLevel(&TextureLevel::height));
  located.isInside = located.isInside & (z < ofLevel(&TextureLevel::slices));
  return located;
}

Value TexelsInMemory::descriptor() const {
  MemoryPass& pass = texture_.pass;
  const auto ofBase = [&](Op shift, u32 bits) {
    const ResourcePlan::Node base = texture_.field(TextureDescriptor::baseIn256Bytes);
    return pass.planValue(pass.tracer.apply(shift, 32, base, pass.tracer.constant(bits)));
  };
  const u32 ofWords = BufferDescriptor::dataFormat.bits.holding(indexOf(DataFormat::F32));
  return builder_.inEntryBlock([&] {
    return builder_.emit(Op::Descriptor, type::Void,
                         {ofBase(Op::ShiftLeftLogical, 8), ofBase(Op::ShiftRightLogical, 24),
                          builder_.word(bytes_), builder_.word(ofWords)});
  });
}

Value TexelsInMemory::load(const TexelPlace& place) const {
  const Located located = locate(place);
  return builder_.when(located.isInside, missedTexel(texture_), [&] {
    const MemoryAccess access{.bytes = texelBytes_, .coherent = 1};
    const Value zero = builder_.word(0);
    const Id result =
        access.words() == 1 ? type::U32 : builder_.module.vectorType(type::U32, access.words());
    const Value bits = builder_.emit(Op::BufferLoad, result,
                                     {access.literal(), descriptor(), zero, located.offset, zero});
    return decodeTexel(texture_, rawView(texture_), bits);
  });
}

OperandList TexelsInMemory::writeOperands(const TexelPlace& place, MemoryAccess access) const {
  const Located located = locate(place);
  const Value zero = builder_.word(0);
  return {located.isInside, access.literal(), descriptor(), zero, located.offset, zero};
}

void TexelsInMemory::store(const TexelPlace& place, Value bits) const {
  const MemoryAccess access{.bytes = texelBytes_};
  OperandList operands = writeOperands(place, access);
  for (u32 word = 0; word < access.words(); ++word) {
    operands.add(bits.component(word));
  }
  builder_.emit(Op::BufferStore, Id::None, operands);
}

Value TexelsInMemory::update(const TexelPlace& place, const AtomicUpdate& update) const {
  OperandList operands =
      writeOperands(place, {.bytes = texelBytes_, .operationBits = indexOf(update.operation)});
  operands.add(update.data);
  operands.add(update.second);
  return builder_.emit(Op::BufferAtomic, update.data.type(), operands);
}

} // namespace gcnspv::lower
