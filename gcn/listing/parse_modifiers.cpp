#include "gcn/listing/parsing.hpp"

#include <fmt/ranges.h>

#include <map>

namespace gcnspv::gcn {
namespace {

using syntax::Modifier;

/// Each text of a modifier that has several names, with its value.
using Phrases = std::map<std::string, u32>;

const Phrases& phrasesOf(const Modifier& modifier) {
  const auto list = [&] {
    Phrases all;
    for (u32 value = 0; value >> modifier.width() == 0; ++value) {
      all.emplace(modifier.text(value), value);
    }
    return all;
  };
  if (modifier.form == Modifier::Scale) {
    static const Phrases scales = list();
    return scales;
  }
  static const Phrases patterns = list();
  return patterns;
}

/// The first phrase with this name, or none.
std::string_view exampleOf(const Modifier& modifier, const std::string& name) {
  const Phrases& phrases = phrasesOf(modifier);
  const auto found = phrases.lower_bound(name);
  const bool hasName =
      found != phrases.end() && found->first.substr(0, found->first.find(':')) == name;
  return hasName ? std::string_view(found->first) : "";
}

/// `[a,b,...]`
std::vector<i64> parseList(LineReader& line, i64 most) {
  std::vector<i64> entries;
  line.expect("[");
  do {
    entries.push_back(line.integer("an entry", 0, most));
  } while (line.accept(","));
  line.expect("]");
  return entries;
}

u32 parsePhrase(LineReader& line, const Modifier& modifier) {
  const Token& name = line.take();
  std::string text = name.text;
  if (line.accept(":")) {
    text += line.sees("[") ? fmt::format(":[{}]", fmt::join(parseList(line, 3), ","))
                           : fmt::format(":{}", line.expression().value);
  }
  const auto found = phrasesOf(modifier).find(text);
  if (found == phrasesOf(modifier).end()) {
    mistakeAt(name, "{} cannot have that value; one that it can have is {}", name.text,
              exampleOf(modifier, name.text));
  }
  return found->second;
}

u32 parseBits(LineReader& line, const Modifier& modifier) {
  const Token& first = line.peek();
  const std::vector<i64> entries = parseList(line, 1);
  if (entries.size() < modifier.entries || entries.size() > modifier.width()) {
    mistakeAt(first, "{} needs {} entries here", modifier.name, modifier.entries);
  }
  u32 value = modifier.usual >> entries.size() << entries.size();
  for (std::size_t index = 0; index < entries.size(); ++index) {
    value |= static_cast<u32>(entries[index]) << index;
  }
  return value;
}

u32 parseFormat(LineReader& line, const Modifier& modifier) {
  using namespace syntax;
  u32 data = modifier.usual;
  u32 number = 0;
  do {
    if (const auto found = line.acceptOneOf(dataFormatNames, dataFormatPrefix)) {
      data = *found;
    } else if (const auto kind = line.acceptOneOf(numberFormatNames, numberFormatPrefix)) {
      number = *kind;
    } else {
      line.failToFind("a format, such as BUF_DATA_FORMAT_32_32 or BUF_NUM_FORMAT_FLOAT");
    }
  } while (line.accept(","));
  line.expect("]");
  return data | number << modifier.low.width;
}

u32 parseSwizzleMask(LineReader& line) {
  using namespace syntax::swizzle;
  const Token& mask = line.take();
  if (mask.kind != Token::Quoted || mask.text.size() != keeps.width + 2U ||
      mask.text.find_first_not_of(letters, 1) != keeps.width + 1U) {
    mistakeAt(mask, "expected five of the letters {} in quotation marks", letters);
  }
  u32 pattern = 0;
  for (const char letter : mask.text.substr(1, keeps.width)) {
    pattern = pattern << 1 | bitsOfLetter[letters.find(letter)];
  }
  return pattern;
}

u32 parseSwizzle(LineReader& line) {
  using namespace syntax::swizzle;
  const u32 mode = line.oneOf(modeNames);
  const auto nextLane = [&](u32 lanes) {
    line.expect(",");
    return static_cast<u32>(line.integer("the lane", 0, lanes - 1));
  };
  if (mode == QuadPermute) {
    u32 pattern = inQuads;
    for (u32 lane = 0; lane < 4; ++lane) {
      pattern |= nextLane(4) << 2 * lane;
    }
    return pattern;
  }
  line.expect(",");
  if (mode == Bitmask) {
    return parseSwizzleMask(line);
  }
  const Token& size = line.peek();
  const u32 least = mode == Swap ? 1 : 2;
  const auto group = static_cast<u32>(line.integer("the group's size", least, i64{16} * least));
  if (!std::has_single_bit(group)) {
    mistakeAt(size, "the group's size must be a power of two");
  }
  return mode == Broadcast ? keeps.holding(-group) | sets.holding(nextLane(group))
                           : keeps.mask() | flips.holding(mode == Swap ? group : group - 1);
}

} // namespace

bool startsModifier(const Token& token, const Modifier& modifier) {
  return token.kind == Token::Name &&
         (modifier.name.empty() ? !exampleOf(modifier, token.text).empty()
                                : token.text == modifier.name);
}

u32 parseModifier(LineReader& line, const Modifier& modifier) {
  if (modifier.name.empty()) {
    return parsePhrase(line, modifier);
  }
  line.take();
  if (modifier.form == Modifier::Flag) {
    return 1;
  }
  line.expect(":");
  if (modifier.form == Modifier::Named) {
    return line.oneOf(modifier.names);
  }
  if (modifier.form == Modifier::Bits) {
    return parseBits(line, modifier);
  }
  if (modifier.form == Modifier::Format && line.accept("[")) {
    return parseFormat(line, modifier);
  }
  if (modifier.form == Modifier::Swizzle && line.acceptCall("swizzle")) {
    const u32 pattern = parseSwizzle(line);
    line.expect(")");
    return pattern;
  }
  const auto value = static_cast<u32>(line.integer(modifier.name, 0, (1 << modifier.width()) - 1));
  // AMD's assembler, and LLVM after it, set this bit with either value.
  return modifier.name == "bound_ctrl" ? 1 : value;
}

} // namespace gcnspv::gcn
