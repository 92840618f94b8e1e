#include "recording.hpp"

#include "pm4/errors.hpp"

#include <fstream>

namespace {

/// Returns false if the rest of the line is not all numbers.
bool appendWords(std::istream& line, std::vector<uint32_t>& words) {
  for (uint32_t word = 0; !line.eof() && !(line >> std::ws).eof(); words.push_back(word)) {
    if (!(line >> word)) {
      return false;
    }
  }
  return true;
}

bool addLine(Recording& recording, const std::string& text) {
  std::istringstream line(text.substr(0, text.find('#')));
  std::string keyword;
  line >> keyword >> std::hex;
  if (keyword == "memory") {
    return !(line >> recording.memory.address >> recording.memory.bytes).fail();
  }
  if (keyword == "data") {
    Recording::Data& data = recording.data.emplace_back();
    return line >> data.address && appendWords(line, data.words);
  }
  if (keyword == "pm4") {
    return appendWords(line, recording.commands);
  }
  return keyword.empty();
}

} // namespace

Recording readRecording(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) {
    pm4::fail("cannot open ", path);
  }
  Recording recording;
  std::string text;
  for (int number = 1; std::getline(file, text); ++number) {
    const std::string_view byteOrderMark = "\xef\xbb\xbf";
    if (!addLine(recording, text.substr(text.starts_with(byteOrderMark) ? 3 : 0))) {
      pm4::fail(path, ", line ", number, ": expected memory, data or pm4, and hexadecimal numbers");
    }
  }
  // Offsets into the range are then as aligned as addresses are.
  constexpr uint64_t pageBytes = 4096;
  const auto [address, bytes] = recording.memory;
  if (bytes == 0 || address % pageBytes != 0 || bytes % pageBytes != 0) {
    pm4::fail(path, " must map its memory, in pages of 4 KiB");
  }
  return recording;
}
