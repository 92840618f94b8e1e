#pragma once

#include "gcn/dumps/shader_file.hpp"
#include "gcn/listing/listing.hpp"

namespace gcnspv::cli {

/// `gcn::listCode` gives its lines.
struct CodeSection : gcn::Code {
  bool isFetchShader = false;
  // In a case: whose registers hold its address, and for a fetch shader the user SGPR that does.
  gcn::ProgramSlot slot{};
  u32 userSgpr = 0;

  u64 end() const { return address + 4 * words.size(); }
  bool overlaps(const CodeSection& other) const {
    return address < other.end() && other.address < end();
  }
};

/// As a listing's label has it.
std::string roleOf(gcn::HardwareStage stage);

/// A stage's program, and then its fetch shader or copy shader, if any. Throws.
std::vector<CodeSection> codeOf(const gcn::Shader& shader);
std::vector<CodeSection> codeOf(const gcn::ShaderFile& file);

/// The labels and instructions, each on a line that starts with its address.
std::string listWithAddresses(const CodeSection& section);

} // namespace gcnspv::cli
