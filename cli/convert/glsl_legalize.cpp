#include "cli/convert/glsl_module.hpp"

#include "spv/newer_extensions.hpp"

namespace gcnspv::cli {

using namespace ir;

namespace {

/// Builds what goes in front of one instruction after another, and redefines that.
class GlslLegalizer {
public:
  explicit GlslLegalizer(GlslModule& glsl) : glsl_(glsl), module_(glsl.module) {}

  void run() {
    // New functions move the first.
    for (const BlockId block : Vec<BlockId>(module_.functions[0].layout)) {
      for (const Id id : Vec<Id>(module_.functions[0][block].body)) {
        current_ = id;
        legalize();
        body_.push_back(id);
      }
      module_.functions[0][block].body = std::exchange(body_, {});
    }
  }

private:
  Id emit(Op op, Id type, const OperandList& operands) {
    return glsl_.append(body_, current_, op, type, operands);
  }
  Id operand(u32 index) const { return module_.operand(current_, index); }
  Id resultType() const { return module_[current_].type; }

  void legalize() {
    switch (module_[current_].op) {
    case Op::SMulExtended:
      return signOperands();
    case Op::Bitcast:
      return packDouble();
    case Op::FOrdNotEqual:
    case Op::FUnordEqual:
      return compareByOrder();
    case Op::GlslNMin:
      return outline("nmin");
    case Op::GlslNMax:
      return outline("nmax");
    case Op::GlslNClamp:
      return outline("nclamp");
    case Op::GlslInterpolateAtSample:
      return glsl_.redefine(current_, Op::GlslInterpolateAtSample,
                            {operand(0), emit(Op::Bitcast, type::I32, {operand(1)})});
    default:
      if (isAtomic(module_[current_].op) && module_[operand(0)].op == Op::ConvertUToPtr) {
        pointIntoBlock();
      }
    }
  }

  /// imulExtended takes only signed integers.
  void signOperands() {
    if (signedProduct_ == Id::None) {
      signedProduct_ =
          module_.declare(Section::Globals, Op::TypeStruct, Id::None, {type::I32, type::I32});
    }
    const Id a = emit(Op::Bitcast, type::I32, {operand(0)});
    const Id b = emit(Op::Bitcast, type::I32, {operand(1)});
    const Id product = emit(Op::SMulExtended, signedProduct_, {a, b});
    const auto half = [&](u32 index) {
      return emit(Op::Bitcast, type::U32,
                  {emit(Op::CompositeExtract, type::I32, {product, Literal(index)})});
    };
    glsl_.redefine(current_, Op::CompositeConstruct, {half(0), half(1)});
  }

  /// GLSL joins and splits 64 bits only as a uvec2, and has its own functions for a double.
  void packDouble() {
    const Id words = module_.vectorType(type::U32, 2);
    const Id from = module_[operand(0)].type;
    const Id to = resultType();
    if (widthOf(to) == 64 && module_[from].op == Op::TypeVector) {
      const Id source = from == words ? operand(0) : emit(Op::Bitcast, words, {operand(0)});
      glsl_.redefine(current_, to == type::F64 ? Op::GlslPackDouble2x32 : Op::Bitcast, {source});
    } else if (widthOf(from) == 64 && module_[to].op == Op::TypeVector) {
      const Op split = from == type::F64 ? Op::GlslUnpackDouble2x32 : Op::Bitcast;
      glsl_.redefine(current_, to == words ? split : Op::Bitcast,
                     {to == words ? operand(0) : emit(split, words, {operand(0)})});
    }
  }

  /// An atomic needs a member of a block, where SPIRV-Cross would hand it the block.
  void pointIntoBlock() {
    const Id pointer = module_[operand(0)].type;
    const Id value = module_.operand(pointer, 1);
    Id& block = atomicBlocks_[value];
    if (block == Id::None) {
      block = module_.declare(Section::Globals, Op::TypeStruct, Id::None, {value});
      module_.declare(Section::Annotations, Op::Decorate, Id::None,
                      {block, Literal(SpvDecorationBlock)});
      module_.declare(Section::Annotations, Op::MemberDecorate, Id::None,
                      {block, Literal(0), Literal(SpvDecorationOffset), Literal(0)});
      glsl_.name(block, fmt::format("Atomic{}", widthOf(value)));
      glsl_.nameMember(block, 0, "value");
    }
    const Id whole = emit(
        Op::ConvertUToPtr,
        module_.intern(Op::TypePointer, Id::None, {Literal(module_.literal(pointer, 0)), block}),
        {module_.operand(operand(0), 0)});
    const Id member = emit(Op::AccessChain, pointer, {whole, module_.constant(type::U32, 0)});
    module_.operands(current_)[0] = member;
  }

