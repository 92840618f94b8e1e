#include "transform/lower/image/texture_kinds.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using Node = ResourcePlan::Node;

/// The plan sorts a table's entries into kinds at each lookup. Each kind has arrays of its own,
/// which are null where an entry is of another.
class TableArrays final : public RunTimeBindings {
public:
  TableArrays(MemoryPass& pass, TextureBindings& bindings, Id instruction, const Candidates& table)
      : pass_(pass), builder_(pass.builder), tracer_(pass.tracer), bindings_(bindings),
        chain_(pass, instruction), fixed_(nodesOf(table.words[0])) {
    // Nothing says what a lane that is switched off computes.
    element_ = table.chosenEntry(builder_).apply(Op::GlslUMin, builder_.word(lengthOf(table) - 1));
    for (const TextureWords& words : table.words) {
      addEntry(words);
    }
    for (const Entry& entry : entries_) {
      for (u32 i = 0; i < fixed_.size(); ++i) {
        fixed_[i] = entry.raw[i] == fixed_[i] ? fixed_[i] : Node::None;
      }
    }
    // An S# that is the same throughout is checked like any other.
    if (const auto sampler = std::span(fixed_).last(4);
        std::ranges::count(sampler, Node::None) == 0) {
      tracer_.validate(gcn::DescriptorType::Sampler, sampler);
    } else {
      std::ranges::fill(sampler, Node::None);
    }
    if (const auto texture = std::span(fixed_).first(8);
        std::ranges::count(texture, Node::None) == 0) {
      tracer_.validate(gcn::DescriptorType::Texture, texture);
    }
  }

  Value lower(const LowerTexture& lowerWith) {
    for (const gcn::TextureExample& example : chain_.examples()) {
      addKind(example, lowerWith);
    }
    if (!pass_.shader.hasUserData) {
      addKind({}, lowerWith);
    }
    Node anyIsOpen = tracer_.constant(0, 1);
    for (const Entry& entry : entries_) {
      if (tracer_.peek(entry.isOpen) == 1) {
        const gcn::TextureExample example = *exampleOf(tracer_, 0, wordsOf(entry.words));
        chain_.learn(example);
        addKind(example, lowerWith);
      }
    }
    for (const Entry& entry : entries_) {
      anyIsOpen = tracer_.apply(Op::BitwiseOr, 1, anyIsOpen, entry.isOpen);
    }
    tracer_.specialize(anyIsOpen, {0, 1});
    return chain_.finish();
  }

  Id image(const TextureWords& words, const ImageBinding& binding, Id type) override {
    return elementOf(images_, words, binding, type);
  }

  Id sampler(const TextureWords& words, const SamplerBinding& binding, Id type) override {
    return elementOf(samplers_, words, binding, type);
  }

private:
  struct Entry {
    BothDescriptors<Node> raw;
    BothDescriptors<Node> words; ///< With zeros for an invalid S#.
    Node isOpen;                 ///< It is valid, and of no kind so far.
  };

  /// For the kind that is being lowered.
  template <typename Binding>
  struct Array {
    TextureWords words;
    Binding binding;
    Id variable;
  };

  static u32 lengthOf(const Candidates& table) { return static_cast<u32>(table.words.size()); }

  void addEntry(const TextureWords& given) {
    TextureWords words = given;
    const Node hasSampler = tracer_.validityOf(gcn::DescriptorType::Sampler, given.sampler);
    for (Node& word : words.sampler) {
      word = tracer_.apply(Op::Select, 32, hasSampler, word, tracer_.constant(0));
    }
    entries_.push_back({nodesOf(given), nodesOf(words),
                        tracer_.validityOf(gcn::DescriptorType::Texture, given.texture)});
  }

  template <typename Binding>
  Id elementOf(Vec<Array<Binding>>& arrays, const TextureWords& words, const Binding& binding,
               Id type) {
    Interface& interface = pass_.interface;
    auto array = std::ranges::find_if(arrays, [&](const Array<Binding>& made) {
      return made.words == words && made.binding == binding;
    });
    if (array == arrays.end()) {
      const Id all = interface.arrayOf(type, static_cast<u32>(entries_.size()));
      array = arrays.insert(
          array, {words, binding, interface.variable(SpvStorageClassUniformConstant, all)});
    }
    return interface.element(array->variable, element_);
  }

  void addKind(const gcn::TextureExample& example, const LowerTexture& lowerWith) {
    const KindChain::Kind kind = chain_.lowerKind(example, fixed_, lowerWith);
    Vec<Node> isOfKind;
    Node members = tracer_.constant(0);
    for (Entry& entry : entries_) {
      Node matches = entry.isOpen;
      for (const auto& [node, mask, value] : kind.conditions) {
        const Node own = tracer_.substitute(node, kind.words, entry.words);
        const Node bits = tracer_.apply(Op::BitwiseAnd, 32, own, tracer_.constant(mask));
        const Node holds = tracer_.apply(Op::IEqual, 1, bits, tracer_.constant(value));
        matches = tracer_.apply(Op::BitwiseAnd, 1, matches, holds);
      }
      const Node bit = tracer_.constant(u64{1} << isOfKind.size());
      const Node added = tracer_.apply(Op::Select, 32, matches, bit, tracer_.constant(0));
      members = tracer_.apply(Op::BitwiseOr, 32, members, added);
      entry.isOpen = tracer_.apply(Op::BitwiseXor, 1, entry.isOpen, matches);
      isOfKind.push_back(matches);
    }
    for (const auto& [words, binding, variable] : std::exchange(images_, {})) {
      bindings_.bindArray(variable, binding, elementsOf(words.texture, kind, isOfKind));
    }
    for (const auto& [words, binding, variable] : std::exchange(samplers_, {})) {
      bindings_.bindArray(variable, binding, elementsOf(words.sampler, kind, isOfKind));
    }
    const BlockId next = builder_.function.addBlock();
    builder_.branch(((pass_.planValue(members) >> element_) & 1) != 0, kind.entry, next);
    builder_.setBlock(next);
  }

  template <std::size_t Size>
  Vec<std::array<Node, Size>> elementsOf(const std::array<Node, Size>& words,
                                         const KindChain::Kind& kind, const Vec<Node>& isOfKind) {
    constexpr bool isTexture = Size == 8;
    Vec<std::array<Node, Size>> elements(entries_.size());
    for (std::size_t entry = 0; entry < entries_.size(); ++entry) {
      for (std::size_t i = 0; i < Size; ++i) {
        const Node own = tracer_.substitute(words[i], kind.words, entries_[entry].words);
        // Its type alone makes a T# null.
        elements[entry][i] =
            isTexture && i != gcn::TextureDescriptor::type.word
                ? own
                : tracer_.apply(Op::Select, 32, isOfKind[entry], own, tracer_.constant(0));
      }
    }
    return elements;
  }

  MemoryPass& pass_;
  Builder& builder_;
  ResourceTracer& tracer_;
  TextureBindings& bindings_;
  KindChain chain_;
  BothDescriptors<Node> fixed_; ///< None where the entries differ.
  Value element_;
  Vec<Entry> entries_;
  Vec<Array<ImageBinding>> images_;
  Vec<Array<SamplerBinding>> samplers_;
};

} // namespace

Value lowerWithArrays(MemoryPass& pass, TextureBindings& bindings, Id instruction,
                      const Candidates& table, const LowerTexture& lower) {
  TableArrays arrays(pass, bindings, instruction, table);
  bindings.runTime = &arrays;
  const Value result = arrays.lower(lower);
  bindings.runTime = nullptr;
  return result;
}

} // namespace gcnspv::lower
