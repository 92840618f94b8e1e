#include "emulator-hooks/store/sqlite.hpp"

#include "emulator-hooks/store/nap.hpp"

#include <sqlite3.h>

#include <chrono>

namespace gcnspv::store {
namespace {

constexpr int lockWaitMilliseconds = 5000;
constexpr int openerWaitMilliseconds = 500;
constexpr int readerWaitMilliseconds = 50;

void require(int status) {
  using enum FileFailure::Cause;
  switch (status) {
  case SQLITE_OK:
    return;
  case SQLITE_NOTADB:
  case SQLITE_CORRUPT:
  // The statements are fixed, and cannot fail in these ways on a sound file.
  case SQLITE_ERROR:
  case SQLITE_CONSTRAINT:
    failAsDamaged(sqlite3_errstr(status));
  case SQLITE_BUSY:
  case SQLITE_PROTOCOL:
    throw FileFailure(Lock, "another program keeps it locked");
  default:
    throw FileFailure(Disk, sqlite3_errstr(status));
  }
}

/// SQLite's own handler backs off so far that it misses the gaps between another's transactions.
template <int Milliseconds>
int pollLock(void*, int tries) {
  using namespace std::chrono;
  // A sleep may last far longer than asked. A thread waits for one lock at a time.
  thread_local steady_clock::time_point deadline;
  if (tries == 0) {
    deadline = steady_clock::now() + milliseconds(Milliseconds);
  }
  nap();
  return steady_clock::now() < deadline;
}

int lockFile(sqlite3* handle, int level) {
  sqlite3_file* file = nullptr;
  require(
      sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file)));
  return file->pMethods->xLock(file, level);
}

std::string uriOf(const Path& path) {
  const std::u8string name = path.generic_u8string();
  std::string uri = name.starts_with(u8'/') ? "file://" : "file:///";
  for (const char8_t letter : name) {
    uri += letter == u8'/' ? "/" : fmt::format("%{:02x}", unsigned{letter});
  }
  return uri;
}

} // namespace

Path resolvePath(const std::string& utf8) {
  if (utf8.empty()) {
    fail(ErrorCode::BadInput, "the name is empty");
  }
  std::u8string name(utf8.begin(), utf8.end());
#ifdef _WIN32
  // Windows hands out paths as \\?\C:\name, which a URI cannot spell.
  if (name.starts_with(u8R"(\\?\)") && name.find(u8':') == 5) {
    name.erase(0, 4);
  }
#endif
  std::error_code error;
  const Path absolute = std::filesystem::absolute(name, error);
  Path resolved = error ? Path() : std::filesystem::weakly_canonical(absolute, error);
  if (error) {
    fail(ErrorCode::BadInput, "{}", error.message());
  }
  return resolved;
}

std::string toUtf8(const Path& path) {
  const std::u8string name = path.u8string();
  return {name.begin(), name.end()};
}

Path withSuffix(Path path, std::string_view suffix) {
  path += suffix;
  return path;
}

u64 sizeOnDisk(const Path& path) {
  std::error_code missing;
  const u64 size = std::filesystem::file_size(path, missing);
  return missing ? 0 : size;
}

void failAsDamaged(std::string_view symptom) {
  throw FileFailure(FileFailure::Cause::Damage, fmt::format("it is damaged ({})", symptom));
}

std::optional<std::string> damageIn(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const FileFailure& failure) {
    if (failure.cause != FileFailure::Cause::Damage) {
      throw;
    }
    return failure.error.message;
  }
}

Query::~Query() {
  sqlite3_reset(statement_);
}

Query& Query::bind(i64 value) {
  require(sqlite3_bind_int64(statement_, ++bound_, value));
  return *this;
}

Query& Query::bind(std::span<const std::byte> bytes) {
  ++bound_;
  require(bytes.empty()
              ? sqlite3_bind_zeroblob(statement_, bound_, 0)
              : sqlite3_bind_blob64(statement_, bound_, bytes.data(), bytes.size(), SQLITE_STATIC));
  return *this;
}

bool Query::step() {
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) {
    require(status);
  }
  return status == SQLITE_ROW;
}

