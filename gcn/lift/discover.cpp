#include "gcn/lift/discover.hpp"

#include "gcn/isa/decoder.hpp"
#include "gcn/isa/disassembler.hpp"

#include <algorithm>

namespace gcnspv::gcn {
namespace {

class Discovery final : CodeWalker {
public:
  Discovery(const Shader& shader, const KnownJumps& known, Vec<CodeSource>* sources)
      : CodeWalker(shader.memory), shader_(shader), known_(known), sources_(sources),
        predictor_(shader) {}

  Program run() {
    nodes_.reserve(1024);
    program_.frames.emplace_back();
    if (sources_ != nullptr) {
      sources_->push_back({CodeSource::Kind::Start, shader_.slot(), shader_.entry()});
    }
    walk(shader_.entry());
    for (const u32 join : joins_) {
      linkJoin(join);
    }
    return std::move(program_);
  }

private:
  using Place = std::pair<u32, u64>; ///< A frame and an address.
  /// From the first node up to, but not including, the second.
  using Run = std::pair<u32, u32>;

  bool enters(const Edge& edge) override {
    if (edge.kind == Edge::WithinRun && edge.target != nextRunStart_) {
      nodes_.back().next = edge.from + 1;
      return true;
    }
    return entersRun(edge);
  }

  /// Links the edge to its target, and begins a run there if that is new.
  [[gnu::noinline]] bool entersRun(const Edge& edge) {
    frame_ = frameBehind(edge);
    const Place place{frame_, edge.target};
    const u32 known = nodeAt(place);
    const auto fresh = static_cast<u32>(nodes_.size());
    if (edge.kind != Edge::Entry) {
      Program::Node& from = nodes_[edge.from];
      (edge.kind == Edge::Taken ? from.taken : from.next) = known != Program::none ? known : fresh;
    }
    if (known != Program::none) {
      nodes_[known].startsBlock = true;
      return false;
    }
    predictor_.backtrack(edge.from);
    run_ = runs_.emplace(place, Run{fresh, fresh}).first;
    const auto next = std::next(run_);
    nextRunStart_ =
        next != runs_.end() && next->first.first == frame_ ? next->first.second : ~u64{0};
    return true;
  }

  u32 frameBehind(const Edge& edge) const {
    const auto jump = std::ranges::lower_bound(program_.jumps, edge.from, {}, &Program::Jump::node);
    if (edge.kind == Edge::Taken && jump != program_.jumps.end() && jump->node == edge.from) {
      return jump->targetFrame;
    }
    return edge.kind == Edge::Entry ? 0 : nodes_[edge.from].frame;
  }

  u32 nodeAt(const Place& place) const {
    const auto later = runs_.upper_bound(place);
    if (later == runs_.begin() || std::prev(later)->first.first != place.first) {
      return Program::none;
    }
    const auto run = std::prev(later);
    const auto end = nodes_.begin() + run->second.second;
    const auto node = std::ranges::lower_bound(nodes_.begin() + run->second.first, end,
                                               place.second, {}, &Program::Node::address);
    return node != end && node->address == place.second ? static_cast<u32>(node - nodes_.begin())
                                                        : Program::none;
  }

  [[gnu::always_inline]] void visit(const Edge& edge, std::span<const u32> words,
                                    const Result<Instruction>& in) override {
    const u64 address = edge.target;
    if (words.empty() || address % 4 != 0) {
      failToReach(edge);
    }
    if (!in) {
      failAt(address, in.error().code, "{}", in.error().message);
    }
    // Only code that depends on the mode has it in its key.
    if (in->neo != NeoUse::None) {
      requireMode(*in, shader_.isIn(DrawTrait::NeoMode), address);
    }
    const auto index = static_cast<u32>(nodes_.size());
    Program::Node& node = append(*in, address);
    node.frame = frame_;
    node.startsBlock = edge.kind != Edge::WithinRun;
    run_->second.second = index + 1;
    program_.opcodes[indexOf(in->opcode)] = true;
    if (in->info().has(trait::Fork)) {
      (in->opcode == Opcode::s_cbranch_join ? joins_ : forks_).push_back(index);
    }
    if (JumpPredictor::heeds(*in) && !in->info().has(trait::IndirectJump)) {
      predictor_.execute(index, *in, address);
    }
  }

  Program::Node& append(const Instruction& in, u64 address) {
    if (nodes_.size() == mostInstructions) {
      failAsTooLong(address);
    }
    nodes_.push_back({.instruction = in, .address = address});
    return nodes_.back();
  }

  [[noreturn]] void failToReach(const Edge& edge) const {
    const u64 address = edge.target;
    const char* fault = address % 4 != 0 ? "is not a multiple of 4" : "is outside mapped memory";
    if (edge.kind == Edge::Entry) {
      fail(ErrorCode::BadInput, "the shader's address {:#x} {}", address, fault);
    }
    throw Failure({.code = ErrorCode::BadInput,
                   .message = fmt::format("the program goes on at {:#x}, which {}", address, fault),
                   .address = nodes_[edge.from].address,
                   .instruction = disassemble(nodes_[edge.from].instruction)});
  }

