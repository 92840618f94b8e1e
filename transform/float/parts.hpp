#pragma once

#include "transform/float/float_unit.hpp"

// The parts of lowerFloats. Their floats are what FloatUnit::source gives.

namespace gcnspv::floats {

/// Whether its sign is plainly clear, unless it is a NaN.
bool isNeverNegative(ir::Value x, unsigned depth = 4);
/// What GuestFract makes of `rest`, which may have been rounded up to one.
ir::Value keptBelowOne(ir::Value rest);

// conversions.cpp
ir::Value saturatedInteger(const FloatUnit& unit, ir::Value x, bool isSigned);
ir::Value floatOfInteger(const FloatUnit& unit, ir::Id type, ir::Value word, bool isSigned);
/// To an f32 or an f64.
ir::Value converted(const FloatUnit& unit, ir::Id type, ir::Value x);

// derivatives.cpp
/// The device's derivative, if that is what this FSub takes between two pixels of a quad.
/// Otherwise the FSub.
ir::Value asDerivative(ir::Value difference);

// functions.cpp
ir::Value approximated(const FloatUnit& unit, ir::Op function, ir::Value x, Details seen);
/// 53 bits of 2/pi, from where they begin to matter for reducing `x`.
ir::Value segmentOfTwoOverPi(ir::Value x, ir::Value segment);

// division_steps.cpp. A numerator or a denominator must have been admitted.
ir::Value scalesQuotient(ir::Value denominator, ir::Value numerator);
ir::Value scaledForDivision(const FloatUnit& unit, ir::Value x, ir::Value denominator,
                            ir::Value numerator);
ir::Value lastDivisionStep(const FloatUnit& unit, ir::Value a, ir::Value b, ir::Value quotient,
                           ir::Value isScaled);
ir::Value fixedUpQuotient(const FloatUnit& unit, ir::Value quotient, ir::Value denominator,
                          ir::Value numerator);

} // namespace gcnspv::floats
