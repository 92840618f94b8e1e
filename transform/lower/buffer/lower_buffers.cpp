#include "transform/lower/passes.hpp"

#include "ir/analysis/known_bits.hpp"
#include "ir/rewriter.hpp"
#include "transform/lower/buffer/atomics.hpp"
#include "transform/lower/buffer/buffer_address.hpp"
#include "transform/lower/buffer/scratch.hpp"
#include "transform/lower/buffer/shared_memory.hpp"
#include "transform/lower/buffer/unaligned.hpp"
#include "transform/lower/buffer/vertex_attributes.hpp"

namespace gcnspv::lower {

using namespace ir;

namespace {

/// An offset as where its load starts and which of its words it is, so that those stay neighbours
/// for the driver to merge.
std::pair<Value, u32> splitScalarOffset(Value offset) {
  constexpr u64 longestLoad = 64;
  const u64 step = offset.op() == Op::IAdd ? offset.operand(1).constant().value_or(1) : 1;
  if (step % 4 != 0 || step >= longestLoad) {
    return {offset, 0};
  }
  const Value start = offset.operand(0);
  const auto bound = start.op() == Op::GlslUMin ? start.operand(1).constant() : std::nullopt;
  const u64 highest = bound ? *bound : knownBits(start.builder->module, start.id).possible();
  return highest + step <= ~0U ? std::pair(start, static_cast<u32>(step / 4))
                               : std::pair(offset, 0U);
}

/// What a scalar load reads from, the variable part of its offset, and the constant part.
std::tuple<Id, Id, u64> placeOfScalarLoad(const Module& module, Id load) {
  const Id source = module.operand(load, 0);
  if (module[load].op == Op::ScalarLoad) {
    return {source, Id::None, module.literal(load, 1)};
  }
  const Id offset = module.operand(load, 1);
  const bool isSum = module[offset].op == Op::IAdd;
  if (const auto known = module.constantBits(isSum ? module.operand(offset, 1) : offset)) {
    return {source, isSum ? module.operand(offset, 0) : Id::None, *known};
  }
  return {source, offset, 0};
}

/// `first` and up to three words after it. One guest instruction loads them, so none wraps round.
void findWordsLoadedWith(const Module& module, Id first, Vec<Id>& words) {
  const auto [source, variable, offset] = placeOfScalarLoad(module, first);
  words.clear();
  for (u32 next = indexOf(first); next < module.idCount() && words.size() < 4; ++next) {
    const Instruction& other = module[Id{next}];
    if (other.block != BlockId::Interned && other.origin != module[first].origin) {
      break;
    }
    if (other.op == module[first].op && other.block == module[first].block &&
        placeOfScalarLoad(module, Id{next}) ==
            std::tuple(source, variable, offset + 4 * words.size())) {
      words.push_back(Id{next});
    }
  }
}

/// At most `farthestOffset`, which makes a farther bound needless.
Value keptNear(Value offset) {
  const bool isBounded =
      offset.op() == Op::GlslUMin && offset.operand(1).constant() >= farthestOffset;
  return atMost(isBounded ? offset.operand(0) : offset, offset.like(farthestOffset));
}

class Memory {
public:
  explicit Memory(MemoryPass& pass)
      : pass_(pass), storage_(pass), views_(storage_), scratch_(pass), shared_(storage_),
        attributes_(pass) {}

  /// Before any instruction is lowered.
  void survey() {
    MemoryUse& use = storage_.use;
    use.writesImages = std::ranges::any_of(pass_.reflection.images, &ImageBinding::storage);
    use.synchronizesInvocations = pass_.layout.model == WaveModel::Folded;
    const Function& function = pass_.builder.function;
    for (const BlockId block : function.layout) {
      // A survey may add to the entry block.
      // NOLINTNEXTLINE(modernize-loop-convert)
      for (std::size_t i = 0; i < function[block].body.size(); ++i) {
        const Id id = function[block].body[i];
        if (isGuestNonFloat(pass_.module[id].op) || pass_.module[id].op == Op::ControlBarrier) {
          surveyInstruction(id);
        }
      }
    }
    views_.endSurvey();
  }

