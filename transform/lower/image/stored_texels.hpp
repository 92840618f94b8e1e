#pragma once

#include "gcn/isa/texture_layout.hpp"
#include "transform/lower/buffer/atomics.hpp"
#include "transform/lower/image/texture.hpp"

// Texels that the shader itself may have stored, which the instruction's own view would not show.

namespace gcnspv::lower {

/// In words, counted as the instruction's own T# does.
struct TexelPlace {
  std::array<ir::Value, 3> coordinates;
  ir::Value slice;
  ir::Value level;
  ir::Value sample;
};

/// The channels of the texel if one of the texture's `stores` holds it; else `otherwise`.
ir::Value withStoredTexel(const Texture& texture, const TexelPlace& place, ir::Value otherwise);

/// The fields of a T# that say where its texels lie from its base. The translation relies on them.
gcn::TextureDescriptor knownLayout(ResourceTracer& tracer, const TextureWords& words);

/// The texels of a texture that `isInMemory`. They are reached by the guest's own operations on
/// buffers, through a V# of the texture's bytes, so a host binds that and no image.
class TexelsInMemory {
public:
  explicit TexelsInMemory(const Texture& texture);

  /// As Texture::sizeOf.
  ir::Value size() const;
  u32 levelCount() const { return static_cast<u32>(levels_.size()); }

  /// Its channels.
  ir::Value load(const TexelPlace& place) const;
  /// `bits` is a texel of a raw view.
  void store(const TexelPlace& place, ir::Value bits) const;
  ir::Value update(const TexelPlace& place, const AtomicUpdate& update) const;

private:
  struct Located {
    ir::Value offset;
    ir::Value isInside;
  };

  Located locate(const TexelPlace& place) const;
  ir::Value descriptor() const;
  ir::OperandList writeOperands(const TexelPlace& place, gcn::MemoryAccess access) const;

  const Texture& texture_;
  ir::Builder& builder_;
  u32 texelBytes_;
  u32 bytes_ = 0;
  /// From BASE_LEVEL on, each with the slices from BASE_ARRAY on. Addresses count from the base.
  Vec<gcn::TextureLevel> levels_;
};

} // namespace gcnspv::lower
