#include "transform/lower/passes.hpp"

#include "gcn/memory_operations.hpp"
#include "ir/rewriter.hpp"
#include "transform/lower/image/read_backs.hpp"
#include "transform/lower/image/texture.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using gcn::TextureAction;

/// What `lowerWith` builds for the descriptors that reach the instruction as the shader runs.
Value forCandidateInUse(MemoryPass& pass, Id instruction, const Vec<TextureWords>& candidates,
                        auto lowerWith) {
  Builder& builder = pass.builder;
  const bool writes = pass.module[instruction].op == Op::TextureWrite;
  const Value runs = writes ? pass.builder.value(instruction).operand(0) : builder.boolean(true);
  if (candidates.size() == 1 && runs.id == constantTrue) {
    return lowerWith(candidates[0]);
  }
  Value result =
      writes ? builder.constant(pass.module[instruction].type, 0) : splat(builder.real(0), 4);
  // Two candidates may hold the same descriptor, and an atomic must still happen once.
  Value isOpen = runs;
  for (const TextureWords& words : candidates) {
    const Value matches =
        candidates.size() == 1 ? builder.boolean(true) : isInUse(pass, instruction, words);
    result = builder.when(isOpen & matches, result, [&] { return lowerWith(words); });
    isOpen = isOpen & !matches;
  }
  return result;
}

Value lowerTexture(Texture& texture) {
  const TextureAction action = texture.control.action;
  if (action == TextureAction::Store || action == TextureAction::Atomic) {
    return texture.isNull() ? texture.noResult() : writeTexture(texture);
  }
  if (texture.isNull()) {
    return splat(texture.builder.real(0), 4);
  }
  if (action == TextureAction::QuerySize) {
    return querySize(texture);
  }
  return action == TextureAction::Load ? loadTexture(texture) : sampleTexture(texture);
}

} // namespace

void lowerImages(Module& module, Function& function, const gcn::Shader& shader,
                 const TranslationOptions& options, const WaveLayout& layout,
                 ResourceTracer& tracer, Reflection& reflection) {
  const auto usesImage = [&](Id id) { return gcn::isTextureOperation(module[id].op); };
  Vec<Id> operations;
  bool writesMemory = false;
  for (const BlockId block : function.layout) {
    for (const Id id : function[block].body) {
      const Op op = module[id].op;
      writesMemory |= op == Op::TextureWrite || op == Op::BufferStore || op == Op::BufferAtomic;
      if (usesImage(id)) {
        operations.push_back(id);
      }
    }
  }
  if (operations.empty()) {
    return;
  }
  Rewriter rewriter(module, function);
  MemoryPass pass{{rewriter.builder, shader, options.device, tracer, reflection, options.layout},
                  options,
                  layout};
  TextureBindings bindings(pass);
  Vec<Vec<TextureWords>> candidates;
  for (const Id id : operations) {
    pass.builder.origin = module[id].origin;
    for (const TextureWords& words : candidates.emplace_back(candidatesFor(pass, id))) {
      if (module[id].op == Op::TextureWrite) {
        bindings.markWritten(words);
      }
    }
  }
  ReadBacks readBacks(pass);
  if (writesMemory) {
    readBacks.find(candidates);
  }
  auto next = candidates.begin();
  rewriter.expand(usesImage, [&](Value operation) {
    return forCandidateInUse(pass, operation.id, *next++, [&](const TextureWords& words) {
      Texture texture(pass, bindings, operation.id, words);
      readBacks.describe(texture);
      return lowerTexture(texture);
    });
  });
}

} // namespace gcnspv::lower
