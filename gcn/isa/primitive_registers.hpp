#pragma once

#include "gcn/isa/registers.hpp"

// Fields of the registers for tessellation, geometry shaders and stream-out.

namespace gcnspv::gcn {

inline constexpr u32 mostControlPoints = 32;

namespace ls_hs_config {
inline constexpr BitField inputPoints{8, 6};
inline constexpr BitField threads{14, 6}; ///< Of the hull shader, for each patch.
} // namespace ls_hs_config

namespace tf_param {
inline constexpr BitField domain{0, 2};
inline constexpr BitField partitioning{2, 3};
inline constexpr BitField topology{5, 3};
enum Domain : u32 { Isolines, Triangles, Quads };
enum Partitioning : u32 { Integer, PowerOfTwo, FractionalOdd, FractionalEven };
enum Topology : u32 { Points, Lines, Clockwise, Counterclockwise };
} // namespace tf_param

namespace gs {
// In VGT_GS_MODE.
inline constexpr BitField scenario{0, 3};
inline constexpr u32 scenarioA = 1; ///< No geometry shader, but primitives are numbered.
inline constexpr BitField onChip{21, 2};
inline constexpr u32 bothRingsOnChip = 3;
inline constexpr BitField mostVertices{0, 11};
inline constexpr BitField instancing{0, 1};
inline constexpr BitField instances{2, 7};
inline constexpr BitField ringWords{0, 15}; ///< Of an ITEMSIZE or a RING_OFFSET.
inline constexpr BitField typePerStream{31, 1};
inline constexpr BitField outputType{0, 6}; ///< Those of later streams follow a byte apart.
enum Output : u32 { Points, LineStrip, TriangleStrip };

// Off chip, the rings interleave the words of so many threads.
inline constexpr u32 threadsInEsGsRow = 64;
inline constexpr u32 threadsInGsVsRow = 16;
} // namespace gs

namespace stream_out {
inline constexpr BitField rasterizedStream{4, 3}; ///< In VGT_STRMOUT_CONFIG.
inline constexpr BitField strideWords{0, 10};
// In the SGPR that tells a wave what to stream out.
inline constexpr BitField vertexCount{16, 7};
inline constexpr BitField stream{24, 2};
} // namespace stream_out

} // namespace gcnspv::gcn
