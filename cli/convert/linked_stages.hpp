#pragma once

#include "cli/convert/debug_info.hpp"
#include "cli/convert/pass_record.hpp"
#include "cli/shader_source.hpp"

namespace gcnspv::cli {

/// The modules of one input as they are written: those that were translated, in pipeline order, and
/// then any that were generated.
class LinkedStages {
public:
  /// `withLines` needs a record. Throws.
  LinkedStages(const ShaderSource& source, const TranslationOptions& options, PassRecord* record,
               bool withLines);

  std::size_t size() const { return translated.size() + generated.size(); }
  const Reflection& reflection(std::size_t index) const;
  const gcn::GuestMemory& memory(std::size_t index) const;
  /// For the lines, see `writeWithGuestLines`.
  std::span<const u32> spirv(std::size_t index, bool withLines) const;
  /// Needs the lines.
  Result<AddressedText> glsl(std::size_t index) const;

  std::vector<Translation> translated;
  std::vector<GeneratedStage> generated;

private:
  const ShaderSource& source_;
  std::vector<gcn::Shader> shaders_;
  std::vector<Translation> withLines_;
};

} // namespace gcnspv::cli
