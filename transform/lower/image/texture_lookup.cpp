#include "transform/lower/image/texture_lookup.hpp"

#include "gcn/isa/texture_layout.hpp"
#include "transform/lower/image/cube_idiom.hpp"
#include "transform/lower/image/texel_conversion.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;
using Sampler = SamplerDescriptor;
using Node = Texture::Node;

/// The instruction counts the faces of an array of cubes in eights.
constexpr u32 cubeStride = 8;

/// The cube and the face that a slice operand names, as floats.
std::pair<Value, Value> splitCubeSlice(Value slice) {
  const Value cube = (slice * (1.0 / cubeStride)).apply(Op::GlslFloor);
  return {cube, slice - cube * cubeStride};
}

/// Whether a depth buffer can have the texture's format.
bool holdsDepths(const Texture& texture) {
  using enum DataFormat;
  const auto data =
      static_cast<DataFormat>(texture.known(TextureDescriptor::dataFormat, indexOf(F32)));
  return data == F32 || formatInfoOf(data).hasStencil() ||
         (data == F16 && texture.numberFormat() == NumberFormat::Unorm);
}

bool filtersShowDetail(const SamplerSettings& sampler) {
  const Value magnifying = sampler.isLinear(Sampler::magFilter);
  return !magnifying.is(sampler.isLinear(Sampler::minFilter)) || sampler.mostTaps().constant() != 1;
}

} // namespace

void ImageOperands::add(SpvImageOperandsMask kind, Value value) {
  if (value.exists()) {
    mask_ |= kind;
    values_[count_++] = value.id;
  }
}

void ImageOperands::appendTo(OperandList& operands) const {
  if (mask_ != 0) {
    operands.add(Literal(mask_));
  }
  for (u32 i = 0; i < count_; ++i) {
    operands.add(values_[i]);
  }
}

Lookup::Lookup(Texture& texture)
    : sampler{texture}, level(texture.control.level), texture_(texture), builder_(texture.builder),
      view_(sampledView(texture)), border_(Border::None), removesGamma_(builder_.boolean(false)) {
  readAddress();
  chooseView();
  if (const Stage stage = texture.pass.shader.stage;
      level == LevelSource::Derivatives && stage != Stage::Pixel) {
    stage == Stage::Compute ? takeGradientsOfQuad() : dropDerivatives();
  }
  if (!texture.isCube()) {
    normalize();
  }
  if (level == LevelSource::Zero) {
    level = LevelSource::Explicit;
    lod = bias.exists() ? std::exchange(bias, {}) : builder_.real(0);
  }
}

void Lookup::readAddress() {
  const TextureControl control = texture_.control;
  const auto nextIf = [&](bool isThere) { return isThere ? texture_.nextAddress() : Value(); };
  offsets_ = nextIf(control.hasOffsets);
  bias = nextIf(control.hasBias);
  reference_ = nextIf(control.compares);
  for (Axes& gradient : gradients) {
    for (u32 axis = 0; axis < texture_.axes(); ++axis) {
      gradient[axis] = nextIf(level == LevelSource::Gradients);
    }
  }
  for (u32 axis = 0; axis < texture_.axes(); ++axis) {
    position[axis] = texture_.nextAddress();
  }
  slice = nextIf(texture_.addressHasSlice());
  lod = nextIf(level == LevelSource::Explicit);
  clamp = nextIf(control.hasClamp);

  if (texture_.isCube()) {
    const auto [cube, face] = splitCubeSlice(slice);
    givenSlice_ = slice;
    cube_ = cube;
    face_ = face.to(Op::ConvertFToU, type::U32);
    slice = cube * cubeFaces + face;
    // A face reaches from 1 to 2.
    position = {position[0] - 1, position[1] - 1};
  } else if (view_.arrayed) {
    slice = slice.apply(Op::GlslFloor); // Vulkan would round it.
  }
}

