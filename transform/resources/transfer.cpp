#include "transform/resources/transfer.hpp"

#include "gcn/memory_operations.hpp"
#include "transform/resources/thread_forms.hpp"

namespace gcnspv {
namespace {

using gcn::FormatSource;
using gcn::MemoryOperation;
using ir::BlockId;
using ir::Id;
using ir::Op;

/// Where a load or store goes. It has an index or a variable offset, and not both.
struct AccessPlace {
  std::array<ResourcePlan::Node, 4> descriptor;
  gcn::MemoryAccess access;
  ThreadForm position; ///< In records if it is indexed, and otherwise in bytes.
  u32 inRecord = 0;
  ResourcePlan::Node mask = ResourcePlan::Node::None; ///< Of an index that repeats.

  u32 width() const { return std::min<u32>(access.bytes, 4); }
  bool isFormatted() const { return access.formatSource() != FormatSource::None; }
  bool isLike(const AccessPlace& other) const {
    return descriptor == other.descriptor && position.differsByConstantFrom(other.position) &&
           mask == other.mask && access.indexed == other.access.indexed &&
           width() == other.width() && access.formatSourceBits == other.access.formatSourceBits &&
           access.dataFormat == other.access.dataFormat &&
           access.numberFormat == other.access.numberFormat &&
           (!isFormatted() || access.bytes == other.access.bytes);
  }
  /// The same for a later word or channel.
  AccessPlace atWord(u32 word) const {
    AccessPlace later = *this;
    (access.indexed != 0 ? later.inRecord : later.position.constant) += 4 * word;
    return later;
  }
};

/// `checked < limit`, or `<=`, without signs.
struct BoundCheck {
  ThreadForm checked;
  ResourcePlan::Node limit;
  bool isInclusive;
};

/// A byte, a short, a word or a channel that each thread stores.
struct StoredPiece {
  AccessPlace place;
  Vec<BoundCheck> checks;
  ResourcePlan::Node value = ResourcePlan::Node::None;
  std::optional<AccessPlace> source;
  i64 distance = 0; ///< In bytes from the first piece, where a channel counts as four.
};

struct FoundTransfer {
  Transfer shape;
  std::array<ResourcePlan::Node, transferWordCount> words;
  std::array<ResourcePlan::Node, 4> destination;
  std::array<ResourcePlan::Node, 4> source;
};

/// Takes the stores apart, and proves that their pieces tile one range without gap or overlap.
class TransferFinder {
public:
  TransferFinder(const ir::Module& module, const ir::Function& function, ResourceTracer& tracer,
                 u32 threads)
      : module_(module), function_(function), tracer_(tracer), threads_(threads),
        forms_(module, tracer, threads) {}

  std::optional<FoundTransfer> run() {
    found_.words.fill(tracer_.constant(0));
    if (!collectPieces() || !tilesOneRange() || !findBound() ||
        !(pieces_[0].source ? findSource() : findValue())) {
      return std::nullopt;
    }
    found_.shape.mostWorkgroups = forms_.mostWorkgroups;
    return found_;
  }

private:
  using Node = ResourcePlan::Node;

  Node& word(TransferWord which) { return found_.words[indexOf(which)]; }

  bool collectPieces() {
    const ir::Dominators dominators(function_);
    const ir::PostDominators postDominators(function_);
    // A thread in which these hold brings its wave to the block.
    Vec<std::optional<Conditions>> reaching(function_.blockCount());
    for (const BlockId block : function_.layout) {
      const BlockId above = dominators.immediate(block);
      std::optional<Conditions>& own = reaching[indexOf(block)];
      if (block == BlockId::Entry) {
        own.emplace();
      } else if (const auto& before = reaching[indexOf(above)]) {
        own = postDominators.dominates(block, above) ? before : afterBranch(*before, above, block);
      }
      for (const Id id : function_[block].body) {
        if (module_[id].op == Op::BufferStore && !(own && addStore({module_, id}, *own))) {
          return false;
        }
      }
    }
    return !pieces_.empty();
  }

  /// For a block that is skipped if no lane is left.
  std::optional<Conditions> afterBranch(const Conditions& before, BlockId from, BlockId to) {
    const ir::Block& branch = function_[from];
    if (module_[branch.terminator].op != Op::BranchConditional) {
      return std::nullopt;
    }
    const Conditions tested = forms_.conditionsOf(module_.operand(branch.terminator, 0));
    if (tested.size() != 1 || module_[tested[0].value].op != Op::AnyBit ||
        branch.successors[u32{tested[0].isNegated}] != to) {
      return std::nullopt;
    }
    Conditions all;
    std::ranges::set_union(before, forms_.conditionsOf(module_.operand(tested[0].value, 0)),
                           std::back_inserter(all));
    return all;
  }

