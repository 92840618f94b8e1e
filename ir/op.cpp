#include "ir/op.hpp"

namespace gcnspv::ir {

std::string_view nameOf(Op op) {
  static constexpr std::string_view names[] = {
#define GCNSPV_OP(name, opcode, traits) #name,
#include "ir/spirv_ops.inc"

#include "ir/guest_ops.inc"
#undef GCNSPV_OP
  };
  return names[static_cast<u16>(op)];
}

bool isTerminator(Op op) {
  switch (op) {
  case Op::Branch:
  case Op::BranchConditional:
  case Op::Switch:
  case Op::Return:
  case Op::ReturnValue:
  case Op::Kill:
  case Op::Unreachable:
  case Op::TerminateInvocation:
  case Op::IgnoreIntersectionKHR:
  case Op::TerminateRayKHR:
  case Op::EmitMeshTasksEXT:
    return true;
  default:
    return false;
  }
}

} // namespace gcnspv::ir
