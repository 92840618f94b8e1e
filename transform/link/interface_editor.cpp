#include "transform/link/interface_editor.hpp"

#include "ir/error.hpp"

namespace gcnspv {
namespace {

using namespace ir;

/// A host's replacement may have any shape.
Id onlyEntryPoint(const Module& module) {
  if (module.section(Section::EntryPoints).size() != 1) {
    fail(ErrorCode::BadInput, "the module must have one entry point");
  }
  return module.section(Section::EntryPoints)[0];
}

Function& functionOf(Module& module, Id entryPoint) {
  const auto found =
      std::ranges::find(module.functions, module.operand(entryPoint, 1), &Function::definition);
  if (found == module.functions.end()) {
    fail(ErrorCode::BadInput, "the module's entry point is no function");
  }
  return *found;
}

bool isAccessChain(Op op) {
  return op == Op::AccessChain || op == Op::InBoundsAccessChain;
}

bool interpolatesInput(Op op) {
  return op == Op::GlslInterpolateAtCentroid || op == Op::GlslInterpolateAtSample ||
         op == Op::GlslInterpolateAtOffset;
}

Id baseOf(const Module& module, Id pointer) {
  return isAccessChain(module[pointer].op) ? baseOf(module, module.operand(pointer, 0)) : pointer;
}

} // namespace

InterfaceEditor::InterfaceEditor(Module& module, gcn::Stage stage)
    : module_(module), stage_(stage), entryPoint_(onlyEntryPoint(module)),
      builder_(module, functionOf(module, entryPoint_)), interface_(builder_, stage) {}

Id InterfaceEditor::decorationOf(Id variable, SpvDecoration decoration) const {
  for (const Id id : module_.section(Section::Annotations)) {
    if (module_[id].op == Op::Decorate && module_.operand(id, 0) == variable &&
        module_.literal(id, 1) == decoration) {
      return id;
    }
  }
  return Id::None;
}

Vec<InterfaceEditor::Variable> InterfaceEditor::variables(SpvStorageClass storage) const {
  Vec<Variable> found;
  for (const Id id : module_.section(Section::Globals)) {
    if (module_[id].op != Op::Variable || module_.literal(id, 0) != storage) {
      continue;
    }
    if (const Id location = decorationOf(id, SpvDecorationLocation); location != Id::None) {
      const Id index = decorationOf(id, SpvDecorationIndex);
      found.push_back(
          {id, module_.literal(location, 2), index != Id::None ? module_.literal(index, 2) : 0});
    }
  }
  return found;
}

void InterfaceEditor::relocate(Id variable, u32 location) {
  module_.operands(decorationOf(variable, SpvDecorationLocation))[2] = Id{location};
}

void InterfaceEditor::editEntryPoint(const std::function<void(Vec<Id>&)>& edit) {
  const std::span<const Id> listed = module_.operands(entryPoint_);
  Vec<Id> operands(listed.begin(), listed.end());
  edit(operands);
  module_.setOperands(entryPoint_, Operands{operands, 1});
}

void InterfaceEditor::makePrivate(Id variable) {
  const auto retype = [&](Id pointer) {
    const Id type = interface_.pointerTo(SpvStorageClassPrivate, typeIn(pointer));
    module_[pointer].type = type;
  };
  const Id zeros = module_.intern(Op::ConstantNull, typeIn(variable), {});
  module_.setOperands(variable, OperandList{Literal(SpvStorageClassPrivate), zeros});
  retype(variable);
  for (const Function& function : module_.functions) {
    for (const Block& block : function.blocks) {
      for (const Id id : block.body) {
        if (isAccessChain(module_[id].op) && baseOf(module_, id) == variable) {
          retype(id);
        } else if (interpolatesInput(module_[id].op) &&
                   baseOf(module_, module_.operand(id, 0)) == variable) {
          module_[id].op = Op::Load;
          module_.setOperands(id, OperandList{module_.operand(id, 0)});
        }
      }
    }
  }
  std::erase_if(module_.section(Section::Annotations), [&](Id id) {
    return module_[id].op == Op::Decorate && module_.operand(id, 0) == variable;
  });
  // From SPIR-V 1.4 on, an entry point lists all its variables.
  if (module_.spirvVersion < 0x00010400) {
    editEntryPoint([&](Vec<Id>& operands) {
      operands.erase(std::remove(operands.begin() + 1, operands.end(), variable), operands.end());
    });
  }
}

Id InterfaceEditor::addOutput(Id type, u32 location, std::optional<u32> index) {
  const Id output =
      interface_.variable(SpvStorageClassOutput, type, SpvDecorationLocation, location);
  if (index) {
    interface_.decorate(output, SpvDecorationIndex, index);
  }
  editEntryPoint([&](Vec<Id>& operands) { operands.push_back(output); });
  return output;
}

Id InterfaceEditor::addFlatInput(SpvBuiltIn which, SpvCapability capability) {
  interface_.require(capability);
  const Id input =
      interface_.variable(SpvStorageClassInput, type::U32, SpvDecorationBuiltIn, which);
  interface_.decorate(input, SpvDecorationFlat);
  editEntryPoint([&](Vec<Id>& operands) { operands.push_back(input); });
  return input;
}

void InterfaceEditor::replaceChannel(Id input, u32 channel,
                                     const std::function<Value(Builder&)>& make) {
  const Id vector = module_.vectorType(type::F32, 4);
  for (Function& function : module_.functions) {
    Builder builder(module_, function);
    for (const BlockId block : function.layout) {
      builder.setBlock(block);
      for (const Id id : std::exchange(function[block].body, {})) {
        const Op op = module_[id].op;
        if ((op == Op::Load || interpolatesInput(op)) &&
            baseOf(module_, module_.operand(id, 0)) == input) {
          if (module_[id].type != vector) {
            fail(ErrorCode::BadInput, "the module must read this input as four floats at once");
          }
          const Value read = builder.emit(
              op, vector, OperandList(module_.operandsAndLiterals(id), std::identity()));
          const Value replacement = make(builder);
          module_[id].op = Op::CompositeInsert;
          module_.setOperands(id, OperandList{replacement, read, Literal(channel)});
        }
        function[block].body.push_back(id);
      }
    }
  }
}

void InterfaceEditor::addEpilogue(const Epilogue& epilogue) {
  for (Function& function : module_.functions) {
    for (const BlockId block : function.layout) {
      const auto build = [&] {
        Builder builder(module_, function);
        builder.setBlock(block);
        lower::Interface interface(builder, stage_);
        epilogue(builder, interface);
      };
      for (const Id id : std::exchange(function[block].body, {})) {
        if (module_[id].op == Op::EmitVertex || module_[id].op == Op::EmitStreamVertex) {
          build();
        }
        function[block].body.push_back(id);
      }
      if (stage_ != gcn::Stage::Geometry && &function == &builder_.function &&
          module_[function[block].terminator].op == Op::Return) {
        build();
      }
    }
  }
}

} // namespace gcnspv
