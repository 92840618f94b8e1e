#include "transform/resources/resource_tracer.hpp"

#include "ir/evaluate.hpp"

#include <utility>

namespace gcnspv {
namespace {

using namespace ir;
using Node = ResourceTracer::Node;
using Operation = ResourcePlan::Operation;

/// Bounds the recursion. A longer chain is left for the shader to compute.
constexpr u32 deepestTrace = 200;

/// For each step, whether a requirement or the place of called code depends on it.
Vec<u8> findRequiredSteps(const ResourcePlan& plan) {
  Vec<u8> isRequired(plan.steps.size());
  for (const ResourcePlan::Requirement& requirement : plan.requirements) {
    isRequired[indexOf(requirement.node)] = 1;
  }
  for (const ResourcePlan::CalledCode& code : plan.calledCode) {
    isRequired[indexOf(code.address)] = 1;
  }
  for (std::size_t node = plan.steps.size(); node-- > 0;) {
    const Operation& step = plan.steps[node];
    for (u32 i = 0; i < ResourcePlan::inputCount(step.op); ++i) {
      isRequired[step.inputs[i]] |= isRequired[node];
    }
  }
  return isRequired;
}

} // namespace

ResourceTracer::ResourceTracer(const Module& module, const Function& lifted,
                               const gcn::Shader& shader, ResourcePlan& plan,
                               Observations* observations)
    : plan(plan), module_(module), lifted_(lifted), shader_(shader),
      traced_(module.idCount(), notYetTraced) {
  plan.steps.reserve(64);
  values_.reserve(64);
  facts_.reserve(64);
  byStep_.reserve(64);
  userData_.fill(Node::None);
  if (observations != nullptr) {
    observed_ = &observations->traces.emplace_back(Observations::Trace{shader.slot()});
  }
}

ResourceTracer::~ResourceTracer() {
  if (observed_ != nullptr) {
    observed_->plan = std::move(plan);
  }
}

std::size_t ResourceTracer::StepHash::operator()(const Operation& step) const noexcept {
  const auto [a, b, c] = step.inputs;
  return join64(a, b) ^ u64 { c } << 20 ^ u64 { indexOf(step.op) } << 50;
}

Node& ResourceTracer::memoFor(Id value) {
  return (suppositions_.empty() ? traced_ : supposed_).grownTo(value, notYetTraced);
}

Node ResourceTracer::trace(Id value, u32 depth) {
  if (const Node known = memoFor(value); known != notYetTraced) {
    return known;
  }
  if (depth >= deepestTrace) {
    return Node::None;
  }
  if (!suppositions_.empty()) {
    supposedValues_.push_back(value);
  }
  memoFor(value) = Node::None; // What a cycle through a phi finds.
  const Node node = traceInstruction(value, depth + 1);
  return memoFor(value) = node;
}

Node ResourceTracer::traceSupposing(Id value, std::span<const Supposition> suppositions) {
  if (const Node plain = trace(value); plain != Node::None || suppositions.empty()) {
    return plain;
  }
  suppositions_ = suppositions;
  const Node node = trace(value);
  suppositions_ = {};
  for (; !supposedValues_.empty(); supposedValues_.pop_back()) {
    supposed_[supposedValues_.back()] = notYetTraced;
  }
  return node;
}

Node ResourceTracer::traceInstruction(Id value, u32 depth) {
  for (const Supposition& supposition : suppositions_) {
    if (supposition.value == value) {
      return trace(supposition.standsFor, depth);
    }
  }
  const Instruction& instruction = module_[value];
  if (const auto bits = module_.constantBits(value)) {
    return constant(*bits, widthOf(instruction.type));
  }
  switch (instruction.op) {
  case Op::UserData:
    return userData(module_.literal(value, 0));
  case Op::RegisterWord:
    return add({.op = Op::RegisterWord, .inputs = {module_.literal(value, 0)}},
               {shader_.hasUserData, false});
  case Op::LookupSerial:
    return add({.op = Op::LookupSerial}, {false, false});
  case Op::CodeAddress:
    return codeAddress();
  case Op::PlanValue:
    return Node{module_.literal(value, 0)};
  case Op::ScalarLoad: {
    const Node address = trace(module_.operand(value, 0), depth);
    if (address == Node::None) {
      return Node::None;
    }
    return traceLoad(address, module_.literal(value, 1),
                     suppositions_.empty() && alwaysRuns(value));
  }
  case Op::ScalarBufferLoad:
    return traceBufferLoad(value, depth);
  case Op::Phi:
    return tracePhi(value, depth);
  case Op::Bitcast:
  case Op::ReadLane:
  case Op::ReadFirstLane:
    // What can be traced is the same in every lane.
    return trace(module_.operand(value, 0), depth);
  default:
    return traceOperation(value, depth);
  }
}

Node ResourceTracer::tracePhi(Id phi, u32 depth) {
  Node common = Node::None;
  for (const Id source : module_.operands(phi)) {
    if (source == phi) {
      continue;
    }
    const Node node = trace(source, depth);
    if (node == Node::None || (common != Node::None && node != common)) {
      return Node::None;
    }
    common = node;
  }
  return common;
}

/// None if the host wants the load to happen on the device.
Node ResourceTracer::traceLoad(Node address, u32 offset, bool isAlwaysMade) {
  using namespace gcn::lookup_mode;
  const auto isSet = [&](BitField bit) {
    return shader_.read(shader_.registers.lookupMode, bit) != 0;
  };
  if (isSet(loadsOnDeviceIn(shader_.stage))) {
    return Node::None;
  }
  const Node word = load(address, offset);
  // A plan that insists on the word is right in either mode, which then stays out of the key.
  const bool isUnread = facts_[indexOf(word)].isUnread;
  const bool mayBeOnDevice = (isUnread || !isAlwaysMade) && isSet(loadsUnreadOnDevice);
  if (observed_ != nullptr && isSet(loadsUnreadOnDevice)) {
    observed_->loadsIfMapped.push_back(word);
  }
  if (mayBeOnDevice && isUnread) {
    return Node::None;
  }
  plan.steps[indexOf(word)].mustBeMapped |= isAlwaysMade || mayBeOnDevice;
  return word;
}

Node ResourceTracer::traceBufferLoad(Id load, u32 depth) {
  using gcn::BufferDescriptor;
  std::array<Node, 4> words{};
  const Node offset = trace(module_.operand(load, 1), depth);
  if (offset == Node::None || !traceValidBuffer(module_.operand(load, 0), words, depth)) {
    return Node::None;
  }
  const auto wide = [&](Node word) { return apply(Op::UConvert, 64, word); };
  const Node base =
      apply(Op::Pack64, 64, words[0], field(words[1], BufferDescriptor::baseHigh.bits));
  const Node stride = field(words[1], BufferDescriptor::stride.bits);
  const Node size =
      apply(Op::IMul, 64, wide(words[2]), wide(apply(Op::GlslUMax, 32, stride, constant(1))));
  const Node address = apply(Op::IAdd, 64, base, wide(offset));
  const Node word = traceLoad(address, 0, false);
  if (word == Node::None) {
    return Node::None;
  }
  return apply(Op::Select, 32, apply(Op::ULessThan, 1, wide(offset), size), word, constant(0));
}

Node ResourceTracer::traceOperation(Id value, u32 depth) {
  const Instruction& instruction = module_[value];
  std::array inputs{Node::None, Node::None, Node::None};
  if (widthOf(instruction.type) == 0 || !evaluate(instruction.op, 32, {})) {
    return Node::None;
  }
  for (u32 i = 0; i < instruction.operandCount; ++i) {
    inputs[i] = trace(module_.operand(value, i), depth);
    if (inputs[i] == Node::None) {
      return Node::None;
    }
  }
  return apply(instruction.op, widthOf(instruction.type), inputs[0], inputs[1], inputs[2]);
}

bool ResourceTracer::traceWords(Id descriptor, std::span<Node> words, u32 depth) {
  for (u32 i = 0; i < words.size(); ++i) {
    const bool exists = i < module_[descriptor].operandCount;
    words[i] = exists ? trace(module_.operand(descriptor, i), depth) : constant(0);
    if (words[i] == Node::None) {
      return false;
    }
  }
  return true;
}

bool ResourceTracer::traceValidBuffer(Id descriptor, std::span<Node, 4> words, u32 depth) {
  if (!traceWords(descriptor, words, depth)) {
    return false;
  }
  // An entry of a table may change freely.
  if (!suppositions_.empty() || std::ranges::equal(words, lastValidBuffer_)) {
    return true;
  }
  const Node isValid = validityOf(gcn::DescriptorType::Buffer, words);
  if (specialize(isValid, {0, 1}) != 0U || keepForScalarLoads(words)) {
    std::ranges::copy(words, lastValidBuffer_.begin());
  } else {
    validate(gcn::DescriptorType::Buffer, words);
  }
  return true;
}

std::optional<std::array<Node, 4>> ResourceTracer::traceBuffer(Id descriptor) {
  std::array<Node, 4> words{};
  return traceValidBuffer(descriptor, words, 0) ? std::optional(words) : std::nullopt;
}

Node ResourceTracer::traceBufferWord(Id descriptor, u32 word) {
  if (std::exchange(lastBuffer_.first, descriptor) != descriptor) {
    lastBuffer_.second = traceBuffer(descriptor);
  }
  return lastBuffer_.second ? (*lastBuffer_.second)[word]
                            : trace(module_.operand(descriptor, word));
}

std::optional<std::array<Node, 8>> ResourceTracer::traceTexture(Id descriptor) {
  std::array<Node, 8> words{};
  if (!traceWords(descriptor, words, 0)) {
    return std::nullopt;
  }
  validate(gcn::DescriptorType::Texture, words);
  return words;
}

void ResourceTracer::noteControlFlow(std::span<const u32> maskedAccesses) {
  for (const u32 origin : maskedAccesses) {
    isConditional_.grownTo(origin) = 1;
  }
  if (lifted_.blockCount() == 1) {
    return;
  }
  const PostDominators postDominators(lifted_);
  for (const BlockId block : lifted_.layout) {
    if (!postDominators.dominates(block, BlockId::Entry)) {
      for (const Id id : lifted_[block].body) {
        isConditional_.grownTo(module_[id].origin) = 1;
      }
    }
  }
}

Node ResourceTracer::constant(u64 bits, u8 width) {
  return add({.op = Op::Constant,
              .resultWidth = width,
              .inputs = {static_cast<u32>(bits), static_cast<u32>(bits >> 32)}},
             {true, true});
}

Node ResourceTracer::userData(u32 index) {
  Node& node = userData_[index];
  if (node == Node::None) {
    node = add({.op = Op::UserData, .inputs = {index}}, {shader_.hasUserData, false});
  }
  return node;
}

Node ResourceTracer::codeAddress() {
  return add({.op = Op::CodeAddress, .resultWidth = 64}, {true, true});
}

Node ResourceTracer::registerWord(const u32& word) {
  return add({.op = Op::RegisterWord, .inputs = {shader_.registers.indexOf(word)}},
             {shader_.hasUserData, false});
}

Node ResourceTracer::codeAddressOf(gcn::ProgramSlot slot) {
  const Node low = registerWord(shader_.registers.program(slot).pgmLo);
  const Node wide = apply(Op::UConvert, 64, low);
  return apply(Op::ShiftLeftLogical, 64, wide, constant(8));
}

Vec<Node> ResourceTracer::require(const ResourcePlan& other, gcn::ProgramSlot slot) {
  const Vec<u8> isRequired = findRequiredSteps(other);
  Vec<Node> nodes;
  for (Operation step : other.steps) {
    if (step.op == Op::UserData) {
      nodes.push_back(registerWord(shader_.registers.program(slot).userData[step.inputs[0]]));
    } else if (step.op == Op::CodeAddress) {
      nodes.push_back(codeAddressOf(slot));
    } else {
      for (u32 i = 0; i < ResourcePlan::inputCount(step.op); ++i) {
        step.inputs[i] = indexOf(nodes[step.inputs[i]]);
      }
      // A zero in place of what the other stage reads would link the two wrongly.
      const bool mustBeMapped =
          std::exchange(step.mustBeMapped, false) && isRequired[nodes.size()] != 0;
      nodes.push_back(add(step, {true, step.op == Op::Constant}));
      plan.steps[indexOf(nodes.back())].mustBeMapped |= mustBeMapped;
    }
  }
  for (const ResourcePlan::Requirement& requirement : other.requirements) {
    requireBits(nodes[indexOf(requirement.node)], requirement.mask);
  }
  for (ResourcePlan::CalledCode code : other.calledCode) {
    code.address = nodes[indexOf(code.address)];
    plan.calledCode.push_back(std::move(code));
  }
  return nodes;
}

Node ResourceTracer::apply(Op op, u8 resultWidth, Node a, Node b, Node c) {
  Operation step{op, plan.steps[indexOf(a)].resultWidth, resultWidth};
  Facts facts{true, true};
  bool allConstant = true;
  u32* input = step.inputs.data();
  for (const Node given : {a, b, c}) {
    const Node node = given == Node::None ? a : given;
    *input++ = indexOf(node);
    facts.known &= facts_[indexOf(node)].known;
    facts.fixedByCode &= facts_[indexOf(node)].fixedByCode;
    facts.ofExample |= facts_[indexOf(node)].ofExample;
    allConstant &= isConstant(node);
  }
  return allConstant ? constant(*ResourcePlan::evaluate(step, values_, shader_), resultWidth)
                     : add(step, facts);
}

Node ResourceTracer::field(Node word, BitField bits) {
  if (bits.width == 32) {
    return word;
  }
  const Node offset = constant(bits.offset);
  return apply(Op::BitFieldUExtract, 32, word, offset, constant(bits.width));
}

Node ResourceTracer::load(Node address, u32 offset) {
  return add({.op = Op::ScalarLoad, .inputs = {indexOf(address), offset}},
             {facts_[indexOf(address)].known, false, dependsOnExample(address)});
}

std::optional<u64> ResourceTracer::valueOf(Node node) const {
  if (observed_ != nullptr) {
    observed_->values.push_back(node);
  }
  return peek(node);
}

std::optional<u64> ResourceTracer::peek(Node node) const {
  return facts_[indexOf(node)].known ? std::optional(values_[indexOf(node)]) : std::nullopt;
}

std::optional<u32> ResourceTracer::specialize(Node word, BitField bits) {
  const auto value = peek(word);
  if (!value) {
    return std::nullopt;
  }
  requireBits(word, bits.mask());
  return bits.of(static_cast<u32>(*value));
}

void ResourceTracer::requireBits(Node word, u32 mask) {
  if (dependsOnExample(word)) {
    const auto known = std::ranges::find(conditions_, word, &ResourcePlan::Requirement::node);
    auto& condition = known != conditions_.end() ? *known : conditions_.emplace_back();
    condition = {word, condition.mask | mask,
                 static_cast<u32>(values_[indexOf(word)]) & (condition.mask | mask)};
  } else if (!isConstant(word)) {
    u32& number = requirementOf_.grownTo(word);
    if (number == 0) {
      plan.requirements.push_back({word, 0, 0});
      number = static_cast<u32>(plan.requirements.size());
    }
    ResourcePlan::Requirement& requirement = plan.requirements[number - 1];
    requirement.mask |= mask;
    requirement.value = static_cast<u32>(values_[indexOf(word)]) & requirement.mask;
  }
}

Node ResourceTracer::add(const Operation& step, Facts facts) {
  const auto [entry, isNew] = byStep_.try_emplace(step, Node{static_cast<u32>(plan.steps.size())});
  if (isNew) {
    const std::optional<u64> value =
        facts.known ? ResourcePlan::evaluate(step, values_, shader_) : 0;
    facts.isUnread = !value;
    values_.push_back(value.value_or(0));
    facts_.push_back(facts);
    plan.steps.push_back(step);
  }
  return entry->second;
}

} // namespace gcnspv
