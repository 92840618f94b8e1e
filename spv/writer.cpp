#include "spv/writer.hpp"

#include "ir/error.hpp"

#include <spirv/unified1/spirv.h>

namespace gcnspv::spv {
namespace {

using namespace ir;

constexpr u32 mostWordsPerInstruction = 0xffff;

u32 header(Op op, u32 words) {
  return words << SpvWordCountShift | opcodeOf(op);
}

bool mayBeContracted(Op op) {
  return op == Op::FAdd || op == Op::FSub || op == Op::FMul || op == Op::GlslFma;
}

/// Appends words without a capacity check for each.
class Stream {
public:
  using Place = std::pair<const Stream*, std::size_t>;

  /// Room for `count` words, to be filled and then passed to `commit`.
  u32* open(std::size_t count) {
    if (size_ + count > words_.size()) {
      words_.resize(2 * (size_ + count) + 64);
    }
    return words_.data() + size_;
  }
  void commit(const u32* end) { size_ = static_cast<std::size_t>(end - words_.data()); }

  void put(Op op, std::initializer_list<u32> operands) {
    u32* out = open(operands.size() + 1);
    *out++ = header(op, static_cast<u32>(operands.size()) + 1);
    commit(std::copy(operands.begin(), operands.end(), out));
  }
  std::span<const u32> words() const { return {words_.data(), size_}; }
  Place placeOf(std::size_t word) const { return {this, word}; }

private:
  Vec<u32> words_;
  std::size_t size_ = 0;
};

class Writer {
public:
  explicit Writer(const Module& module) : module_(module), numbers_(module.idCount()) {}

  Vec<u32> run() {
    // Globals come first, so that what they need is interned in front of them.
    const Vec<Id>& globals = module_.section(Section::Globals);
    auto trailing = globals.begin();
    for (; trailing != globals.end() && !followsAFunction(*trailing); ++trailing) {
      writeGlobal(*trailing, stream(Section::Globals));
    }
    for (u32 section = 0; section < indexOf(Section::Globals); ++section) {
      writeSection(static_cast<Section>(section));
    }
    for (const Function& function : module_.functions) {
      for (; trailing != globals.end() && *trailing < function.definition; ++trailing) {
        writeGlobal(*trailing, code_);
      }
      writeFunction(function);
    }
    std::for_each(trailing, globals.end(), [&](Id id) { writeGlobal(id, code_); });
    declareWideType(type::U64, SpvCapabilityInt64);
    declareWideType(type::F64, SpvCapabilityFloat64);
    return assemble();
  }

  /// Writes the module, and returns what the instruction with that index comes from.
  Id sourceOf(std::size_t index) {
    keepsSources_ = true;
    run();
    for (std::size_t i = 0; i <= sections_.size(); ++i) {
      const Stream& part = i < sections_.size() ? sections_[i] : code_;
      for (std::size_t at = 0; at < part.words().size(); at += part.words()[at] >> 16) {
        if (index-- == 0) {
          const auto found = std::ranges::find(sources_, part.placeOf(at), &Source::first);
          return found != sources_.end() ? found->second : Id::None;
        }
      }
    }
    return Id::None;
  }

private:
  using Source = std::pair<Stream::Place, Id>;

  /// `id` is written next.
  void noteSource(Id id, const Stream& to) {
    if (keepsSources_) [[unlikely]] {
      sources_.emplace_back(to.placeOf(to.words().size()), id);
    }
  }

  /// A non-semantic instruction may stand there, and then name the function.
  bool followsAFunction(Id global) const {
    return module_[global].op == Op::ExtInst && !module_.functions.empty() &&
           module_.functions[0].definition < global;
  }

  Stream& stream(Section section) { return sections_[indexOf(section)]; }

  u32 number(Id id) {
    const u32 known = numbers_[id];
    return known != 0 ? known : firstMention(id);
  }

  u32 firstMention(Id id) {
    numbers_[id] = bound_++;
    if (module_[id].block == BlockId::Interned) {
      writeGlobal(id, stream(Section::Globals));
    }
    return numbers_[id];
  }

