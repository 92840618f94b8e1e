#include "transform/workarounds/workarounds.hpp"

#include "gcn/isa/float_format.hpp"
#include "ir/rewriter.hpp"
#include "transform/options.hpp"
#include "transform/resources/resource_tracer.hpp"
#include "transform/workarounds/float_guesses.hpp"

namespace gcnspv {
namespace {

using namespace ir;

enum class FloatKind : u8 { None, Sum, Product, Extreme, Test, Other };

FloatKind floatKindOf(Op op) {
  using enum Op;
  switch (op) {
    // clang-format off
  case FAdd: case FSub:
    return FloatKind::Sum;
  case FMul: case GlslFma:
    return FloatKind::Product;
  case GlslNMin: case GlslNMax: case GlslNClamp:
    return FloatKind::Extreme;
  case FOrdEqual: case FOrdNotEqual: case FOrdLessThan: case FOrdLessThanEqual:
  case FOrdGreaterThan: case FOrdGreaterThanEqual: case FUnordEqual: case FUnordNotEqual:
  case FUnordLessThan: case FUnordLessThanEqual: case FUnordGreaterThan: case FUnordGreaterThanEqual:
    return FloatKind::Test;
  case FDiv: case FConvert: case GlslFloor: case GlslCeil: case GlslTrunc: case GlslRoundEven:
  case GlslFract: case GlslSqrt: case GlslInverseSqrt: case GlslExp2: case GlslLog2: case GlslSin:
  case GlslCos:
    return FloatKind::Other;
  default:
    return FloatKind::None;
    // clang-format on
  }
}

/// Whether a driver takes the two for each other's inverse, and drops both.
bool undoes(Op outer, Value operand) {
  while (operand.op() == Op::FNegate || operand.op() == Op::GlslFAbs) {
    operand = operand.operand(0);
  }
  const Op inner = operand.op();
  return (outer == Op::FConvert && inner == Op::FConvert) ||
         (outer == Op::GlslExp2 && inner == Op::GlslLog2) ||
         (outer == Op::GlslLog2 && inner == Op::GlslExp2) ||
         (outer == Op::ConvertSToF && inner == Op::ConvertFToS) ||
         (outer == Op::ConvertUToF && inner == Op::ConvertFToU);
}

/// Whether it is arithmetic, and so gives neither a signalling NaN nor a denormal that is to go.
bool isComputed(Op op) {
  const FloatKind kind = floatKindOf(op);
  return kind == FloatKind::Sum || kind == FloatKind::Product || op == Op::ConvertSToF ||
         op == Op::ConvertUToF;
}

/// Whether its result is one of its operands, but for the sign.
bool picksOrSigns(Op op) {
  return op == Op::Phi || op == Op::Select || op == Op::Bitcast || op == Op::FNegate ||
         op == Op::GlslFAbs;
}

/// A driver that can tell that a value is not finite takes its conversion for undefined.
bool comesFromInfinity(Value x, u32 depth = 4) {
  if (const auto bits = x.constant()) {
    return (*bits & ~u64{gcn::f32Format.sign()}) == gcn::f32Format.infinity();
  }
  const bool isFollowed =
      depth > 0 && x.type() == type::F32 &&
      (floatKindOf(x.op()) != FloatKind::None || x.op() == Op::FNegate || x.op() == Op::GlslFAbs);
  return isFollowed && std::ranges::any_of(x.builder->module.operands(x.id), [&](Id each) {
           return comesFromInfinity(x.builder->value(each), depth - 1);
         });
}

/// Where a driver may find a value to be constant.
enum class Constancy : u8 { Nowhere, OnSomePath, Always };

class Fences {
public:
  Fences(Builder& builder, FloatFences fences, const FloatProfile& device)
      : builder_(builder), module_(builder.module), fences_(fences), device_(device),
        trustsZeros_(device.computesWithZeros && fences != FloatFences::Everywhere),
        constancy_(module_.idCount()), guesses_(module_) {}

