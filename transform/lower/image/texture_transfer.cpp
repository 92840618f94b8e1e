#include "transform/lower/buffer/atomics.hpp"
#include "transform/lower/image/stored_texels.hpp"
#include "transform/lower/image/texel_conversion.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;
using Node = Texture::Node;

SpvImageFormat ownStorageFormat(const Texture& texture) {
  using enum NumberFormat;
  constexpr std::array numbers = {Unorm, Snorm, Uint, Sint, Float};
  const FormatInfo& format = formatInfoOf(texture.dataFormat());
  const auto number = std::ranges::find(numbers, texture.numberFormat());
  return number == numbers.end() ? SpvImageFormatUnknown : format.storage[number - numbers.begin()];
}

SpvImageFormat rawStorageFormat(const Texture& texture) {
  constexpr std::array bySize = {SpvImageFormatR8ui, SpvImageFormatR16ui, SpvImageFormatR32ui,
                                 SpvImageFormatRg32ui, SpvImageFormatRgba32ui};
  const u32 bytes = texelBytesOf(texture.dataFormat());
  if (!std::has_single_bit(bytes)) {
    unsupported(texture.pass.builder, "Vulkan has no storage image of this texture's format");
  }
  return bySize[std::countr_zero(bytes)];
}

void requireStorageFormat(MemoryPass& pass, SpvImageFormat format) {
  // These come with the Shader capability.
  const bool isBasic = format <= SpvImageFormatRgba8Snorm ||
                       (format >= SpvImageFormatRgba32i && format <= SpvImageFormatR32i) ||
                       (format >= SpvImageFormatRgba32ui && format <= SpvImageFormatR32ui);
  if (!isBasic) {
    pass.interface.require(SpvCapabilityStorageImageExtendedFormats);
  }
}

Node lastSampleOf(const Texture& texture) {
  ResourceTracer& tracer = texture.pass.tracer;
  const Node one = tracer.constant(1);
  const Node samples =
      tracer.apply(Op::ShiftLeftLogical, 32, one, texture.field(TextureDescriptor::lastLevel));
  return tracer.apply(Op::ISub, 32, samples, one);
}

/// A load, store or atomic: one texel, by integer coordinates.
class Transfer {
public:
  explicit Transfer(Texture& texture)
      : texture_(texture), pass_(texture.pass), builder_(texture.builder),
        control_(texture.control) {
    for (; count_ < texture.axes(); ++count_) {
      coordinates_[count_] = texture.nextAddress();
    }
    if (texture.addressHasSlice()) {
      coordinates_[count_] = texture.nextAddress();
      count_ += u32{texture.isArrayed()};
    }
    // A multisampled texture has no levels, and takes a level's VGPR as the sample.
    const bool hasLevel = control_.level == LevelSource::Explicit;
    sample_ = texture.isMultisampled() ? texture.nextAddress() : Value();
    if (sample_.exists() && sample_.constant() != 0) {
      sample_ = sample_ & pass_.planValue(lastSampleOf(texture));
    }
    level_ = hasLevel && !sample_.exists() ? texture.nextAddress() : builder_.word(0);
  }

  Value load() {
    if (texture_.isInMemory) {
      return TexelsInMemory(texture_).load(place());
    }
    const Value texel = loadOwnView();
    return texture_.stores.empty() ? texel : withStoredTexel(texture_, place(), texel);
  }

  Value store() {
    if (texture_.isInMemory) {
      TexelsInMemory(texture_).store(place(), encodeTexel(texture_, rawView(texture_)));
      return texture_.noResult();
    }
    chooseStorageView();
    const Value texel = encodeTexel(texture_, view_);
    return inEachLevel(builder_.word(0), [&](Value image) {
      // Lanes in lockstep may pass data through an image with no barrier.
      if (pass_.layout.model == WaveModel::Folded) {
        texture_.bindings.makeCoherent(image.operand(0).id, texture_.isShared);
      }
      builder_.emit(Op::ImageWrite, Id::None, withSample({image, position(), texel}));
      return builder_.word(0);
    });
  }

