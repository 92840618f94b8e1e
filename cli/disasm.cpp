#include "cli/disasm.hpp"

#include "cli/files.hpp"
#include "cli/shader_source.hpp"
#include "emulator-hooks/cases/case_file.hpp"
#include "gcn/disassembler.hpp"
#include "gcn/reachable_code.hpp"
#include "gcn/shader_file.hpp"

namespace gcnspv::cli {
namespace {

std::string listBareCode(const std::string& bytes) {
  if (bytes.size() % 4 != 0) {
    fail(ErrorCode::BadInput, "code is made of 4-byte words, but the file has {} bytes",
         bytes.size());
  }
  std::vector<u32> words(bytes.size() / 4);
  bytes.copy(reinterpret_cast<char*>(words.data()), bytes.size());
  return gcn::disassembleCode(words);
}

std::string listCase(const Case& testCase) {
  std::string text;
  for (const gcn::Stage stage : testCase.stages()) {
    const u64 entry = testCase.registers.program(stage).codeAddress();
    text += fmt::format("; the program at {:#x}\n", entry);
    text += gcn::disassembleCode(orThrow(gcn::readReachableCode(testCase.memory, entry)));
  }
  return text;
}

std::string listing(const DisasmOptions& options) {
  const std::string bytes = readFile(options.path);
  if (options.raw) {
    return listBareCode(bytes);
  }
  if (namesCase(options.path)) {
    return listCase(orThrow(parseCase(bytes)));
  }
  const gcn::ShaderFile file = orThrow(gcn::readShaderFile(std::as_bytes(std::span(bytes))));
  return gcn::disassembleCode(file.code());
}

} // namespace

ExitStatus disasmCommand(const DisasmOptions& options) {
  return attempt(options.path, [&] { fmt::print("{}", listing(options)); });
}

} // namespace gcnspv::cli
