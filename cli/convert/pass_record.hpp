#pragma once

#include "cli/ir_file.hpp"

namespace gcnspv::cli {

/// Keeps what the passes show of one stage after another.
class PassRecord final : public PassObserver {
public:
  struct Dump {
    std::size_t stage;
    u32 number; ///< From 1, within the stage.
    std::string pass;
    std::string text;
  };

  explicit PassRecord(bool keepsDumps) : keepsDumps_(keepsDumps) {}

  void after(std::string_view pass, const Compilation& compilation) override {
    if (pass == "lift") {
      stage_ = modules.size();
      passes_ = 0;
    }
    if (keepsDumps_) {
      dumps.push_back({stage_, ++passes_, std::string(pass), printIrFile(compilation)});
    }
    // Some shaders have passes after it.
    if (pass == "structurize") {
      modules.push_back(compilation.module);
    } else if (stage_ < modules.size()) {
      modules.back() = compilation.module;
    }
  }

  std::vector<ir::Module> modules; ///< Of each stage, as it is written.
  std::vector<Dump> dumps;

private:
  bool keepsDumps_;
  std::size_t stage_ = 0;
  u32 passes_ = 0;
};

} // namespace gcnspv::cli
