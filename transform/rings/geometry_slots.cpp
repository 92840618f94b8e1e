#include "transform/rings/geometry_slots.hpp"

#include "transform/link/exports.hpp"

#include <set>

namespace gcnspv::rings {
namespace {

using namespace ir;
using gcn::Ring;

/// The largest item that the GS-to-VS ring's V# can describe.
constexpr u32 mostWordsInStream = 4096;

u32 countEmits(const LiftedStage& geometry, u32 stream) {
  u32 count = 0;
  for (const BlockId id : geometry.function.layout) {
    const Block& block = geometry.function[id];
    if (std::ranges::any_of(block.successors, [&](BlockId next) { return next <= id; })) {
      return ~0U;
    }
    count += std::ranges::count_if(block.body, [&](Id each) {
      return geometry.module[each].op == Op::SendVertex &&
             gcn::message::stream.of(geometry.module.literal(each, 1)) == stream &&
             gcn::message::emits.of(geometry.module.literal(each, 1)) != 0;
    });
  }
  return count;
}

} // namespace

u32 esGsItemWords(const gcn::Shader& shader) {
  return shader.read(shader.registers.vgtEsgsRingItemsize, gcn::gs::ringWords);
}

Vec<Slot> findEsGsSlots(const gcn::Shader& shader, u32 vertices,
                        std::optional<std::span<const RingAccess>> earlier) {
  const u32 words = esGsItemWords(shader);
  const bool isOnChip = shader.hasRingsOnChip();
  Vec<StridedInterval> written;
  for (const RingAccess& access : earlier.value_or(std::span<const RingAccess>())) {
    for (u32 i = 0; i < access.wordCount() && access.ring == Ring::EsGs && access.firstWord[0];
         ++i) {
      written.push_back(*access.word(i)[0]);
    }
  }
  Vec<Slot> slots;
  for (u32 word = 0; word < words; ++word) {
    const u32 first = isOnChip ? word : word * gcn::gs::threadsInEsGsRow;
    if (earlier &&
        std::ranges::none_of(written, [&](const auto& each) { return each.contains(first); })) {
      continue;
    }
    if (slots.size() == mostPlaces) {
      fail(ErrorCode::Limit,
           "VGT_ESGS_RING_ITEMSIZE is {}, and Vulkan passes at most {} words a vertex", words,
           mostPlaces);
    }
    slots.push_back({Ring::EsGs, first, isOnChip ? words : 1, firstVertices(vertices),
                     static_cast<u32>(slots.size())});
  }
  return slots;
}

u32 inputVerticesOf(const gcn::Shader& shader) {
  const gcn::Registers& registers = shader.registers;
  if (registers.tessellates()) {
    return 1 + indexOf(tessellatedPrimitive(shader));
  }
  switch (const u32 kind = shader.read(registers.vgtPrimitiveType, gcn::vgtPrimitiveKind)) {
  case gcn::pointListPrimitive:
    return 1;
  case gcn::lineListPrimitive:
  case gcn::lineStripPrimitive:
  case gcn::lineLoopPrimitive:
    return 2;
  case gcn::triangleListPrimitive:
  case gcn::triangleFanPrimitive:
  case gcn::triangleStripPrimitive:
  case gcn::rectListPrimitive:
  case gcn::quadStripPrimitive:
  case gcn::polygonPrimitive:
    return 3;
  case gcn::lineListAdjacencyPrimitive:
  case gcn::lineStripAdjacencyPrimitive:
    return 4;
  case gcn::triangleListAdjacencyPrimitive:
  case gcn::triangleStripAdjacencyPrimitive:
    return 6;
  default:
    fail(ErrorCode::Unsupported, "a geometry shader cannot take VGT_PRIMITIVE_TYPE {}", kind);
  }
}

Primitive tessellatedPrimitive(const gcn::Shader& shader) {
  using namespace gcn::tf_param;
  const u32 output = shader.read(shader.registers.vgtTfParam, topology);
  return output == Points  ? Primitive::Point
         : output == Lines ? Primitive::Line
                           : Primitive::Triangle;
}

void measureStream(const LiftedStage& geometry, std::span<const RingAccess> copied,
                   Stream& stream) {
  const gcn::Shader& shader = geometry.shader;
  stream.unit = shader.hasRingsOnChip() ? 1 : gcn::gs::threadsInGsVsRow;
  const u32 step = shader.wordsBetweenEmitted(stream.number);
  std::set<i64> words;
  for (const RingAccess& access : copied) {
    for (u32 i = 0; i < access.wordCount() && access.ring == Ring::GsVs; ++i) {
      const ThreadWords read = access.word(i);
      if (!read[0] || !read[0]->isSingle() || read[1] != *read[0] + step ||
          read[0]->first % stream.unit != 0) {
        refuse(geometry.module, access.operation.id,
               "the copy shader reads other than its own vertex");
      }
      words.insert(read[0]->first);
    }
  }
  // The register may promise more vertices than there is room for between two components.
  i64 most = std::min(shader.read(shader.registers.vgtGsMaxVertOut, gcn::gs::mostVertices),
                      countEmits(geometry, stream.number));
  for (auto word = words.begin(); stream.unit != 1 && word != words.end(); ++word) {
    if (const auto next = std::next(word); next != words.end()) {
      most = std::min(most, (*next - *word) / step);
    }
  }
  stream.mostVertices = static_cast<u32>(most);
  if (words.empty() || most == 0) {
    return;
  }
  stream.firstWord = *words.begin();
  const i64 count = (*words.rbegin() - stream.firstWord + (most - 1) * step) / stream.unit + 1;
  if (count > mostWordsInStream) {
    fail(ErrorCode::Limit, "the copy shader reads more than {} words of one primitive",
         mostWordsInStream);
  }
  stream.count = static_cast<u32>(count);
}

void addStreamOutSlots(const LiftedStage& stage, StageRings& rings) {
  const gcn::Shader& shader = stage.shader;
  std::set<std::pair<Ring, i64>> words;
  for (const RingAccess& access : rings.accesses) {
    for (u32 i = 0; i < access.wordCount() && access.ring < Ring::AnyStreamOut; ++i) {
      const std::optional<StridedInterval> word = access.word(i)[0];
      const u32 stride = shader.read(shader.registers.vgtStrmoutVtxStride[indexOf(access.ring)],
                                     gcn::stream_out::strideWords);
      if (word && (!word->isSingle() || word->first < 0 || word->first >= stride)) {
        refuse(stage.module, access.operation.id,
               "this streams out to no fixed word within VGT_STRMOUT_VTX_STRIDE");
      }
      if (word) {
        words.emplace(access.ring, word->first);
      }
    }
  }
  if (words.empty()) {
    return;
  }
  u32 place = 0;
  if (shader.isIn(gcn::DrawTrait::WithPixelShader)) {
    const bool copies = !rings.streams.empty() && rings.streams[0].number == 0;
    place =
        4 * endOfParameters(stage.module, copies ? rings.streams[0].copyShader : stage.function);
  }
  Ring buffer = Ring::StreamOut0;
  for (const auto& [ring, word] : words) {
    // Buffers may belong to different streams, which cannot share a location.
    place = std::exchange(buffer, ring) == ring ? place : 4 * divideRoundingUp(place, 4);
    if (place >= mostPlaces) {
      fail(ErrorCode::Limit, "the parameters and what is streamed out take more than {} words",
           mostPlaces);
    }
    rings.outputs.push_back({.ring = ring, .first = word, .place = place++});
  }
}

} // namespace gcnspv::rings
