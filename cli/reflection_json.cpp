#include "cli/reflection_json.hpp"

#include <nlohmann/json.hpp>

#include <bit>

namespace gcnspv::cli {
namespace {

using Json = nlohmann::ordered_json;

Json toJson(const BufferBinding& buffer) {
  return {{"binding", buffer.binding}, {"read", buffer.read}, {"written", buffer.written}};
}

Json toJson(const ImageBinding& image) {
  constexpr std::array dimensions = {"1d", "2d", "3d"};
  constexpr std::array texelTypes = {"float", "uint", "sint"};
  constexpr std::array formats = {"described", "srgb", "raw"};
  return {{"binding", image.binding},
          {"dimension", dimensions[indexOf(image.dimension)]},
          {"texelType", texelTypes[indexOf(image.texelType)]},
          {"arrayed", image.arrayed},
          {"multisampled", image.multisampled},
          {"depthCompare", image.depthCompare},
          {"storage", image.storage},
          {"cube", image.cube},
          {"format", formats[indexOf(image.format)]},
          {"level", image.level}};
}

Json toJson(const SamplerBinding& sampler) {
  constexpr std::array uses = {"described", "oneLevel", "oneTexel"};
  return {{"binding", sampler.binding},
          {"use", uses[indexOf(sampler.use)]},
          {"depthCompare", sampler.depthCompare},
          {"forIntegers", sampler.forIntegers},
          {"clampsToEdge", sampler.clampsToEdge}};
}

Json toJson(const GeneratedInput& input) {
  constexpr std::array kinds = {"weights", "secondVertex", "thirdVertex"};
  return {
      {"location", input.location}, {"kind", kinds[indexOf(input.kind)]}, {"source", input.source}};
}

Json toJson(const VertexAttribute& attribute) {
  return {{"location", attribute.location},
          {"semantic", attribute.semantic},
          {"components", attribute.components},
          {"dataFormat", indexOf(attribute.dataFormat)},
          {"numberFormat", indexOf(attribute.numberFormat)},
          {"stride", attribute.stride},
          {"instancesPerStep", attribute.instancesPerStep}};
}

Json toJson(const std::optional<LdsBuffer>& lds) {
  return lds ? Json{{"binding", lds->binding}, {"bytesPerWorkgroup", lds->bytesPerWorkgroup}}
             : Json();
}

Json toJson(std::optional<u32> binding) {
  return binding ? Json(*binding) : Json();
}

template <typename T>
Json toJson(const Vec<T>& items) {
  Json list = Json::array();
  for (const T& item : items) {
    list.push_back(toJson(item));
  }
  return list;
}

std::vector<u32> locationsIn(u32 mask) {
  std::vector<u32> locations;
  for (; mask != 0; mask &= mask - 1) {
    locations.push_back(std::countr_zero(mask));
  }
  return locations;
}

Json toJson(const Reflection& reflection) {
  Json json = {{"stage", stageExtension(reflection.stage)},
               {"entryPoint", "main"},
               {"guestInstructions", reflection.guestInstructions},
               {"waveModel", waveModelNames[indexOf(reflection.waveModel)]},
               {"waveModelReason", reflection.waveModelReason},
               {"descriptorSet", reflection.descriptorSet},
               {"buffers", toJson(reflection.buffers)},
               {"images", toJson(reflection.images)},
               {"samplers", toJson(reflection.samplers)},
               {"pageTableBinding", toJson(reflection.pageTableBinding)},
               {"writesThroughPageTable", reflection.writesThroughPageTable},
               {"gdsBinding", toJson(reflection.gdsBinding)},
               {"parameterWords", reflection.parameterWords},
               {"pushConstantOffset", reflection.pushConstantOffset},
               {"parameterBinding", toJson(reflection.parameterBinding)}};
  if (reflection.stage == gcn::Stage::Compute) {
    json["workgroupSize"] = reflection.workgroupSize;
    json["fullSubgroups"] = reflection.fullSubgroups;
    json["orderedWorkgroups"] = reflection.orderedWorkgroups;
    json["ldsBuffer"] = toJson(reflection.ldsBuffer);
  } else {
    json["vertexAttributes"] = toJson(reflection.vertexAttributes);
    json["inputLocations"] = locationsIn(reflection.inputLocations);
    json["generatedInputs"] = toJson(reflection.generatedInputs);
    json["outputLocations"] = locationsIn(reflection.outputLocations);
  }
  json["assumptions"] = reflection.assumptions;
  return json;
}

} // namespace

std::string_view stageExtension(gcn::Stage stage) {
  constexpr std::array extensions = {"comp", "vert", "frag"};
  return extensions[indexOf(stage)];
}

std::string formatReflection(std::span<const Translation> stages) {
  Json json;
  for (const Translation& stage : stages) {
    json["stages"].push_back(toJson(stage.reflection));
  }
  return json.dump(2) + "\n";
}

} // namespace gcnspv::cli
