#include "emulator-hooks/lookup/compiled_plan.hpp"
#include "ir/evaluate.hpp"

#include <algorithm>
#include <bit>
#include <memory>

namespace gcnspv::lookup {

/// It trusts nothing in the plan, which may come from a file.
class PlanCompiler {
public:
  PlanCompiler(const ResourcePlan& plan, CompiledPlan& out)
      : plan_(plan), out_(out), isLive_(plan.steps.size()), values_(plan.steps.size()) {}

  void run() {
    require(std::has_single_bit(plan_.bufferAlignment));
    out_.bufferAlignment_ = plan_.bufferAlignment;
    addRegisters();
    // The first pass over the outputs only finds which steps they need.
    addOutputs();
    markInputs();
    placeConstants();
    sortLoads();
    for (u32 node = 0; node < plan_.steps.size(); ++node) {
      if (isLive_[node] != 0) {
        addStep(node);
      }
    }
    addOutputs();
    for (const ResourcePlan::CalledCode& code : plan_.calledCode) {
      lists_.calledWords.insert(lists_.calledWords.end(), code.words.begin(), code.words.end());
    }
    const std::size_t keyWords = lists_.calledWords.size() + CompiledPlan::seedWords +
                                 lists_.keySlots.size() + lists_.keyRegisters.size() + 1;
    out_.room_ = static_cast<u32>(
        std::max({wordCount_ + keyWords,
                  lists_.buffers.size() + lists_.vertexBuffers.size() + lists_.pagedBuffers.size(),
                  lists_.reads.size() + lists_.calledCode.size()}));
    pack();
  }

private:
  using Kind = CompiledPlan::Kind;
  using Node = ResourcePlan::Node;
  using Op = ir::Op;
  using Slot = CompiledPlan::Slot;
  using Operation = ResourcePlan::Operation;
  using Value = CompiledPlan::Value;

  static constexpr u32 mostWordsInRead = 64;
  /// Copying this many words that nobody wants costs less than another call into the host.
  static constexpr u32 widestGap = 16;

  static void require(bool isWellFormed) {
    if (!isWellFormed) {
      fail(ErrorCode::BadInput, "the resource plan is malformed");
    }
  }

  Value use(Node node) {
    require(indexOf(node) < plan_.steps.size());
    isLive_[indexOf(node)] = 1;
    return values_[indexOf(node)];
  }

  CompiledPlan::Descriptor use(const std::array<Node, 4>& words) {
    return {use(words[0]).low, use(words[1]).low, use(words[2]).low, use(words[3]).low};
  }

  template <typename From, typename To, typename Convert>
  static void assign(Vec<To>& to, const Vec<From>& from, Convert convert) {
    to.resize(from.size());
    std::ranges::transform(from, to.begin(), [&](const From& item) { return convert(item); });
  }

  void addOutputs() {
    using Compiled = CompiledPlan;
    addHandedOutWords();
    assign(lists_.keySlots, plan_.requirements, [&](const auto& bits) {
      return Compiled::Bits{use(bits.node).low, bits.mask, bits.value};
    });
    assign(lists_.calledCode, plan_.calledCode, [&](const auto& code) {
      const auto count = static_cast<u32>(code.words.size());
      return Compiled::CalledCode{use(code.address), code.offset, count};
    });
    assign(lists_.aliasing, plan_.aliasing, [&](const auto& pair) {
      require(pair.first.use.unit != 0 && pair.second.use.unit != 0);
      return Compiled::Aliasing{{use(pair.first.words), use(pair.second.words)},
                                {pair.first.use, pair.second.use},
                                pair.areApart};
    });
    assign(lists_.imageOverlaps, plan_.imageOverlaps, [&](const auto& pair) {
      return pair.withWords([&](Node node) { return use(node).low; });
    });
    assign(lists_.buffers, plan_.buffers, [&](const auto& buffer) {
      return Compiled::Buffer{use(buffer.words), buffer.overhang, buffer.unbounded,
                              buffer.mustBeMapped};
    });
    assign(lists_.vertexBuffers, plan_.vertexBuffers, [&](const auto& buffer) {
      return Compiled::VertexBuffer{use(buffer.words), use(buffer.firstRecord).low, buffer.offset};
    });
    assign(lists_.pagedBuffers, plan_.pagedBuffers, [&](const auto& words) { return use(words); });
  }

