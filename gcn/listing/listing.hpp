#pragma once

#include "gcn/listing/assembler.hpp"
#include "gcn/shader.hpp"

namespace gcnspv::gcn {

/// A program, with any data that lies in or directly behind it.
struct Code {
  u64 address = 0;
  std::vector<u32> words;
  std::optional<ProgramName> name; ///< Without it the listing starts with no label.
  bool isNeo = false;
  /// Whether the memory around it stays behind when it is put somewhere else, as in a case.
  bool movesAlone = false;
  std::vector<ImageUse> images; ///< The others are taken to be 2D.
  std::string labelPrefix = "label_";
};

struct ListingLine {
  std::string text;
  std::optional<u64> address; ///< None for a label or a directive.
  std::string note;
};

/// Lines that `assembleListing` makes exactly the code of. So does llvm-mc, unless it has Neo's
/// instructions. What does not decode, and what LLVM cannot spell, is a `.long` with a note.
std::vector<ListingLine> listCode(const Code& code);

/// As a file has them, with each address and note in a comment.
std::string formatListing(std::span<const ListingLine> lines);

} // namespace gcnspv::gcn
