#pragma once

#include "gcn/isa/denormals.hpp"
#include "gcn/isa/registers.hpp"
#include "transform/workarounds/workarounds.hpp"

#include <optional>

namespace gcnspv {

/// How the 64 lanes of a wave map to Vulkan invocations: see docs/wave-models.md.
enum class WaveModel : u8 { Lane, Partial, Folded };

/// A device's floating point: see docs/floating-point.md. False and Unknown never make an exact
/// stage wrong.
struct FloatProfile {
  // Execution modes of VK_KHR_shader_float_controls. An exact stage that has floats is refused
  // without the first two, which cover doubles unless `controlsOnlySingles`.
  bool canPreserveSpecials = true;
  bool canRoundToEven = true;
  bool canFlushSingles = true; ///< Operands too, which Vulkan leaves open.
  bool canKeepSingles = true;
  bool canKeepDoubles = true; ///< Whatever is asked for singles.

  // What Vulkan does not report, and vulkan::probedProfile finds out.
  bool fusesSingles = true; ///< Whether Fma rounds once.
  bool fusesDoubles = true;
  /// In compute shaders that ask for no denormal mode.
  gcn::Denormals singlesUnasked = gcn::Denormals::Unknown;
  gcn::Denormals doublesUnasked = gcn::Denormals::Unknown;
  /// Whether those of singles are IEEE's at zero and below.
  bool definesRootsAndLogs = true;

  /// shaderFloatControls2, which extends `canPreserveSpecials` to every operation. Off by default,
  /// as tools from before 2024 cannot read a module that uses it.
  bool floatControls2 = false;
  /// Doubles lack SignedZeroInfNanPreserve or RoundingModeRTE, as on GFX7 and SwiftShader.
  bool controlsOnlySingles = false;

  // Where Vulkan leaves the answer open and the probe finds the hardware's, for singles. The
  // device's operation is then used with no guard.
  bool ordersExtremes = false;    ///< NMin, NMax and NClamp put -0 below +0, and pass over any NaN.
  bool saturatesIntegers = false; ///< Conversions saturate, and give 0 for a NaN.
  bool boundsFractions = false;   ///< Fract stays below 1.
  bool preciseReciprocals = false; ///< 1 / x is within 1 ulp.
  bool exactRootsAndLogs = false;  ///< Also of -0, denormals, infinities and NaNs.
  bool reducesAngles = false;      ///< Sin and Cos take the fraction of a product with 1 / 2pi.
  bool computesWithZeros = false;  ///< Sums and products with a constant 0 are carried out.
  /// In compute shaders that ask for no denormal mode, NMin and NMax pass denormals, as on GFX7.
  bool extremesPassDenormals = false;

  bool operator==(const FloatProfile&) const = default;
  /// Sets the seven that any Radeon has.
  constexpr void setHardwareAnswers(bool has) {
    ordersExtremes = saturatesIntegers = boundsFractions = preciseReciprocals = has;
    exactRootsAndLogs = reducesAngles = computesWithZeros = has;
  }
};

/// Which stages pay for the hardware's answer on denormals, signed zeros and undefined results.
enum class ExactFloats : u8 { Never, InCompute, Always };

/// What the target device offers. The defaults describe a desktop GPU. robustBufferAccess, which
/// every device has, must be enabled.
struct DeviceProfile {
  /// Compute pipelines whose reflection asks for full subgroups must be made with this size.
  u32 subgroupSize = 64;
  /// minStorageBufferOffsetAlignment, and at least 4.
  u32 bufferAlignment = 256;
  u32 sharedMemoryBytes = 32768;