  /// GLSL's != holds for a NaN, and SPIRV-Cross would use it for these too.
  void compareByOrder() {
    const OperandList sides{operand(0), operand(1)};
    const OperandList either{emit(Op::FOrdLessThan, resultType(), sides),
                             emit(Op::FOrdGreaterThan, resultType(), sides)};
    if (module_[current_].op == Op::FOrdNotEqual) {
      glsl_.redefine(current_, Op::LogicalOr, either);
    } else {
      glsl_.redefine(current_, Op::LogicalNot, {emit(Op::LogicalOr, resultType(), either)});
    }
  }

  /// SPIRV-Cross spells these out at length. In a function it does so once.
  void outline(const std::string& name) {
    const Instruction instruction = module_[current_];
    Id& function = outlined_[{instruction.op, instruction.type}];
    if (function == Id::None) {
      function = addFunction(instruction);
      glsl_.name(function, instruction.type == type::F64 ? name + "_f64" : name);
    }
    OperandList call{function};
    for (const Id argument : module_.operands(current_)) {
      call.add(argument);
    }
    glsl_.redefine(current_, Op::FunctionCall, call);
  }

  /// All its operands have the type of its result.
  Id addFunction(const Instruction& like) {
    Function& function = module_.functions.emplace_back();
    OperandList signature{like.type};
    OperandList parameters;
    for (u32 i = 0; i < like.operandCount; ++i) {
      const Id parameter = module_.create(Op::FunctionParameter, like.type, Operands{});
      module_.declare(Section::Debug, Op::Name, Id::None,
                      {parameter, module_.text(std::string(1, "xyz"[i]))});
      parameters.add(function.parameters.emplace_back(parameter));
      signature.add(like.type);
    }
    function.definition =
        module_.create(Op::Function, like.type,
                       OperandList{Literal(SpvFunctionControlMaskNone),
                                   module_.intern(Op::TypeFunction, Id::None, signature)});
    const BlockId entry = function.layout.emplace_back(function.addBlock());
    const Id result = module_.create(like.op, like.type, parameters, entry, 0);
    function[entry].body = {result};
    function[entry].terminator = module_.create(Op::ReturnValue, Id::None, {result}, entry, 0);
    return function.definition;
  }

