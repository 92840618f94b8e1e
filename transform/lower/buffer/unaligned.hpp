#pragma once

#include "transform/lower/buffer/buffer_address.hpp"

// Accesses that may start at any byte, as SH_MEM_CONFIG can allow.

namespace gcnspv::lower {

/// A word whose low `count` bits are those from bit `first` at `location` on, which may run into
/// the next word.
ir::Value loadStraddling(Storage& storage, const Location& location, ir::Value first,
                         ir::Value count, bool isVolatile);
/// The reverse. The caller has made sure that it is in range.
void storeStraddling(Storage& storage, const Location& location, ir::Value first, ir::Value count,
                     ir::Value value);

/// A short, or words. For a store, the caller has made sure that the first byte is in range.
ir::Value loadUnaligned(Storage& storage, const gcn::MemoryOperation& operation,
                        const BufferAddress& address);
void storeUnaligned(Storage& storage, const gcn::MemoryOperation& operation,
                    const BufferAddress& address);

} // namespace gcnspv::lower
