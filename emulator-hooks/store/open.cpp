#include "emulator-hooks/store/open.hpp"

#include "emulator-hooks/store/hold_alone.hpp"
#include "emulator-hooks/store/nap.hpp"

#include <algorithm>
#include <chrono>

namespace gcnspv::store {
namespace {

namespace fs = std::filesystem;

/// The file itself comes last: whoever finds it missing makes a new one, and deletes a stale log.
constexpr std::array fileSuffixes = {"-wal", "-shm", "-journal", ""};

void requireFile(const Path& path, Purpose purpose) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::exists(status)) {
    if (!fs::is_regular_file(status)) {
      fail(ErrorCode::BadInput, "it is not a file");
    }
    return;
  }
  if (purpose != Purpose::Write) {
    fail(ErrorCode::BadInput, "cannot open it: {}", error.message());
  }
  fs::create_directories(path.parent_path(), error);
  if (error) {
    fail(ErrorCode::BadInput, "cannot make its folder: {}", error.message());
  }
}

/// SQLite takes a file of one byte as empty, and deletes the log of an empty file.
void requireUncut(const Database& database) {
  const bool hasLog = database.logSize() > 0;
  const u64 size = sizeOnDisk(database.path());
  if (size == 1 || (size == 0 && hasLog)) {
    failAsDamaged("it is cut short");
  }
}

void requireUnmoved(const Database& database) {
  if (database.hasMoved()) {
    throw FileFailure(FileFailure::Cause::Lock, "another program keeps moving it");
  }
}

void load(Database& database, Purpose purpose) {
  // SQLite finds journals by name, and would play the new file's into one that was just set aside.
  database.pin();
  requireUnmoved(database);
  if (purpose != Purpose::Write) {
    database.execute("PRAGMA query_only = ON");
  }
  if (purpose == Purpose::Salvage) {
    // With this, SQLite does not hold the file to the length in its header.
    database.execute("PRAGMA writable_schema = ON");
  }
  const bool writes = purpose == Purpose::Write && !database.isReadOnly();
  if (!holdsCache(database)) {
    if (!writes) {
      fail(ErrorCode::BadInput, "it is empty");
    }
    createCache(database);
  }
  if (writes) {
    database.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                     "PRAGMA wal_autocheckpoint = 0; PRAGMA secure_delete = OFF");
    // Until a connection has read the log, it does not keep others from taking the whole file.
    database.pragma("user_version");
    database.emptyLogOnClose(true);
  }
}

void openOnce(Connection& connection, const Path& path, Purpose purpose) {
  using enum Database::Mode;
  const auto connect = [&](Database::Mode mode) {
    connection.reset();
    connection = std::make_unique<Database>(path, mode);
  };
  // A reader asks for write access only so that it can clear away the empty log that it makes.
  const bool isUnfinished = sizeOnDisk(withSuffix(path, "-journal")) > 0;
  const bool isNew = !fs::exists(path);
  connect(purpose == Purpose::Write ? Create : isUnfinished ? ReadOnly : Existing);
  if (connection->isReadOnly() && !isUnfinished && connection->logSize() == 0) {
    // A log made now would be read-only too, and would stay so.
    connect(Frozen);
  }
  if (!isNew) {
    requireUncut(*connection);
  }
  try {
    load(*connection, purpose);
  } catch (const FileFailure& failure) {
    if (failure.cause != FileFailure::Cause::Disk || connection->hasMoved() ||
        sizeOnDisk(path) == 0) {
      throw;
    }
    // There is no room for the log's index, or no right to make it.
    connect(Frozen);
    load(*connection, purpose);
  }
}

Path freshName(const Path& path) {
  for (u32 number = 1;; ++number) {
    Path name = withSuffix(path, fmt::format(".damaged-{}", number));
    const auto isTaken = [&](const char* suffix) { return fs::exists(withSuffix(name, suffix)); };
    if (std::ranges::none_of(fileSuffixes, isTaken)) {
      return name;
    }
  }
}

} // namespace

void retryWhileLocked(const std::function<void()>& work) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  while (true) {
    try {
      work();
      return;
    } catch (const FileFailure& failure) {
      if (failure.cause != FileFailure::Cause::Lock ||
          std::chrono::steady_clock::now() > deadline) {
        throw;
      }
    }
    nap();
  }
}

void openCache(Connection& connection, const Path& path, Purpose purpose) {
  connection.reset();
  requireFile(path, purpose);
  retryWhileLocked([&] {
    try {
      openOnce(connection, path, purpose);
    } catch (const Failure&) {
      if (connection) {
        requireUnmoved(*connection);
      }
      throw;
    }
    requireUnmoved(*connection);
  });
}

std::optional<Path> setAside(Connection connection) {
  connection->emptyLogOnClose(false);
  if (connection->isReadOnly()) {
    fail(ErrorCode::BadInput, "it is read-only");
  }
  const Path path = connection->path();
  const std::shared_ptr<void> hold = holdAlone(std::move(connection));
  if (!hold) {
    return std::nullopt;
  }
  Path name = freshName(path);
  for (const char* suffix : fileSuffixes) {
    std::error_code error;
    fs::rename(withSuffix(path, suffix), withSuffix(name, suffix), error);
    // With mingw-w64, the error does not tell a missing file from any other trouble.
    if (error && fs::exists(withSuffix(path, suffix))) {
      fail(ErrorCode::BadInput, "{}", error.message());
    }
  }
  return name;
}

} // namespace gcnspv::store
