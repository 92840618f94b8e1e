#include "ir/text.hpp"

#include <bit>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <unordered_map>
#include <utility>

namespace gcnspv::ir {
namespace {

using Word = std::string_view;

constexpr u32 deepestNesting = 64;

std::optional<Op> opNamed(Word name) {
  for (u16 op = 0; op < static_cast<u16>(Op::Count); ++op) {
    if (nameOf(Op{op}) == name) {
      return Op{op};
    }
  }
  return std::nullopt;
}

template <std::size_t Count>
std::optional<u32> placeOf(Word word, const std::array<Word, Count>& words) {
  const auto found = std::find(words.begin(), words.end(), word);
  return found != words.end() ? std::optional<u32>(found - words.begin()) : std::nullopt;
}

/// Reads the words of one line.
class Scanner {
public:
  void start(Word line, u32 number) {
    rest_ = line;
    number_ = number;
  }
  u32 lineNumber() const { return number_; }

  [[noreturn]] void reject(const std::string& why) const {
    fail(ErrorCode::BadInput, "line {}: {}", number_, why);
  }

  bool peek(Word prefix) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
    return rest_.starts_with(prefix);
  }
  bool atEnd() { return peek(";") || rest_.empty(); }

  bool take(Word prefix) {
    const bool found = peek(prefix);
    rest_.remove_prefix(found ? prefix.size() : 0);
    return found;
  }
  void expect(Word prefix) {
    if (!take(prefix)) {
      reject(fmt::format("expected `{}` at `{}`", prefix, rest_));
    }
  }

  Word word() {
    peek("");
    const Word found = rest_.substr(0, rest_.find_first_of(" \t\r;:=()[]\""));
    if (found.empty()) {
      reject(fmt::format("expected a word at `{}`", rest_));
    }
    rest_.remove_prefix(found.size());
    return found;
  }

  /// What follows an opening quote.
  std::string string() {
    const std::size_t end = rest_.find('"');
    if (end == Word::npos) {
      reject("a string has no closing quote");
    }
    std::string result;
    for (std::size_t i = 0; i < end; ++i) {
      if (rest_[i] == '\\' && i + 2 < end) {
        result += static_cast<char>(convert<u8>(rest_.substr(i + 1, 2), 16));
        i += 2;
      } else {
        result += rest_[i];
      }
    }
    rest_.remove_prefix(end + 1);
    return result;
  }

  template <std::floating_point Number>
  Number convert(Word digits) const {
    // libc++ has no std::from_chars for floats before version 20.
    const std::string text(digits);
    char* end = nullptr;
    errno = 0;
    const auto value =
        static_cast<Number>(std::is_same_v<Number, float> ? std::strtof(text.c_str(), &end)
                                                          : std::strtod(text.c_str(), &end));
    const bool isOutOfRange = errno == ERANGE && (value == 0 || std::isinf(value));
    if (text.empty() || end != text.c_str() + text.size() || isOutOfRange) {
      rejectNumber(digits);
    }
    return value;
  }

  template <std::integral Number>
  Number convert(Word digits, int base = 10) const {
    Number value{};
    const char* const begin = digits.data();
    const char* const end = begin + digits.size();
    const std::from_chars_result result = std::from_chars(begin, end, value, base);
    if (result.ec != std::errc() || result.ptr != end) {
      rejectNumber(digits);
    }
    return value;
  }

  [[noreturn]] void rejectNumber(Word digits) const {
    reject(fmt::format("`{}` is not a number that fits its place", digits));
  }

  /// Hexadecimal digits give the bits, whatever the type.
  template <typename Bits>
  Bits bits(Word digits) const {
    if (digits.starts_with("0x")) {
      return convert<Bits>(digits.substr(2), 16);
    }
    return digits.starts_with('-') ? static_cast<Bits>(convert<std::make_signed_t<Bits>>(digits))
                                   : convert<Bits>(digits);
  }

private:
  Word rest_;
  u32 number_ = 0;
};

class Parser {
public:
  Module run(Word text) {
    for (u32 number = 1; !text.empty(); ++number) {
      const std::size_t end = std::min(text.find('\n'), text.size());
      in_.start(text.substr(0, end), number);
      text.remove_prefix(std::min(end + 1, text.size()));
      parseLine();
    }
    finishFunction();
    for (const auto& [name, value] : values_) {
      firstUndefined(value);
    }
    rejectUndefined();
    return std::move(module_);
  }

private:
  /// A value or a label, which may be used before it is defined.
  template <typename Key>
  struct Named {
    Key key;
    Word name;
    u32 undefinedAt; ///< The line of the first use, or 0 once it is defined.
  };
  struct Phi {
    Id id;
    Vec<BlockId> sources;
    u32 line;
  };

