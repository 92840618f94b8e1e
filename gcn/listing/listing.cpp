#include "gcn/listing/listing.hpp"

#include "gcn/dumps/infer/operands.hpp"
#include "gcn/isa/decoder.hpp"
#include "gcn/isa/disassembler.hpp"
#include "gcn/isa/encoder.hpp"
#include "gcn/listing/code_map.hpp"
#include "gcn/listing/llvm_limits.hpp"
#include "gcn/listing/parsing.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace gcnspv::gcn {
namespace {

std::string longDirective(std::span<const u32> words) {
  return fmt::format(".long {:#010x}", fmt::join(words, ", "));
}

/// LLVM knows nothing of Neo, so there our own assembler is asked.
bool assemblesTo(const std::string& text, u64 bits) {
  const LineReader::Symbols none = [](const Token& name) -> Amount { throw Mistake(name, ""); };
  try {
    return parseInstruction({tokenize(text)[0], none}, {.isNeo = true}).bits == bits;
  } catch (const Mistake&) {
    return false;
  }
}

class Lister {
public:
  explicit Lister(const Code& code)
      : code_(code), name_(code.name.value_or(ProgramName{}).label()), map_(code.words) {
    map_.fillGaps();
    std::ranges::sort(map_.computedDistances);
  }

  std::vector<ListingLine> run() && {
    findLabels();
    if (code_.name) {
      addLabel(name_);
    }
    if (looksBefore_) {
      addLabel(std::string(beforePrefix) + name_);
    }
    addLines();
    if (looksAfter_) {
      addLabel(std::string(afterPrefix) + name_);
    }
    if (usesNeo_) {
      lines_.insert(lines_.begin(), {".neo"});
    }
    return std::move(lines_);
  }

private:
  i64 size() const { return std::ssize(code_.words) * 4; }
  u64 addressOf(std::size_t word) const { return code_.address + 4 * word; }
  std::string labelOf(std::size_t word) const {
    return fmt::format("{}{:x}", code_.labelPrefix, addressOf(word));
  }
  void addLabel(const std::string& label) { lines_.push_back({label + ':'}); }

  /// An expression for any place, which needs no brackets to be subtracted.
  std::string placeText(i64 place) {
    if (place < 0 || place >= size()) {
      (place < 0 ? looksBefore_ : looksAfter_) = true;
      return place < 0 ? fmt::format("({}{} - {:#x})", beforePrefix, name_, -place)
                       : fmt::format("({}{} + {:#x})", afterPrefix, name_, place - size());
    }
    const std::size_t word = place / 4 - (map_.useOf(place / 4) == CodeMap::Second ? 1 : 0);
    labels_.insert(word);
    const u64 rest = place - 4 * word;
    return rest == 0 ? labelOf(word) : fmt::format("({} + {})", labelOf(word), rest);
  }

  void findLabels() {
    for (std::size_t word = 0; word < code_.words.size(); ++word) {
      if (map_.useOf(word) == CodeMap::Start) {
        const Instruction in = *map_.instructionAt(word);
        if (hasBranchTarget(in) || map_.distances.contains(word)) {
          addInstruction(word);
        }
      }
    }
    lines_.clear();
  }

  void addLines() {
    for (std::size_t word = 0; word < code_.words.size();) {
      if (labels_.contains(word)) {
        addLabel(labelOf(word));
      }
      word += map_.useOf(word) == CodeMap::Start ? addInstruction(word) : addData(word);
    }
  }

  /// Returns the number of words, as does the next.
  std::size_t addData(std::size_t word) {
    std::size_t count = 1;
    std::string note;
    if (map_.useOf(word) == CodeMap::Data) {
      while (count < 4 && word + count < code_.words.size() &&
             map_.useOf(word + count) == CodeMap::Data && !labels_.contains(word + count)) {
        ++count;
      }
    } else {
      const Result<Instruction> in = map_.instructionAt(word);
      note = in ? "the next word starts an instruction of its own" : in.error().message;
    }
    lines_.push_back(
        {longDirective(std::span(code_.words).subspan(word, count)), addressOf(word), note});
    return count;
  }

  std::size_t addInstruction(std::size_t word) {
    const Instruction in = *map_.instructionAt(word);
    const auto own = std::span(code_.words).subspan(word, in.size / 4);
    const auto distance = map_.distances.find(word);
    if (distance != map_.distances.end() && hasOnlyItsFields(in, own) &&
        (distance->second.form != Distance::UpperHalf || mayChangeSign(distance->second))) {
      addDistance(word, in, distance->second);
    } else {
      lines_.push_back(plainLine(word, in));
    }
    return own.size();
  }

