#include "transform/lower/io/pixel_inputs.hpp"

#include "gcn/guest_operations.hpp"
#include "gcn/isa/graphics_registers.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;

constexpr u32 perspectivePairs = 0b000111;
constexpr u32 linearPairs = 0b111000;
constexpr u32 onlyP0 = 1U << indexOf(AttributeTerm::P0);

/// Which component of SystemValue::Barycentric a value is.
std::optional<u32> barycentricComponent(Value value) {
  const Module& module = value.builder->module;
  if (value.op() == Op::LaneInput &&
      module.literal(value.id, 0) == indexOf(SystemValue::Barycentric)) {
    return module.literal(value.id, 1);
  }
  return std::nullopt;
}

bool isOfSample(SystemValue which) {
  return which == SystemValue::SampleId || which == SystemValue::SamplePosition;
}

/// Whether a deferred read makes Vulkan shade each sample.
bool asksForSample(Value read) {
  const Module& module = read.builder->module;
  const auto isAtSample = [](u32 pair) {
    return BarycentricPair{pair}.location() == SampleLocation::Sample;
  };
  if (const auto component = barycentricComponent(read)) {
    return isAtSample(*component / 2);
  }
  return read.op() == Op::LaneInput
             ? isOfSample(static_cast<SystemValue>(module.literal(read.id, 0)))
             : read.op() == Op::Interpolated && isAtSample(module.literal(read.id, 2));
}

bool isDeferred(Op op) {
  return op == Op::LaneInput || op == Op::AttributeTerm || op == Op::Interpolated;
}

} // namespace

Value PixelInputs::lower(Id instruction) {
  const Module& module = pass_.module;
  const auto literal = [&](u32 index) { return module.literal(instruction, index); };
  switch (module[instruction].op) {
  case Op::LaneInput:
    return laneInput(instruction);
  case Op::AttributeTerm:
    return term(literal(0), literal(1), static_cast<AttributeTerm>(literal(2)));
  case Op::InterpolateAlongI:
    return interpolate(pass_.builder.value(instruction).operand(0), {}, literal(1), literal(2));
  default:
    return interpolate(pass_.builder.value(instruction).operand(0),
                       pass_.builder.value(instruction).operand(1), literal(2), literal(3));
  }
}

Value PixelInputs::defer(Op op, Id type, const OperandList& literals) {
  return builder_.inEntryBlock([&] { return builder_.emit(op, type, literals); });
}

Value PixelInputs::laneInput(Id instruction) {
  const auto which = static_cast<SystemValue>(pass_.module.literal(instruction, 0));
  u32 component = pass_.module.literal(instruction, 1);
  if (which == SystemValue::Barycentric) {
    const BarycentricPair pair{component / 2};
    if (pair.location() == SampleLocation::Sample && shadesPixelsOnce(shader_)) {
      component =
          2 * BarycentricPair::of(pair.isLinear(), SampleLocation::Center).index + component % 2;
    }
  } else if (isOfSample(which) && shadesPixelsOnce(shader_)) {
    return which == SystemValue::SampleId ? builder_.word(0) : builder_.real(0.5F);
  }
  return defer(Op::LaneInput, pass_.module[instruction].type, {Literal(which), Literal(component)});
}

