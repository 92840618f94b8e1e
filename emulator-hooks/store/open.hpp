#pragma once

#include "emulator-hooks/store/sqlite.hpp"

namespace gcnspv::store {

using Connection = std::unique_ptr<Database>;

enum class Purpose : u8 {
  Write,   ///< Makes the file and its folders. Where it cannot write, the result is read-only.
  Read,    ///< Changes nothing.
  Salvage, ///< The same, and takes a file that is cut short.
};

/// Why a connection for writing is read-only.
inline constexpr std::string_view cannotWrite =
    "it or its folder is read-only, or the disk is full";

/// For locks that SQLite does not wait for, since two waiters would block each other.
void retryWhileLocked(const std::function<void()>& work);

/// Opens a cache of this version without reading its records, or throws. After damage the
/// connection is left open, for setAside.
void openCache(Connection& connection, const Path& path, Purpose purpose);

/// Renames a damaged file and its log, and closes it. Returns the new name, or nothing if another
/// connection has done it.
std::optional<Path> setAside(Connection connection);

inline constexpr u32 formatVersion = 1;

/// True for a cache of this version, false for a database with nothing in it. Throws for all else.
bool holdsCache(Database& database);

/// Makes a cache of an empty database, unless another process just has.
void createCache(Database& database);

} // namespace gcnspv::store
