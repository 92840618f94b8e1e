#include "gcn/listing/assembler.hpp"

#include "gcn/dumps/cursor.hpp"
#include "gcn/isa/registers.hpp"
#include "gcn/listing/parsing.hpp"

#include <algorithm>
#include <charconv>
#include <map>

namespace gcnspv::gcn {
namespace {

/// A footer has 24 bits for a program's size.
constexpr u64 mostAssembledBytes = (1 << 24) - 4;
constexpr u32 nopWord = 0xbf800000;

/// A label, a directive or an instruction.
struct Statement {
  std::span<const Token> tokens; ///< With one more, for the end.
  bool isLabel = false;
  bool isNeo = false;
  bool isSettled = false; ///< No label bears on it.
  std::string bytes;
  std::size_t room = 4; ///< What an instruction gets while it is not settled.
};

/// Follows the directives that choose what is assembled, and parts the labels from the rest.
class StatementList {
public:
  std::vector<Statement> statements;

  StatementList(const std::vector<std::vector<Token>>& lines, bool isNeo) : isNeo_(isNeo) {
    for (const std::span<const Token> line : lines) {
      add(line);
    }
    if (!conditions_.empty()) {
      mistakeAt(*conditions_.back().start, "this .ifdef has no .endif");
    }
  }

private:
  struct Condition {
    const Token* start;
    bool holds;
  };

  void add(std::span<const Token> tokens) {
    const LineReader::Symbols none;
    LineReader line(tokens, none);
    if (line.sees(".ifdef") || line.sees(".else") || line.sees(".endif")) {
      return choose(line);
    }
    if (failing_ != 0) {
      return;
    }
    for (; line.peek().kind == Token::Name && line.sees(":", 1); line.take(), line.take()) {
      statements.push_back({line.rest().first(2), true});
    }
    if (line.accept(".neo")) {
      isNeo_ = true;
      line.expectEnd();
    } else if (!line.isAtEnd()) {
      statements.push_back({line.rest(), false, isNeo_});
    }
  }

  void choose(LineReader& line) {
    const Token& word = line.take();
    if (word.text == ".ifdef") {
      line.expect("gcnspv");
      conditions_.push_back({&word, true});
    } else if (conditions_.empty() || (word.text == ".else" && !conditions_.back().holds)) {
      mistakeAt(word, "this {} has no .ifdef", word.text);
    } else if (word.text == ".else") {
      conditions_.back().holds = false;
      ++failing_;
    } else {
      failing_ -= conditions_.back().holds ? 0 : 1;
      conditions_.pop_back();
    }
    line.expectEnd();
  }

  bool isNeo_;
  std::vector<Condition> conditions_;
  u32 failing_ = 0;
};

void appendBytes(std::string& bytes, u64 value, u32 count) {
  for (u32 index = 0; index < count; ++index) {
    bytes += static_cast<char>(value >> 8 * index);
  }
}

/// Goes over the statements until no label moves, and then gives more room to the instructions that
/// need it for those labels. They only ever grow, so that ends.
class Assembler {
public:
  Assembler(std::vector<Statement> statements, const AssemblyOptions& options)
      : statements_(std::move(statements)), options_(options) {}

  std::vector<AssembledProgram> run() && {
    constexpr u32 mostPasses = 2 * patientPasses;
    for (; pass_ < 2 || moved_ != nullptr || makeRoom(); ++pass_) {
      if (pass_ >= mostPasses && moved_ != nullptr) {
        mistakeAt(*moved_, "the value of {} depends on itself", quoted(*moved_));
      }
      makePass();
    }
    if (mistake_) {
      throw Mistake(*mistake_);
    }
    return std::move(programs_);
  }

private:
  /// After so many, whatever depends on a label takes its long form.
  static constexpr u32 patientPasses = 16;

  struct Symbol {
    Amount amount;
    const Token* definition;
  };

  static bool awaitsLabels(const Statement& statement) {
    return !statement.isLabel && !statement.isSettled && statement.tokens[0].text[0] != '.';
  }

  bool makeRoom() {
    bool grows = false;
    for (Statement& statement : statements_) {
      if (awaitsLabels(statement) && statement.bytes.size() > statement.room) {
        statement.room = statement.bytes.size();
        grows = true;
      }
    }
    return grows;
  }

  void makePass() {
    moved_ = nullptr;
    mistake_.reset();
    programs_.clear();
    total_ = 0;
    startProgram({});
    for (Statement& statement : statements_) {
      statement.isLabel ? addLabel(statement.tokens[0]) : addStatement(statement);
    }
    endProgram();
    if (programs_.empty() && !mistake_) {
      fail(ErrorCode::BadInput, "{}: the listing has no instructions", options_.fileName);
    }
    place();
  }

