#pragma once

#include "ir/error.hpp"

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace gcnspv::gcn {

struct Token {
  enum Kind : u8 { Name, Number, Quoted, Symbol, End };

  Kind kind = End;
  std::string text; ///< In lower case, as case means nothing in a listing.
  u32 line = 0;
  u32 column = 0;
};

/// Thrown for what is wrong in a listing.
struct Mistake : std::exception {
  Mistake(const Token& at, std::string why)
      : line(at.line), column(at.column), message(std::move(why)) {}

  u32 line;
  u32 column;
  std::string message;
};

template <typename... Args>
[[noreturn]] void mistakeAt(const Token& at, fmt::format_string<Args...> format, Args&&... args) {
  throw Mistake(at, fmt::format(format, std::forward<Args>(args)...));
}

std::string inLowerCase(std::string_view text);
/// For a message: the text in quotes, or "the end of the line".
std::string quoted(const Token& token);
/// "; did you mean ...?", or nothing if no candidate is near.
std::string suggestionFor(const Token& token, std::span<const std::string_view> candidates);

/// The lines that are more than comments, each with an End token.
std::vector<std::vector<Token>> tokenize(std::string_view text);

/// The value of an integer expression.
struct Amount {
  i64 value = 0;
  bool usesLabel = false;

  bool operator==(const Amount&) const = default;
};

/// Takes the tokens of one line in turn.
class LineReader {
public:
  using Symbols = std::function<Amount(const Token&)>;

  /// The last token stands for the end, whatever it is.
  LineReader(std::span<const Token> tokens, const Symbols& symbols)
      : tokens_(tokens), symbols_(&symbols) {}

  bool isAtEnd() const { return tokens_.size() == 1; }
  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(ahead, tokens_.size() - 1)];
  }
  bool sees(std::string_view text, std::size_t ahead = 0) const {
    return ahead + 1 < tokens_.size() && peek(ahead).kind != Token::Quoted &&
           peek(ahead).text == text;
  }
  std::span<const Token> rest() const { return tokens_; }
  /// Leaves this reader the first `count` tokens, and returns one for the others.
  LineReader splitOff(std::size_t count);

  const Token& take();
  bool accept(std::string_view text);
  /// Takes `name(`.
  bool acceptCall(std::string_view name);
  void expect(std::string_view text);
  void expectEnd() const;
  [[noreturn]] void failToFind(std::string_view wanted) const;

  /// With the operators and precedence of GNU assemblers. Within `|x|`, a bar ends it.
  Amount expression(bool endsAtBar = false);
  /// An expression in that range. `what` is for the message.
  i64 integer(std::string_view what, i64 least, i64 most);
  /// A number that has a point or an exponent, and any sign.
  std::optional<double> acceptFloat();
  /// The index of the name that comes next, which is taken.
  std::optional<u32> acceptOneOf(std::span<const std::string_view> names,
                                 std::string_view prefix = "");
  u32 oneOf(std::span<const std::string_view> names);

private:
  Amount binary(int leastPrecedence, bool endsAtBar, u32 depth);
  Amount unary(u32 depth);

  std::span<const Token> tokens_;
  const Symbols* symbols_;
};

} // namespace gcnspv::gcn
