#pragma once

#include "gcn/texture_operation.hpp"
#include "transform/resources/resource_tracer.hpp"

namespace gcnspv {

/// Tells which of a shader's image loads, stores and atomics can reach the same texels. Traced T#s
/// from two places count as one texture where one is read after the other is written.
class ImageTraffic {
public:
  explicit ImageTraffic(ResourceTracer& tracer) : tracer_(tracer) {}

  static bool readsTexels(const gcn::TextureOperation& access);
  static ImageReach reachOf(const gcn::TextureOperation& access);
  /// With the descriptors at hand. None for a shader file.
  static Overlap overlapNow(const ResourceTracer& tracer, const ResourcePlan::ImageOverlap& pair);

  /// Call it for every write before asking anything else.
  void addWrite(const gcn::TextureOperation& write);
  /// Whether some write, perhaps the access itself, might touch what it does.
  bool mayMeetWrite(const gcn::TextureOperation& access);
  bool mayShareTexture(const gcn::TextureOperation& earlier, const gcn::TextureOperation& later);
  /// How many of the first address words are coordinates; zero if the T# is not traced.
  u32 axesOf(const gcn::TextureOperation& access);

private:
  /// Empty for a T# that is chosen as the shader runs.
  using Words = std::optional<std::array<ResourcePlan::Node, 8>>;

  struct View {
    Words words;
    ImageReach reach;

    bool operator==(const View&) const = default;
  };

  View viewOf(const gcn::TextureOperation& access) {
    return {tracer_.traceTexture(access.texture()), reachOf(access)};
  }
  bool areOneTexture(const View& a, const View& b) const;

  ResourceTracer& tracer_;
  Vec<View> written_;
};

} // namespace gcnspv