  GlslModule& glsl_;
  Module& module_;
  Vec<Id> body_;
  Id current_ = Id::None;
  Id signedProduct_ = Id::None;
  std::map<Id, Id> atomicBlocks_; ///< By the type of the value.
  std::map<std::pair<Op, Id>, Id> outlined_;
};

struct FloatControl {
  u32 mode;
  u32 capability;
  std::string_view name;
};

constexpr FloatControl floatControls[] = {
    {SpvExecutionModeDenormPreserve, SpvCapabilityDenormPreserve, "DenormPreserve"},
    {SpvExecutionModeDenormFlushToZero, SpvCapabilityDenormFlushToZero, "DenormFlushToZero"},
    {SpvExecutionModeSignedZeroInfNanPreserve, SpvCapabilitySignedZeroInfNanPreserve,
     "SignedZeroInfNanPreserve"},
    {SpvExecutionModeRoundingModeRTE, SpvCapabilityRoundingModeRTE, "RoundingModeRTE"}};

/// GLSL has no words for these, and SPIRV-Cross drops them.
void declareExecutionModes(GlslModule& glsl) {
  Module& module = glsl.module;
  std::set<std::pair<u32, u32>> widths; // With their modes.
  std::erase_if(module.section(Section::ExecutionModes), [&](Id id) {
    const u32 mode = module.literal(id, 1);
    if (mode == spv::modeMaximallyReconverges) {
      glsl.declarations.push_back(
          fmt::format("spirv_execution_mode(extensions = [\"{}\"], {}); // MaximallyReconverges",
                      spv::maximalReconvergenceExtension, mode));
    } else if (mode == spv::modeFpFastMathDefault) {
      // It names a type, which GLSL cannot. These two together do its work.
      module.roundsEveryOperation = true;
      widths.emplace(SpvExecutionModeSignedZeroInfNanPreserve, widthOf(module.operand(id, 2)));
    } else if (std::ranges::count(floatControls, mode, &FloatControl::mode) != 0) {
      widths.emplace(mode, module.literal(id, 2));
    }
    return mode == spv::modeMaximallyReconverges || mode == spv::modeFpFastMathDefault;
  });
  for (const auto& [mode, capability, name] : floatControls) {
    // glslang keeps one width for each mode, so singles go first.
    if (const auto found = widths.lower_bound({mode, 0});
        found != widths.end() && found->first == mode) {
      glsl.declarations.push_back(
          fmt::format("spirv_execution_mode(extensions = [\"SPV_KHR_float_controls\"], "
                      "capabilities = [{}], {}, {}); // {}",
                      capability, mode, found->second, name));
    }
  }
}

/// A hull shader may call barrier() only outside flow control. SPIR-V's own has no such rule.
void declareHullBarrier(GlslModule& glsl) {
  const Module& module = glsl.module;
  if (module.literal(module.section(Section::EntryPoints)[0], 0) !=
      SpvExecutionModelTessellationControl) {
    return;
  }
  // One call stands for all, and for the memory barriers beside them, which SPIRV-Cross drops.
  u32 scope = SpvScopeInvocation;
  u32 semantics = 0;
  bool isNested = false;
  for (const Block& block : module.functions[0].blocks) {
    for (const Id id : block.body) {
      if (module[id].op == Op::ControlBarrier || module[id].op == Op::MemoryBarrier) {
        const std::span<const Id> memory = module.operands(id).last(2);
        scope = std::min(scope, module.literal(memory[0], 0));
        semantics |= module.literal(memory[1], 0);
        isNested |= module[id].block != BlockId::Entry;
      }
    }
  }
  if (isNested || semantics != 0) {
    glsl.declarations.push_back(fmt::format("spirv_instruction(id = {}) void control_barrier(uint "
                                            "execution, uint memory, uint semantics);",
                                            opcodeOf(Op::ControlBarrier)));
    glsl.barrier =
        fmt::format("control_barrier({}u, {}u, {}u);", u32{SpvScopeWorkgroup}, scope, semantics);
  }
}

/// glslang ignores the stride that SPIRV-Cross gives with each variable.
void declareStreamOutStrides(GlslModule& glsl) {
  std::map<u32, u32> strides;
  for (const Id id : glsl.module.section(Section::Globals)) {
    if (const auto stride = glsl.decoration(id, SpvDecorationXfbStride)) {
      strides[glsl.decoration(id, SpvDecorationXfbBuffer).value_or(0)] = *stride;
    }
  }
  for (const auto& [buffer, stride] : strides) {
    glsl.declarations.push_back(
        fmt::format("layout(xfb_buffer = {}, xfb_stride = {}) out;", buffer, stride));
  }
}

void requireForgottenExtensions(GlslModule& glsl) {
  for (const Id id : glsl.module.section(Section::Capabilities)) {
    if (glsl.module.literal(id, 0) == SpvCapabilityInt64Atomics) {
      glsl.extensions.emplace_back("GL_EXT_shader_atomic_int64");
    } else if (glsl.module.literal(id, 0) == SpvCapabilityInt64ImageEXT) {
      glsl.extensions.emplace_back("GL_EXT_shader_image_int64");
    }
  }
}

} // namespace

void legalizeForGlsl(GlslModule& glsl) {
  GlslLegalizer(glsl).run();
  declareExecutionModes(glsl);
  declareHullBarrier(glsl);
  if (!glsl.declarations.empty()) {
    glsl.extensions.emplace_back("GL_EXT_spirv_intrinsics");
  }
  declareStreamOutStrides(glsl);
  requireForgottenExtensions(glsl);
}

} // namespace gcnspv::cli
