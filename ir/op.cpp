#include "ir/op.hpp"

namespace gcnspv::ir {

using namespace trait;

const OpInfo opInfos[] = {
#define GCNSPV_OP(name, opcode, traits) {opcode, traits},
#include "ir/spirv_ops.inc"

#include "ir/guest_ops.inc"
#undef GCNSPV_OP
};

std::string_view nameOf(Op op) {
  static constexpr std::string_view names[] = {
#define GCNSPV_OP(name, opcode, traits) #name,
#include "ir/spirv_ops.inc"

#include "ir/guest_ops.inc"
#undef GCNSPV_OP
  };
  return names[static_cast<u16>(op)];
}

} // namespace gcnspv::ir
