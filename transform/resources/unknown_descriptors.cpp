#include "transform/resources/resource_tracer.hpp"

#include "gcn/memory_operations.hpp"

// The tracer's part in descriptors that hold junk, or are known only as the shader runs.

namespace gcnspv {

using gcn::DescriptorType;

ResourceTracer::Node ResourceTracer::validityOf(DescriptorType type, std::span<const Node> words) {
  using ir::Op;
  if (type == DescriptorType::Buffer) {
    return apply(Op::ValidBuffer, 1, words[1], words[3]);
  }
  if (type == DescriptorType::Texture) {
    return apply(Op::ValidTexture, 1, words[1], words[3],
                 apply(Op::BitwiseOr, 32, words[4], words[5]));
  }
  const Node reserved = apply(Op::BitwiseAnd, 32, words[3], constant(gcn::reservedSamplerBits));
  return apply(Op::IEqual, 1, reserved, constant(0));
}

bool ResourceTracer::validate(DescriptorType type, std::span<Node> words) {
  if (!shader_.hasUserData) {
    return true;
  }
  // A valid S# costs the plan no step.
  if (type == DescriptorType::Sampler && (*peek(words[3]) & gcn::reservedSamplerBits) == 0) {
    requireBits(words[3], gcn::reservedSamplerBits);
    return true;
  }
  if (specialize(validityOf(type, words), {0, 1}) != 0U) {
    return true;
  }
  listAsInvalid(type, words);
  std::ranges::fill(words, constant(0));
  return false;
}

bool ResourceTracer::keepForScalarLoads(std::span<const Node, 4> words) {
  const std::array buffer = {words[0], words[1], words[2], words[3]};
  if (isDoubtful(buffer)) {
    return true;
  }
  const auto isListed = [&](const std::array<Node, 9>& entry) {
    return std::ranges::equal(words, std::span(entry).subspan(1, words.size()));
  };
  if (std::ranges::any_of(plan.invalid, isListed)) {
    return false;
  }
  for (ir::Id id{}; indexOf(id) < module_.idCount(); id = ir::Id{indexOf(id) + 1}) {
    if (std::array<Node, 4> other{};
        gcn::isBufferOperation(module_[id].op) &&
        traceWords(gcn::MemoryOperation(module_, id).descriptor(), other, 0) && other == buffer) {
      return false;
    }
  }
  if (specialize(apply(ir::Op::ValidBuffer, 1, words[1], constant(0)), {0, 1}) == 0U) {
    return false;
  }
  doubtful_.push_back(buffer);
  return true;
}

void ResourceTracer::listAsInvalid(DescriptorType type, std::span<const Node> words) {
  std::array<Node, 9> entry{};
  entry.fill(constant(0));
  entry[0] = constant(indexOf(type));
  std::ranges::copy(words, entry.begin() + 1);
  if (std::ranges::none_of(words, [&](Node word) { return dependsOnExample(word); }) &&
      std::ranges::count(plan.invalid, entry) == 0) {
    plan.invalid.push_back(entry);
  }
}

ResourceTracer::Node ResourceTracer::example(ir::Id value, u32 bits) {
  return add({.op = ir::Op::Constant, .inputs = {bits, 0, indexOf(value)}},
             {shader_.hasUserData, false, true});
}

ResourceTracer::Node ResourceTracer::substitute(Node node, std::span<const Node> from,
                                                std::span<const Node> to) {
  if (!dependsOnExample(node)) {
    return node;
  }
  if (const auto found = std::ranges::find(from, node); found != from.end()) {
    return to[found - from.begin()];
  }
  const ResourcePlan::Operation step = plan.steps[indexOf(node)];
  std::array inputs{Node::None, Node::None, Node::None};
  for (u32 i = 0; i < ResourcePlan::inputCount(step.op); ++i) {
    // An input that the operation does not have repeats the first.
    inputs[i] = i != 0 && step.inputs[i] == step.inputs[0]
                    ? inputs[0]
                    : substitute(Node{step.inputs[i]}, from, to);
  }
  return step.op == ir::Op::ScalarLoad
             ? load(inputs[0], step.inputs[1])
             : apply(step.op, step.resultWidth, inputs[0], inputs[1], inputs[2]);
}

bool ResourceTracer::isMapped(Node node) const {
  const ResourcePlan::Operation& step = plan.steps[indexOf(node)];
  if (step.op == ir::Op::Select) {
    // A load from a buffer, which is zero past its end.
    return values_[step.inputs[0]] != 0 && isMapped(Node{step.inputs[1]});
  }
  return !facts_[indexOf(node)].isUnread;
}

} // namespace gcnspv
