#include "gcn/lift/wave.hpp"

#include "gcn/lift/families.hpp"

#include "ir/fold.hpp"
#include <utility>

namespace gcnspv::gcn {
namespace {

using namespace ir;

/// This operand code and the next two, which no instruction can have, name `givenSources_`.
constexpr u16 firstGivenSource = 209;

/// Whether `mask` is `whole`, or that and-ed with other masks. It is asked at every read of a VGPR,
/// so it looks only at the plain case.
bool narrows(Value mask, Value whole, unsigned depth) {
  // Filling up the quads of what lies within whole quads does not leave them.
  if (mask.op() == Op::WholeQuads && whole.op() == Op::WholeQuads && !mask.is(whole)) {
    mask = mask.operand(0);
  }
  return mask.is(whole) || (depth > 0 && mask.op() == Op::BitwiseAnd &&
                            (narrows(mask.operand(1), whole, depth - 1) ||
                             narrows(mask.operand(0), whole, depth - 1)));
}

} // namespace

Value Wave::skipsThis() {
  const bool maySkip = !registers.neverSkips() && instruction().encoding >= Encoding::Vop2;
  return maySkip ? registers.special(RegisterFile::Special::VectorSkip) : builder.boolean(false);
}

[[gnu::always_inline]] inline const Wave::Guard& Wave::currentGuard() {
  const Value skipped = skipsThis();
  const Value running = skipped.id == constantFalse ? exec() : skipped.select(0, exec());
  if (running.id != guard_.mask || builder.block() != guard_.block) {
    renewGuard(running);
  }
  return guard_;
}

void Wave::liftAsPart(Instruction part, const std::array<Value, 3>& sources) {
  for (u32 index = 0; index < sources.size(); ++index) {
    if (sources[index].exists()) {
      givenSources_[index] = sources[index].id;
      part.src[index] = Operand{firstGivenSource} + index;
    }
  }
  const Instruction* whole = std::exchange(instruction_, &part);
  info_ = &part.info();
  liftVectorAlu(*this);
  instruction_ = whole;
  info_ = &whole->info();
}

Value Wave::codeAddress(u64 address) {
  return builder.emit(Op::CodeAddress, type::U64, {}) + (address - shader.entry());
}

Value Wave::withSourceModifiers(u32 index, Value value) const {
  const Instruction& in = instruction();
  // The modifiers act on the sign bit alone, whatever the operand's type.
  const bool isHalf = in.info().src[index] == OperandType::F16;
  const u64 sign = u64{1} << (isHalf ? 15 : widthOf(value.type()) - 1);
  if ((in.abs >> index & 1) != 0) {
    value = ir::isFloat(value.type()) ? value.apply(Op::GlslFAbs) : value & ~sign;
  }
  if ((in.neg >> index & 1) != 0) {
    value = ir::isFloat(value.type()) ? -value : value ^ sign;
  }
  return value;
}

[[gnu::always_inline]] inline Value Wave::readVector(u32 number, Id type) {
  return inRunningLanes(registers.vector(number, type)).as(type);
}

Id Wave::held(Operand operand, OperandType operandType) {
  const Id type = typeOf(operandType);
  if (widthOf(type) == 64) [[unlikely]] {
    return readWide(operand, operandType);
  }
  if (operand.isVgpr()) {
    return readVector(operand.vgpr(), type).id;
  }
  return (operand.isScalarRegister() ? registers.scalar(operand.code).as(type)
                                     : readSpecial(operand, operandType))
      .id;
}

[[gnu::noinline]] Id Wave::readWide(Operand operand, OperandType operandType) {
  const Id type = typeOf(operandType);
  if (operand.isVgpr()) {
    const Value low = word(operand);
    return pack64(low, readVector(operand.vgpr() + 1, type::U32), type).id;
  }
  return (operand.isScalarRegister() ? registers.scalarPair(operand.code).as(type)
                                     : readSpecial(operand, operandType))
      .id;
}

[[gnu::noinline]] Value Wave::readSpecial(Operand operand, OperandType operandType) {
  const Id type = typeOf(operandType);
  const bool wide = widthOf(type) == 64;
  Value word;
  switch (operand.code) {
  case Operand::vccz:
    word = asWord(!registers.scalarPair(Operand::vcc).test(Op::AnyBit));
    break;
  case Operand::execz:
    word = asWord(!exec().test(Op::AnyBit));
    break;
  case Operand::scc:
    word = asWord(scc());
    break;
  case Operand::ldsDirect:
    word = readLdsDirect(*this);
    break;
  case firstGivenSource:
  case firstGivenSource + 1:
  case firstGivenSource + 2:
    return builder.value(givenSources_[operand.code - firstGivenSource]).as(type);
  case Operand::inverseTwoPi:
    return builder.constant(type, wide ? 0x3fc45f306dc9c882 : 0x3e22f983);
  default:
    return constant(operand, operandType);
  }
  return (wide ? widen(word) : word).as(type);
}

Value Wave::constant(Operand operand, OperandType operandType) {
  const Id type = typeOf(operandType);
  if (operand.isInlineInteger()) {
    return builder.constant(type, static_cast<u64>(i64{operand.inlineInteger()}));
  }
  if (operand.isInlineFloat()) {
    const float number = operand.inlineFloat();
    return widthOf(type) == 64 ? builder.constant(type, std::bit_cast<u64>(double{number}))
                               : builder.constant(type, std::bit_cast<u32>(number));
  }
  if (operand.code != Operand::literal) {
    unsupported("an operand is reserved");
  }
  const u32 literal = instruction().literal;
  switch (operandType) {
  case OperandType::F64:
    return builder.constant(type, join64(0, literal));
  case OperandType::I64:
    return builder.constant(type, static_cast<u64>(signExtend(literal, 32)));
  default:
    return builder.constant(type, literal);
  }
}

[[gnu::always_inline]] inline Value Wave::inRunningLanes(Value held) {
  const bool wroteThemAll = held.op() == Op::Select && held.operand(0).op() == Op::LaneBit &&
                            execIsWithin(held.operand(0).operand(0));
  return wroteThemAll ? held.operand(1) : held;
}

Value Wave::readAsHeld(Operand operand) {
  if (operand.isVgpr()) {
    const Value held = inRunningLanes(registers.vector(operand.vgpr(), type::U32));
    if (held.type() == type::F32 && held.op() != Op::Bitcast && !held.constant()) {
      return held;
    }
  }
  const Value bits = word(operand);
  const bool wasFloat = bits.op() == Op::Bitcast && bits.operand(0).type() == type::F32;
  return wasFloat ? bits.operand(0) : bits;
}

Value Wave::readAllLanes(Operand operand, Id type) {
  return (operand.isVgpr() ? registers.vector(operand.vgpr(), type) : word(operand)).as(type);
}

Value Wave::descriptor(Operand first, u32 words) {
  OperandList operands;
  for (u32 i = 0; i < words; ++i) {
    const Operand each = first + i;
    operands.add(each.isScalarRegister() ? registers.scalar(each.code) : word(each));
  }
  return builder.emit(Op::Descriptor, type::Void, operands);
}

void Wave::write(Operand operand, Value value) {
  if (operand.isVgpr() && widthOf(value.type()) != 64) [[likely]] {
    writeVector(operand.vgpr(), value);
  } else {
    writeOther(operand, value);
  }
}

[[gnu::noinline]] void Wave::writeOther(Operand operand, Value value) {
  const bool wide = widthOf(value.type()) == 64;
  if (operand.isVgpr()) {
    writeVector(operand.vgpr(), value.low());
    writeVector(operand.vgpr() + 1, value.high());
    return;
  }
  if (const Value skipped = skipsThis(); skipped.id != constantFalse) {
    const Value old = read(operand, wide ? OperandType::B64 : OperandType::B32);
    value = skipped.select(old, value.as(old.type()));
  }
  if (wide) {
    registers.setScalarPair(operand.code, value);
  } else {
    registers.setScalar(operand.code, value);
  }
}

[[gnu::always_inline]] inline void Wave::writeVector(u32 number, Value value) {
  registers.setVector(number, currentGuard().holdsForAll ? value : guarded(number, value));
}

[[gnu::noinline]] Value Wave::guarded(u32 number, Value value) {
  const Value bit = builder.value(guard_.bit);
  return bit.select(value, whereNot(bit, registers.vector(number, value.type())).as(value.type()));
}

Value Wave::guard() {
  return builder.value(currentGuard().bit);
}

[[gnu::noinline]] void Wave::renewGuard(Value mask) {
  const Id bit = mask.test(Op::LaneBit).id;
  guard_ = {mask.id, builder.block(), bit,
            bit == constantTrue || (omitsGuards && exactExtent(builder.module, mask.id))};
}

Value Wave::laneBit(Operand operand) {
  Value mask = read(operand, OperandType::B64);
  if (mask.op() == Op::BitwiseAnd && execIsWithin(mask.operand(1))) {
    mask = mask.operand(0);
  }
  return mask.test(Op::LaneBit);
}

void Wave::writeMask(Operand mask, Value condition) {
  write(mask, condition.to(Op::Ballot, type::U64) & exec());
}

KnownBits Wave::knownMode() {
  const KnownBits known = modes_.before(*node_);
  const auto constant = known.mask == ~0U ? std::nullopt : mode().constant();
  return constant ? KnownBits{~0U, static_cast<u32>(*constant)} : known;
}

[[gnu::noinline]] bool Wave::execIsWithin(Value mask) {
  const Value running = exec();
  if (running.is(mask)) {
    return true;
  }
  if (running.id != lastNesting_.part || mask.id != lastNesting_.whole) {
    lastNesting_ = {running.id, mask.id, narrows(running, mask, 3)};
  }
  return lastNesting_.holds;
}

void Wave::unsupported(std::string_view why) const {
  failAt(node_->address, ErrorCode::Unsupported, "{}", why);
}

} // namespace gcnspv::gcn
