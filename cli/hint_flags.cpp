#include "cli/hint_flags.hpp"

#include "cli/files.hpp"
#include "gcn/isa/register_map.hpp"
#include "ir/spelling.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace gcnspv::cli {
namespace {

using gcn::FileHints;

/// Decimal, or hexadecimal after 0x.
u32 numberIn(std::string_view text, u32 least, u32 most) {
  const bool isHex = text.starts_with("0x") || text.starts_with("0X");
  const char* const end = text.data() + text.size();
  u32 number = 0;
  const auto [stop, error] =
      std::from_chars(text.data() + (isHex ? 2 : 0), end, number, isHex ? 16 : 10);
  if (error != std::errc{} || stop != end || number < least || number > most) {
    fail(ErrorCode::BadInput, "expected a number from {} to {}, found \"{}\"", least, most, text);
  }
  return number;
}

/// Removes what stands before the separator, with the separator, and returns it.
std::string_view takeField(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

void setStage(FileHints& hints, std::string_view value) {
  using enum gcn::HardwareStage;
  constexpr std::array<std::string_view, 19> names = {
      "comp", "vert", "frag", "geom", "tesc", "tese", "es",      "ls",     "ds-es", "cs",
      "vs",   "fs",   "ps",   "gs",   "hs",   "ds",   "compute", "vertex", "pixel"};
  constexpr std::array<gcn::HardwareStage, names.size()> stages = {
      Compute, Vertex, Pixel, Geometry, Hull, Domain, Export,  Local,  DomainExport, Compute,
      Vertex,  Pixel,  Pixel, Geometry, Hull, Domain, Compute, Vertex, Pixel};
  hints.stage = stages[positionIn(names, value)];
}

void setUserSgprCount(FileHints& hints, std::string_view value) {
  hints.userSgprs = numberIn(value, 0, gcn::userDataCount);
}

void setWorkgroupSize(FileHints& hints, std::string_view value) {
  std::array<u32, 3> size{1, 1, 1};
  std::string_view rest = value;
  for (u32 axis = 0; axis == 0 || (axis < size.size() && !rest.empty()); ++axis) {
    size[axis] = numberIn(takeField(rest, ','), 1, gcn::mostThreadsPerWorkgroup);
  }
  if (!rest.empty() || size[0] * size[1] * size[2] > gcn::mostThreadsPerWorkgroup) {
    fail(ErrorCode::BadInput, "{} is not X,Y,Z with at most {} threads in all", value,
         gcn::mostThreadsPerWorkgroup);
  }
  hints.workgroupSize = size;
}

void setLdsSize(FileHints& hints, std::string_view value) {
  hints.ldsBytes = numberIn(value, 0, 65536);
}

void addImageType(FileHints& hints, std::string_view value) {
  const auto typeNamed = [](std::string_view name) {
    return static_cast<gcn::TextureType>(static_cast<u32>(gcn::TextureType::T1D) +
                                         positionIn(gcn::textureTypeNames, name));
  };
  if (value.find('=') == std::string_view::npos) {
    hints.imageType = typeNamed(value);
  } else {
    const u32 address = numberIn(takeField(value, '='), gcn::ShaderFile::loadAddress, ~0U);
    hints.imageUses.push_back({address, typeNamed(value)});
  }
}

void addVertexInput(FileHints& hints, std::string_view value) {
  constexpr std::array<std::string_view, 2> rates = {"vertex", "instance"};
  if (hints.vertexInputs.size() == gcn::mostVertexInputs) {
    fail(ErrorCode::BadInput, "there are at most {} inputs", gcn::mostVertexInputs);
  }
  value.remove_prefix(value.starts_with('v') ? 1 : 0);
  const u32 vgpr = numberIn(takeField(value, ':'), 0, 252);
  const u32 components = numberIn(takeField(value, ':'), 1, 4);
  hints.vertexInputs.push_back({static_cast<u8>(hints.vertexInputs.size()), static_cast<u8>(vgpr),
                                static_cast<u8>(components),
                                !value.empty() && positionIn(rates, value) == 1});
}

void setFetchShader(FileHints& hints, std::string_view path) {
  hints.fetchShader = wordsOf(readFile(std::string(path), gcn::largestFetchShader));
  if (hints.fetchShader.empty()) {
    fail(ErrorCode::BadInput, "the file is empty");
  }
}

void addRegister(FileHints& hints, std::string_view value) {
  hints.registers.push_back(parseRegister(value));
}

constexpr HintFlag allHintFlags[] = {
    {"--stage", "comp|vert|frag|geom|tesc|tese|es|ls|ds-es",
     "The stage, whatever the name or the code says", setStage},
    {"--user-sgprs", "N", "How many SGPRs hold user data", setUserSgprCount},
    {"--workgroup-size", "X,Y,Z", "Threads of a compute shader", setWorkgroupSize},
    {"--lds-size", "BYTES", "LDS of a shader that uses any", setLdsSize},
    {"--image-type", "[ADDRESS=]TYPE",
     "1d, 2d, 3d, cube, 1d-array, 2d-array, 2d-msaa or 2d-msaa-array", addImageType},
    {"--vertex-input", "VGPR:COMPONENTS[:instance]", "The next vertex attribute", addVertexInput},
    {"--fetch-shader", "FILE", "The code of a vertex shader's fetch shader", setFetchShader},
    {"--register", "NAME=VALUE", "Any register, such as SPI_PS_INPUT_ADDR or SPI_SHADER_COL_FORMAT",
     addRegister},
};

} // namespace

u32 positionIn(std::span<const std::string_view> names, std::string_view text) {
  const auto found = std::ranges::find(names, lowerCase(std::string(text)));
  if (found == names.end()) {
    fail(ErrorCode::BadInput, "\"{}\" is none of {}", text, fmt::join(names, ", "));
  }
  return static_cast<u32>(found - names.begin());
}

std::pair<u32, u32> parseRegister(std::string_view value) {
  const std::string_view name = takeField(value, '=');
  std::vector<std::string> names;
  for (u32 index = 0; index < gcn::registerWords; ++index) {
    if (lowerCase(names.emplace_back(gcn::registerName(index))) == lowerCase(std::string(name))) {
      return {index, numberIn(value, 0, ~0U)};
    }
  }
  const std::vector<std::string_view> views(names.begin(), names.end());
  const auto meant = likelyMeant(name, views);
  fail(ErrorCode::BadInput, "translation reads no register {}{}", name,
       meant ? fmt::format("; did you mean {}?", *meant) : "");
}

std::span<const HintFlag> hintFlags() {
  return allHintFlags;
}

} // namespace gcnspv::cli