/// The channel's value if it comes from a point sprite or a default, and otherwise nothing.
Value PixelInputs::withoutParameter(u32 attribute, u32 channel) {
  const u32 count = shader_.read(registers_.spiPsInControl, psInputCount);
  if (attribute >= std::min<u32>(count, attributes_.size())) {
    failAt(pass_.module.guestAddress(builder_.origin).value_or(0), ErrorCode::BadInput,
           "the shader reads attribute {}, but NUM_INTERP in SPI_PS_IN_CONTROL is {}", attribute,
           count);
  }
  const auto control = [&](BitField bits) { return shader_.readInputControl(attribute, bits); };
  if (control(ps_input_cntl::cylindricalWrap) != 0) {
    unsupported(pass_.builder, "cylindrical wrapping of an attribute is not supported");
  }
  const auto sprites = [&](BitField bits) {
    return shader_.read(registers_.spiInterpControl0, bits);
  };
  const bool isSprite = control(ps_input_cntl::pointSprite) != 0 &&
                        sprites(interp_control::pointSprites) != 0 &&
                        shader_.isIn(DrawTrait::Points);
  constexpr u32 noSource = 4;
  const u32 source =
      isSprite ? sprites(interp_control::spriteSources) >> (3 * channel) & 7 : noSource;
  if (source < noSource) {
    if (source < 2) {
      return builder_.real(static_cast<float>(source));
    }
    const Value along =
        defer(Op::LaneInput, type::F32, {Literal(SystemValue::PointCoord), Literal(source - 2)});
    const bool isFlipped = source == 3 && sprites(interp_control::spriteTopIsOne) != 0;
    return isFlipped ? builder_.real(1) - along : along;
  }
  if (shader_.takesDefault(attribute)) {
    const bool isOne = (control(ps_input_cntl::defaultValue) & (channel == 3 ? 1 : 2)) != 0;
    return builder_.real(isOne ? 1 : 0);
  }
  return {};
}

bool PixelInputs::isFlat(u32 attribute) const {
  return shader_.readInputControl(attribute, ps_input_cntl::flatShade) != 0 &&
         !shader_.passesVertices(attribute);
}

Value PixelInputs::term(u32 attribute, u32 channel, AttributeTerm which) {
  const Value given = withoutParameter(attribute, channel);
  if (which != AttributeTerm::P0 && (given.exists() || isFlat(attribute))) {
    return builder_.real(0);
  }
  return given.exists() ? given
                        : defer(Op::AttributeTerm, type::F32,
                                {Literal(attribute), Literal(channel), Literal(which)});
}

/// Without `j`, only the first step.
Value PixelInputs::interpolate(Value i, Value j, u32 attribute, u32 channel) {
  if (withoutParameter(attribute, channel).exists() || isFlat(attribute)) {
    return term(attribute, channel, AttributeTerm::P0);
  }
  const auto first = barycentricComponent(i);
  if (j.exists() && first && *first % 2 == 0 && barycentricComponent(j) == *first + 1 &&
      !shader_.passesVertices(attribute)) {
    return defer(Op::Interpolated, type::F32,
                 {Literal(attribute), Literal(channel), Literal(*first / 2)});
  }
  const Value base = term(attribute, channel, AttributeTerm::P0);
  const Value begun = base + i * term(attribute, channel, AttributeTerm::P10);
  return j.exists() ? begun + j * term(attribute, channel, AttributeTerm::P20) : begun;
}

/// One Vulkan input is flat, perspective or linear, but never two of them.
bool PixelInputs::Varying::needsVertices() const {
  const int kinds =
      int{terms != 0} + int{(pairs & perspectivePairs) != 0} + int{(pairs & linearPairs) != 0};
  return kinds > 1 || (terms & ~onlyP0) != 0;
}

void PixelInputs::finish() {
  Module& module = pass_.module;
  Vec<Id>& body = builder_.function[BlockId::Entry].body;
  shadesEachSample_ =
      std::ranges::any_of(body, [&](Id id) { return asksForSample(builder_.value(id)); });
  if (shadesEachSample_) {
    checkShadingOfSamples(pass_);
  }
  Vec<Id> reads;
  reads.reserve(body.size());
  Vec<Id> rest = std::exchange(body, {});
  auto kept = rest.begin();
  for (const Id id : rest) {
    (isDeferred(module[id].op) ? reads.emplace_back() : *kept++) = id;
  }
  rest.erase(kept, rest.end());
  body.reserve(rest.size() + 3 * reads.size());
  survey(reads);
  builder_.setBlock(BlockId::Entry);
  Table<Id, Id> replacements;
  for (const Id read : reads) {
    builder_.origin = module[read].origin;
    if (const Id value = resolve(read).id; value != read) {
      replacements.grownTo(read) = value;
    }
  }
  body.insert(body.end(), rest.begin(), rest.end());
  if (replacements.size() == 0) {
    return;
  }
  const auto replace = [&](Id id) {
    module.forEachUse(id, [&](Id& use) {
      const Id replacement = replacements.getOr(use);
      use = replacement != Id::None ? replacement : use;
    });
  };
  for (const Block& block : builder_.function.blocks) {
    std::ranges::for_each(block.phis, replace);
    std::ranges::for_each(block.body, replace);
    replace(block.terminator);
  }
}

