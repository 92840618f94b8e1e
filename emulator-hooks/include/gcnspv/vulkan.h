/// Pipelines on the host's own Vulkan device, their cache file, and capture. See docs/embedding.md.
#ifndef GCNSPV_VULKAN_H
#define GCNSPV_VULKAN_H

// NOLINTBEGIN(modernize-use-using): this is C

#include <gcnspv/gcnspv.h>

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  /// Makes the promise of GCNSPV_FEATURE_NULL_DESCRIPTOR, if the device has nullDescriptor enabled.
  GCNSPV_VK_BINDS_NULL_DESCRIPTORS = 1 << 0,
  /// Makes the promise of GCNSPV_FEATURE_UNIFORM_BUFFERS.
  GCNSPV_VK_BINDS_UNIFORM_BUFFERS = 1 << 1,
  /// Makes that of GCNSPV_FEATURE_ROBUST_VERTEX_INPUT, if the device has robustBufferAccess2 and
  /// extendedDynamicState enabled. Pass `pSizes` to vkCmdBindVertexBuffers2EXT.
  GCNSPV_VK_BINDS_VERTEX_SIZES = 1 << 2,
};

/// A device of Vulkan 1.1 or later, with robustBufferAccess enabled.
typedef struct gcnspv_vk_device_info {
  uint32_t size;
  uint32_t api_version; ///< As in the instance's VkApplicationInfo; 1.1 by default.
  PFN_vkGetInstanceProcAddr get_instance_proc_addr;
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkDevice device;
  /// What the device was made with. Only what it enables is used.
  const VkDeviceCreateInfo* create_info;
  /// Optional, and used only during the call that is given it. A small dispatch there finds out
  /// how the device treats floats, which makes exact shaders faster.
  VkQueue queue;
  uint32_t queue_family;
  uint32_t flags;
} gcnspv_vk_device_info;

/// For a host that makes its own pipelines. Set `profile->size` first.
GCNSPV_API gcnspv_result gcnspv_vk_describe_device(const gcnspv_vk_device_info* device,
                                                   gcnspv_profile* profile, gcnspv_error* error);

/// All that a device offers and gcnspv can use, for a VkDeviceCreateInfo.
typedef struct gcnspv_vk_features {
  VkPhysicalDeviceFeatures2* features; ///< The head of a chain. A host may turn any off.
  const char* const* extensions;
  uint32_t extension_count;
} gcnspv_vk_features;

/// Optional, before the device is made. Of `device`, it reads the loader, the instance and the
/// physical device.
GCNSPV_API gcnspv_result gcnspv_vk_features_create(const gcnspv_vk_device_info* device,
                                                   gcnspv_vk_features** features,
                                                   gcnspv_error* error);
GCNSPV_API void gcnspv_vk_features_destroy(gcnspv_vk_features* features);

// The cache

enum {
  /// Make graphics pipelines for vkCmdBeginRendering, and no render passes.
  GCNSPV_VK_DYNAMIC_RENDERING = 1 << 0,
  /// Make descriptor set layouts for vkCmdPushDescriptorSetKHR. All stages must then share one set.
  GCNSPV_VK_PUSH_DESCRIPTORS = 1 << 1,
  /// Hand even replaced modules to the driver without running the SPIR-V validator first.
  GCNSPV_VK_NO_VALIDATION = 1 << 2,
  /// Leave out of pipelines all the state that the device can take from a command buffer. The host
  /// must call gcnspv_vk_record_dynamic_state for each draw.
  GCNSPV_VK_EXTENDED_DYNAMIC_STATE = 1 << 3,
  /// With push descriptors, a pipeline that has too many gets ordinary sets in place of an error.
  GCNSPV_VK_PUSH_FALLBACK = 1 << 4,
  /// Run the validator on gcnspv's own modules too. It adds half to the time of a cold draw.
  GCNSPV_VK_VALIDATE_ALL = 1 << 5,
  /// Link no pipeline from libraries, though the device has VK_EXT_graphics_pipeline_library.
  GCNSPV_VK_WHOLE_PIPELINES = 1 << 6,
};