  /// The instructions that need fences, with a bit for each such operand.
  Vec<std::pair<Id, u32>> find() {
    Vec<std::pair<Id, u32>> found;
    // Only what a loop carries round calls for another sweep. Its first values suffice for NaNs.
    do {
      found.clear();
      for (const BlockId block : builder_.function.layout) {
        notePhisOf(block);
        for (const Id id : builder_.function[block].body) {
          note(id);
          if (const u32 operands = mayNeedFences(id) ? operandsToFence(id) : 0; operands != 0) {
            found.emplace_back(id, operands);
          }
        }
      }
    } while (fences_ != FloatFences::ForNans &&
             std::ranges::count_if(builder_.function.layout,
                                   [&](BlockId block) { return notePhisOf(block); }) != 0);
    return found;
  }

private:
  /// A quick test, which most instructions of a draw fail.
  bool mayNeedFences(Id id) const {
    const Op op = module_[id].op;
    const FloatKind kind = floatKindOf(op);
    if (fences_ != FloatFences::ForNans || kind == FloatKind::Other || op == Op::ConvertFToS ||
        op == Op::ConvertFToU || (hasBareFract_ && takesFract(id)) || hiddenNansOf(id) != 0) {
      return true;
    }
    return (kind == FloatKind::Product || kind == FloatKind::Extreme) &&
           std::ranges::any_of(module_.operands(id),
                               [&](Id each) { return constancyOf(each) != Constancy::Nowhere; });
  }

  /// A bit for each operand that needs a fence.
  [[gnu::noinline]] u32 operandsToFence(Id id) const {
    const Op op = module_[id].op;
    const FloatKind kind = floatKindOf(op);
    if (const u32 bare =
            operandsOfBare(builder_.value(id)) | operandsTakenForZero(id) | hiddenNansOf(id);
        bare != 0) {
      return bare | (kind != FloatKind::None ? operandsWithRules(id, op, kind) : 0);
    }
    if (kind == FloatKind::None) {
      return mayTellOfOperand(op) && tellsTooMuch(op, builder_.value(module_.operand(id, 0))) ? 1
                                                                                              : 0;
    }
    return operandsWithRules(id, op, kind);
  }

  /// Of an operation that has no guard, as the device gives the hardware's answer. Its driver does
  /// not: it folds constants as the host would, and takes x - fract(x) for floor(x).
  u32 operandsOfBare(Value instruction) const {
    const auto ifKnown = [&](bool isBare) {
      return isBare && mayBeOutOfRange(instruction.operand(0)) ? 1 : 0;
    };
    const auto ifFract = [&](u32 index) {
      return hasBareFract_ && instruction.operand(index).op() == Op::GlslFract ? 1U << index : 0;
    };
    switch (instruction.op()) {
      // clang-format off
    case Op::ConvertFToS: case Op::ConvertFToU: return ifKnown(device_.saturatesIntegers);
    case Op::GlslSin:     case Op::GlslCos:     return ifKnown(device_.reducesAngles);
    case Op::GlslFract:                         return ifKnown(device_.boundsFractions);
    case Op::FNegate:                           return ifFract(0);
    case Op::FSub:                              return ifFract(1);
      // clang-format on
    case Op::FMul: {
      constexpr u32 minusOne = 0xbf800000;
      const u32 side = instruction.operand(0).constant() ? 1 : 0;
      return instruction.operand(1 - side).constant() == minusOne ? ifFract(side) : 0;
    }
    default:
      return 0;
    }
  }

  /// The operands by whose range a driver would settle the operation, though they may be NaNs.
  u32 hiddenNansOf(Id id) const {
    if (!hasHiddenNan_) {
      return 0;
    }
    const Op op = module_[id].op;
    const FloatKind kind = floatKindOf(op);
    const bool tests = kind == FloatKind::Test || kind == FloatKind::Extreme || op == Op::IsNan;
    u32 found = 0;
    for (u32 i = 0; tests && i < module_[id].operandCount; ++i) {
      found |= u32{guesses_.mayHideNan(module_.operand(id, i))} << i;
    }
    return found;
  }

  bool takesFract(Id id) const {
    bool found = false;
    module_.forEachUse(id, [&](Id use) { found |= module_[use].op == Op::GlslFract; });
    return found;
  }

