// The calls of the public API that need no device, each on a small and a large input. The other
// benchmarks have lookups and requests.

#include <gcnspv/vulkan.hpp>

#include <benchmark/benchmark.h>

#include <array>
#include <cstring>
#include <vector>

namespace gcnspv::test {
namespace {

constexpr uint64_t codeStart = 1 << 20;
constexpr uint32_t codePitch = 256;

/// Distinct compute shaders that store through the V# in their user data, whose buffer follows
/// them.
class Guest {
public:
  explicit Guest(int64_t shaders, int64_t bufferBytes = 256)
      : words_((shaders * codePitch + bufferBytes) / 4, 0x12345678), translator_(infoFor(this)),
        context(translator_.get()) {
    const auto buffer = static_cast<uint32_t>(codeStart + shaders * codePitch);
    set(0x207, {64, 1, 1});
    set(0x212, {1, 4 << 1});
    set(0x240, {buffer, 0, static_cast<uint32_t>(bufferBytes), 0x24fac});
    for (uint32_t i = 0; i < shaders; ++i) {
      // v_mov_b32 v1, i; buffer_store_dword v1, off, s[0:3], 0; s_endpgm
      const std::array<uint32_t, 5> code = {0x7e0202ff, i, 0xe0700000, 0x80000100, 0xbf810000};
      std::ranges::copy(code, &words_[std::size_t{i} * codePitch / 4]);
      set(0x20c, {static_cast<uint32_t>(codeStart / codePitch) + i});
      checked(gcnspv_lookup, context.get(), GCNSPV_LOOKUP_DISPATCH, &work);
    }
  }

  gcnspv_translator* translator() const { return translator_.get(); }

private:
  static gcnspv_translator_info infoFor(Guest* guest) {
    static const gcnspv_profile profile = {
        .size = sizeof profile, .subgroup_size = 64, .features = GCNSPV_FEATURES_DESKTOP};
    auto info = sized<gcnspv_translator_info>();
    info.profile = &profile;
    info.user = guest;
    info.read_memory = [](void* user, uint64_t address, void* into, size_t bytes) -> size_t {
      const auto all = std::as_bytes(std::span(static_cast<Guest*>(user)->words_));
      const auto rest = all.subspan(std::min<uint64_t>(address - codeStart, all.size()));
      bytes = std::min(bytes, rest.size());
      std::memcpy(into, rest.data(), bytes);
      return bytes;
    };
    return info;
  }

  void set(uint32_t offset, std::initializer_list<uint32_t> values) {
    gcnspv_set_registers(context.get(), GCNSPV_SH_REGISTERS + offset, values.begin(),
                         values.size());
  }

  std::vector<uint32_t> words_;
  Translator translator_;

public:
  Context context;
  const gcnspv_work* work = nullptr;
};

void invalidateAPage(benchmark::State& state) {
  const Guest guest(state.range());
  while (state.KeepRunning()) {
    gcnspv_invalidate(guest.translator(), codeStart + codePitch / 2, 64);
  }
}

void trimWithinBudget(benchmark::State& state) {
  const Guest guest(state.range());
  while (state.KeepRunning()) {
    checked(gcnspv_trim, guest.translator(), ~uint64_t{0}, 2);
  }
}

/// The frames in flight hold more than the budget, so nothing can go.
void trimPastBudget(benchmark::State& state) {
  const Guest guest(state.range());
  while (state.KeepRunning()) {
    checked(gcnspv_trim, guest.translator(), 0, ~0U);
  }
}

void replaceAShader(benchmark::State& state) {
  const Guest guest(state.range());
  const gcnspv_shader& shader = *guest.work->stages[0]->shader;
  while (state.KeepRunning()) {
    checked(gcnspv_replace_shader, guest.translator(), shader.key, shader.spirv,
            shader.spirv_words);
  }
}

void setDeviceLoads(benchmark::State& state) {
  const Guest guest(1);
  std::vector<gcnspv_range> ranges;
  ranges.reserve(state.range());
  for (uint32_t i = 0; i < state.range(); ++i) {
    ranges.push_back({(uint64_t{1} << 32) + i * 2654435761U, 256});
  }
  const gcnspv_device_loads loads = {sizeof loads, 0, ranges.data(), ranges.size()};
  while (state.KeepRunning()) {
    checked(gcnspv_set_device_loads, guest.context.get(), &loads);
  }
}

void setRegisters(benchmark::State& state) {
  const Guest guest(1);
  const std::vector<uint32_t> values(state.range());
  while (state.KeepRunning()) {
    gcnspv_set_registers(guest.context.get(), GCNSPV_CONTEXT_REGISTERS, values.data(),
                         values.size());
  }
}

void rewriteAQuadStrip(benchmark::State& state) {
  constexpr uint32_t quadStrip = 20;
  const gcnspv_work work = {.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
                            .flags = GCNSPV_WORK_REWRITE_INDICES,
                            .primitive_type = quadStrip};
  const std::vector<uint16_t> given(state.range(), 7);
  const gcnspv_indices indices = {sizeof indices, static_cast<uint32_t>(given.size()), given.data(),
                                  2};
  std::vector<uint32_t> made(4 * given.size());
  while (state.KeepRunning()) {
    size_t count = made.size();
    checked(gcnspv_rewrite_indices, &work, &indices, made.data(), &count);
  }
}

void addToTheHeap(benchmark::State& state) {
  std::vector<uint32_t> directory(2 * state.range() * GCNSPV_HEAP_ENTRY_BYTES / 4);
  gcnspv_heap_entry entry = {.view = {.binding = GCNSPV_HEAP_IMAGES, .dimensions = 2}};
  const auto add = [&] {
    ++entry.descriptor[0];
    checked(gcnspv_heap_add, directory.data(), 4 * directory.size(), &entry, 1);
  };
  for (int64_t i = 1; i < state.range(); ++i) {
    add();
  }
  while (state.KeepRunning()) {
    add();
    checked(gcnspv_heap_remove, directory.data(), 4 * directory.size(), &entry);
  }
}

void captureBytes(benchmark::State& state) {
  const Guest guest(1, state.range());
  const gcnspv_vk_capture_info info = {.size = sizeof info, .workgroups = {1, 1, 1}};
  while (state.KeepRunning()) {
    gcnspv_vk_capture* capture = nullptr;
    const char* text = nullptr;
    checked(gcnspv_vk_capture_create, guest.context.get(), &info, &capture);
    checked(gcnspv_vk_capture_text, capture, &text);
    gcnspv_vk_capture_destroy(capture);
  }
}

BENCHMARK(invalidateAPage)->Arg(10)->Arg(10'000)->Iterations(10'000);
BENCHMARK(trimWithinBudget)->Arg(10)->Arg(10'000)->Iterations(10'000);
BENCHMARK(trimPastBudget)->Arg(10)->Arg(10'000)->Iterations(100);
BENCHMARK(replaceAShader)->Arg(10)->Arg(10'000)->Iterations(100);
BENCHMARK(setDeviceLoads)->Arg(10)->Arg(10'000)->Iterations(100);
BENCHMARK(setRegisters)->Arg(4)->Arg(1024)->Iterations(10'000);
BENCHMARK(rewriteAQuadStrip)->Arg(16)->Arg(1 << 20)->Iterations(20);
BENCHMARK(addToTheHeap)->Arg(16)->Arg(1 << 16)->Iterations(10'000);
BENCHMARK(captureBytes)->Arg(1 << 10)->Arg(1 << 25)->Iterations(2);

} // namespace
} // namespace gcnspv::test
