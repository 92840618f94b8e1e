#pragma once

#include "cli/files.hpp"
#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/translate.hpp"
#include "gcn/shader_file.hpp"

#include <variant>

namespace gcnspv::cli {

/// The files in a folder that hold shaders.
inline constexpr std::array<std::string_view, 2> shaderSourceSuffixes = {caseFileSuffix, ".sb"};

inline bool namesCase(std::string_view path) {
  return path.ends_with(".json");
}

/// A case, if the file's name says so, or else a shader file.
class ShaderSource {
public:
  explicit ShaderSource(const Input& input);

  /// Each stage, in pipeline order and with the binding layout that `run` gives it. Throws.
  std::vector<Translation> translate(const TranslationOptions& options,
                                     PassObserver* observer = nullptr) const;

  /// Throws if a case lacks a descriptor that one of its translated stages needs.
  void requireDescriptors(std::span<const Translation> stages) const;

  /// The geometry shader that a case's draw needs between these stages; usually none.
  Vec<u32> generatedStage(std::span<const Translation> stages) const;

private:
  std::variant<Case, gcn::ShaderFile> content_;
};

/// Throws unless the module that gcnspv made is valid.
void requireValid(std::span<const u32> spirv);

} // namespace gcnspv::cli