  void addRegisters() {
    for (const auto [index, mask, value] : plan_.registers) {
      require(index <= gcn::drawTraitsIndex);
      if (index == gcn::drawTraitsIndex) {
        out_.drawTraits_ = {index, mask, value};
      } else {
        lists_.keyRegisters.push_back({index, mask, value});
      }
    }
  }

  void addHandedOutWords() {
    lists_.wordMoves.clear();
    lists_.fourWordMoves.clear();
    out_.firstImage_ = wordCount_ = slotCount_;
    std::ranges::for_each(plan_.images, [&](const auto& words) { handOut(words); });
    out_.firstSampler_ = wordCount_;
    std::ranges::for_each(plan_.samplers, [&](const auto& words) { handOut(words); });
    out_.firstParameter_ = wordCount_;
    handOut(plan_.parameters);
    handOut(plan_.transferWords);
    out_.firstInvalid_ = wordCount_;
    std::ranges::for_each(plan_.invalid, [&](const auto& words) { handOut(words); });
    out_.firstCalledWord_ = wordCount_;
  }

  void handOut(std::span<const Node> nodes) {
    while (!nodes.empty()) {
      const Slot first = use(nodes[0]).low;
      u32 inRow = 1;
      while (inRow < 4 && inRow < nodes.size() && use(nodes[inRow]).low == first + inRow) {
        ++inRow;
      }
      const u32 count = inRow == 4 ? 4 : 1;
      (count == 4 ? lists_.fourWordMoves : lists_.wordMoves).push_back({first, wordCount_});
      wordCount_ += count;
      nodes = nodes.subspan(count);
    }
  }

  void markInputs() {
    for (auto node = static_cast<u32>(plan_.steps.size()); node-- > 0;) {
      const Operation& step = plan_.steps[node];
      isLive_[node] |= u8{step.mustBeMapped};
      for (u32 i = 0; isLive_[node] != 0 && i < ResourcePlan::inputCount(step.op); ++i) {
        require(step.inputs[i] < node);
        isLive_[step.inputs[i]] = 1;
      }
    }
  }

  Slot addConstant(u32 word) {
    if (word == 0) {
      return CompiledPlan::zeroSlot;
    }
    lists_.constants.push_back(word);
    return slotCount_++;
  }

  void placeConstants() {
    for (u32 node = 0; node < plan_.steps.size(); ++node) {
      const Operation& step = plan_.steps[node];
      if (isLive_[node] != 0 && step.op == Op::Constant) {
        values_[node] = {addConstant(step.inputs[0]), addConstant(step.inputs[1])};
      }
    }
  }

  /// By address, then by offset.
  void sortLoads() {
    for (u32 node = 0; node < plan_.steps.size(); ++node) {
      if (isLive_[node] != 0 && plan_.steps[node].op == Op::ScalarLoad) {
        loads_.push_back({plan_.steps[node].inputs[0], plan_.steps[node].inputs[1], node});
      }
    }
    std::ranges::sort(loads_);
  }

  void addStep(u32 node) {
    const Operation& step = plan_.steps[node];
    switch (step.op) {
    case Op::Constant:
      break;
    case Op::UserData:
      require(step.inputs[0] < gcn::userDataCount);
      values_[node] = {CompiledPlan::userDataSlot + step.inputs[0]};
      break;
    case Op::CodeAddress:
      values_[node] = {CompiledPlan::codeAddressSlot, CompiledPlan::codeAddressSlot + 1};
      break;
    case Op::ScalarLoad:
      if (values_[node].low == CompiledPlan::zeroSlot) {
        addReads(step.inputs[0]);
      }
      break;
    case Op::RegisterWord:
      require(step.inputs[0] < gcn::registerWords);
      values_[node] = addWordStep(Kind::RegisterWord, step.inputs[0]);
      break;
    case Op::LookupSerial:
      values_[node] = addWordStep(Kind::LookupSerial, 0);
      break;
    case Op::TexelKind:
      values_[node] = addWordStep(Kind::TexelKind, values_[step.inputs[0]].low);
      break;
    case Op::ValidBuffer:
    case Op::ValidTexture:
      values_[node] = addWordStep(
          step.op == Op::ValidBuffer ? Kind::ValidBuffer : Kind::ValidTexture,
          values_[step.inputs[0]].low, values_[step.inputs[1]].low, values_[step.inputs[2]].low);
      break;
    default:
      values_[node] = addArithmetic(step);
    }
  }

