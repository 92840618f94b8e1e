#include "transform/lower/image/cube_idiom.hpp"

#include <bit>

namespace gcnspv::lower {
namespace {

using namespace ir;

bool isNumber(Value x, float number) {
  return x.constant() == std::bit_cast<u32>(number);
}

/// The other operand of a sum or a product with `number`, or no value.
Value withoutConstant(Value x, Op op, float number) {
  for (u32 side = 0; x.exists() && x.op() == op && side < 2; ++side) {
    if (isNumber(x.operand(side), number)) {
      return x.operand(1 - side);
    }
  }
  return {};
}

/// Of `coordinate` / |`twiceMajor`| + 1.5 - 1. Neither exists if it is something else.
struct Projection {
  Value coordinate;
  Value twiceMajor;
};

Projection projectionOf(Value x) {
  const bool isShifted = x.op() == Op::FSub && isNumber(x.operand(1), 1);
  const Value product = withoutConstant(isShifted ? x.operand(0) : Value(), Op::FAdd, 1.5);
  for (u32 side = 0; product.exists() && product.op() == Op::FMul && side < 2; ++side) {
    const Value scale = product.operand(side);
    if (scale.op() == Op::FDiv && isNumber(scale.operand(0), 1) &&
        scale.operand(1).op() == Op::GlslFAbs) {
      return {product.operand(1 - side), scale.operand(1).operand(0)};
    }
  }
  return {};
}

/// Tells the values that the lifter's Cube makes of one direction.
class CubeMatch {
public:
  /// `major` must be a select that has another as its second choice.
  explicit CubeMatch(Value major)
      : zIsMajor_(major.operand(0)), yBeatsX_(major.operand(2).operand(0)),
        x_(major.operand(2).operand(2)), y_(major.operand(2).operand(1)), z_(major.operand(1)) {}

  Axes direction() const { return {x_, y_, z_}; }

  bool picksLongestAxis() const {
    return zIsMajor_.op() == Op::LogicalAnd && reaches(zIsMajor_.operand(0), z_, x_) &&
           reaches(zIsMajor_.operand(1), z_, y_) && reaches(yBeatsX_, y_, x_);
  }
  bool isFace(Value value) const {
    const Axes choices = byMajorAxis(value);
    const Axes axes = direction();
    for (u32 axis = 0; axis < axes.size(); ++axis) {
      const auto first = static_cast<float>(2 * axis);
      if (!isBySign(choices[axis], axes[axis]) || !isNumber(choices[axis].operand(1), first + 1) ||
          !isNumber(choices[axis].operand(2), first)) {
        return false;
      }
    }
    return true;
  }
  bool isS(Value value) const {
    const auto [alongX, alongY, alongZ] = byMajorAxis(value);
    return isMirrored(alongX, x_) && areOpposite(alongX.operand(2), z_) && alongY.is(x_) &&
           isMirrored(alongZ, z_) && alongZ.operand(2).is(x_);
  }
  bool isT(Value value) const {
    const auto [alongX, alongY, alongZ] = byMajorAxis(value);
    return isMirrored(alongY, y_) && alongY.operand(2).is(z_) && areOpposite(alongX, y_) &&
           areOpposite(alongZ, y_);
  }

private:
  static bool areOpposite(Value a, Value b) {
    return (a.op() == Op::FNegate && a.operand(0).is(b)) ||
           (b.op() == Op::FNegate && b.operand(0).is(a));
  }
  static bool reaches(Value test, Value a, Value b) {
    const auto isLengthOf = [](Value length, Value axis) {
      return length.op() == Op::GlslFAbs && length.operand(0).is(axis);
    };
    return test.op() == Op::FOrdGreaterThanEqual && isLengthOf(test.operand(0), a) &&
           isLengthOf(test.operand(1), b);
  }
  /// Whether it takes its first choice where `axis` is negative.
  static bool isBySign(Value value, Value axis) {
    if (!value.exists() || value.op() != Op::Select) {
      return false;
    }
    const Value test = value.operand(0);
    return test.op() == Op::FOrdLessThan && test.operand(0).is(axis) &&
           isNumber(test.operand(1), 0);
  }
  static bool isMirrored(Value value, Value axis) {
    return isBySign(value, axis) && areOpposite(value.operand(1), value.operand(2));
  }
  Axes byMajorAxis(Value value) const {
    if (value.op() != Op::Select || !value.operand(0).is(zIsMajor_)) {
      return {};
    }
    const Value rest = value.operand(2);
    return rest.op() == Op::Select && rest.operand(0).is(yBeatsX_)
               ? Axes{rest.operand(2), rest.operand(1), value.operand(1)}
               : Axes{};
  }

  Value zIsMajor_, yBeatsX_;
  Value x_, y_, z_;
};

} // namespace

Axes directionBehind(Value s, Value t, Value slice) {
  const Projection across = projectionOf(s);
  const Projection down = projectionOf(t);
  const Value major = withoutConstant(across.twiceMajor, Op::FMul, 2);
  if (!major.exists() || !down.twiceMajor.is(across.twiceMajor) || major.op() != Op::Select ||
      major.operand(2).op() != Op::Select) {
    return {};
  }
  const CubeMatch cube(major);
  return cube.picksLongestAxis() && cube.isFace(slice) && cube.isS(across.coordinate) &&
                 cube.isT(down.coordinate)
             ? cube.direction()
             : Axes{};
}

} // namespace gcnspv::lower
