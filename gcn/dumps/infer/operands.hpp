#pragma once

#include "gcn/lift/discover.hpp"
#include "ir/analysis/affine.hpp"

// What code does with its registers, as far as that can be told before it can be lifted.

namespace gcnspv::gcn {

/// `count` operand codes from `first` on. Not all are registers.
struct OperandRange {
  Operand first;
  u32 count = 0;
};

/// The four of `src`, and then `dst` where that is read. Images are taken to be 2D.
std::array<OperandRange, 5> readsOf(const Instruction& in);
std::array<OperandRange, 2> writesOf(const Instruction& in);

/// How many registers an image instruction's address has with such a texture, and which of them is
/// the first coordinate.
u32 imageAddressDwords(const Instruction& in, TextureType type);
u32 firstImageCoordinate(const Instruction& in, TextureType type);

/// The registers that a program may read before it writes them, and what for. SGPRs are bits of a
/// word, as no launch fills more than 21.
struct LaunchReads {
  u32 sgprs = 0;
  /// Read before any write at all, and not just on a path that may never be taken.
  u32 sureSgprs = 0;
  u32 descriptors = 0; ///< Read as a descriptor or an address.
  u32 movedToM0 = 0;
  u32 loadOffsets = 0;  ///< The scalar offset of a buffer load that has no index.
  u32 storeOffsets = 0; ///< The same for a store.

  std::bitset<256> vgprs;
  // Of the first 32:
  u32 sureVgprs = 0;
  u32 barycentrics = 0;
  u32 comparedWithZero = 0;
  u32 comparedAsIntegers = 0; ///< Those of the last.
  u32 otherwiseRead = 0;      ///< Other than in such a comparison.
};

LaunchReads findLaunchReads(const Program& program);

/// Follows moves, sums, shifts and products through code that every thread runs, before there is
/// enough to lift it with. The forms are in what registers held at launch: v0 to v2 are the
/// thread's ids, and the value of any other term is an Operand::code.
class RegisterForms {
public:
  using Form = std::optional<ir::AffineForm>;

  /// Returns the form of the result, if it has one.
  Form execute(const Instruction& in);

  Form of(const Instruction& in, u32 source) const;

private:
  Form resultOf(const Instruction& in) const;

  std::map<u32, Form> written_; ///< By Operand::code.
};

} // namespace gcnspv::gcn
