#include "gcn/listing/tokens.hpp"

#include "ir/spelling.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace gcnspv::gcn {
namespace {

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

bool isInName(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' ||
         c == '$';
}

bool isFloatText(std::string_view text) {
  return !text.starts_with("0x") && text.find_first_of(".e") != std::string_view::npos;
}

class Tokenizer {
public:
  explicit Tokenizer(std::string_view text) : text_(text) {}

  std::vector<std::vector<Token>> run() && {
    while (position_ < text_.size()) {
      step();
    }
    endLine();
    return std::move(lines_);
  }

private:
  Token here() const { return {Token::End, "", line_, static_cast<u32>(position_ - start_ + 1)}; }
  bool sees(std::string_view part) const { return text_.substr(position_).starts_with(part); }

  void step() {
    const char c = text_[position_];
    if (c == '\n' || c == '\r') {
      endLine();
      passCharacter();
    } else if (c == ' ' || c == '\t' || c == '\f') {
      ++position_;
    } else if (sees("\xef\xbb\xbf")) {
      // A byte order mark takes no column. Joined files have them further on too.
      position_ += 3;
      start_ += 3;
    } else if (c == ';' || sees("//") || (c == '#' && tokens_.empty())) {
      position_ = std::min(text_.find_first_of("\r\n", position_), text_.size());
    } else if (sees("/*")) {
      passBlockComment();
    } else if (isInName(c)) {
      addWord();
    } else if (c == '"') {
      const std::size_t end = text_.find_first_of("\"\r\n", position_ + 1);
      if (end == std::string_view::npos || text_[end] != '"') {
        mistakeAt(here(), "this quotation mark is not closed");
      }
      add(Token::Quoted, end + 1 - position_);
    } else if (c > ' ' && c < 0x7f) {
      add(Token::Symbol, sees("<<") || sees(">>") ? 2 : 1);
    } else {
      mistakeAt(here(), "{} can only be in a comment",
                sees("\xc2\xa0") ? "a no-break space"
                                 : fmt::format("the byte {:#04x}, which is no printable ASCII,",
                                               static_cast<u8>(c)));
    }
  }

  void passCharacter() {
    const bool endsLine = sees("\n") || (sees("\r") && !sees("\r\n"));
    ++position_;
    if (endsLine) {
      ++line_;
      start_ = position_;
    }
  }

  void passBlockComment() {
    const std::size_t end = text_.find("*/", position_ + 2);
    if (end == std::string_view::npos) {
      mistakeAt(here(), "this comment is not closed");
    }
    while (position_ != end + 2) {
      passCharacter();
    }
  }

  void addWord() {
    const std::string_view rest = text_.substr(position_);
    const auto endFrom = [&](std::size_t from) -> std::size_t {
      return std::find_if_not(rest.begin() + from, rest.end(), isInName) - rest.begin();
    };
    std::size_t length = endFrom(0);
    const bool isNumber = isDigit(rest[0]) || (rest[0] == '.' && length > 1 && isDigit(rest[1]));
    const std::string word = isNumber ? inLowerCase(rest.substr(0, length)) : "";
    if (word.ends_with('e') && isFloatText(word) && length < rest.size() &&
        (rest[length] == '-' || rest[length] == '+')) {
      length = endFrom(length + 1);
    }
    add(isNumber ? Token::Number : Token::Name, length);
  }

  void add(Token::Kind kind, std::size_t length) {
    Token& token = tokens_.emplace_back(here());
    token.kind = kind;
    token.text = inLowerCase(text_.substr(position_, length));
    position_ += length;
    end_ = here();
  }

  void endLine() {
    if (!tokens_.empty()) {
      tokens_.push_back(end_);
      lines_.push_back(std::exchange(tokens_, {}));
    }
  }

  std::string_view text_;
  std::size_t position_ = 0;
  std::size_t start_ = 0; ///< Of the line.
  u32 line_ = 1;
  Token end_; ///< Just behind the last token.
  std::vector<Token> tokens_;
  std::vector<std::vector<Token>> lines_;
};

i64 integerIn(const Token& token) {
  std::string_view digits = token.text;
  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.starts_with("0x") || digits.starts_with("0b")) {
    base = digits[1] == 'x' ? 16 : 2;
    digits.remove_prefix(2);
  }
  u64 value = 0;
  const char* first = std::to_address(digits.begin());
  const auto [end, error] = std::from_chars(first, first + digits.size(), value, base);
  if (error != std::errc() || end != first + digits.size()) {
    mistakeAt(token, "{} is not an integer of up to 64 bits{}", quoted(token),
              base == 8 && !isFloatText(digits) ? "; a leading 0 makes it octal" : "");
  }
  return static_cast<i64>(value);
}

/// Zero if it is no operator.
int precedenceOf(const Token& token) {
  constexpr std::string_view levels[] = {"+-", "|&^", "*/%"};
  if (token.kind != Token::Symbol) {
    return 0;
  }
  const auto* level = std::ranges::find_if(
      levels, [&](std::string_view all) { return all.find(token.text) != std::string_view::npos; });
  return token.text.size() == 2 ? 3 : static_cast<int>(level - levels + 1) % 4;
}

