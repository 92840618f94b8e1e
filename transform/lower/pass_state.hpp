#pragma once

#include "ir/refusals.hpp"
#include "transform/lower/interface.hpp"
#include "transform/resources/resource_tracer.hpp"
#include "transform/wave/wave_layout.hpp"

namespace gcnspv::lower {

/// Builds the code for nodes that no plan can compute: see ResourceTracer::example.
class RunTimeNodes {
public:
  virtual ~RunTimeNodes() = default;

  virtual ir::Value compute(ResourcePlan::Node node) = 0;
};

/// What the parts of a lowering pass share while it runs.
struct ShaderPass {
  ShaderPass(ir::Builder& builder, const gcn::Shader& shader, const DeviceProfile& device,
             ResourceTracer& tracer, Reflection& reflection, const BindingLayout& bindings = {})
      : builder(builder), module(builder.module), interface(builder, bindings, reflection),
        shader(shader), device(device), tracer(tracer), reflection(reflection) {}

  ir::Builder& builder;
  ir::Module& module;
  Interface interface;
  const gcn::Shader& shader;
  const DeviceProfile& device;
  ResourceTracer& tracer;
  Reflection& reflection;
  RunTimeNodes* runTimeNodes = nullptr;

  /// The invocation goes on where `stays` holds, and elsewhere ends with `terminator`.
  void leaveUnless(ir::Value stays, ir::Op terminator) {
    if (stays.id != ir::constantTrue) {
      const ir::BlockId rest = builder.function.addBlock();
      const ir::BlockId exit = builder.function.addBlock();
      builder.branch(stays, rest, exit);
      builder.setBlock(exit);
      builder.terminate(terminator);
      builder.setBlock(rest);
    }
  }

  /// A 32-bit value that the plan computes. It takes a parameter only if it ends up being used.
  ir::Value planValue(ResourcePlan::Node node) {
    if (tracer.isConstant(node)) {
      return builder.word(static_cast<u32>(*tracer.valueOf(node)));
    }
    if (tracer.dependsOnExample(node)) {
      return runTimeNodes->compute(node);
    }
    return builder.inEntryBlock(
        [&] { return builder.emit(ir::Op::PlanValue, ir::type::U32, {ir::Literal(node)}); });
  }
};

/// The same for a pass that binds resources. It reads the fields of an Op::Descriptor, as the
/// shader runs or while it is translated.
struct MemoryPass : ShaderPass {
  const TranslationOptions& options;
  const WaveLayout& layout;

  /// At run time; for addresses and sizes.
  ir::Value field(ir::Id descriptor, gcn::DescriptorField which) {
    if (which.word >= module[descriptor].operandCount) {
      return builder.word(0);
    }
    const ir::Value word = builder.value(descriptor).operand(which.word);
    const ResourcePlan::Node node = tracer.traceBufferWord(descriptor, which.word);
    return node != ResourcePlan::Node::None ? planValue(tracer.field(node, which.bits))
                                            : word.bits(which.bits);
  }

  /// As it is now, which becomes part of what the translation is for. Empty if the descriptor
  /// cannot be traced, or the shader came without one.
  std::optional<u32> specialize(ir::Id descriptor, gcn::DescriptorField which) {
    if (which.word >= module[descriptor].operandCount) {
      return 0;
    }
    const ResourcePlan::Node node = tracer.traceBufferWord(descriptor, which.word);
    return node != ResourcePlan::Node::None ? tracer.specialize(node, which.bits) : std::nullopt;
  }

  /// A constant if `specialize` has one and the variant is not generic; otherwise what `field`
  /// gives.
  ir::Value specializedField(ir::Id descriptor, gcn::DescriptorField which) {
    const auto known = options.generic ? std::nullopt : specialize(descriptor, which);
    return known ? builder.word(*known) : field(descriptor, which);
  }
};

} // namespace gcnspv::lower
