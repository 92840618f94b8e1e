#include "spv/writer.hpp"

#include "ir/error.hpp"

#include <spirv/unified1/spirv.h>

namespace gcnspv::spv {
namespace {

using namespace ir;

constexpr u32 mostWordsPerInstruction = 0xffff;

bool mayBeContracted(Op op) {
  return op == Op::FAdd || op == Op::FSub || op == Op::FMul || op == Op::GlslFma;
}

[[noreturn]] void refuseLength(u32 words) {
  fail(ErrorCode::Limit, "an instruction needs {} words, more than SPIR-V allows", words);
}

/// A section of the module, or its functions.
struct Stream {
  Pool<u32> words;
  Vec<Id> sources; ///< What each instruction comes from, if the writer keeps that.
};

u32* copyLiterals(std::span<const Id> literals, u32* out) {
  return std::ranges::transform(literals, out, indexOf<Id>).out;
}

/// Numbers ids as it meets them, and writes an interned type or constant at its first use.
class Writer {
public:
  Writer(const Module& module, bool keepsSources)
      : module_(module), numbers_(module.idCount()), keepsSources_(keepsSources) {
    code().words.room(4 * std::size_t{module.idCount()});
    // Globals come first, so that what they need is interned in front of them.
    const Vec<Id>& globals = module.section(Section::Globals);
    auto trailing = globals.begin();
    for (; trailing != globals.end() && !followsAFunction(*trailing); ++trailing) {
      writeGlobal(*trailing, stream(Section::Globals));
    }
    for (u32 section = 0; section < indexOf(Section::Globals); ++section) {
      for (const Id id : module.section(static_cast<Section>(section))) {
        writeGlobal(id, streams_[section]);
      }
    }
    for (const Function& function : module.functions) {
      for (; trailing != globals.end() && *trailing < function.definition; ++trailing) {
        writeGlobal(*trailing, code());
      }
      writeFunction(function);
    }
    std::for_each(trailing, globals.end(), [&](Id id) { writeGlobal(id, code()); });
    declareWideType(type::U64, SpvCapabilityInt64);
    declareWideType(type::F64, SpvCapabilityFloat64);
  }

  Vec<u32> words() const {
    const std::array<u32, 5> header{SpvMagicNumber, module_.spirvVersion, 0, bound_, 0};
    std::size_t size = header.size();
    for (const Stream& part : streams_) {
      size += part.words.size();
    }
    Vec<u32> all;
    all.reserve(size);
    all.assign(header.begin(), header.end());
    for (const Stream& part : streams_) {
      all.insert(all.end(), part.words.begin(), part.words.end());
    }
    return all;
  }

  Id sourceOf(std::size_t index) const {
    for (const Stream& part : streams_) {
      if (index < part.sources.size()) {
        return part.sources[index];
      }
      index -= part.sources.size();
    }
    return Id::None;
  }

private:
  /// A non-semantic instruction may stand there, and then name the function.
  bool followsAFunction(Id global) const {
    return module_[global].op == Op::ExtInst && !module_.functions.empty() &&
           module_.functions[0].definition < global;
  }

  Stream& code() { return streams_.back(); }
  Stream& stream(Section section) { return streams_[indexOf(section)]; }

  u32 number(Id id) { return numbers_[id] != 0 ? numbers_[id] : numberAtFirstUse(id); }