typedef struct gcnspv_vk_cache_info {
  uint32_t size;
  uint32_t flags;
  const gcnspv_vk_device_info* device;
  /// If its profile is null, the device's is taken.
  const gcnspv_translator_info* translator;
  /// Of the cache file, in UTF-8; null for none. Trouble with the file is never an error.
  const char* path;
  uint64_t size_limit;   ///< In bytes; 2 GiB by default.
  uint32_t worker_count; ///< By default, one less than there are cores, and at least one.
  /// Optional. Is told, on any thread, what went wrong with the file. `user` is the translator's.
  /// It is also told if this build lacks the file or the validator. Without it, that is an error.
  void (*notice)(void* user, const char* message);
  /// Optional. Is called, on any thread, in place of vkCreateGraphicsPipelines or
  /// vkCreateComputePipelines, with one of the two infos. It may add its own flags and structures,
  /// as the state's `host_state` says. That is null for a dispatch. It is called for libraries too.
  VkResult (*create_pipeline)(void* user, VkPipelineCache driver_cache,
                              const VkGraphicsPipelineCreateInfo* graphics,
                              const VkComputePipelineCreateInfo* compute,
                              const uint32_t* host_state, VkPipeline* pipeline);
} gcnspv_vk_cache_info;

/// A translator, and the pipelines of its shaders. Any number of threads may use it at once.
typedef struct gcnspv_vk_cache gcnspv_vk_cache;

GCNSPV_API gcnspv_result gcnspv_vk_cache_create(const gcnspv_vk_cache_info* info,
                                                gcnspv_vk_cache** cache, gcnspv_error* error);
/// Saves, and destroys the pipelines. Call it after its contexts, once the device is idle.
GCNSPV_API void gcnspv_vk_cache_destroy(gcnspv_vk_cache* cache);

/// For making contexts and for gcnspv_invalidate. The cache owns it.
GCNSPV_API gcnspv_translator* gcnspv_vk_translator(gcnspv_vk_cache* cache);

/// Waits for what is being prepared or compiled, then writes all that is new to the file, the
/// driver's own cache included. Returns zero if some of it could not be written.
GCNSPV_API int gcnspv_vk_save(gcnspv_vk_cache* cache);

/// Is called by one thread of the warm-up at a time. Returning zero stops the warm-up.
typedef int (*gcnspv_vk_progress)(void* user, size_t done, size_t total);

/// Loads or rebuilds every shader and pipeline in the file, on as many threads as the cache has
/// workers, and one more. What cannot be built is passed over. Other threads may draw meanwhile.
GCNSPV_API gcnspv_result gcnspv_vk_warm_up(gcnspv_vk_cache* cache, gcnspv_vk_progress progress,
                                           void* user, gcnspv_error* error);

/// Libraries, and what is linked from them, do not count.
GCNSPV_API uint64_t gcnspv_vk_count_pipelines(const gcnspv_vk_cache* cache);

// Requests

#define GCNSPV_VK_COLOR_TARGETS 8
#define GCNSPV_VK_VIEWPORTS 16
#define GCNSPV_VK_HOST_STATE_WORDS 8

/// Whether primitives are clipped at the near and the far plane.
typedef enum gcnspv_vk_depth_clip GCNSPV_ENUM_BASE {
  GCNSPV_VK_CLIP_UNLESS_CLAMPED = 0,
  /// Where they differ from the first, these two need depthClipEnable.
  GCNSPV_VK_CLIP_ALWAYS = 1,
  GCNSPV_VK_CLIP_NEVER = 2,
} gcnspv_vk_depth_clip;

typedef struct gcnspv_vk_stencil_ops {
  VkStencilOp fail;
  VkStencilOp pass;
  VkStencilOp depth_fail;
  VkCompareOp compare;
} gcnspv_vk_stencil_ops;