  Value lower(Id instruction) {
    switch (pass_.module[instruction].op) {
    case Op::UserData:
    case Op::RegisterWord:
    case Op::LookupSerial:
    case Op::CodeAddress:
    case Op::ScalarLoad:
      return lowerScalar(instruction);
    case Op::ScalarBufferLoad:
      return loadScalarFromBuffer(instruction);
    case Op::WorkgroupBarrier:
      storage_.synchronize(SpvScopeWorkgroup);
      return {};
    case Op::WaveBarrier:
      storage_.synchronize(SpvScopeSubgroup);
      return {};
    case Op::InvalidateCache:
      storage_.invalidateCache();
      return {};
    default:
      return access({pass_.module, instruction});
    }
  }

  void finish() {
    views_.finish();
    storage_.finish();
  }

private:
  [[gnu::noinline]] void surveyInstruction(Id instruction) {
    MemoryUse& use = storage_.use;
    const Op op = pass_.module[instruction].op;
    use.synchronizesInvocations |= op == Op::WorkgroupBarrier || op == Op::ControlBarrier;
    use.synchronizesWorkgroups |= op == Op::InvalidateCache;
    if (gcn::isBufferOperation(op)) {
      const gcn::MemoryOperation operation(pass_.module, instruction);
      if (attributes_.claim(operation)) {
        return;
      }
      if (scratch_.holds(operation)) {
        scratch_.survey(operation);
        return;
      }
      views_.survey(operation);
      use.writesBuffers |= operation.writes;
      use.synchronizesWorkgroups |= operation.access.coherent != 0;
    } else if (gcn::isSharedOperation(op)) {
      const gcn::MemoryOperation operation(pass_.module, instruction);
      shared_.survey(operation);
      use.writesShared |= operation.writes;
      use.sharesThroughBuffer |= operation.access.inGds != 0 || shared_.isInBuffer();
    } else if (op == Op::ScalarBufferLoad) {
      views_.surveyScalarLoad(instruction);
    }
  }

  Value lowerScalar(Id instruction) {
    ResourceTracer& tracer = pass_.tracer;
    const ResourcePlan::Node node = tracer.trace(instruction);
    if (node == ResourcePlan::Node::None) {
      views_.paged.addScalarLoad(instruction);
      Builder& builder = pass_.builder;
      const Value address = builder.value(instruction).operand(0);
      return loadScalarWord(instruction,
                            {.address = address.low(),
                             .extraWords = builder.word(pass_.module.literal(instruction, 1) / 4),
                             .inRange = builder.boolean(true),
                             .addressHigh = address.high()});
    }
    if (pass_.module[instruction].type == type::U32) {
      return pass_.planValue(node);
    }
    const Value low = pass_.planValue(tracer.apply(Op::Low32, 32, node));
    return pack64(low, pass_.planValue(tracer.apply(Op::High32, 32, node)));
  }

  // The words of one guest instruction are lowered in order. The first fetches for those after it.
  Value loadScalarWord(Id instruction, const Location& location) {
    if (location.region.space != Space::Guest) {
      return storage_.load(location);
    }
    if (std::ranges::count(scalarWords_, instruction) == 0) {
      findWordsLoadedWith(pass_.module, instruction, scalarWords_);
      const auto words = static_cast<u32>(scalarWords_.size());
      scalarVector_ = words == 1 ? storage_.load(location) : storage_.loadTogether(location, words);
    }
    const auto index =
        static_cast<u32>(std::ranges::find(scalarWords_, instruction) - scalarWords_.begin());
    return index == 0 ? scalarVector_.component(0)
                      : location.inRange.select(scalarVector_.component(index), 0);
  }

