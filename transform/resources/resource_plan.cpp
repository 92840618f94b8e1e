#include "transform/resources/resource_plan.hpp"

#include "gcn/isa/texel_formats.hpp"
#include "ir/evaluate.hpp"

namespace gcnspv {

std::optional<u64> ResourcePlan::evaluate(const Operation& step, std::span<const u64> earlier,
                                          const gcn::Shader& shader) {
  const auto word = [&](u32 input) { return static_cast<u32>(earlier[step.inputs[input]]); };
  switch (step.op) {
  case ir::Op::Constant:
    return join64(step.inputs[0], step.inputs[1]);
  case ir::Op::UserData:
    return shader.program().userData[step.inputs[0]];
  case ir::Op::CodeAddress:
    return shader.program().codeAddress() & gcn::addressMask;
  case ir::Op::RegisterWord:
    return shader.registers.word(step.inputs[0]);
  case ir::Op::LookupSerial:
    return 0;
  case ir::Op::TexelKind:
    return indexOf(gcn::texelKindOf(word(0)));
  case ir::Op::ValidBuffer:
    return gcn::isValidBuffer(word(0), word(1));
  case ir::Op::ValidTexture:
    return gcn::isValidTexture(word(0), word(1), word(2));
  case ir::Op::ScalarLoad: {
    u32 loaded = 0;
    if (!shader.memory.readWords(loadAddress(earlier[step.inputs[0]], step.inputs[1]),
                                 {&loaded, 1})) {
      return std::nullopt;
    }
    return loaded;
  }
  default:
    // An input that the operation does not have repeats the first.
    const auto [a, b, c] = step.inputs;
    return ir::evaluate(step.op, step.width, {earlier[a], earlier[b], earlier[c]}).value_or(0) &
           ir::allOnes(step.resultWidth);
  }
}

} // namespace gcnspv
