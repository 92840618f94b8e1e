#include "transform/lower/buffer/atomics.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using enum gcn::AtomicOperation;

// Floats are compared by their bits, so that denormals survive and doubles need no device feature.

u64 signBitOf(Value bits) {
  return u64{1} << (widthOf(bits.type()) - 1);
}

Value magnitude(Value bits) {
  return bits & (signBitOf(bits) - 1);
}

Value isNan(Value bits) {
  return magnitude(bits) > (bits.type() == type::U64 ? u64{0x7ff} << 52 : u64{0xff} << 23);
}

/// An integer that sorts as the float does.
Value rank(Value bits) {
  return bits.signedLess(0).select(~bits, bits | signBitOf(bits));
}

Value floatsAreEqual(Value a, Value b) {
  const Value areSame = a == b;
  const Value areSameNumber = areSame & !isNan(a);
  return areSameNumber | (magnitude(a | b) == 0);
}

/// A number wins over a NaN.
Value floatExtreme(Value old, Value data, bool isMin) {
  const Value oldRank = rank(old);
  const Value dataRank = rank(data);
  const Value dataWins = isMin ? dataRank < oldRank : dataRank > oldRank;
  const Value betweenNumbers = dataWins.select(data, old);
  const Value withNumericOld = isNan(data).select(old, betweenNumbers);
  return isNan(old).select(data, withNumericOld);
}

/// Vulkan has the operations from Swap to Xor.
std::optional<Op> nativeOperation(gcn::AtomicOperation operation) {
  constexpr Op natives[] = {Op::AtomicExchange, Op::AtomicCompareExchange,
                            Op::AtomicIAdd,     Op::AtomicISub,
                            Op::AtomicSMin,     Op::AtomicUMin,
                            Op::AtomicSMax,     Op::AtomicUMax,
                            Op::AtomicAnd,      Op::AtomicOr,
                            Op::AtomicXor};
  return operation <= Xor ? std::optional(natives[indexOf(operation)]) : std::nullopt;
}

/// A count that wraps only at the top of its range is a plain one.
AtomicUpdate simplified(const AtomicUpdate& update) {
  const bool counts = update.operation == Increment || update.operation == Decrement;
  if (counts && update.data.is(update.data.like(-1))) {
    return {update.operation == Increment ? Add : Subtract, update.data.like(1), update.second};
  }
  return update;
}

/// A helper invocation's atomics do nothing and return anything, so it could retry for ever.
Value canRetry(Interface& interface, gcn::Stage stage, const AtomicUpdate& update) {
  if (stage != gcn::Stage::Pixel || nativeOperation(update.operation)) {
    return update.data.builder->boolean(true);
  }
  return !interface.builtIn(SpvBuiltInHelperInvocation, type::Bool);
}

/// Updates a word or two that other invocations can reach.
Value updateShared(Value pointer, SpvScope among, u32 ordering, const AtomicUpdate& update) {
  Builder& builder = *pointer.builder;
  const Id type = update.data.type();
  const Value scope = builder.word(among);
  const Value semantics = builder.word(ordering);
  const Value relaxed = builder.word(0);
  const auto compareExchange = [&](Value expected, Value replacement) {
    return builder.emit(Op::AtomicCompareExchange, type,
                        {pointer, scope, semantics, relaxed, replacement, expected});
  };
  if (update.operation == CompareSwap) {
    return compareExchange(update.second, update.data);
  }
  if (const auto native = nativeOperation(update.operation)) {
    return builder.emit(*native, type, {pointer, scope, semantics, update.data});
  }
  // The result is the loop's phi, not the equal value that the last exchange found: lavapipe 22
  // keeps only phis for invocations that have left a loop.
  Value old;
  const Value guess = builder.emit(Op::AtomicLoad, type, {pointer, scope, relaxed});
  builder.repeat(guess, [&](Value expected) {
    old = expected;
    const Value found = compareExchange(expected, updated(expected, update));
    return Builder::Iteration{found, found == expected};
  });
  return old;
}

} // namespace

Value updated(Value old, const AtomicUpdate& update) {
  const auto [operation, data, second] = update;
  switch (operation) {
    // clang-format off
  case Swap:             return data;
  case CompareSwap:      return (old == second).select(data, old);
  case Add:              return old + data;
  case Subtract:         return old - data;
  case SignedMin:        return old.apply(Op::GlslSMin, data);
  case UnsignedMin:      return old.apply(Op::GlslUMin, data);
  case SignedMax:        return old.apply(Op::GlslSMax, data);
  case UnsignedMax:      return old.apply(Op::GlslUMax, data);
  case And:              return old & data;
  case Or:               return old | data;
  case Xor:              return old ^ data;
  case Increment:        return (old < data).select(old + 1, 0);
  case Decrement:        return (old - 1 < data).select(old - 1, data);
  case FloatCompareSwap: return floatsAreEqual(old, second).select(data, old);
  case FloatMin:         return floatExtreme(old, data, true);
  case FloatMax:         return floatExtreme(old, data, false);
  case ReverseSubtract:  return data - old;
  case MaskOr:           return (old & ~data) | second;
  case Wrap:             break;
    // clang-format on
  }
  const Value lowered = old - data;
  return (old >= data).select(lowered, old + second);
}

bool isNativeAtomic(gcn::AtomicOperation operation) {
  return nativeOperation(operation).has_value();
}

Value applyAtomicAt(Interface& interface, gcn::Stage stage, Value pointer,
                    const AtomicUpdate& update) {
  const AtomicUpdate plain = simplified(update);
  return pointer.builder->when(canRetry(interface, stage, plain), plain.data.like(0),
                               [&] { return updateShared(pointer, SpvScopeDevice, 0, plain); });
}

Value applyAtomic(Storage& storage, const Location& location, Value condition,
                  const AtomicUpdate& update) {
  MemoryPass& pass = storage.pass;
  const Id type = update.data.type();
  const Space space = location.region.space;
  if (type == type::U64) {
    if (space == Space::Private) {
      unsupported(pass.builder, "64-bit atomics on a lane's private memory are not supported");
    }
    needFeature(pass.builder, pass.device.int64Atomics, "shaderBufferInt64Atomics");
    pass.interface.require(SpvCapabilityInt64Atomics);
  }
  storage.noteRead(location.region);
  storage.noteWrite(location.region);

  const auto updateAt = [&](Value pointer) {
    if (space == Space::Private) {
      const Value old = pass.builder.emit(Op::Load, type, {pointer});
      pass.builder.emit(Op::Store, Id::None, {pointer, updated(old, update)});
      return old;
    }
    // Workgroups that talk to each other publish their stores with an atomic.
    const bool orders = space != Space::Workgroup && storage.use.synchronizesWorkgroups &&
                        !pass.device.avoidDeviceBarriers;
    constexpr u32 ordering =
        SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask;
    const SpvScope scope = space == Space::Workgroup ? SpvScopeWorkgroup : SpvScopeDevice;
    return updateShared(pointer, scope, orders ? ordering : 0, simplified(update));
  };
  if (space != Space::Private) {
    condition = condition & canRetry(pass.interface, pass.shader.stage, simplified(update));
  }
  return storage.withPointer(location, widthOf(type) / 8, true, condition, update.data.like(0),
                             updateAt);
}

} // namespace gcnspv::lower
