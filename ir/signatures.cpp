#include "ir/signatures.hpp"

namespace gcnspv::ir {
namespace {

/// A letter for the result and one for each operand:
///
///     b  bool     i  integer     f  float     (or vectors of them)
///     w  32-bit integer          q  64-bit integer          .  anything
///     =  the result's type       ~  like the operand before, but for its sign
///     r  like the result, but for its sign
///     l  a literal               -  no result               *  any further operands
std::string_view signatureOf(Op op) {
  using enum Op;
  // clang-format off
  switch (op) {
  case IAdd: case ISub: case IMul: case SDiv: case SRem: case SMod: case BitwiseAnd:
  case BitwiseOr: case BitwiseXor: case GlslUMin: case GlslUMax: case GlslSMin: case GlslSMax:
    return "irr";
  case UDiv: case UMod: return "i==";
  case Not: case SNegate: case BitReverse: case GlslSAbs: return "ir";
  case ShiftLeftLogical: case ShiftRightLogical: case ShiftRightArithmetic: return "iri";
  case BitFieldUExtract: case BitFieldSExtract: return "i=ii";
  case BitFieldInsert: return "i==ii";
  case BitCount: case UConvert: case SConvert: return "ii";
  case FAdd: case FSub: case FMul: case FDiv: case GlslFMin: case GlslFMax: case GlslNMin:
  case GlslNMax:
    return "f==";
  case FNegate: case GlslFAbs: case GlslFloor: case GlslCeil: case GlslTrunc: case GlslFract:
  case GlslRoundEven: case GlslSqrt: case GlslInverseSqrt: case GlslExp2: case GlslLog2:
  case GlslSin: case GlslCos:
    return "f=";
  case GlslFma: case GlslFClamp: case GlslNClamp: return "f===";
  case FConvert: return "ff";
  case ConvertFToU: case ConvertFToS: return "if";
  case ConvertUToF: case ConvertSToF: return "fi";
  case IEqual: case INotEqual: case ULessThan: case ULessThanEqual: case UGreaterThan:
  case UGreaterThanEqual: case SLessThan: case SLessThanEqual: case SGreaterThan:
  case SGreaterThanEqual:
    return "bi~";
  case FOrdEqual: case FOrdNotEqual: case FOrdLessThan: case FOrdLessThanEqual:
  case FOrdGreaterThan: case FOrdGreaterThanEqual: case FUnordEqual: case FUnordNotEqual:
  case FUnordLessThan: case FUnordLessThanEqual: case FUnordGreaterThan:
  case FUnordGreaterThanEqual:
    return "bf~";
  case IsNan: case IsInf: return "bf";
  case LogicalAnd: case LogicalOr: case LogicalEqual: case LogicalNotEqual: return "b==";
  case LogicalNot: return "b=";
  case Select: return ".b==";
  case CopyObject: case OfOtherLane: return ".=";
  case Pack64: return "...";
  case Bitcast: case Low32: case High32: return "..";
  case Ballot: return "qb";
  case WholeQuads: return "qq";
  case LaneBit: case AnyBit: return "bq";
  case ReadLane: return ".=w";
  case ReadFirstLane: return ".=q";
  case WriteLane: return ".==w";
  case Swizzle: return ".=l";
  case UserData: case RegisterWord: case PlanValue: return ".l";
  case WaveInput: case LaneInput: case VertexAttribute: return ".ll*";
  case ScalarLoad: return "..l";
  case ScalarBufferLoad: return "...*";
  case BufferLoad: return ".l....";
  case BufferStore: return "-bl.....*";
  case BufferAtomic: return ".bl......";
  case SharedLoad: case TextureSample: case TextureRead: return ".l..*";
  case SharedStore: return "-bl...*";
  case SharedAtomic: return ".bl....";
  case TextureWrite: return "-bl......*";
  case InterpolateAlongI: return ".fll";
  case Interpolate: return ".ffll";
  case Interpolated: case AttributeTerm: return ".lll";
  case PackHalfTruncated: return "wff";
  case Export: return "-bl....";
  case SendVertex: return "-bl";
  case KeepPixels: return "-b";
  case Probe: return "-bl*";
  case GuestRound: case GuestFract: case GuestClamp: case GuestConvert: case GuestRcp: case GuestSqrt:
  case GuestRcpPrecise: case GuestRsq: case GuestLog2: case GuestExp2: case GuestSin: case GuestCos:
    return "..w";
  case GuestFlush: case GuestToInt: case GuestFromInt: return "..lw";
  case GuestAdd: case GuestSub: case GuestMul: case GuestLdexp: case GuestMin: case GuestMax:
  case GuestOmod: case GuestTrigPreop: case GuestDivFlag: case GuestDiv:
    return "...w";
  case GuestCompare: return "b..lw";
  case GuestFma: case GuestDivScale: case GuestDivFixup: return "....w";
  case GuestDivFmas: return "....bw";
  default: return {};
  }
  // clang-format on
}

/// A type without its sign.
struct Shape {
  Op kind = Op::Nop;
  u32 width = 0;
  u32 count = 1;

