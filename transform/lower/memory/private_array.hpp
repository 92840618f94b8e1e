#pragma once

#include "transform/lower/memory/storage.hpp"

namespace gcnspv::lower {

/// An array of words for each of an invocation's lanes.
class PrivateArray {
public:
  PrivateArray(Context& context, u32 words) : context_(context) {
    const ir::Id type = context.interface.arrayOf(ir::type::U32, words);
    for (u32 copy = 0; copy < context.layout.copies; ++copy) {
      variables_.push_back(context.interface.variable(SpvStorageClassPrivate, type));
    }
  }

  /// The current lane's.
  Region region() const { return {.space = Space::Private, .variable = variables_[context_.copy]}; }

private:
  Context& context_;
  Vec<ir::Id> variables_;
};

} // namespace gcnspv::lower