  bool int64 = true;
  bool float64 = true;
  bool bufferDeviceAddress = true;
  /// shaderBufferInt64Atomics.
  bool int64Atomics = true;
  /// storageBuffer8BitAccess and storageBuffer16BitAccess.
  bool narrowStorage = true;
  /// With it, the device checks the range of scalar loads in place of the shader.
  bool robustBufferAccess2 = true;
  /// The host binds a null descriptor for an empty buffer, so stores need not be kept from it.
  bool nullDescriptor = true;
  /// The host binds constants as uniform buffers: see docs/memory.md.
  bool uniformBuffers = false;
  /// The device checks an attribute against its vertex buffer's exact size, which the host binds.
  bool robustVertexInput = false;
  /// shaderMaximalReconvergence. Off by default, like FloatProfile::floatControls2.
  bool maximalReconvergence = false;
  FloatProfile floats;

  /// robustImageAccess2 is enabled. Otherwise image loads and stores check their own coordinates.
  bool robustImageAccess = true;
  bool minLod = true;     ///< shaderResourceMinLod; otherwise the shader chooses a clamped level.
  bool cubeArrays = true; ///< imageCubeArray; otherwise the shader filters.
  /// It filters R8_SRGB and R8G8_SRGB; otherwise the shader decodes and filters them. Many
  /// lack the second.
  bool narrowSrgb = false;
  bool imageInt64Atomics = true;  ///< shaderImageInt64Atomics.
  bool descriptorIndexing = true; ///< All of it that docs/descriptors.md lists.
  /// VK_KHR_fragment_shader_barycentric; otherwise a generated stage stands in.
  bool fragmentBarycentrics = true;
  bool geometryShader = true;
  bool tessellationShader = true; ///< Generated stages use it where they cannot use that.
  bool dualSourceBlending = true;
  bool stencilExport = true;
  /// VK_EXT_shader_viewport_index_layer; otherwise a generated geometry shader sets the two.
  bool vertexLayerAndViewport = true;
  /// vertexAttributeInstanceRateDivisor; otherwise what has a step rate is pulled from its buffer.
  bool attributeDivisors = true;
  u32 clipAndCullDistances = 8;
  /// Colours for targets of up to 8 bits a channel, R8 aside, pass through truncated halves (RADV).
  bool truncatesColorExports = false;

#define GCNSPV_WORKAROUND(flag, isNeeded) bool flag = false;
  GCNSPV_WORKAROUNDS(GCNSPV_WORKAROUND)
#undef GCNSPV_WORKAROUND
};

/// Where the host wants one stage's resources.
struct BindingLayout {
  u32 descriptorSet = 0;
  u32 firstBinding = 0;
  u32 pushConstantOffset = 0;
  /// Parameters that need more room than this go to a storage buffer.
  u32 pushConstantBytes = 64;
};

/// How a vertex shader's formatted loads by vertex or instance number reach their buffers.
enum class VertexFetch : u8 {
  Pulled,     ///< As any other load, from a storage buffer.
  Attributes, ///< As Vulkan vertex attributes, wherever every device has one that does the same.
};

struct TranslationOptions {
  DeviceProfile device;
  BindingLayout layout;
  ExactFloats exactFloats = ExactFloats::InCompute;
  VertexFetch vertexFetch = VertexFetch::Pulled;
  bool dynamicStrides = false; ///< Attributes have none, as the host sets them for each draw.
  /// Reads the formats, swizzles and strides of V#s as it runs, and so serves more draws.
  bool generic = false;
  /// A shader that uses the page table marks the pages that it missed or wrote.
  bool reportsPages = false;
  /// For tests. A model that cannot give the hardware's answer for the shader is an error.
  std::optional<WaveModel> forcedWaveModel;
  /// The set of the host's descriptor heap. A host with one takes arrays of descriptors too.
  std::optional<u32> heapSet = 4;

  bool hasHeap() const { return heapSet && device.descriptorIndexing; }
  bool prefersTexelBuffers(gcn::Stage stage) const {
    return device.avoidStorageBufferLoads && stage != gcn::Stage::Compute;
  }
  bool hasExactFloats(gcn::Stage stage) const {
    return exactFloats == ExactFloats::Always ||
           (exactFloats == ExactFloats::InCompute && stage == gcn::Stage::Compute);
  }
};

} // namespace gcnspv
