#include "emulator-hooks/cases/json_field.hpp"

#include "ir/spelling.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <charconv>
#include <set>

namespace gcnspv {
namespace {

using nlohmann::json;

constexpr int deepestNesting = 16;
constexpr std::size_t longestQuote = 200;

std::string shortened(std::string_view text) {
  return std::string(text.substr(0, longestQuote)) + (text.size() > longestQuote ? "..." : "");
}

json parseStrictly(std::string_view text) {
  std::vector<std::set<std::string>> keysOfOpenObjects;
  return json::parse(text, [&](int depth, json::parse_event_t event, const json& parsed) {
    if (depth > deepestNesting) {
      fail(ErrorCode::Limit, "the JSON nests more than {} deep", deepestNesting);
    }
    if (event == json::parse_event_t::object_start) {
      keysOfOpenObjects.emplace_back();
    } else if (event == json::parse_event_t::object_end) {
      keysOfOpenObjects.pop_back();
    } else if (event == json::parse_event_t::key &&
               !keysOfOpenObjects.back().insert(parsed.get<std::string>()).second) {
      fail(ErrorCode::BadInput, "the key {} is given twice", shortened(parsed.dump()));
    }
    return true;
  });
}

template <typename T>
bool parseHex(std::string_view digits, T& value) {
  const auto [stop, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  return error == std::errc{} && stop == digits.data() + digits.size();
}

std::string suggestion(std::string_view word, std::span<const std::string_view> names) {
  if (const auto meant = likelyMeant(word, names)) {
    return fmt::format("did you mean \"{}\"?", *meant);
  }
  return fmt::format("there are: {}", fmt::join(names, ", "));
}

} // namespace

JsonField JsonField::parse(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    fail(ErrorCode::BadInput, "the file is UTF-16; save it as UTF-8");
  }
  try {
    return {std::make_shared<json>(parseStrictly(text)), ""};
  } catch (const json::exception& exception) {
    const std::string_view what = exception.what();
    fail(ErrorCode::BadInput, "not valid JSON: {}", shortened(what.substr(what.find("] ") + 2)));
  }
}

void JsonField::reject(std::string_view why, ErrorCode code) const {
  fail(code, "{}{}{}", path_, path_.empty() ? "" : ": ", why);
}

void JsonField::require(bool isRight, std::string_view wanted) const {
  if (!isRight) {
    reject(fmt::format("expected {}, found {}", wanted, shortened(value_->dump())));
  }
}

std::vector<std::string> JsonField::keys() const {
  require(value_->is_object(), "an object");
  std::vector<std::string> keys;
  for (auto member = value_->begin(); member != value_->end(); ++member) {
    keys.push_back(member.key());
  }
  return keys;
}

void JsonField::allowKeys(std::initializer_list<std::string_view> allowed) const {
  for (const std::string& key : keys()) {
    if (std::find(allowed.begin(), allowed.end(), key) == allowed.end()) {
      reject(
          fmt::format("unknown key {}; {}", shortened(json(key).dump()), suggestion(key, allowed)));
    }
  }
}

std::optional<JsonField> JsonField::find(const std::string& key) const {
  const auto member = value_->find(key);
  if (member == value_->end()) {
    return std::nullopt;
  }
  return JsonField({value_, &*member}, path_.empty() ? key : path_ + "." + key);
}

JsonField JsonField::operator[](const std::string& key) const {
  std::optional<JsonField> member = find(key);
  if (!member) {
    reject(fmt::format("the key \"{}\" is missing", key));
  }
  return std::move(*member);
}

std::vector<JsonField> JsonField::elements() const {
  require(value_->is_array(), "an array");
  std::vector<JsonField> elements;
  for (const json& element : *value_) {
    elements.push_back({{value_, &element}, fmt::format("{}[{}]", path_, elements.size())});
  }
  return elements;
}

u64 JsonField::integer(u64 least, u64 most) const {
  u64 number = 0;
  bool isInteger = value_->is_number_unsigned();
  if (isInteger) {
    number = value_->get<u64>();
  } else if (value_->is_string()) {
    const std::string_view digits = text();
    isInteger = (digits.starts_with("0x") || digits.starts_with("0X")) &&
                parseHex(digits.substr(2), number);
  }
  require(isInteger, "a whole number from 0 up, or a \"0x\" string");
  if (number < least || number > most) {
    require(false, fmt::format("{} to {} ({:#x})", least, most, most));
  }
  return number;
}

double JsonField::number() const {
  if (value_->is_string()) {
    return word();
  }
  require(value_->is_number(), "a number");
  return value_->get<double>();
}

double JsonField::nonNegativeNumber() const {
  require(value_->is_string() || (value_->is_number() && number() >= 0), "a number from 0 up");
  return number();
}

bool JsonField::truth() const {
  require(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

const std::string& JsonField::text() const {
  require(value_->is_string(), "a string");
  return value_->get_ref<const std::string&>();
}

std::size_t JsonField::choice(std::span<const std::string_view> names) const {
  const auto found = std::find(names.begin(), names.end(), text());
  if (found == names.end()) {
    reject(
        fmt::format("unknown value {}; {}", shortened(value_->dump()), suggestion(text(), names)));
  }
  return found - names.begin();
}

Bytes JsonField::hexBytes() const {
  std::string digits = text();
  std::erase_if(digits, [](unsigned char letter) { return std::isspace(letter) != 0; });
  if (digits.size() % 2 != 0) {
    reject(fmt::format("an odd number of hex digits ({})", digits.size()));
  }
  Bytes bytes(digits.size() / 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const std::string_view pair = std::string_view(digits).substr(2 * i, 2);
    if (!parseHex(pair, bytes[i])) {
      reject(fmt::format("byte {} is \"{}\", which is not two hex digits", i, pair));
    }
  }
  return bytes;
}

} // namespace gcnspv
