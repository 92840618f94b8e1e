#include "tests/devices/radeon/guest/statistics.hpp"

#include <fmt/format.h>

#include <array>
#include <span>
#include <utility>

namespace gcnspv::radeon {
namespace {

constexpr std::array waveModelNames = {"the lane model", "the partial model", "the folded model"};

} // namespace

void Statistics::add(const gcnspv_work& work, std::chrono::nanoseconds time) {
  ++requests_;
  time_ += time;
  for (const gcnspv_bound_stage* stage : std::span(work.stages, work.stage_count)) {
    const gcnspv_shader& shader = *stage->shader;
    if (!variants_.emplace(shader.key.high, shader.key.low).second) {
      continue;
    }
    bool isGenerated = false;
    for (const gcnspv_slow_path& path : std::span(shader.slow_paths, shader.slow_path_count)) {
      isGenerated = isGenerated || path.kind == GCNSPV_SLOW_GENERATED_STAGE;
    }
    if (!isGenerated) {
      shaders_.emplace(shader.code_hash.high, shader.code_hash.low);
    }
    ++variantsWith_[waveModelNames.at(shader.wave_model)];
  }
}

std::string Statistics::endSubmission() {
  if (requests_ == 0) {
    return {};
  }
  return fmt::format("requests: {}\nnanoseconds in requests: {}\n", std::exchange(requests_, 0),
                     std::exchange(time_, {}).count());
}

std::string Statistics::totals() const {
  std::string text =
      fmt::format("guest shaders: {}\nvariants: {}\n", shaders_.size(), variants_.size());
  for (const auto& [name, count] : variantsWith_) {
    text += fmt::format("variants with {}: {}\n", name, count);
  }
  return text;
}

} // namespace gcnspv::radeon
