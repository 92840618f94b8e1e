#pragma once

#include "cli/reflection_json.hpp"
#include "cli/shader_source.hpp"
#include "cli/translate.hpp"
#include "emulator-hooks/lookup/hash.hpp"

#include <functional>

namespace gcnspv::cli {

inline constexpr std::string_view reflectionSuffix = ".json";

/// The files for one input. None holds the input's name, so identical inputs can share them.
struct Outputs {
  struct File {
    std::string suffix;
    std::string contents;
  };

  std::vector<File> files;
  /// Up to the members that depend on what is in the folder already.
  std::string reflection;
  /// With this there is no reflection, and the files are only the passes that led up to it.
  std::optional<Error> error;
  /// Why a stage has no GLSL. All else is there.
  std::optional<Error> glslError;

  /// Makes the reflection, which ends with the members of `description`.
  void seal(Json description, const Hash& fingerprint, bool isValidated);
};

/// What an earlier run left there, if it is for this fingerprint, whole and unchanged.
std::optional<Outputs> loadOutputs(const std::string& stem, const Hash& fingerprint,
                                   bool mustBeValidated);

/// Whether a file is there, and writing it would lose anything.
bool holdsData(const std::string& path);

/// Returns the paths of the files that are not as an earlier run wrote them, and that `mayReplace`
/// keeps. Modules and reflection belong together, so if one of them is kept, nothing is written.
std::vector<std::string> writeOutputs(const std::string& stem, const Outputs& outputs,
                                      const std::function<bool(const std::string&)>& mayReplace);

/// Translates, validates, and makes each form that the options ask for.
Outputs makeOutputs(const ShaderSource& source, const Hash& fingerprint,
                    const TranslateOptions& options);

/// Of this program, and of the options that bear on what is written.
Hash fingerprintOf(const TranslateOptions& options);

/// Of those settings and all that translation can see of the source, however its file spells it.
Hash fingerprintOf(const ShaderSource& source, const Hash& settings, bool seesNames);

} // namespace gcnspv::cli
