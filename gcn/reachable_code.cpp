#include "gcn/reachable_code.hpp"

#include "gcn/code_walker.hpp"

#include <algorithm>
#include <set>

namespace gcnspv::gcn {
namespace {

class DirectWalker final : CodeWalker {
public:
  DirectWalker(const GuestMemory& memory, bool everyJumpReturns)
      : CodeWalker(memory), everyJumpReturns_(everyJumpReturns) {}

  ReachableCode run(u64 entry) {
    code_.start = entry;
    code_.words.reserve(256);
    walk(entry);
    mergeRuns();
    return std::move(code_);
  }

private:
  /// A branch into a run that was walked has the rest of it walked again.
  static constexpr std::size_t mostWords = 16 * std::size_t{mostInstructions};

  void mergeRuns() {
    std::ranges::sort(code_.runs, {}, &CodeRun::start);
    auto last = code_.runs.begin();
    for (const CodeRun& run : code_.runs) {
      if (run.start > last->end) {
        *++last = run;
      }
      last->end = std::max(last->end, run.end);
    }
    code_.runs.erase(last + 1, code_.runs.end());
    code_.end = last->end;
  }

  void schedule(const Edge& edge) override {
    if (runStarts_.insert(edge.target).second) {
      code_.start = std::min(code_.start, edge.target);
      CodeWalker::schedule(edge);
    }
  }

  bool enters(const Edge& edge) override {
    const bool beginsRun = edge.kind != Edge::WithinRun;
    if (beginsRun || edge.target >= nextRunStart_) {
      const auto next = runStarts_.lower_bound(edge.target + (beginsRun ? 1 : 0));
      nextRunStart_ = next != runStarts_.end() ? *next : ~u64{0};
    }
    return edge.target != nextRunStart_;
  }

  void visit(const Edge& edge, std::span<const u32> words, const Result<Instruction>& in) override {
    if (edge.kind != Edge::WithinRun || edge.target == 0) {
      code_.runs.push_back({edge.target, edge.target});
    }
    if (!in || code_.words.size() > mostWords) {
      return stopAt(edge.target, words);
    }
    code_.runs.back().end = edge.target + in->size;
    code_.words.push_back(words[0]);
    if (in->size > 4) {
      code_.words.push_back(words[1]);
    }
  }

  /// What cannot be decoded counts as two words, and how many of them are mapped.
  void stopAt(u64 address, std::span<const u32> words) {
    if (code_.words.size() > mostWords) {
      failAsTooLong(address);
    }
    code_.runs.back().end = address + 8;
    code_.words.insert(code_.words.end(), words.begin(), words.end());
    code_.words.push_back(static_cast<u32>(words.size()));
  }

  bool followIndirect(const Edge& onward, const Instruction& jump) override {
    if (everyJumpReturns_ || jump.opcode == Opcode::s_swappc_b64) {
      schedule({Edge::NotTaken, onward.from, onward.target});
    }
    return false;
  }

  bool everyJumpReturns_;
  ReachableCode code_;
  std::set<u64> runStarts_;
  u64 nextRunStart_ = 0; ///< Where the run that is being walked would fall into another.
};

} // namespace

ReachableCode findReachableCode(const GuestMemory& memory, u64 entry) {
  return DirectWalker(memory, false).run(entry);
}

Result<std::vector<u32>> readReachableCode(const GuestMemory& memory, u64 entry) {
  return guarded([&] {
    const u64 end = DirectWalker(memory, true).run(entry).end;
    std::vector<u32> code;
    u32 word = 0;
    for (u64 address = entry; address < end && memory.readWords(address, {&word, 1});
         address += 4) {
      code.push_back(word);
    }
    if (code.empty()) {
      fail(ErrorCode::BadInput, "the program's address, {:#x}, is unmapped", entry);
    }
    return code;
  });
}

} // namespace gcnspv::gcn