void Lookup::chooseView() {
  const bool isStored = texture_.isInMemory || !texture_.stores.empty();
  // Vulkan cannot take the least or the greatest of comparisons.
  view_.depthCompare = texture_.control.compares && texture_.kind == TexelKind::Float &&
                       texture_.axes() < 3 && !view_.multisampled && !isStored &&
                       holdsDepths(texture_) && sampler.blendsTexels().id == constantTrue;
  const bool crashesDriver = texture_.pass.device.avoidAnisotropicLines && texture_.axes() == 1 &&
                             sampler.mostTaps().constant() != 1;
  const bool needsWork = texture_.kind == TexelKind::Foreign || isStored || crashesDriver ||
                         (texture_.control.compares && !view_.depthCompare);
  border_ = findBorder(texture_, view_, needsWork);
  if (!needsWork && border_ <= Border::OfDevice) {
    if (!sampler.isSet(Sampler::forceDegamma).is(builder_.boolean(true)) || !hasForcedGamma()) {
      return;
    }
    if (texture_.pass.device.narrowSrgb || !formatInfoOf(texture_.dataFormat()).hasNarrowSrgb()) {
      view_.format = ImageBinding::Format::Srgb;
      return;
    }
  }
  readEachTexel();
  if (hasForcedGamma() && formatInfoOf(texture_.dataFormat()).hasSrgb) {
    removesGamma_ = sampler.isSet(Sampler::forceDegamma);
  }
}

/// Whether FORCE_DEGAMMA bears on the texture, if its data format has an sRGB form.
bool Lookup::hasForcedGamma() const {
  return !view_.depthCompare && texture_.kind == TexelKind::Float &&
         texture_.numberFormat() == NumberFormat::Unorm;
}

void Lookup::readEachTexel() {
  if (!std::exchange(sampler.isReadAtRunTime, true) && mayHaveBorder()) {
    const Value color = borderTexel(texture_, border_ == Border::FromTable);
    borderTexel_ = texture_.control.compares ? compare(color) : color;
  }
}

/// Coordinates whose differences make sense: for a cube, the direction.
Axes Lookup::continuous(const Axes& at, Value face) const {
  return texture_.isCube() ? directionOf({face, at[0], at[1]}) : at;
}

/// From how the `continuous` coordinates change along X and along Y.
void Lookup::setGradients(const std::array<Axes, 2>& changes) {
  const Value scale = bias.exists() ? std::exchange(bias, {}).apply(Op::GlslExp2) : Value();
  for (u32 index = 0; index < gradients.size(); ++index) {
    Axes& gradient = gradients[index];
    gradient = texture_.isCube() ? changeOnFace({face_, position[0], position[1]}, changes[index])
                                 : changes[index];
    for (u32 axis = 0; scale.exists() && axis < texture_.axes(); ++axis) {
      gradient[axis] = gradient[axis] * scale;
    }
  }
  level = LevelSource::Gradients;
}

void Lookup::takeGradients() {
  if (level != LevelSource::Derivatives) {
    return;
  }
  const Axes at = continuous(position, face_);
  std::array<Axes, 2> changes;
  for (u32 axis = 0; axis < at.size() && at[axis].exists(); ++axis) {
    changes[0][axis] = at[axis].apply(Op::DPdx);
    changes[1][axis] = at[axis].apply(Op::DPdy);
  }
  setGradients(changes);
}

void Lookup::takeGradientsOfQuad() {
  std::array<Axes, 3> lanes;
  for (u32 lane = 0; lane < lanes.size(); ++lane) {
    Axes& at = lanes[lane];
    for (u32 axis = 0; axis < texture_.axes(); ++axis) {
      at[axis] = texture_.coordinateInQuad(lane, axis);
    }
    if (texture_.isCube()) {
      const Value face = splitCubeSlice(texture_.coordinateInQuad(lane, 2)).second;
      at = continuous({at[0] - 1, at[1] - 1}, face.to(Op::ConvertFToU, type::U32));
    }
  }
  std::array<Axes, 2> changes;
  for (u32 axis = 0; axis < lanes[0].size() && lanes[0][axis].exists(); ++axis) {
    changes[0][axis] = lanes[1][axis] - lanes[0][axis];
    changes[1][axis] = lanes[2][axis] - lanes[0][axis];
  }
  setGradients(changes);
}

