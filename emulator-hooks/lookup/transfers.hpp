#pragma once

#include "transform/reflection.hpp"

#include <gcnspv/gcnspv.h>

namespace gcnspv::lookup {

/// What `gcnspv_shader::transfer` points to.
struct TransferView : gcnspv_transfer_shape {
  explicit TransferView(const Transfer& transfer);

  Transfer transfer;
};

/// What a dispatch comes to with the V#s and values that were looked up. Empty unless it is
/// certain that it does just that.
std::optional<gcnspv_transfer> transferOf(const gcnspv_bound_stage& stage,
                                          std::span<const u32, 3> workgroups);

} // namespace gcnspv::lookup