  void place() {
    u64 next = 0;
    for (AssembledProgram& program : programs_) {
      program.placement = {next, next, next + 4 * program.words.size()};
      next = program.placement.after;
    }
    if (options_.place) {
      options_.place(programs_);
    }
    std::vector<Placement> all;
    std::ranges::transform(programs_, std::back_inserter(all), &AssembledProgram::placement);
    if (std::exchange(placements_, all) != all && moved_ == nullptr) {
      moved_ = statements_[0].tokens.data();
    }
  }

  void startProgram(ProgramName name) {
    const std::size_t index = programs_.size();
    current_ = {std::move(name), index < placements_.size() ? placements_[index] : Placement{}};
    bytes_.clear();
  }

  void endProgram() {
    if (!bytes_.empty()) {
      current_.words = wordsOf(std::as_bytes(std::span(bytes_)));
      programs_.push_back(std::move(current_));
    } else if (start_ != nullptr && pass_ != 0 && !mistake_) {
      mistake_.emplace(*start_, fmt::format("no instructions follow {}", quoted(*start_)));
    }
    start_ = nullptr;
  }

  u64 address() const { return current_.placement.address + bytes_.size(); }

  void addLabel(const Token& label) {
    if (std::optional<ProgramName> name = ProgramName::of(label.text)) {
      endProgram();
      startProgram(std::move(*name));
      start_ = &label;
    }
    const auto isSide = [&](std::string_view prefix) {
      return label.text.starts_with(prefix) && ProgramName::of(label.text.substr(prefix.size()));
    };
    const u64 value = isSide(beforePrefix)  ? current_.placement.before
                      : isSide(afterPrefix) ? current_.placement.after
                                            : address();
    define(label, {static_cast<i64>(value), true});
  }

  void define(const Token& name, Amount amount) {
    const auto [symbol, isNew] = symbols_.try_emplace(name.text, Symbol{amount, &name});
    if (symbol->second.definition != &name) {
      mistakeAt(name, "{} is already defined on line {}", quoted(name),
                symbol->second.definition->line);
    }
    if (std::exchange(symbol->second.amount, amount) != amount || isNew) {
      moved_ = &name;
    }
  }

  Amount valueOf(const Token& name) {
    usesSymbol_ = true;
    if (name.text == ".") {
      return {static_cast<i64>(address()), true};
    }
    if (const auto found = symbols_.find(name.text); found != symbols_.end()) {
      return found->second.amount;
    }
    std::vector<std::string_view> names;
    if (pass_ != 0 && !mistake_) {
      for (const auto& [known, symbol] : symbols_) {
        names.push_back(known);
      }
    }
    mistakeAt(name, "{} is neither a register nor a label{}", quoted(name),
              suggestionFor(name, names));
  }

  void addStatement(Statement& statement) {
    const Token& first = statement.tokens[0];
    if (!statement.isSettled) {
      usesSymbol_ = false;
      try {
        statement.bytes = bytesOf(statement);
        statement.isSettled = !usesSymbol_;
      } catch (const Mistake& mistake) {
        // It may go away once the labels are where they belong.
        if (!usesSymbol_) {
          throw;
        }
        mistake_ = mistake_.value_or(mistake);
        statement.bytes.resize(std::max<std::size_t>(statement.bytes.size(), 4));
      }
    }
    if (first.text[0] != '.' && !statement.bytes.empty() && bytes_.size() % 4 != 0 && !mistake_) {
      mistake_.emplace(first, "an instruction must start at a multiple of 4; add .p2align 2");
    }
    const std::size_t size = awaitsLabels(statement) ? statement.room : statement.bytes.size();
    total_ += size;
    if (total_ > mostAssembledBytes) {
      mistakeAt(first, "the code is larger than the limit of 16 MiB");
    }
    const std::size_t end = bytes_.size() + size;
    (bytes_ += statement.bytes).resize(end);
    current_.lines.resize((bytes_.size() + 3) / 4, first.line);
  }

  std::string bytesOf(const Statement& statement) {
    LineReader line(statement.tokens, lookUp_);
    if (line.peek().kind != Token::Name) {
      line.failToFind("an instruction, a directive or a label");
    }
    if (line.peek().text[0] == '.') {
      std::string bytes = directive(line);
      line.expectEnd();
      return bytes;
    }
    const bool staysLong = statement.room == 8 || pass_ >= patientPasses;
    Encoded encoded = parseInstruction(line, {address(), statement.isNeo});
    if (staysLong && encoded.size == 4) {
      encoded = parseInstruction(line, {address(), statement.isNeo, true});
    }
    std::string bytes;
    appendBytes(bytes, encoded.bits, encoded.size);
    return bytes;
  }

