#include "transform/link/relink.hpp"

#include "transform/link/interface_editor.hpp"

namespace gcnspv {
namespace {

using namespace ir;

bool hasLocation(u32 locations, u32 location) {
  return location < 32 && (locations >> location & 1) != 0;
}

u32 parameterAt(const Reflection& pixel, u32 location) {
  const auto copy = std::ranges::find(pixel.copiedInputs, location, &CopiedInput::location);
  return copy != pixel.copiedInputs.end() ? copy->parameter : location;
}

/// `parameters` has the one for each new location.
void packOutputs(Module& module, Reflection& vertex, std::span<const u32> parameters) {
  InterfaceEditor editor(module, vertex.stage);
  const auto count = static_cast<u32>(parameters.size());
  const u32 oldEnd = std::bit_width(vertex.outputLocations);
  Vec<std::pair<Id, Id>> copies;
  for (const auto [variable, location, index] : editor.variables(SpvStorageClassOutput)) {
    if (location >= oldEnd) {
      editor.relocate(variable, location - oldEnd + count);
      continue;
    }
    editor.makePrivate(variable);
    for (u32 packed = 0; packed < count; ++packed) {
      if (parameters[packed] == location) {
        copies.emplace_back(variable, editor.addOutput(editor.typeIn(variable), packed));
      }
    }
  }
  editor.addEpilogue([&](Builder& /*builder*/, lower::Interface& interface) {
    for (const auto& [from, to] : copies) {
      interface.store(to, interface.load(from));
    }
  });
  vertex.outputLocations = static_cast<u32>((u64{1} << count) - 1);
  if (vertex.layerAndViewportLocation) {
    *vertex.layerAndViewportLocation += count - oldEnd;
  }
  if (u32& end = vertex.primitives.ringOutputEnd; end != 0) {
    end = end - oldEnd + count;
  }
}

} // namespace

u32 unexportedInputs(const Reflection& vertex, const Reflection& pixel) {
  u32 missing = pixel.inputLocations & ~vertex.outputLocations;
  for (const auto [location, parameter] : pixel.copiedInputs) {
    missing &= ~(1U << location);
    missing |= hasLocation(vertex.outputLocations, parameter) ? 0 : 1U << location;
  }
  return missing;
}

void removeInputs(Module& module, Reflection& pixel, u32 locations) {
  for (const GeneratedInput& input : pixel.generatedInputs) {
    if (input.kind != GeneratedInput::Kind::Weights && hasLocation(locations, input.source)) {
      locations |= 1U << input.location;
    }
  }
  InterfaceEditor editor(module, pixel.stage);
  for (const InterfaceEditor::Variable& input : editor.variables(SpvStorageClassInput)) {
    if (hasLocation(locations, input.location)) {
      editor.makePrivate(input.id);
    }
  }
  const auto isRemoved = [&](const auto& input) { return hasLocation(locations, input.location); };
  std::erase_if(pixel.generatedInputs, isRemoved);
  std::erase_if(pixel.copiedInputs, isRemoved);
  pixel.inputLocations &= ~locations;
  pixel.flatLocations &= ~locations;
  pixel.flatShadedLocations &= ~locations;
}

void packLocations(Module& vertexModule, Reflection& vertex, Module* pixelModule,
                   Reflection& pixel) {
  std::array<u32, 32> packed{};
  Vec<u32> parameters;
  u32 flat = 0;
  u32 flatShaded = 0;
  u32 next = 0;
  for (u32 location = 0; location < packed.size(); ++location) {
    if (hasLocation(pixel.inputLocations, location)) {
      parameters.push_back(parameterAt(pixel, location));
      flat |= u32{hasLocation(pixel.flatLocations, location)} << next;
      flatShaded |= u32{hasLocation(pixel.flatShadedLocations, location)} << next;
      packed[location] = next++;
    }
  }
  for (GeneratedInput& input : pixel.generatedInputs) {
    input.source = packed[input.source];
    packed[input.location] = next;
    input.location = next++;
  }
  if (pixelModule != nullptr) {
    InterfaceEditor editor(*pixelModule, pixel.stage);
    for (const InterfaceEditor::Variable& input : editor.variables(SpvStorageClassInput)) {
      editor.relocate(input.id, packed[input.location % packed.size()]);
    }
  }
  packOutputs(vertexModule, vertex, parameters);
  pixel.inputLocations = vertex.outputLocations;
  pixel.flatLocations = flat;
  pixel.flatShadedLocations = flatShaded;
  pixel.copiedInputs.clear();
}

} // namespace gcnspv
