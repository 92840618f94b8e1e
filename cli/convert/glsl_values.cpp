#include "cli/convert/glsl_module.hpp"

#include "gcn/isa/decoder.hpp"
#include "gcn/isa/disassembler.hpp"

namespace gcnspv::cli {

using namespace ir;

namespace {

/// Such as v4, s8to11 or vcc.
std::string registersFrom(gcn::Operand first, u32 count) {
  if (!first.isVgpr() && first.code >= gcn::Operand::sgprCount) {
    const std::string name = gcn::scalarRegisterName(first.code, count);
    return name.substr(0, name.find('['));
  }
  const u32 number = first.isVgpr() ? first.vgpr() : first.code;
  return fmt::format("{}{}{}", first.isVgpr() ? 'v' : 's', number,
                     count > 1 ? fmt::format("to{}", number + count - 1) : "");
}

/// Where an instruction leaves a result. Empty if it has no register for one.
std::string destinationOf(const gcn::Instruction& in, bool isBoolean, bool isLoaded) {
  const gcn::OpcodeInfo& info = in.info();
  const bool accessesMemory = info.has(gcn::trait::Load | gcn::trait::Store | gcn::trait::Atomic) ||
                              in.encoding == gcn::Encoding::Mimg;
  if (isBoolean && in.sdst.exists()) {
    return registersFrom(in.sdst, 2);
  }
  const bool writesMask = in.dst.isScalarRegister() && dwordsOf(info.dst) == 2;
  if (isBoolean && !writesMask) {
    return info.has(gcn::trait::WritesScc) ? "scc" : "";
  }
  if (!in.dst.exists() || info.has(gcn::trait::Store) || (accessesMemory && !isLoaded)) {
    return "";
  }
  return registersFrom(in.dst, in.dataDwords());
}

class ValueNamer {
public:
  ValueNamer(GlslModule& glsl, const InterfaceNames& names, const gcn::GuestMemory& memory)
      : glsl_(glsl), module_(glsl.module), function_(module_.functions[0]), names_(names),
        memory_(memory), facts_(module_.idCount()) {}

  void run() {
    findResults();
    for (const BlockId block : function_.layout) {
      nameBody(function_[block]);
    }
    for (const BlockId block : function_.layout) {
      for (const Id phi : function_[block].phis) {
        namePhi(phi);
      }
    }
  }

private:
  struct Facts {
    bool isResult = false; ///< Something uses it that is no part of its guest instruction.
    bool isStep = false;   ///< Its guest instruction goes on to compute a result from it.
    bool isLoaded = false;
    bool isUsedAsItIs = false; ///< And not only through a cast.
    std::string registers;
  };

  std::optional<u64> addressOf(Id id) const { return module_.guestAddress(module_[id].origin); }
  bool isView(Id id) const {
    return module_[id].op == Op::Bitcast || module_[id].op == Op::CompositeExtract;
  }

  void findResults() {
    const auto noteUses = [&](Id user) {
      module_.forEachUse(user, [&](Id used) {
        facts_[used].isUsedAsItIs |= module_[user].op != Op::Bitcast;
        while (isView(used)) {
          used = module_.operand(used, 0);
        }
        if (isView(user)) {
          return;
        }
        const bool isWithin = module_[user].op != Op::Phi && addressOf(used) == addressOf(user);
        facts_[used].isResult |= !isWithin;
        facts_[used].isStep |= isWithin && module_[user].type == module_[used].type;
        facts_[user].isLoaded |= isWithin && facts_[used].isLoaded;
      });
    };
    for (const Block& block : function_.blocks) {
      std::ranges::for_each(block.phis, noteUses);
      for (const Id id : block.body) {
        facts_[id].isLoaded = !has(module_[id].op, trait::Pure) && !isInputOrParameter(id);
        noteUses(id);
      }
      noteUses(block.terminator);
    }
  }

  bool isInputOrParameter(Id id) const {
    if (module_[id].op != Op::Load) {
      return false;
    }
    const u32 storage = module_.literal(module_[module_.operand(id, 0)].type, 0);
    return storage == SpvStorageClassInput || storage == SpvStorageClassPushConstant;
  }

  /// The variable and the offset in its array, in bytes, if this reads a word at a constant place.
  std::optional<std::pair<Id, u32>> placeOf(Id id) const {
    if (module_[id].op == Op::CompositeExtract) {
      const auto vector = placeOf(module_.operand(id, 0));
      return vector ? std::optional(
                          std::pair(vector->first, vector->second + 4 * module_.literal(id, 1)))
                    : std::nullopt;
    }
    if (module_[id].op != Op::Load || module_[module_.operand(id, 0)].op != Op::AccessChain) {
      return std::nullopt;
    }
    const std::span<const Id> chain = module_.operands(module_.operand(id, 0));
    Id type = module_.operand(module_[chain[0]].type, 1);
    u32 offset = 0;
    for (const Id index : chain.subspan(1)) {
      if (!module_.isConstant(index)) {
        return std::nullopt;
      }
      offset +=
          module_.literal(index, 0) * glsl_.decoration(type, SpvDecorationArrayStride).value_or(4);
      type = module_.operand(type, 0);
    }
    return std::pair(chain[0], offset);
  }

