#include "cli/convert/glsl_module.hpp"

namespace gcnspv::cli {

using namespace ir;

namespace {

/// The variables that some load or store treats as volatile, and any other pointers that one does.
std::set<Id> volatileBases(const GlslModule& glsl) {
  const Module& module = glsl.module;
  std::set<Id> bases;
  for (const Block& block : module.functions[0].blocks) {
    for (const Id id : block.body) {
      const Op op = module[id].op;
      const u32 access = op == Op::Load ? 1 : 2;
      if ((op == Op::Load || op == Op::Store) && module[id].operandCount > access &&
          (module.literal(id, access) & SpvMemoryAccessVolatileMask) != 0) {
        bases.insert(glsl.baseOf(module.operand(id, 0)));
      }
    }
  }
  return bases;
}

/// Buffers share their type, but a block's name must be unique. Returns the copy.
Id giveOwnBlock(Module& module, Id variable) {
  const Id shared = module.operand(module[variable].type, 1);
  const Id block = module.clone(shared, BlockId::Interned);
  const Id pointer =
      module.intern(Op::TypePointer, Id::None, {Literal(module.literal(variable, 0)), block});
  module[variable].type = pointer;
  Vec<Id>& annotations = module.section(Section::Annotations);
  for (const Id id : Vec<Id>(annotations)) {
    if (module.operand(id, 0) == shared) {
      module.operands(annotations.emplace_back(module.clone(id, BlockId::None)))[0] = block;
    }
  }
  return block;
}

bool holdsWideImages(const Module& module, Id type) {
  const Op op = module[type].op;
  return op == Op::TypeArray || op == Op::TypeRuntimeArray
             ? holdsWideImages(module, module.operand(type, 0))
             : op == Op::TypeImage && module.operand(type, 0) == type::U64;
}

std::string variableName(const GlslModule& glsl, Id variable, const InterfaceNames& names) {
  const u32 storage = glsl.module.literal(variable, 0);
  if (const auto binding = glsl.decoration(variable, SpvDecorationBinding)) {
    const u32 set = glsl.decoration(variable, SpvDecorationDescriptorSet).value_or(0);
    const auto found = names.resources.find({set, *binding});
    return found != names.resources.end() ? found->second.name : fmt::format("binding{}", *binding);
  }
  if (const auto location = glsl.decoration(variable, SpvDecorationLocation)) {
    const bool isInput = storage == SpvStorageClassInput;
    const auto& known = isInput ? names.inputs : names.outputs;
    // The second source of a blend is the guest's next target.
    const auto found =
        known.find(*location + glsl.decoration(variable, SpvDecorationIndex).value_or(0));
    const std::string name = found != known.end()
                                 ? found->second
                                 : fmt::format("{}{}", isInput ? "in" : "out", *location);
    const auto component = glsl.decoration(variable, SpvDecorationComponent);
    return component ? name + '_' + "xyzw"[*component] : name;
  }
  return storage == SpvStorageClassPushConstant ? names.parameters.name
         : storage == SpvStorageClassWorkgroup  ? "lds"
                                                : "state";
}

} // namespace

void nameInterface(GlslModule& glsl, const InterfaceNames& names) {
  Module& module = glsl.module;
  const std::set<Id> areVolatile = volatileBases(glsl);
  glsl.hasVolatilePointers =
      std::ranges::any_of(areVolatile, [&](Id base) { return module[base].op != Op::Variable; });
  for (const Id id : Vec<Id>(module.section(Section::Globals))) {
    const Op op = module[id].op;
    if (op == Op::Variable && !glsl.decoration(id, SpvDecorationBuiltIn)) {
      const std::string name = glsl.name(id, variableName(glsl, id, names));
      if (holdsWideImages(module, module.operand(module[id].type, 1))) {
        glsl.wideImages.insert(name);
      } else if (glsl.decoration(module.operand(module[id].type, 1), SpvDecorationBlock)) {
        const Id block = giveOwnBlock(module, id);
        const std::string blockName = glsl.name(block, name + "_block");
        glsl.nameMember(block, 0, "data");
        if (areVolatile.contains(id)) {
          glsl.volatileBlocks.insert(blockName);
        }
      }
    } else if (op == Op::Undef) {
      glsl.name(id, "undefined");
    } else if (op == Op::ConstantComposite && module[module[id].type].op == Op::TypeArray) {
      glsl.name(id, "table");
    } else if (op == Op::TypeStruct && module[id].operandCount == 2) {
      glsl.name(id, "Product");
      glsl.nameMember(id, 0, "low");
      glsl.nameMember(id, 1, "high");
    }
  }
}

} // namespace gcnspv::cli
