#pragma once

#include "cli/results.hpp"
#include "cli/target.hpp"
#include "gcn/dumps/shader_file.hpp"
#include "gcn/interpreter/interpreter.hpp"

// What each subcommand takes, and the function that does it, in a file of the same name. Only
// `translate` and `structurize`, which other files build on, have headers of their own.
namespace gcnspv::cli {

enum class BackendKind : u8 { Vulkan, Interpreter };

/// By BackendKind.
inline constexpr std::array<std::string_view, 2> backendNames = {"vulkan", "interpreter"};

struct RunOptions {
  std::vector<std::string> paths;
  BackendKind backend = BackendKind::Vulkan;
  vulkan::DeviceOptions device;
  std::optional<WaveModel> waveModel;
  VertexFetch vertexFetch = VertexFetch::Pulled;
  std::string pngFolder;    ///< Empty for none.
  std::string outputFolder; ///< Empty for none.
  bool records = false;
  std::vector<std::string> replacements;
  std::optional<gcn::Stage> replacedStage;
  ResultFiles files;
  bool showDevice = false;
  bool trace = false;
  u64 stepLimit = gcn::defaultStepLimit;
  u32 jobs = 0; ///< Zero for one on each core, up to a few.
};
ExitStatus runCommand(const RunOptions& options);
/// Throws if a stage cannot end. It would hang a GPU, and lavapipe would leave the loop in silence.
void requireAnEnd(const Case& testCase);

struct TraceOptions {
  std::string path;
  std::vector<u32> pixel;
  std::optional<u32> vertex;
  std::optional<u32> instance;
  std::vector<u32> thread;
  std::vector<u32> workgroup;
  std::vector<std::string> replacements;
  std::optional<gcn::Stage> replacedStage;
  BackendKind backend = BackendKind::Vulkan;
  vulkan::DeviceOptions device;
  std::optional<WaveModel> waveModel;
  VertexFetch vertexFetch = VertexFetch::Pulled;
  u64 stepLimit = gcn::defaultStepLimit;
  u32 mostSteps = 50'000;
  std::string output;   ///< Empty for a listing on standard output.
  std::string compared; ///< Empty for none.
  u32 ulps = 0;
};
ExitStatus traceCommand(const TraceOptions& options);

struct ConformOptions {
  std::vector<std::string> filters;
  vulkan::DeviceOptions device;
  std::optional<WaveModel> waveModel;
  ResultFiles files;
  std::string failureFolder; ///< Empty for none.
  bool list = false;
  u32 jobs = 0; ///< Zero for one on each core, up to a few.
};
ExitStatus conformCommand(const ConformOptions& options);

struct ProfileOptions {
  std::optional<u32> device;
  std::optional<Target> target; ///< In place of a device.
};
ExitStatus profileCommand(const ProfileOptions& options);

struct BenchOptions {
  std::vector<std::string> paths;
  u32 repeat = 10;
  bool neo = false;
  Target target;
};
ExitStatus benchCommand(const BenchOptions& options);

struct InfoOptions {
  std::string path;
  bool scans = false;
  Target target;
  gcn::FileHints hints;
};
ExitStatus infoCommand(const InfoOptions& options);

struct DisasmOptions {
  std::string path;
  bool raw = false;
  bool scans = false;
  bool neo = false;
};
ExitStatus disasmCommand(const DisasmOptions& options);

struct CfgOptions {
  std::string path;
  std::string output; ///< Empty for standard output.
  Target target;
  gcn::FileHints hints;
};
ExitStatus cfgCommand(const CfgOptions& options);

struct OptOptions {
  std::string path;
  std::string output;
  std::vector<std::string> passes;
  bool lists = false;
  Target target;
};
ExitStatus optCommand(const OptOptions& options);

struct CacheOptions {
  std::vector<std::string> files;
  std::string target; ///< Of a merge.
  std::optional<u32> device;
  u32 jobs = 0; ///< Zero for one on each core.
};
ExitStatus cacheInfoCommand(const CacheOptions& options);
ExitStatus cacheVerifyCommand(const CacheOptions& options);
ExitStatus cacheWarmCommand(const CacheOptions& options);
ExitStatus cacheMergeCommand(const CacheOptions& options);

} // namespace gcnspv::cli
