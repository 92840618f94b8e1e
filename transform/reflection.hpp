#pragma once

#include "gcn/isa/descriptors.hpp"
#include "gcn/isa/registers.hpp"
#include "ir/vec.hpp"
#include "transform/options.hpp"

#include <algorithm>
#include <string_view>

namespace gcnspv {

/// What every device allows a stage.
inline constexpr u32 mostUniformBuffers = 12;
inline constexpr u32 mostUniformBytes = 16384;
/// A uniform buffer is an array of vectors of four words.
inline constexpr u32 uniformVectorBytes = 16;

/// A storage buffer, unless it says otherwise.
struct BufferBinding {
  u32 binding = 0;
  bool read = false;
  bool written = false;
  /// A uniform texel buffer of R32_UINT instead: see DeviceProfile::avoidStorageBufferLoads.
  bool asTexels = false;
  bool formatted = false; ///< Some access converts by a format.
  bool atomic = false;
  u32 uniformBytes = 0; ///< Unless it is zero, a uniform buffer of this size.
};

enum class ImageDimension : u8 { D1, D2, D3 };
enum class TexelType : u8 { Float, Uint, Sint };

/// The view that the host binds covers the T#'s levels and slices. It takes DST_SEL as its
/// component mapping, unless it is raw or a storage image. A cube is a 2D array unless `cube` is
/// set.
struct ImageBinding {
  enum class Format : u8 {
    AsDescribed,
    Srgb,  ///< The sRGB form of the T#'s format, where there is one.
    Raw,   ///< Unsigned integers as wide as a texel: R8, R16, or one to four of 32 bits.
    Raw64, ///< One unsigned integer of 64 bits, for atomics.
  };

  u32 binding = 0;
  ImageDimension dimension = ImageDimension::D2;
  TexelType texelType = TexelType::Float;
  bool arrayed = false;
  bool multisampled = false;
  bool depthCompare = false; ///< Needs a depth format.
  bool storage = false;      ///< A storage image; otherwise a sampled one.
  bool cube = false;
  Format format = Format::AsDescribed;
  u8 level = 0;               ///< A storage image's only one, counted from BASE_LEVEL.
  bool mayBeStale = false;    ///< Not every wave uses it.
  std::optional<u32> element; ///< Of an array, whose elements are listed in turn.

  bool operator==(const ImageBinding&) const = default;
};

/// The host makes it from the S#, always with normalised coordinates.
struct SamplerBinding {
  enum class Use : u8 {
    AsDescribed,
    OneLevel, ///< The nearest level, with no bias, limits or anisotropy.
    OneTexel, ///< As OneLevel, and the nearest texel.
  };

  u32 binding = 0;
  Use use = Use::AsDescribed;
  bool depthCompare = false;
  bool forIntegers = false;   ///< Nearest filters, and an integer border colour.
  bool clampsToEdge = false;  ///< In place of the S#'s clamp modes: for the faces of a cube.
  std::optional<u32> element; ///< As in an ImageBinding.

  bool operator==(const SamplerBinding&) const = default;
};

/// What a draw is made of.
enum class Primitive : u8 {
  Point,
  Line,
  Triangle,
  Rectangle,
  Quad,
  AdjacentLine,
  AdjacentTriangle
};

/// What tessellation, a geometry shader or stream-out add to a stage.
struct PrimitiveIo {
  u32 patchPoints = 0;                    ///< That a hull shader takes.
  u32 outputVertices = 0;                 ///< Of a hull or geometry shader.
  u32 invocations = 0;                    ///< Of a geometry shader.
  Primitive output = Primitive::Triangle; ///< Of a domain or geometry shader.
  // One past the last location that stands for words of a ring.
  u32 ringInputEnd = 0;
  u32 ringOutputEnd = 0;
  u32 streamOutBuffers = 0; ///< A bit for each transform feedback buffer.
  /// Where a vertex shader exports the primitive's number: 4 times the parameter, and the channel.
  std::optional<u32> primitiveIdPlace;
  u32 primitiveIdShift = 0; ///< 1 if each primitive is drawn as two of Vulkan's.
};

/// A pixel shader input that no vertex shader writes: see transform/generated/generated_stage.hpp.
struct GeneratedInput {
  enum class Kind : u8 {
    Weights, ///< (1, 0, 0), (0, 1, 0) and (0, 0, 1) at a triangle's vertices.
    SecondVertex,
    ThirdVertex,
  };