  /// A driver that computes x * 0 still takes it for a zero whose sign plays no part, and drops an
  /// abs of it. This gives the operands of such operations that may come from one.
  u32 operandsTakenForZero(Id id) const {
    const Op op = module_[id].op;
    if (fromZeroFactor_.size() == 0 ||
        (op != Op::GlslFAbs && op != Op::BitwiseAnd && op != Op::FDiv &&
         op != Op::GlslInverseSqrt && floatKindOf(op) != FloatKind::Extreme)) {
      return 0;
    }
    u32 found = 0;
    for (u32 i = 0; i < module_[id].operandCount; ++i) {
      found |= u32{fromZeroFactor_.getOr(module_.operand(id, i))} << i;
    }
    return found;
  }

  bool mayComeFromZeroFactor(Id id) const {
    const Op op = module_[id].op;
    const FloatKind kind = floatKindOf(op);
    if (kind != FloatKind::Product &&
        (fromZeroFactor_.size() == 0 ||
         (kind != FloatKind::Sum && kind != FloatKind::Other && !picksOrSigns(op)))) {
      return false;
    }
    const auto mayBeZero = [&](Id each) {
      // An odd factor is fenced, and then not known.
      return constancyOf(each) != Constancy::Nowhere &&
             module_.constantBits(each).value_or(0) << 33 == 0 && !mayBeOdd(each);
    };
    return widthOf(module_[id].type) == 32 &&
           std::ranges::any_of(module_.operands(id), [&](Id each) {
             return fromZeroFactor_.getOr(each) != 0 ||
                    (kind == FloatKind::Product && mayBeZero(each));
           });
  }

  /// For an exact stage in which zeros go without fences. True if it found anything new.
  bool noteRisks(Id id) {
    bool isNew = false;
    if (constancyOf(id) != Constancy::Nowhere && isOddFromOperands(id)) {
      isNew |= std::exchange(odd_.grownTo(id), 1) == 0;
    }
    if (mayComeFromZeroFactor(id)) {
      isNew |= std::exchange(fromZeroFactor_.grownTo(id), 1) == 0;
    }
    return isNew;
  }

  bool mayBeOutOfRange(Value x) const {
    if (x.type() != type::F32 || x.op() == Op::GlslNClamp || x.constant()) {
      return x.type() == type::F32 && x.constant() > FloatGuesses::largestPlain;
    }
    return constancyOf(x.id) != Constancy::Nowhere || comesFromInfinity(x) ||
           guesses_.mayFoldToAnything(x.id);
  }

  u32 operandsWithRules(Id id, Op op, FloatKind kind) const {
    const std::span<const Id> operands = module_.operands(id);
    const bool keepsNans = kind == FloatKind::Sum || kind == FloatKind::Test;
    if ((keepsNans && fences_ == FloatFences::ForNans) || !isFloat(module_[operands[0]].type)) {
      return 0;
    }
    u32 needed = undoes(op, builder_.value(operands[0])) ? 1 : 0;
    u32 constants = 0;
    u32 known = 0;
    for (u32 i = 0, count = static_cast<u32>(operands.size()); i < count; ++i) {
      const Value x = builder_.value(operands[i]);
      const FloatKind role = op == Op::GlslFma && i == 2 ? FloatKind::Sum : kind;
      const bool hasRules = x.constant() ? isSpecial(x, role) : mayBeKnown(x, role);
      needed |= hasRules && !isHarmless(id, i, role) ? 1U << i : 0;
      known |= constancyOf(x.id) != Constancy::Nowhere ? 1U << i : 0;
      constants |= x.constant() ? 1U << i : 0;
    }
    if (fences_ != FloatFences::ForNans &&
        (op == Op::GlslFma ? (known & 3) == 3 : known + 1 == 1U << operands.size())) {
      needed |= known & ~constants;
    }
    // A driver folds without flushing, and rounds the constant product of an Fma.
    const bool allAreConstant = constants + 1 == 1U << operands.size();
    const bool wouldFoldWrongly =
        op == Op::GlslFma ? (constants & 3) == 3
                          : allAreConstant && (fences_ != FloatFences::ForNans || needed != 0);
    return wouldFoldWrongly ? needed | constants : needed;
  }

