#include "transform/lower/image/texture.hpp"

#include "gcn/isa/texture_layout.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;

Id scalarOf(TexelType texel) {
  constexpr Id scalars[] = {type::F32, type::U32, type::I32};
  return scalars[indexOf(texel)];
}

/// The index of the equal binding of the same descriptor, or the next free one.
template <typename Binding, typename Words>
std::size_t find(const Vec<Binding>& bindings, const Vec<Words>& descriptors, Binding wanted,
                 const Words& words) {
  std::size_t index = 0;
  for (; index < bindings.size(); ++index) {
    wanted.binding = bindings[index].binding;
    if constexpr (requires { wanted.mayBeStale; }) {
      wanted.mayBeStale = bindings[index].mayBeStale;
    }
    if (descriptors[index] == words && bindings[index] == wanted) {
      break;
    }
  }
  return index;
}

} // namespace

Id TextureBindings::imageType(const ImageBinding& binding, SpvImageFormat format) {
  Interface& interface = pass_.interface;
  if (binding.dimension == ImageDimension::D1) {
    interface.require(binding.storage ? SpvCapabilityImage1D : SpvCapabilitySampled1D);
  }
  if (binding.cube && binding.arrayed) {
    interface.require(SpvCapabilitySampledCubeArray);
  }
  if (binding.storage && binding.multisampled) {
    interface.require(SpvCapabilityStorageImageMultisample);
    if (binding.arrayed) {
      interface.require(SpvCapabilityImageMSArray);
    }
  }
  const bool isWide = binding.format == ImageBinding::Format::Raw64;
  return pass_.module.intern(Op::TypeImage, Id::None,
                             {isWide ? type::U64 : scalarOf(binding.texelType),
                              Literal(binding.cube ? u32{SpvDimCube} : indexOf(binding.dimension)),
                              Literal(binding.depthCompare), Literal(binding.arrayed),
                              Literal(binding.multisampled), Literal(binding.storage ? 2 : 1),
                              Literal(format)});
}

Id TextureBindings::image(const TextureWords& words, ImageBinding binding, SpvImageFormat format) {
  if (runTime != nullptr) {
    return runTime->image(words, binding, imageType(binding, format));
  }
  Vec<ImageBinding>& listed = pass_.reflection.images;
  const std::size_t index = find(listed, pass_.tracer.plan.images, binding, words.texture);
  if (index == listed.size()) {
    images_.push_back(
        pass_.interface.variable(SpvStorageClassUniformConstant, imageType(binding, format)));
    binding.binding = pass_.interface.bind(images_.back());
    listed.push_back(binding);
    pass_.tracer.plan.images.push_back(words.texture);
  }
  listed[index].mayBeStale &= binding.mayBeStale;
  return images_[index];
}

Id TextureBindings::sampler(const TextureWords& words, SamplerBinding binding) {
  if (runTime != nullptr) {
    return runTime->sampler(words, binding, pass_.module.intern(Op::TypeSampler, Id::None, {}));
  }
  Vec<SamplerBinding>& listed = pass_.reflection.samplers;
  const std::size_t index = find(listed, pass_.tracer.plan.samplers, binding, words.sampler);
  if (index == listed.size()) {
    samplers_.push_back(pass_.interface.variable(
        SpvStorageClassUniformConstant, pass_.module.intern(Op::TypeSampler, Id::None, {})));
    binding.binding = pass_.interface.bind(samplers_.back());
    listed.push_back(binding);
    pass_.tracer.plan.samplers.push_back(words.sampler);
  }
  return samplers_[index];
}

template <typename Binding, typename Words>
void TextureBindings::listArray(Id variable, Binding binding, const Vec<Words>& elements,
                                Vec<Binding>& listed, Vec<Words>& planned) {
  binding.element = 0;
  for (std::size_t first = 0; first + elements.size() <= listed.size(); ++first) {
    const std::size_t end = first + elements.size();
    binding.binding = listed[first].binding;
    if (listed[first] == binding && listed[end - 1].binding == binding.binding &&
        (end == listed.size() || listed[end].binding != binding.binding) &&
        std::ranges::equal(elements, std::span(planned).subspan(first, elements.size()))) {
      return pass_.interface.bindAt(variable, binding.binding);
    }
  }
  binding.binding = pass_.interface.bind(variable);
  for (u32 i = 0; i < elements.size(); ++i) {
    binding.element = i;
    listed.push_back(binding);
    planned.push_back(elements[i]);
    if (i != 0) {
      // Later passes go on from the number of what is listed.
      pass_.interface.takeBinding();
    }
  }
}

