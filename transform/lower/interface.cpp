#include "transform/lower/interface.hpp"

namespace gcnspv::lower {

using namespace ir;

Interface::Interface(Builder& builder, const BindingLayout& layout, const Reflection& reflection)
    : Interface(builder, reflection.stage) {
  descriptorSet_ = layout.descriptorSet;
  const std::size_t singles =
      u32{reflection.pageTableBinding.has_value()} + u32{reflection.pageReportBinding.has_value()} +
      u32{reflection.parameterBinding.has_value()} + u32{reflection.gdsBinding.has_value()} +
      u32{reflection.ldsBuffer.has_value()};
  nextBinding_ =
      layout.firstBinding + static_cast<u32>(reflection.buffers.size() + reflection.images.size() +
                                             reflection.samplers.size() + singles);
}

void Interface::require(SpvCapability capability) {
  const auto declares = [&](Id id) { return module_.literal(id, 0) == capability; };
  if (std::ranges::none_of(module_.section(Section::Capabilities), declares)) {
    module_.declare(Section::Capabilities, Op::Capability, Id::None, {Literal(capability)});
  }
}

void Interface::requireExtension(std::string_view name) {
  const Id text = module_.text(name);
  const auto declares = [&](Id id) {
    return std::ranges::equal(module_.operands(module_.operand(id, 0)), module_.operands(text));
  };
  if (std::ranges::none_of(module_.section(Section::Extensions), declares)) {
    module_.declare(Section::Extensions, Op::Extension, Id::None, {text});
  }
}

void Interface::requireLayerAndViewport() {
  requireExtension("SPV_EXT_shader_viewport_index_layer");
  require(SpvCapabilityShaderViewportIndexLayerEXT);
}

void Interface::executionMode(SpvExecutionMode mode, std::initializer_list<u32> literals) {
  OperandList operands{builder_.function.definition, Literal(mode)};
  for (const u32 literal : literals) {
    operands.add(Literal(literal));
  }
  module_.declare(Section::ExecutionModes, Op::ExecutionMode, Id::None, operands);
}

void Interface::decorate(Id target, SpvDecoration decoration, std::optional<u32> literal) {
  OperandList operands{target, Literal(decoration)};
  if (literal) {
    operands.add(Literal(*literal));
  }
  module_.declare(Section::Annotations, Op::Decorate, Id::None, operands);
}

Id Interface::pointerTo(SpvStorageClass storage, Id type) {
  return module_.intern(Op::TypePointer, Id::None, {Literal(storage), type});
}

Id Interface::arrayOf(Id element, u32 length) {
  return module_.intern(Op::TypeArray, Id::None, {element, builder_.word(length)});
}

Id Interface::blockOfWords(std::optional<u32> length, u32 offset) {
  if (length) {
    // Not interned: types with a layout must stay apart from those without.
    const Id array = module_.declare(Section::Globals, Op::TypeArray, Id::None,
                                     {type::U32, builder_.word(*length)});
    return blockOf(array, 4, offset);
  }
  if (unboundedBlock_ == Id::None) {
    unboundedBlock_ = blockOfUnits(type::U32, 4);
  }
  return unboundedBlock_;
}

Id Interface::blockOfUnits(Id unit, u32 bytes) {
  return blockOf(module_.declare(Section::Globals, Op::TypeRuntimeArray, Id::None, {unit}), bytes,
                 0);
}

Id Interface::uniformBuffer(u32 bytes) {
  const Id vector = module_.vectorType(type::U32, 4);
  const Id array = module_.declare(Section::Globals, Op::TypeArray, Id::None,
                                   {vector, builder_.word(bytes / uniformVectorBytes)});
  return variable(SpvStorageClassUniform, blockOf(array, uniformVectorBytes, 0));
}

Value Interface::uniformVector(Id buffer, u32 index) {
  const Id vector = module_.vectorType(type::U32, 4);
  const Value pointer = builder_.emit(Op::AccessChain, pointerTo(SpvStorageClassUniform, vector),
                                      {buffer, builder_.word(0), builder_.word(index / 4)});
  return builder_.emitInvariant(Op::Load, vector, {pointer});
}

Id Interface::blockOf(Id array, u32 stride, u32 offset) {
  const Id block = module_.declare(Section::Globals, Op::TypeStruct, Id::None, {array});
  decorate(array, SpvDecorationArrayStride, stride);
  decorate(block, SpvDecorationBlock);
  module_.declare(Section::Annotations, Op::MemberDecorate, Id::None,
                  {block, Literal(0), Literal(SpvDecorationOffset), Literal(offset)});
  return block;
}

Id Interface::variable(SpvStorageClass storage, Id type) {
  return module_.declare(Section::Globals, Op::Variable, pointerTo(storage, type),
                         {Literal(storage)});
}

Id Interface::variable(SpvStorageClass storage, Id type, SpvDecoration kind, u32 which) {
  const Id declared = variable(storage, type);
  decorate(declared, kind, which);
  return declared;
}

Id Interface::element(Id variable, Value index) {
  const auto storage = static_cast<SpvStorageClass>(module_.literal(variable, 0));
  const Id type = module_.operand(module_.operand(module_[variable].type, 1), 0);
  return builder_.emit(Op::AccessChain, pointerTo(storage, type), {variable, index}).id;
}

Value Interface::load(Id pointer) {
  return builder_.emit(Op::Load, module_.operand(module_[pointer].type, 1), {pointer});
}

void Interface::store(Id pointer, Value value) {
  builder_.emit(Op::Store, Id::None, {pointer, value});
}

void Interface::storeElement(Id variable, u32 index, Value value) {
  store(element(variable, builder_.word(index)), value);
}

Id Interface::texelsOfWords() {
  require(SpvCapabilitySampledBuffer);
  return module_.intern(Op::TypeImage, Id::None,
                        {type::U32, Literal(SpvDimBuffer), Literal(0), Literal(0), Literal(0),
                         Literal(1), Literal(SpvImageFormatUnknown)});
}

u32 Interface::bind(Id variable) {
  bindAt(variable, nextBinding_);
  return takeBinding();
}

void Interface::bindAt(Id variable, u32 binding) {
  decorate(variable, SpvDecorationDescriptorSet, descriptorSet_);
  decorate(variable, SpvDecorationBinding, binding);
}

Id Interface::findInput(SpvBuiltIn which) const {
  for (const Id id : module_.section(Section::Annotations)) {
    if (module_[id].op == Op::Decorate && module_.literal(id, 1) == SpvDecorationBuiltIn &&
        module_.literal(id, 2) == which &&
        module_.literal(module_.operand(id, 0), 0) == SpvStorageClassInput) {
      return module_.operand(id, 0);
    }
  }
  return Id::None;
}

Value Interface::builtIn(SpvBuiltIn which, Id type) {
  for (const auto& [known, loaded] : builtIns_) {
    if (known == which) {
      return builder_.value(loaded);
    }
  }
  Id input = findInput(which);
  if (input == Id::None) {
    input = variable(SpvStorageClassInput, type, SpvDecorationBuiltIn, which);
    if (stage_ == gcn::Stage::Pixel && (type == type::U32 || type == type::I32)) {
      decorate(input, SpvDecorationFlat);
    }
  }
  const Value loaded = builder_.inEntryBlock([&] { return load(input); });
  builtIns_.emplace_back(which, loaded.id);
  return loaded;
}

Value Interface::attribute(const VertexAttribute& attribute) {
  const Id scalar = attribute.numberFormat == gcn::NumberFormat::Uint   ? type::U32
                    : attribute.numberFormat == gcn::NumberFormat::Sint ? type::I32
                                                                        : type::F32;
  const Id type =
      attribute.components == 1 ? scalar : module_.vectorType(scalar, attribute.components);
  const Id input = variable(SpvStorageClassInput, type, SpvDecorationLocation, attribute.location);
  return builder_.inEntryBlock([&] { return load(input); });
}

Value splat(Value scalar, u32 count) {
  const std::array copies{scalar, scalar, scalar, scalar};
  return scalar.builder->vector(std::span(copies).first(count));
}

Function& addMain(Module& module) {
  const Id signature = module.intern(Op::TypeFunction, Id::None, {type::Void});
  Function& function = module.functions.emplace_back();
  function.definition = module.create(Op::Function, type::Void,
                                      OperandList{Literal(SpvFunctionControlMaskNone), signature});
  return function;
}

void declareEntryPoint(Module& module, const Function& function, gcn::Stage stage) {
  constexpr SpvExecutionModel models[] = {SpvExecutionModelGLCompute,
                                          SpvExecutionModelVertex,
                                          SpvExecutionModelFragment,
                                          SpvExecutionModelGeometry,
                                          SpvExecutionModelTessellationControl,
                                          SpvExecutionModelTessellationEvaluation};
  const bool followsAddresses =
      std::ranges::any_of(module.section(Section::Capabilities), [&](Id id) {
        return module.literal(id, 0) == SpvCapabilityPhysicalStorageBufferAddresses;
      });
  module.declare(Section::Capabilities, Op::Capability, Id::None, {Literal(SpvCapabilityShader)});
  module.declare(Section::MemoryModel, Op::MemoryModel, Id::None,
                 {Literal(followsAddresses ? SpvAddressingModelPhysicalStorageBuffer64
                                           : SpvAddressingModelLogical),
                  Literal(SpvMemoryModelGLSL450)});
  Vec<Id> operands{Id{models[indexOf(stage)]}, function.definition, module.text("main")};
  std::ranges::copy_if(module.section(Section::Globals), std::back_inserter(operands), [&](Id id) {
    return module[id].op == Op::Variable && (module.literal(id, 0) == SpvStorageClassInput ||
                                             module.literal(id, 0) == SpvStorageClassOutput);
  });
  module.declare(Section::EntryPoints, Op::EntryPoint, Id::None, Operands{operands, 1});
}

} // namespace gcnspv::lower
