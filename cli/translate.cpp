#include "cli/translate.hpp"

#include "cli/files.hpp"
#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/translate.hpp"

#include <algorithm>

namespace gcnspv::cli {

ExitStatus translateCommand(const TranslateOptions& options) {
  constexpr std::array extensions = {"comp", "vert", "frag"};
  ExitStatus status = ExitStatus::Success;
  for (const Input& input : findInputs(options.paths, {&caseFileSuffix, 1})) {
    status = std::max(status, attempt(input.path, [&] {
                        const Case testCase = orThrow(parseCase(input.read()));
                        for (const gcn::Stage stage : testCase.stages()) {
                          const Translation translation = orThrow(
                              translate(testCase.shader(stage),
                                        {.device = {.subgroupSize = options.subgroupSize}}));
                          writeFile(fmt::format("{}/{}.{}.spv", options.outputFolder, input.name,
                                                extensions[indexOf(stage)]),
                                    translation.spirv);
                        }
                      }));
  }
  return status;
}

} // namespace gcnspv::cli