void PixelInputs::survey(std::span<const Id> reads) {
  const Module& module = pass_.module;
  for (const Id read : reads) {
    if (const auto component = barycentricComponent(builder_.value(read))) {
      const BarycentricPair pair{*component / 2};
      weights_[pair.isLinear() ? 1 : 0].pairs |= 1U << pair.index;
    } else if (module[read].op != Op::LaneInput) {
      Varying& attribute = attributes_[module.literal(read, 0)];
      (module[read].op == Op::Interpolated ? attribute.pairs : attribute.terms) |=
          1U << module.literal(read, 2);
    }
  }
  assignLocations();
  for (u32 index = 0; index < attributes_.size(); ++index) {
    const Varying& attribute = attributes_[index];
    if (attribute.pairs == 0 || attribute.owner != index || !attribute.needsVertices()) {
      continue;
    }
    copyLinearReads(index);
    if (attribute.needsVertices()) {
      weights_[0].pairs |= attribute.pairs & perspectivePairs;
      weights_[1].pairs |= attribute.pairs & linearPairs;
    }
  }
  pass_.reflection.inputLocations = takenLocations_;
  usesBuiltIns_ = canUseBuiltIns();
}

/// Attributes that read one parameter alike share an input. One that reads it in another way takes
/// a free location, which linking fills with a copy.
void PixelInputs::assignLocations() {
  std::array<u8, export_target::parameterCount> firstReader{};
  Vec<u8> copies;
  for (u32 index = 0; index < attributes_.size(); ++index) {
    Varying& attribute = attributes_[index];
    if (attribute.pairs == 0 && attribute.terms == 0) {
      continue;
    }
    attribute.owner = static_cast<u8>(index);
    attribute.location = static_cast<u8>(shader_.readInputControl(index, ps_input_cntl::parameter));
    u8& first = firstReader[attribute.location];
    if ((takenLocations_ >> attribute.location & 1) == 0) {
      takenLocations_ |= 1U << attribute.location;
      first = attribute.owner;
    } else if (attribute.pairs == attributes_[first].pairs &&
               attribute.terms == attributes_[first].terms && isFlat(index) == isFlat(first) &&
               shader_.passesVertices(index) == shader_.passesVertices(first)) {
      attribute.owner = first;
    } else {
      copies.push_back(attribute.owner);
    }
  }
  for (const u8 index : copies) {
    const u32 location = takeLocation();
    pass_.reflection.copiedInputs.push_back({location, attributes_[index].location});
    attributes_[index].location = static_cast<u8>(location);
  }
}

/// No generated stage can follow a geometry shader. There, an attribute that is interpolated both
/// with and without perspective becomes two inputs.
void PixelInputs::copyLinearReads(u32 index) {
  Varying& attribute = attributes_[index];
  const auto unread = std::ranges::find_if(
      attributes_, [](const Varying& other) { return other.pairs == 0 && other.terms == 0; });
  if (attribute.terms != 0 || unread == attributes_.end() || takenLocations_ == ~0U ||
      (pass_.device.fragmentBarycentrics && !pass_.device.avoidPerVertexInputs) ||
      shader_.read(registers_.vgtShaderStagesEn, stages_en::geometry) == 0) {
    return;
  }
  attribute.linearCopy = unread->owner = static_cast<u8>(unread - attributes_.begin());
  unread->pairs = attribute.pairs & linearPairs;
  attribute.pairs &= perspectivePairs;
  unread->location = static_cast<u8>(takeLocation());
  pass_.reflection.copiedInputs.push_back(
      {unread->location, shader_.readInputControl(index, ps_input_cntl::parameter)});
}

