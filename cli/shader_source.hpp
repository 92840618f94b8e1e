#pragma once

#include "cli/files.hpp"
#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/translate.hpp"
#include "gcn/dumps/shader_file.hpp"

namespace gcnspv::cli {

inline bool namesCase(std::string_view path) {
  return hasSuffix(path, ".json");
}

/// A shader file's contents, and the hints with what its name and its fetch shader add. Throws.
struct ShaderBytes {
  ShaderBytes(const Input& input, gcn::FileHints given);

  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(contents)); }

  std::string contents;
  gcn::FileHints hints;
};

/// A case, if the file's name says so, or else a shader file or a pair of them.
class ShaderSource {
public:
  explicit ShaderSource(const Input& input, const gcn::FileHints& hints = {});

  /// Null unless it is one.
  const Case* testCase() const { return case_ ? &*case_ : nullptr; }
  /// In pipeline order; none for a case.
  std::span<const gcn::ShaderFile> files() const { return files_; }
  const gcn::ShaderFile* fileOf(const Translation& stage) const;

  /// In pipeline order. They refer to this object.
  std::vector<gcn::Shader> shaders() const;

  /// Each stage, in pipeline order and with the binding layout that `run` gives it. Throws.
  std::vector<Translation> translate(TranslationOptions options,
                                     PassObserver* observer = nullptr) const;

  /// The file's, and then the translation's.
  std::vector<std::string_view> assumptions(const Translation& stage) const;

  /// Throws if a case lacks a descriptor that one of its translated stages needs.
  void requireDescriptors(std::span<const Translation> stages) const;

  /// The geometry shader that a case's draw, or a pair's triangles, need between these stages;
  /// usually none.
  StageLink link(std::span<const Translation> stages) const;

private:
  void readPair(const Input& input, gcn::FileHints hints);

  std::optional<Case> case_;
  std::vector<gcn::ShaderFile> files_;
};

} // namespace gcnspv::cli