/// Vertices fall into quads by chance, so their lookups have an answer only where any level of
/// detail gives the same.
void Lookup::dropDerivatives() {
  const SamplerSettings known{texture_};
  if (!texture_.pass.shader.hasUserData) {
    texture_.pass.reflection.assume(
        "a texture that a vertex samples with derivatives has one level");
  } else if (texture_.mayBeStale) {
    texture_.pass.reflection.assume(
        "a texture that a vertex may sample with derivatives has one level, or is not used");
  } else if (!texture_.isMultisampled() &&
             (texture_.control.action == TextureAction::QueryLevel ||
              (!texture_.hasOneLevel() && known.hasLevels().id == constantTrue) ||
              (texture_.control.action == TextureAction::Sample && filtersShowDetail(known)))) {
    unsupported(texture_.pass.builder,
                "this lookup's derivatives depend on how vertices are packed into "
                "waves, and its texture and sampler would show them");
  }
  level = LevelSource::Zero;
}

void Lookup::normalize() {
  const Value countsTexels = texture_.control.unnormalized
                                 ? builder_.boolean(true)
                                 : sampler.isSet(Sampler::forceUnnormalized);
  if (countsTexels.id == constantFalse) {
    return;
  }
  // A later product with the size could drop a coordinate on a texel's edge into the texel before.
  // Half a step of the hardware's eight bits of fraction prevents that.
  const Value picksTexels = texture_.control.action == TextureAction::Gather
                                ? builder_.boolean(true)
                                : !SamplerSettings{texture_, true}.isLinear(Sampler::magFilter);
  const Value nudge = picksTexels.select(builder_.real(1.0F / 512), 0);
  for (u32 axis = 0; axis < texture_.axes(); ++axis) {
    const Value texels = extent(axis, builder_.real(0));
    position[axis] =
        countsTexels.select((position[axis] + nudge).apply(Op::FDiv, texels), position[axis]);
    for (Axes& gradient : gradients) {
      if (Value& along = gradient[axis]; along.exists()) {
        along = countsTexels.select(along.apply(Op::FDiv, texels), along);
      }
    }
  }
}

bool Lookup::crossesEdges() const {
  return texture_.isCube() && texture_.knownOfSampler(Sampler::disableCubeWrap, 0) == 0;
}

Axes Lookup::acrossEdges(const Axes& at) const {
  const FacePoint point = foldedOverEdge({face_, at[0], at[1]});
  return {point.s, point.t, cube_ * cubeFaces + point.face.to(Op::ConvertUToF, type::F32)};
}

Value Lookup::gradientVector(u32 index) const {
  const Axes& gradient = gradients[index];
  return view_.cube ? builder_.vector(fromFace(face_, {gradient[0], gradient[1], builder_.real(0)}))
                    : vectorOf(gradient);
}

void Lookup::preferCubeView() {
  if (texture_.control.hasOffsets || !crossesEdges()) {
    return;
  }
  ResourceTracer& tracer = texture_.pass.tracer;
  const u32 slices = texture_.known(texture_.laterSlicesInReach(), cubeFaces - 1) + 1;
  const Node width = texture_.field(TextureDescriptor::width);
  const Node isSquare =
      tracer.apply(Op::IEqual, 1, width, texture_.field(TextureDescriptor::height));
  if (slices % cubeFaces == 0 && texture_.known(isSquare, 1) != 0 &&
      (slices == cubeFaces || texture_.pass.device.cubeArrays)) {
    view_.cube = true;
    view_.arrayed = slices > cubeFaces;
  }
}

bool Lookup::hasUnusualOffsets() const {
  for (u32 axis = 0; offsets_.exists() && axis < texture_.axes(); ++axis) {
    const auto all = offsets_.constant();
    const i64 texels = signExtend(all.value_or(0) >> (8 * axis), 6);
    if (!all || texels < -8 || texels > 7) {
      return true;
    }
  }
  return false;
}

