// The graphics front end of an emulator, in small.
// renderer.cpp hands its work to the reference host.
#include "command_processor.hpp"
#include "recording.hpp"

#include <iostream>

namespace {

constexpr const char* usage = R"(usage: emulator RECORDING FOLDER [OPTION...]
Plays a recording, and keeps its frames and the cache file in the folder.
  --capture    also save the first draw there, as draw.case.json
  --stand-in   draw with generic shaders until the specialised ones are compiled
  --validate   turn on Vulkan's validation layer
)";

struct Options {
  bool capture;
  bool standIn;
  bool validate;
};

void play(const Recording& recording, const std::filesystem::path& folder, const Options& options) {
  std::filesystem::create_directories(folder);
  reference::Device device({.validationLayer = options.validate});
  GuestMemory memory(recording.memory);
  for (const auto& [address, words] : recording.data) {
    memory.write(address, words);
  }

  Renderer renderer(device, memory, folder / "shaders.cache",
                    options.standIn ? GCNSPV_VK_STAND_IN : GCNSPV_VK_WAIT);
  renderer.warmUp();
  if (options.capture) {
    renderer.captureNextDraw(folder / "draw.case.json");
  }
  Screen screen(memory, folder);
  CommandProcessor(memory, renderer, screen).run(recording.commands);
  std::cout << "frames: " << screen.frameCount() << '\n';
  renderer.finish();
  for (const std::string& message : device.takeMessages()) {
    std::cout << message << '\n';
  }
}

} // namespace

int main(int argc, char** argv) try {
  std::vector<std::string_view> arguments(argv + 1, argv + argc);
  const auto take = [&](std::string_view option) { return std::erase(arguments, option) != 0; };
  const Options options = {take("--capture"), take("--stand-in"), take("--validate")};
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
