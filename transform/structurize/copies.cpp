#include "transform/structurize/copies.hpp"

namespace gcnspv::structurizer {
namespace {

using namespace ir;

bool describesOneId(Op op) {
  return op == Op::Name || op == Op::Decorate || op == Op::DecorateId || op == Op::DecorateString;
}

void updateGroup(Module& module, Id decoration, const Vec<Copy>& copies) {
  const std::span<const Id> old = module.operands(decoration);
  Vec<Id> targets(old.begin(), old.end());
  for (const Id target : old) {
    for (const Copy& copy : copiesOf(copies, target)) {
      targets.push_back(copy.copy);
    }
  }
  std::erase_if(targets, [&](Id target) { return module[target].op == Op::Nop; });
  module.setOperands(decoration, {targets});
}

} // namespace

std::span<const Copy> copiesOf(const Vec<Copy>& copies, Id original) {
  const auto first = std::lower_bound(copies.begin(), copies.end(), Copy{original, Id::None});
  return {first, std::upper_bound(first, copies.end(), Copy{original, Id{~0U}})};
}

bool anyPhiIsDecorated(const Module& module) {
  bool found = false;
  for (const Id annotation : module.section(Section::Annotations)) {
    module.forEachUse(annotation, [&](Id target) { found |= module[target].op == Op::Phi; });
  }
  return found;
}

void updateDecorations(Module& module, Vec<Copy> copies) {
  std::sort(copies.begin(), copies.end());
  Vec<Id>& annotations = module.section(Section::Annotations);
  for (std::size_t i = 0, count = annotations.size(); i < count; ++i) {
    const Id annotation = annotations[i];
    if (module[annotation].op == Op::GroupDecorate) {
      updateGroup(module, annotation, copies);
    } else if (describesOneId(module[annotation].op)) {
      for (const Copy& copy : copiesOf(copies, module.operand(annotation, 0))) {
        annotations.push_back(module.clone(annotation, BlockId::None));
        module.operands(annotations.back())[0] = copy.copy;
      }
    }
  }
  for (const Section section : {Section::Debug, Section::Annotations}) {
    std::erase_if(module.section(section), [&](Id id) {
      return describesOneId(module[id].op) && module[module.operand(id, 0)].op == Op::Nop;
    });
  }
}

} // namespace gcnspv::structurizer
