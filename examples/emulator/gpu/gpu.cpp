#include "gpu.hpp"

#include "../pm4/errors.hpp"
#include "capture.hpp"
#include "draw_state.hpp"
#include "tiling.hpp"

#include <iostream>
#include <utility>

namespace emulator {
namespace {

gcnspv::Cache openCache(const reference::Device& device, reference::GuestMemory& memory,
                        const GpuOptions& options) {
  auto translator = gcnspv::sized<gcnspv_translator_info>();
  translator.flags = GCNSPV_RECHECK_CODE; // Nothing tells of the writes of the guest's CPU.
  translator.flags |= GCNSPV_REPORT_PAGES | GCNSPV_DESCRIPTOR_HEAP;
  translator.user = &memory;
  translator.read_memory = GuestMemory::readCallback;

  const std::u8string path = options.cacheFile.u8string();
  auto info = gcnspv::sized<gcnspv_vk_cache_info>();
  info.flags = GCNSPV_VK_DYNAMIC_RENDERING | GCNSPV_VK_EXTENDED_DYNAMIC_STATE;
  if (options.validate) {
    info.flags |= GCNSPV_VK_VALIDATE_ALL;
  }
  info.device = &device.info();
  info.translator = &translator;
  info.path = path.empty() ? nullptr : reinterpret_cast<const char*>(path.c_str());
  info.notice = [](void*, const char* message) { std::cerr << message << '\n'; };
  return gcnspv::Cache(info);
}

std::string describe(const gcnspv_error& error) {
  if (error.has_address == 0) {
    return error.message;
  }
  return fmt::format("at {:#x}{}{}: {}", error.address, error.instruction[0] != 0 ? ", " : "",
                     error.instruction, error.message);
}

std::string caseName(std::string_view identity) {
  return fmt::format("{:016x}.case.json", std::hash<std::string_view>()(identity));
}

} // namespace

Gpu::Gpu(GpuOptions options)
    : options_(std::move(options)), device_({.validationLayer = options_.validate}),
      cache_(openCache(device_, memory_, options_)), context_(cache_.translator()),
      host_(device_, memory_, cache_.get()) {
  host_.textures().placeTiled = placeTiledLevels;
}

void Gpu::map(gcnspv_range range, std::shared_ptr<std::byte> bytes) {
  host_.forget(range);
  memory_.map(range, std::move(bytes));
}

void Gpu::unmap(gcnspv_range range) {
  host_.forget(range);
  memory_.unmap(range);
}

void Gpu::handOverMemory() {
  host_.flush(reference::allMemory);
  host_.invalidate(reference::allMemory);
}

std::string Gpu::finish() {
  if (!cache_.save()) {
    std::cerr << "the cache was not saved in full\n";
  }
  return fmt::format("shaders translated: {}\nshaders loaded: {}\npipelines: {}\n",
                     gcnspv_count(cache_.translator(), GCNSPV_COUNT_TRANSLATED),
                     gcnspv_count(cache_.translator(), GCNSPV_COUNT_LOADED),
                     cache_.countPipelines());
}

void Gpu::read(uint64_t address, std::span<std::byte> into) {
  memory_.require({address, into.size()});
  host_.flush({address, into.size()});
  memory_.read(address, into);
}

void Gpu::write(uint64_t address, std::span<const std::byte> bytes) {
  const gcnspv_range range = {address, bytes.size()};
  memory_.require(range);
  host_.flush(range);
  memory_.write(address, bytes);
  host_.invalidate(range);
}

void Gpu::setRegisters(uint32_t first, pm4::Words values) {
  context_.setRegisters(first, values);
}

/// Empty unless the work is to be captured.
std::filesystem::path Gpu::takeCasePath(const gcnspv_work& work, bool isDraw) {
  if (isDraw && !options_.firstDrawCase.empty()) {
    return std::exchange(options_.firstDrawCase, {});
  }
  if (options_.distinctCases.empty()) {
    return {};
  }
  std::string keys;
  for (const gcnspv_bound_stage* stage : reference::stagesOf(work)) {
    keys += fmt::format("{:x} {:x} ", stage->shader->key.high, stage->shader->key.low);
  }
  return captured_.insert(keys).second ? options_.distinctCases / caseName(keys) : "";
}

gcnspv::Cache::Ready Gpu::request(const gcnspv_vk_graphics_state* state) {
  const auto start = std::chrono::steady_clock::now();
  const gcnspv::Cache::Ready ready = cache_.request(context_, state, options_.mode);
  if (options_.observe) {
    options_.observe(*ready.work, std::chrono::steady_clock::now() - start);
  }
  return ready;
}

template <typename Work>
auto Gpu::run(const Work& work, const gcnspv_vk_graphics_state* state) {
  gcnspv::Cache::Ready ready;
  const auto freeze = [&] {
    host_.flush(reference::allMemory);
    return Case(context_, memory_, ready.work, work);
  };
  try {
    ready = request(state);
    const std::filesystem::path path = takeCasePath(*ready.work, state != nullptr);
    std::optional frozen = path.empty() ? std::nullopt : std::optional(freeze());
    // Work that missed a texture runs again, and may then need other shaders.
    bool isRetry = false;
    const reference::Counts counts = host_.run(
        [&] { return std::exchange(isRetry, true) ? ready = request(state) : ready; }, work);
    if (frozen) {
      host_.flush(reference::allMemory);
      frozen->expectTargets();
      frozen->save(path);
    }
    return counts;
  } catch (const gcnspv::Exception& failure) {
    std::string message = describe(failure.error);
    if (!options_.failingCases.empty() && captured_.insert(message).second) {
      try {
        const std::filesystem::path path = options_.failingCases / caseName(message);
        freeze().save(path);
        message += "\nsaved as " + path.string();
      } catch (const std::runtime_error& error) {
        message += fmt::format("\nit cannot be captured: {}", error.what());
      }
    }
    pm4::fail(message);
  }
}

void Gpu::skipOnFailure(const std::function<void()>& action) const {
  try {
    action();
  } catch (const std::runtime_error& error) {
    if (!options_.skip) {
      throw;
    }
    options_.skip(error.what());
  }
}

void Gpu::dispatch(const pm4::Registers&, const pm4::Dispatch& dispatch) {
  skipOnFailure([&] {
    run(reference::Dispatch{.workgroups = dispatch.counts, .first = dispatch.first}, nullptr);
  });
}

pm4::Counts Gpu::draw(const pm4::Registers& registers, const pm4::Draw& draw) {
  reference::Counts counted;
  skipOnFailure([&] {
    const reference::Draw described = describeDraw(registers, draw);
    counted = run(described, &described.state);
  });
  pm4::Counts counts = {.samplesPassed = counted.samplesPassed};
  for (size_t index = 0; index < counts.streams.size(); ++index) {
    counts.streams[index] = {counted.streams[index].written, counted.streams[index].needed};
    counts.streamedWords[index] = counted.streamedBytes[index] / 4;
  }
  return counts;
}

} // namespace emulator