  Value atomic() {
    const AtomicUpdate update = atomicUpdate();
    if (texture_.isInMemory) {
      return TexelsInMemory(texture_).update(place(), update);
    }
    chooseStorageView();
    if (control_.isWideAtomic()) {
      needFeature(builder_, pass_.device.imageInt64Atomics, "shaderImageInt64Atomics");
      pass_.interface.requireExtension("SPV_EXT_shader_image_int64");
      pass_.interface.require(SpvCapabilityInt64ImageEXT);
      pass_.interface.require(SpvCapabilityInt64Atomics);
      view_.format = ImageBinding::Format::Raw64;
      format_ = SpvImageFormatR64ui;
    }
    return inEachLevel(texture_.noResult(), [&](Value image) {
      const Value pointer = builder_.emit(
          Op::ImageTexelPointer,
          pass_.interface.pointerTo(SpvStorageClassImage, update.data.type()),
          {image.operand(0), position(), sample_.exists() ? sample_ : builder_.word(0)});
      return applyAtomicAt(pass_.interface, pass_.shader.stage, pointer, update);
    });
  }

private:
  AtomicUpdate atomicUpdate() const {
    const AtomicOperation operation = atomicInOpcodeOrder(control_.atomic);
    const u32 bytes = texelBytesOf(texture_.dataFormat());
    if (control_.isWideAtomic() && bytes == 8) {
      const Value data = pack64(texture_.data(0), texture_.data(1));
      return {operation, data, pack64(texture_.data(2), texture_.data(3))};
    }
    if (bytes != 4 || control_.channels != (compares(operation) ? 3 : 1)) {
      unsupported(builder_, "an image atomic needs texels of 32 or 64 bits, and a DMASK to match");
    }
    return {operation, texture_.data(0), texture_.data(1)};
  }

  TexelPlace place() const {
    const Value slice = texture_.isArrayed() ? coordinates_[count_ - 1] : builder_.word(0);
    return {coordinates_, slice, level_, sample_};
  }

  Value loadOwnView() {
    if (texture_.bindings.isWritten(texture_.words)) {
      chooseStorageView();
      return inEachLevel(missedTexel(texture_), [&](Value image) {
        texture_.bindings.makeCoherent(image.operand(0).id, texture_.isShared);
        const Value texel = builder_.emit(Op::ImageRead, texture_.texelVector(view_.texelType),
                                          withSample({image, position()}));
        return decodeTexel(texture_, view_, texel);
      });
    }
    view_ = control_.packed ? rawView(texture_) : sampledView(texture_);
    const Value image = texture_.load(view_);
    const auto fetch = [&] {
      const auto last = sample_.exists() ? SpvImageOperandsSampleMask : SpvImageOperandsLodMask;
      const Value texel =
          builder_.emit(Op::ImageFetch, texture_.texelVector(view_.texelType),
                        {image, position(), Literal(last), sample_.exists() ? sample_ : level_});
      return control_.packed ? decodeTexel(texture_, view_, texel)
                             : convertSampled(texture_, texel);
    };
    // Asking for DST_SEL would tie the translation to it.
    const Value inside = isInside(image);
    return inside.id == constantTrue ? fetch()
                                     : builder_.when(inside, missedTexel(texture_), fetch);
  }

  Value position() const { return builder_.vector(std::span(coordinates_).first(count_)); }

  OperandList withSample(OperandList operands) const {
    if (sample_.exists()) {
      operands.add(Literal(SpvImageOperandsSampleMask));
      operands.add(sample_);
    }
    return operands;
  }

  void chooseStorageView() {
    const bool wantsBits =
        control_.packed || control_.action == TextureAction::Atomic || texture_.isShared;
    format_ = wantsBits ? SpvImageFormatUnknown : ownStorageFormat(texture_);
    view_ = format_ == SpvImageFormatUnknown ? rawView(texture_) : texture_.view();
    format_ = format_ == SpvImageFormatUnknown ? rawStorageFormat(texture_) : format_;
    view_.storage = true;
    requireStorageFormat(pass_, format_);
  }