  u32 label(BlockId block) {
    u32& known = labels_[block];
    return known != 0 ? known : known = bound_++;
  }

  void writeSection(Section section) {
    for (const Id id : module_.section(section)) {
      writeGlobal(id, stream(section));
    }
  }

  /// Numbers the operands first, as that may write to the same stream.
  void writeGlobal(Id id, Stream& to) {
    std::size_t textWords = 0;
    if (module_[id].type != Id::None) {
      number(module_[id].type);
    }
    module_.forEachUse(id, [&](Id use) {
      if (module_[use].op == Op::Text) {
        textWords += module_[use].operandCount;
      } else {
        number(use);
      }
    });
    writeInstruction<true>(id, to, textWords);
  }

  template <bool MayHoldText>
  void writeInstruction(Id id, Stream& to, std::size_t extraWords = 0) {
    const Instruction& instruction = module_[id];
    noteSource(id, to);
    u32* const start = to.open(instruction.operandCount + extraWords + 5);
    u32* out = writeHead(id, start);
    auto literals = static_cast<i32>(instruction.literalMask);
    for (const Id operand : module_.operands(id)) {
      if ((literals & 1) != 0) {
        *out++ = indexOf(operand);
      } else if (MayHoldText && module_[operand].op == Op::Text) {
        for (const Id word : module_.operands(operand)) {
          *out++ = indexOf(word);
        }
      } else {
        *out++ = number(operand);
      }
      literals >>= 1;
    }
    close(has(instruction.op, trait::Glsl) ? Op::ExtInst : instruction.op, start, out, to);
  }

  /// Writes what comes between an instruction's first word and its operands.
  u32* writeHead(Id id, u32* start) {
    const Instruction& instruction = module_[id];
    u32* out = start + 1;
    if (has(instruction.op, trait::Guest)) {
      fail(ErrorCode::Internal, "{} was not lowered", nameOf(instruction.op));
    }
    if (instruction.type != Id::None) {
      *out++ = number(instruction.type);
    }
    if (has(instruction.op, trait::Result)) {
      *out++ = number(id);
    }
    if (has(instruction.op, trait::Glsl)) {
      *out++ = glslImport();
      *out++ = opcodeOf(instruction.op);
    }
    return out;
  }

  static void close(Op op, u32* start, const u32* end, Stream& to) {
    const auto count = static_cast<u32>(end - start);
    if (count > mostWordsPerInstruction) {
      fail(ErrorCode::Limit, "an Op{} needs {} words, more than SPIR-V allows", nameOf(op), count);
    }
    *start = header(op, count);
    to.commit(end);
  }

  u32 glslImport() {
    if (glslImport_ == 0) {
      glslImport_ = bound_++;
      // "GLSL.std.450"
      stream(Section::Imports)
          .put(Op::ExtInstImport, {glslImport_, 0x4c534c47, 0x6474732e, 0x3035342e, 0});
    }
    return glslImport_;
  }

  void writeFunction(const Function& function) {
    labels_.assign(function.blockCount());
    writeInstruction<false>(function.definition, code_);
    for (const Id parameter : function.parameters) {
      writeInstruction<false>(parameter, code_);
    }
    for (const BlockId block : function.layout) {
      code_.put(Op::Label, {label(block)});
      writeBlock(function[block]);
    }
    code_.put(Op::FunctionEnd, {});
  }

  void writeBlock(const Block& block) {
    for (const Id phi : block.phis) {
      noteSource(phi, code_);
      u32* const start = code_.open(3 + 2 * block.predecessors.size());
      u32* out = writeHead(phi, start);
      for (u32 i = 0; i < block.predecessors.size(); ++i) {
        *out++ = number(module_.operand(phi, i));
        *out++ = label(block.predecessors[i]);
      }
      close(Op::Phi, start, out, code_);
    }
    for (const Id id : block.body) {
      writeInstruction<false>(id, code_);
      if (module_.roundsEveryOperation && mayBeContracted(module_[id].op)) {
        stream(Section::Annotations).put(Op::Decorate, {numbers_[id], SpvDecorationNoContraction});
      }
    }
    if (block.continueTarget != BlockId::None) {
      writeLoopMerge(block);
    } else if (block.merge != BlockId::None) {
      code_.put(Op::SelectionMerge, {label(block.merge), block.selectionControl});
    }
    writeTerminator(block);
  }

