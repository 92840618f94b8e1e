#include "transform/resource_plan.hpp"

#include "gcn/texel_formats.hpp"
#include "ir/evaluate.hpp"

#include <algorithm>

namespace gcnspv {
namespace {

using Node = ResourcePlan::Node;

/// Enough for any offset that a 32-bit register can hold.
constexpr u64 unboundedSize = u64{1} << 32;

u64 loadAddress(const ResourcePlan::Step& load, std::span<const u64> values) {
  return (values[load.inputs[0]] + load.inputs[1]) & gcn::addressMask & ~u64{3};
}

u64 reachOf(const ResourcePlan::Buffer& buffer, const gcn::BufferDescriptor& descriptor) {
  using Descriptor = gcn::BufferDescriptor;
  const u32 stride = descriptor[Descriptor::stride];
  const u64 reach = descriptor.sizeInBytes() + buffer.overhang;
  if (buffer.overhang == 0) {
    return reach;
  }
  if (stride != 0 && buffer.unbounded) {
    return unboundedSize;
  }
  // Swizzling spreads the last records over a whole group of at most 64, in elements of at most 16
  // bytes, and it multiplies an offset that is not checked.
  const u64 spread = gcn::waveSize * (u64{stride} + 16 + buffer.overhang);
  return descriptor[Descriptor::swizzleEnable] != 0 ? reach + spread : reach;
}

class PlanRun {
public:
  PlanRun(const ResourcePlan& plan, const gcn::Shader& shader) : plan_(plan), shader_(shader) {
    values_.reserve(plan.steps.size());
    for (const ResourcePlan::Step& step : plan.steps) {
      const auto value = ResourcePlan::evaluate(step, values_, shader);
      if (!value && step.mustBeMapped) {
        fail(ErrorCode::BadInput,
             "the shader reads a descriptor or constant at {:#x}, which is outside mapped memory",
             loadAddress(step, values_));
      }
      values_.push_back(value.value_or(0));
    }
  }

  bool fitsTranslation() const {
    const auto holds = [&](const ResourcePlan::Requirement& requirement) {
      return (word(requirement.node) & requirement.mask) == requirement.value;
    };
    const auto isUnchanged = [&](const ResourcePlan::CalledCode& code) {
      Vec<u32> now(code.words.size());
      const u64 address = (values_[indexOf(code.address)] + code.offset) & gcn::addressMask;
      return shader_.memory.readWords(address, now) && now == code.words;
    };
    const auto aliasesAsBefore = [&](const ResourcePlan::Aliasing& pair) {
      const UsedBuffer first({words(pair.first.words)}, pair.first.use);
      const UsedBuffer second({words(pair.second.words)}, pair.second.use);
      return pair.areApart ? first.isApartFrom(second) : first.isLaidOutLike(second);
    };
    return std::ranges::all_of(plan_.requirements, holds) &&
           std::ranges::all_of(plan_.aliasing, aliasesAsBefore) &&
           std::ranges::all_of(plan_.calledCode, isUnchanged);
  }

  DrawResources resources() const {
    DrawResources resources;
    for (const ResourcePlan::Buffer& buffer : plan_.buffers) {
      resources.buffers.push_back(rangeOf(buffer));
    }
    for (const ResourcePlan::VertexBuffer& buffer : plan_.vertexBuffers) {
      resources.vertexBuffers.push_back(rangeOf(buffer));
    }
    for (const auto& image : plan_.images) {
      resources.images.push_back({words(image)});
    }
    for (const auto& sampler : plan_.samplers) {
      resources.samplers.push_back({words(sampler)});
    }
    for (const Node parameter : plan_.parameters) {
      resources.parameters.push_back(word(parameter));
    }
    return resources;
  }

private:
  u32 word(Node node) const { return static_cast<u32>(values_[indexOf(node)]); }

  template <std::size_t Size>
  gcn::DescriptorWords<Size> words(const std::array<Node, Size>& nodes) const {
    gcn::DescriptorWords<Size> descriptor;
    std::ranges::transform(nodes, descriptor.words.begin(), [&](Node node) { return word(node); });
    return descriptor;
  }

  BufferRange rangeOf(const ResourcePlan::Buffer& buffer) const {
    const gcn::BufferDescriptor descriptor{words(buffer.words)};
    const u64 base = descriptor.base();
    const u64 start = base - base % plan_.bufferAlignment;
    if (descriptor.sizeInBytes() == 0) {
      return {start, 0, base};
    }
    const u64 reach = std::min(reachOf(buffer, descriptor), unboundedSize);
    return {start, ((base - start) & ~u64{3}) + ((reach + 3) & ~u64{3}), base, buffer.mustBeMapped};
  }

  BufferRange rangeOf(const ResourcePlan::VertexBuffer& buffer) const {
    const gcn::BufferDescriptor descriptor{words(buffer.words)};
    const u64 size = descriptor.sizeInBytes();
    const u64 skipped =
        u64{word(buffer.firstRecord)} * descriptor[gcn::BufferDescriptor::stride] + buffer.offset;
    const u64 start = descriptor.base() + skipped;
    return {start, size - std::min(size, skipped), start};
  }

  const ResourcePlan& plan_;
  const gcn::Shader& shader_;
  Vec<u64> values_;
};

} // namespace

std::optional<u64> ResourcePlan::evaluate(const Step& step, std::span<const u64> earlier,
                                          const gcn::Shader& shader) {
  switch (step.op) {
  case ir::Op::Constant:
    return join64(step.inputs[0], step.inputs[1]);
  case ir::Op::UserData:
    return shader.program().userData[step.inputs[0]];
  case ir::Op::CodeAddress:
    return shader.program().codeAddress() & gcn::addressMask;
  case ir::Op::ClipPlaneWord:
    return shader.registers.paClUcp[step.inputs[0]];
  case ir::Op::TexelKind:
    return indexOf(gcn::texelKindOf(static_cast<u32>(earlier[step.inputs[0]])));
  case ir::Op::ScalarLoad: {
    u32 word = 0;
    if (!shader.memory.readWords(loadAddress(step, earlier), {&word, 1})) {
      return std::nullopt;
    }
    return word;
  }
  default:
    // An input that the operation does not have repeats the first.
    const auto [a, b, c] = step.inputs;
    return ir::evaluate(step.op, step.width, {earlier[a], earlier[b], earlier[c]}).value_or(0) &
           ir::allOnes(step.resultWidth);
  }
}

Result<DrawResources> ResourcePlan::run(const gcn::Shader& shader) const {
  return guarded([&] {
    const PlanRun run(*this, shader);
    if (!run.fitsTranslation()) {
      fail(ErrorCode::BadInput, "the shader was translated for other descriptors or called code");
    }
    return run.resources();
  });
}

} // namespace gcnspv
