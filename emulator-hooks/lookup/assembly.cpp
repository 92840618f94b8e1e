#include "emulator-hooks/lookup/assembly.hpp"

#include "emulator-hooks/generated_stages.hpp"
#include "gcn/isa/graphics_registers.hpp"
#include "ir/error.hpp"

namespace gcnspv::lookup {

Assembly assemblyOf(u32 vgtPrimitiveType) {
  enum : u32 {
    Points,
    Lines,
    LineStrip,
    Triangles,
    TriangleStrip,
    Fan,
    LinesWithAdjacency,
    LineStripWithAdjacency,
    TrianglesWithAdjacency,
    TriangleStripWithAdjacency
  };
  using enum Primitive;
  using enum Assembly::Differs;
  switch (const u32 kind = gcn::vgtPrimitiveKind.of(vgtPrimitiveType)) {
    // clang-format off
  case gcn::pointListPrimitive:     return {Point, Points};
  case gcn::lineListPrimitive:      return {Line, Lines};
  case gcn::lineStripPrimitive:     return {Line, LineStrip};
  case gcn::triangleListPrimitive:  return {Triangle, Triangles};
  case gcn::triangleFanPrimitive:   return {Triangle, Fan};
  case gcn::triangleStripPrimitive: return {Triangle, TriangleStrip};
  case gcn::rectListPrimitive:      return {Rectangle, Triangles};
  case gcn::quadListPrimitive:      return {Quad, LinesWithAdjacency};
  case gcn::patchPrimitive:         return {Triangle, patchTopology};
  case gcn::lineLoopPrimitive:      return {Line, LineStrip, InShape};
  case gcn::quadStripPrimitive:     return {Triangle, TriangleStrip, InShape};
  case gcn::polygonPrimitive:       return {Triangle, Fan, InProvokingVertex};

  case gcn::lineListAdjacencyPrimitive:      return {AdjacentLine, LinesWithAdjacency};
  case gcn::lineStripAdjacencyPrimitive:     return {AdjacentLine, LineStripWithAdjacency};
  case gcn::triangleListAdjacencyPrimitive:  return {AdjacentTriangle, TrianglesWithAdjacency};
  case gcn::triangleStripAdjacencyPrimitive: return {AdjacentTriangle, TriangleStripWithAdjacency};
    // clang-format on
  default:
    fail(kind == 0 ? ErrorCode::BadInput : ErrorCode::Unsupported,
         "VGT_PRIMITIVE_TYPE is {}, which cannot be drawn", kind);
  }
}

DrawShape shapeOf(const Assembly& assembly, bool lastProvokes, const Reflection& vertex,
                  const Reflection& pixel) {
  using enum Assembly::Differs;
  // A geometry shader and stream-out see it in the order of a strip's vertices.
  const bool showsProvoking = pixel.flatLocations != 0 || vertex.writesLayer ||
                              vertex.writesViewport || vertex.stage == gcn::Stage::Geometry ||
                              vertex.primitives.streamOutBuffers != 0;
  const bool rewrites =
      assembly.differs == InShape || (assembly.differs == InProvokingVertex && showsProvoking);
  return {assembly.topology,
          (rewrites ? u32{GCNSPV_WORK_REWRITE_INDICES} : 0) |
              (lastProvokes && showsProvoking ? u32{GCNSPV_WORK_LAST_PROVOKING_VERTEX} : 0),
          pixel.outputLocations, lastPrimitive(assembly.primitive, vertex), vertex.isUnclipped};
}

} // namespace gcnspv::lookup
