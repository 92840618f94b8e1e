#include "transform/lower/image/texture_candidates.hpp"

#include "ir/evaluate.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;
using Node = ResourcePlan::Node;
using Supposition = ResourceTracer::Supposition;

constexpr u32 textureWords = 8;
constexpr u32 mostCandidates = 64;
/// The kinds of an array's entries are kept in the bits of a word.
constexpr u32 longestArray = 32;
constexpr u32 mostAttempts = 1024;
constexpr u32 mostSteps = 64;
/// Without a heap, so many entries of a table whose index has no bound are looked at.
constexpr u32 tableWindow = 256;

/// Supposes an outcome for whatever keeps the descriptors from being traced, until they can be.
class Search {
public:
  Search(MemoryPass& pass, Id instruction, std::optional<ValueRanges>& ranges)
      : pass_(pass), module_(pass.module), tracer_(pass.tracer), instruction_(instruction),
        sources_(descriptorsOf(pass.module, instruction)), ranges_(ranges) {}

  Candidates run() {
    if (const auto words = traceAll()) {
      return {{*words}};
    }
    if (std::optional<Candidates> table = findTable()) {
      return std::move(*table);
    }
    supposed_.clear();
    explore();
    if (isComplete_ && !found_.empty()) {
      return {found_, found_};
    }
    if (!pass_.options.hasHeap()) {
      refuse();
    }
    return {.likely = findLikelyEntry()};
  }

private:
  /// What stops a trace: a phi, a condition, or else a number, which is taken to be an index.
  struct Obstacle {
    Id value = Id::None;
    bool isInAddress = false;
    bool isScaled = false;
    /// The narrowest word on the way there that has few values.
    std::optional<Candidates::Index> index;
  };

  [[noreturn]] void refuse() const {
    needFeature(pass_.builder, !pass_.options.heapSet,
                "descriptorIndexing, for a T# or S# that is chosen as the shader runs");
    unsupported(pass_.builder, "the T# or S# is chosen as the shader runs, and so needs a host "
                               "with GCNSPV_DESCRIPTOR_HEAP");
  }

  Node trace(Id value) { return tracer_.traceSupposing(value, supposed_); }

  /// If a word cannot be traced, it is left in `untraced_`.
  std::optional<TextureWords> traceAll() {
    BothDescriptors<Node> nodes;
    for (u32 i = 0; i < nodes.size(); ++i) {
      nodes[i] = sources_[i] == Id::None ? tracer_.constant(0) : trace(sources_[i]);
      if (nodes[i] == Node::None) {
        untraced_ = sources_[i];
        return std::nullopt;
      }
    }
    return wordsOf(nodes);
  }

  Id wordFor(i64 value) const { return pass_.builder.word(static_cast<u32>(value)).id; }

  /// Empty unless indices with few values are all that the descriptors depend on.
  std::optional<Candidates> findTable() {
    const bool canIndex = pass_.options.hasHeap();
    Candidates table{.areArray = canIndex};
    u64 count = 1;
    while (!traceAll()) {
      const std::optional<Candidates::Index> index = obstacleIn(untraced_).index;
      count *= index ? ValueRanges::countOf(index->values) : 0;
      if (!index || count > (canIndex ? longestArray : mostCandidates) ||
          supposed_.size() == mostSteps) {
        return std::nullopt;
      }
      table.indices.push_back(*index);
      supposed_.push_back({index->word, wordFor(index->values.first)});
    }
    for (u64 entry = 0; entry < count; ++entry) {
      u64 rest = entry;
      for (std::size_t i = supposed_.size(); i-- > 0;) {
        const StridedInterval& values = table.indices[i].values;
        const u64 choices = ValueRanges::countOf(values);
        supposed_[i].standsFor =
            wordFor(values.first + static_cast<i64>(rest % choices) * values.step);
        rest /= choices;
      }
      const std::optional<TextureWords> words = traceAll();
      if (!words) {
        return std::nullopt;
      }
      table.words.push_back(*words);
    }
    return table;
  }

  /// The first valid one among the first few, if the table can be traced at all.
  std::optional<TextureExample> findLikelyEntry() {
    constexpr u32 tries = 16;
    for (u32 entry = 0; entry < tries && pass_.shader.hasUserData; ++entry) {
      supposed_.clear();
      std::optional<TextureWords> words;
      while (!(words = traceAll())) {
        const Obstacle obstacle = obstacleIn(untraced_);
        if (!isIndex(obstacle) || supposed_.size() == mostSteps) {
          return std::nullopt;
        }
        supposed_.push_back({obstacle.value, wordFor(entry * (obstacle.isScaled ? 1 : 32))});
      }
      if (auto example = exampleOf(tracer_, module_[instruction_].origin, *words)) {
        // Only its kind is likely. At its own address, it might meet a store.
        example->texture[0] = ~0U;
        return example;
      }
    }
    return std::nullopt;
  }