  std::string directive(LineReader& line) {
    enum : u8 { Byte, Short, Long, Quad, Float, Zero, Align, Set, Text };
    constexpr std::string_view names[] = {".byte", ".short",   ".long", ".quad", ".float",
                                          ".zero", ".p2align", ".set",  ".text"};
    const u32 kind = line.oneOf(names);
    std::string bytes;
    if (kind <= Float) {
      const u32 size = kind == Float ? 4 : 1U << kind;
      do {
        appendBytes(bytes, kind == Float ? single(line) : datum(line, size), size);
      } while (line.accept(","));
    } else if (kind == Zero) {
      bytes.resize(line.integer("the number of bytes", 0, mostAssembledBytes));
    } else if (kind == Align) {
      usesSymbol_ = true;
      const u64 padding = -bytes_.size() % (u64{1} << line.integer("the power of two", 0, 8));
      for (bytes.resize(padding % 4); bytes.size() < padding;) {
        appendBytes(bytes, nopWord, 4);
      }
    } else if (kind == Set) {
      if (line.peek().kind != Token::Name) {
        line.failToFind("a name");
      }
      const Token& name = line.take();
      line.expect(",");
      define(name, line.expression());
    }
    return bytes;
  }

  static u64 datum(LineReader& line, u32 size) {
    return size == 8
               ? line.expression().value
               : line.integer("the value", -(i64{1} << (8 * size - 1)), (i64{1} << 8 * size) - 1);
  }

  static u64 single(LineReader& line) {
    const Token& start = line.peek();
    const std::optional<double> value = line.acceptFloat();
    const std::optional<u32> bits = syntax::floatLiteral(
        value ? *value : static_cast<double>(line.expression().value), OperandType::F32);
    if (!bits) {
      mistakeAt(start, "the number is too large for a float");
    }
    return *bits;
  }

  std::vector<Statement> statements_;
  const AssemblyOptions& options_;
  const LineReader::Symbols lookUp_ = [this](const Token& name) { return valueOf(name); };
  std::map<std::string, Symbol> symbols_;
  std::vector<Placement> placements_; ///< As the last pass left them.
  u32 pass_ = 0;

  // Of this pass.
  std::vector<AssembledProgram> programs_;
  const Token* moved_ = nullptr;
  std::optional<Mistake> mistake_;
  u64 total_ = 0;
  AssembledProgram current_;
  const Token* start_ = nullptr; ///< Its label.
  std::string bytes_;
  bool usesSymbol_ = false;
};

} // namespace

std::string ProgramName::label() const {
  return fmt::format("{}{}shader{}", role, role.empty() ? "" : "_",
                     offset ? fmt::format("_{:x}", *offset) : "");
}

std::optional<ProgramName> ProgramName::of(std::string_view label) {
  const std::size_t at = label.find("shader");
  if (at == std::string_view::npos) {
    return std::nullopt;
  }
  ProgramName name{std::string(label.substr(0, at == 0 ? 0 : at - 1))};
  if (const std::size_t digits = label.find('_', at); digits != std::string_view::npos) {
    const std::string number(label.substr(digits + 1));
    std::from_chars(number.data(), number.data() + number.size(), name.offset.emplace(), 16);
  }
  const bool isRole = name.role.empty() || name.role == "fetch" || name.role == "copy" ||
                      std::ranges::count(stageNames, name.role) != 0;
  return isRole && name.label() == label ? std::optional(name) : std::nullopt;
}

Result<std::vector<AssembledProgram>> assembleListing(std::string_view text,
                                                      const AssemblyOptions& options) {
  return guarded([&] {
    if (text.find('\0') != std::string_view::npos) {
      fail(ErrorCode::BadInput,
           "{}: it has zero bytes, so it is binary or UTF-16; save the listing as UTF-8",
           options.fileName);
    }
    try {
      const std::vector<std::vector<Token>> lines = tokenize(text);
      return Assembler(StatementList(lines, options.isNeo).statements, options).run();
    } catch (const Mistake& mistake) {
      fail(ErrorCode::BadInput, "{}:{}:{}: {}", options.fileName, mistake.line, mistake.column,
           mistake.message);
    }
  });
}

} // namespace gcnspv::gcn
