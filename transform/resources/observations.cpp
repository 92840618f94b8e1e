#include "transform/resources/observations.hpp"

#include "gcn/reachable_code.hpp"
#include "transform/resources/resource_tracer.hpp"

#include <bit>

namespace gcnspv {
namespace {

class ErrorPlanner {
public:
  using PlanNode = ResourcePlan::Node;

  explicit ErrorPlanner(const gcn::Shader& shader)
      : shader_(shader), tracer_(noModule_, noFunction_, shader, plan_) {}

  ResourcePlan run(const Error& error, const Observations& observations) {
    addEntry(tracer_.codeAddress(), true);
    for (const Observations::Trace& trace : observations.traces) {
      addTrace(trace);
    }
    for (ResourcePlan::Operation& step : plan_.steps) {
      step.mustBeMapped = false;
    }
    for (const PlanNode load : loadsIfMapped_) {
      plan_.steps[indexOf(load)].mustBeMapped = true;
    }
    for (const gcn::CodeSource& source : observations.code) {
      addSource(source);
    }
    for (const Entry& entry : entries_) {
      requireCode(entry);
    }
    if (error.address) {
      const PlanNode address = follow(*error.address);
      plan_.parameters = {tracer_.apply(ir::Op::Low32, 32, address),
                          tracer_.apply(ir::Op::High32, 32, address)};
    }
    for (const Entry& entry : entries_) {
      if (nothingMoves_) {
        fix(entry.node);
      }
    }
    return std::move(plan_);
  }

private:
  /// Where a walk through code began.
  struct Entry {
    PlanNode node;
    u64 address;
    bool isOwn;
    gcn::ReachableCode code;
  };

  void fix(PlanNode node) {
    if (plan_.steps[indexOf(node)].resultWidth > 32) {
      tracer_.specialize(tracer_.apply(ir::Op::High32, 32, node), {0, 32});
    }
    tracer_.specialize(node, {0, 32});
  }

  void addEntry(PlanNode node, bool isOwn = false) {
    if (std::ranges::count(entries_, node, &Entry::node) == 0) {
      const u64 address = tracer_.peek(node).value_or(0) & gcn::addressMask;
      entries_.push_back({node, address, isOwn, gcn::findReachableCode(shader_.memory, address)});
    }
  }

  void addTrace(const Observations::Trace& trace) {
    const Vec<PlanNode> nodes = tracer_.require(trace.plan, trace.slot);
    plan_.calledCode.clear(); // The entries cover it.
    const auto own = [&](auto words) {
      std::ranges::transform(words, words.begin(),
                             [&](PlanNode word) { return nodes[indexOf(word)]; });
      return words;
    };
    std::ranges::for_each(own(trace.values), [&](PlanNode value) { fix(value); });
    std::ranges::for_each(own(trace.jumpTargets), [&](PlanNode target) { addEntry(target); });
    std::ranges::copy(own(trace.loadsIfMapped), std::back_inserter(loadsIfMapped_));
    for (auto [first, second] : trace.bufferPairs) {
      first.words = own(first.words);
      second.words = own(second.words);
      plan_.aliasing.insert(plan_.aliasing.end(), {{first, second, true}, {first, second, false}});
    }
    for (ResourcePlan::ImageOverlap pair : trace.imagePairs) {
      pair.image = own(pair.image);
      pair.other = own(pair.other);
      plan_.imageOverlaps.push_back(pair);
    }
  }

  void addSource(const gcn::CodeSource& source) {
    using enum gcn::CodeSource::Kind;
    const auto& userData = shader_.registers.program(source.slot).userData;
    const auto wordAt = [&](u32 index) { return tracer_.registerWord(userData[index]); };
    const u32 first = std::countr_zero(source.userData);
    // The lifter gives every address as a distance from the shader's own.
    nothingMoves_ |= source.isFromCalledCode;
    if (source.kind == Start && source.slot != shader_.slot()) {
      addEntry(tracer_.codeAddressOf(source.slot));
    } else if (source.kind == Predicted && source.userData == 3U << first &&
               (join64(userData[first], userData[first + 1]) & gcn::addressMask) ==
                   source.address) {
      const PlanNode low = wordAt(first);
      addEntry(tracer_.apply(ir::Op::Pack64, 64, low, wordAt(first + 1)));
    } else if (source.kind == Predicted) {
      fix(tracer_.codeAddressOf(source.slot));
      for (u32 index = 0; index < userData.size(); ++index) {
        if ((source.userData >> index & 1) != 0) {
          fix(wordAt(index));
        }
      }
      addEntry(tracer_.constant(source.address, 64));
    }
  }

  void requireCode(const Entry& entry) {
    tracer_.specialize(entry.node, {0, 2});
    // The message may then name an address.
    bool isCutShort = entry.address % 4 != 0;
    for (const auto [start, end] : entry.code.runs) {
      const PlanNode base = offsetFrom(entry, start);
      for (u32 offset = 0; start + offset < end; offset += 4) {
        u32 word = 0;
        isCutShort |= !shader_.memory.readWords(start + offset, {&word, 1});
        if (!entry.isOwn) {
          const PlanNode load = tracer_.load(base, offset);
          plan_.steps[indexOf(load)].mustBeMapped = true;
          tracer_.specialize(load, {0, 32});
        }
      }
    }
    if (isCutShort) {
      fix(entry.node);
    }
  }

  PlanNode offsetFrom(const Entry& entry, u64 address) {
    return address == entry.address ? entry.node
                                    : tracer_.apply(ir::Op::IAdd, 64, entry.node,
                                                    tracer_.constant(address - entry.address, 64));
  }

  /// A node for the address of an instruction, which moves with its code.
  PlanNode follow(u64 address) {
    for (const Entry& entry : entries_) {
      for (const auto [start, end] : entry.code.runs) {
        if (address >= start && address < end) {
          return offsetFrom(entry, address);
        }
      }
    }
    nothingMoves_ = true;
    return tracer_.constant(address, 64);
  }

  const gcn::Shader& shader_;
  ir::Module noModule_;
  ir::Function noFunction_;
  ResourcePlan plan_;
  ResourceTracer tracer_;
  std::vector<Entry> entries_;
  std::vector<PlanNode> loadsIfMapped_;
  bool nothingMoves_ = false;
};

} // namespace

ResourcePlan planOfError(const Error& error, const gcn::Shader& shader,
                         const Observations& observations) {
  return ErrorPlanner(shader).run(error, observations);
}

} // namespace gcnspv