  bool followIndirect(const Edge& onward, const Instruction& in) override {
    if (callsMissingFetchShader(shader_, in)) {
      return true;
    }
    const u64 address = nodes_[onward.from].address;
    const u64 path = program_.frames[frame_].path;
    Program::Jump jump{onward.from, (path ^ path >> 23) * 0x9e3779b97f4a7c15 + address + 1};
    const auto known = known_.find(jump.site);
    if (known != known_.end()) {
      noteJump(CodeSource::Kind::Known, known->second, 0);
    }
    jump.assumed = known != known_.end() ? known->second : predict(in);
    predictor_.execute(onward.from, in, address); // A call may overwrite its own target.
    if (jump.assumed) {
      jump.targetFrame = enterFrame(jump, onward.target);
      schedule({Edge::Taken, onward.from, jump.assumed->address});
    }
    program_.jumps.push_back(jump);
    return false;
  }

  void noteJump(CodeSource::Kind kind, const JumpTarget& target, u16 userData) const {
    const Program::Frame& frame = program_.frames[frame_];
    if (sources_ != nullptr &&
        (frame_ == 0 || target.address != frame.returnAddress || userData != 0)) {
      sources_->push_back(
          {kind, shader_.slot(), target.address, userData, frame.foreignJump != Program::none});
    }
  }

  /// The jump may never be run, so a prediction that would lead to an error is held back.
  std::optional<JumpTarget> predict(const Instruction& in) const {
    const Program::Frame& frame = program_.frames[frame_];
    const bool forks = in.opcode == Opcode::s_cbranch_g_fork;
    const std::optional<JumpTarget> target = predictor_.targetIn(in.src[forks ? 1 : 0]);
    if (!target) {
      // A function that makes calls keeps its return address where the predictor does not look.
      return in.opcode == Opcode::s_setpc_b64 && frame_ != 0
                 ? std::optional(JumpTarget{frame.returnAddress, false})
                 : std::nullopt;
    }
    noteJump(CodeSource::Kind::Predicted, *target, predictor_.userDataIn(in.src[forks ? 1 : 0]));
    const bool calls = in.opcode == Opcode::s_swappc_b64 || target->leavesShader;
    const bool isRefused = calls && (forks || frame.depth == deepestCall || recurses(*target));
    std::array<u32, 2> words{};
    const std::size_t bytes =
        shader_.memory.read(target->address, std::as_writable_bytes(std::span(words)));
    const bool isCode = target->address % 4 == 0 && decode(std::span(words).first(bytes / 4));
    return isCode && !isRefused ? target : std::nullopt;
  }

  bool recurses(const JumpTarget& target) const {
    u32 frame = frame_;
    while (frame != 0 && program_.frames[frame].entry != target.address) {
      frame = program_.frames[frame].caller;
    }
    return frame != 0;
  }

  /// Returns the frame of the jump's target: the caller's, a new one, or this one.
  u32 enterFrame(const Program::Jump& jump, u64 returnAddress) {
    const Program::Node& node = nodes_[jump.node];
    const Program::Frame frame = program_.frames[frame_];
    const auto [target, leavesShader] = *jump.assumed;
    if (node.instruction.opcode == Opcode::s_cbranch_g_fork) {
      if (leavesShader) {
        failAt(node.address, ErrorCode::Unsupported, "the fork leaves the shader's own code");
      }
      return frame_;
    }
    if (frame_ != 0 && target == frame.returnAddress) {
      return frame.caller;
    }
    if (node.instruction.opcode != Opcode::s_swappc_b64 && !leavesShader) {
      return frame_;
    }
    if (frame.depth == deepestCall) {
      failAt(node.address, ErrorCode::Limit, "calls nest more than {} deep", deepestCall);
    }
    program_.frames.push_back(
        {frame_, frame.depth + 1, jump.site, target, returnAddress,
         leavesShader ? static_cast<u32>(program_.jumps.size()) : frame.foreignJump});
    return static_cast<u32>(program_.frames.size() - 1);
  }

  /// A join goes on at either side of some fork. It tries each in turn.
  void linkJoin(u32 join) {
    u32 chain = Program::none;
    for (const u32 fork : forks_) {
      for (const u32 side : {nodes_[fork].taken, nodes_[fork].next}) {
        const Program::Node own = nodes_[join];
        if (side != Program::none && nodes_[side].frame == own.frame) {
          Program::Node& test = append(own.instruction, own.address);
          test.frame = own.frame;
          test.taken = side;
          test.next = std::exchange(chain, static_cast<u32>(nodes_.size() - 1));
          test.startsBlock = test.testsJoinTarget = true;
        }
      }
    }
    nodes_[join].taken = chain;
  }

  const Shader& shader_;
  const KnownJumps& known_;
  Vec<CodeSource>* sources_;
  JumpPredictor predictor_;
  Program program_;
  Vec<Program::Node>& nodes_ = program_.nodes;
  Vec<u32> forks_;
  Vec<u32> joins_;
  std::map<Place, Run> runs_; ///< By where they start.

  // Of the run that is being walked.
  std::map<Place, Run>::iterator run_;
  u32 frame_ = 0;
  u64 nextRunStart_ = 0; ///< The only place where it can fall into code that is known.
};

} // namespace

Program discover(const Shader& shader, const KnownJumps& known, Vec<CodeSource>* sources) {
  return Discovery(shader, known, sources).run();
}

bool callsMissingFetchShader(const Shader& shader, const Instruction& instruction) {
  return !shader.hasUserData && shader.stage == Stage::Vertex &&
         instruction.opcode == Opcode::s_swappc_b64 && instruction.src[0].code < userDataCount;
}

} // namespace gcnspv::gcn
