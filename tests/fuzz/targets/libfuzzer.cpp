// libFuzzer's entry points. GCNSPV_FUZZ_TARGET names the target; .ci/fuzz.py builds and runs them.

#include "tests/fuzz/targets/code_mutator.hpp"
#include "tests/fuzz/targets/targets.hpp"

#include <algorithm>
#include <cstdlib>

namespace gcnspv::fuzz {
namespace {

struct Target {
  std::string_view name;
  void (*check)(Input);
};

constexpr Target targets[] = {
    {"code", checkCode},
    {"listing", checkListing},
    {"container", checkContainer},
    {"spirv", checkSpirv},
    {"ir-text", checkIrText},
    {"case", checkCase},
    {"cache-record", checkCacheRecord},
    {"translation", checkTranslation},
};

const Target& chosenTarget() {
  static const Target& chosen = []() -> const Target& {
    const char* name = std::getenv("GCNSPV_FUZZ_TARGET");
    const auto* found = std::ranges::find(targets, name != nullptr ? name : "", &Target::name);
    if (found == std::end(targets)) {
      fmt::print(stderr, "GCNSPV_FUZZ_TARGET names no target\n");
      std::exit(2);
    }
    return *found;
  }();
  return chosen;
}

} // namespace
} // namespace gcnspv::fuzz

/// A Finding is not caught, so that it ends the program as a crash does.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gcnspv::fuzz::chosenTarget().check(std::as_bytes(std::span(data, size)));
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  using namespace gcnspv::fuzz;
  constexpr std::size_t settings = 4 * translationSettingWords;
  if (chosenTarget().check != checkTranslation || size < settings || seed % 3 == 0) {
    return LLVMFuzzerMutate(data, size, room);
  }
  const auto code =
      mutateCode(wordsOf(std::as_bytes(std::span(data, size).subspan(settings))), seed);
  const std::size_t bytes = std::min(4 * code.size(), room - std::min(room, settings));
  std::copy_n(reinterpret_cast<const std::uint8_t*>(code.data()), bytes, data + settings);
  return std::min(settings + bytes, room);
}