  /// Whether the operand can only be known as an ordinary number, or as a zero that the device
  /// computes with.
  bool isHarmless(Id user, u32 index, FloatKind role) const {
    const Id x = module_.operand(user, index);
    if (!trustsZeros_ || module_[x].type != type::F32 ||
        (role == FloatKind::Extreme && module_.isConstant(x))) {
      return false;
    }
    if (fences_ == FloatFences::ForNans) {
      return role == FloatKind::Product && module_.constantBits(x).value_or(0) << 33 == 0;
    }
    // x - 0 is x even so, and then x is not flushed.
    return !mayBeOdd(x) && (role != FloatKind::Sum || index == 2 ||
                            isComputed(module_[module_.operand(user, 1 - index)].op));
  }

  /// Whether it may be found to be a denormal, a NaN, 1, -1 or too large to convert.
  bool mayBeOdd(Id id) const {
    const auto bits = module_.constantBits(id);
    if (!bits) {
      return odd_.getOr(id) != 0;
    }
    const gcn::FloatFormat& format = gcn::f32Format;
    const u64 magnitude = *bits & ~u64{format.sign()};
    return (magnitude != 0 && magnitude < format.leastNormal()) ||
           magnitude >= gcn::beyondIntegers ||
           magnitude == format.bias() << format.exponentOffset();
  }

  bool isOddFromOperands(Id id) const {
    const Op op = module_[id].op;
    return !picksOrSigns(op) || widthOf(module_[id].type) != 32 ||
           std::ranges::any_of(module_.operands(id).subspan(op == Op::Select ? 1 : 0),
                               [&](Id each) { return mayBeOdd(each); });
  }

  bool mayTellOfOperand(Op op) const {
    return fences_ != FloatFences::ForNans && (op == Op::ConvertSToF || op == Op::ConvertUToF ||
                                               op == Op::Bitcast || op == Op::High32);
  }

  /// Of an operation that is no float arithmetic. A test of a result's bits is a test of its class.
  bool tellsTooMuch(Op op, Value operand) const {
    const bool readsBits = op == Op::Bitcast || op == Op::High32;
    return readsBits ? fences_ == FloatFences::Everywhere && isFloat(operand.type()) &&
                           floatKindOf(operand.op()) != FloatKind::None
                     : undoes(op, operand);
  }

  /// Whether a driver has rules for this constant.
  bool isSpecial(Value constant, FloatKind role) const {
    const gcn::FloatFormat& format = gcn::formatOf(constant);
    const u64 bits = *constant.constant();
    const u64 sticky =
        format.words() == 1 ? bits : bits >> 32 | (static_cast<u32>(bits) != 0 ? 1 : 0);
    const u64 magnitude = sticky & ~format.sign();
    if (magnitude > format.infinity() || (magnitude == 0 && role == FloatKind::Product)) {
      return true;
    }
    // It may be found to win, and then be converted as a constant.
    if (role == FloatKind::Extreme && device_.saturatesIntegers && format.words() == 1 &&
        magnitude >= gcn::beyondIntegers) {
      return true;
    }
    if (fences_ == FloatFences::ForNans) {
      return false;
    }
    // It takes a -0 for the lower bound of a clamp.
    if (sticky == format.sign() && role == FloatKind::Extreme) {
      return true;
    }
    if (sticky == 0) {
      return role == FloatKind::Sum ||
             (role == FloatKind::Test && fences_ == FloatFences::Everywhere);
    }
    return magnitude < format.leastNormal() ||
           (role == FloatKind::Product && magnitude == format.bias() << format.exponentOffset());
  }

  bool mayBeKnown(Value x, FloatKind role) const {
    switch (fences_) {
    case FloatFences::ForNans:
      return role == FloatKind::Product
                 ? constancyOf(x.id) != Constancy::Nowhere
                 : role == FloatKind::Extreme && constancyOf(x.id) == Constancy::Always;
    case FloatFences::ForConstants:
      return constancyOf(x.id) != Constancy::Nowhere;
    default:
      return true;
    }
  }

