#include "cli/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace gcnspv::cli {
namespace {

/// File names can be any bytes, but a page must be UTF-8, and XML has no U+FFFE or U+FFFF.
std::string validUtf8(const std::string& bytes) {
  using nlohmann::json;
  std::string text = json::parse(json(bytes).dump(-1, ' ', false, json::error_handler_t::replace));
  for (const char* banned : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
    for (auto at = text.find(banned); at != std::string::npos; at = text.find(banned, at)) {
      text[at + 2] = '\xbd';
    }
  }
  return text;
}

} // namespace

std::string oneLine(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

std::string asMarkup(const std::string& bytes) {
  std::string escaped;
  for (const char letter : validUtf8(bytes)) {
    if (std::string_view("&<>\"").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

} // namespace gcnspv::cli
