#include "transform/lower/stage_io.hpp"

namespace gcnspv::lower {

void StageIo::begin() {}

ir::Value StageIo::lower(ir::Id /*instruction*/) {
  context_.unsupported("this instruction is not supported");
}

void StageIo::finish() {}

} // namespace gcnspv::lower
