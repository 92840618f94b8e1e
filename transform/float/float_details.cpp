#include "transform/float/float_details.hpp"

#include "gcn/isa/float_format.hpp"
#include "gcn/isa/float_mode.hpp"

namespace gcnspv::floats {
namespace {

using namespace gcn;
using namespace ir;

enum Seen : u8 { SeesZeroSign = 1, SeesDenormals = 2, SeesAll = 3 };

/// What `user` sees of its float operands, if `ofResult` is seen of it.
u8 seenBy(Value user, u8 ofResult) {
  const auto unlessFlushed = [&]() -> u8 {
    const BitField keeps = FloatMode::denormalsOf(type::F32, FloatSide::Source);
    return FloatMode::of(user).known(keeps) == 0U ? 0 : SeesDenormals;
  };
  switch (user.op()) {
    // clang-format off
  case Op::GuestToInt: case Op::IsNan: case Op::IsInf:
    return 0;
  case Op::GuestCompare: case Op::GuestExp2: case Op::GuestLog2: case Op::GuestCos:
    return unlessFlushed();
  case Op::GuestAdd: case Op::GuestSub: case Op::GuestMul: case Op::GuestFma: case Op::GuestOmod:
  case Op::GuestRound: case Op::GuestSqrt: case Op::GuestSin:
    return unlessFlushed() | (ofResult & SeesZeroSign);
  case Op::GuestRcp: case Op::GuestRsq: case Op::GuestFract:
    return unlessFlushed() | SeesZeroSign;
  case Op::GuestClamp: case Op::GlslFAbs:
    return ofResult & SeesDenormals;
  case Op::GuestMin: case Op::GuestMax: case Op::FNegate: case Op::Bitcast: case Op::CopyObject:
  case Op::Select: case Op::Phi:
    return ofResult;
  default:
    return SeesAll;
    // clang-format on
  }
}

/// A driver's analysis of ranges takes either zero for both of the first two.
enum Sign : u8 {
  NotBelowZero = 1,
  NotAboveZero = 2,
  SignIsClear = 4,
  DoubtfulZero = 8,
  Settled = 16
};
constexpr u8 eitherBound = NotBelowZero | NotAboveZero;

u8 signsOfConstant(u64 bits) {
  const u8 ofZero = (bits & 0x7fffffff) == 0 ? eitherBound : 0;
  return ofZero | (bits >> 31 == 0 ? NotBelowZero | SignIsClear : NotAboveZero);
}

u8 negatedSigns(u8 a) {
  return ((a & NotBelowZero) != 0 ? NotAboveZero : 0) |
         ((a & NotAboveZero) != 0 ? NotBelowZero : 0);
}

u8 signsOfProduct(u8 a, u8 b) {
  return ((a & b & eitherBound) != 0 ? NotBelowZero : 0) |
         ((a & negatedSigns(b)) != 0 ? NotAboveZero : 0) | (a & b & SignIsClear);
}

u8 signsOfExtreme(Op op, u8 a, u8 b) {
  const u8 bound = op == Op::GuestMax ? NotBelowZero : NotAboveZero;
  const bool isDoubtful = (a & negatedSigns(b)) != 0 && (a & b & SignIsClear) == 0;
  return (a & b) | ((a | b) & bound) | (isDoubtful ? DoubtfulZero : 0);
}

u8 signsFrom(Value x, auto ofOperand) {
  const auto doubtOfSource = [&] {
    return (ofOperand(0) & eitherBound) != 0 && (ofOperand(0) & SignIsClear) == 0 ? DoubtfulZero
                                                                                  : 0;
  };
  switch (x.op()) {
    // clang-format off
  case Op::GuestExp2: case Op::GuestFract:
    return NotBelowZero | SignIsClear;
  case Op::GlslFAbs:
    return NotBelowZero | SignIsClear | doubtOfSource();
  case Op::GuestSqrt: case Op::GuestRsq:
    return NotBelowZero | (ofOperand(0) & SignIsClear);
  case Op::Bitcast: case Op::CopyObject: case Op::GuestRound: case Op::GuestFlush: case Op::GuestOmod:
    return ofOperand(0);
  case Op::GuestFromInt: return x.builder->module.literal(x.id, 1) == 0 ? NotBelowZero | SignIsClear : 0;
  case Op::GuestClamp:   return NotBelowZero | SignIsClear | doubtOfSource() | ((ofOperand(0) & NotAboveZero) != 0 ? Settled : 0);
  case Op::GuestRcp:     return ofOperand(0) | doubtOfSource();
  case Op::FNegate:      return negatedSigns(ofOperand(0));
  case Op::GuestAdd:     return ofOperand(0) & ofOperand(1);
  case Op::GuestSub:     return ofOperand(0) & negatedSigns(ofOperand(1));
  case Op::GuestFma:     return signsOfProduct(ofOperand(0), ofOperand(1)) & ofOperand(2);
  case Op::Select:       return ofOperand(1) & ofOperand(2);
    // clang-format on
  case Op::GuestMul:
    return x.operand(0).is(x.operand(1)) ? NotBelowZero | SignIsClear
                                         : signsOfProduct(ofOperand(0), ofOperand(1));
  case Op::GuestMin:
  case Op::GuestMax: {
    const auto isPositive = [&](u32 side) {
      return ofOperand(side) == (NotBelowZero | SignIsClear) && x.operand(side).constant();
    };
    const bool isRaised = x.op() == Op::GuestMax && (isPositive(0) || isPositive(1));
    const auto negates = [&](u32 side) {
      return x.operand(side).op() == Op::FNegate &&
             x.operand(side).operand(0).is(x.operand(1 - side));
    };
    if (negates(0) || negates(1)) {
      // A driver makes an abs of it.
      return x.op() == Op::GuestMax ? NotBelowZero : NotAboveZero;
    }
    const auto wins = [&](u32 side) {
      const u8 bound = x.op() == Op::GuestMax ? NotBelowZero : NotAboveZero;
      return x.operand(side).constant() &&
             (ofOperand(side) & negatedSigns(ofOperand(1 - side)) & bound) != 0;
    };
    return signsOfExtreme(x.op(), ofOperand(0), ofOperand(1)) | (isRaised ? SignIsClear : 0) |
           (wins(0) || wins(1) ? Settled : 0);
  }
  case Op::Phi: {
    u8 common = eitherBound | SignIsClear;
    for (u32 i = 0; i < x.builder->module[x.id].operandCount; ++i) {
      common &= ofOperand(i);
    }
    return common;
  }
  default:
    return 0;
  }
}

/// A choice among values has the least of their origins.
enum Origin : u8 { Edited, Loaded, Computed };

u8 originFrom(Value x, auto originOf) {
  const Module& module = x.builder->module;
  const auto leastOf = [&](std::span<const Id> choices) {
    u8 least = Computed;
    for (const Id choice : choices) {
      least = std::min(least, originOf(choice));
    }
    return least;
  };
  const std::span<const Id> operands = module.operands(x.id);
  switch (x.op()) {
    // clang-format off
  case Op::Bitcast: case Op::CopyObject: case Op::Phi:
    return leastOf(operands);
  case Op::GuestMin: case Op::GuestMax: return leastOf(operands.first(2));
  case Op::GuestClamp:                  return leastOf(operands.first(1));
  case Op::Select:                      return leastOf(operands.subspan(1));
  case Op::FNegate: case Op::GlslFAbs:  return originOf(operands[0]) == Computed ? Computed : Edited;
  case Op::CompositeExtract:            return has(module[operands[0]].op, ir::trait::Pure) ? Edited : Loaded;
  case Op::UserData:                    return Loaded;
    // clang-format on
  default:
    if (has(x.op(), ir::trait::FloatMode)) {
      return FloatMode::of(x).flushes(type::F32) ? Computed : Edited;
    }
    return has(x.op(), ir::trait::Pure) ? Edited : Loaded;
  }
}

} // namespace

FloatDetails::FloatDetails(Module& module, Function& function)
    : seen_(module.idCount()), signs_(module.idCount()), origins_(module.idCount()) {
  findOrigins(module, function);
  findUses(module, function);
}

/// Nothing is known of what a loop carries round.
void FloatDetails::findOrigins(Module& module, Function& function) {
  Builder builder(module, function);
  for (const BlockId block : function.layout) {
    for (const Vec<Id>* values : {&function[block].phis, &function[block].body}) {
      for (const Id id : *values) {
        if (module[id].type == type::F32 || module[id].type == type::U32) {
          signs_[id] = signsFrom(builder.value(id), [&](u32 index) -> u8 {
            const Id operand = module.operand(id, index);
            const auto bits = module.constantBits(operand);
            return bits ? signsOfConstant(*bits) : signs_[operand] & ~(DoubtfulZero | Settled);
          });
          origins_[id] = originFrom(builder.value(id), [&](Id operand) -> u8 {
            const u64 magnitude = module.constantBits(operand).value_or(0) & ~u64{f32Format.sign()};
            const bool isDenormal = magnitude != 0 && magnitude < f32Format.leastNormal();
            if (isDenormal) {
              return Edited;
            }
            return module.isConstant(operand) ? u8{Computed} : origins_[operand];
          });
        }
      }
    }
  }
}

void FloatDetails::findUses(Module& module, Function& function) {
  Builder builder(module, function);
  Vec<Id> pending;
  for (const BlockId block : function.layout) {
    pending.insert(pending.end(), function[block].phis.begin(), function[block].phis.end());
    pending.insert(pending.end(), function[block].body.begin(), function[block].body.end());
    pending.push_back(function[block].terminator);
  }
  Table<Id, u8> isVisited(module.idCount());
  while (!pending.empty()) {
    const Id user = pending.back();
    pending.pop_back();
    isVisited[user] = 1;
    const u8 seen = seenBy(builder.value(user), seen_[user]);
    if (seen == 0) {
      continue;
    }
    module.forEachUse(user, [&](Id use) {
      if ((seen & ~seen_[use]) != 0) {
        seen_[use] |= seen;
        if (std::exchange(isVisited[use], 0) != 0) {
          pending.push_back(use);
        }
      }
    });
  }
}

Details FloatDetails::of(Id result) const {
  const u8 seen = seen_.getOr(result);
  return {(seen & SeesZeroSign) != 0, (seen & SeesDenormals) != 0,
          (signs_.getOr(result) & DoubtfulZero) != 0, origins_.getOr(result) == Edited,
          (signs_.getOr(result) & Settled) != 0};
}

} // namespace gcnspv::floats