  /// Each level of recursion makes one of few suppositions.
  void explore() {
    isComplete_ &= ++attempts_ <= mostAttempts && supposed_.size() <= mostAttempts &&
                   depth_ < mostSteps && found_.size() <= mostCandidates;
    if (!isComplete_) {
      return;
    }
    ++depth_;
    const std::optional<TextureWords> words = traceAll();
    words ? add(*words) : split(obstacleIn(untraced_));
    --depth_;
  }

  void add(const TextureWords& words) {
    // What is no T# reads zero, and so does what matches no candidate.
    const bool isLeftOut =
        tables_ != 0 &&
        tracer_.specialize(tracer_.validityOf(DescriptorType::Texture, words.texture), {0, 1}) == 0;
    if (!isLeftOut && std::ranges::find(found_, words) == found_.end()) {
      found_.push_back(words);
      isComplete_ &= found_.size() <= mostCandidates;
    }
    goesOnPastWindow_ = tracer_.isMapped(words.texture[0]);
  }

  Id supposedFor(Id value) const {
    const auto known = std::ranges::find(supposed_, value, &Supposition::value);
    return known == supposed_.end() ? Id::None : known->standsFor;
  }

  /// The operand through which the trace fails, if the operation itself could be followed.
  Id untracedOperand(Id value) {
    const Op op = module_[value].op;
    const bool canFollow = op == Op::ScalarLoad || op == Op::ScalarBufferLoad ||
                           op == Op::Descriptor || op == Op::CopyObject || evaluate(op, 32, {});
    Id untraced = Id::None;
    if (canFollow && module_[value].type != type::Bool) {
      for (u32 i = module_[value].operandCount; i-- > 0;) {
        const Id operand = module_.operand(value, i);
        if (!module_[value].isLiteral(i) && !isTraced(operand)) {
          untraced = operand;
        }
      }
    }
    return untraced;
  }

  bool isTraced(Id value) {
    if (module_[value].op != Op::Descriptor) {
      return trace(value) != Node::None;
    }
    return std::ranges::all_of(module_.operands(value), [&](Id word) { return isTraced(word); });
  }

  void noteIfNarrow(Obstacle& obstacle) {
    if (!obstacle.isInAddress || module_[obstacle.value].type != type::U32 ||
        supposedFor(obstacle.value) != Id::None) {
      return;
    }
    if (!ranges_) {
      ranges_.emplace(module_, pass_.builder.function);
    }
    // Behind a phi, a word has not always been computed on the way to the instruction.
    const BlockId block = module_[isBehindPhi_ ? obstacle.value : instruction_].block;
    const u64 most = obstacle.index ? ValueRanges::countOf(obstacle.index->values) : mostCandidates;
    if (const auto values = ranges_->valuesIn(block, obstacle.value, static_cast<u32>(most))) {
      obstacle.index = {obstacle.value, *values};
    }
  }

  Obstacle obstacleIn(Id word) {
    Obstacle obstacle{word};
    bool changesInLoop = false;
    isBehindPhi_ = false;
    for (u32 step = 0; step < mostSteps; ++step) {
      noteIfNarrow(obstacle);
      const Op op = module_[obstacle.value].op;
      Id next = supposedFor(obstacle.value);
      next = next != Id::None ? next : untracedOperand(obstacle.value);
      if (next == Id::None) {
        return obstacle;
      }
      obstacle.value = next;
      obstacle.isInAddress |= op == Op::ScalarLoad || op == Op::ScalarBufferLoad;
      obstacle.isScaled |= op == Op::ShiftLeftLogical || op == Op::IMul;
      isBehindPhi_ |= op == Op::Phi;
      changesInLoop |= step >= mostSteps / 2 && op != Op::Phi && op != Op::Select &&
                       op != Op::CopyObject && op != Op::Bitcast;
    }
    // It goes round a loop. If that leaves it alone, what it began as is found on the way in.
    isComplete_ &= !changesInLoop;
    return {};
  }

  bool isIndex(const Obstacle& obstacle) const {
    return obstacle.isInAddress && module_[obstacle.value].type == type::U32;
  }

  void split(const Obstacle& obstacle) {
    if (obstacle.value == Id::None) {
      return;
    }
    const Instruction instruction = module_[obstacle.value];
    if (obstacle.index && !pass_.options.hasHeap()) {
      splitByValue(*obstacle.index);
    } else if (instruction.type == type::Bool) {
      suppose(obstacle.value, constantFalse);
      suppose(obstacle.value, constantTrue);
    } else if (instruction.op == Op::Phi &&
               !(obstacle.isInAddress && isInLoopHeader(instruction))) {
      splitByPredecessor(pass_.builder.function[instruction.block]);
    } else if (isIndex(obstacle) && pass_.shader.hasUserData && !pass_.options.hasHeap()) {
      scanWindow(obstacle);
    } else {
      isComplete_ = false;
    }
  }

  bool isInLoopHeader(const Instruction& phi) const {
    const Vec<BlockId>& layout = pass_.builder.function.layout;
    return std::find_first_of(std::ranges::find(layout, phi.block), layout.end(),
                              pass_.builder.function[phi.block].predecessors.begin(),
                              pass_.builder.function[phi.block].predecessors.end()) != layout.end();
  }