i64 Query::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::span<const std::byte> Query::bytes(int column) const {
  const auto* first = static_cast<const std::byte*>(sqlite3_column_blob(statement_, column));
  return {first, first ? static_cast<size_t>(sqlite3_column_bytes(statement_, column)) : 0};
}

std::string Query::text(int column) const {
  const std::span letters = bytes(column);
  return {reinterpret_cast<const char*>(letters.data()), letters.size()};
}

void Database::Release::operator()(sqlite3* handle) const {
  sqlite3_close(handle);
}

void Database::Release::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

Database::Database(Path path, Mode mode) : path_(std::move(path)), isFrozen_(mode == Mode::Frozen) {
  const std::string uri = uriOf(path_) + (isFrozen_ ? "?immutable=1" : "");
  const int access = mode == Mode::Create     ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE
                     : mode == Mode::Existing ? SQLITE_OPEN_READWRITE
                                              : SQLITE_OPEN_READONLY;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(uri.c_str(), &handle,
                                     access | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  if (status != SQLITE_OK) {
    const int reason = sqlite3_system_errno(handle);
    throw FileFailure(FileFailure::Cause::Disk,
                      mode == Mode::Create && reason == ENOENT
                          ? "its folder is read-only"
                          : "cannot open it: " + std::system_category().message(reason));
  }
  sqlite3_busy_handler(handle, pollLock<lockWaitMilliseconds>, nullptr);
  // A cache may come from a stranger.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  execute("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON");
}

// NOLINTNEXTLINE(bugprone-exception-escape): a Result throws only if it is read unchecked
Database::~Database() {
  // Merely reading makes an empty log, which an ordinary close clears away.
  const bool keepsLog = !emptiesLogOnClose_ && guarded([&] { return logSize(); }).value_or(1) > 0;
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, int{keepsLog}, nullptr);
}

Query Database::query(const std::string& sql) {
  auto& kept = statements_[sql];
  if (!kept) {
    sqlite3_stmt* statement = nullptr;
    require(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr));
    kept.reset(statement);
  }
  return Query(kept.get());
}

void Database::execute(const std::string& statements) {
  require(sqlite3_exec(handle_.get(), statements.c_str(), nullptr, nullptr, nullptr));
}

i64 Database::pragma(std::string_view name) {
  Query row = query(fmt::format("PRAGMA {}", name));
  return row.step() ? row.integer(0) : 0;
}

void Database::transact(const std::string& begin, const std::function<void()>& work) {
  execute(begin);
  try {
    work();
    execute("COMMIT");
  } catch (...) {
    // This fails harmlessly where the error has ended the transaction.
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::write(const std::function<void()>& work) {
  transact("BEGIN IMMEDIATE", work);
}

void Database::read(const std::function<void()>& work) {
  transact("BEGIN", work);
}

u64 Database::logSize() const {
  return sizeOnDisk(withSuffix(path_, "-wal"));
}

bool Database::isReadOnly() const {
  return sqlite3_db_readonly(handle_.get(), "main") == 1;
}

bool Database::hasMoved() const {
  int moved = 0; // Windows does not answer, and does not move an open file.
  sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

void Database::emptyLog() {
  sqlite3_busy_handler(handle_.get(), pollLock<readerWaitMilliseconds>, nullptr);
  // If this fails, the records are still safe in the log.
  sqlite3_wal_checkpoint_v2(handle_.get(), "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_handler(handle_.get(), pollLock<lockWaitMilliseconds>, nullptr);
}

void Database::pin() {
  if (!isFrozen_) {
    require(lockFile(handle_.get(), SQLITE_LOCK_SHARED));
  }
}

void Database::claim() {
  pin();
  require(lockFile(handle_.get(), SQLITE_LOCK_RESERVED));
  // A refused try keeps newcomers out. Those who are opening the file soon let go. Those who have
  // it open never do, but they no longer look for anything by name.
  for (int tries = 0; lockFile(handle_.get(), SQLITE_LOCK_EXCLUSIVE) == SQLITE_BUSY; ++tries) {
    if (!pollLock<openerWaitMilliseconds>(nullptr, tries)) {
      break;
    }
  }
}

} // namespace gcnspv::store
