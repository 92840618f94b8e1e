#pragma once

#include "emulator-hooks/store/record.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace gcnspv::store {

inline constexpr u64 defaultSizeLimit = u64{2} << 30;

/// False in a build without SQLite, whose Store keeps nothing.
bool hasCacheFile();

struct StoreOptions {
  std::string path; ///< UTF-8. Missing folders are made.
  u64 sizeLimit = defaultSizeLimit;
  /// Who is using the file now. At the size limit, what others own goes first.
  std::vector<Hash> owners;
  /// Is told, on any thread, of what went wrong and what was done about it, each thing once.
  /// It must not call the Store.
  std::function<void(const std::string&)> notice;
  /// Bytes that may wait for the disk. Past that, records are dropped: flush to be sure of them.
  u64 queueLimit = u64{256} << 20;
};

/// A cache file. Trouble with the file or the disk is never an error: it costs only the caching.
/// Any number of threads may use a Store, and any number of processes its file.
class Store {
public:
  explicit Store(StoreOptions options);
  /// Flushes.
  ~Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  /// Returns at once; another thread writes. It replaces a record of the same kind and id.
  void put(Kind kind, Record record);
  /// Waits for what was put so far. False if any of it since the last flush was not committed.
  bool flush();

  // These see what is committed, and pass over a damaged record.
  std::optional<Record> find(Kind kind, const Hash& id);
  std::vector<Record> findGroup(Kind kind, const Hash& group);
  /// Oldest first.
  std::vector<Hash> ids(Kind kind);

private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

} // namespace gcnspv::store
