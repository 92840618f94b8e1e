#include "transform/lower/image/texture_kinds.hpp"

#include "transform/heap.hpp"

namespace gcnspv::lower {

using namespace ir;
using Node = ResourcePlan::Node;

Value noResultOf(MemoryPass& pass, Id instruction) {
  const Instruction operation = pass.module[instruction];
  return operation.op == Op::TextureWrite ? pass.builder.constant(operation.type, 0)
                                          : splat(pass.builder.real(0), 4);
}

KindChain::KindChain(MemoryPass& pass, Id instruction)
    : pass_(pass), builder_(pass.builder), instruction_(instruction),
      merge_(builder_.function.addBlock()) {
  std::ranges::transform(descriptorsOf(pass.module, instruction), words_.begin(), [&](Id word) {
    return word != Id::None ? builder_.value(word) : builder_.word(0);
  });
  const Value isValid = (words_.back() & gcn::reservedSamplerBits) == 0;
  for (Value& word : std::span(words_).last(4)) {
    word = isValid.select(word, 0);
  }
}

Vec<gcn::TextureExample> KindChain::examples() const {
  Vec<gcn::TextureExample> own;
  std::ranges::copy_if(pass_.tracer.plan.examples, std::back_inserter(own), [&](const auto& each) {
    return each.instruction == pass_.module[instruction_].origin;
  });
  if (own.size() > heap::mostKinds) {
    failAt(pass_.module.guestAddress(builder_.origin), ErrorCode::Limit,
           "more than {} kinds of texture and sampler reach this instruction", heap::mostKinds);
  }
  return own;
}

void KindChain::learn(const gcn::TextureExample& example) const {
  pass_.tracer.plan.examples.push_back(example);
  pass_.tracer.plan.examples.back().instruction = pass_.module[instruction_].origin;
}

KindChain::Kind KindChain::lowerKind(const gcn::TextureExample& example,
                                     const BothDescriptors<Node>& fixed,
                                     const LowerTexture& lower) {
  Kind kind{builder_.function.addBlock(), fixed};
  for (u32 i = 0; i < fixed.size(); ++i) {
    const u32 value = i < example.texture.size() ? example.texture[i]
                                                 : example.sampler[i - example.texture.size()];
    if (fixed[i] == Node::None) {
      kind.words[i] = pass_.tracer.example(words_[i].id, value);
    }
  }
  const BlockId test = builder_.block();
  builder_.setBlock(kind.entry);
  results_.push_back(lower(wordsOf(kind.words)).id);
  builder_.branch(merge_);
  builder_.setBlock(test);
  kind.conditions = pass_.tracer.takeConditions();
  return kind;
}

Value KindChain::finish() {
  const Value nothing = noResultOf(pass_, instruction_);
  results_.push_back(nothing.id);
  builder_.branch(merge_);
  builder_.setBlock(merge_);
  const Value result = builder_.phi(merge_, nothing.type());
  pass_.module.setOperands(result.id, Operands{results_});
  return result;
}

} // namespace gcnspv::lower
