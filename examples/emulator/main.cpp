// The graphics front end of an emulator, in small.
// pm4/ reads the packets, and gpu/ hands their work to the reference host.
#include "look_ahead.hpp"
#include "pm4/command_processor.hpp"
#include "recording.hpp"
#include "screen.hpp"

#include <iostream>

namespace {

constexpr const char* usage = R"(usage: emulator RECORDING FOLDER [OPTION...]
Plays a recording, and keeps its frames and the cache file in the folder.
  --capture    also save the first draw there, as draw.case.json
  --prepare    read ahead, and have the shaders compiled before the first draw
  --stand-in   draw with generic shaders until the specialised ones are compiled
  --validate   turn on Vulkan's validation layer
)";

struct Options {
  bool capture;
  bool prepare;
  bool standIn;
  bool validate;
};

void play(const Recording& recording, const std::filesystem::path& folder, const Options& options) {
  std::filesystem::create_directories(folder);
  GpuWithScreen gpu({.cacheFile = folder / "shaders.cache",
                     .firstDrawCase = options.capture ? folder / "draw.case.json" : "",
                     .mode = options.standIn ? GCNSPV_VK_STAND_IN : GCNSPV_VK_WAIT,
                     .validate = options.validate},
                    folder);
  const auto bytes = std::make_shared<std::vector<std::byte>>(recording.memory.bytes);
  gpu.map(recording.memory, {bytes, bytes->data()});
  for (const auto& [address, words] : recording.data) {
    gpu.write(address, std::as_bytes(std::span(words)));
  }

  gcnspv::Cache& cache = gpu.cache();
  cache.warmUp();
  std::cout << "pipelines warmed up: " << cache.countPipelines() << '\n';
  if (options.prepare) {
    prepareShaders(gpu, recording.commands);
    std::cout << "pipelines prepared: " << cache.countPipelines() << '\n';
  }
  pm4::CommandProcessor(gpu).run(recording.commands);
  std::cout << "frames: " << gpu.frameCount() << '\n' << gpu.finish();
  for (const std::string& message : gpu.device().takeMessages()) {
    std::cout << message << '\n';
  }
}

} // namespace

int main(int argc, char** argv) try {
  std::vector<std::string_view> arguments(argv + 1, argv + argc);
  const auto take = [&](std::string_view option) { return std::erase(arguments, option) != 0; };
  const Options options = {take("--capture"), take("--prepare"), take("--stand-in"),
                           take("--validate")};
  if (arguments.size() != 2 || arguments[0].starts_with('-') || arguments[1].starts_with('-')) {
    std::cerr << usage;
    return 2;
  }
  play(readRecording(arguments[0]), arguments[1], options);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "emulator: " << error.what() << '\n';
  return 1;
}
