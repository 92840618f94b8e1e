#include "transform/wave/passes.hpp"

#include "transform/wave/lane_observers.hpp"

namespace gcnspv {
namespace {

using namespace ir;

/// Puts zero in place of each operand of `users` that `isSuspect(user, value)` and does not show.
bool dropUnseen(Module& module, const Function& lifted, const Uniformity& uniformity,
                LaneObservers::Lanes lanes, std::span<const Id> users, auto isSuspect) {
  Vec<std::pair<Id, u32>> suspects;
  for (const Id user : users) {
    for (u32 i = 0; i < module[user].operandCount; ++i) {
      if (isSuspect(user, module.operand(user, i))) {
        suspects.emplace_back(user, i);
      }
    }
  }
  if (suspects.empty()) {
    return false;
  }
  LaneObservers observers(module, lifted, uniformity, lanes);
  std::erase_if(suspects, [&](const auto& use) { return observers.shows(use.first, use.second); });
  for (const auto& [user, operand] : suspects) {
    const Id zero = module.constant(module[module.operand(user, operand)].type, 0);
    module.operands(user)[operand] = zero;
  }
  return !suspects.empty();
}

} // namespace

bool dropStaleMasks(Module& module, Function& lifted, const Uniformity& uniformity) {
  Vec<Id> phis;
  for (const Block& block : lifted.blocks) {
    phis.insert(phis.end(), block.phis.begin(), block.phis.end());
  }
  return dropUnseen(module, lifted, uniformity, LaneObservers::Lanes::All, phis,
                    [&](Id /*phi*/, Id value) {
                      const Op op = module[value].op;
                      return (op == Op::Low32 || op == Op::High32) &&
                             uniformity.comesFromLanes(module.operand(value, 0));
                    });
}

bool dropStaleValues(Module& module, Function& lifted, const Uniformity& uniformity) {
  return dropUnseen(module, lifted, uniformity, LaneObservers::Lanes::LaunchedOrHelping,
                    uniformity.maskWork(), [&](Id user, Id value) {
                      if (uniformity.isBitwise(user)) {
                        return uniformity.needsLaneBit(user) && !uniformity.needsValue(user) &&
                               module[value].type == type::U64 && uniformity.isOpaque(value);
                      }
                      const Op op = module[user].op;
                      return (op == Op::Phi || op == Op::Select) && uniformity.isBarycentric(value);
                    });
}

} // namespace gcnspv
