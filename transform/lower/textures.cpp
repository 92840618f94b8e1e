#include "transform/lower/textures.hpp"

namespace gcnspv::lower {

void Textures::begin() {}

ir::Value Textures::lower(ir::Id /*instruction*/) {
  context_.unsupported("this instruction is not supported");
}

void Textures::finish() {}

} // namespace gcnspv::lower