  u32 location = 0;
  Kind kind = Kind::Weights;
  u32 source = 0; ///< The location that a vertex's value is read from.
};

/// A pixel shader input that reads a parameter in another way than the one at its location does.
struct CopiedInput {
  u32 location = 0;
  u32 parameter = 0;
};

/// What the device can run between the guest's last two stages.
enum class StageGenerator : u8 { Geometry, Tessellation, None };

/// It has a vertex buffer binding to itself, and lies at offset 0 there.
struct VertexAttribute {
  u32 location = 0;
  u32 semantic = 0; ///< Only a shader file has these, and it has none of the last four.
  u32 components = 0;
  gcn::DataFormat dataFormat = gcn::DataFormat::Invalid;
  gcn::NumberFormat numberFormat = gcn::NumberFormat::Float;
  u32 stride = 0;
  u32 instancesPerStep = 0; ///< Zero if it steps with each vertex.
};

/// Finds device addresses for memory that a shader reaches at run time. It is a storage buffer of
/// 32-bit words. Word `address >> 27` is the index of the first word of a leaf. Words
/// `2 * (address >> 14 & 0x1fff)` and the next of that leaf are the page's 64-bit device address,
/// or zero if it is unmapped. Directory entries with nothing mapped share one leaf of zeros.
namespace page_table {
inline constexpr u32 pageBits = 14;
inline constexpr u32 leafBits = 13;
inline constexpr u32 directoryBits = 13;
} // namespace page_table

/// Where a shader marks pages. It is a storage buffer of words, which start with a bit for each
/// leaf of the page table that has a mark. Then come two bits for each page, and a last word
/// that is set by any miss.
namespace page_report {
inline constexpr u32 summaryWords = (1U << page_table::directoryBits) / 32;
inline constexpr u32 wordsPerLeaf = (1U << page_table::leafBits) / 16;
inline constexpr u32 missed = 1;
inline constexpr u32 written = 2;
inline constexpr u32 anyMissWord = summaryWords + (wordsPerLeaf << page_table::directoryBits);
/// In place of a device address in the page table: the guest has no such page, so it is no miss.
inline constexpr u32 absentPage = 1;
inline constexpr u32 iterationsAfterMiss = 16384;
} // namespace page_report

struct TransferBuffer {
  u32 index = 0; ///< In the reflection's buffers.
  /// Invalid unless the instruction has a format of its own.
  gcn::DataFormat dataFormat = gcn::DataFormat::Invalid;
  gcn::NumberFormat numberFormat = gcn::NumberFormat::Unorm;
};

/// A compute shader that does nothing but write consecutive elements of a buffer, if its V#s are
/// as dense as its accesses. See transform/resources/transfer.hpp.
struct Transfer {
  enum class Kind : u8 { Fill, Copy, Pattern };

  Kind kind = Kind::Fill;
  TransferBuffer destination;
  TransferBuffer source;
  bool indexed = false; ///< An element is a record. Otherwise the V#s have no stride.
  u32 elementBytes = 0; ///< Zero if a format says.
  u32 channels = 0;     ///< Of a formatted store.
  u32 elementsPerWorkgroup = 0;
  u32 mostWorkgroups = 0;
  u32 valueBytes = 0;       ///< After which a fill repeats; a channel counts as four.
  u32 elementsPerCheck = 0; ///< Zero if it has no bound check.
  u32 checkStep = 0;
  bool includesLimit = false;
};

/// The size of the global data share.
inline constexpr u32 gdsBytes = 65536;

/// A storage buffer that stands in for LDS. What it holds before a dispatch does not matter.
struct LdsBuffer {
  u32 binding = 0;
  u32 bytesPerWorkgroup = 0;
};

/// What a host needs to know to run a translated shader. The entry point is "main".
struct Reflection {
  gcn::Stage stage = gcn::Stage::Compute;
  u32 guestInstructions = 0;

