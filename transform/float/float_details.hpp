#pragma once

#include "ir/module.hpp"

namespace gcnspv::floats {

/// What an exact stage must get right of one result, beyond its value as a normal number.
struct Details {
  bool zeroSign = false;  ///< Something can tell -0 from +0.
  bool denormals = false; ///< Something can tell a denormal from zero.
  /// A driver may know the sign of the sources, and so settle the operation as if -0 were +0.
  bool hasDoubtfulZero = false;
  /// A source may be a denormal whose bits were changed. A driver may take that for its own neg or
  /// abs, which flush.
  bool hasEditedSource = false;
  /// A driver may find the result constant by a source's sign, and then fold what uses it.
  bool isSettled = false;
};

/// Finds the Details of each f32, while the operations are still the guest's. Most results go to
/// arithmetic that flushes its sources, and many only to a comparison.
class FloatDetails {
public:
  /// For a stage in which no detail counts.
  FloatDetails() = default;
  FloatDetails(ir::Module& module, ir::Function& function);

  Details of(ir::Id result) const;

private:
  void findOrigins(ir::Module& module, ir::Function& function);
  void findUses(ir::Module& module, ir::Function& function);

  Table<ir::Id, u8> seen_;
  Table<ir::Id, u8> signs_;
  Table<ir::Id, u8> origins_;
};

} // namespace gcnspv::floats
