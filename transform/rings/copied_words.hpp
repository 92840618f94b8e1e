#pragma once

#include "transform/rings/slots.hpp"

#include <map>

namespace gcnspv::rings {

using RingPlace = std::pair<gcn::Ring, i64>; ///< A word of a ring.

/// What a hull shader stores is the last value of another word that it wrote.
struct Copy {
  RingPlace source;
  u32 thread; ///< One that stores it.
  u32 stride; ///< To the next thread's word, or zero.
};

/// Hull shaders often work in LDS, and copy their results off chip as they end. These are the words
/// that get nothing but such a copy, and that the shader does not read. Where it skips the store
/// they are undefined, so the domain shader may as well read the source.
std::map<RingPlace, Copy> findCopiedWords(const ir::Module& module, const ir::Function& hull,
                                          std::span<const RingAccess> accesses);

/// Adds a slot for the word that has the place of its source's.
void addSharedSlot(Vec<Slot>& slots, RingPlace word, const Copy& copy);

} // namespace gcnspv::rings