  WaveModel waveModel = WaveModel::Lane;
  std::string_view waveModelReason;
  /// The compute pipeline needs full subgroups of DeviceProfile::subgroupSize.
  bool fullSubgroups = false;
  /// In Vulkan invocations. A guest workgroup is always one Vulkan workgroup.
  std::array<u32, 3> workgroupSize{};

  u32 descriptorSet = 0;
  Vec<BufferBinding> buffers;
  Vec<ImageBinding> images;
  Vec<SamplerBinding> samplers;
  std::optional<u32> heapSet; ///< If it uses the host's descriptor heap.
  std::optional<u32> pageTableBinding;
  bool writesThroughPageTable = false;
  /// What is known to go through the table. Their `binding` is the table's.
  Vec<BufferBinding> pagedBuffers;
  std::optional<u32> pageReportBinding;
  /// A storage buffer of `gdsBytes`, the same for all shaders.
  std::optional<u32> gdsBinding;
  std::optional<LdsBuffer> ldsBuffer;
  /// Each workgroup must be dispatched by itself, in order, with a barrier before the next.
  bool orderedWorkgroups = false;
  /// Holds the three counts of an indirect dispatch, whose workgroups the host's take turns with.
  std::optional<u32> workgroupCountsBinding;
  std::optional<Transfer> transfer;

  /// The plan's parameters go to push constants, or to a buffer if this names one.
  u32 parameterWords = 0;
  u32 pushConstantOffset = 0;
  std::optional<u32> parameterBinding;
  bool parametersAsTexels = false; ///< As BufferBinding::asTexels.
  u32 parameterUniformBytes = 0;   ///< As BufferBinding::uniformBytes.

  Vec<VertexAttribute> vertexAttributes;
  /// A bit for each location. Between the stages, location n is parameter n.
  u32 inputLocations = 0;
  u32 flatLocations = 0;       ///< The inputs that come from one vertex of a primitive.
  u32 flatShadedLocations = 0; ///< Those of them that must come from the provoking one.
  u32 outputLocations = 0;
  Vec<GeneratedInput> generatedInputs;
  Vec<CopiedInput> copiedInputs; ///< Linking leaves none.
  u32 clipDistances = 0;
  u32 cullDistances = 0;
  bool writesLayer = false;
  bool writesViewport = false;
  /// Where the vertex shader leaves those two for a generated stage, as Z and W of a vector.
  std::optional<u32> layerAndViewportLocation;
  StageGenerator generator = StageGenerator::Geometry;
  /// Its positions are for viewports of gcn::windowExtent pixels each way, from the origin.
  bool coversWindow = false;
  bool isUnclipped = false; ///< The pipeline must clamp depth, in place of clipping.
  PrimitiveIo primitives;

  /// What translation had to take for granted, as the shader came without it.
  Vec<std::string_view> assumptions;

  /// If there is a `parameterBinding`.
  BufferBinding parameterBuffer() const {
    return {.binding = parameterBinding.value_or(0),
            .read = true,
            .asTexels = parametersAsTexels,
            .uniformBytes = parameterUniformBytes};
  }

  u32 uniformBufferCount() const {
    const auto isUniform = [](const BufferBinding& buffer) { return buffer.uniformBytes != 0; };
    return static_cast<u32>(std::ranges::count_if(buffers, isUniform)) +
           u32{parameterUniformBytes != 0};
  }

  bool indexesDescriptors() const {
    const auto isElement = [](const auto& binding) { return binding.element.has_value(); };
    return heapSet || std::ranges::any_of(images, isElement);
  }

  /// The text must outlive the reflection.
  void assume(std::string_view what) {
    if (std::find(assumptions.begin(), assumptions.end(), what) == assumptions.end()) {
      assumptions.push_back(what);
    }
  }
};

} // namespace gcnspv
