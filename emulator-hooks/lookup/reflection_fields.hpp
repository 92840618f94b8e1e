#pragma once

#include "emulator-hooks/lookup/member_count.hpp"
#include "transform/reflection.hpp"

// Every member of the reflection and of its parts: `forEachField` calls `visit(Key, member)`. The
// cache's record holds them all, and the JSON those that are listed, in this order.

namespace gcnspv::lookup {

/// How a member appears in the JSON.
struct Key {
  std::string_view name;
  bool isListed = true;
  bool isBitSet = false; ///< Listed as the numbers of its bits.
};

inline constexpr Key unlisted{"", false};

constexpr void forEachField(Is<BufferBinding> auto& of, auto visit) {
  visit(Key{"binding"}, of.binding);
  visit(Key{"read"}, of.read);
  visit(Key{"written"}, of.written);
  visit(unlisted, of.asTexels);
  visit(Key{"formatted"}, of.formatted);
  visit(Key{"atomic"}, of.atomic);
  visit(Key{"uniformBytes", of.uniformBytes != 0}, of.uniformBytes);
}

constexpr void forEachField(Is<TransferBuffer> auto& of, auto visit) {
  const bool hasFormat = of.dataFormat != gcn::DataFormat::Invalid;
  visit(Key{"buffer"}, of.index);
  visit(Key{"dataFormat", hasFormat}, of.dataFormat);
  visit(Key{"numberFormat", hasFormat}, of.numberFormat);
}

constexpr void forEachField(Is<Transfer> auto& of, auto visit) {
  visit(Key{"kind"}, of.kind);
  const bool fills = of.kind == Transfer::Kind::Fill;
  visit(Key{"destination"}, of.destination);
  visit(Key{"source", !fills}, of.source);
  visit(Key{"indexed"}, of.indexed);
  visit(Key{"elementBytes"}, of.elementBytes);
  visit(Key{"channels"}, of.channels);
  visit(Key{"elementsPerWorkgroup"}, of.elementsPerWorkgroup);
  visit(Key{"mostWorkgroups", of.mostWorkgroups != ~0U}, of.mostWorkgroups);
  visit(Key{"valueBytes", fills}, of.valueBytes);
  const bool isChecked = of.elementsPerCheck != 0;
  visit(Key{"elementsPerCheck", isChecked}, of.elementsPerCheck);
  visit(Key{"checkStep", isChecked}, of.checkStep);
  visit(Key{"includesLimit", isChecked}, of.includesLimit);
}

constexpr void forEachField(Is<ImageBinding> auto& of, auto visit) {
  visit(Key{"binding"}, of.binding);
  visit(Key{"dimension"}, of.dimension);
  visit(Key{"texelType"}, of.texelType);
  visit(Key{"arrayed"}, of.arrayed);
  visit(Key{"multisampled"}, of.multisampled);
  visit(Key{"depthCompare"}, of.depthCompare);
  visit(Key{"storage"}, of.storage);
  visit(Key{"cube"}, of.cube);
  visit(Key{"format"}, of.format);
  visit(Key{"level"}, of.level);
  visit(Key{"mayBeStale", of.mayBeStale}, of.mayBeStale);
  visit(Key{"element", of.element.has_value()}, of.element);
}

constexpr void forEachField(Is<SamplerBinding> auto& of, auto visit) {
  visit(Key{"binding"}, of.binding);
  visit(Key{"use"}, of.use);
  visit(Key{"depthCompare"}, of.depthCompare);
  visit(Key{"forIntegers"}, of.forIntegers);
  visit(Key{"clampsToEdge"}, of.clampsToEdge);
  visit(Key{"element", of.element.has_value()}, of.element);
}

constexpr void forEachField(Is<GeneratedInput> auto& of, auto visit) {
  visit(Key{"location"}, of.location);
  visit(Key{"kind"}, of.kind);
  visit(Key{"source"}, of.source);
}

constexpr void forEachField(Is<CopiedInput> auto& of, auto visit) {
  visit(Key{"location"}, of.location);
  visit(Key{"parameter"}, of.parameter);
}

constexpr void forEachField(Is<VertexAttribute> auto& of, auto visit) {
  visit(Key{"location"}, of.location);
  visit(Key{"semantic"}, of.semantic);
  visit(Key{"components"}, of.components);
  visit(Key{"dataFormat"}, of.dataFormat);
  visit(Key{"numberFormat"}, of.numberFormat);
  visit(Key{"stride"}, of.stride);
  visit(Key{"instancesPerStep"}, of.instancesPerStep);
}

constexpr void forEachField(Is<LdsBuffer> auto& of, auto visit) {
  visit(Key{"binding"}, of.binding);
  visit(Key{"bytesPerWorkgroup"}, of.bytesPerWorkgroup);
}

constexpr void forEachField(Is<Reflection> auto& of, auto visit) {
  visit(Key{"stage"}, of.stage);
  visit(Key{"guestInstructions"}, of.guestInstructions);
  visit(Key{"waveModel"}, of.waveModel);
  visit(Key{"waveModelReason"}, of.waveModelReason);
  visit(Key{"descriptorSet"}, of.descriptorSet);
  visit(Key{"buffers"}, of.buffers);
  visit(Key{"images"}, of.images);
  visit(Key{"samplers"}, of.samplers);
  visit(Key{"heapSet", of.heapSet.has_value()}, of.heapSet);
  visit(Key{"pageTableBinding"}, of.pageTableBinding);
  visit(Key{"writesThroughPageTable"}, of.writesThroughPageTable);
  visit(Key{"pagedBuffers", !of.pagedBuffers.empty()}, of.pagedBuffers);
  visit(Key{"pageReportBinding", of.pageReportBinding.has_value()}, of.pageReportBinding);
  visit(Key{"gdsBinding"}, of.gdsBinding);
  visit(Key{"parameterWords"}, of.parameterWords);
  visit(Key{"pushConstantOffset"}, of.pushConstantOffset);
  visit(Key{"parameterBinding"}, of.parameterBinding);
  visit(unlisted, of.parametersAsTexels);
  visit(Key{"parameterUniformBytes", of.parameterUniformBytes != 0}, of.parameterUniformBytes);
  visit(unlisted, of.assumptions);

  const bool isCompute = of.stage == gcn::Stage::Compute;
  visit(Key{"workgroupSize", isCompute}, of.workgroupSize);
  visit(Key{"fullSubgroups", isCompute}, of.fullSubgroups);
  visit(Key{"orderedWorkgroups", isCompute}, of.orderedWorkgroups);
  visit(Key{"ldsBuffer", isCompute}, of.ldsBuffer);
  visit(Key{"workgroupCountsBinding", of.workgroupCountsBinding.has_value()},
        of.workgroupCountsBinding);
  visit(Key{"transfer", of.transfer.has_value()}, of.transfer);

  const bool draws = !isCompute;
  visit(Key{"vertexAttributes", draws}, of.vertexAttributes);
  visit(Key{"inputLocations", draws, true}, of.inputLocations);
  visit(Key{"generatedInputs", draws}, of.generatedInputs);
  visit(Key{"windowViewport", draws}, of.coversWindow);
  visit(Key{"unclipped", draws}, of.isUnclipped);
  visit(Key{"outputLocations", draws, true}, of.outputLocations);
  visit(Key{"copiedInputs", !of.copiedInputs.empty()}, of.copiedInputs);
  visit(unlisted, of.flatLocations);
  visit(unlisted, of.flatShadedLocations);
  visit(unlisted, of.clipDistances);
  visit(unlisted, of.cullDistances);
  visit(unlisted, of.writesLayer);
  visit(unlisted, of.writesViewport);
  visit(unlisted, of.layerAndViewportLocation);
  visit(unlisted, of.generator);

  auto& io = of.primitives;
  visit(Key{"patchControlPoints", of.stage == gcn::Stage::Hull}, io.patchPoints);
  visit(Key{"streamOutBuffers", io.streamOutBuffers != 0, true}, io.streamOutBuffers);
  visit(unlisted, io.outputVertices);
  visit(unlisted, io.invocations);
  visit(unlisted, io.output);
  visit(unlisted, io.ringInputEnd);
  visit(unlisted, io.ringOutputEnd);
  visit(unlisted, io.primitiveIdPlace);
  visit(unlisted, io.primitiveIdShift);
}

template <typename Struct>
constexpr bool listsEveryMember(std::size_t members = memberCount<Struct>()) {
  const Struct value{};
  forEachField(value, [&](Key /*key*/, const auto& /*member*/) { --members; });
  return members == 0;
}

static_assert(listsEveryMember<BufferBinding>() && listsEveryMember<ImageBinding>() &&
                  listsEveryMember<SamplerBinding>() && listsEveryMember<GeneratedInput>() &&
                  listsEveryMember<CopiedInput>() && listsEveryMember<VertexAttribute>() &&
                  listsEveryMember<LdsBuffer>() && listsEveryMember<TransferBuffer>() &&
                  listsEveryMember<Transfer>() &&
                  listsEveryMember<Reflection>(memberCount<Reflection>() - 1 +
                                               memberCount<PrimitiveIo>()),
              "a member of the reflection is missing above, and so from the cache's records");

} // namespace gcnspv::lookup
