#pragma once

#include "ir/builder.hpp"
#include "ir/error.hpp"

// Failures that name the guest instruction for which a builder is building.

namespace gcnspv::ir {

[[noreturn]] inline void unsupported(const Builder& builder, std::string_view why) {
  failAt(builder.module.guestAddress(builder.origin), ErrorCode::Unsupported, "{}", why);
}

inline void needFeature(const Builder& builder, bool isPresent, std::string_view name) {
  if (!isPresent) {
    failAt(builder.module.guestAddress(builder.origin), ErrorCode::MissingFeature,
           "the device lacks {}", name);
  }
}

} // namespace gcnspv::ir
