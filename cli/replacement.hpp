#pragma once

#include "emulator-hooks/cases/case.hpp"
#include "emulator-hooks/executor/device_options.hpp"
#include "gcn/listing/assembler.hpp"
#include "transform/options.hpp"

namespace gcnspv::cli {

/// Whether `run --replace` takes the file for GLSL or SPIR-V, and not for a listing.
bool namesModule(const std::string& path);

/// Parses `text`, and says so if the file is a shader in place of a case. Throws.
Case caseIn(const std::string& path, const std::string& text);

/// What `run --replace` puts in place of a case's shaders.
class Replacements {
public:
  /// Reads the files, and puts the listings' code into the case. `stage` is for a file that does
  /// not tell its own. Throws.
  Replacements(Case& testCase, std::span<const std::string> paths, std::optional<gcn::Stage> stage);

  bool hasModules() const { return !modules_.empty(); }
  /// Runs the case with them. The options' device is not used. Throws.
  RegionMemory runModules(const Case& testCase, const vulkan::DeviceOptions& device,
                          TranslationOptions options) const;

  /// Names the line of a listing, if the error's address is in its code.
  void locate(Error& error) const;

  struct Module {
    std::string path;
    gcn::Stage stage;
    std::vector<u32> spirv;
  };

private:
  std::vector<std::pair<std::string, gcn::AssembledProgram>> programs_;
  std::vector<Module> modules_;
};

} // namespace gcnspv::cli