  /// A storage view has one level, so each has its own. `access` runs for the texel's, if any.
  Value inEachLevel(Value otherwise, auto access) {
    u32 levels = 1;
    if (level_.constant() != 0) {
      levels += texture_.known(texture_.laterLevels(), 0) & 15;
    }
    Value result = otherwise;
    for (u32 level = 0; level < levels; ++level) {
      result = builder_.when(level_ == level, result, [&] {
        view_.level = static_cast<u8>(level);
        const Value image = texture_.load(view_, format_);
        if (texture_.isShared) {
          texture_.bindings.makeCoherent(image.operand(0).id, true);
        }
        return builder_.when(isInside(image), otherwise, [&] { return access(image); });
      });
    }
    return result;
  }

  /// Outside its texture, the hardware reads zeros and drops writes.
  Value isInside(Value image) {
    Value inside = builder_.boolean(true);
    if (pass_.device.robustImageAccess &&
        (control_.action != TextureAction::Load || !readsAbsentAlpha(texture_))) {
      return inside;
    }
    const Value size = texture_.sizeOf(image, view_);
    const Value shift = view_.storage ? builder_.word(0) : level_ & 15;
    for (u32 axis = 0; axis < count_; ++axis) {
      const Value whole = size.component(axis);
      const Value extent = axis < texture_.axes() && shift.constant() != 0
                               ? (whole >> shift).apply(Op::GlslUMax, builder_.word(1))
                               : whole;
      inside = inside & (coordinates_[axis] < extent);
    }
    return view_.storage || level_.constant() == 0
               ? inside
               : inside & (level_ < image.to(Op::ImageQueryLevels, type::U32));
  }

  Texture& texture_;
  MemoryPass& pass_;
  Builder& builder_;
  const TextureControl control_;
  std::array<Value, 3> coordinates_;
  u32 count_ = 0;
  Value sample_;
  Value level_;
  ImageBinding view_;
  SpvImageFormat format_ = SpvImageFormatUnknown;
};

} // namespace

Value loadTexture(Texture& texture) {
  if (texture.kind == TexelKind::Fmask) {
    // Vulkan shows every sample, so each is its own fragment.
    Builder& builder = texture.builder;
    const Value zero = builder.real(0);
    return builder.vector({builder.word(0x76543210).as(type::F32),
                           builder.word(0xfedcba98).as(type::F32), zero, zero});
  }
  return Transfer(texture).load();
}

StorageImage rawStorageImage(const Texture& texture, u32 level) {
  ImageBinding view = rawView(texture);
  view.storage = true;
  view.level = static_cast<u8>(level);
  const SpvImageFormat format = rawStorageFormat(texture);
  requireStorageFormat(texture.pass, format);
  return {view, texture.load(view, format)};
}

Value writeTexture(Texture& texture) {
  Transfer transfer(texture);
  return texture.control.action == TextureAction::Store ? transfer.store() : transfer.atomic();
}

/// From the T# alone, so that nothing has to be bound.
Value querySize(Texture& texture) {
  MemoryPass& pass = texture.pass;
  ResourceTracer& tracer = pass.tracer;
  const auto plusOne = [&](Node node) {
    return tracer.apply(Op::IAdd, 32, node, tracer.constant(1));
  };
  const Value one = texture.builder.word(1);
  const Value level = texture.isMultisampled() ? one.like(0) : texture.nextAddress();
  const Node baseLevel =
      texture.isMultisampled() ? tracer.constant(0) : texture.field(TextureDescriptor::baseLevel);

  std::array<Value, 4> size{one, one, one, one};
  constexpr DescriptorField extents[] = {TextureDescriptor::width, TextureDescriptor::height,
                                         TextureDescriptor::depth};
  for (u32 axis = 0; axis < texture.axes(); ++axis) {
    const Node atBase =
        tracer.apply(Op::ShiftRightLogical, 32, plusOne(texture.field(extents[axis])), baseLevel);
    size[axis] = (pass.planValue(atBase) >> (level & 15)).apply(Op::GlslUMax, one);
  }
  if (texture.hasSlices()) {
    size[texture.axes()] = pass.planValue(plusOne(texture.laterSlices()));
  }
  if (!texture.isMultisampled()) {
    size[3] = pass.planValue(plusOne(texture.laterLevels()));
  }
  std::ranges::transform(size, size.begin(), [](Value word) { return word.as(type::F32); });
  return texture.builder.vector(size);
}

} // namespace gcnspv::lower
