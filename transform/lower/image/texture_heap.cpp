#include "transform/lower/image/texture_heap.hpp"

#include "transform/binding_flags.hpp"
#include "transform/heap.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using Node = ResourcePlan::Node;

// In a Miss, after the descriptors.
constexpr u32 missedImageView = 12;
constexpr u32 missedSamplerView = 13;

/// For an instruction that nothing is known of.
gcn::TextureExample commonestTexture(gcn::TextureControl control) {
  using Texture = gcn::TextureDescriptor;
  const bool isAtomic = control.action == gcn::TextureAction::Atomic;
  Texture texture;
  texture.set(Texture::type,
              indexOf(control.hasSlice ? gcn::TextureType::T2DArray : gcn::TextureType::T2D));
  texture.set(Texture::dataFormat,
              indexOf(isAtomic ? gcn::DataFormat::F32 : gcn::DataFormat::F8_8_8_8));
  texture.set(Texture::numberFormat,
              indexOf(isAtomic ? gcn::NumberFormat::Uint : gcn::NumberFormat::Unorm));
  texture.set(Texture::channelSources, 07654);
  return {.texture = texture.words};
}

} // namespace

BothDescriptors<Node> TextureHeap::tracedWordsOf(Id instruction) const {
  ResourceTracer& tracer = pass_.tracer;
  BothDescriptors<Node> nodes;
  std::ranges::transform(descriptorsOf(pass_.module, instruction), nodes.begin(), [&](Id word) {
    return word != Id::None ? tracer.trace(word) : tracer.constant(0);
  });
  for (const auto& [type, words] :
       {std::pair(gcn::DescriptorType::Texture, std::span<Node>(nodes.data(), 8)),
        {gcn::DescriptorType::Sampler, std::span<Node>(nodes.data() + 8, 4)}}) {
    if (std::ranges::count(words, Node::None) == 0) {
      tracer.validate(type, words);
    } else {
      // The plan could not tell whether the rest is valid.
      std::ranges::replace_if(
          words,
          [&](Node word) {
            return type == gcn::DescriptorType::Sampler || word == Node::None ||
                   !tracer.isConstant(word);
          },
          Node::None);
    }
  }
  return nodes;
}

Value TextureHeap::lower(Id instruction, const Candidates& candidates,
                         const LowerTexture& lowerWith) {
  pass_.reflection.heapSet = pass_.options.heapSet;
  const BothDescriptors<Node> traced = tracedWordsOf(instruction);
  KindChain chain(pass_, instruction);
  if (chain.examples().empty()) {
    chain.learn(candidates.likely.value_or(
        commonestTexture(gcn::TextureOperation(pass_.module, instruction).control)));
  }
  const Vec<gcn::TextureExample> examples = chain.examples();
  Miss ofNoKind;
  std::fill(std::ranges::copy(chain.words(), ofNoKind.begin()).out, ofNoKind.end(),
            builder_.word(0));

  Function& function = builder_.function;
  const BlockId onMiss = function.addBlock();
  Vec<Miss> misses;
  bindings_.runTime = this;
  for (const gcn::TextureExample& example : examples) {
    const KindChain::Kind kind = chain.lowerKind(example, traced, [&](const TextureWords& words) {
      entry_ = builder_.block();
      return lowerWith(words);
    });
    const BlockId search = function.addBlock();
    const BlockId next = function.addBlock();
    builder_.branch(values_.meets(kind.conditions), search, next);
    builder_.setBlock(search);
    misses.push_back(findAll(kind, ofNoKind, onMiss));
    builder_.setBlock(next);
  }
  bindings_.runTime = nullptr;
  misses.push_back(ofNoKind);
  builder_.branch(onMiss);

  builder_.setBlock(onMiss);
  Miss miss = ofNoKind;
  for (u32 i = 0; i < miss.size(); ++i) {
    Vec<Id> sources;
    std::ranges::transform(misses, std::back_inserter(sources),
                           [&](auto& each) { return each[i].id; });
    if (std::ranges::count(sources, sources[0]) != std::ssize(sources)) {
      miss[i] = builder_.phi(onMiss, type::U32);
      pass_.module.setOperands(miss[i].id, Operands{sources});
    }
  }
  const gcn::DescriptorField type = gcn::TextureDescriptor::type;
  builder_.when(miss[type.word].bits(type.bits) >= indexOf(gcn::TextureType::T1D), [&] {
    report(miss, heap::miss::instruction.holding(pass_.module[instruction].origin) |
                     heap::miss::knownKinds.holding(static_cast<u32>(examples.size())));
    // An invalid T# reads zero for good, so nothing will run again.
    builder_.when(gcn::faultsOfTexture(miss[1], miss[3], miss[4] | miss[5]) == 0,
                  [&] { pass_.interface.store(missFlag(), builder_.word(1)); });
  });
  return chain.finish();
}

