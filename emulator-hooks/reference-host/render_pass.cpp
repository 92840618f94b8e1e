#include "render_pass.hpp"

namespace reference {

RenderPass::RenderPass(const Device& device, const gcnspv_vk_pipeline& pipeline, const Draw& draw,
                       std::span<const VkImageView* const> views)
    : device_(device), draw_(draw), pass_(pipeline.render_pass) {
  const VkPhysicalDeviceLimits& limits = device.limits();
  needRoom(draw.size.width, limits.maxFramebufferWidth, "maxFramebufferWidth");
  needRoom(draw.size.height, limits.maxFramebufferHeight, "maxFramebufferHeight");
  needRoom(draw.layers, limits.maxFramebufferLayers, "maxFramebufferLayers");
  for (const VkImageView* view : views) {
    views_.push_back(*view);
  }
  if (pass_ != VK_NULL_HANDLE) {
    framebuffer_ = device.create(device.vk().vkCreateFramebuffer, device.vk().vkDestroyFramebuffer,
                                 {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                  .renderPass = pass_,
                                  .attachmentCount = sizeOf(views_),
                                  .pAttachments = views_.data(),
                                  .width = draw.size.width,
                                  .height = draw.size.height,
                                  .layers = draw.layers},
                                 "create a framebuffer");
  }
}

void RenderPass::begin(VkCommandBuffer commands) const {
  if (pass_ == VK_NULL_HANDLE) {
    beginRendering(commands);
    return;
  }
  const VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                       .renderPass = pass_,
                                       .framebuffer = *framebuffer_,
                                       .renderArea = {.extent = draw_.size}};
  device_.vk().vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
}

void RenderPass::beginRendering(VkCommandBuffer commands) const {
  std::array<VkRenderingAttachmentInfo, GCNSPV_VK_DEPTH_SLOT + 1> attachments;
  VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                          .renderArea = {.extent = draw_.size},
                          .layerCount = draw_.layers,
                          .pColorAttachments = attachments.data()};
  attachments.fill({.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                    .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                    .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                    .storeOp = VK_ATTACHMENT_STORE_OP_STORE});
  auto view = views_.begin();
  for (uint32_t slot = 0; slot < GCNSPV_VK_COLOR_TARGETS; ++slot) {
    if (draw_.state.color_formats[slot] != VK_FORMAT_UNDEFINED) {
      attachments[slot].imageView = *view++;
      info.colorAttachmentCount = slot + 1;
    }
  }
  if (view != views_.end()) {
    attachments.back().imageView = *view;
    const auto ifItHas = [&](VkImageAspectFlags aspect) {
      return (draw_.targets.back().aspects & aspect) != 0 ? &attachments.back() : nullptr;
    };
    info.pDepthAttachment = ifItHas(VK_IMAGE_ASPECT_DEPTH_BIT);
    info.pStencilAttachment = ifItHas(VK_IMAGE_ASPECT_STENCIL_BIT);
  }
  device_.vk().vkCmdBeginRenderingKHR(commands, &info);
}

void RenderPass::end(VkCommandBuffer commands) const {
  pass_ != VK_NULL_HANDLE ? device_.vk().vkCmdEndRenderPass(commands)
                          : device_.vk().vkCmdEndRenderingKHR(commands);
}

} // namespace reference
