// The reflection data at the end of a `.sb`: the types of textures, and names.

#include "gcn/dumps/cursor.hpp"
#include "gcn/dumps/declared_names.hpp"
#include "gcn/dumps/formats.hpp"

#include <algorithm>

namespace gcnspv::gcn {
namespace {

constexpr u64 bufferRecordBytes = 24;
constexpr u64 constantRecordBytes = 32;
constexpr u64 samplerRecordBytes = 16;
constexpr u64 variableRecordBytes = 16;

struct ReflectionHeader {
  u32 buffers;
  u32 constants;
  u32 elements;
  u32 samplers;
  u8 inputs;
  u8 outputs;
  u8 streamOuts;
  u8 spare;
  u32 valueBytes;
  u32 stringBytes;

  u64 constantsAt() const { return sizeof(ReflectionHeader) + bufferRecordBytes * buffers; }
  u64 samplersAt() const {
    return constantsAt() + constantRecordBytes * constants + u64{36} * elements;
  }
  u64 inputsAt() const { return samplersAt() + samplerRecordBytes * samplers; }
  u64 outputsAt() const { return inputsAt() + variableRecordBytes * inputs; }
  u64 end() const {
    return outputsAt() + variableRecordBytes * (outputs + streamOuts) + valueBytes + stringBytes;
  }
};

std::optional<DeclaredTexture> declaredTexture(u32 apiSlot, u32 bufferType) {
  using enum TextureType;
  constexpr TextureType readOnly[] = {
      T1D, T2D, T3D, Cube, T1DArray, T2DArray, Cube, T2DMultisample, T2DMultisampleArray};
  constexpr TextureType writable[] = {T1D, T2D, T3D, T1DArray, T2DArray};
  if (const u32 index = bufferType - 1; index < std::size(readOnly)) {
    return DeclaredTexture{apiSlot, readOnly[index], false};
  }
  if (const u32 index = bufferType - 13; index < std::size(writable)) {
    return DeclaredTexture{apiSlot, writable[index], true};
  }
  return std::nullopt;
}

void readTextures(ShaderFile& file, Cursor records, u32 count) {
  for (u32 index = 0; index < count; ++index) {
    const auto record = records.take(bufferRecordBytes);
    if (const auto texture = declaredTexture(valueAt<u32>(record, 0), valueAt<u8>(record, 8))) {
      file.textures.push_back(*texture);
    }
  }
}

void matchTexturesToSlots(ShaderFile& file) {
  for (const DeclaredTexture& texture : file.textures) {
    const UsageKind kind = texture.writable ? UsageKind::WritableResource : UsageKind::Resource;
    for (const UsageSlot& slot : file.usageSlots) {
      if (slot.kind == kind && slot.apiSlot == texture.apiSlot) {
        file.textureSlots.push_back({slot.firstDword, texture.type});
      }
    }
  }
}

/// The field holds the distance from itself to a C string. Empty if there is none.
std::string_view nameAt(std::span<const std::byte> bytes, u64 field) {
  const std::string_view text = asText(bytes);
  const u64 start = field + valueAt<u32>(bytes, field);
  const std::size_t end = text.find('\0', start);
  return end != std::string_view::npos ? text.substr(start, end - start) : std::string_view();
}

void nameVaryings(ShaderFile& file, std::span<const std::byte> bytes, u64 first, u32 count) {
  std::vector<std::pair<u32, std::string_view>> declared; // By index.
  for (u64 record = first; record < first + variableRecordBytes * count;
       record += variableRecordBytes) {
    if (const std::string_view name = nameAt(bytes, record + 8);
        !name.empty() && (!name.starts_with("gl_") || name == "gl_PointCoord")) {
      declared.emplace_back(valueAt<u8>(bytes, record + 3), name);
    }
  }
  std::ranges::sort(declared);
  constexpr u32 firstSemantic = 15;
  for (std::size_t i = 0; i < file.varyings.size(); ++i) {
    Varying& varying = file.varyings[i];
    if (declared.size() == file.varyings.size()) {
      varying.name = declared[i].second;
      continue;
    }
    // The table leaves one out, or an array or a matrix takes several semantics.
    for (const auto& [index, name] : declared) {
      if (const u32 semantic = firstSemantic + index; semantic <= varying.semantic) {
        varying.name = name;
        varying.element = varying.semantic - semantic;
      }
    }
  }
}

/// Calls `visit(record, name)` for each record that has a name. Long ones are cut, as any number of
/// records may share one.
void forEachNamed(std::span<const std::byte> bytes, u64 first, u64 count, u64 size, u64 nameField,
                  auto visit) {
  constexpr std::size_t longestName = 128;
  for (u64 record = first; record < first + size * count; record += size) {
    const u64 start = record + nameField + valueAt<u32>(bytes, record + nameField);
    const std::string_view rest =
        asText(bytes).substr(std::min<u64>(start, bytes.size()), longestName);
    if (start != record + nameField && !rest.empty() && rest[0] != '\0') {
      visit(bytes.subspan(record, size), std::string(rest.substr(0, rest.find('\0'))));
    }
  }
}

void addResourceName(DeclaredNames& names, std::span<const std::byte> record,
                     const std::string& name) {
  enum Binding : u8 { Writable = 0, ReadOnly = 1, Constants = 4, TextureWithSampler = 5 };
  const u32 slot = valueAt<u32>(record, 0);
  const u8 binding = valueAt<u8>(record, 9);
  if (binding == Writable) {
    names.resources[{UsageKind::WritableResource, slot}] = name;
  } else if (binding == Constants) {
    names.resources[{UsageKind::ConstantBuffer, slot}] = name;
  } else if (binding == ReadOnly || binding == TextureWithSampler) {
    names.resources[{UsageKind::Resource, slot}] = name;
  }
  if (binding == TextureWithSampler) {
    names.resources[{UsageKind::Sampler, slot}] = name + "_sampler";
  }
}

/// Whether an input or output is the program's own, and no system value such as the position.
bool hasOwnSemantic(std::span<const std::byte> record) {
  constexpr u8 lastTextureCoordinate = 14;
  constexpr u8 userDefined = 36;
  const u8 semantic = valueAt<u8>(record, 1);
  return semantic <= lastTextureCoordinate || semantic == userDefined;
}

/// By their indices.
std::map<u32, std::string> ownVariables(std::span<const std::byte> bytes, u64 first, u32 count) {
  std::map<u32, std::string> names;
  forEachNamed(bytes, first, count, variableRecordBytes, 8, [&](auto record, std::string name) {
    if (hasOwnSemantic(record)) {
      names[valueAt<u8>(record, 3)] = std::move(name);
    }
  });
  return names;
}

void addVaryingNames(DeclaredNames& names, const ShaderFile& file,
                     const std::map<u32, std::string>& declared) {
  auto next = declared.begin();
  for (const Varying& varying : file.varyings) {
    if (!varying.name.empty()) {
      names.varyings[varying.index] = varying.element == 0
                                          ? varying.name
                                          : fmt::format("{}[{}]", varying.name, varying.element);
    } else if (!file.linksByName && declared.size() == file.varyings.size()) {
      names.varyings[varying.index] = next++->second;
    }
  }
}

} // namespace

DeclaredNames declaredNames(const ShaderFile& file) {
  DeclaredNames names;
  const std::span<const std::byte> bytes = file.reflectionData;
  if (bytes.empty()) {
    return names;
  }
  const auto header = valueAt<ReflectionHeader>(bytes, 0);
  forEachNamed(bytes, sizeof header, header.buffers, bufferRecordBytes, 20,
               [&](auto record, const std::string& name) { addResourceName(names, record, name); });
  forEachNamed(bytes, header.samplersAt(), header.samplers, samplerRecordBytes, 12,
               [&](auto record, std::string name) {
                 names.resources[{UsageKind::Sampler, valueAt<u32>(record, 8)}] = std::move(name);
               });
  forEachNamed(bytes, header.constantsAt(), header.constants, constantRecordBytes, 28,
               [&](auto record, std::string name) {
                 // Types come in runs of four, from one component to four.
                 names.constants[valueAt<u8>(record, 8)][valueAt<u32>(record, 0)] = {
                     std::move(name), valueAt<u8>(record, 9) % 4U + 1};
               });
  const auto inputs = ownVariables(bytes, header.inputsAt(), header.inputs);
  if (file.stage == Stage::Pixel) {
    addVaryingNames(names, file, inputs);
  } else if (file.stage == Stage::Vertex) {
    names.vertexInputs = inputs;
    addVaryingNames(names, file, ownVariables(bytes, header.outputsAt(), header.outputs));
  }
  return names;
}

u64 sizeOfReflectionData(std::span<const std::byte> bytes) {
  if (bytes.size() < sizeof(ReflectionHeader)) {
    return 0;
  }
  const auto header = valueAt<ReflectionHeader>(bytes, 0);
  if (header.end() <= bytes.size()) {
    return header.end();
  }
  return header.constantsAt() <= bytes.size() ? header.constantsAt() : 0;
}

void readReflectionData(ShaderFile& file, std::span<const std::byte> bytes, u64 position) {
  Cursor cursor(bytes, position);
  const auto header = cursor.next<ReflectionHeader>();
  readTextures(file, cursor, header.buffers);
  matchTexturesToSlots(file);
  // Only a pair needs names, and it says so if they are missing.
  if (position + header.end() > bytes.size()) {
    return;
  }
  const auto whole = bytes.subspan(position, header.end());
  file.reflectionData.assign(whole.begin(), whole.end());
  if (file.linksByName) {
    const bool isPixel = file.stage == Stage::Pixel;
    nameVaryings(file, bytes.subspan(position), isPixel ? header.inputsAt() : header.outputsAt(),
                 isPixel ? header.inputs : header.outputs);
  }
}

} // namespace gcnspv::gcn