  bool addStore(const MemoryOperation& store, const Conditions& reaching) {
    forms_.assumed = forms_.conditionsOf(store.guard());
    const auto place = placeOf(store);
    if (!place || place->mask != Node::None || !std::ranges::includes(forms_.assumed, reaching)) {
      return false;
    }
    Vec<BoundCheck> checks;
    for (const Condition& condition : forms_.assumed) {
      const auto check = checkOf(condition);
      if (!check) {
        return false;
      }
      checks.push_back(*check);
    }
    for (u32 i = 0; i < store.access.words(); ++i) {
      StoredPiece& piece = pieces_.emplace_back(StoredPiece{place->atWord(i), checks});
      if (const auto form = forms_.formOf(store.data(i)); form && form->isUniform()) {
        piece.value = forms_.startOf(*form);
      } else if (piece.source = sourceOf(forms_.unguarded(store.data(i))); !piece.source) {
        return false;
      }
    }
    return true;
  }

  std::optional<AccessPlace> sourceOf(Id data) {
    const bool isPart = module_[data].op == Op::CompositeExtract;
    const Id load = isPart ? module_.operand(data, 0) : data;
    const auto place = module_[load].op == Op::BufferLoad ? placeOf({module_, load}) : std::nullopt;
    return place ? std::optional(place->atWord(isPart ? module_.literal(data, 1) : 0)) : place;
  }

  std::optional<AccessPlace> placeOf(const MemoryOperation& operation) {
    const auto descriptor = tracer_.traceBuffer(operation.descriptor());
    const auto offset = forms_.formOf(operation.offset());
    if (!descriptor || !offset || operation.access.absolute != 0 ||
        module_.constantBits(operation.scalarOffset()) != 0) {
      return std::nullopt;
    }
    AccessPlace place{*descriptor, operation.access, *offset};
    if (operation.access.indexed == 0) {
      return place.isFormatted() ? std::nullopt : std::optional(place);
    }
    constexpr u32 longestRecord = 1 << 14;
    place.inRecord = offset->constant;
    const bool fits =
        offset->isConstant() && place.inRecord < (place.isFormatted() ? 1 : longestRecord);
    return fits && takeIndex(forms_.unguarded(operation.index()), place) ? std::optional(place)
                                                                         : std::nullopt;
  }

  bool takeIndex(Id index, AccessPlace& place) {
    if (const auto form = forms_.formOf(index)) {
      place.position = *form;
      return true;
    }
    for (u32 side = 0; side < 2 && module_[index].op == Op::BitwiseAnd; ++side) {
      const auto form = forms_.formOf(module_.operand(index, side));
      const auto mask = forms_.formOf(module_.operand(index, 1 - side));
      if (form && mask && !form->isUniform() && mask->isUniform()) {
        place.position = *form;
        place.mask = forms_.startOf(*mask);
        return true;
      }
    }
    return false;
  }

  std::optional<BoundCheck> checkOf(const Condition& condition) {
    // Less, less or equal, greater, greater or equal.
    static constexpr std::array comparisons = {
        Op::ULessThan, Op::ULessThanEqual, Op::UGreaterThan, Op::UGreaterThanEqual,
        Op::SLessThan, Op::SLessThanEqual, Op::SGreaterThan, Op::SGreaterThanEqual};
    auto kind = static_cast<u32>(std::ranges::find(comparisons, module_[condition.value].op) -
                                 comparisons.begin());
    if (kind == comparisons.size()) {
      return std::nullopt;
    }
    kind ^= condition.isNegated ? 3 : 0;
    const u32 lesser = kind >> 1 & 1;
    auto checked = forms_.formOf(module_.operand(condition.value, lesser));
    auto limit = forms_.formOf(module_.operand(condition.value, 1 - lesser));
    if (!checked || !limit || !limit->isUniform()) {
      return std::nullopt;
    }
    // With their sign bits flipped, signed numbers sort as unsigned ones do.
    const u32 bias = kind >> 2 << 31;
    checked->constant += bias;
    limit->constant += bias;
    return BoundCheck{*checked, forms_.startOf(*limit), (kind & 1) != 0};
  }

  i64 distanceBetween(const AccessPlace& from, const AccessPlace& to) const {
    return i64{static_cast<i32>(to.position.constant - from.position.constant)} * unit_ +
           to.inRecord - from.inRecord;
  }