u64 applied(const Token& operation, u64 a, u64 b) {
  const char sign = operation.text[0];
  if (sign == '/' || sign == '%') {
    if (b == 0) {
      mistakeAt(operation, "a division by zero");
    }
    const u64 quotient = b == ~u64{0} ? -a : static_cast<i64>(a) / static_cast<i64>(b);
    return sign == '/' ? quotient : a - quotient * b;
  }
  switch (sign) {
    // clang-format off
  case '+': return a + b;
  case '-': return a - b;
  case '*': return a * b;
  case '|': return a | b;
  case '&': return a & b;
  case '^': return a ^ b;
  case '<': return b < 64 ? a << b : 0;
  default:  return b < 64 ? a >> b : 0;
    // clang-format on
  }
}

} // namespace

std::string inLowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

std::string quoted(const Token& token) {
  constexpr std::size_t longest = 60;
  return token.kind == Token::End      ? "the end of the line"
         : token.kind == Token::Quoted ? "a string"
                                       : fmt::format("\"{}\"", token.text.substr(0, longest));
}

std::string suggestionFor(const Token& token, std::span<const std::string_view> candidates) {
  const auto meant = token.kind == Token::Name ? likelyMeant(token.text, candidates) : std::nullopt;
  return meant && !meant->empty() ? fmt::format("; did you mean {}?", *meant) : "";
}

std::vector<std::vector<Token>> tokenize(std::string_view text) {
  return Tokenizer(text).run();
}

LineReader LineReader::splitOff(std::size_t count) {
  const LineReader others(tokens_.subspan(count), *symbols_);
  tokens_ = tokens_.first(count + 1);
  return others;
}

const Token& LineReader::take() {
  const Token& token = peek();
  tokens_ = tokens_.subspan(isAtEnd() ? 0 : 1);
  return token;
}

bool LineReader::accept(std::string_view text) {
  const bool isThere = sees(text);
  tokens_ = tokens_.subspan(isThere ? 1 : 0);
  return isThere;
}

bool LineReader::acceptCall(std::string_view name) {
  return sees("(", 1) && accept(name) && accept("(");
}

void LineReader::expect(std::string_view text) {
  if (!accept(text)) {
    failToFind(fmt::format("\"{}\"", text));
  }
}

void LineReader::expectEnd() const {
  if (!isAtEnd()) {
    failToFind("the end of the line");
  }
}

void LineReader::failToFind(std::string_view wanted) const {
  mistakeAt(peek(), "expected {}, but found {}", wanted, quoted(peek()));
}

Amount LineReader::expression(bool endsAtBar) {
  return binary(1, endsAtBar, 0);
}

Amount LineReader::binary(int leastPrecedence, bool endsAtBar, u32 depth) {
  Amount left = unary(depth);
  while (precedenceOf(peek()) >= leastPrecedence && !(endsAtBar && sees("|"))) {
    const Token& operation = take();
    const Amount right = binary(precedenceOf(operation) + 1, endsAtBar, depth + 1);
    left = {static_cast<i64>(applied(operation, left.value, right.value)),
            left.usesLabel || right.usesLabel};
  }
  return left;
}

Amount LineReader::unary(u32 depth) {
  constexpr u32 deepest = 64;
  if (depth > deepest) {
    mistakeAt(peek(), "the expression nests more than {} deep", deepest);
  }
  if (sees("-") || sees("+") || sees("~")) {
    const char sign = take().text[0];
    const Amount inner = unary(depth + 1);
    const u64 bits = inner.value;
    return {static_cast<i64>(sign == '-' ? -bits : sign == '~' ? ~bits : bits), inner.usesLabel};
  }
  if (accept("(")) {
    const Amount inner = binary(1, false, depth + 1);
    expect(")");
    return inner;
  }
  if (isAtEnd() || (peek().kind != Token::Name && peek().kind != Token::Number)) {
    failToFind("a number or a label");
  }
  return peek().kind == Token::Name ? (*symbols_)(take()) : Amount{integerIn(take())};
}

i64 LineReader::integer(std::string_view what, i64 least, i64 most) {
  const Token& first = peek();
  const i64 value = expression().value;
  if (value < least || value > most) {
    mistakeAt(first, "{} must be from {} to {}, and is {}", what, least, most, value);
  }
  return value;
}

std::optional<double> LineReader::acceptFloat() {
  const Token& number = peek(sees("-") || sees("+") ? 1 : 0);
  if (number.kind != Token::Number || !isFloatText(number.text)) {
    return std::nullopt;
  }
  const bool isNegative = !accept("+") && accept("-");
  char* end = nullptr;
  const double value = std::strtod(take().text.c_str(), &end);
  if (*end != '\0') {
    mistakeAt(number, "{} is not a number", quoted(number));
  }
  return isNegative ? -value : value;
}

std::optional<u32> LineReader::acceptOneOf(std::span<const std::string_view> names,
                                           std::string_view prefix) {
  for (u32 index = 0; index < names.size(); ++index) {
    if (accept(inLowerCase(prefix) + inLowerCase(names[index]))) {
      return index;
    }
  }
  return std::nullopt;
}

u32 LineReader::oneOf(std::span<const std::string_view> names) {
  const std::optional<u32> index = acceptOneOf(names);
  if (!index) {
    failToFind(fmt::format("one of {}", fmt::join(names, ", ")));
  }
  return *index;
}

} // namespace gcnspv::gcn