  Value loadScalarFromBuffer(Id instruction) {
    if (const Value constant = views_.constantOf(instruction); constant.exists()) {
      return constant;
    }
    const BufferView view = views_.viewOf(pass_.module.operand(instruction, 0), instruction);
    const Value offset = pass_.builder.value(instruction).operand(1);
    if (!views_.endsWithBinding(view)) {
      const Value word = offset >> 2;
      const bool mayWrap = view.region.space == Space::Buffer && view.base.constant() != 0;
      return loadScalarWord(instruction,
                            {view.region, view.base, mayWrap ? keptNear(offset) >> 2 : word,
                             word < views_.sizeInWords(view), view.baseHigh});
    }
    const Value always = pass_.builder.boolean(true);
    if (const auto known = offset.constant()) {
      const Value word = offset.like(std::min<u64>(*known, farthestOffset) / 4);
      return storage_.load({view.region, view.base, word, always});
    }
    const auto [start, word] = splitScalarOffset(offset);
    const Value address = view.base.constant() == 0 ? start : view.base + keptNear(start);
    return storage_.load({view.region, address, offset.like(word), always});
  }

  BufferAddress addressOf(const gcn::MemoryOperation& operation) {
    if (gcn::isSharedOperation(operation.op)) {
      return BufferAddress(shared_.locate(operation));
    }
    if (scratch_.holds(operation)) {
      return BufferAddress(scratch_.locate(operation));
    }
    const BufferAddress address(pass_, views_, operation);
    // The waves of a workgroup share a cache, so they see each other's stores without GLC.
    const MemoryUse& use = storage_.use;
    if (use.synchronizesWorkgroups || (use.writesBuffers && use.synchronizesInvocations)) {
      storage_.makeCoherent(address.first().region);
    }
    return address;
  }

  Value load(const gcn::MemoryOperation& operation, const BufferAddress& address) {
    const gcn::MemoryAccess access = operation.access;
    if (access.formatSource() != gcn::FormatSource::None) {
      return loadTyped(storage_, views_, operation, address);
    }
    if (address.mayBeUnaligned()) {
      return loadUnaligned(storage_, operation, address);
    }
    if (access.bytes < 4) {
      return storage_.loadNarrow(address.first(), access.bytes, access.coherent != 0);
    }
    std::array<Value, 4> words;
    if (access.words() > 1 && address.first().region.space == Space::Guest &&
        !address.maySwizzle()) {
      const Value all =
          storage_.loadTogether(address.first(), access.words(), access.coherent != 0);
      for (u32 i = 0; i < access.words(); ++i) {
        words[i] = address.checkedWord(i).inRange.select(all.component(i), 0);
      }
      return pass_.builder.vector(std::span(words).first(access.words()));
    }
    // One choice of address then stands for a choice of each word.
    const bool isSteered = access.words() > 1 && storage_.canSteer(address.first()) &&
                           storage_.readsZeroFarAway(address.first().region) &&
                           address.checkedWord(1).inRange.is(address.first().inRange);
    for (u32 i = 0; i < access.words(); ++i) {
      const Location word = address.checkedWord(i);
      words[i] =
          storage_.load(isSteered ? Storage::steeredAway(word, pass_.builder.boolean(true)) : word,
                        access.coherent != 0);
    }
    return pass_.builder.vector(std::span(words).first(access.words()));
  }

  void store(const gcn::MemoryOperation& operation, const BufferAddress& address) {
    const gcn::MemoryAccess access = operation.access;
    if (access.formatSource() != gcn::FormatSource::None) {
      storeTyped(storage_, views_, operation, address);
      return;
    }
    if (address.mayBeUnaligned()) {
      storeUnaligned(storage_, operation, address);
      return;
    }
    if (access.bytes < 4) {
      storage_.storeNarrow(address.first(), access.bytes, pass_.builder.value(operation.data(0)));
      return;
    }
    for (u32 i = 0; i < access.words(); ++i) {
      const Location word = address.checkedWord(i);
      const bool isChecked = word.inRange.is(address.first().inRange);
      pass_.builder.when(isChecked ? pass_.builder.boolean(true) : word.inRange,
                         [&] { storage_.store(word, pass_.builder.value(operation.data(i))); });
    }
  }

