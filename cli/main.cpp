#include <CLI/CLI.hpp>

int main(int argc, char** argv) {
  CLI::App app("Recompiles PS4 shaders to SPIR-V and runs them on Vulkan.", "gcnspv");
  app.set_version_flag("--version", GCNSPV_VERSION);
  CLI11_PARSE(app, argc, argv);
  return 0;
}