  Value addArithmetic(const Operation& step) {
    const auto [a, b, c] = step.inputs;
    const bool isWide = step.resultWidth == 64;
    const bool hasWholeWords = isWide || step.resultWidth == 32;
    if (step.op == Op::Pack64 && isWide && values_[a].high == CompiledPlan::zeroSlot) {
      return {values_[a].low, values_[b].low};
    }
    if (step.op == Op::High32 && hasWholeWords) {
      return {values_[a].high};
    }
    if ((step.op == Op::Low32 || step.op == Op::UConvert) && hasWholeWords) {
      return isWide ? values_[a] : Value{values_[a].low};
    }
    const std::optional<Value> ofWords = addOperationOnWords(step);
    return ofWords ? *ofWords : addAnyOperation(step);
  }

  std::optional<Value> addOperationOnWords(const Operation& step) {
    const auto [a, b, c] = step.inputs;
    const auto isWord = [&](u32 node) { return values_[node].high == CompiledPlan::zeroSlot; };
    if (step.width > 32 || !isWord(a) || !isWord(b)) {
      return std::nullopt;
    }
    if (step.op == Op::BitFieldUExtract && step.width == 32 && step.resultWidth == 32) {
      const Operation& offset = plan_.steps[b];
      const Operation& width = plan_.steps[c];
      if (offset.op == Op::Constant && offset.inputs[0] < 32 && width.op == Op::Constant &&
          width.inputs[0] < 32 && isWord(c)) {
        return addWordStep(Kind::Field, values_[a].low, offset.inputs[0],
                           (1U << width.inputs[0]) - 1);
      }
    }
    if (const Operation& count = plan_.steps[b]; step.op == Op::ShiftRightLogical &&
                                                 step.width == 32 && step.resultWidth == 32 &&
                                                 count.op == Op::Constant) {
      return addWordStep(Kind::Field, values_[a].low, count.inputs[0] & 31, ~0U);
    }
    if (step.op == Op::Select && step.resultWidth == 32 && isWord(c)) {
      return addWordStep(Kind::Select, values_[a].low, values_[b].low, values_[c].low);
    }
    struct Row {
      Op op;
      u8 resultWidth;
      Kind kind;
    };
    static constexpr Row rows[] = {
        {Op::IAdd, 32, Kind::Add},      {Op::ISub, 32, Kind::Subtract},
        {Op::IMul, 32, Kind::Multiply}, {Op::BitwiseAnd, 32, Kind::And},
        {Op::BitwiseOr, 32, Kind::Or},  {Op::GlslUMax, 32, Kind::Maximum},
        {Op::IEqual, 1, Kind::Equal},   {Op::INotEqual, 1, Kind::NotEqual},
        {Op::ULessThan, 1, Kind::Less}, {Op::BitwiseAnd, 1, Kind::And},
        {Op::BitwiseOr, 1, Kind::Or},   {Op::BitwiseXor, 1, Kind::NotEqual}};
    for (const Row& row : rows) {
      if (row.op == step.op && row.resultWidth == step.resultWidth &&
          step.width == (row.kind == Kind::And || row.kind == Kind::Or || row.op == Op::BitwiseXor
                             ? row.resultWidth
                             : 32)) {
        return addWordStep(row.kind, values_[a].low, values_[b].low);
      }
    }
    return std::nullopt;
  }