  template <typename Key>
  void firstUndefined(const Named<Key>& named) {
    const std::pair candidate(named.undefinedAt, named.name);
    if (named.undefinedAt != 0 && (!undefined_ || candidate < *undefined_)) {
      undefined_ = candidate;
    }
  }

  void rejectUndefined() {
    if (undefined_) {
      in_.start("", undefined_->first);
      in_.reject(fmt::format("`{}` is not defined", undefined_->second));
    }
  }

  template <typename Key>
  Key define(Named<Key>& named) {
    if (std::exchange(named.undefinedAt, 0) == 0) {
      in_.reject(fmt::format("`{}` is defined twice", named.name));
    }
    return named.key;
  }

  Named<Id>& value(Word name) {
    const auto [entry, isNew] = values_.try_emplace(name);
    if (isNew) {
      entry->second = {module_.create(Op::Nop, Id::None, {}), name, in_.lineNumber()};
    }
    return entry->second;
  }

  Named<BlockId>& label(Word name) {
    const auto [entry, isNew] = labels_.try_emplace(name);
    if (isNew) {
      entry->second = {function().addBlock(), name, in_.lineNumber()};
    }
    return entry->second;
  }

  Function& function() { return module_.functions.back(); }

  void parseLine() {
    if (in_.atEnd()) {
      return;
    }
    Scanner ahead = in_;
    const Word first = ahead.word();
    if (first.starts_with('.')) {
      parseDirective(in_.word());
    } else if (!opNamed(first) && ahead.peek(":")) {
      parseLabel();
    } else {
      parseInstruction();
    }
    if (!in_.atEnd()) {
      in_.reject(fmt::format("unexpected `{}`", in_.word()));
    }
  }

  void parseDirective(Word directive) {
    if (const std::optional<u32> section = placeOf(directive, spelling::sections)) {
      section_ = static_cast<Section>(*section);
    } else if (directive == spelling::version) {
      module_.spirvVersion = in_.bits<u32>(in_.word());
    } else if (directive == spelling::roundsEveryOperation) {
      module_.roundsEveryOperation = true;
    } else {
      in_.reject(fmt::format("unknown directive `{}`", directive));
    }
  }

  void parseLabel() {
    if (module_.functions.empty()) {
      const Id type = module_.intern(Op::TypeFunction, Id::None, {type::Void});
      startFunction(module_.create(Op::Function, type::Void, OperandList{Literal(0), type}));
    }
    section_.reset();
    block_ = define(label(in_.word()));
    function().layout.push_back(block_);
    in_.expect(":");
    const BlockId merge = in_.take("merge ") ? label(in_.word()).key : BlockId::None;
    const BlockId next = in_.take("continue ") ? label(in_.word()).key : BlockId::None;
    function()[block_].merge = merge;
    function()[block_].continueTarget = next;
    if (in_.take("control ")) {
      function()[block_].loopControl =
          module_.create(Op::LoopMerge, Id::None, OperandList{Literal(in_.bits<u32>(in_.word()))});
    }
  }

  Op parseOp() {
    const Word name = in_.word();
    const std::optional<Op> op = opNamed(name);
    if (!op) {
      in_.reject(fmt::format("unknown operation `{}`", name));
    }
    return *op;
  }

  Id parseType(u32 depth) { return in_.take(":") ? parseOperand(depth + 1).word : Id::None; }

  Id parseInterned(u32 depth) {
    const Op op = parseOp();
    const Id type = parseType(depth);
    OperandList operands;
    for (u32 count = 0; !in_.take(")"); ++count) {
      if (count == OperandList::capacity) {
        in_.reject("too many operands in parentheses");
      }
      operands.add(parseOperand(depth + 1));
    }
    return module_.intern(op, type, operands);
  }

  Id parseConstant(Word digits, u32 depth) {
    const Id type = in_.peek(":") ? parseType(depth) : type::U32;
    const unsigned width = widthOf(type);
    if (width < 32) {
      in_.reject("a number must be of a 32-bit or 64-bit scalar type");
    }
    if (isFloat(type) && !digits.starts_with("0x")) {
      return module_.constant(type, width == 32 ? std::bit_cast<u32>(in_.convert<float>(digits))
                                                : std::bit_cast<u64>(in_.convert<double>(digits)));
    }
    return module_.constant(type, width == 32 ? in_.bits<u32>(digits) : in_.bits<u64>(digits));
  }

