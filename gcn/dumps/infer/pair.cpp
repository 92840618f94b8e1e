// Which parameter of a vertex shader feeds which attribute of a pixel shader.

#include "gcn/dumps/infer/parts.hpp"
#include "gcn/graphics_operations.hpp"

#include <algorithm>

namespace gcnspv::gcn {
namespace {

bool exportsParameter(const Instruction& in) {
  return in.encoding == Encoding::Exp && in.target >= export_target::firstParameter;
}

bool hasNames(const ShaderFile& file) {
  return std::ranges::none_of(file.varyings, &std::string::empty, &Varying::name);
}

/// The vertex shader's that feeds `input`, or null.
const Varying* sourceOf(const Varying& input, const ShaderFile& vertex, bool byName) {
  const auto found = std::ranges::find_if(vertex.varyings, [&](const Varying& output) {
    return byName ? output.name == input.name && output.element == input.element
                  : output.semantic == input.semantic;
  });
  return found != vertex.varyings.end() ? &*found : nullptr;
}

void linkByTables(const ShaderFile& vertex, ShaderFile& pixel, const FileHints& hints) {
  using namespace ps_input_cntl;
  const bool byName = vertex.linksByName && pixel.linksByName;
  for (const Varying& input : pixel.varyings) {
    u32& control = pixel.registers.spiPsInputCntl[input.index];
    if (hints.sets(pixel.registers.indexOf(control))) {
      continue;
    }
    if (byName && !(hasNames(vertex) && hasNames(pixel))) {
      fail(ErrorCode::BadInput, "Piglet links by names, and the {} shader's are cut off or damaged",
           hasNames(pixel) ? "vertex" : "pixel");
    }
    if (const Varying* source = sourceOf(input, vertex, byName)) {
      control = (control & ~parameter.mask()) | parameter.holding(source->index);
    } else if (byName) {
      fail(ErrorCode::BadInput, "the vertex shader has no varying named \"{}\"", input.name);
    } else {
      // With FLAT_SHADE too, it would mean the three vertices' own values.
      control = (control & defaultValue.mask()) | useDefault.holding(1);
      pixel.assumptions.push_back(
          fmt::format("attribute {} takes its default, as the vertex shader exports no semantic {}",
                      input.index, input.semantic));
    }
  }
}

bool hasTables(const ShaderFile& file) {
  return file.format == FileFormat::Container || file.format == FileFormat::Piglet;
}

} // namespace

void assumeLinks(const Inference& inference) {
  const Registers& registers = inference.file.registers;
  const Stage stage = inference.file.stage;
  if (stage == Stage::Pixel && psInputCount.of(registers.spiPsInControl) != 0) {
    inference.assume("input location n is attribute n, which need not be the output n of a vertex "
                     "shader that was translated apart");
  } else if (stage != Stage::Pixel && registers.slotOf(stage) == ProgramSlot::Vs &&
             std::ranges::any_of(inference.program.nodes, exportsParameter,
                                 &Program::Node::instruction)) {
    inference.assume("output location n is parameter n, which need not be the input n of a pixel "
                     "shader that was translated apart");
  }
}

Result<void> linkPair(ShaderFile& vertex, ShaderFile& pixel, const FileHints& hints) {
  return guarded([&] {
    if (vertex.stage == Stage::Pixel || vertex.registers.slotOf(vertex.stage) != ProgramSlot::Vs ||
        pixel.stage != Stage::Pixel) {
      fail(ErrorCode::BadInput,
           "a pair is a vertex shader that feeds pixels and then a pixel shader, not a {} and a {} "
           "shader",
           stageNames[indexOf(vertex.stage)], stageNames[indexOf(pixel.stage)]);
    }
    if (hasTables(vertex) && hasTables(pixel)) {
      linkByTables(vertex, pixel, hints);
    } else if (hasTables(pixel) && !pixel.varyings.empty()) {
      pixel.assumptions.emplace_back("attribute n is the vertex shader's parameter n");
    }
    vertex.registers.program(Stage::Pixel).pgmLo = pixel.registers.program(Stage::Pixel).pgmLo;
  });
}

} // namespace gcnspv::gcn
