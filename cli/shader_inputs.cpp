#include "cli/shader_inputs.hpp"

#include "cli/dump_name.hpp"
#include "cli/shader_source.hpp"
#include "emulator-hooks/parallel.hpp"
#include "gcn/dumps/scan.hpp"

#include <filesystem>
#include <map>

namespace gcnspv::cli {
namespace {

constexpr std::string_view wantedInFolder = "case or shader file";

/// The fetch shaders of each folder that has been asked about, by DumpName::key.
class FetchShaders {
public:
  void attachTo(Input& input) {
    const DumpName name = parseDumpName(input.path);
    using enum gcn::HardwareStage;
    const gcn::HardwareStage stage = name.stage.value_or(Vertex);
    if (input.problem || !input.startsFile() || namesCase(input.path) || name.isFetchShader ||
        (stage != Vertex && stage != Export && stage != Local)) {
      return;
    }
    const ByKey& beside = in(std::filesystem::path(input.path).parent_path());
    if (const auto found = beside.find(name.key); found != beside.end()) {
      input.fetchShader = found->second;
    }
  }

private:
  using ByKey = std::map<std::string, std::string>;

  const ByKey& in(const std::filesystem::path& folder) {
    const auto [known, isNew] = byFolder_.try_emplace(folder.string());
    if (!isNew) {
      return known->second;
    }
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, error), end;
         entry != end; entry.increment(error)) {
      const std::string path = entry->path().string();
      if (const DumpName name = parseDumpName(path); name.isFetchShader) {
        // Of several namings, the newest sorts first.
        std::string& chosen = known->second[name.key];
        chosen = chosen.empty() ? path : std::min(chosen, path);
      }
    }
    return known->second;
  }

  std::map<std::string, ByKey> byFolder_;
};

bool isShaderByName(const std::string& path) {
  return hasSuffix(path, caseFileSuffix) || hasContainerSuffix(path) || parseDumpName(path).stage;
}

bool isShaderByContents(const std::string& path) {
  if (hasSuffix(path, ".spv") || namesCase(path)) {
    return false;
  }
  const Result<std::string> contents =
      guarded([&] { return readFile(path, gcn::largestShaderFile); });
  return contents && gcn::looksLikeShader(std::as_bytes(std::span(*contents)));
}

Input partOf(const Input& file, Extent part) {
  return {
      .path = file.path, .name = fmt::format("{}.{:08x}", file.name, part.offset), .part = part};
}

/// None unless it is a shader file of several. Whoever reads it next says why it cannot be read.
std::vector<Input> partsOf(const Input& file) {
  std::vector<Input> parts;
  if (namesCase(file.path)) {
    return parts;
  }
  if (const Result<std::string> contents =
          guarded([&] { return file.read(gcn::largestShaderFile); })) {
    for (const gcn::FoundShader& part : gcn::splitShaderFile(std::as_bytes(std::span(*contents)))) {
      parts.push_back(partOf(file, {part.offset, part.size}));
    }
  }
  return parts;
}

/// A window at a time, as a game's archive may be larger than memory.
std::vector<Input> shadersInside(const Input& file) {
  constexpr u64 stride = u64{48} << 20;
  std::vector<Input> found;
  const u64 size = sizeOfFile(file.path);
  for (u64 first = 0; first < size; first += stride) {
    const u64 start = first - std::min(first, gcn::scanReachBefore);
    const u64 end = std::min(size, first + stride + 2 * gcn::scanReachAfter);
    const std::string window = readFile(file.path, Extent{start, end - start});
    for (const gcn::FoundShader& shader : gcn::scanForShaders(std::as_bytes(std::span(window)))) {
      if (start + shader.footer - first < stride) {
        found.push_back(partOf(file, {start + shader.offset, shader.size}));
      }
    }
  }
  return found;
}

struct Sorted {
  enum Kind : u8 { Shader, Archive, FetchShader, Unrelated } kind = Shader;
  std::vector<Input> inside;
};

Sorted sortOut(const Input& file, bool scans) {
  if (file.problem) {
    return {};
  }
  if (file.wasFound && isAppleDouble(file.path)) {
    return {Sorted::Unrelated};
  }
  if (parseDumpName(file.path).isFetchShader) {
    return {Sorted::FetchShader};
  }
  const bool looksInside = scans && !namesCase(file.path);
  if (looksInside && !isShaderByContents(file.path)) {
    if (std::vector<Input> inside = shadersInside(file); !inside.empty()) {
      return {Sorted::Archive, std::move(inside)};
    }
    if (!file.wasFound && !isShaderByName(file.path)) {
      fail(ErrorCode::BadInput, "there is no OrbShdr shader in the file");
    }
  }
  if (file.wasFound && !isShaderByName(file.path) && !isShaderByContents(file.path)) {
    return {Sorted::Unrelated};
  }
  std::vector<Input> parts = partsOf(file);
  return {parts.empty() ? Sorted::Shader : Sorted::Archive, std::move(parts)};
}

