#pragma once

#include "cli/console.hpp"
#include "cli/target.hpp"
#include "gcn/dumps/shader_file.hpp"
#include "transform/options.hpp"

#include <string>
#include <vector>

namespace gcnspv::cli {

struct TranslateOptions {
  std::vector<std::string> paths;
  std::vector<std::pair<std::string, std::string>> pairs; ///< A vertex and a pixel shader.
  std::string outputFolder;
  u32 jobs = 0; ///< Zero for one on each core.
  bool scans = false;
  bool forces = false;
  bool skipValidation = true;
  std::vector<std::string> reports;

  // What is written depends on these.
  Target target;
  std::optional<VertexFetch> vertexFetch;
  gcn::FileHints hints;
  bool emitsAssembly = false;
  bool emitsIr = false;
  bool emitsGlsl = false;
  bool addsDebugInfo = false;
  bool dumpsPasses = false;

  /// Throws for a form that is wrong usage.
  void emit(const std::string& form);

  TranslationOptions forTranslator() const {
    return {.device = target.profile(), .vertexFetch = vertexFetch.value_or(VertexFetch::Pulled)};
  }
  gcn::FileHints forFiles() const {
    gcn::FileHints all = hints;
    all.pullsVertices = vertexFetch == VertexFetch::Pulled;
    return all;
  }
};

ExitStatus translateCommand(const TranslateOptions& options);

} // namespace gcnspv::cli