u32 PixelInputs::takeLocation() {
  const auto location = static_cast<u32>(std::countr_one(takenLocations_));
  takenLocations_ |= 1U << location;
  return location;
}

bool PixelInputs::canUseBuiltIns() const {
  const DeviceProfile& device = pass_.device;
  const u32 pairs = weights_[0].pairs | weights_[1].pairs;
  const bool readsVertices = std::ranges::any_of(attributes_, &Varying::needsVertices);
  if (!device.fragmentBarycentrics || (pairs == 0 && !readsVertices)) {
    return false;
  }
  // They tell of the triangles that a generated stage makes, whose vertices may not be the guest's.
  const bool hasGeometryStage =
      shader_.read(registers_.vgtShaderStagesEn, stages_en::geometry) != 0;
  if (!hasGeometryStage && (shader_.isIn(DrawTrait::Rectangles) ||
                            (!device.geometryShader && shader_.isIn(DrawTrait::Quads)))) {
    return false;
  }
  const BarycentricPair first{static_cast<u32>(std::countr_zero(pairs))};
  return !device.avoidPerVertexInputs ||
         (!readsVertices && std::has_single_bit(pairs) &&
          (!shadesEachSample_ || first.location() != SampleLocation::Center));
}

Value PixelInputs::resolve(Id read) {
  Module& module = pass_.module;
  if (module[read].op == Op::LaneInput) {
    return systemValue(read);
  }
  const u32 attribute = attributes_[module.literal(read, 0)].owner;
  const u32 channel = module.literal(read, 1);
  const u32 which = module.literal(read, 2);
  if (module[read].op != Op::Interpolated) {
    return termOfVertices(attribute, channel, static_cast<AttributeTerm>(which));
  }
  if (attributes_[attribute].needsVertices()) {
    return fromVertices(attribute, channel, {which});
  }
  // The usual read becomes its own answer, so its users need no change.
  const BarycentricPair pair{which};
  const std::optional<u8> copy = pair.isLinear() ? attributes_[attribute].linearCopy : std::nullopt;
  const Value whole = interpolated(copy ? *copy : attribute, pair);
  module[read].op = Op::CompositeExtract;
  module.setOperands(read, OperandList{whole, Literal(channel)});
  return builder_.value(builder_.function[BlockId::Entry].body.emplace_back(read));
}

Value PixelInputs::systemValue(Id read) {
  Interface& interface = pass_.interface;
  Module& module = pass_.module;
  const u32 component = module.literal(read, 1);
  const auto ofVector = [&](SpvBuiltIn which, u32 size) {
    return interface.builtIn(which, module.vectorType(type::F32, size)).component(component);
  };
  switch (static_cast<SystemValue>(module.literal(read, 0))) {
  case SystemValue::Barycentric:
    return barycentric({component / 2}, component % 2);
  case SystemValue::FragCoord: {
    // Vulkan moves it to the sample that is shaded, and the hardware does so only if asked.
    const Value coordinate = ofVector(SpvBuiltInFragCoord, 4);
    return shadesEachSample_ && component < 2 ? coordinate.apply(Op::GlslFloor) + 0.5 : coordinate;
  }
  case SystemValue::PointCoord:
    return ofVector(SpvBuiltInPointCoord, 2);
  case SystemValue::FrontFacing:
    return interface.builtIn(SpvBuiltInFrontFacing, type::Bool);
  case SystemValue::SamplePosition:
    interface.require(SpvCapabilitySampleRateShading);
    return ofVector(SpvBuiltInSamplePosition, 2);
  case SystemValue::SampleId:
    interface.require(SpvCapabilitySampleRateShading);
    return interface.builtIn(SpvBuiltInSampleId, type::U32);
  case SystemValue::Layer:
    if (pass_.device.geometryShader) {
      interface.require(SpvCapabilityGeometry);
    } else {
      needFeature(pass_.builder, pass_.device.vertexLayerAndViewport,
                  "VK_EXT_shader_viewport_index_layer");
      interface.requireLayerAndViewport();
    }
    return interface.builtIn(SpvBuiltInLayer, type::U32);
  case SystemValue::Coverage:
    return builder_.emit(
        Op::CompositeExtract, type::U32,
        {interface.builtIn(SpvBuiltInSampleMask, interface.arrayOf(type::U32, 1)), Literal(0)});
  default:
    unsupported(pass_.builder, "a pixel shader has no such input");
  }
}