Id TextureHeap::missFlag() {
  if (hasMissed == Id::None) {
    hasMissed = pass_.module.declare(Section::Globals, Op::Variable,
                                     pass_.interface.pointerTo(SpvStorageClassPrivate, type::U32),
                                     {Literal(SpvStorageClassPrivate), builder_.word(0)});
  }
  return hasMissed;
}

Id TextureHeap::image(const TextureWords& words, const ImageBinding& binding, Id type) {
  return elementFor(words.texture,
                    heap::view::of(flagsOf(binding), indexOf(binding.dimension) + 1, binding.level),
                    binding.storage ? GCNSPV_HEAP_STORAGE_IMAGES : GCNSPV_HEAP_IMAGES, type);
}

Id TextureHeap::sampler(const TextureWords& words, const SamplerBinding& binding, Id type) {
  Key key;
  key.fill(pass_.tracer.constant(0));
  std::ranges::copy(words.sampler, key.begin());
  return elementFor(key, heap::view::of(flagsOf(binding)), GCNSPV_HEAP_SAMPLERS, type);
}

Id TextureHeap::elementFor(const Key& words, u32 view, u32 binding, Id type) {
  auto wanted = std::ranges::find_if(
      wanted_, [&](const Wanted& each) { return each.words == words && each.view == view; });
  if (wanted == wanted_.end()) {
    wanted = wanted_.insert(wanted, {words, view, builder_.phi(entry_, type::U32)});
  }
  return pass_.interface.element(variableOf(binding, type), wanted->slot);
}

Id TextureHeap::variableOf(u32 binding, Id type) {
  const auto made = std::ranges::find(variables_, type, &std::pair<Id, Id>::first);
  if (made != variables_.end()) {
    return made->second;
  }
  Interface& interface = pass_.interface;
  Id variable = Id::None;
  if (binding == GCNSPV_HEAP_DIRECTORY || binding == GCNSPV_HEAP_REPORT) {
    const bool isDirectory = binding == GCNSPV_HEAP_DIRECTORY;
    variable = interface.variable(SpvStorageClassStorageBuffer,
                                  interface.blockOfUnits(type, isDirectory ? 16 : 4));
    interface.decorate(variable, isDirectory ? SpvDecorationNonWritable : SpvDecorationCoherent);
  } else {
    interface.require(SpvCapabilityRuntimeDescriptorArray);
    variable = interface.variable(SpvStorageClassUniformConstant,
                                  pass_.module.intern(Op::TypeRuntimeArray, Id::None, {type}));
  }
  interface.decorate(variable, SpvDecorationDescriptorSet, pass_.options.heapSet);
  interface.decorate(variable, SpvDecorationBinding, binding);
  return variables_.emplace_back(type, variable).second;
}

TextureHeap::Miss TextureHeap::findAll(const KindChain::Kind& kind, Miss miss, BlockId onMiss) {
  Value hasAll = builder_.boolean(true);
  for (const Wanted& wanted : std::exchange(wanted_, {})) {
    const bool isSampler = heap::view::dimensions.of(wanted.view) == 0;
    std::array<Value, 8> words;
    std::ranges::transform(wanted.words, words.begin(),
                           [&](Node word) { return pass_.planValue(word); });
    const u32 count = isSampler ? 4 : 8;
    const Value slot = findSlot(words, count, wanted.view);
    pass_.module.setOperands(wanted.slot.id, OperandList{slot});
    const Value isMissing = slot == ~0U;
    hasAll = hasAll & !isMissing;
    // The lowering may have changed the descriptor.
    for (u32 i = 0; i < count; ++i) {
      Value& reported = miss[(isSampler ? 8 : 0) + i];
      reported = isMissing.select(words[i], reported);
    }
    Value& view = miss[isSampler ? missedSamplerView : missedImageView];
    view = isMissing.select(wanted.view, view);
  }
  builder_.branch(hasAll, kind.entry, onMiss);
  return miss;
}

