#include "cli/convert/glsl_module.hpp"

#include "spv/reader.hpp"

namespace gcnspv::cli {

using namespace ir;

namespace {

void moveLinesToOrigins(Module& module, Block& block) {
  u32 origin = 0;
  std::erase_if(block.body, [&](Id id) {
    const Op op = module[id].op;
    if (op == Op::Line) {
      origin = module.addOrigin(join64(module.literal(id, 1), module.literal(id, 2)));
    } else if (op == Op::NoLine) {
      origin = 0;
    }
    module[id].origin = origin;
    return op == Op::Line || op == Op::NoLine;
  });
  module[block.terminator].origin = origin;
  for (const Id phi : block.phis) {
    module[phi].origin = 0;
  }
}

} // namespace

GlslModule::GlslModule(std::span<const u32> spirv) : module(orThrow(spv::read(spirv))) {
  for (Block& block : module.functions[0].blocks) {
    moveLinesToOrigins(module, block);
  }
  for (const Id id : module.section(Section::Annotations)) {
    if (module[id].op == Op::Decorate) {
      decorations_[{module.operand(id, 0), module.literal(id, 1)}] =
          module[id].operandCount > 2 ? module.literal(id, 2) : 0;
    }
  }
}

std::optional<u32> GlslModule::decoration(Id target, SpvDecoration which) const {
  const auto found = decorations_.find({target, which});
  return found != decorations_.end() ? std::optional(found->second) : std::nullopt;
}

Id GlslModule::baseOf(Id pointer) const {
  while (module[pointer].op == Op::AccessChain || module[pointer].op == Op::InBoundsAccessChain) {
    pointer = module.operand(pointer, 0);
  }
  return pointer;
}

const std::string& GlslModule::name(Id id, const std::string& wanted) {
  std::string unique = wanted;
  for (u32& takers = takers_[wanted]; takers++ != 0;) {
    unique = fmt::format("{}_{}", wanted, takers);
    if (takers_.emplace(unique, 1).second) {
      break;
    }
  }
  module.declare(Section::Debug, Op::Name, Id::None, {id, module.text(unique)});
  return names[id] = unique;
}

void GlslModule::nameMember(Id type, u32 member, std::string_view name) {
  module.declare(Section::Debug, Op::MemberName, Id::None,
                 {type, Literal(member), module.text(name)});
}

Id GlslModule::append(Vec<Id>& body, Id beside, Op op, Id type, const OperandList& operands) {
  return body.emplace_back(
      module.create(op, type, operands, module[beside].block, module[beside].origin));
}

void GlslModule::redefine(Id id, Op op, const OperandList& operands) {
  module[id].op = op;
  module.setOperands(id, operands);
}

} // namespace gcnspv::cli