  Constancy constancyOf(Id id) const {
    return module_[id].block == BlockId::Interned ? Constancy::Always : constancy_.getOr(id);
  }

  [[gnu::noinline]] Constancy constancyFromOperands(Id id) const {
    const Op op = module_[id].op;
    const std::span<const Id> operands = module_.operands(id);
    const auto of = [&](Id each) { return constancyOf(each); };
    const auto isKnown = [&](Id each) { return of(each) != Constancy::Nowhere; };
    if (op == Op::Phi) {
      return std::ranges::any_of(operands, isKnown) ? Constancy::OnSomePath : Constancy::Nowhere;
    }
    if (!has(op, trait::Pure)) {
      return Constancy::Nowhere;
    }
    const FloatKind kind = floatKindOf(op);
    if (fences_ != FloatFences::ForNans && (kind != FloatKind::None || op == Op::IsNan)) {
      // Arithmetic has its fences, but the range of an operand can settle a test.
      return module_[id].type == type::Bool ? Constancy::OnSomePath : Constancy::Nowhere;
    }
    Constancy least = Constancy::Always;
    u32 known = 0;
    module_.forEachUse(id, [&](Id use) {
      least = std::min(least, of(use));
      known += isKnown(use) ? 1 : 0;
    });
    const bool maySettle =
        op == Op::Select ? known >= 2 : known >= 1 && (op == Op::LogicalAnd || op == Op::LogicalOr);
    return maySettle ? std::max(least, Constancy::OnSomePath) : least;
  }

  /// True if it found anything new.
  [[gnu::always_inline]] bool note(Id id) {
    const Instruction& each = module_[id];
    hasHiddenNan_ |= guesses_.note(id);
    hasBareFract_ |= each.op == Op::GlslFract && device_.boundsFractions;
    if (each.operandCount == 0 || each.isLiteral(0) ||
        (fences_ == FloatFences::ForNans && each.op != Op::Phi &&
         constancyOf(module_.operand(id, 0)) == Constancy::Nowhere)) {
      return false;
    }
    const Constancy found = constancyFromOperands(id);
    const bool isNew = std::exchange(constancy_[id], found) != found;
    return (trustsZeros_ && fences_ != FloatFences::ForNans && noteRisks(id)) || isNew;
  }

  bool notePhisOf(BlockId block) {
    bool isNew = false;
    for (const Id phi : builder_.function[block].phis) {
      isNew |= note(phi);
    }
    return isNew;
  }

  Builder& builder_;
  const Module& module_;
  const FloatFences fences_;
  const FloatProfile& device_;
  const bool trustsZeros_;
  bool hasBareFract_ = false;
  bool hasHiddenNan_ = false;
  Table<Id, Constancy> constancy_;
  FloatGuesses guesses_;
  Table<Id, u8> odd_;
  Table<Id, u8> fromZeroFactor_;
};

} // namespace

void fenceFloats(Module& module, Function& function, FloatFences fences, const FloatProfile& device,
                 ResourceTracer& tracer) {
  Rewriter rewriter(module, function);
  Builder& builder = rewriter.builder;
  const Vec<std::pair<Id, u32>> found = Fences(builder, fences, device).find();
  if (found.empty()) {
    return;
  }
  Table<Id, u8> operandsOf(module.idCount());
  for (const auto& [id, operands] : found) {
    operandsOf[id] = static_cast<u8>(operands);
  }
  const auto fenced = [&](Value x) {
    const Value zero = builder.inEntryBlock(
        [&] { return builder.emit(Op::PlanValue, type::U32, {Literal(tracer.constant(0))}); });
    return gcn::withTopWord(x, gcn::topWord(x) ^ zero);
  };
  rewriter.expand([&](Id id) { return operandsOf.getOr(id) != 0; },
                  [&](Value instruction) {
                    for (u32 rest = operandsOf[instruction.id]; rest != 0; rest &= rest - 1) {
                      const auto index = static_cast<u32>(std::countr_zero(rest));
                      const Id hidden = fenced(instruction.operand(index)).id;
                      module.operands(instruction.id)[index] = hidden;
                    }
                    return instruction;
                  });
}

} // namespace gcnspv
