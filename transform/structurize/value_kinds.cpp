#include "transform/structurize/value_kinds.hpp"

#include <spirv/unified1/spirv.h>

namespace gcnspv::structurizer {
namespace {

using namespace ir;

Id componentOf(const Module& module, Id type) {
  for (const Op op : {Op::TypeMatrix, Op::TypeVector}) {
    type = module[type].op == op ? module.operand(type, 0) : type;
  }
  return type;
}

bool isStorageOnly(const Module& module, Id scalar) {
  const Op op = module[scalar].op;
  if ((op != Op::TypeInt && op != Op::TypeFloat) || module.literal(scalar, 0) >= 32) {
    return false;
  }
  const SpvCapability integers =
      module.literal(scalar, 0) == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16;
  const SpvCapability needed = op == Op::TypeFloat ? SpvCapabilityFloat16 : integers;
  return std::ranges::none_of(module.section(Section::Capabilities),
                              [&](Id id) { return module.literal(id, 0) == needed; });
}

} // namespace

Id elementOf(const Module& module, Id type) {
  // Only in a malformed module does an array come before its element.
  while (module[type].op == Op::TypeArray && module.operand(type, 0) < type) {
    type = module.operand(type, 0);
  }
  return type;
}

bool isPhysicalPointer(const Module& module, Id type) {
  return module[type].op == Op::TypePointer &&
         module.literal(type, 0) == SpvStorageClassPhysicalStorageBuffer;
}

Carriage carriageOf(const Module& module, Id value) {
  const Id type = elementOf(module, module[value].type);
  const Op op = module[value].op;
  switch (module[type].op) {
  case Op::TypePointer:
    // These make variable pointers, which a phi may carry.
    return isPhysicalPointer(module, type) || op == Op::Phi || op == Op::Load ||
                   op == Op::FunctionCall || op == Op::Variable
               ? Carriage::Plain
               : Carriage::Recomputed;
  case Op::TypeImage:
  case Op::TypeSampler:
  case Op::TypeSampledImage:
  case Op::TypeAccelerationStructureNV:
    return op == Op::Phi || op == Op::FunctionCall ? Carriage::Impossible : Carriage::Recomputed;
  default:
    break;
  }
  if (!isStorageOnly(module, componentOf(module, type))) {
    return Carriage::Plain;
  }
  // A conversion that names a rounding mode may only be stored.
  if (has(op, trait::Pure)) {
    return Carriage::Recomputed;
  }
  return module[type].op == Op::TypeMatrix ? Carriage::Impossible : Carriage::Widened;
}

Widening wideningOf(Module& module, Id type) {
  const Id scalar = componentOf(module, type);
  const u32 count = module[type].op == Op::TypeVector ? module.literal(type, 1) : 1;
  if (module[scalar].op == Op::TypeFloat) {
    return {module.vectorType(type::F32, count), Op::FConvert};
  }
  const bool isSigned = module.literal(scalar, 1) != 0;
  return {module.vectorType(isSigned ? type::I32 : type::U32, count),
          isSigned ? Op::SConvert : Op::UConvert};
}

} // namespace gcnspv::structurizer
