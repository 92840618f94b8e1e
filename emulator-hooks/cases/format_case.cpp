#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/cases/register_names.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace gcnspv {
namespace {

using Json = nlohmann::ordered_json;

std::string hexNumber(u64 value) {
  return fmt::format("{:#x}", value);
}

std::string hexBytes(const Bytes& bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

Json toJson(const RegionMemory::Region& region) {
  Json json = {{"address", hexNumber(region.address)}};
  const u8 first = region.bytes.front();
  if (std::all_of(region.bytes.begin(), region.bytes.end(),
                  [&](u8 byte) { return byte == first; })) {
    json["size"] = region.bytes.size();
    json["fill"] = hexNumber(first);
  } else {
    json["hex"] = hexBytes(region.bytes);
  }
  return json;
}

Json toJson(const Draw& draw) {
  Json targets = Json::array();
  for (const ColorTarget& target : draw.targets) {
    targets.push_back(
        {{"slot", target.slot}, {"address", hexNumber(target.address)}, {"format", target.format}});
  }
  Json json = {{"topology", topologyNames[static_cast<u8>(draw.topology)]},
               {"vertices", draw.vertices},
               {"instances", draw.instances},
               {"width", draw.width},
               {"height", draw.height},
               {"targets", targets}};
  if (const auto& depth = draw.depthTarget) {
    json["depth_target"] = {{"address", hexNumber(depth->address)}, {"format", depth->format}};
  }
  for (const auto& [key, count] :
       {std::pair{"samples", draw.samples}, std::pair{"layers", draw.layers},
        std::pair{"viewports", draw.viewports}}) {
    if (count != 1) {
      json[key] = count;
    }
  }
  if (draw.blends) {
    json["blend"] = 1;
  }
  if (const auto& indices = draw.indices) {
    json["indices"] = {{"address", hexNumber(indices->address)}, {"bytes", indices->bytes}};
  }
  if (draw.firstVertex != 0) {
    json["first_vertex"] = hexNumber(static_cast<u32>(draw.firstVertex));
  }
  if (draw.state) {
    json["state"] = *draw.state;
  }
  return json;
}

Json toJson(const Indirect& indirect) {
  Json json = {{"address", hexNumber(indirect.address)}};
  if (indirect.draws != 1) {
    json["draws"] = indirect.draws;
    json["stride"] = indirect.stride;
  }
  for (u32 which = 0; which < indirect.sgprs.size(); ++which) {
    if (const std::optional<u32> sgpr = indirect.sgprs[which]) {
      json[Indirect::sgprNames[which]] = *sgpr;
    }
  }
  return json;
}

Json toJson(const PackedTexture& texture) {
  Json words = Json::array();
  std::ranges::transform(texture.descriptor.words, std::back_inserter(words), hexNumber);
  return {{"descriptor", words}, {"address", hexNumber(texture.address)}};
}

Json toJson(const Expectation& expectation) {
  Json json = {{"address", hexNumber(expectation.address)},
               {"type", elementTypeNames[static_cast<u8>(expectation.type)]}};
  if (expectation.ulp != 0) {
    json["ulp"] = expectation.ulp;
  }
  if (expectation.abs != 0) {
    json["abs"] = expectation.abs;
  }
  json["hex"] = hexBytes(expectation.bytes);
  return json;
}

template <typename T>
Json toJson(const std::vector<T>& items) {
  Json json = Json::array();
  for (const T& item : items) {
    json.push_back(toJson(item));
  }
  return json;
}

} // namespace

std::string formatCase(const Case& testCase) {
  Json json = {
      {"format", caseFormatVersion}, {"origin", testCase.origin}, {"registers", Json::object()}};
  for (const auto& [name, value] : listRegisters(testCase.registers)) {
    json["registers"][std::string(name)] = hexNumber(value);
  }
  if (testCase.registers.neo != 0) {
    json["neo"] = true;
  }
  json["memory"] = toJson(testCase.memory.regions());
  if (!testCase.textures.empty()) {
    json["textures"] = toJson(testCase.textures);
  }
  if (!testCase.gds.empty()) {
    json["gds"] = hexBytes(testCase.gds);
  }
  if (testCase.draw) {
    json["draw"] = toJson(*testCase.draw);
  } else {
    json["dispatch"] = testCase.dispatch;
  }
  if (testCase.indirect) {
    json["indirect"] = toJson(*testCase.indirect);
  }
  json["expect"] = toJson(testCase.expect);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace gcnspv
