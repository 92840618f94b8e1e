#include "transform/lower/passes.hpp"

#include "ir/builder.hpp"
#include "transform/lower/interface.hpp"

namespace gcnspv::lower {

using namespace ir;

namespace {

enum class Holder : u8 { Pushed, Uniform, Texels, Storage };

Holder chooseHolder(const TranslationOptions& options, const Reflection& reflection) {
  const u32 bytes = 4 * reflection.parameterWords;
  if (bytes <= options.layout.pushConstantBytes) {
    return Holder::Pushed;
  }
  if (options.device.uniformBuffers && bytes <= mostUniformBytes &&
      reflection.uniformBufferCount() < mostUniformBuffers) {
    return Holder::Uniform;
  }
  return options.prefersTexelBuffers(reflection.stage) ? Holder::Texels : Holder::Storage;
}

Id declareHolder(Interface& interface, Holder holder, Reflection& reflection) {
  const u32 words = reflection.parameterWords;
  if (holder == Holder::Pushed) {
    return interface.variable(SpvStorageClassPushConstant,
                              interface.blockOfWords(words, reflection.pushConstantOffset));
  }
  Id variable = Id::None;
  if (holder == Holder::Uniform) {
    reflection.parameterUniformBytes = divideRoundingUp(words, 4U) * uniformVectorBytes;
    variable = interface.uniformBuffer(reflection.parameterUniformBytes);
  } else if (holder == Holder::Texels) {
    reflection.parametersAsTexels = true;
    variable = interface.variable(SpvStorageClassUniformConstant, interface.texelsOfWords());
  } else {
    variable = interface.variable(SpvStorageClassStorageBuffer, interface.blockOfWords());
    interface.decorate(variable, SpvDecorationNonWritable);
  }
  reflection.parameterBinding = interface.bind(variable);
  return variable;
}

} // namespace

void lowerParameters(Module& module, Function& function, const TranslationOptions& options,
                     ResourcePlan& plan, Reflection& reflection) {
  const auto isParameter = [&](Id id) { return module[id].op == Op::PlanValue; };
  const auto nodeOf = [&](Id id) { return ResourcePlan::Node{module.literal(id, 0)}; };
  Table<ResourcePlan::Node, std::optional<u32>> places;
  Vec<Id> parameters;
  for (const BlockId block : function.layout) {
    std::ranges::copy_if(function[block].body, std::back_inserter(parameters), isParameter);
  }
  for (const Id id : parameters) {
    if (!places.grownTo(nodeOf(id))) {
      places[nodeOf(id)] = plan.parameters.size();
      plan.parameters.push_back(nodeOf(id));
    }
  }
  const BindingLayout& layout = options.layout;
  const auto words = reflection.parameterWords = static_cast<u32>(plan.parameters.size());
  reflection.pushConstantOffset = layout.pushConstantOffset;
  if (words == 0) {
    return;
  }

  Builder builder(module, function);
  Interface interface(builder, layout, reflection);
  const Holder holder = chooseHolder(options, reflection);
  const Id variable = declareHolder(interface, holder, reflection);
  // Each keeps its id, so that nothing that uses it changes. Its source goes first in the function.
  const Vec<Id> rest = std::exchange(function[BlockId::Entry].body, {});
  for (const Id id : parameters) {
    builder.origin = module[id].origin;
    const u32 place = *places[nodeOf(id)];
    const auto become = [&](Op op, const OperandList& operands) {
      module.setOperands(id, operands);
      module[id].op = op;
    };
    if (holder == Holder::Uniform) {
      become(Op::CompositeExtract, {interface.uniformVector(variable, place), Literal(place % 4)});
    } else if (holder == Holder::Texels) {
      const Value image = builder.emitInvariant(Op::Load, interface.texelsOfWords(), {variable});
      const Id texel = module.vectorType(type::U32, 4);
      become(Op::CompositeExtract,
             {builder.emit(Op::ImageFetch, texel, {image, builder.word(place)}), Literal(0)});
    } else {
      const Id pointer = interface.pointerTo(
          holder == Holder::Pushed ? SpvStorageClassPushConstant : SpvStorageClassStorageBuffer,
          type::U32);
      become(Op::Load, {builder.emit(Op::AccessChain, pointer,
                                     {variable, builder.word(0), builder.word(place)})});
    }
  }
  Vec<Id>& entry = function[BlockId::Entry].body;
  entry.insert(entry.end(), rest.begin(), rest.end());
}

} // namespace gcnspv::lower