  /// Of a word of a constant buffer or of the parameters; usually empty.
  std::string declaredName(Id id) const {
    const auto place = widthOf(module_[id].type) == 32 ? placeOf(id) : std::nullopt;
    if (!place) {
      return "";
    }
    const auto [variable, offset] = *place;
    const InterfaceNames::Resource* resource = nullptr;
    if (const auto binding = glsl_.decoration(variable, SpvDecorationBinding)) {
      const auto found = names_.resources.find(
          {glsl_.decoration(variable, SpvDecorationDescriptorSet).value_or(0), *binding});
      resource = found != names_.resources.end() ? &found->second : nullptr;
    } else if (module_.literal(module_[variable].type, 0) == SpvStorageClassPushConstant) {
      resource = &names_.parameters;
    }
    return resource != nullptr && resource->words.contains(offset) ? resource->words.at(offset)
                                                                   : "";
  }

  std::string registersOf(Id id) const {
    std::array<u32, 2> words{};
    const std::size_t bytes =
        memory_.read(*addressOf(id), std::as_writable_bytes(std::span(words)));
    const Result<gcn::Instruction> in = gcn::decode(std::span(words).first(bytes / 4));
    return in ? destinationOf(*in, module_[id].type == type::Bool, facts_[id].isLoaded) : "";
  }

  bool fitsAVariable(Id id) const {
    const Id type = module_[id].type;
    return widthOf(type) != 0 || module_[type].op == Op::TypeVector;
  }

  /// SPIRV-Cross gives it a variable in any case.
  bool isStatement(Id id) const {
    const Op op = module_[id].op;
    const bool isPrecise =
        module_.roundsEveryOperation || glsl_.decoration(id, SpvDecorationNoContraction);
    return (isPrecise && (op == Op::FAdd || op == Op::FSub || op == Op::FMul)) || isAtomic(op) ||
           op == Op::CopyObject;
  }

  void nameBody(Block& block) {
    for (const Id id : std::exchange(block.body, {})) {
      const bool wantsStatement = module_[id].type != Id::None && nameValue(id);
      if (module_[id].op == Op::AtomicSMin || module_[id].op == Op::AtomicSMax) {
        glsl_.signedAtomics[glsl_.names.at(id)] = module_[id].type;
      }
      // Inside && or ?: only some invocations would run it.
      const bool needsStatement = has(module_[id].op, trait::Convergent);
      if ((wantsStatement || needsStatement) && fitsAVariable(id) && !isStatement(id) &&
          !glsl_.decoration(id, SpvDecorationNonUniform)) {
        // SPIRV-Cross gives each copy a variable.
        const Id original = block.body.emplace_back(module_.clone(id, module_[id].block));
        glsl_.redefine(id, Op::CopyObject, {original});
        glsl_.name(original, "t");
      }
      block.body.push_back(id);
    }
  }

  /// Whether it reads better as a statement.
  bool nameValue(Id id) {
    const Op op = module_[id].op;
    if (module_[module_[id].type].op == Op::TypePointer && op != Op::ConvertUToPtr) {
      return false;
    }
    if (const std::string declared = declaredName(id); !declared.empty()) {
      if (!facts_[id].isUsedAsItIs) {
        nameOfCast_[id] = declared;
      }
      glsl_.name(id, facts_[id].isUsedAsItIs ? declared : declared + "_bits");
      return facts_[id].isUsedAsItIs;
    }
    if (isView(id)) {
      return nameView(id);
    }
    const std::optional<u64> address = addressOf(id);
    if (!address) {
      glsl_.name(id, "t");
      return false;
    }
    const bool isPlainRead = isInputOrParameter(id) || placeOf(id);
    const bool isResult = facts_[id].isResult && !isPlainRead;
    const std::string& registers = facts_[id].registers =
        isResult && !facts_[id].isStep ? registersOf(id) : "";
    glsl_.name(id,
               fmt::format("{}_{:04x}", registers.empty() ? "t" : registers, *address & 0xffff));
    return isResult;
  }

  bool nameView(Id id) {
    const Id source = module_.operand(id, 0);
    facts_[id].registers = facts_[source].registers;
    if (const auto declared = nameOfCast_.find(source); declared != nameOfCast_.end()) {
      glsl_.name(id, declared->second);
      return true;
    }
    const auto named = glsl_.names.find(source);
    const Id type = module_[id].type;
    const std::string suffix = module_[id].op != Op::Bitcast
                                   ? std::string(1, "xyzw"[module_.literal(id, 1) % 4])
                               : isFloat(type) ? "float"
                                               : "bits";
    constexpr std::size_t longestStem = 80;
    const bool hasStem = named != glsl_.names.end() && named->second.size() < longestStem;
    glsl_.name(id, (hasStem ? named->second : "t") + "_" + suffix);
    return false;
  }

  void namePhi(Id phi) {
    std::string& registers = facts_[phi].registers;
    module_.forEachUse(phi, [&](Id used) {
      if (registers.empty()) {
        registers = facts_[used].registers;
      }
    });
    glsl_.name(phi, registers.empty() ? "phi" : registers + "_phi");
  }

  GlslModule& glsl_;
  Module& module_;
  Function& function_;
  const InterfaceNames& names_;
  const gcn::GuestMemory& memory_;
  Table<Id, Facts> facts_;
  std::map<Id, std::string> nameOfCast_; ///< A constant's name goes to its float, if it has one.
};

} // namespace

void nameValues(GlslModule& glsl, const InterfaceNames& names, const gcn::GuestMemory& memory) {
  ValueNamer(glsl, names, memory).run();
}

} // namespace gcnspv::cli
