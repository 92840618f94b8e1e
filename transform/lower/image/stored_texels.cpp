#include "transform/lower/image/stored_texels.hpp"

#include "transform/lower/image/texel_conversion.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;

/// A level or slice of one T# as another counts it.
Value renumbered(Value number, DescriptorField first, const Texture& from, const Texture& to) {
  MemoryPass& pass = from.pass;
  return number +
         pass.planValue(pass.tracer.apply(Op::ISub, 32, from.field(first), to.field(first)));
}

/// What `use` makes of the texel's bits if this level of the written T# holds it.
Value fromStoredLevel(const Texture& written, u32 level, const TexelPlace& place, Value exists,
                      Value otherwise, auto use) {
  Builder& builder = written.builder;
  const StorageImage storage = rawStorageImage(written, level);
  const Value size = written.sizeOf(storage.image, storage.view);
  std::array<Value, 3> position = place.coordinates;
  u32 count = written.axes();
  Value isInside = exists & (place.level == level);
  if (storage.view.arrayed) {
    position[count++] = place.slice;
  } else {
    isInside = isInside & (place.slice == 0);
  }
  for (u32 axis = 0; axis < count; ++axis) {
    isInside = isInside & (position[axis] < size.component(axis));
  }
  OperandList operands{storage.image, builder.vector(std::span(position).first(count))};
  if (written.isMultisampled()) {
    isInside = isInside & (place.sample < storage.image.to(Op::ImageQuerySamples, type::U32));
    operands.add(Literal(SpvImageOperandsSampleMask));
    operands.add(place.sample);
  }
  return builder.when(isInside, otherwise, [&] {
    return use(builder.emit(Op::ImageRead, written.texelVector(TexelType::Uint), operands));
  });
}

} // namespace

Value withStoredTexel(const Texture& texture, const TexelPlace& place, Value otherwise) {
  MemoryPass& pass = texture.pass;
  Value exists = texture.builder.boolean(true);
  if (!texture.isMultisampled() && place.level.constant() != 0) {
    exists = exists & (place.level <= pass.planValue(texture.laterLevels()));
  }
  if (place.slice.constant() != 0) {
    exists = exists & (place.slice <= pass.planValue(texture.laterSlicesInReach()));
  }
  for (const ImageStore& store : texture.stores) {
    const Texture written(pass, texture.bindings, store.instruction, store.words);
    TexelPlace there = place;
    u32 levels = 1;
    if (!texture.isMultisampled()) {
      there.level = renumbered(place.level, TextureDescriptor::baseLevel, texture, written);
      levels += store.reach.hasLevels ? written.known(written.laterLevels(), 0) & 15 : 0;
    }
    if (texture.axes() < 3) {
      there.slice = renumbered(place.slice, TextureDescriptor::baseArray, texture, written);
    }
    for (u32 level = 0; level < levels; ++level) {
      otherwise = fromStoredLevel(written, level, there, exists, otherwise, [&](Value bits) {
        return decodeTexel(texture, rawView(texture), bits);
      });
    }
  }
  return otherwise;
}

} // namespace gcnspv::lower
