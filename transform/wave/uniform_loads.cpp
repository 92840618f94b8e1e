#include "transform/wave/passes.hpp"

#include "gcn/memory_operations.hpp"
#include "gcn/texture_operation.hpp"
#include "transform/wave/cycle_spans.hpp"

namespace gcnspv {
namespace {

using namespace ir;

class UniformLoadSearch {
public:
  UniformLoadSearch(Module& module, const Function& lifted, const Uniformity& uniformity,
                    gcn::Stage stage, ResourceTracer& tracer)
      : module_(module), uniformity_(uniformity), stage_(stage), tracer_(tracer), cycles_(lifted) {}

  bool isUniform(Id id) {
    // A loop may wait for what another wave writes, which lanes apart would not see at one time.
    const bool repeats = cycles_.mayRepeat(module_[id].block);
    switch (module_[id].op) {
    case Op::TextureRead:
      return readsOneTexel({module_, id}, repeats && uniformity_.hasAny(Op::TextureWrite));
    case Op::BufferLoad:
      return hasUniformOperands(id) && readsOneElement({module_, id});
    case Op::SharedLoad:
      return stage_ == gcn::Stage::Compute && !repeats && hasUniformOperands(id) &&
             gcn::MemoryOperation(module_, id).access.inGds == 0;
    default:
      return false;
    }
  }

private:
  /// All but the last `ignored`.
  bool hasUniformOperands(Id id, u32 ignored = 0) const {
    for (u32 i = 0; i + ignored < module_[id].operandCount; ++i) {
      if (!module_[id].isLiteral(i) && uniformity_.varies(module_.operand(id, i))) {
        return false;
      }
    }
    return true;
  }

  bool readsOneElement(const gcn::MemoryOperation& load) {
    if (load.access.coherent != 0 || load.access.absolute != 0) {
      return false;
    }
    const gcn::DescriptorField field = gcn::BufferDescriptor::addThreadId;
    const auto words = tracer_.traceBuffer(load.descriptor());
    return words && tracer_.specialize((*words)[field.word], field.bits) == 0U;
  }

  bool readsOneTexel(const gcn::TextureOperation& read, bool mayPoll) {
    if ((mayPoll && read.control.action == gcn::TextureAction::Load) ||
        !hasUniformOperands(read.id, 1)) {
      return false;
    }
    if (hasUniformOperands(read.id)) {
      return true;
    }
    // The address has room for three coordinates. With two, its last word holds anything.
    const gcn::DescriptorField field = gcn::TextureDescriptor::type;
    const auto words = tracer_.traceTexture(read.texture());
    if (read.control.hasSlice || read.control.action == gcn::TextureAction::QuerySize ||
        read.control.level == gcn::LevelSource::Derivatives || !words ||
        tracer_.specialize((*words)[field.word], field.bits) != indexOf(gcn::TextureType::T2D)) {
      return false;
    }
    const Id zero = module_.constant(module_[module_.operands(read.id).back()].type, 0);
    module_.operands(read.id).back() = zero;
    return true;
  }

  Module& module_;
  const Uniformity& uniformity_;
  gcn::Stage stage_;
  ResourceTracer& tracer_;
  CycleSpans cycles_;
};

} // namespace

Vec<Id> findUniformLoads(Module& module, const Function& lifted, const Uniformity& uniformity,
                         gcn::Stage stage, ResourceTracer& tracer) {
  UniformLoadSearch search(module, lifted, uniformity, stage, tracer);
  Vec<Id> loads;
  for (const Block& block : lifted.blocks) {
    std::ranges::copy_if(block.body, std::back_inserter(loads),
                         [&](Id id) { return uniformity.varies(id) && search.isUniform(id); });
  }
  return loads;
}

} // namespace gcnspv
