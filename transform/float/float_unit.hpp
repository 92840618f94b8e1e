#pragma once

#include "transform/float/float_details.hpp"
#include "transform/float/passes.hpp"
#include "transform/float/software_unit.hpp"

namespace gcnspv::floats {

/// Arithmetic on f32 and f64 as one MODE asks for it. Each operation takes the cheapest way that
/// the target allows: the device's own, that with denormals flushed around it, or SoftwareUnit's.
class FloatUnit {
public:
  /// `flushed` marks selects that give no denormal, so that a value is flushed only once.
  FloatUnit(const FloatTarget& target, const gcn::FloatMode& mode, Table<ir::Id, u8>& flushed)
      : target(target), mode(mode), flushed_(flushed) {}

  const FloatTarget& target;
  const gcn::FloatMode& mode;

  SoftwareUnit software() const { return SoftwareUnit(mode); }
  bool isExact() const { return target.exact; }
  /// Whether MODE may keep denormals that the device would lose.
  bool emulatesDenormals(ir::Id type) const {
    return isExact() && onDevice(type) != gcn::Denormals::Kept && !mode.flushes(type);
  }
  /// Whether results of this type must come from software.
  bool emulates(ir::Id type) const {
    return !mode.roundsToNearest(type) || emulatesDenormals(type);
  }
  /// Whether the device's operations need no help with sources that are not constants.
  bool isNative(ir::Id type) const {
    return !emulates(type) &&
           (!isExact() || (onDevice(type) == gcn::Denormals::Flushed && mode.flushes(type)));
  }
  /// Whether the device has one of the flags of its profile that hold for f32 alone.
  bool offers(bool FloatProfile::*flag, ir::Value x) const {
    return x.type() == ir::type::F32 && target.device.*flag;
  }
  /// A constant must not be a signalling NaN either, which the device would make quiet.
  bool isNeverDenormal(ir::Value x, unsigned depth = 3) const;

  /// With a denormal flushed if MODE says so.
  ir::Value flushed(ir::Value x, gcn::FloatSide side) const;
  /// For code that looks at a source's bits, which the device's own flushing does not reach.
  ir::Value admitted(ir::Value x) const { return flushed(x, gcn::FloatSide::Source); }
  /// Likewise, of a result that was put together from bits.
  ir::Value flushedOutput(ir::Value x) const { return flushed(x, gcn::FloatSide::Result); }
  /// A source for the device's operations, and a result of one: flushed unless the device does it.
  ir::Value source(ir::Value x) const { return flushesByHand(x) ? admitted(x) : x; }
  ir::Value result(ir::Value x) const { return flushesByHand(x) ? flushedOutput(x) : x; }
  /// The same sign, and zero only if `x` is, even to a device that flushes.
  ir::Value withoutVanishing(ir::Value x) const;

  // These take what `source` gives.
  ir::Value add(ir::Value a, ir::Value b) const;
  ir::Value subtract(ir::Value a, ir::Value b) const;
  ir::Value multiply(ir::Value a, ir::Value b) const;
  /// a * b + c, times 2 to `power` if that exists, rounded once.
  ir::Value fusedMultiplyAdd(ir::Value a, ir::Value b, ir::Value c, ir::Value power = {}) const;
  /// An f64 as an f32.
  ir::Value narrowed(ir::Value x) const;
  /// As C's ldexp.
  ir::Value scale(ir::Value x, ir::Value power) const;
  ir::Value compare(ir::Value a, u32 outcomes, ir::Value b) const;

  /// GuestMin or GuestMax, whose sources are never flushed, of which `seen` must be right.
  ir::Value extreme(ir::Op op, ir::Value a, ir::Value b, Details seen) const;
  /// Likewise, to the range from 0 to 1. A NaN becomes 0.
  ir::Value saturated(ir::Value x, Details seen) const;

private:
  gcn::Denormals onDevice(ir::Id type) const {
    return type == ir::type::F64 ? target.f64 : target.f32;
  }
  bool flushesByHand(ir::Value x) const;
  ir::Value markedFlushed(ir::Value x) const;
  ir::Value roundedResult(ir::Value x, auto computeTwice) const;

  Table<ir::Id, u8>& flushed_;
};

} // namespace gcnspv::floats