  bool operator==(const Shape&) const = default;
};

Shape shapeOf(const Module& module, Id type) {
  Shape shape;
  if (module[type].op == Op::TypeVector && module[type].operandCount == 2) {
    shape.count = module.literal(type, 1);
    type = module.operand(type, 0);
  } else if (module[type].op == Op::TypeCooperativeMatrixNV && module[type].operandCount != 0) {
    type = module.operand(type, 0);
  }
  shape.kind = module[type].op;
  const bool isNumber = shape.kind == Op::TypeInt || shape.kind == Op::TypeFloat;
  shape.width = isNumber && module[type].operandCount != 0 ? module.literal(type, 0) : 0;
  return shape;
}

bool fits(const Module& module, char letter, Id type, Id result, Id previous) {
  const Shape shape = shapeOf(module, type);
  switch (letter) {
  case '-':
    return true;
  case 'b':
    return shape.kind == Op::TypeBool;
  case 'i':
    return shape.kind == Op::TypeInt;
  case 'f':
    return shape.kind == Op::TypeFloat;
  case 'w':
    return shape == Shape{Op::TypeInt, 32};
  case 'q':
    return shape == Shape{Op::TypeInt, 64};
  case '=':
    return type == result;
  case '~':
    return shape == shapeOf(module, previous);
  case 'r':
    return shape == shapeOf(module, result);
  default:
    return type != Id::None;
  }
}

std::string_view brokenSignature(const Module& module, Id id, std::string_view signature) {
  const Id result = module[id].type;
  const bool isOpen = signature.ends_with('*');
  const auto count = static_cast<u32>(signature.size()) - (isOpen ? 2 : 1);
  if (isOpen ? module[id].operandCount < count : module[id].operandCount != count) {
    return "the operands are not as many values as the operation takes";
  }
  if (!fits(module, signature[0], result, result, result)) {
    return "the result is of the wrong type";
  }
  Id previous = result;
  for (u32 i = 0; i < count; ++i) {
    if (module[id].isLiteral(i) != (signature[i + 1] == 'l')) {
      return "a literal stands for a value, or a value for a literal";
    }
    if (module[id].isLiteral(i)) {
      continue;
    }
    const Id type = module[module.operand(id, i)].type;
    if (!fits(module, signature[i + 1], type, result, previous)) {
      return "an operand is of the wrong type";
    }
    previous = type;
  }
  const bool isTrivial = module[id].op == Op::GuestCompare &&
                         (module.literal(id, 2) > 15 || (module.literal(id, 2) & 7) % 7 == 0);
  return isTrivial ? "a comparison must hold for some ordered outcomes, and not all" : "";
}

} // namespace

std::string_view brokenTypeRule(const Module& module, Id id) {
  const Instruction& instruction = module[id];
  const auto typeOfOperand = [&](u32 i) {
    const bool isValue = i < instruction.operandCount && !instruction.isLiteral(i);
    return isValue ? module[module.operand(id, i)].type : Id::None;
  };
  const auto pointee = [&] {
    const Id pointer = typeOfOperand(0);
    const bool isPointer =
        module[pointer].op == Op::TypePointer && module[pointer].operandCount == 2;
    return isPointer ? module.operand(pointer, 1) : Id::None;
  };
  switch (instruction.op) {
  case Op::Phi:
    for (u32 i = 0; i < instruction.operandCount; ++i) {
      if (typeOfOperand(i) != instruction.type) {
        return "a phi's operands must be of its type";
      }
    }
    return {};
  case Op::BranchConditional:
    return typeOfOperand(0) == type::Bool ? "" : "a condition must be a bool";
  case Op::Switch:
    return module[typeOfOperand(0)].op == Op::TypeInt ? "" : "a selector must be an integer";
  case Op::Load:
    return pointee() == instruction.type ? "" : "a load must yield what its pointer points to";
  case Op::Store:
    return pointee() == typeOfOperand(1) ? "" : "a store must take what its pointer points to";
  default:
    const std::string_view signature = signatureOf(instruction.op);
    return signature.empty() ? "" : brokenSignature(module, id, signature);
  }
}

} // namespace gcnspv::ir