void TextureBindings::bindArray(Id variable, const ImageBinding& binding,
                                const Vec<std::array<ResourcePlan::Node, 8>>& elements) {
  listArray(variable, binding, elements, pass_.reflection.images, pass_.tracer.plan.images);
  images_.resize(pass_.reflection.images.size());
}

void TextureBindings::bindArray(Id variable, const SamplerBinding& binding,
                                const Vec<std::array<ResourcePlan::Node, 4>>& elements) {
  listArray(variable, binding, elements, pass_.reflection.samplers, pass_.tracer.plan.samplers);
  samplers_.resize(pass_.reflection.samplers.size());
}

void TextureBindings::makeCoherent(Id image, bool isShared) {
  if (pass_.module[image].op == Op::AccessChain) {
    image = pass_.module.operand(image, 0);
  }
  if (std::ranges::find(coherent_, image) == coherent_.end()) {
    coherent_.push_back(image);
    pass_.interface.decorate(image, SpvDecorationCoherent);
    if (isShared) {
      pass_.interface.decorate(image, SpvDecorationAliased);
    }
  }
}

Texture::Texture(MemoryPass& pass, TextureBindings& bindings, Id instruction,
                 const TextureWords& words)
    : pass(pass), builder(pass.builder), bindings(bindings), words(words),
      control(TextureOperation(pass.module, instruction).control), type(findType()),
      kind(findKind()), operation_(pass.module, instruction) {}

TextureType Texture::findType() const {
  const DescriptorField which = TextureDescriptor::type;
  if (const auto given = pass.tracer.specialize(words.texture[which.word], which.bits)) {
    using enum TextureType;
    const auto found = static_cast<TextureType>(*given);
    // LAST_LEVEL counts the samples, and Vulkan has no multisampled image with only one.
    if (found >= T2DMultisample && known(TextureDescriptor::lastLevel, 1) == 0) {
      return found == T2DMultisample ? T2D : T2DArray;
    }
    return found;
  }
  pass.reflection.assume("textures hold floats, and their samplers take normalised coordinates");
  // The T# is in the user SGPRs, or in the block that carries on from them.
  const ResourcePlan::Operation& source = pass.tracer.plan.steps[indexOf(words.texture[0])];
  for (const TextureSlot& slot : pass.shader.textureSlots) {
    if ((source.op == Op::UserData && source.inputs[0] == slot.firstDword) ||
        (source.op == Op::ScalarLoad && userDataCount + source.inputs[1] / 4 == slot.firstDword)) {
      return slot.type;
    }
  }
  const std::span<const ImageUse> uses = pass.shader.imageUses;
  const u64 address = pass.module.guestAddress(builder.origin).value_or(0);
  if (const auto use = std::ranges::lower_bound(uses, address, {}, &ImageUse::address);
      use != uses.end() && use->address == address) {
    return use->type;
  }
  pass.reflection.assume(
      "a texture that the file does not declare is 2D, and an array if DA is set");
  return control.hasSlice ? TextureType::T2DArray : TextureType::T2D;
}

TexelKind Texture::findKind() const {
  const Node formats = words.texture[TextureDescriptor::dataFormat.word];
  const auto found = static_cast<TexelKind>(
      known(pass.tracer.apply(Op::TexelKind, 32, formats), indexOf(TexelKind::Float)));
  if (found == TexelKind::NarrowSrgb) {
    return pass.device.narrowSrgb ? TexelKind::Float : TexelKind::Foreign;
  }
  return found;
}

u32 Texture::axes() const {
  if (type == TextureType::T1D || type == TextureType::T1DArray) {
    return 1;
  }
  return type == TextureType::T3D ? 3 : 2;
}

bool Texture::hasSlices() const {
  return type > TextureType::T3D && type != TextureType::T2DMultisample;
}