  AtomicUpdate updateOf(const gcn::MemoryOperation& operation) const {
    return {operation.access.operation(), pass_.builder.value(operation.data(0)),
            pass_.builder.value(operation.data(1))};
  }

  /// Whether a write is made without a loop, which might never end where nothing is stored.
  bool isOneStep(const gcn::MemoryOperation& operation) const {
    const gcn::MemoryAccess access = operation.access;
    if (operation.isAtomic()) {
      return access.bytes == 4 && isNativeAtomic(access.operation());
    }
    return access.formatSource() == gcn::FormatSource::None &&
           (access.bytes >= 4 || pass_.device.narrowStorage);
  }

  Value writeWithoutBranch(const gcn::MemoryOperation& operation, const BufferAddress& address,
                           Value guard) {
    const Location first = Storage::steeredAway(address.first(), guard);
    if (operation.isAtomic()) {
      // Out of range, the device may return anything.
      return address.first().inRange.select(
          applyAtomic(storage_, first, first.inRange, updateOf(operation)), 0);
    }
    if (operation.access.bytes < 4) {
      storage_.storeNarrow(first, operation.access.bytes, pass_.builder.value(operation.data(0)));
      return {};
    }
    for (u32 i = 0; i < operation.access.words(); ++i) {
      storage_.store(i == 0 ? first : Storage::steeredAway(address.checkedWord(i), guard),
                     pass_.builder.value(operation.data(i)));
    }
    return {};
  }

  Value access(const gcn::MemoryOperation& operation) {
    if (const Value attribute = attributes_.lower(operation); attribute.exists()) {
      return attribute;
    }
    const BufferAddress address = addressOf(operation);
    if (!operation.writes) {
      return load(operation, address);
    }
    const Value guard = pass_.builder.value(operation.id).operand(0);
    if (guard.id != constantFalse && storage_.canSteer(address.first()) && isOneStep(operation) &&
        !address.mayBeUnaligned()) {
      return writeWithoutBranch(operation, address, guard);
    }
    const Value acts = guard & address.first().inRange;
    if (!operation.isAtomic()) {
      pass_.builder.when(acts, [&] { store(operation, address); });
      return {};
    }
    const AtomicUpdate update = updateOf(operation);
    return acts.id == constantFalse ? update.data.like(0)
                                    : applyAtomic(storage_, address.first(), acts, update);
  }

  MemoryPass& pass_;
  Storage storage_;
  BufferViews views_;
  Scratch scratch_;
  SharedMemory shared_;
  VertexAttributes attributes_;
  /// The words of a scalar load that went through the page table together, and their vector.
  Vec<Id> scalarWords_;
  Value scalarVector_;
};

bool isLoweredWithBuffers(Op op) {
  constexpr std::array others = {Op::UserData,    Op::RegisterWord,     Op::CodeAddress,
                                 Op::ScalarLoad,  Op::ScalarBufferLoad, Op::WorkgroupBarrier,
                                 Op::WaveBarrier, Op::InvalidateCache,  Op::LookupSerial};
  return has(op, trait::Guest) && (gcn::isBufferOperation(op) || gcn::isSharedOperation(op) ||
                                   std::ranges::count(others, op) != 0);
}

} // namespace

void lowerBuffers(Module& module, Function& function, const gcn::Shader& shader,
                  const TranslationOptions& options, const WaveLayout& layout,
                  ResourceTracer& tracer, Reflection& reflection) {
  Rewriter rewriter(module, function);
  MemoryPass pass{{rewriter.builder, shader, options.device, tracer, reflection, options.layout},
                  options,
                  layout};
  Memory memory(pass);
  memory.survey();
  rewriter.expand([&](Id id) { return isLoweredWithBuffers(module[id].op); },
                  [&](Value instruction) { return memory.lower(instruction.id); },
                  [&] { memory.finish(); });
}

} // namespace gcnspv::lower
