#pragma once

namespace gcnspv::store {

/// Sleeps for about a millisecond, between two tries for a lock.
void nap();

} // namespace gcnspv::store