Texture::Node Texture::field(DescriptorField which) const {
  return pass.tracer.field(words.texture[which.word], which.bits);
}

Texture::Node Texture::samplerField(DescriptorField which) const {
  return pass.tracer.field(words.sampler[which.word], which.bits);
}

u32 Texture::known(Node node, u32 assumed) const {
  return pass.tracer.specialize(node, {0, 32}).value_or(assumed);
}

u32 Texture::known(DescriptorField which, u32 assumed) const {
  return pass.tracer.specialize(words.texture[which.word], which.bits).value_or(assumed);
}

u32 Texture::knownOfSampler(DescriptorField which, u32 assumed) const {
  return pass.tracer.specialize(words.sampler[which.word], which.bits).value_or(assumed);
}

Texture::Node Texture::laterLevels() const {
  const Node last = field(TextureDescriptor::lastLevel);
  return pass.tracer.apply(Op::ISub, 32, last, field(TextureDescriptor::baseLevel));
}

Texture::Node Texture::laterSlices() const {
  const Node last = field(TextureDescriptor::lastArray);
  return pass.tracer.apply(Op::ISub, 32, last, field(TextureDescriptor::baseArray));
}

Texture::Node Texture::laterSlicesInReach() const {
  const Node named = laterSlices();
  const u32 faces = isCube() ? known(named, cubeFaces - 1) : 0;
  if (!isCube() || faces == inWholeCubes(faces)) {
    return named;
  }
  ResourceTracer& tracer = pass.tracer;
  const u32 lastFace = inWholeCubes(cubeFaces * known(TextureDescriptor::depth, 0));
  const Node room =
      tracer.apply(Op::ISub, 32, tracer.constant(lastFace), field(TextureDescriptor::baseArray));
  return tracer.apply(Op::GlslUMin, 32, room, tracer.constant(inWholeCubes(faces)));
}

DataFormat Texture::dataFormat() const {
  const bool isAtomic = control.action == TextureAction::Atomic;
  const DataFormat ofAtomics = control.isWideAtomic() ? DataFormat::F32_32 : DataFormat::F32;
  if (!pass.shader.hasUserData) {
    pass.reflection.assume(
        "textures that are written hold four floats a texel, or what an atomic updates");
  }
  return static_cast<DataFormat>(known(TextureDescriptor::dataFormat,
                                       indexOf(isAtomic ? ofAtomics : DataFormat::F32_32_32_32)));
}

NumberFormat Texture::numberFormat() const {
  return static_cast<NumberFormat>(
      known(TextureDescriptor::numberFormat, indexOf(NumberFormat::Float)));
}

bool Texture::hasOneLevel() const {
  const Node later = laterLevels();
  return known(pass.tracer.apply(Op::IEqual, 1, later, pass.tracer.constant(0)), 0) != 0;
}

bool Texture::holdsIntegers() const {
  if (kind == TexelKind::Foreign) {
    using enum NumberFormat;
    const NumberFormat number = effectiveNumber(dataFormat(), numberFormat());
    return number == Uint || number == Sint || number == BiasedInt;
  }
  return kind != TexelKind::Float;
}

ImageBinding Texture::view() const {
  return {.dimension = static_cast<ImageDimension>(axes() - 1),
          .texelType = kind <= TexelKind::Sint ? static_cast<TexelType>(kind) : TexelType::Uint,
          .arrayed = isArrayed(),
          .multisampled = isMultisampled()};
}

Value Texture::load(ImageBinding binding, SpvImageFormat format) const {
  binding.mayBeStale = mayBeStale;
  return pass.interface.load(bindings.image(words, binding, format));
}

Value Texture::sizeOf(Value image, const ImageBinding& binding) const {
  pass.interface.require(SpvCapabilityImageQuery);
  const u32 count = axes() + u32{binding.arrayed};
  const Id result = count == 1 ? type::U32 : pass.module.vectorType(type::U32, count);
  return binding.storage || binding.multisampled
             ? builder.emit(Op::ImageQuerySize, result, {image})
             : builder.emit(Op::ImageQuerySizeLod, result, {image, builder.word(0)});
}

Id Texture::texelVector(TexelType texel) const {
  return pass.module.vectorType(scalarOf(texel), 4);
}

} // namespace gcnspv::lower
