#pragma once

#include "ir/analysis/dominators.hpp"
#include "ir/module.hpp"
#include "transform/resources/observations.hpp"

#include <memory_resource>
#include <unordered_map>
#include <utility>

namespace gcnspv {

/// Follows scalar values of the lifted program back to user data and guest memory, and adds what
/// it takes to compute them to a plan. It works on the guest's own graph: structuring would invent
/// paths. Equal computations share a node, so two descriptors are the same if their nodes are.
class ResourceTracer {
public:
  using Node = ResourcePlan::Node;

  ResourceTracer(const ir::Module& module, const ir::Function& lifted, const gcn::Shader& shader,
                 ResourcePlan& plan, Observations* observations = nullptr);
  ~ResourceTracer();
  ResourceTracer(const ResourceTracer&) = delete;
  ResourceTracer& operator=(const ResourceTracer&) = delete;

  ResourcePlan& plan;

  /// None if the value can be known only as the shader runs.
  Node trace(ir::Id value) { return trace(value, 0); }

  /// A value that cannot be traced, taken to be another.
  struct Supposition {
    ir::Id value;
    ir::Id standsFor;
  };
  Node traceSupposing(ir::Id value, std::span<const Supposition> suppositions);

  /// The words of an Op::Descriptor. An invalid one is null: see `validate`.
  std::optional<std::array<Node, 4>> traceBuffer(ir::Id descriptor);
  std::optional<std::array<Node, 8>> traceTexture(ir::Id descriptor);
  /// The same for one word of a V#, whose others need not be known.
  Node traceBufferWord(ir::Id descriptor, u32 word);

  /// One bit.
  Node validityOf(gcn::DescriptorType type, std::span<const Node> words);
  /// Makes the plan require the answer. If it is no, the words become zeros.
  bool validate(gcn::DescriptorType type, std::span<Node> words);
  /// Whether it was kept in spite of junk, and so may point anywhere.
  bool isDoubtful(const std::array<Node, 4>& buffer) const {
    return std::ranges::find(doubtful_, buffer) != doubtful_.end();
  }
  /// Has lookups tell the host of it.
  void listAsInvalid(gcn::DescriptorType type, std::span<const Node> words);

  /// Stands for a value that is known only as the shader runs, and is `bits` in the case at hand.
  /// What is specialized on a node that depends on it becomes a condition for the shader to test.
  Node example(ir::Id value, u32 bits);
  bool dependsOnExample(Node node) const { return facts_[indexOf(node)].ofExample; }
  Vec<ResourcePlan::Requirement> takeConditions() { return std::exchange(conditions_, {}); }
  /// The same computation with other nodes in place of the examples among `from`.
  Node substitute(Node node, std::span<const Node> from, std::span<const Node> to);

  Node constant(u64 bits, u8 width = 32);
  Node codeAddress();
  /// Of a member of the shader's registers.
  Node registerWord(const u32& word);
  Node codeAddressOf(gcn::ProgramSlot slot);
  /// Makes the plan require all that another stage's does. `slot` is that stage's. Returns the node
  /// that stands for each of its steps.
  Vec<Node> require(const ResourcePlan& other, gcn::ProgramSlot slot);
  /// An operation that ir::evaluate knows. A bool is one bit wide.
  Node apply(ir::Op op, u8 resultWidth, Node a, Node b = Node::None, Node c = Node::None);
  Node field(Node word, BitField bits);
  Node load(Node address, u32 offset);

  /// The node's value with the state at hand; empty for a shader file.
  std::optional<u64> valueOf(Node node) const;
  /// The same, for a caller that goes by less than the whole value, and either requires that or
  /// adds it to `observed`. A remembered error then outlasts a change in the rest.
  std::optional<u64> peek(Node node) const;
  /// Null unless the grounds of an error are sought.
  Observations::Trace* observed() const { return observed_; }
  /// Whether it follows from the shader's code and address alone.
  bool isFixedByCode(Node node) const { return facts_[indexOf(node)].fixedByCode; }
  bool isConstant(Node node) const {
    const ResourcePlan::Operation& step = plan.steps[indexOf(node)];
    return step.op == ir::Op::Constant && step.inputs[2] == 0;
  }
  /// False for a load of memory that is unmapped now.
  bool isMapped(Node node) const;

  /// Before lowering, which adds branches of its own. For the argument, see gcn::Lifted.
  void noteControlFlow(std::span<const u32> maskedAccesses = {});
  /// Whether every wave comes to its guest instruction, and with a lane if that is an access.
  bool alwaysRuns(ir::Id instruction) const {
    return isConditional_.getOr(module_[instruction].origin) == 0;
  }

  /// Bits of the node for translation to rely on, which the plan then requires of every draw.
  std::optional<u32> specialize(Node word, BitField bits);

private:
  struct Facts {
    bool known;
    bool fixedByCode;
    bool ofExample = false;
    bool isUnread = false; ///< A load of what the host did not supply.
  };

  struct StepHash {
    std::size_t operator()(const ResourcePlan::Operation& step) const noexcept;
  };

  static constexpr Node notYetTraced{0xfffffffe};

  Node& memoFor(ir::Id value);
  Node trace(ir::Id value, u32 depth);
  Node userData(u32 index);
  Node traceInstruction(ir::Id value, u32 depth);
  Node tracePhi(ir::Id phi, u32 depth);
  Node traceLoad(Node address, u32 offset, bool isAlwaysMade);
  Node traceBufferLoad(ir::Id load, u32 depth);
  Node traceOperation(ir::Id value, u32 depth);
  bool traceWords(ir::Id descriptor, std::span<Node> words, u32 depth);
  bool traceValidBuffer(ir::Id descriptor, std::span<Node, 4> words, u32 depth);
  /// Of an invalid V#: whether its faults are in the word that its only users ignore.
  bool keepForScalarLoads(std::span<const Node, 4> words);
  void requireBits(Node word, u32 mask);
  Node add(const ResourcePlan::Operation& step, Facts facts);

  const ir::Module& module_;
  const ir::Function& lifted_;
  const gcn::Shader& shader_;
  Observations::Trace* observed_ = nullptr;
  std::pmr::monotonic_buffer_resource arena_;
  Table<ir::Id, Node> traced_;
  std::span<const Supposition> suppositions_;
  Table<ir::Id, Node> supposed_; ///< Traced under those.
  Vec<ir::Id> supposedValues_;   ///< What has an entry there.
  Vec<u64> values_;
  Vec<Facts> facts_;
  Table<Node, u32> requirementOf_; ///< Its place in the plan, plus one.
  std::pmr::unordered_map<ResourcePlan::Operation, Node, StepHash> byStep_{&arena_};
  std::array<Node, gcn::userDataCount> userData_;
  Vec<ResourcePlan::Requirement> conditions_;
  Vec<std::array<Node, 4>> doubtful_;
  // Most accesses follow one through the same V#.
  std::array<Node, 4> lastValidBuffer_{Node::None};
  std::pair<ir::Id, std::optional<std::array<Node, 4>>> lastBuffer_;
  Table<u32, u8> isConditional_; ///< By origin.
};

} // namespace gcnspv
