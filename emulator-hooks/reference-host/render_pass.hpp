#pragma once

#include "renderer.hpp"

namespace reference {

/// A draw's targets, for the pipeline's own render pass or else for dynamic rendering.
class RenderPass {
public:
  /// `views` run beside the draw's targets.
  RenderPass(const Device& device, const gcnspv_vk_pipeline& pipeline, const Draw& draw,
             std::span<const VkImageView* const> views);

  void begin(VkCommandBuffer commands) const;
  void end(VkCommandBuffer commands) const;

private:
  void beginRendering(VkCommandBuffer commands) const;

  const Device& device_;
  const Draw& draw_;
  VkRenderPass pass_;
  std::vector<VkImageView> views_;
  Owned<VkFramebuffer> framebuffer_;
};

} // namespace reference