void addShaders(ShaderInputs& inputs, std::vector<Input> files, const ShaderSearch& search) {
  std::vector<Sorted> sorted(files.size());
  forEachInParallel(
      files.size(), search.jobs,
      [&](std::size_t i) {
        Result<Sorted> result = guarded([&] { return sortOut(files[i], search.scans); });
        if (result) {
          sorted[i] = std::move(*result);
        } else {
          files[i].problem = result.error();
        }
      },
      [](std::size_t) {});
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (sorted[i].kind == Sorted::Unrelated) {
      inputs.passedOver.push_back(std::move(files[i].path));
    } else if (sorted[i].kind == Sorted::Shader) {
      inputs.shaders.push_back(std::move(files[i]));
    }
    std::ranges::move(sorted[i].inside, std::back_inserter(inputs.shaders));
  }
}

u64 offsetOf(const Input& input) {
  return input.part.value_or(Extent{}).offset;
}

/// The offset is in hexadecimal, as messages and names have it.
Input shaderAtOffset(const std::string& path, const std::string& offset) {
  char* end = nullptr;
  const u64 number = std::strtoull(offset.c_str(), &end, 16);
  sizeOfFile(path);
  for (Input& input : shadersOfFile(path)) {
    if (!offset.empty() && *end == '\0' && offsetOf(input) == number) {
      return std::move(input);
    }
  }
  fail(ErrorCode::BadInput, "no shader starts at byte {}; `gcnspv info` lists them", offset);
}

Input memberOfPair(const std::string& given, gcn::Stage stage) {
  std::error_code missing;
  if (const std::size_t at = given.rfind('@');
      at != std::string::npos && !std::filesystem::exists(given, missing)) {
    return shaderAtOffset(given.substr(0, at), given.substr(at + 1));
  }
  if (namesCase(given)) {
    fail(ErrorCode::BadInput, "a case links its own stages; --pair is for shader files");
  }
  sizeOfFile(given);
  std::vector<Input> all = shadersOfFile(given);
  if (all.size() > 1) {
    std::erase_if(all, [&](const Input& input) {
      return guarded([&] { return ShaderSource(input).files()[0].stage; }).value_or(stage) != stage;
    });
  }
  if (all.size() != 1) {
    fail(ErrorCode::BadInput, "it holds {} {} shaders{}", all.size(),
         gcn::stageNames[indexOf(stage)],
         all.empty() ? "" : fmt::format("; choose one, as in {}@{:#x}", given, offsetOf(all[0])));
  }
  return std::move(all[0]);
}

} // namespace

ShaderInputs findShaders(std::span<const std::string> paths, const ShaderSearch& search) {
  ShaderInputs inputs;
  for (const std::string& path : paths) {
    const std::size_t before = inputs.shaders.size();
    std::vector<Input> files = findInputs({&path, 1}, {"", wantedInFolder, search.skippedFolder});
    const bool isFolder = files[0].wasFound;
    addShaders(inputs, std::move(files), search);
    if (isFolder && inputs.shaders.size() == before) {
      const std::string hint = search.scans ? "" : "; --scan looks inside larger files";
      inputs.shaders.push_back({path, path,
                                Error{ErrorCode::BadInput, fmt::format("the folder holds no {}{}",
                                                                       wantedInFolder, hint)}});
    }
  }
  // A pattern such as *.bin names the fetch shaders too, but one by itself is a mistake.
  if (inputs.shaders.empty()) {
    inputs.shaders = findInputs(paths, {});
  }
  FetchShaders fetchShaders;
  for (Input& input : inputs.shaders) {
    fetchShaders.attachTo(input);
  }
  std::ranges::copy(search.further, std::back_inserter(inputs.shaders));
  makeNamesUnique(inputs.shaders);
  return inputs;
}

std::vector<Input> shadersOfFile(const std::string& path, bool scans) {
  Input file{path, nameOfInput(std::string(fileNameIn(path)))};
  Result<Sorted> sorted = guarded([&] { return sortOut(file, scans); });
  if (!sorted) {
    file.problem = sorted.error();
  }
  std::vector<Input> shaders = sorted ? std::move(sorted->inside) : std::vector<Input>();
  if (shaders.empty()) {
    shaders.push_back(file);
  }
  FetchShaders().attachTo(shaders[0]);
  return shaders;
}

Input pairInput(const std::string& vertex, const std::string& pixel) {
  Result<Input> first = guarded([&] { return memberOfPair(vertex, gcn::Stage::Vertex); });
  Result<Input> second = guarded([&] { return memberOfPair(pixel, gcn::Stage::Pixel); });
  if (!first || !second) {
    const std::string& path = first ? pixel : vertex;
    return {path, path, first ? second.error() : first.error()};
  }
  first->name += "+" + second->name;
  first->pixelShader = std::make_shared<Input>(std::move(*second));
  return std::move(*first);
}

} // namespace gcnspv::cli