/// The state of a draw, beside its gcnspv_vk_dynamic_state. What has no effect on a draw makes no
/// other pipeline.
typedef struct gcnspv_vk_graphics_state {
  uint32_t size;
  VkFormat color_formats[GCNSPV_VK_COLOR_TARGETS]; ///< Undefined for a slot with no target.
  VkFormat depth_stencil_format;
  uint32_t samples;        ///< 1 by default.
  uint32_t viewport_count; ///< 1 by default.

  /// A target that the pixel shader has no output for is masked off, whatever this says.
  VkPipelineColorBlendAttachmentState blending[GCNSPV_VK_COLOR_TARGETS];
  VkBool32 logic_op_enable;
  VkLogicOp logic_op;

  VkBool32 primitive_restart; ///< Lists need primitiveTopologyListRestart, or it has no effect.
  VkPolygonMode polygon_mode;
  VkCullModeFlags cull_mode;
  VkFrontFace front_face;
  VkBool32 rasterizer_discard;
  VkBool32 alpha_to_coverage;
  uint32_t masked_samples; ///< The inverse of the sample mask.

  VkBool32 depth_from_minus_one; ///< Needs depthClipControl.
  VkBool32 depth_clamp;
  VkBool32 depth_bias;
  VkBool32 depth_test;
  VkBool32 depth_write;
  VkCompareOp depth_compare;
  VkBool32 depth_bounds_test;
  VkBool32 stencil_test;
  gcnspv_vk_stencil_ops stencil[2]; ///< For front faces, then back faces.

  VkBool32 last_provoking_vertex; ///< Needs provokingVertexLast, in a draw where it shows.
  gcnspv_vk_depth_clip depth_clip;
  float line_width;         ///< 1 by default.
  float min_sample_shading; ///< The fraction of samples that are shaded apart.
  /// The aspects of targets that the draw also samples. Needs attachmentFeedbackLoopLayout.
  VkImageAspectFlags feedback_loops;
  /// For a target with fewer than `samples`. Needs AMD's or NVIDIA's extension for mixed samples.
  uint32_t color_samples[GCNSPV_VK_COLOR_TARGETS];
  uint32_t depth_stencil_samples;
  /// A bit for each slot that is drawn in its format's order, whatever its COMP_SWAP says.
  uint32_t unswapped_targets;
  /// For `create_pipeline`. It is part of the key and is kept in the file, so put no pointer here.
  uint32_t host_state[GCNSPV_VK_HOST_STATE_WORDS];
} gcnspv_vk_graphics_state;

/// What to do when a pipeline is not ready.
typedef enum gcnspv_vk_mode GCNSPV_ENUM_BASE {
  GCNSPV_VK_WAIT = 0,
  /// A worker compiles it, and the generic variant stands in. If that is not ready either, the
  /// request waits for the draw's own.
  GCNSPV_VK_STAND_IN = 1,
  /// The same, but in place of waiting, it returns GCNSPV_NOT_READY. The host may skip the draw.
  GCNSPV_VK_NEVER_WAIT = 2,
} gcnspv_vk_mode;

/// It lives as long as its cache, unless the host calls gcnspv_trim.
typedef struct gcnspv_vk_pipeline {
  VkPipeline pipeline;
  VkPipelineBindPoint bind_point;
  VkPipelineLayout layout;
  const VkDescriptorSetLayout* set_layouts; ///< From set 0 to the last that has a binding.
  uint32_t set_layout_count;
  /// One subpass that loads and stores the colour targets in the order of their slots, and then
  /// depth and stencil, all in the general layout. Null with dynamic rendering.
  VkRenderPass render_pass;
  VkBool32 pushes_descriptors; ///< Otherwise allocate and bind sets.
  /// Where to bind the descriptor heap, which is not among `set_layouts`; all ones if it uses none.
  uint32_t heap_set;
} gcnspv_vk_pipeline;

/// Does gcnspv_lookup, and finds the pipeline. `state` is null for a dispatch. The context must be
/// one of this cache's translator. Each pipeline is compiled once, however many threads ask.
GCNSPV_API gcnspv_result gcnspv_vk_request(gcnspv_vk_cache* cache, gcnspv_context* context,
                                           const gcnspv_vk_graphics_state* state,
                                           gcnspv_vk_mode mode, const gcnspv_vk_pipeline** pipeline,
                                           const gcnspv_work** work, gcnspv_error* error);

/// Returns at once, and has a worker do what a request would: translate the context's shaders, and
/// compile their libraries or else their pipeline. The worker reads guest memory and makes the
/// other callbacks. A draw may leave its vertex or its pixel shader's address zero, to hand in the
/// other. What fails is left for the request to report. Returns GCNSPV_NOT_READY if too much is
/// queued.
GCNSPV_API gcnspv_result gcnspv_vk_prepare(gcnspv_vk_cache* cache, const gcnspv_context* context,
                                           const gcnspv_vk_graphics_state* state,
                                           gcnspv_error* error);