  [[gnu::noinline]] u32 numberAtFirstUse(Id id) {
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

  /// One instruction. `writeOperands(out)` writes at most `most` words and returns their end.
  [[gnu::always_inline]] void put(Stream& to, Op op, Id source, std::size_t most,
                                  auto writeOperands) {
    u32* const start = to.words.room(1 + most);
    commit(to, opcodeOf(op), source, start, writeOperands(start + 1));
  }

  [[gnu::always_inline]] void commit(Stream& to, u32 opcode, Id source, u32* start,
                                     const u32* end) {
    const auto count = static_cast<u32>(end - start);
    if (count > mostWordsPerInstruction) {
      refuseLength(count);
    }
    *start = count << SpvWordCountShift | opcode;
    to.words.commit(count);
    if (keepsSources_) [[unlikely]] {
      to.sources.push_back(source);
    }
  }

  template <std::size_t Count>
  void put(Stream& to, Op op, const u32 (&operands)[Count]) {
    put(to, op, Id::None, Count, [&](u32* out) { return std::copy_n(operands, Count, out); });
  }

  /// For all outside functions, where text may be an operand. Operands are numbered first, as that
  /// may write to the same stream.
  void writeGlobal(Id id, Stream& to) {
    if (module_[id].type != Id::None) {
      number(module_[id].type);
    }
    u32 words = module_[id].operandCount;
    module_.forEachUse(id, [&](Id use) {
      if (module_[use].op == Op::Text) {
        words += module_[use].operandCount - 1;
      } else {
        number(use);
      }
    });
    u32* out = writeHead(id, to, words);
    for (u32 index = 0; const Id operand : module_.operands(id)) {
      if (module_[id].isLiteral(index++)) {
        *out++ = indexOf(operand);
      } else if (module_[operand].op == Op::Text) {
        out = copyLiterals(module_.operands(operand), out);
      } else {
        *out++ = numbers_[operand];
      }
    }
  }

  /// Writes an instruction up to its operands, and returns the place for their `words`.
  [[gnu::always_inline]] u32* writeHead(Id id, Stream& to, u32 words) {
    const Op op = module_[id].op;
    u32* const start = to.words.room(5 + std::size_t{words});
    u32* out = start + 1;
    if (const Id type = module_[id].type; type != Id::None) {
      *out++ = number(type);
    }
    if (has(op, trait::Result)) {
      *out++ = numbers_[id] != 0 ? numbers_[id] : numbers_[id] = bound_++;
    }
    u32 opcode = opcodeOf(op);
    if (has(op, trait::Glsl | trait::Guest)) [[unlikely]] {
      *out++ = importFor(op);
      *out++ = std::exchange(opcode, SpvOpExtInst);
    }
    commit(to, opcode, id, start, out + words);
    return out;
  }

  /// As a call, it adds about 2% to the translation of engines' shaders.
  [[gnu::always_inline]] void writeInstruction(Id id) {
    const Operands operands = module_.operandsAndLiterals(id);
    u32* out = writeHead(id, code(), static_cast<u32>(operands.size()));
    // An arithmetic shift keeps bit 31 in force for the later operands.
    auto literals = static_cast<i32>(operands.literalMask);
    for (const Id operand : operands.words) {
      *out++ = (literals & 1) != 0 ? indexOf(operand) : number(operand);
      literals >>= 1;
    }
  }

  [[gnu::noinline]] u32 importFor(Op op) {
    if (has(op, trait::Guest)) {
      fail(ErrorCode::Internal, "{} was not lowered", nameOf(op));
    }
    if (glslImport_ == 0) {
      glslImport_ = bound_++;
      // "GLSL.std.450"
      put(stream(Section::Imports), Op::ExtInstImport,
          {glslImport_, 0x4c534c47, 0x6474732e, 0x3035342e, 0});
    }
    return glslImport_;
  }

  void writeFunction(const Function& function) {
    labels_.assign(function.blockCount());
    writeAll({&function.definition, 1});
    writeAll(function.parameters);
    for (const BlockId block : function.layout) {
      put(code(), Op::Label, {label(block)});
      writeBlock(function[block]);
    }
    put(code(), Op::FunctionEnd, Id::None, 0, [](u32* out) { return out; });
  }

  [[gnu::noinline]] void writeAll(std::span<const Id> instructions) {
    for (const Id id : instructions) {
      writeInstruction(id);
      if (mayBeContracted(module_[id].op) && module_.roundsEveryOperation) {
        put(stream(Section::Annotations), Op::Decorate, {numbers_[id], SpvDecorationNoContraction});
      }
    }
  }

  void writeBlock(const Block& block) {
    for (const Id phi : block.phis) {
      writePhi(phi, block.predecessors);
    }
    writeAll(block.body);
    if (block.continueTarget != BlockId::None) {
      writeLoopMerge(block);
    } else if (block.merge != BlockId::None) {
      put(code(), Op::SelectionMerge, {label(block.merge), block.selectionControl});
    }
    writeTerminator(block.terminator, block.successors);
  }

  void writePhi(Id phi, std::span<const BlockId> predecessors) {
    put(code(), Op::Phi, phi, 2 + 2 * predecessors.size(), [&](u32* out) {
      *out++ = number(module_[phi].type);
      *out++ = number(phi);
      for (u32 i = 0; i < predecessors.size(); ++i) {
        *out++ = number(module_.operand(phi, i));
        *out++ = label(predecessors[i]);
      }
      return out;
    });
  }

  void writeLoopMerge(const Block& block) {
    static constexpr std::array<Id, 1> noControl{Id{SpvLoopControlMaskNone}};
    const std::span<const Id> control =
        block.loopControl != Id::None ? module_.operands(block.loopControl) : noControl;
    put(code(), Op::LoopMerge, Id::None, 2 + control.size(), [&](u32* out) {
      *out++ = label(block.merge);
      *out++ = label(block.continueTarget);
      return copyLiterals(control, out);
    });
  }

  /// See ir::Block for where the operands and targets of each kind lie.
  void writeTerminator(Id id, std::span<const BlockId> targets) {
    if (targets.empty()) {
      return writeAll({&id, 1});
    }
    const Op op = module_[id].op;
    const std::span<const Id> operands = module_.operands(id);
    put(code(), op, id, operands.size() + targets.size(), [&](u32* out) {
      if (op != Op::Branch) {
        *out++ = number(operands[0]);
      }
      *out++ = label(targets[0]);
      if (op == Op::BranchConditional) {
        *out++ = label(targets[1]);
        return copyLiterals(operands.subspan(1), out);
      }
      for (std::size_t i = 1; i < targets.size(); ++i) {
        // A 64-bit selector has two words for each case.
        const std::size_t perCase = (operands.size() - 1) / (targets.size() - 1);
        out = copyLiterals(operands.subspan(1 + (i - 1) * perCase, perCase), out);
        *out++ = label(targets[i]);
      }
      return out;
    });
  }

  void declareWideType(Id wide, SpvCapability capability) {
    const Vec<Id>& declared = module_.section(Section::Capabilities);
    const auto declares = [&](Id id) { return module_.literal(id, 0) == capability; };
    if (numbers_[wide] != 0 && std::ranges::none_of(declared, declares)) {
      put(stream(Section::Capabilities), Op::Capability, {u32{capability}});
    }
  }

  const Module& module_;
  Table<Id, u32> numbers_;
  Table<BlockId, u32> labels_;
  bool keepsSources_;
  u32 bound_ = 1;
  u32 glslImport_ = 0;
  std::array<Stream, indexOf(Section::Count) + 1> streams_;
};

} // namespace

Vec<u32> write(const ir::Module& module) {
  return Writer(module, false).words();
}

ir::Id sourceOf(const ir::Module& module, std::size_t index) {
  return Writer(module, true).sourceOf(index);
}

} // namespace gcnspv::spv
