#pragma once

#include "gcn/dumps/shader_file.hpp"

#include <map>

namespace gcnspv::gcn {

/// Up to four words of a constant buffer.
struct DeclaredConstant {
  std::string name;
  u32 components = 0;
};

/// What the program's source called things. A name is any bytes but zero, and is never empty.
struct DeclaredNames {
  /// By the kind of usage slot that holds the descriptor, and the API slot.
  std::map<std::pair<UsageKind, u32>, std::string> resources;
  /// By the constant buffer's API slot, and then the offset in bytes.
  std::map<u32, std::map<u32, DeclaredConstant>> constants;
  std::map<u32, std::string> vertexInputs; ///< By semantic.
  std::map<u32, std::string> varyings;     ///< By Varying::index.
};

/// From the file's reflection data. There are none if that is missing or cut off.
DeclaredNames declaredNames(const ShaderFile& file);

} // namespace gcnspv::gcn
