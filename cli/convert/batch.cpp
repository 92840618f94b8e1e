#include "cli/convert/batch.hpp"

#include "cli/convert/outputs.hpp"
#include "cli/convert/progress.hpp"
#include "cli/write_file.hpp"
#include "emulator-hooks/parallel.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

namespace gcnspv::cli {
namespace {

ShaderInputs inputsOf(const TranslateOptions& options) {
  ShaderSearch search{options.scans, options.outputFolder, options.jobs};
  for (const auto& [vertex, pixel] : options.pairs) {
    search.further.push_back(pairInput(vertex, pixel));
  }
  return findShaders(options.paths, search);
}

/// With links followed; empty if there is no such file.
std::string realPathOf(const std::string& path) {
  std::error_code missing;
  return std::filesystem::canonical(path, missing).string();
}

void requireNoCaseName(const std::string& path) {
  if (hasSuffix(path, caseFileSuffix)) {
    fail(ErrorCode::BadInput, "writing {} could replace a case; choose another name", path);
  }
}

} // namespace

Error keptError(std::span<const std::string> paths) {
  return {ErrorCode::BadInput,
          fmt::format("kept {}: edited, or not written by gcnspv; --force replaces {}",
                      fmt::join(paths, ", "), paths.size() == 1 ? "it" : "them")};
}

Batch::Batch(const TranslateOptions& options)
    : options(options), inputs(inputsOf(options)), conversions(inputs.shaders.size()),
      hints_(options.forFiles()), settings_(fingerprintOf(options)) {}

void Batch::run() {
  removeLeftoversBeside(options.outputFolder + "/");
  Progress progress(conversions.size());
  std::vector<std::size_t> indices(conversions.size());
  std::iota(indices.begin(), indices.end(), 0);
  forEachRun(indices, progress, [&](Indices run) { convertUnlessRepeated(run); });
  std::erase_if(indices,
                [&](std::size_t i) { return conversions[i].state != Conversion::Waiting; });
  forEachRun(indices, progress, [&](Indices run) {
    for (const std::size_t index : run) {
      attempt(index, [&] { convertRepeat(index); });
    }
  });
  linkRepeats();
}

void Batch::attempt(std::size_t index, const std::function<void()>& work) {
  if (const Result<void> done = guarded(work); !done) {
    conversions[index].state = Conversion::Failed;
    conversions[index].error = done.error();
  }
}

void Batch::forEachRun(Indices indices, Progress& progress,
                       const std::function<void(Indices)>& work) {
  const std::size_t length = std::clamp<std::size_t>(indices.size() / 128, 1, 32);
  const auto runAt = [&](std::size_t i) {
    return indices.subspan(i * length, std::min(length, indices.size() - i * length));
  };
  forEachInParallel((indices.size() + length - 1) / length, options.jobs,
                    [&](std::size_t i) { work(runAt(i)); },
                    [&](std::size_t i) {
                      for (const std::size_t index : runAt(i)) {
                        const Conversion& conversion = conversions[index];
                        if (conversion.error) {
                          progress.clear();
                          reportFailure(inputs.shaders[index].label(), *conversion.error);
                        }
                        if (conversion.state != Conversion::Waiting) {
                          progress.advance();
                        }
                      }
                    });
}

/// Each step is taken for several inputs in turn, while its code is in the processor's caches.
void Batch::convertUnlessRepeated(Indices run) {
  constexpr u64 mostBytesHeld = 1 << 20;
  while (!run.empty()) {
    struct Claimed {
      std::size_t index;
      std::unique_ptr<ShaderSource> source;
      std::optional<Outputs> outputs;
    };
    std::vector<Claimed> claimed;
    for (u64 held = 0; !run.empty() && held < mostBytesHeld; run = run.subspan(1)) {
      attempt(run[0], [&] {
        auto source = std::make_unique<ShaderSource>(inputs.shaders[run[0]], hints_);
        if (claim(run[0], *source)) {
          held += source->files().size() == 1 ? 4 * source->files()[0].words.size() : mostBytesHeld;
          claimed.push_back({run[0], std::move(source)});
        }
      });
    }
    for (Claimed& each : claimed) {
      attempt(each.index, [&] {
        each.outputs = makeOutputs(*each.source, *conversions[each.index].fingerprint, options);
      });
    }
    for (const Claimed& each : claimed) {
      if (each.outputs) {
        attempt(each.index, [&] { write(each.index, *each.outputs); });
      }
    }
  }
}

bool Batch::claim(std::size_t index, const ShaderSource& source) {
  Conversion& conversion = conversions[index];
  const Hash fingerprint =
      conversion.fingerprint.emplace(fingerprintOf(source, settings_, options.emitsGlsl));
  removeLeftoversBeside(stemOf(index));
  const bool isCurrent =
      !options.forces && loadOutputs(stemOf(index), fingerprint, !options.skipValidation);
  const std::lock_guard lock(mutex_);
  if (!claims_.emplace(fingerprint, index).second || isCurrent) {
    conversion.state = isCurrent ? Conversion::UpToDate : Conversion::Waiting;
    return false;
  }
  return true;
}

/// Every claim is settled by now.
void Batch::convertRepeat(std::size_t index) {
  const Hash fingerprint = *conversions[index].fingerprint;
  const std::size_t first = claims_.at(fingerprint);
  if (conversions[first].error && !conversions[first].failedInWriting && !options.dumpsPasses) {
    throw Failure(*conversions[first].error);
  }
  const auto copy = loadOutputs(stemOf(first), fingerprint, !options.skipValidation);
  write(index,
        copy ? *copy
             : makeOutputs(ShaderSource(inputs.shaders[index], hints_), fingerprint, options));
}

void Batch::write(std::size_t index, const Outputs& outputs) {
  Conversion& conversion = conversions[index];
  conversion.failedInWriting = true;
  requireNoCaseName(stemOf(index) + std::string(reflectionSuffix));
  const std::vector<std::string> kept = writeOutputs(
      stemOf(index), outputs, [this](const std::string& path) { return mayReplace(path); });
  conversion.failedInWriting = !kept.empty() || outputs.glslError;
  if (outputs.error || outputs.glslError) {
    Error error = outputs.error ? *outputs.error : *outputs.glslError;
    error.message += kept.empty() ? "" : "; " + keptError(kept).message;
    throw Failure(std::move(error));
  }
  if (!kept.empty()) {
    throw Failure(keptError(kept));
  }
  conversion.state = Conversion::Translated;
}

/// Which thread came first is chance, and must not show in a report.
void Batch::linkRepeats() {
  claims_.clear();
  for (std::size_t index = 0; index < conversions.size(); ++index) {
    if (const auto& fingerprint = conversions[index].fingerprint) {
      if (const auto [first, isNew] = claims_.emplace(*fingerprint, index); !isNew) {
        conversions[index].sameAs = first->second;
      }
    }
  }
}

std::size_t Batch::count(Conversion::State state) const {
  return std::ranges::count(conversions, state, &Conversion::state);
}

bool Batch::mayReplace(const std::string& path) const {
  std::call_once(hasInputFiles_, [&] {
    for (const Input& input : inputs.shaders) {
      inputFiles_.insert({realPathOf(input.path), realPathOf(input.fetchShader),
                          realPathOf(input.pixelShader ? input.pixelShader->path : "")});
    }
    inputFiles_.insert(realPathOf(options.target.path()));
    inputFiles_.erase("");
  });
  if (inputFiles_.contains(realPathOf(path))) {
    fail(ErrorCode::BadInput, "{} is an input; choose another name or folder", path);
  }
  return options.forces;
}

void Batch::requireRoomForReport(const std::string& path) const {
  requireNoCaseName(path);
  const std::string name = lowerCase(std::string(fileNameIn(path)));
  for (std::size_t index = 0; index < conversions.size(); ++index) {
    const std::string reflection = stemOf(index) + std::string(reflectionSuffix);
    if (hasSuffix(reflection, name) && isSameFile(reflection, path)) {
      fail(ErrorCode::BadInput, "{} is the reflection of {}; choose another name", path,
           inputs.shaders[index].label());
    }
  }
}

std::string Batch::stemOf(std::size_t index) const {
  return options.outputFolder + "/" + inputs.shaders[index].name;
}

} // namespace gcnspv::cli
