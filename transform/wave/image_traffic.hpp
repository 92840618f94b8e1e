#pragma once

#include "gcn/texture_operation.hpp"
#include "transform/resource_tracer.hpp"

namespace gcnspv {

/// Tells which of a shader's image loads, stores and atomics can reach the same texels. Two traced
/// T#s are taken to be one texture only if they come from the same place.
class ImageTraffic {
public:
  explicit ImageTraffic(ResourceTracer& tracer) : tracer_(tracer) {}

  /// Call it for every write before asking anything else.
  void addWrite(const gcn::TextureOperation& write);
  /// Whether some write, perhaps the access itself, might touch what it does.
  bool mayMeetWrite(const gcn::TextureOperation& access);
  bool mayShareTexture(const gcn::TextureOperation& a, const gcn::TextureOperation& b);
  /// How many of the first address words are coordinates; zero if the T# is not traced.
  u32 axesOf(const gcn::TextureOperation& access);

private:
  /// Empty for a T# that is chosen as the shader runs.
  using Words = std::optional<std::array<ResourcePlan::Node, 8>>;

  Words wordsOf(const gcn::TextureOperation& access);

  ResourceTracer& tracer_;
  Vec<Words> written_;
};

} // namespace gcnspv