typedef struct gcnspv_vk_dynamic_state {
  uint32_t size;
  /// In a capture, a viewport of no width is the whole target, as is a scissor that is all zero.
  VkViewport viewports[GCNSPV_VK_VIEWPORTS];
  VkRect2D scissors[GCNSPV_VK_VIEWPORTS];
  float blend_constants[4];
  float depth_bias[3]; ///< The constant, the clamp and the slope.
  float depth_bounds[2];
  uint32_t stencil_compare_masks[2];
  uint32_t stencil_write_masks[2];
  uint32_t stencil_references[2];
} gcnspv_vk_dynamic_state;

/// Records all the state that a pipeline leaves dynamic, once that is bound. `pipeline`, `work` and
/// `state` are those of one request. It sees to GCNSPV_SHADER_WINDOW_VIEWPORT.
GCNSPV_API gcnspv_result gcnspv_vk_record_dynamic_state(
    gcnspv_vk_cache* cache, VkCommandBuffer commands, const gcnspv_vk_pipeline* pipeline,
    const gcnspv_work* work, const gcnspv_vk_graphics_state* state,
    const gcnspv_vk_dynamic_state* dynamic_state, gcnspv_error* error);

// Images and samplers

/// Where all the slices of a level lie in guest memory.
typedef struct gcnspv_vk_level {
  uint64_t address;
  uint32_t width; ///< In texels, like the next.
  uint32_t height;
  uint32_t slices; ///< Layers times samples, or the depth of a volume.
  uint64_t row_pitch;
  uint64_t slice_pitch;
} gcnspv_vk_level;

enum {
  GCNSPV_VK_SURFACE_NULL = 1 << 0, ///< It has no memory, and holds zeros.
  GCNSPV_VK_SURFACE_CUBE = 1 << 1, ///< Make its image compatible with cubes.
  /// Addresses and pitches are those that it would have if it were linear.
  GCNSPV_VK_SURFACE_TILED = 1 << 2,
};

#define GCNSPV_VK_LEVELS 16

/// An image of just the levels and slices that a binding or a target sees, and the view of it.
typedef struct gcnspv_vk_surface {
  uint32_t size;
  uint32_t flags;
  VkFormat format;
  const char* format_name; ///< Without VK_FORMAT_.
  VkImageAspectFlags aspects;
  uint32_t element_bytes; ///< Of a texel, a compressed block, or a depth without its stencil.
  uint32_t block_side;
  VkImageType type;
  uint32_t samples;
  uint32_t level_count;
  gcnspv_vk_level levels[GCNSPV_VK_LEVELS];
  uint64_t stencil_address; ///< Of a byte for each depth, if it has both.

  VkImageViewType view_type;
  VkComponentMapping components;
  VkImageSubresourceRange view_range;
  float min_lod; ///< For VK_EXT_image_view_min_lod, unless it is zero.
} gcnspv_vk_surface;

/// What to bind for the eight words of a T#. Set `surface->size` first. If `packed_address` is not
/// null, the texels lie there instead, untiled and with no padding.
GCNSPV_API gcnspv_result gcnspv_vk_describe_texture(const uint32_t* descriptor,
                                                    const gcnspv_image_binding* binding,
                                                    const uint64_t* packed_address,
                                                    gcnspv_vk_surface* surface,
                                                    gcnspv_error* error);

/// The same for a target whose rows are packed, as in a case. The extent's depth counts layers.
GCNSPV_API gcnspv_result gcnspv_vk_describe_target(VkFormat format, uint64_t address,
                                                   VkExtent3D extent, uint32_t samples,
                                                   gcnspv_vk_surface* surface, gcnspv_error* error);

/// For the four words of an S#, and the flags of its binding. The host destroys it.
GCNSPV_API gcnspv_result gcnspv_vk_create_sampler(gcnspv_vk_cache* cache,
                                                  const uint32_t* descriptor, uint32_t flags,
                                                  VkSampler* sampler, gcnspv_error* error);

