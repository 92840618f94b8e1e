#include "transform/lower/passes.hpp"

#include "transform/lower/interface.hpp"

namespace gcnspv::lower {

using namespace ir;

void markNonUniform(Module& module, Function& function, gcn::Stage stage) {
  Builder builder(module, function);
  Interface interface(builder, stage);
  interface.requireExtension("SPV_EXT_descriptor_indexing");
  interface.require(SpvCapabilityShaderNonUniform);
  Table<Id, u8> isMarked(module.idCount());
  const auto indexesDescriptors = [&](Id id) {
    if (module[id].op != Op::AccessChain ||
        module.literal(module[id].type, 0) != SpvStorageClassUniformConstant) {
      return false;
    }
    const Id element = module.operand(module[id].type, 1);
    const bool isStorage = module[element].op == Op::TypeImage && module.literal(element, 5) == 2;
    interface.require(isStorage ? SpvCapabilityStorageImageArrayDynamicIndexing
                                : SpvCapabilitySampledImageArrayDynamicIndexing);
    interface.require(isStorage ? SpvCapabilityStorageImageArrayNonUniformIndexing
                                : SpvCapabilitySampledImageArrayNonUniformIndexing);
    return true;
  };
  const auto passesDescriptorOn = [&](Id id) {
    const Op op = module[id].op;
    const auto isMarkedOperand = [&](u32 i) { return isMarked.getOr(module.operand(id, i)) != 0; };
    return ((op == Op::Load || op == Op::ImageTexelPointer || op == Op::SampledImage) &&
            isMarkedOperand(0)) ||
           (op == Op::SampledImage && isMarkedOperand(1));
  };
  for (const BlockId block : function.layout) {
    for (const Id id : function[block].body) {
      if (indexesDescriptors(id) || passesDescriptorOn(id)) {
        isMarked.grownTo(id) = 1;
        interface.decorate(id, SpvDecorationNonUniform);
      }
    }
  }
}

} // namespace gcnspv::lower
