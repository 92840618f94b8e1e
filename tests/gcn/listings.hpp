#pragma once

#include "gcn/listing/listing.hpp"

namespace gcnspv::test {

/// The listing of bare code at address 0, without its addresses.
inline std::string plainListing(std::vector<u32> words, bool isNeo = false) {
  std::string text;
  for (const gcn::ListingLine& line : gcn::listCode({.words = std::move(words), .isNeo = isNeo})) {
    text += line.text + (line.note.empty() ? "" : " ; " + line.note) + '\n';
  }
  return text;
}

/// By gcnspv's assembler.
inline std::vector<u32> ownWords(std::string_view text, bool isNeo = false) {
  return orThrow(gcn::assembleListing(text, {.isNeo = isNeo}))[0].words;
}

} // namespace gcnspv::test
