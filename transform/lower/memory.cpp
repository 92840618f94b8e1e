#include "transform/lower/memory.hpp"

namespace gcnspv::lower {

void Memory::begin() {}

ir::Value Memory::lower(ir::Id /*instruction*/) {
  context_.unsupported("this instruction is not supported");
}

void Memory::finish() {}

} // namespace gcnspv::lower
