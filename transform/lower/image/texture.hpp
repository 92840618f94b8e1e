#pragma once

#include "gcn/isa/texel_formats.hpp"
#include "gcn/texture_operation.hpp"
#include "transform/lower/pass_state.hpp"

namespace gcnspv::lower {

/// A T# and an S# as nodes of the plan.
struct TextureWords {
  std::array<ResourcePlan::Node, 8> texture;
  std::array<ResourcePlan::Node, 4> sampler;

  bool operator==(const TextureWords&) const = default;
};

/// Stores through one T#, and the first instruction that makes one.
struct ImageStore {
  ir::Id instruction;
  TextureWords words;
  ImageReach reach;

  bool operator==(const ImageStore&) const = default;
};

/// Gives pointers to descriptors that are chosen as the shader runs. `type` is an element's.
class RunTimeBindings {
public:
  virtual ~RunTimeBindings() = default;

  virtual ir::Id image(const TextureWords& words, const ImageBinding& binding, ir::Id type) = 0;
  virtual ir::Id sampler(const TextureWords& words, const SamplerBinding& binding, ir::Id type) = 0;
};

/// The image and sampler variables of a module: one for each descriptor and way of seeing it.
class TextureBindings {
public:
  explicit TextureBindings(MemoryPass& pass) : pass_(pass) {}

  ir::Id image(const TextureWords& words, ImageBinding binding, SpvImageFormat format);
  ir::Id sampler(const TextureWords& words, SamplerBinding binding);

  /// While it is set, those two ask it.
  RunTimeBindings* runTime = nullptr;
  void bindArray(ir::Id variable, const ImageBinding& binding,
                 const Vec<std::array<ResourcePlan::Node, 8>>& elements);
  void bindArray(ir::Id variable, const SamplerBinding& binding,
                 const Vec<std::array<ResourcePlan::Node, 4>>& elements);

  /// What the shader stores can be read back only through a storage image.
  void markWritten(const TextureWords& words) { written_.push_back(words.texture); }
  bool isWritten(const TextureWords& words) const {
    return std::ranges::find(written_, words.texture) != written_.end();
  }
  /// A shared one may be the same memory as another.
  void makeCoherent(ir::Id image, bool isShared);

private:
  ir::Id imageType(const ImageBinding& binding, SpvImageFormat format);
  template <typename Binding, typename Words>
  void listArray(ir::Id variable, Binding binding, const Vec<Words>& elements, Vec<Binding>& listed,
                 Vec<Words>& planned);

  MemoryPass& pass_;
  Vec<ir::Id> images_;
  Vec<ir::Id> samplers_;
  Vec<ir::Id> coherent_;
  Vec<std::array<ResourcePlan::Node, 8>> written_;
};

/// One image instruction together with the descriptors that it uses. Each question about them
/// that is answered at translation becomes a requirement of the plan, so ask only what matters.
class Texture {
public:
  using Node = ResourcePlan::Node;

  Texture(MemoryPass& pass, TextureBindings& bindings, ir::Id instruction,
          const TextureWords& words);

  MemoryPass& pass;
  ir::Builder& builder;
  TextureBindings& bindings;
  const TextureWords words;
  const gcn::TextureControl control;
  /// Below T1D for a slot with nothing bound.
  const gcn::TextureType type;
  const gcn::TexelKind kind;
  /// Those that may come before this read, and reach the same texels through another view.
  std::span<const ImageStore> stores;
  /// Whether what is stored through this T# is read through another view, and so is stored as bits.
  bool isShared = false;
  /// Whether its texels are reached in guest memory, which a descriptor of another layout shares.
  bool isInMemory = false;
  /// Whether a draw may never come to use this T#.
  bool mayBeStale = false;

  ir::Id instruction() const { return operation_.id; }
  /// The next of the instruction's address VGPRs.
  ir::Value nextAddress() { return pass.builder.value(operation_.address(nextAddress_++)); }
  ir::Value coordinateInQuad(u32 lane, u32 axis) const {
    return pass.builder.value(operation_.coordinateInQuad(lane, axis)).as(ir::type::F32);
  }
  ir::Value data(u32 channel) const { return pass.builder.value(operation_.data(channel)); }
  /// Of a write that is not made.
  ir::Value noResult() const { return builder.constant(pass.module[instruction()].type, 0); }

  bool isNull() const { return type < gcn::TextureType::T1D; }
  bool isCube() const { return type == gcn::TextureType::Cube; }
  bool isMultisampled() const { return type >= gcn::TextureType::T2DMultisample; }
  /// How many coordinates there are, a slice aside.
  u32 axes() const;
  bool hasSlices() const;
  /// Whether the address has a slice or face after its coordinates. Without, the first is used.
  bool addressHasSlice() const { return isCube() || (control.hasSlice && axes() < 3); }
  bool isArrayed() const { return hasSlices() && addressHasSlice(); }

  Node field(gcn::DescriptorField which) const;
  Node samplerField(gcn::DescriptorField which) const;
  /// How many there are after the first.
  Node laterLevels() const;
  Node laterSlices() const;
  /// The same up to `gcn::lastSliceOf`.
  Node laterSlicesInReach() const;

  /// A value as it is now, or `assumed` in a shader file.
  u32 known(Node node, u32 assumed) const;
  u32 known(gcn::DescriptorField which, u32 assumed) const;
  u32 knownOfSampler(gcn::DescriptorField which, u32 assumed) const;
  gcn::DataFormat dataFormat() const;
  gcn::NumberFormat numberFormat() const;
  bool hasOneLevel() const;
  bool holdsIntegers() const;

  /// The plainest view: sampled, and in the T#'s own format.
  ImageBinding view() const;
  ir::Value load(ImageBinding binding, SpvImageFormat format = SpvImageFormatUnknown) const;
  /// The extent and then the number of slices of an image's first level.
  ir::Value sizeOf(ir::Value image, const ImageBinding& binding) const;
  ir::Id texelVector(TexelType texel) const;

private:
  gcn::TextureType findType() const;
  gcn::TexelKind findKind() const;

  gcn::TextureOperation operation_;
  u32 nextAddress_ = 0;
};

/// Each gives four floats that hold the channels' bits, but for `writeTexture`: an atomic's old
/// value.
ir::Value sampleTexture(Texture& texture);
ir::Value loadTexture(Texture& texture);
ir::Value querySize(Texture& texture);
ir::Value writeTexture(Texture& texture);

struct StorageImage {
  ImageBinding view;
  ir::Value image;
};

/// The one that a level of a shared T# is stored to.
StorageImage rawStorageImage(const Texture& texture, u32 level);

} // namespace gcnspv::lower
