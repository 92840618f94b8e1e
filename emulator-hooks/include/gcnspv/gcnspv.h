/// Recompiles PS4 shaders to SPIR-V. This part needs no Vulkan. See docs/embedding.md.
///
/// A struct that starts with `size` may grow: zero it, and set `size` to its sizeof. A member left
/// at zero takes its default. The structs that the library hands out may grow too, but for the
/// elements of arrays.
///
/// Documented use keeps working in later releases. A break comes only where users gain, with its
/// upgrade step in CHANGELOG.md.
#ifndef GCNSPV_GCNSPV_H
#define GCNSPV_GCNSPV_H

// NOLINTBEGIN(modernize-use-using): this is C

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(GCNSPV_EXPORTS)
#define GCNSPV_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define GCNSPV_API __attribute__((visibility("default")))
#else
#define GCNSPV_API
#endif

/// Counts the releases that added to the API.
#define GCNSPV_API_VERSION 2

#ifdef __cplusplus
/// As in C, an enum can hold any value, such as one of a later release.
#define GCNSPV_ENUM_BASE : int32_t
extern "C" {
#else
#define GCNSPV_ENUM_BASE
#endif

/// Of the library that is linked, as "MAJOR.MINOR.PATCH".
GCNSPV_API const char* gcnspv_version(void);

// Errors

typedef enum gcnspv_result GCNSPV_ENUM_BASE {
  GCNSPV_SUCCESS = 0,
  GCNSPV_NOT_READY = 1,              ///< Only for a request that may not wait.
  GCNSPV_ERROR_BAD_INPUT = -1,       ///< Malformed code, state or arguments.
  GCNSPV_ERROR_UNSUPPORTED = -2,     ///< Legal, but gcnspv cannot give the hardware's answer.
  GCNSPV_ERROR_MISSING_FEATURE = -3, ///< The device lacks something that is needed.
  GCNSPV_ERROR_LIMIT = -4,           ///< Past a stated limit, or out of memory.
  GCNSPV_ERROR_DEVICE = -5,          ///< Vulkan failed.
  GCNSPV_ERROR_INTERNAL = -6,        ///< A bug in gcnspv.
} gcnspv_result;

/// A function that takes one fills it in if it fails. The pointer may be null.
typedef struct gcnspv_error {
  gcnspv_result code;
  uint32_t has_address;
  uint64_t address;      ///< Of the guest instruction at fault.
  char instruction[128]; ///< Its disassembly, or empty.
  char message[1024];
} gcnspv_error;

// What translation yields

/// The stages of a Vulkan pipeline. The vertex stage is the guest's VS, ES or LS, whichever is
/// first.
typedef enum gcnspv_stage GCNSPV_ENUM_BASE {
  GCNSPV_STAGE_COMPUTE = 0,
  GCNSPV_STAGE_VERTEX = 1,
  GCNSPV_STAGE_PIXEL = 2,
  GCNSPV_STAGE_GEOMETRY = 3, ///< The guest's GS with its copy shader, or a generated one.
  GCNSPV_STAGE_HULL = 4,     ///< Tessellation control. It and the next may be generated too.
  GCNSPV_STAGE_DOMAIN = 5,   ///< Tessellation evaluation.
} gcnspv_stage;

typedef enum gcnspv_wave_model GCNSPV_ENUM_BASE {
  GCNSPV_WAVE_LANE = 0,
  GCNSPV_WAVE_PARTIAL = 1,
  GCNSPV_WAVE_FOLDED = 2,
} gcnspv_wave_model;

typedef struct gcnspv_hash {
  uint64_t low;
  uint64_t high;
} gcnspv_hash;

enum {
  GCNSPV_BINDING_READ = 1 << 0,
  GCNSPV_BINDING_WRITTEN = 1 << 1,
  /// A uniform texel buffer of R32_UINT in place of a storage buffer. Only a workaround asks for
  /// it.
  GCNSPV_BUFFER_TEXELS = 1 << 2,
  GCNSPV_IMAGE_STORAGE = 1 << 3, ///< Otherwise it is a sampled image.
  GCNSPV_IMAGE_ARRAYED = 1 << 4,
  GCNSPV_IMAGE_CUBE = 1 << 5, ///< Otherwise a cube is viewed as a 2D array.
  GCNSPV_IMAGE_MULTISAMPLED = 1 << 6,
  GCNSPV_IMAGE_UINT = 1 << 7, ///< With neither this nor the next, the shader sees floats.
  GCNSPV_IMAGE_SINT = 1 << 8,
  GCNSPV_IMAGE_SRGB = 1 << 9, ///< View it in the sRGB form of its format, if there is one.
  /// View it as unsigned integers as wide as a texel: R8, R16, or one to four of 32 bits.
  GCNSPV_IMAGE_RAW = 1 << 10,
  /// For an image, view it in a depth format. For a sampler, enable the comparison.
  GCNSPV_BINDING_DEPTH_COMPARE = 1 << 11,
  GCNSPV_SAMPLER_NEAREST_LEVEL = 1 << 12, ///< And no bias, limits or anisotropy.
  GCNSPV_SAMPLER_NEAREST_TEXEL = 1 << 13,
  GCNSPV_SAMPLER_INTEGER = 1 << 14,       ///< Nearest filters, and an integer border colour.
  GCNSPV_SAMPLER_CLAMP_TO_EDGE = 1 << 15, ///< In place of the S#'s clamp modes.
  /// View it as R64_UINT. Only a profile with GCNSPV_FEATURE_IMAGE_INT64_ATOMICS leads to it.
  GCNSPV_IMAGE_RAW_64 = 1 << 16,
  GCNSPV_BUFFER_FORMATTED = 1 << 17, ///< Some access converts by a format.
  GCNSPV_BUFFER_ATOMIC = 1 << 18,
  /// A uniform buffer in place of a storage buffer. Only GCNSPV_FEATURE_UNIFORM_BUFFERS leads to
  /// it.
  GCNSPV_BUFFER_UNIFORM = 1 << 19,
  /// It is the next element of the array that the one before it is in: see docs/descriptors.md.
  GCNSPV_BINDING_NEXT_ELEMENT = 1 << 24,
  /// Not every wave uses it. If no image can be made of its T#, bind null.
  GCNSPV_IMAGE_MAY_BE_STALE = 1 << 25,
};

/// Of a buffer or a sampler. A sampler is made from its S#, always with normalised coordinates.
typedef struct gcnspv_binding {
  uint32_t binding;
  uint32_t flags;
} gcnspv_binding;

/// The view covers the T#'s levels and slices. It takes DST_SEL as its component mapping, unless
/// it is raw or a storage image. In the formats 8, 16 and 32, W is the only component, as X is.
typedef struct gcnspv_image_binding {
  uint32_t binding;
  uint32_t flags;
  uint32_t dimensions; ///< 1, 2 or 3.
  uint32_t level;      ///< A storage image's only one, counted from BASE_LEVEL.
} gcnspv_image_binding;

/// The nth lies at offset 0 of vertex buffer binding n.
typedef struct gcnspv_vertex_attribute {
  uint32_t location;
  uint32_t data_format; ///< Numbered as in a V#, like the next.
  uint32_t number_format;
  uint32_t stride;             ///< Zero with GCNSPV_DYNAMIC_STRIDES.
  uint32_t instances_per_step; ///< Zero if it steps with each vertex.
} gcnspv_vertex_attribute;

enum {
  GCNSPV_SHADER_GENERIC = 1 << 0,
  GCNSPV_SHADER_REPLACED = 1 << 1,
  /// The pipeline needs full subgroups of the profile's size.
  GCNSPV_SHADER_FULL_SUBGROUPS = 1 << 2,
  /// Dispatch each workgroup by itself with vkCmdDispatchBase, in order, with barriers between.
  GCNSPV_SHADER_ORDERED_WORKGROUPS = 1 << 3,
  GCNSPV_SHADER_WRITES_LAYER = 1 << 4,
  GCNSPV_SHADER_WRITES_VIEWPORT = 1 << 5,
  /// It stands in for what Vulkan lacks, and has neither guest code nor resources.
  GCNSPV_SHADER_GENERATED = 1 << 6,
  /// Positions are in pixels. Give each viewport the origin (0, 0), and GCNSPV_WINDOW_EXTENT as its
  /// width and height.
  GCNSPV_SHADER_WINDOW_VIEWPORT = 1 << 7,
  /// The pipeline needs depthClampEnable, which gcnspv_vk_request sees to.
  GCNSPV_SHADER_UNCLIPPED = 1 << 8,
  GCNSPV_SHADER_USES_HEAP = 1 << 16, ///< Bind the descriptor heap, and take its misses afterwards.
};

#define GCNSPV_WINDOW_EXTENT 16384

#define GCNSPV_GDS_BYTES 65536

#define GCNSPV_PAGE_BYTES 16384
#define GCNSPV_PAGE_REPORT_BYTES (1024 + (1 << 24) + 4)
/// With a page report, an entry of the page table for a page that the guest lacks too.
#define GCNSPV_PAGE_ABSENT 1

typedef enum gcnspv_transfer_kind GCNSPV_ENUM_BASE {
  GCNSPV_TRANSFER_NONE = 0,
  GCNSPV_TRANSFER_FILL = 1,    ///< With a value.
  GCNSPV_TRANSFER_COPY = 2,    ///< From a source that is as long.
  GCNSPV_TRANSFER_PATTERN = 3, ///< From a shorter one, again and again.
} gcnspv_transfer_kind;

/// A compute shader that does nothing but write consecutive elements of a buffer.
/// gcnspv_find_transfer says what one dispatch of it comes to.
typedef struct gcnspv_transfer_shape {
  gcnspv_transfer_kind kind;
  uint32_t destination;   ///< Which of the shader's `buffers`, like the next.
  uint32_t source;        ///< Unless it is a fill.
  uint32_t element_bytes; ///< Zero if a format says.
  uint32_t elements_per_workgroup;
} gcnspv_transfer_shape;

/// What makes a shader slower than one that was written for Vulkan. A later release may add kinds.
typedef enum gcnspv_slow_path_kind GCNSPV_ENUM_BASE {
  GCNSPV_SLOW_WAVE_MODEL = 0, ///< Any but GCNSPV_WAVE_LANE.
  GCNSPV_SLOW_GENERIC = 1,
  GCNSPV_SLOW_GENERATED_STAGE = 2,
  GCNSPV_SLOW_PAGE_TABLE = 3,
  GCNSPV_SLOW_TEXEL_FILTERING = 4, ///< The shader reads texels one by one, and filters them.
  GCNSPV_SLOW_LEVEL_SELECTION = 5, ///< The shader chooses and blends mipmap levels.
  GCNSPV_SLOW_RAW_IMAGE = 6,
  GCNSPV_SLOW_LDS_BUFFER = 7,
  GCNSPV_SLOW_ORDERED_WORKGROUPS = 8,
  GCNSPV_SLOW_PARAMETER_BUFFER = 9,
  GCNSPV_SLOW_DESCRIPTOR_HEAP = 10,
} gcnspv_slow_path_kind;

typedef struct gcnspv_slow_path {
  gcnspv_slow_path_kind kind;
  const char* reason; ///< For people to read. Its wording may change.
} gcnspv_slow_path;

/// One variant of a shader: a SPIR-V 1.3 module whose entry point is "main", and its reflection.
/// It lives, unchanged, as long as its translator, unless the host calls gcnspv_trim.
typedef struct gcnspv_shader {
  gcnspv_stage stage;
  uint32_t flags;
  gcnspv_hash code_hash; ///< Of the instructions alone.
  gcnspv_hash key;       ///< Of all that translation read.
  const uint32_t* spirv;
  size_t spirv_words;

  gcnspv_wave_model wave_model;
  const char* wave_model_reason;
  uint32_t workgroup_size[3]; ///< In invocations. A guest workgroup is one Vulkan workgroup.

  uint32_t descriptor_set;
  uint32_t buffer_count;
  uint32_t image_count;
  uint32_t sampler_count;
  uint32_t attribute_count;
  const gcnspv_binding* buffers; ///< In the order of their first use in the program, like images.
  const gcnspv_image_binding* images;
  const gcnspv_binding* samplers;
  const gcnspv_vertex_attribute* attributes;

  /// The parameters are push constants, unless there is a `parameter_buffer` to put them in.
  uint32_t parameter_words;
  uint32_t push_constant_offset;

  // Buffers that the host supplies; most shaders have none of them. See docs/memory.md.
  const gcnspv_binding* parameter_buffer;
  const gcnspv_binding* page_table;
  const gcnspv_binding* gds; ///< The same GCNSPV_GDS_BYTES for all shaders.
  const gcnspv_binding* lds; ///< `lds_bytes` for each workgroup of the dispatch.
  uint32_t lds_bytes;

  /// A bit for each location. A vertex shader's outputs are its parameters, and a pixel shader's
  /// its colour targets.
  uint32_t input_locations;
  uint32_t output_locations;

  uint32_t patch_control_points; ///< Of a hull shader.
  /// A bit for each transform feedback buffer that it writes: see docs/primitives.md.
  uint32_t stream_out_buffers;

  /// How it uses each of the bound stage's `paged_buffers`. Their `binding` is the page table's.
  uint32_t paged_buffer_count;
  const gcnspv_binding* paged_buffers;
  /// With GCNSPV_REPORT_PAGES, beside a `page_table`: GCNSPV_PAGE_REPORT_BYTES that start as zeros.
  const gcnspv_binding* page_report;
  /// Only for an indirect dispatch with `lds` or ordered workgroups. Bind a copy of its three
  /// counts, and dispatch any number of workgroups along X, which then run all of the guest's. It
  /// must be one if they are ordered.
  const gcnspv_binding* workgroup_counts;
  const gcnspv_transfer_shape* transfer; ///< Null unless it is a plain fill or copy.

  uint32_t assumption_count;
  uint32_t slow_path_count;
  /// In words, what translation took for granted of the guest, and no lookup checks.
  const char* const* assumptions;
  const gcnspv_slow_path* slow_paths;

  /// Beside `buffers`: the size of each uniform buffer, which is a multiple of 16 up to 16,384, and
  /// zero for the others. It starts with the word at its range's `base`, and is zero past the
  /// range.
  const uint32_t* uniform_bytes;
} gcnspv_shader;

// Translators

enum {
  GCNSPV_FEATURE_INT64 = 1 << 0,
  GCNSPV_FEATURE_FLOAT64 = 1 << 1,
  GCNSPV_FEATURE_BUFFER_DEVICE_ADDRESS = 1 << 2,
  GCNSPV_FEATURE_BUFFER_INT64_ATOMICS = 1 << 3,
  GCNSPV_FEATURE_STORAGE_8_AND_16_BIT = 1 << 4,
  GCNSPV_FEATURE_ROBUST_BUFFER_ACCESS_2 = 1 << 5,
  GCNSPV_FEATURE_ROBUST_IMAGE_ACCESS_2 = 1 << 6,
  GCNSPV_FEATURE_RESOURCE_MIN_LOD = 1 << 7,
  GCNSPV_FEATURE_IMAGE_CUBE_ARRAY = 1 << 8,
  GCNSPV_FEATURE_FRAGMENT_BARYCENTRIC = 1 << 9,
  GCNSPV_FEATURE_GEOMETRY_SHADER = 1 << 10,
  GCNSPV_FEATURE_DUAL_SOURCE_BLEND = 1 << 11,
  GCNSPV_FEATURE_STENCIL_EXPORT = 1 << 12,
  GCNSPV_FEATURE_VIEWPORT_INDEX_LAYER = 1 << 13,
  GCNSPV_FEATURE_ATTRIBUTE_DIVISOR = 1 << 14,
  // Float controls. Compute shaders with floats need the first two: see docs/floating-point.md.
  GCNSPV_FEATURE_SIGNED_ZERO_INF_NAN_PRESERVE = 1 << 15,
  GCNSPV_FEATURE_ROUNDING_MODE_RTE = 1 << 16,
  GCNSPV_FEATURE_DENORM_FLUSH_32 = 1 << 17, ///< Of operands too.
  GCNSPV_FEATURE_DENORM_PRESERVE_32 = 1 << 18,
  GCNSPV_FEATURE_DENORM_PRESERVE_64 = 1 << 19,
  // What Vulkan does not report. Leaving these out costs only speed.
  GCNSPV_FEATURE_FUSED_FMA_32 = 1 << 20,
  GCNSPV_FEATURE_FUSED_FMA_64 = 1 << 21,
  GCNSPV_FEATURE_FLUSHES_UNASKED_32 = 1 << 22,
  GCNSPV_FEATURE_PRESERVES_UNASKED_32 = 1 << 23,
  GCNSPV_FEATURE_FLUSHES_UNASKED_64 = 1 << 24,
  GCNSPV_FEATURE_PRESERVES_UNASKED_64 = 1 << 25,
  /// The host promises to bind null descriptors, not zeros, for empty `buffers`. Stores get
  /// cheaper.
  GCNSPV_FEATURE_NULL_DESCRIPTOR = 1 << 26,
  // Modules that use these need tools and validation layers of 2024 or later.
  GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE = 1 << 27,
  GCNSPV_FEATURE_FLOAT_CONTROLS_2 = 1 << 28,
  /// The first two float controls do not both cover doubles.
  GCNSPV_FEATURE_CONTROLS_ONLY_32 = 1 << 29,
  /// Roots and logarithms of singles are IEEE's at zero and below. Draws get cheaper.
  GCNSPV_FEATURE_ROOTS_AND_LOGS = 1 << 30,

  /// A well-equipped GPU, for translating with no device at hand.
  GCNSPV_FEATURES_DESKTOP = ((1 << 22) - 1) | GCNSPV_FEATURE_ROOTS_AND_LOGS,
};

// Features past the bits of an enum.
/// Lets a device without geometry shaders draw rectangles and quads.
#define GCNSPV_FEATURE_TESSELLATION_SHADER (UINT64_C(1) << 32)
/// Colours for targets of up to 8 bits a channel, R8 aside, pass through truncated halves.
#define GCNSPV_FEATURE_TRUNCATES_COLOR_EXPORTS (UINT64_C(1) << 33)
/// R8_SRGB and R8G8_SRGB can both be sampled and filtered. Otherwise the shader decodes them.
#define GCNSPV_FEATURE_NARROW_SRGB (UINT64_C(1) << 34)
#define GCNSPV_FEATURE_IMAGE_INT64_ATOMICS (UINT64_C(1) << 35)
/// All of it that docs/descriptors.md lists.
#define GCNSPV_FEATURE_DESCRIPTOR_INDEXING (UINT64_C(1) << 36)
// What the device does with singles where Vulkan leaves it open. gcnspv_vk_describe_device probes
// for these. Each spares a guard, so leaving them out costs only speed.
/// NMin, NMax and NClamp put -0 below +0, and pass over any NaN.
#define GCNSPV_FEATURE_ORDERED_EXTREMES (UINT64_C(1) << 37)
/// Conversions to integers saturate, and give 0 for a NaN.
#define GCNSPV_FEATURE_SATURATED_INTEGERS (UINT64_C(1) << 38)
/// Fract stays below 1.
#define GCNSPV_FEATURE_BOUNDED_FRACTIONS (UINT64_C(1) << 39)
/// 1 / x is within 1 ulp.
#define GCNSPV_FEATURE_PRECISE_RECIPROCALS (UINT64_C(1) << 40)
/// Roots and logarithms are also IEEE's for -0, denormals, infinities and NaNs.
#define GCNSPV_FEATURE_EXACT_ROOTS_AND_LOGS (UINT64_C(1) << 41)
/// Sin and Cos take the fraction of a product with 1 / 2pi, as a Radeon does.
#define GCNSPV_FEATURE_REDUCED_ANGLES (UINT64_C(1) << 42)
/// Sums and products with a constant 0 are carried out.
#define GCNSPV_FEATURE_COMPUTES_WITH_ZEROS (UINT64_C(1) << 43)
// More promises of the host, which make shaders faster: see docs/memory.md.
/// It binds a uniform buffer where a binding has GCNSPV_BUFFER_UNIFORM, at most 12 in a stage.
#define GCNSPV_FEATURE_UNIFORM_BUFFERS (UINT64_C(1) << 56)
/// It binds each of `vertex_buffers` with its exact size, and robustBufferAccess2 is enabled.
#define GCNSPV_FEATURE_ROBUST_VERTEX_INPUT (UINT64_C(1) << 57)
/// In compute shaders that ask for no denormal mode, NMin and NMax pass denormals.
#define GCNSPV_FEATURE_EXTREMES_PASS_DENORMALS (UINT64_C(1) << 31)

/// What is enabled on the device, beside robustBufferAccess, which must be.
/// gcnspv_vk_describe_device fills one in.
typedef struct gcnspv_profile {
  uint32_t size;
  uint32_t subgroup_size;           ///< It has no default.
  uint32_t buffer_alignment;        ///< minStorageBufferOffsetAlignment; 256 by default.
  uint32_t shared_memory_bytes;     ///< 32,768 by default.
  uint32_t clip_and_cull_distances; ///< 8 by default.
  uint32_t workarounds;             ///< For faults of the driver; the bits are the library's own.
  uint64_t features;
} gcnspv_profile;

/// Where one stage's resources go. Parameters that need more room go to a buffer.
typedef struct gcnspv_layout {
  gcnspv_stage stage;
  uint32_t descriptor_set;
  uint32_t first_binding;
  uint32_t push_constant_offset;
  uint32_t push_constant_bytes;
} gcnspv_layout;

enum {
  /// Fetch vertices as Vulkan attributes where that gives the same result.
  GCNSPV_VERTEX_ATTRIBUTES = 1 << 0,
  /// By default, only compute shaders pay for the hardware's denormals, zeros and NaNs.
  GCNSPV_EXACT_FLOATS_ALWAYS = 1 << 1,
  GCNSPV_EXACT_FLOATS_NEVER = 1 << 2,
  /// Compare the code at each lookup, for a host that cannot call gcnspv_invalidate.
  GCNSPV_RECHECK_CODE = 1 << 3,
  /// The game runs on a PS4 Pro in Neo mode, and may use its instructions: see docs/neo.md.
  GCNSPV_NEO_MODE = 1 << 4,
  /// For tests: use this wave model, and refuse a shader for which it is not exact. At most one.
  GCNSPV_FORCE_LANE_MODEL = 1 << 5,
  GCNSPV_FORCE_PARTIAL_MODEL = 1 << 6,
  GCNSPV_FORCE_FOLDED_MODEL = 1 << 7,
  /// The host gives attributes each draw's `vertex_strides`, so strides make no other variant.
  GCNSPV_DYNAMIC_STRIDES = 1 << 8,
  /// Shaders with a `page_table` mark the pages that they miss or write in a `page_report`.
  GCNSPV_REPORT_PAGES = 1 << 9,
  /// The host binds arrays of descriptors, and keeps a heap of them: see docs/descriptors.md.
  GCNSPV_DESCRIPTOR_HEAP = 1 << 10,
};

/// The callbacks run on the threads that call the library and on those of a warm-up, perhaps at
/// once, and must not call it.
typedef struct gcnspv_translator_info {
  uint32_t size;
  uint32_t flags;
  const gcnspv_profile* profile;
  /// docs/embedding.md has those of the stages that are left out.
  const gcnspv_layout* layouts;
  size_t layout_count;

  void* user; ///< Is passed to each callback.
  /// Copies guest bytes up to the first unmapped one, and returns how many that was. It may be
  /// asked for any address.
  size_t (*read_memory)(void* user, uint64_t address, void* into, size_t bytes);
  /// Optional. Is shown each new variant, with the guest's code.
  void (*dump)(void* user, const gcnspv_shader* shader, const uint32_t* code, size_t code_words);
  /// Optional. Returns SPIR-V with the same interface to use instead, which is copied; or null.
  const uint32_t* (*replace)(void* user, const gcnspv_shader* shader, size_t* spirv_words);
  /// Optional. At each lookup, returns the host's own hash of the shader that starts at an address,
  /// or zero if it has none. While address and hash are the same, the code is not read again.
  uint64_t (*hash_code)(void* user, uint64_t address);
} gcnspv_translator_info;

/// Translates shaders and remembers them. Any number of threads may use it at once.
typedef struct gcnspv_translator gcnspv_translator;

GCNSPV_API gcnspv_result gcnspv_translator_create(const gcnspv_translator_info* info,
                                                  gcnspv_translator** translator,
                                                  gcnspv_error* error);
/// After its contexts. Like every destroy function, it takes null.
GCNSPV_API void gcnspv_translator_destroy(gcnspv_translator* translator);

/// Call it after guest memory that held a shader's code has been rewritten or unmapped.
GCNSPV_API void gcnspv_invalidate(gcnspv_translator* translator, uint64_t address, uint64_t bytes);

/// Ends a frame, and frees what was used least recently until GCNSPV_COUNT_BYTES is within
/// `budget`. That covers the pipelines of a cache. It spares what was used in the last
/// `kept_frames` frames, which must include all that the GPU has not finished, and what each
/// context was last given. Any other shader or pipeline may be gone after it. Other threads may
/// look up meanwhile.
GCNSPV_API gcnspv_result gcnspv_trim(gcnspv_translator* translator, uint64_t budget,
                                     uint32_t kept_frames, gcnspv_error* error);

/// From now on, lookups that would give the shader with this `key` give one with this SPIR-V, which
/// is copied and must have the same interface. No words restore the translation's own.
GCNSPV_API gcnspv_result gcnspv_replace_shader(gcnspv_translator* translator, gcnspv_hash key,
                                               const uint32_t* spirv, size_t spirv_words,
                                               gcnspv_error* error);

typedef enum gcnspv_counter GCNSPV_ENUM_BASE {
  GCNSPV_COUNT_TRANSLATED = 0, ///< Variants.
  GCNSPV_COUNT_LOADED = 1,     ///< Variants that came from a cache file.
  GCNSPV_COUNT_REFUSED = 2,    ///< Translations that ended in an error, which is remembered.
  GCNSPV_COUNT_BYTES = 3,      ///< About how much memory it keeps now, pipelines included.
} gcnspv_counter;

GCNSPV_API uint64_t gcnspv_count(const gcnspv_translator* translator, gcnspv_counter counter);

// Lookups

typedef struct gcnspv_range {
  uint64_t address;
  uint64_t bytes;
} gcnspv_range;

/// Guest memory to bind. Cut it short after its last mapped byte, and fill any gap with zeros. If
/// `bytes` is zero, it is empty: bind zeros or a null descriptor.
typedef struct gcnspv_buffer_range {
  uint64_t address; ///< Aligned as the profile says; for a vertex buffer, as its attribute needs.
  uint64_t bytes;
  uint64_t base; ///< The V#'s own.
  /// Not every wave uses it, so the V# may be stale: if it is all unmapped, it counts as empty.
  uint32_t may_be_unmapped;
} gcnspv_buffer_range;

/// A V# as the guest gave it, without the padding that a binding needs.
typedef struct gcnspv_guest_buffer {
  uint64_t address;
  uint64_t bytes;
  uint32_t words[4];
} gcnspv_guest_buffer;

typedef enum gcnspv_descriptor_type GCNSPV_ENUM_BASE {
  GCNSPV_DESCRIPTOR_BUFFER = 0,
  GCNSPV_DESCRIPTOR_TEXTURE = 1,
  GCNSPV_DESCRIPTOR_SAMPLER = 2,
} gcnspv_descriptor_type;

/// A V#, T# or S# that holds junk, and so reads as null.
typedef struct gcnspv_invalid_descriptor {
  gcnspv_descriptor_type type;
  uint32_t words[8]; ///< A V# or S# has the first four.
} gcnspv_invalid_descriptor;

/// A shader and what one draw binds to it. The arrays run beside those of the shader.
typedef struct gcnspv_bound_stage {
  const gcnspv_shader* shader;
  const gcnspv_buffer_range* buffers;        ///< After those come the ones of `stream_out_buffers`.
  const uint32_t* images;                    ///< The eight words of each T#.
  const uint32_t* samplers;                  ///< The four words of each S#.
  const gcnspv_buffer_range* vertex_buffers; ///< One for each attribute.
  const uint32_t* parameters;

  gcnspv_range code; ///< What to watch for gcnspv_invalidate.
  /// The tables, constants and called code that the lookup read. Each lookup reads them anew.
  const gcnspv_range* reads;
  size_t read_count;

  const uint32_t* vertex_strides; ///< One for each attribute.

  const gcnspv_guest_buffer* guest_buffers; ///< Beside `buffers`.
  /// What is known to go through the page table: V#s, and scalar loads as V#s without a stride.
  const gcnspv_guest_buffer* paged_buffers;

  const gcnspv_invalid_descriptor* invalid_descriptors;
  size_t invalid_descriptor_count;
} gcnspv_bound_stage;

enum {
  /// Vulkan lacks the primitive: draw with the indices of gcnspv_rewrite_indices, and with
  /// primitive
  /// restart, which gcnspv_vk_request sees to.
  GCNSPV_WORK_REWRITE_INDICES = 1 << 0,
  /// It was asked for and it shows, so the pipeline needs that mode. gcnspv_vk_request sees to it.
  GCNSPV_WORK_LAST_PROVOKING_VERTEX = 1 << 1,
};

/// A dispatch or draw. It lasts until its context's next lookup.
typedef struct gcnspv_work {
  const gcnspv_bound_stage* const* stages; ///< In pipeline order.
  uint32_t stage_count;
  uint32_t topology; ///< The VkPrimitiveTopology to draw with.
  uint32_t flags;
  uint32_t primitive_type; ///< The guest's own, as in VGT_PRIMITIVE_TYPE.
} gcnspv_work;

/// The indices of a draw, as the guest has them.
typedef struct gcnspv_indices {
  uint32_t size;
  uint32_t count;
  const void* data;     ///< Null for a draw without indices, whose vertices then count from 0.
  uint32_t index_bytes; ///< 2 or 4.
  uint32_t restarts; ///< Whether an index that equals the low bytes of the next ends a primitive.
  uint32_t restart_index;
} gcnspv_indices;

/// Makes the 32-bit indices that give the guest's primitives with the work's topology. `*count` is
/// the room of `into`, and becomes their number. With `into` null, it only counts them.
GCNSPV_API gcnspv_result gcnspv_rewrite_indices(const gcnspv_work* work,
                                                const gcnspv_indices* indices, uint32_t* into,
                                                size_t* count, gcnspv_error* error);

/// The registers of one command stream, all zero at first. One thread at a time may use it.
typedef struct gcnspv_context gcnspv_context;

GCNSPV_API gcnspv_result gcnspv_context_create(gcnspv_translator* translator,
                                               gcnspv_context** context, gcnspv_error* error);
GCNSPV_API void gcnspv_context_destroy(gcnspv_context* context);

/// Add these to the offset in a PM4 packet to get a register's number.
enum {
  GCNSPV_SH_REGISTERS = 0x2c00,
  GCNSPV_CONTEXT_REGISTERS = 0xa000,
  GCNSPV_UCONFIG_REGISTERS = 0xc000,
};

/// Sets consecutive registers. Those that bear on no shader are passed over.
GCNSPV_API void gcnspv_set_registers(gcnspv_context* context, uint32_t first_number,
                                     const uint32_t* values, size_t count);

enum {
  GCNSPV_LOOKUP_DISPATCH = 0,
  GCNSPV_LOOKUP_DRAW = 1 << 0, ///< It has no pixel shader if that one's address is zero.
  /// The variant that reads the formats, swizzles and strides of V#s as it runs.
  GCNSPV_LOOKUP_GENERIC = 1 << 1,
  /// Flat inputs come from a primitive's last vertex. A request takes that from its state.
  GCNSPV_LOOKUP_LAST_PROVOKING_VERTEX = 1 << 2,
};

/// Finds the shaders for the registers and guest memory as they are now, and translates what is
/// new. A lookup that was made before takes no lock and allocates nothing, even if it was refused.
GCNSPV_API gcnspv_result gcnspv_lookup(gcnspv_context* context, uint32_t flags,
                                       const gcnspv_work** work, gcnspv_error* error);

/// The same for one guest stage by itself. Of the flags, only GCNSPV_LOOKUP_GENERIC counts.
/// Nothing is done to make it fit its neighbours.
GCNSPV_API gcnspv_result gcnspv_lookup_stage(gcnspv_context* context, gcnspv_stage stage,
                                             uint32_t flags, const gcnspv_bound_stage** bound,
                                             gcnspv_error* error);

// What the GPU writes

/// The user-data registers that the command processor writes, by their numbers; zero for none.
typedef struct gcnspv_indirect {
  uint32_t size;
  uint32_t base_vertex; ///< Of the draw's first stage, like the next two.
  uint32_t base_instance;
  uint32_t draw_index;
  uint32_t workgroup_counts; ///< The first of three.
} gcnspv_indirect;

/// Later lookups are for indirect draws and dispatches; or, with null, for direct ones again.
/// Indirect draws need shaderDrawParameters.
GCNSPV_API gcnspv_result gcnspv_set_indirect(gcnspv_context* context,
                                             const gcnspv_indirect* indirect, gcnspv_error* error);

/// The scalar loads that a lookup must not make, as the GPU has yet to write what they read.
typedef struct gcnspv_device_loads {
  uint32_t size;
  uint32_t stages; ///< All of those stages whose bit, `1 << gcnspv_stage`, is set.
  /// And those from these, or from unmapped memory if there are any. They must hold no code.
  const gcnspv_range* ranges;
  size_t range_count;
} gcnspv_device_loads;

/// The shaders of later lookups make those loads on the device, through the page table. Null stands
/// for none.
GCNSPV_API gcnspv_result gcnspv_set_device_loads(gcnspv_context* context,
                                                 const gcnspv_device_loads* loads,
                                                 gcnspv_error* error);

enum {
  GCNSPV_PAGE_MISSED = 1 << 0,
  GCNSPV_PAGE_WRITTEN = 1 << 1,
};

typedef struct gcnspv_page {
  uint64_t address;
  uint32_t flags;
} gcnspv_page;

/// Moves marks out of a `page_report` that the device is done with, lowest address first, and
/// returns how many pages that were. Once they are fewer than `room`, it is all zeros again.
GCNSPV_API size_t gcnspv_take_pages(uint32_t* report, gcnspv_page* pages, size_t room);

/// All that a dispatch does to memory.
typedef struct gcnspv_transfer {
  uint32_t size;
  gcnspv_transfer_kind kind;
  gcnspv_range destination; ///< It may be empty, or end within a repeat of the value or source.
  gcnspv_range source;      ///< It does not overlap the destination.
  uint32_t element_bytes;
  uint32_t value_bytes; ///< After which a fill repeats.
  /// Those bytes. Or, if there is a `data_format`, the channels that are converted to make them.
  uint32_t value[4];
  uint32_t data_format; ///< Numbered as in a V#, like the next.
  uint32_t number_format;
} gcnspv_transfer;

/// For the stage of a lookup, and its three counts of workgroups. Set `transfer->size` first. The
/// kind is GCNSPV_TRANSFER_NONE unless it is certain, given that the stage's `reads` were current.
GCNSPV_API gcnspv_result gcnspv_find_transfer(const gcnspv_bound_stage* stage,
                                              const uint32_t* workgroups, gcnspv_transfer* transfer,
                                              gcnspv_error* error);

/// The code, tables and constants that the context's last lookup or request went by, even if it
/// failed, and whether or not they were mapped. The list lasts until the context's next call.
GCNSPV_API gcnspv_result gcnspv_list_reads(gcnspv_context* context, const gcnspv_range** reads,
                                           size_t* count, gcnspv_error* error);

// The descriptor heap: see docs/descriptors.md

/// The bindings of its set.
enum {
  GCNSPV_HEAP_DIRECTORY = 0,
  GCNSPV_HEAP_REPORT = 1,
  GCNSPV_HEAP_IMAGES = 2,
  GCNSPV_HEAP_STORAGE_IMAGES = 3,
  GCNSPV_HEAP_SAMPLERS = 4,
  GCNSPV_HEAP_BINDINGS = 5, ///< How many there are.
  /// In place of a binding: a shader chose an invalid T#, which reads as null and takes no slot.
  GCNSPV_HEAP_INVALID = 255,
};

#define GCNSPV_HEAP_ENTRY_BYTES 64 ///< For each place in the directory.
#define GCNSPV_HEAP_MISS_BYTES 128 ///< For each record of the report.
#define GCNSPV_HEAP_NO_SLOT 0xffffffffU

/// What a slot holds: a view of a T#, or a sampler.
typedef struct gcnspv_heap_entry {
  gcnspv_image_binding view; ///< `binding` is the heap's. A sampler has only that and `flags`.
  uint32_t descriptor[8];    ///< An S# has the first four.
} gcnspv_heap_entry;

/// Tells shaders which element of the entry's binding holds it. `directory` is the buffer's memory.
GCNSPV_API gcnspv_result gcnspv_heap_add(void* directory, size_t bytes,
                                         const gcnspv_heap_entry* entry, uint32_t slot,
                                         gcnspv_error* error);
/// It does nothing if the entry is not there.
GCNSPV_API gcnspv_result gcnspv_heap_remove(void* directory, size_t bytes,
                                            const gcnspv_heap_entry* entry, gcnspv_error* error);
/// Gives GCNSPV_HEAP_NO_SLOT if the entry is not there.
GCNSPV_API gcnspv_result gcnspv_heap_find(const void* directory, size_t bytes,
                                          const gcnspv_heap_entry* entry, uint32_t* slot,
                                          gcnspv_error* error);

/// Lists what finished work has missed, teaches the translator the new kinds of texture, and
/// empties the report. `entry_count` must come in as the room in `entries`: at least two for each
/// record. Returns GCNSPV_NOT_READY if some work's result was wrong for lack of a texture.
GCNSPV_API gcnspv_result gcnspv_heap_take_misses(gcnspv_translator* translator, void* report,
                                                 size_t bytes, gcnspv_heap_entry* entries,
                                                 size_t* entry_count, gcnspv_error* error);

#ifdef __cplusplus
}
#endif

// NOLINTEND(modernize-use-using)

#endif