Value PixelInputs::barycentric(BarycentricPair pair, u32 part) {
  Varying& weights = weights_[pair.isLinear() ? 1 : 0];
  const Id type = pass_.module.vectorType(type::F32, 3);
  if (weights.variable == Id::None) {
    if (usesBuiltIns_) {
      requireBarycentrics();
      weights.variable = pass_.interface.variable(SpvStorageClassInput, type, SpvDecorationBuiltIn,
                                                  pair.isLinear() ? SpvBuiltInBaryCoordNoPerspKHR
                                                                  : SpvBuiltInBaryCoordKHR);
    } else {
      weights.variable = declareGenerated(GeneratedInput::Kind::Weights, 0, type);
    }
    decorateSampling(weights, !usesBuiltIns_);
  }
  // I and J are the weights of the second and the third vertex.
  return sample(weights, type, pair).component(1 + part);
}

Value PixelInputs::fromVertices(u32 attribute, u32 channel, BarycentricPair pair) {
  Value sum = termOfVertices(attribute, channel, AttributeTerm::P0);
  for (const AttributeTerm which : {AttributeTerm::P10, AttributeTerm::P20}) {
    const Value weight = barycentric(pair, indexOf(which));
    sum = sum + weight * termOfVertices(attribute, channel, which);
  }
  return sum;
}

Value PixelInputs::interpolated(u32 attribute, BarycentricPair pair) {
  Varying& varying = attributes_[attribute];
  const Id type = pass_.module.vectorType(type::F32, 4);
  if (varying.variable == Id::None) {
    varying.variable = declare(varying.location, type);
    decorateSampling(varying, true);
  }
  return sample(varying, type, pair);
}

Value PixelInputs::termOfVertices(u32 attribute, u32 channel, AttributeTerm which) {
  if (which == AttributeTerm::P0) {
    return vertex(attribute, 0).component(channel);
  }
  const Value other = vertex(attribute, 1 + indexOf(which)).component(channel);
  return shader_.passesVertices(attribute) ? other
                                           : other - vertex(attribute, 0).component(channel);
}

/// The attribute as one of the primitive's vertices has it.
Value PixelInputs::vertex(u32 attribute, u32 index) {
  Interface& interface = pass_.interface;
  Varying& varying = attributes_[attribute];
  const Id type = pass_.module.vectorType(type::F32, 4);
  // A flat input would come from the provoking vertex, which need not be the one that I and J
  // start from.
  if (usesBuiltIns_ && !isFlat(attribute) && !pass_.device.avoidPerVertexInputs) {
    const Id array = interface.arrayOf(type, 3);
    if (varying.variable == Id::None) {
      requireBarycentrics();
      varying.variable = declare(varying.location, array);
      interface.decorate(varying.variable, SpvDecorationPerVertexKHR);
    }
    return builder_.emitInvariant(Op::Load, type,
                                  {interface.element(varying.variable, builder_.word(index))});
  }
  if (varying.vertices[0] == Id::None) {
    varying.vertices[0] = declare(varying.location, type);
    interface.decorate(varying.vertices[0], SpvDecorationFlat);
    pass_.reflection.flatLocations |= 1U << varying.location;
    pass_.reflection.flatShadedLocations |= u32{isFlat(attribute)} << varying.location;
  }
  Id& variable = varying.vertices[index];
  if (variable == Id::None) {
    using enum GeneratedInput::Kind;
    variable = declareGenerated(index == 1 ? SecondVertex : ThirdVertex, varying.location, type);
    interface.decorate(variable, SpvDecorationFlat);
  }
  return builder_.emitInvariant(Op::Load, type, {variable});
}

