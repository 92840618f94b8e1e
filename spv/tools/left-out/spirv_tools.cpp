// Takes the place of this folder's parent in a build without GCNSPV_VALIDATOR.

#include "spv/tools/spirv_tools.hpp"

namespace gcnspv::spv {

bool hasValidator() {
  return false;
}

Result<void> validate(std::span<const u32>) {
  return Error{ErrorCode::Unsupported, "gcnspv was built without GCNSPV_VALIDATOR"};
}

} // namespace gcnspv::spv
