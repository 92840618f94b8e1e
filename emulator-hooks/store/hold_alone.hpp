#pragma once

#include "emulator-hooks/store/open.hpp"

namespace gcnspv::store {

/// Readies a connection's file for renaming: while the result lives, nobody else can hold the file
/// or start to use it. Null if its path has come to name another file, or none.
std::shared_ptr<void> holdAlone(Connection connection);

} // namespace gcnspv::store