  /// Each thread has runs of bytes, and the threads' nth runs follow one another.
  bool tilesOneRange() {
    const AccessPlace any = pieces_[0].place;
    for (const StoredPiece& piece : pieces_) {
      if (!piece.place.isLike(any)) {
        return false;
      }
      unit_ = any.access.indexed != 0 ? std::max(unit_, piece.place.inRecord + any.width()) : 1;
    }
    std::ranges::sort(pieces_, {},
                      [&](const StoredPiece& piece) { return distanceBetween(any, piece.place); });
    const AccessPlace& first = pieces_[0].place;
    runBytes_ = u64{first.position.perThread} * unit_;
    elementBytes_ = std::max(unit_, first.width());
    const u64 bytes = pieces_.size() * first.width();
    if (runBytes_ == 0 || runBytes_ % elementBytes_ != 0 || elementBytes_ % first.width() != 0 ||
        bytes % runBytes_ != 0 || first.inRecord != 0 ||
        u64{first.position.perGroup} * unit_ != bytes * threads_) {
      return false;
    }
    u64 before = 0;
    for (StoredPiece& piece : pieces_) {
      piece.distance = distanceBetween(first, piece.place);
      if (std::cmp_not_equal(piece.distance,
                             before / runBytes_ * runBytes_ * threads_ + before % runBytes_)) {
        return false;
      }
      before += first.width();
    }
    Transfer& shape = found_.shape;
    shape.indexed = first.access.indexed != 0;
    shape.elementBytes = first.isFormatted() ? 0 : elementBytes_;
    shape.channels = first.isFormatted() ? first.access.words() : 0;
    shape.elementsPerWorkgroup = static_cast<u32>(bytes / elementBytes_ * threads_);
    word(TransferWord::First) = forms_.startOf(first.position);
    found_.destination = first.descriptor;
    return takeFormat(first, shape.destination);
  }

  static bool takeFormat(const AccessPlace& place, TransferBuffer& buffer) {
    buffer.dataFormat = static_cast<gcn::DataFormat>(place.access.dataFormat);
    buffer.numberFormat = static_cast<gcn::NumberFormat>(place.access.numberFormat);
    return place.access.formatSource() != FormatSource::Instruction || place.access.dataFormat != 0;
  }

  /// A shader checks each element, or each thread's, or something between.
  bool findBound() {
    if (pieces_[0].checks.empty()) {
      return std::ranges::all_of(pieces_,
                                 [](const StoredPiece& piece) { return piece.checks.empty(); });
    }
    const BoundCheck& first = pieces_[0].checks[0];
    for (u64 bytes = elementBytes_; bytes <= runBytes_; bytes += elementBytes_) {
      const auto step = static_cast<u32>(first.checked.perThread / (runBytes_ / bytes));
      if (step != 0 && runBytes_ % bytes == 0 && isCheckedEvery(bytes, step, first)) {
        found_.shape.elementsPerCheck = static_cast<u32>(bytes / elementBytes_);
        found_.shape.checkStep = step;
        found_.shape.includesLimit = first.isInclusive;
        word(TransferWord::CheckStart) = forms_.startOf(first.checked);
        word(TransferWord::Limit) = first.limit;
        return true;
      }
    }
    return false;
  }

  bool isCheckedEvery(u64 bytes, u64 step, const BoundCheck& first) const {
    const u64 groupBytes = u64{found_.shape.elementsPerWorkgroup} * elementBytes_;
    if (first.checked.perThread != runBytes_ / bytes * step ||
        first.checked.perGroup != groupBytes / bytes * step) {
      return false;
    }
    return std::ranges::all_of(pieces_, [&](const StoredPiece& piece) {
      // It may lie under the checks of earlier elements too, which its own implies.
      std::optional<u64> strictest;
      for (const BoundCheck& check : piece.checks) {
        if (!check.checked.differsByConstantFrom(first.checked) || check.limit != first.limit ||
            check.isInclusive != first.isInclusive) {
          return false;
        }
        strictest =
            std::max<u64>(strictest.value_or(0), check.checked.constant - first.checked.constant);
      }
      return strictest == static_cast<u64>(piece.distance) / bytes * step;
    });
  }

