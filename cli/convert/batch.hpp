#pragma once

#include "cli/shader_inputs.hpp"
#include "cli/shader_source.hpp"
#include "cli/translate.hpp"
#include "emulator-hooks/lookup/hash.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <set>

namespace gcnspv::cli {

class Progress;
struct Outputs;

/// What became of one input.
struct Conversion {
  enum State : u8 { Translated, UpToDate, Failed, Waiting };

  State state = Failed;
  /// Of all that its outputs depend on; none if it could not be read.
  std::optional<Hash> fingerprint;
  /// The first input with the same fingerprint, unless that is this one.
  std::optional<std::size_t> sameAs;
  std::optional<Error> error;
  bool failedInWriting = false; ///< Some file is missing or was kept, whatever the translation did.
};

/// Names files that were left as they are.
Error keptError(std::span<const std::string> paths);

/// One run of `translate` over its inputs.
class Batch {
public:
  explicit Batch(const TranslateOptions& options);

  /// Reports each failure on standard error.
  void run();

  std::size_t count(Conversion::State state) const;
  /// For a file that is not as gcnspv wrote it. Throws if it is an input.
  bool mayReplace(const std::string& path) const;
  /// Throws if a file written there would be taken for a case, or replace a reflection.
  void requireRoomForReport(const std::string& path) const;
  /// Where an input's outputs go, less their suffixes.
  std::string stemOf(std::size_t index) const;

  const TranslateOptions& options;
  const ShaderInputs inputs;
  std::vector<Conversion> conversions; ///< Beside `inputs.shaders`.

private:
  using Indices = std::span<const std::size_t>;

  void forEachRun(Indices indices, Progress& progress, const std::function<void(Indices)>& work);
  /// What it throws is the input's failure.
  void attempt(std::size_t index, const std::function<void()>& work);
  void convertUnlessRepeated(Indices run);
  /// Whether this input is the one to translate for its fingerprint.
  bool claim(std::size_t index, const ShaderSource& source);
  void convertRepeat(std::size_t index);
  void write(std::size_t index, const Outputs& outputs);
  void linkRepeats();

  const gcn::FileHints hints_;
  const Hash settings_;
  // Found only when a file is in the way, which is rare.
  mutable std::once_flag hasInputFiles_;
  mutable std::set<std::string> inputFiles_;
  std::mutex mutex_;
  std::map<Hash, std::size_t> claims_; ///< Which input does the work for each fingerprint.
};

} // namespace gcnspv::cli