/// An input that is sampled in one place says so itself. For several, it is declared at the centre.
void PixelInputs::decorateSampling(const Varying& varying, bool withPerspective) {
  Interface& interface = pass_.interface;
  const BarycentricPair pair{static_cast<u32>(std::countr_zero(varying.pairs))};
  if (withPerspective && pair.isLinear()) {
    interface.decorate(varying.variable, SpvDecorationNoPerspective);
  }
  if (!std::has_single_bit(varying.pairs)) {
    interface.require(SpvCapabilityInterpolationFunction);
  } else if (pair.location() == SampleLocation::Centroid) {
    interface.decorate(varying.variable, SpvDecorationCentroid);
  } else if (pair.location() == SampleLocation::Sample) {
    interface.require(SpvCapabilitySampleRateShading);
    interface.decorate(varying.variable, SpvDecorationSample);
  }
}

Value PixelInputs::sample(Varying& varying, Id type, BarycentricPair pair) {
  if (shadesEachSample_ && pair.location() == SampleLocation::Center) {
    // A plain input may then be taken anywhere in the pixel, and drivers take it at the sample.
    pass_.interface.require(SpvCapabilityInterpolationFunction);
    const Value zero = builder_.real(0);
    return builder_.emit(Op::GlslInterpolateAtOffset, type,
                         {varying.variable, builder_.vector({zero, zero})});
  }
  if (std::has_single_bit(varying.pairs) || pair.location() == SampleLocation::Center) {
    if (varying.loaded == Id::None) {
      varying.loaded = builder_.emit(Op::Load, type, {varying.variable}).id;
    }
    return builder_.value(varying.loaded);
  }
  if (pair.location() == SampleLocation::Centroid) {
    return builder_.emit(Op::GlslInterpolateAtCentroid, type, {varying.variable});
  }
  pass_.interface.require(SpvCapabilitySampleRateShading);
  return builder_.emit(Op::GlslInterpolateAtSample, type,
                       {varying.variable, pass_.interface.builtIn(SpvBuiltInSampleId, type::U32)});
}

Id PixelInputs::declare(u32 location, Id type) {
  return pass_.interface.variable(SpvStorageClassInput, type, SpvDecorationLocation, location);
}

Id PixelInputs::declareGenerated(GeneratedInput::Kind kind, u32 source, Id type) {
  const DeviceProfile& device = pass_.device;
  const auto canBeTessellated = [&] {
    return device.tessellationShader &&
           (shader_.isIn(DrawTrait::TriangleList) || shader_.isIn(DrawTrait::Rectangles) ||
            (shader_.isIn(DrawTrait::Quads) && kind == GeneratedInput::Kind::Weights));
  };
  needFeature(pass_.builder,
              (device.geometryShader || canBeTessellated()) && takenLocations_ != ~0U,
              "a VK_KHR_fragment_shader_barycentric that serves this shader and "
              "primitive, and no generated stage can stand in");
  const u32 location = takeLocation();
  pass_.reflection.generatedInputs.push_back({location, kind, source});
  return declare(location, type);
}

void PixelInputs::requireBarycentrics() {
  pass_.interface.requireExtension("SPV_KHR_fragment_shader_barycentric");
  pass_.interface.require(SpvCapabilityFragmentBarycentricKHR);
}

} // namespace gcnspv::lower