/// One less than the number of places in a table.
Value TextureHeap::placeMask(Id buffer, u32 unitsInPlace) {
  const Value units = builder_.inEntryBlock([&] {
    return builder_.emitInvariant(Op::ArrayLength, type::U32, {buffer, Literal(0)});
  });
  return (units >> std::countr_zero(unitsInPlace)) - 1;
}

Value TextureHeap::findSlot(const std::array<Value, 8>& words, u32 count, u32 view) {
  constexpr u32 quadsInEntry = heap::entry::words / 4;
  const Id quad = pass_.module.vectorType(type::U32, 4);
  const Id directory = variableOf(GCNSPV_HEAP_DIRECTORY, quad);
  const Id pointer = pass_.interface.pointerTo(SpvStorageClassStorageBuffer, quad);
  const Value mask = placeMask(directory, quadsInEntry);
  const Value home = heap::firstPlaceOf(heap::hashOf(words));
  const Value end = home + heap::entry::longestProbe;
  Value slot;
  builder_.repeat(home, [&](Value place) {
    const Value first = (place & mask) * quadsInEntry;
    const auto wordAt = [&](u32 word) {
      const Value at =
          builder_.emit(Op::AccessChain, pointer, {directory, builder_.word(0), first + word / 4});
      return builder_.emitInvariant(Op::Load, quad, {at}).component(word % 4);
    };
    const Value held = wordAt(heap::entry::view);
    Value differences = held ^ view;
    for (u32 i = 0; i < count; ++i) {
      differences = differences | (wordAt(i) ^ words[i]);
    }
    const Value isFound = differences == 0;
    slot = isFound.select(wordAt(heap::entry::slot), ~0U);
    const Value next = place + 1;
    // Zero if it is found, or the entry is free, or the probe has gone far enough.
    const Value rest = differences.apply(Op::GlslUMin, held);
    return Builder::Iteration{next, rest.apply(Op::GlslUMin, end - next) == 0};
  });
  return slot;
}

void TextureHeap::report(const Miss& miss, u32 site) {
  namespace record = heap::miss;
  const u32 tag = pass_.shader.examples != nullptr ? pass_.shader.examples->tag : 0;
  const Id buffer = variableOf(GCNSPV_HEAP_REPORT, type::U32);
  const Id pointer = pass_.interface.pointerTo(SpvStorageClassStorageBuffer, type::U32);
  const Value mask = placeMask(buffer, record::words);
  Value hash = builder_.word(heap::mix(tag, site));
  for (const Value word : miss) {
    hash = heap::mix(hash, word);
  }
  const Value claim = hash | 1;
  const Value home = heap::firstPlaceOf(hash);
  const Value end = home + record::longestProbe;
  Value first;
  Value held;
  const auto wordAt = [&](u32 word) {
    return builder_.emit(Op::AccessChain, pointer, {buffer, builder_.word(0), first + word});
  };
  builder_.repeat(home, [&](Value place) {
    const Value zero = builder_.word(0);
    first = (place & mask) * record::words;
    held = builder_.emit(
        Op::AtomicCompareExchange, type::U32,
        {wordAt(record::claim), builder_.word(SpvScopeDevice), zero, zero, claim, zero});
    const Value next = place + 1;
    const Value rest = held.apply(Op::GlslUMin, held ^ claim);
    return Builder::Iteration{next, rest.apply(Op::GlslUMin, end - next) == 0};
  });
  builder_.when(held == 0, [&] {
    const auto store = [&](u32 word, Value value) {
      pass_.interface.store(wordAt(word).id, value);
    };
    store(record::tag, builder_.word(tag));
    store(record::site, builder_.word(site));
    store(record::imageView, miss[missedImageView]);
    store(record::samplerView, miss[missedSamplerView]);
    for (u32 i = 0; i < missedImageView; ++i) {
      store(record::texture + i, miss[i]);
    }
  });
}

} // namespace gcnspv::lower