  Operand parseOperand(u32 depth) {
    if (depth > deepestNesting) {
      in_.reject("an operand is nested too deeply");
    }
    if (in_.take("[")) {
      const Literal literal(in_.bits<u32>(in_.word()));
      in_.expect("]");
      return literal;
    }
    if (in_.take("(")) {
      return parseInterned(depth);
    }
    if (in_.take("\"")) {
      return module_.text(in_.string());
    }
    const Word word = in_.word();
    if (const std::optional<u32> place = placeOf(word, spelling::fixedIds)) {
      return Id{*place + 1};
    }
    if (word == "none") {
      return Id::None;
    }
    return word.starts_with('%') ? value(word).key : parseConstant(word, depth);
  }

  void parseInstruction() {
    const bool isNamed = in_.peek("%");
    const Id id = isNamed ? define(value(in_.word())) : module_.create(Op::Nop, Id::None, {});
    if (isNamed) {
      in_.expect("=");
    }
    const Op op = parseOp();
    const Id type = parseType(0);
    module_[id].op = op;
    module_[id].type = type;
    list(id);
    parseOperands(id);
    if (isTerminator(op) && in_.take("->")) {
      while (!in_.atEnd() && !in_.peek("@")) {
        const BlockId successor = label(in_.word()).key;
        function().addEdge(block_, successor);
      }
    }
    if (in_.take("@")) {
      module_[id].origin = module_.addOrigin(in_.bits<u64>(in_.word()));
    }
  }

  void parseOperands(Id id) {
    Vec<Id> words;
    u32 literalMask = 0;
    while (!in_.atEnd() && !in_.peek("->") && !in_.peek("@")) {
      if (module_[id].op == Op::Phi) {
        phis_.back().sources.push_back(label(in_.word()).key);
      }
      const Operand operand = parseOperand(0);
      if (words.size() < 32) {
        literalMask |= static_cast<u32>(operand.isLiteral) << words.size();
      } else if (operand.isLiteral != (literalMask >> 31 != 0)) {
        in_.reject("from the 32nd on, operands must be all literals or all values");
      }
      words.push_back(operand.word);
    }
    module_.setOperands(id, {words, literalMask});
  }

  /// Puts an instruction in the section, function or block that is being read.
  void list(Id id) {
    const Op op = module_[id].op;
    if (op == Op::Function) {
      startFunction(id);
    } else if (section_ && op != Op::Phi && !isTerminator(op)) {
      module_.section(*section_).push_back(id);
    } else if (op == Op::FunctionParameter && !module_.functions.empty()) {
      function().parameters.push_back(id);
    } else if (block_ == BlockId::None || function()[block_].terminator != Id::None) {
      in_.reject("an instruction is outside any block");
    } else {
      module_[id].block = block_;
      if (op == Op::Phi) {
        function()[block_].phis.push_back(id);
        phis_.push_back({id, {}, in_.lineNumber()});
      } else if (isTerminator(op)) {
        function()[block_].terminator = id;
      } else {
        function()[block_].body.push_back(id);
      }
    }
  }

  void startFunction(Id definition) {
    finishFunction();
    module_.functions.emplace_back().definition = definition;
    section_.reset();
    block_ = BlockId::None;
  }

  void finishFunction() {
    for (const auto& [name, block] : labels_) {
      firstUndefined(block);
    }
    rejectUndefined();
    for (const Phi& phi : phis_) {
      sortOperands(phi);
    }
    labels_.clear();
    phis_.clear();
  }

  /// Into the order of the predecessors.
  void sortOperands(const Phi& phi) {
    const Block& block = function()[module_[phi.id].block];
    if (!std::is_permutation(phi.sources.begin(), phi.sources.end(), block.predecessors.begin(),
                             block.predecessors.end())) {
      in_.start("", phi.line);
      in_.reject("a phi must name each predecessor once");
    }
    Vec<Id> sorted(phi.sources.size());
    for (u32 i = 0; i < sorted.size(); ++i) {
      sorted[block.predecessorIndex(phi.sources[i])] = module_.operand(phi.id, i);
    }
    module_.setOperands(phi.id, {sorted});
  }

  Module module_;
  Scanner in_;
  std::unordered_map<Word, Named<Id>> values_;
  std::unordered_map<Word, Named<BlockId>> labels_;
  std::optional<std::pair<u32, Word>> undefined_;
  Vec<Phi> phis_;
  std::optional<Section> section_;
  BlockId block_ = BlockId::None;
};

} // namespace

Result<Module> parse(std::string_view text) {
  return guarded([&] { return Parser().run(text); });
}

} // namespace gcnspv::ir