  void suppose(Id value, Id standsFor) {
    supposed_.push_back({value, standsFor});
    explore();
    supposed_.pop_back();
  }

  void splitByPredecessor(const Block& block) {
    const std::size_t before = supposed_.size();
    for (u32 edge = 0; edge < block.predecessors.size(); ++edge) {
      for (const Id phi : block.phis) {
        supposed_.push_back({phi, module_.operand(phi, edge)});
      }
      explore();
      supposed_.resize(before);
    }
  }

  void splitByValue(const Candidates::Index& index) {
    ++tables_;
    index.values.forEach([&](i64 value) { suppose(index.word, wordFor(value)); });
    --tables_;
  }

  void scanWindow(const Obstacle& obstacle) {
    const i64 step = obstacle.isScaled ? 1 : 4 * textureWords;
    splitByValue({obstacle.value, StridedInterval::between(0, (tableWindow - 1) * step, step)});
    // A host that has a heap is promised that no texture is missed in silence.
    isComplete_ &= !goesOnPastWindow_ || !pass_.options.heapSet;
    pass_.reflection.assume("an index with no bound stays within the first 256 entries of a table "
                            "of textures, as there is no descriptor heap");
  }

  MemoryPass& pass_;
  const Module& module_;
  ResourceTracer& tracer_;
  const Id instruction_;
  const BothDescriptors<Id> sources_;
  std::optional<ValueRanges>& ranges_;
  Vec<Supposition> supposed_;
  Vec<TextureWords> found_;
  Id untraced_ = Id::None;
  u32 attempts_ = 0;
  u32 depth_ = 0;
  u32 tables_ = 0; ///< How many of the suppositions are indices.
  bool isComplete_ = true;
  bool isBehindPhi_ = false;
  bool goesOnPastWindow_ = false;
};

} // namespace

BothDescriptors<Id> descriptorsOf(const Module& module, Id instruction) {
  const TextureOperation operation(module, instruction);
  BothDescriptors<Id> sources{};
  std::ranges::copy(module.operands(operation.texture()), sources.begin());
  if (operation.control.hasSampler()) {
    std::ranges::copy(module.operands(operation.sampler()), sources.begin() + textureWords);
  }
  return sources;
}

TextureWords wordsOf(const BothDescriptors<Node>& nodes) {
  TextureWords words;
  std::copy_n(nodes.begin(), textureWords, words.texture.begin());
  std::copy(nodes.begin() + textureWords, nodes.end(), words.sampler.begin());
  return words;
}

BothDescriptors<Node> nodesOf(const TextureWords& words) {
  BothDescriptors<Node> nodes;
  std::ranges::copy(words.sampler, std::ranges::copy(words.texture, nodes.begin()).out);
  return nodes;
}

std::optional<TextureExample> exampleOf(const ResourceTracer& tracer, u32 instruction,
                                        const TextureWords& words) {
  const auto valueOf = [&](Node word) { return static_cast<u32>(tracer.peek(word).value_or(0)); };
  TextureExample example{instruction};
  std::ranges::transform(words.texture, example.texture.begin(), valueOf);
  std::ranges::transform(words.sampler, example.sampler.begin(), valueOf);
  return example.isValid() ? std::optional(example.withValidSampler()) : std::nullopt;
}

Value Candidates::chosenEntry(Builder& builder) const {
  Value entry = builder.word(0);
  for (const auto& [word, values] : indices) {
    Value choice = builder.value(word) - values.first;
    if (values.step > 1) {
      choice = choice.apply(Op::UDiv, choice.like(values.step));
    }
    entry = entry * ValueRanges::countOf(values) + choice;
  }
  return entry;
}

Candidates CandidateSearch::find(Id instruction) {
  return Search(pass_, instruction, ranges_).run();
}

TextureWords validated(MemoryPass& pass, Id instruction, const TextureWords& words) {
  TextureWords valid = words;
  if (pass.tracer.validate(DescriptorType::Texture, valid.texture) &&
      TextureOperation(pass.module, instruction).control.hasSampler()) {
    pass.tracer.validate(DescriptorType::Sampler, valid.sampler);
  }
  return valid;
}

TextureWords nullUnlessValid(ResourceTracer& tracer, TextureWords words) {
  const Node isValid = tracer.validityOf(DescriptorType::Texture, words.texture);
  Node& word = words.texture[TextureDescriptor::type.word];
  word = tracer.apply(Op::Select, 32, isValid, word, tracer.constant(0));
  return words;
}

Value isInUse(MemoryPass& pass, Id instruction, const TextureWords& candidate) {
  const BothDescriptors<Id> sources = descriptorsOf(pass.module, instruction);
  const BothDescriptors<Node> nodes = nodesOf(candidate);
  Value matches = pass.builder.boolean(true);
  for (u32 i = 0; i < sources.size(); ++i) {
    if (sources[i] != Id::None && pass.tracer.trace(sources[i]) == Node::None) {
      matches = matches & (pass.builder.value(sources[i]) == pass.planValue(nodes[i]));
    }
  }
  return matches;
}

} // namespace gcnspv::lower