  bool findValue() {
    const AccessPlace& first = pieces_[0].place;
    const auto repeatsEvery = [&](u32 period) {
      for (std::size_t i = 0; i < pieces_.size(); ++i) {
        if (pieces_[i].source || pieces_[i].value != pieces_[i % period].value) {
          return false;
        }
      }
      return runBytes_ / first.width() % period == 0;
    };
    const u32 longest = first.isFormatted() ? first.access.words()
                        : first.width() < 4 ? 1
                                            : mostTransferValues;
    for (u32 period = first.isFormatted() ? longest : 1; period <= longest; ++period) {
      if (repeatsEvery(period)) {
        for (u32 i = 0; i < period; ++i) {
          found_.words[indexOf(TransferWord::Value) + i] = pieces_[i].value;
        }
        found_.shape.valueBytes = period * first.width();
        return true;
      }
    }
    return false;
  }

  bool findSource() {
    const AccessPlace& to = pieces_[0].place;
    const AccessPlace from = pieces_[0].source.value_or(to);
    // Every thread then reads one element.
    const bool isSingle = from.position.isUniform() && from.access.indexed != 0;
    const bool keepsPace = from.position.perGroup == to.position.perGroup &&
                           from.position.perThread == to.position.perThread;
    if (from.access.indexed != to.access.indexed || from.width() != to.width() ||
        from.isFormatted() != to.isFormatted() || from.inRecord != 0 || (!isSingle && !keepsPace)) {
      return false;
    }
    for (const StoredPiece& piece : pieces_) {
      if (!piece.source || !piece.source->isLike(from) ||
          piece.source->inRecord != piece.place.inRecord ||
          distanceBetween(from, *piece.source) !=
              (isSingle ? piece.place.inRecord : piece.distance)) {
        return false;
      }
    }
    const bool isMasked = from.mask != Node::None;
    word(isMasked ? TransferWord::Phase : TransferWord::SourceFirst) =
        forms_.startOf(from.position);
    word(TransferWord::Mask) = isMasked ? from.mask : tracer_.constant(isSingle ? 0 : ~0U);
    found_.shape.kind = isMasked || isSingle ? Transfer::Kind::Pattern : Transfer::Kind::Copy;
    found_.source = from.descriptor;
    return takeFormat(from, found_.shape.source);
  }

  const ir::Module& module_;
  const ir::Function& function_;
  ResourceTracer& tracer_;
  u32 threads_;
  ThreadForms forms_;
  Vec<StoredPiece> pieces_;
  u32 unit_ = 1; ///< The bytes that a position counts.
  u32 elementBytes_ = 0;
  u64 runBytes_ = 0;
  FoundTransfer found_{};
};

/// Whether it has no loop, and no effect but stores to buffers.
bool onlyStores(const ir::Module& module, const ir::Function& function) {
  return std::ranges::all_of(function.layout, [&](BlockId block) {
    const auto isHarmless = [&](Id id) {
      return module[id].op == Op::BufferStore || !has(module[id].op, ir::trait::Effect);
    };
    // Blocks are numbered in reverse post-order.
    const auto liesAhead = [&](BlockId successor) { return successor > block; };
    return std::ranges::all_of(function[block].successors, liesAhead) &&
           std::ranges::all_of(function[block].body, isHarmless);
  });
}

} // namespace

void findTransfer(const ir::Module& module, const ir::Function& function, const gcn::Shader& shader,
                  ResourceTracer& tracer, Reflection& reflection) {
  const u32 threads = shader.threadsAlong(0);
  if (threads != shader.threadsPerWorkgroup() || !onlyStores(module, function)) {
    return;
  }
  if (const auto found = TransferFinder(module, function, tracer, threads).run()) {
    reflection.transfer = found->shape;
    auto words = std::back_inserter(tracer.plan.transferWords);
    std::ranges::copy(found->words, words);
    std::ranges::copy(found->destination, words);
    std::ranges::copy(found->source, words);
  }
}

void bindTransfer(ResourcePlan& plan, Reflection& reflection) {
  std::optional<Transfer>& transfer = reflection.transfer;
  if (!transfer) {
    return;
  }
  const auto name = [&](u32 which, TransferBuffer& buffer) {
    const auto words = std::span(plan.transferWords).subspan(transferWordCount + 4 * which, 4);
    const auto bound = std::ranges::find_if(plan.buffers, [&](const ResourcePlan::Buffer& each) {
      return std::ranges::equal(each.words, words);
    });
    buffer.index = static_cast<u32>(bound - plan.buffers.begin());
    return bound != plan.buffers.end();
  };
  if (!name(0, transfer->destination) ||
      (transfer->kind != Transfer::Kind::Fill && !name(1, transfer->source))) {
    transfer.reset();
  }
  plan.transferWords.resize(transfer ? transferWordCount : 0);
}

} // namespace gcnspv