  void writeLoopMerge(const Block& block) {
    static constexpr std::array<Id, 1> noControl{Id{SpvLoopControlMaskNone}};
    const std::span<const Id> control =
        block.loopControl != Id::None ? module_.operands(block.loopControl) : noControl;
    u32* const start = code_.open(3 + control.size());
    start[1] = label(block.merge);
    start[2] = label(block.continueTarget);
    close(Op::LoopMerge, start,
          std::transform(control.begin(), control.end(), start + 3, indexOf<Id>), code_);
  }

  void writeTerminator(const Block& block) {
    const Op op = module_[block.terminator].op;
    const std::span<const Id> operands = module_.operands(block.terminator);
    noteSource(block.terminator, code_);
    if (block.successors.empty()) {
      writeInstruction<false>(block.terminator, code_);
    } else if (op == Op::Branch) {
      code_.put(op, {label(block.successors[0])});
    } else if (op == Op::BranchConditional && operands.size() == 3) {
      code_.put(op, {number(operands[0]), label(block.successors[0]), label(block.successors[1]),
                     indexOf(operands[1]), indexOf(operands[2])});
    } else if (op == Op::BranchConditional) {
      code_.put(op, {number(operands[0]), label(block.successors[0]), label(block.successors[1])});
    } else {
      writeSwitch(operands, block.successors);
    }
  }

  void writeSwitch(std::span<const Id> operands, std::span<const BlockId> targets) {
    u32* const start = code_.open(1 + operands.size() + targets.size());
    u32* out = start + 1;
    *out++ = number(operands[0]);
    *out++ = label(targets[0]);
    const Id* literal = operands.data() + 1;
    for (const BlockId target : targets.subspan(1)) {
      // A 64-bit selector has two words for each case.
      for (std::size_t i = 0; i < (operands.size() - 1) / (targets.size() - 1); ++i) {
        *out++ = indexOf(*literal++);
      }
      *out++ = label(target);
    }
    close(Op::Switch, start, out, code_);
  }

  void declareWideType(Id wide, SpvCapability capability) {
    const Vec<Id>& declared = module_.section(Section::Capabilities);
    const auto declares = [&](Id id) { return module_.literal(id, 0) == capability; };
    if (numbers_[wide] != 0 && std::none_of(declared.begin(), declared.end(), declares)) {
      stream(Section::Capabilities).put(Op::Capability, {capability});
    }
  }

  Vec<u32> assemble() const {
    const std::array<u32, 5> head{SpvMagicNumber, module_.spirvVersion, 0, bound_, 0};
    std::size_t size = head.size() + code_.words().size();
    for (const Stream& section : sections_) {
      size += section.words().size();
    }
    Vec<u32> words(size);
    u32* out = std::copy(head.begin(), head.end(), words.data());
    for (const Stream& section : sections_) {
      out = std::copy(section.words().begin(), section.words().end(), out);
    }
    std::copy(code_.words().begin(), code_.words().end(), out);
    return words;
  }

  const Module& module_;
  Table<Id, u32> numbers_;
  Table<BlockId, u32> labels_;
  u32 bound_ = 1;
  u32 glslImport_ = 0;
  std::array<Stream, indexOf(Section::Count)> sections_;
  Stream code_;
  bool keepsSources_ = false;
  Vec<Source> sources_;
};

} // namespace

Vec<u32> write(const ir::Module& module) {
  return Writer(module).run();
}

ir::Id sourceOf(const ir::Module& module, std::size_t index) {
  return Writer(module).sourceOf(index);
}

} // namespace gcnspv::spv
