#include "cli/convert/checksum.hpp"

#include <fmt/format.h>

namespace gcnspv::cli {

std::string inHex(const Hash& hash) {
  return fmt::format("{:016x}{:016x}", hash.high, hash.low);
}

std::string ChecksumForm::addedTo(std::string text) const {
  text += fmt::format("{}{}{}", opening, inHex(hashAll(text)), closing);
  return text;
}

ChecksumForm::State ChecksumForm::stateOf(std::string_view text) const {
  const std::size_t position = text.rfind(opening);
  if (position == std::string_view::npos) {
    return Absent;
  }
  return addedTo(std::string(text.substr(0, position))) == text ? Intact : Changed;
}

std::string withoutEnd(std::string object) {
  object.resize(object.rfind("\n}"));
  return object;
}

} // namespace gcnspv::cli
