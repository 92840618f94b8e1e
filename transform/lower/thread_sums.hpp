#pragma once

#include "transform/lower/context.hpp"
#include "transform/wave/address_patterns.hpp"

namespace gcnspv::lower {

/// The folded model divides a thread's index to get its ids, and most shaders begin by putting them
/// together again. Those sums are made from the index, which spares the divisions.
class ThreadSums {
public:
  explicit ThreadSums(Context& context);

  bool any() const { return !sums_.empty(); }
  /// The current lane's value, or none if the instruction is no such sum.
  ir::Value lower(ir::Id instruction) const;

private:
  using Sum = std::pair<ir::Id, AddressPattern>;

  Context& context_;
  Vec<Sum> sums_;
};

} // namespace gcnspv::lower