  Value addWordStep(Kind kind, u32 a, u32 b = 0, u32 c = 0) {
    lists_.steps.push_back({kind, slotCount_, a, b, c});
    return {slotCount_++};
  }

  Value addAnyOperation(const Operation& step) {
    require(ir::evaluate(step.op, 32, {}).has_value() && step.width - 1U < 64 &&
            step.resultWidth - 1U < 64);
    const auto [a, b, c] = step.inputs;
    const Slot low =
        addWordStep(Kind::AnyOperation, static_cast<u32>(lists_.anyOperations.size())).low;
    const Slot high = slotCount_++;
    lists_.anyOperations.push_back(
        {step.op, step.width, step.resultWidth, {values_[a], values_[b], values_[c]}});
    return {low, step.resultWidth > 32 ? high : CompiledPlan::zeroSlot};
  }

  template <typename Visit>
  void forEachList(Visit visit) {
    auto& to = out_.lists_;
    visit(lists_.constants, to.constants);
    visit(lists_.steps, to.steps);
    visit(lists_.reads, to.reads);
    visit(lists_.keySlots, to.keySlots);
    visit(lists_.keyRegisters, to.keyRegisters);
    visit(lists_.calledCode, to.calledCode);
    visit(lists_.calledWords, to.calledWords);
    visit(lists_.wordMoves, to.wordMoves);
    visit(lists_.fourWordMoves, to.fourWordMoves);
    visit(lists_.buffers, to.buffers);
    visit(lists_.vertexBuffers, to.vertexBuffers);
    visit(lists_.pagedBuffers, to.pagedBuffers);
    visit(lists_.anyOperations, to.anyOperations);
    visit(lists_.aliasing, to.aliasing);
    visit(lists_.imageOverlaps, to.imageOverlaps);
  }

  void pack() {
    const auto bytesOf = [](const auto& list) {
      return (std::span(list).size_bytes() + 7) / 8 * 8;
    };
    std::size_t bytes = 0;
    forEachList([&](const auto& list, auto&) { bytes += bytesOf(list); });
    out_.block_.resize(bytes);
    std::byte* next = out_.block_.data();
    forEachList([&]<typename T>(const Vec<T>& list, std::span<const T>& packed) {
      T* const first = reinterpret_cast<T*>(next);
      packed = {first, std::uninitialized_copy(list.begin(), list.end(), first)};
      next += bytesOf(list);
    });
  }

  /// For all the loads from one address.
  void addReads(u32 address) {
    CompiledPlan::Read* read = nullptr;
    for (auto load = std::ranges::lower_bound(loads_, std::array<u32, 3>{address});
         load != loads_.end() && (*load)[0] == address; ++load) {
      const auto [from, offset, node] = *load;
      if (read == nullptr || (offset - read->offset) % 4 != 0 ||
          (offset - read->offset) / 4 >= std::min(mostWordsInRead, read->count + widestGap)) {
        lists_.steps.push_back({.kind = Kind::Read, .a = static_cast<u32>(lists_.reads.size())});
        read = &lists_.reads.emplace_back(
            CompiledPlan::Read{.address = values_[from], .offset = offset, .first = slotCount_});
      }
      const u32 position = (offset - read->offset) / 4;
      read->count = position + 1;
      read->mustBeMapped |= u64{plan_.steps[node].mustBeMapped} << position;
      values_[node] = {read->first + position};
      slotCount_ = read->first + read->count;
    }
  }

  const ResourcePlan& plan_;
  CompiledPlan& out_;
  u32 slotCount_ = CompiledPlan::firstConstantSlot;
  u32 wordCount_ = 0;
  CompiledPlan::Lists<Vec> lists_;
  Vec<u8> isLive_;
  Vec<Value> values_;
  Vec<std::array<u32, 3>> loads_; ///< The address's node, the offset, and the load's node.
};

CompiledPlan::CompiledPlan(const ResourcePlan& plan, gcn::Stage stage, const Hash& seed)
    : stage_(stage), seed_(seed) {
  PlanCompiler(plan, *this).run();
}

} // namespace gcnspv::lookup
