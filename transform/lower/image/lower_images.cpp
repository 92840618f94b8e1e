#include "transform/lower/passes.hpp"

#include "gcn/memory_operations.hpp"
#include "ir/rewriter.hpp"
#include "transform/lower/image/read_backs.hpp"
#include "transform/lower/image/texture_heap.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using gcn::TextureAction;

/// Whether the instruction can do anything with such a T#.
bool suitsInstruction(const Texture& texture) {
  const TextureAction action = texture.control.action;
  const bool writes = action == TextureAction::Store || action == TextureAction::Atomic;
  if (texture.kind == gcn::TexelKind::Fmask) {
    return !writes && !texture.control.hasSampler();
  }
  if (!writes && texture.control.packed == 0) {
    return texture.kind != gcn::TexelKind::Foreign ||
           !gcn::formatInfoOf(texture.dataFormat()).hasStencil();
  }
  const u32 bytes = gcn::texelBytesOf(texture.dataFormat());
  if (!writes) {
    return bytes != 0;
  }
  const bool convertsDepth =
      texture.control.packed == 0 && gcn::formatInfoOf(texture.dataFormat()).hasStencil();
  return action == TextureAction::Store
             ? (std::has_single_bit(bytes) || texture.isInMemory) && !convertsDepth
             : bytes == 4 || (bytes == 8 && texture.control.isWideAtomic());
}

Value lowerTexture(Texture& texture) {
  if (texture.isNull()) {
    return noResultOf(texture.pass, texture.instruction());
  }
  if (texture.mayBeStale && !suitsInstruction(texture)) {
    texture.pass.tracer.listAsInvalid(gcn::DescriptorType::Texture, texture.words.texture);
    return noResultOf(texture.pass, texture.instruction());
  }
  switch (texture.control.action) {
  case TextureAction::Store:
  case TextureAction::Atomic:
    return writeTexture(texture);
  case TextureAction::QuerySize:
    return querySize(texture);
  case TextureAction::Load:
    return loadTexture(texture);
  default:
    return sampleTexture(texture);
  }
}

class ImageLowering {
public:
  explicit ImageLowering(MemoryPass& pass)
      : pass_(pass), builder_(pass.builder), bindings_(pass), readBacks_(pass), values_(pass),
        heap_(pass, bindings_, values_) {
    pass.runTimeNodes = &values_;
  }

  /// Before the function is rewritten.
  void survey(std::span<const Id> operations, bool writesMemory) {
    CandidateSearch search(pass_);
    all_.reserve(operations.size());
    for (const Id id : operations) {
      builder_.origin = pass_.module[id].origin;
      Candidates& candidates = all_.emplace_back(search.find(id));
      for (TextureWords& words : candidates.words) {
        words = !candidates.areArray ? validated(pass_, id, words)
                : writesMemory       ? nullUnlessValid(pass_.tracer, words)
                                     : words;
      }
    }
    if (writesMemory) {
      readBacks_.find(all_);
    }
    for (std::size_t i = 0; i < operations.size(); ++i) {
      Candidates& candidates = all_[i];
      const bool splits = candidates.areArray && readBacks_.involves(operations[i]);
      candidates.areArray &= !splits;
      for (TextureWords& words : candidates.words) {
        if (splits) {
          pass_.tracer.validate(gcn::DescriptorType::Sampler, words.sampler);
        }
        if (pass_.module[operations[i]].op == Op::TextureWrite && !candidates.areArray) {
          bindings_.markWritten(words);
        }
      }
    }
  }

  /// Call it for each operation in turn.
  Value lower(Id instruction) {
    const Candidates& candidates = all_[next_++];
    const bool writes = pass_.module[instruction].op == Op::TextureWrite;
    const Value runs = writes ? builder_.value(instruction).operand(0) : builder_.boolean(true);
    const bool mayBeStale = candidates.mayBeStale(pass_.tracer, instruction);
    const auto lowerWith = [&](const TextureWords& words) {
      Texture texture(pass_, bindings_, instruction, words);
      texture.mayBeStale = mayBeStale;
      readBacks_.describe(texture);
      return lowerTexture(texture);
    };
    const auto lowerAll = [&] {
      if (candidates.needHeap()) {
        return heap_.lower(instruction, candidates, lowerWith);
      }
      if (candidates.areArray) {
        return lowerWithArrays(pass_, bindings_, instruction, candidates, lowerWith);
      }
      return candidates.words.size() == 1 ? lowerWith(candidates.words[0])
                                          : lowerEach(instruction, candidates, lowerWith);
    };
    return runs.id == constantTrue ? lowerAll()
                                   : builder_.when(runs, noResultOf(pass_, instruction), lowerAll);
  }

  Id missFlag() const { return heap_.hasMissed; }

private:
  /// Each candidate has bindings and code of its own.
  Value lowerEach(Id instruction, const Candidates& candidates, const LowerTexture& lowerWith) {
    const Value entry = candidates.indices.empty() ? Value() : candidates.chosenEntry(builder_);
    Value result = noResultOf(pass_, instruction);
    // Two candidates may hold the same descriptor, and an atomic must still happen once.
    Value isOpen = builder_.boolean(true);
    for (u32 i = 0; i < candidates.words.size(); ++i) {
      const TextureWords& words = candidates.words[i];
      const Value matches =
          entry.exists() ? entry == i : isInUse(pass_, instruction, candidates.asTraced[i]);
      result = builder_.when(isOpen & matches, result, [&] { return lowerWith(words); });
      isOpen = entry.exists() ? isOpen : isOpen & !matches;
    }
    return result;
  }

  MemoryPass& pass_;
  Builder& builder_;
  TextureBindings bindings_;
  ReadBacks readBacks_;
  ExampleValues values_;
  TextureHeap heap_;
  Vec<Candidates> all_;
  std::size_t next_ = 0;
};

} // namespace

Id lowerImages(Module& module, Function& function, const gcn::Shader& shader,
               const TranslationOptions& options, const WaveLayout& layout, ResourceTracer& tracer,
               Reflection& reflection) {
  const auto usesImage = [&](Id id) { return gcn::isTextureOperation(module[id].op); };
  Vec<Id> operations;
  bool writesMemory = false;
  for (const BlockId block : function.layout) {
    for (const Id id : function[block].body) {
      const Op op = module[id].op;
      if (!isGuestNonFloat(op)) {
        continue;
      }
      writesMemory |= op == Op::TextureWrite || op == Op::BufferStore || op == Op::BufferAtomic;
      if (usesImage(id)) {
        operations.push_back(id);
      }
    }
  }
  if (operations.empty()) {
    return Id::None;
  }
  if (shader.examples != nullptr) {
    tracer.plan.examples = shader.examples->all;
  }
  Rewriter rewriter(module, function);
  MemoryPass pass{{rewriter.builder, shader, options.device, tracer, reflection, options.layout},
                  options,
                  layout};
  ImageLowering lowering(pass);
  lowering.survey(operations, writesMemory);
  rewriter.expand(usesImage, [&](Value operation) { return lowering.lower(operation.id); });
  return lowering.missFlag();
}

} // namespace gcnspv::lower