Value Lookup::offsetVector() const {
  if (!offsets_.exists()) {
    return {};
  }
  Module& module = builder_.module;
  const u64 all = offsets_.constant().value_or(0);
  const auto along = [&](u32 axis) {
    return builder_.constant(type::I32, static_cast<u32>(signExtend(all >> (8 * axis), 6)));
  };
  OperandList components;
  for (u32 axis = 0; axis < texture_.axes(); ++axis) {
    components.add(along(axis));
  }
  return texture_.axes() == 1
             ? along(0)
             : builder_.value(module.intern(Op::ConstantComposite,
                                            module.vectorType(type::I32, texture_.axes()),
                                            components));
}

Value Lookup::vectorOf(const Axes& axes) const {
  return builder_.vector(std::span(axes).first(texture_.axes()));
}

Value Lookup::extent(u32 axis, Value mipLevel) {
  if (!size_.exists()) {
    size_ = texture_.isInMemory ? TexelsInMemory(texture_).size()
                                : texture_.sizeOf(texture_.load(view_), view_);
  }
  Value texels = size_.component(axis);
  if (mipLevel.constant() != 0) {
    const Value shrunk = texels >> mipLevel.apply(Op::GlslFAbs).to(Op::ConvertFToU, type::U32);
    texels = shrunk.apply(Op::GlslUMax, builder_.word(1));
  }
  return texels.to(Op::ConvertUToF, type::F32);
}

Value Lookup::levelCount() {
  if (texture_.isInMemory) {
    return builder_.real(static_cast<float>(TexelsInMemory(texture_).levelCount()));
  }
  texture_.pass.interface.require(SpvCapabilityImageQuery);
  return texture_.load(view_).to(Op::ImageQueryLevels, type::U32).to(Op::ConvertUToF, type::F32);
}

Value Lookup::compare(Value texel) const {
  // Bits 0, 1 and 2 of the function let less, equal and greater pass.
  const Value function = texture_.pass.planValue(texture_.samplerField(Sampler::depthCompare));
  u32 channel = 0;
  while (channel < 3 && sourceOf(texture_, channel) < ChannelSource::X) {
    ++channel;
  }
  const Value depth = texel.component(channel);
  const Value outcome =
      (reference_ < depth)
          .select(builder_.word(1), (reference_ == depth).select(builder_.word(2), 4));
  return splat(((function & outcome) != 0).select(builder_.real(1), 0), 4);
}

Value Lookup::sampledImage(SamplerBinding::Use use) {
  const Value image = texture_.load(view_);
  const Id variable = texture_.bindings.sampler(
      texture_.words, {.use = use,
                       .depthCompare = view_.depthCompare,
                       .forIntegers = view_.texelType != TexelType::Float,
                       .clampsToEdge = texture_.isCube() || readsEachTexel()});
  const Value loaded = texture_.pass.interface.load(variable);
  return builder_.emit(Op::SampledImage,
                       builder_.module.intern(Op::TypeSampledImage, Id::None, {image.type()}),
                       {image, loaded});
}

Value Lookup::coordinates(const Axes& at, bool withSlice) const {
  std::array<Value, 4> all;
  Axes where = at;
  if (view_.cube) {
    // Gradients are relative to the length of the direction that `continuous` makes.
    const Axes given =
        level != LevelSource::Gradients ? directionBehind(at[0], at[1], givenSlice_) : Axes{};
    where = given[0].exists() ? given : continuous(at, face_);
  }
  std::ranges::copy(where, all.begin());
  u32 count = view_.cube ? 3 : texture_.axes();
  if (withSlice && view_.arrayed) {
    all[count++] = view_.cube ? cube_ : at[2].exists() ? at[2] : slice;
  }
  return builder_.vector(std::span(all).first(count));
}