/// The layout of the descriptor heap's set: see docs/descriptors.md.
typedef struct gcnspv_vk_heap {
  uint32_t size;
  VkDescriptorSetLayout set_layout;      ///< It lives as long as the cache.
  uint32_t counts[GCNSPV_HEAP_BINDINGS]; ///< Of descriptors, by binding.
} gcnspv_vk_heap;

GCNSPV_API gcnspv_result gcnspv_vk_describe_heap(gcnspv_vk_cache* cache, gcnspv_vk_heap* heap,
                                                 gcnspv_error* error);

// Capture

/// The slot of the depth and stencil target.
#define GCNSPV_VK_DEPTH_SLOT GCNSPV_VK_COLOR_TARGETS

/// What a dispatch or draw depends on beside registers and guest memory.
typedef struct gcnspv_vk_capture_info {
  uint32_t size;
  const char* origin; ///< Optional free text.
  uint32_t workgroups[3];

  const gcnspv_vk_graphics_state* state; ///< Null for a dispatch.
  const gcnspv_vk_dynamic_state* dynamic_state;
  uint32_t vertex_count;   ///< Or of indices.
  uint32_t instance_count; ///< 1 by default.
  int32_t first_vertex;    ///< Or what is added to each index.
  uint32_t index_bytes;    ///< 2 or 4, if there are indices.
  const void* indices;
  uint32_t width;
  uint32_t height;
  uint32_t layers; ///< 1 by default.
  /// By slot, what each target holds before the draw; null for zeros. Rows are packed: see
  /// docs/cases.md.
  const void* targets[GCNSPV_VK_DEPTH_SLOT + 1];

  const void* gds; ///< Its GCNSPV_GDS_BYTES; null for zeros.
  /// More guest memory to keep. A shader with a page table needs all that it may reach listed.
  const gcnspv_range* ranges;
  size_t range_count;
  /// Needed for textures that are tiled, or not current in guest memory. Writes every slice of a
  /// level, counted from the texture's own first, with packed rows. Returns zero to have a linear
  /// texture read from guest memory instead.
  int (*read_texture)(void* user, const uint32_t* descriptor, uint32_t level, void* into,
                      size_t bytes);
  void* user;

  /// If the context is set to indirect work: the guest address of its arguments, which take the
  /// place of the counts above. `vertex_count` is then the length of `indices`.
  uint64_t indirect_arguments;
  uint32_t indirect_draws; ///< 1 by default.
  uint32_t indirect_stride;

  /// For a shader that uses the heap: the textures that it may choose. `ranges` has its tables.
  const gcnspv_heap_entry* heap_entries;
  size_t heap_entry_count;
} gcnspv_vk_capture_info;

/// A dispatch or draw, frozen as a case that `gcnspv run` replays. It needs no device or cache.
typedef struct gcnspv_vk_capture gcnspv_vk_capture;

/// Call it before the work runs, with guest memory current. The last lookup stays valid.
/// Work that gcnspv refuses to translate is captured too, with what was read up to the refusal.
GCNSPV_API gcnspv_result gcnspv_vk_capture_create(gcnspv_context* context,
                                                  const gcnspv_vk_capture_info* info,
                                                  gcnspv_vk_capture** capture, gcnspv_error* error);
GCNSPV_API void gcnspv_vk_capture_destroy(gcnspv_vk_capture* capture);

/// Optional: what captured guest memory, or a whole target, must hold after a replay.
GCNSPV_API gcnspv_result gcnspv_vk_capture_expect_memory(gcnspv_vk_capture* capture,
                                                         uint64_t address, const void* contents,
                                                         size_t bytes, gcnspv_error* error);
GCNSPV_API gcnspv_result gcnspv_vk_capture_expect_target(gcnspv_vk_capture* capture, uint32_t slot,
                                                         const void* contents, gcnspv_error* error);

/// The text to save as NAME.case.json. It lasts until the next call with this capture.
GCNSPV_API gcnspv_result gcnspv_vk_capture_text(gcnspv_vk_capture* capture, const char** text,
                                                gcnspv_error* error);

#ifdef __cplusplus
}
#endif

// NOLINTEND(modernize-use-using)

#endif