  static bool hasOnlyItsFields(const Instruction& in, std::span<const u32> words) {
    return encode(in) == join64(words[0], words.size() > 1 ? words[1] : 0);
  }

  bool mayChangeSign(const Distance& distance) const {
    return code_.movesAlone && (distance.to < 0 || distance.to >= size());
  }

  ListingLine plainLine(std::size_t word, const Instruction& in) {
    const auto own = std::span(code_.words).subspan(word, in.size / 4);
    ListingLine line{disassemble(in, surroundingsOf(word, in)), addressOf(word)};
    const bool needsNeo = in.neo == NeoUse::Needed;
    if (needsNeo && !code_.isNeo) {
      return {longDirective(own), line.address, fmt::format("{}: {}", line.text, needsNeoMode)};
    }
    if (!hasOnlyItsFields(in, own) ||
        !(needsNeo ? assemblesTo(line.text, encode(in)) : isSpellable(in))) {
      return {longDirective(own), line.address, line.text};
    }
    usesNeo_ |= needsNeo;
    if (std::ranges::binary_search(map_.computedDistances, word)) {
      line.note = "a computed distance: it will not follow code that moves";
    } else if (in.opcode == Opcode::s_waitcnt && (in.immediate & ~syntax::counterBits) != 0) {
      // ACO also sets the bits of later GPUs, for which LLVM has only a number.
      Instruction meant = in;
      meant.immediate &= syntax::counterBits;
      line.note = disassemble(meant);
    } else if (hasBranchTarget(in) && !isLabelled(word, in)) {
      line.note = fmt::format("to {:#x}, where no instruction of this listing starts",
                              in.branchTarget(addressOf(word)) & addressMask);
    }
    return line;
  }

  bool isLabelled(std::size_t word, const Instruction& branch) const {
    const u64 target = branch.branchTarget(4 * word) / 4;
    return target < code_.words.size() && map_.useOf(target) != CodeMap::Second;
  }

  Surroundings surroundingsOf(std::size_t word, const Instruction& in) {
    if (hasBranchTarget(in) && isLabelled(word, in)) {
      return {placeText(static_cast<i64>(in.branchTarget(4 * word)))};
    }
    if (in.encoding != Encoding::Mimg) {
      return {};
    }
    const auto use = std::ranges::find(code_.images, addressOf(word), &ImageUse::address);
    const TextureType usual = in.da ? TextureType::T2DArray : TextureType::T2D;
    const u32 dwords = imageAddressDwords(in, use != code_.images.end() ? use->type : usual);
    return {.imageAddressDwords = in.src[0].vgpr() + dwords <= 256 ? dwords : 0};
  }

  std::string distanceText(const Distance& distance) {
    const std::string from = placeText(distance.from);
    const std::string to = placeText(distance.to);
    switch (distance.form) {
    case Distance::Added:
      return fmt::format("{} - {}", to, from);
    case Distance::Subtracted:
      return fmt::format("{} - {}", from, to);
    case Distance::InDwords:
      return fmt::format("({} - {}) / 4", to, from);
    case Distance::UpperHalf:
      break;
    }
    return fmt::format("({} - {}) >> 32", to, from);
  }

  /// LLVM takes labels only in a literal, so for any other constant it is given the number.
  void addDistance(std::size_t word, const Instruction& in, const Distance& distance) {
    const bool isSum = in.encoding == Encoding::Sop2;
    // A short offset in a second word would come back in the first.
    if ((!isSum && !isSpellable(in)) || in.neo != NeoUse::None) {
      lines_.push_back(plainLine(word, in));
      return;
    }
    const std::string text = distanceText(distance);
    if (isSum && in.size == 8) {
      lines_.push_back({disassemble(in, {text}), addressOf(word)});
      return;
    }
    lines_.push_back({".ifdef gcnspv"});
    lines_.push_back(
        {disassemble(in, {isSum ? fmt::format("inline({})", text) : text}), addressOf(word)});
    lines_.push_back({".else"});
    lines_.push_back({"    " + plainLine(word, in).text});
    lines_.push_back({".endif"});
  }

  const Code& code_;
  std::string name_;
  CodeMap map_;
  std::set<std::size_t> labels_;
  bool looksBefore_ = false;
  bool looksAfter_ = false;
  bool usesNeo_ = false;
  std::vector<ListingLine> lines_;
};

} // namespace

std::vector<ListingLine> listCode(const Code& code) {
  return Lister(code).run();
}

std::string formatListing(std::span<const ListingLine> lines) {
  std::string text;
  for (const auto& [statement, address, note] : lines) {
    text += address ? fmt::format("    {:<51} ; {:#x}{}{}\n", statement, *address,
                                  note.empty() ? "" : "  ", note)
                    : statement + '\n';
  }
  return text;
}

} // namespace gcnspv::gcn