Value Lookup::sample(SamplerBinding::Use use, const Axes& at, const ImageOperands& operands) {
  const bool isExplicit = operands.has(SpvImageOperandsLodMask | SpvImageOperandsGradMask);
  const Value where = coordinates(at, true);
  OperandList all{sampledImage(use), where};
  if (view_.depthCompare) {
    all.add(reference_);
  }
  operands.appendTo(all);
  if (view_.depthCompare) {
    return splat(
        builder_.emit(isExplicit ? Op::ImageSampleDrefExplicitLod : Op::ImageSampleDrefImplicitLod,
                      type::F32, all),
        4);
  }
  return convertSampled(
      texture_, builder_.emit(isExplicit ? Op::ImageSampleExplicitLod : Op::ImageSampleImplicitLod,
                              texture_.texelVector(view_.texelType), all));
}

Value Lookup::texelAt(const Axes& at, Value mipLevel, Value isBorder) {
  return builder_.when(!isBorder, borderTexel_, [&] {
    if (texture_.isInMemory) {
      return finished(TexelsInMemory(texture_).load(placeOf(at, mipLevel)), at, mipLevel);
    }
    ImageOperands operands;
    operands.add(SpvImageOperandsLodMask, mipLevel);
    const Value channels = sample(SamplerBinding::Use::OneTexel, at, operands);
    return view_.depthCompare ? channels : finished(channels, at, mipLevel);
  });
}

Value Lookup::firstSample(const Axes& at) {
  const Value image = texture_.load(view_);
  const Value level = builder_.real(0);
  const TexelPlace place = placeOf(at, level);
  const std::array coordinates = {place.coordinates[0], place.coordinates[1], place.slice};
  const Value where = builder_.vector(std::span(coordinates).first(2 + u32{view_.arrayed}));
  const Value texel =
      builder_.emit(Op::ImageFetch, texture_.texelVector(view_.texelType),
                    {image, where, Literal(SpvImageOperandsSampleMask), place.sample});
  return finished(convertSampled(texture_, texel), at, level);
}

/// The nearest texel within the texture.
TexelPlace Lookup::placeOf(const Axes& at, Value mipLevel) {
  const auto within = [](Value texel, Value count) {
    return texel.apply(Op::GlslNClamp, texel.like(0), count - 1).to(Op::ConvertFToU, type::U32);
  };
  const Value zero = builder_.word(0);
  TexelPlace place{{}, zero, mipLevel.to(Op::ConvertFToU, type::U32), zero};
  for (u32 axis = 0; axis < texture_.axes(); ++axis) {
    const Value texels = extent(axis, mipLevel);
    place.coordinates[axis] = within(at[axis] * texels, texels);
  }
  if (view_.arrayed) {
    place.slice = within(at[2].exists() ? at[2] : slice, extent(texture_.axes(), builder_.real(0)));
  }
  return place;
}

/// The work on one texel of the view before it is filtered.
Value Lookup::finished(Value channels, const Axes& at, Value mipLevel) {
  if (!texture_.stores.empty()) {
    channels = withStoredTexel(texture_, placeOf(at, mipLevel), channels);
  }
  channels =
      builder_.when(removesGamma_, channels, [&] { return withoutGamma(texture_, channels); });
  return texture_.control.compares ? compare(channels) : channels;
}

Value Lookup::gather(const Axes& at, u32 channel, const ImageOperands& operands) {
  const Value where = coordinates(at, true);
  OperandList all{sampledImage(SamplerBinding::Use::AsDescribed), where,
                  view_.depthCompare ? reference_ : builder_.word(channel)};
  operands.appendTo(all);
  return builder_
      .emit(view_.depthCompare ? Op::ImageDrefGather : Op::ImageGather,
            texture_.texelVector(view_.texelType), all)
      .as(texture_.texelVector(TexelType::Float));
}

Value Lookup::queryLevel(SamplerBinding::Use use) {
  texture_.pass.interface.require(SpvCapabilityImageQuery);
  const Value where = coordinates(position, false);
  return builder_.emit(Op::ImageQueryLod, builder_.module.vectorType(type::F32, 2),
                       {sampledImage(use), where});
}

} // namespace gcnspv::lower
