#pragma once

#include "emulator-hooks/translate.hpp"
#include "gcn/dumps/declared_names.hpp"

namespace gcnspv::cli {

/// What to call the things that a module shares with its host and with other stages. Each name is a
/// GLSL identifier and no reserved word, but two may be the same.
struct InterfaceNames {
  struct Resource {
    std::string name;
    std::map<u32, std::string> words; ///< Of a constant buffer, by offset in bytes.
    std::string descriptor;           ///< Where the guest has it; empty for gcnspv's own.
  };

  std::map<std::pair<u32, u32>, Resource> resources; ///< By set and binding.
  Resource parameters;
  std::vector<std::string> parameterValues;
  std::map<u32, std::string> inputs; ///< By location.
  std::map<u32, std::string> outputs;
};

/// From the file's reflection data, or else its usage slots, or else registers. A case has no file.
InterfaceNames interfaceNames(const Translation& stage, const gcn::Shader& shader,
                              const gcn::ShaderFile* file);

} // namespace gcnspv::cli
