#include "emulator-hooks/store/maintenance.hpp"

#include "emulator-hooks/store/open.hpp"
#include "emulator-hooks/store/rows.hpp"
#include "emulator-hooks/store/store.hpp"

#include <algorithm>

namespace gcnspv::store {
namespace {

Connection openPath(const std::string& path, Purpose purpose) {
  Connection connection;
  openCache(connection, resolvePath(path), purpose);
  return connection;
}

/// Puts the file's name before what `work` throws.
template <typename Work>
auto naming(const std::string& path, Work&& work) {
  auto result = guarded(work);
  if (!result) {
    result.error().message = fmt::format("{}: {}", path, result.error().message);
  }
  return orThrow(std::move(result));
}

void noteDamage(Health& health, const std::function<void()>& work) {
  const std::optional<std::string> symptom = damageIn(work);
  if (symptom && health.fileDamage.empty()) {
    health.fileDamage = *symptom;
  }
}

void survey(Database& database, Kind kind, Health& health,
            const std::function<void(Record&&)>& visit) {
  noteDamage(health, [&] {
    health.damagedRecords += readRows(database, {kind}, [&](Record&& record) {
      ++health.soundRecords;
      visit(std::move(record));
    });
  });
}

void checkStructure(Database& database) {
  Query row = database.query("PRAGMA integrity_check(1)");
  if (const std::string verdict = row.step() ? row.text(0) : ""; verdict != "ok") {
    // A line that names the database may come first.
    failAsDamaged(verdict.substr(verdict.rfind('\n') + 1));
  }
}

/// Returns how many the target lacked.
u64 addMissing(Database& target, Kind kind, std::span<const Record> records) {
  u64 added = 0;
  target.write([&] {
    for (const Record& record : records) {
      bool isThere = false;
      readRows(target, {kind, Selection::By::Id, record.id}, [&](Record&&) { isThere = true; });
      if (!isThere) {
        writeRow(target, kind, record);
        ++added;
      }
    }
  });
  if (target.logSize() > batchSize(defaultSizeLimit)) {
    target.emptyLog();
  }
  return added;
}

MergedSource mergeSource(Database& source, Database& target, const std::string& targetName) {
  MergedSource merged;
  for (const Kind kind : allKinds) {
    if (kind == Kind::Driver) {
      continue; // Drivers trust this data, and it is of no use on another machine.
    }
    std::vector<Record> batch;
    u64 bytes = 0;
    const auto commit = [&] {
      merged.added +=
          naming("writing " + targetName, [&] { return addMissing(target, kind, batch); });
      batch.clear();
      bytes = 0;
    };
    survey(source, kind, merged.health, [&](Record&& record) {
      bytes += sizeof(Record) + record.data.size() * sizeof(u32);
      batch.push_back(std::move(record));
      if (bytes > batchSize(defaultSizeLimit)) {
        commit();
      }
    });
    commit();
  }
  return merged;
}

} // namespace

Result<CacheInfo> describeCache(const std::string& path) {
  return guarded([&] {
    const Connection cache = openPath(path, Purpose::Read);
    CacheInfo info{formatVersion, sizeOnDisk(cache->path()) + cache->logSize()};
    for (const Kind kind : allKinds) {
      Query row = cache->query(fmt::format("SELECT count(*), sum(length(data)), "
                                           "count(DISTINCT nullif(owner, zeroblob(16))) FROM {}",
                                           tableName(kind)));
      row.step();
      const auto number = [&](int column) { return static_cast<u64>(row.integer(column)); };
      info.tables.push_back({kind, number(0), number(1), number(2)});
    }
    return info;
  });
}

Result<Health> verifyCache(const std::string& path) {
  return guarded([&] {
    const Connection cache = openPath(path, Purpose::Read);
    Health health;
    noteDamage(health, [&] { checkStructure(*cache); });
    for (const Kind kind : allKinds) {
      survey(*cache, kind, health, [](Record&&) {});
    }
    return health;
  });
}

Result<std::vector<MergedSource>> mergeCaches(std::span<const std::string> sources,
                                              const std::string& target) {
  return guarded([&] {
    for (const std::string& source : sources) {
      naming(source, [&] { openPath(source, Purpose::Salvage); });
    }
    const Connection cache = naming(target, [&] {
      Connection opened = openPath(target, Purpose::Write);
      if (opened->isReadOnly()) {
        fail(ErrorCode::BadInput, "{}", cannotWrite);
      }
      return opened;
    });
    std::vector<MergedSource> merged;
    merged.reserve(sources.size());
    for (const std::string& source : sources) {
      merged.push_back(naming(source, [&] {
        return mergeSource(*openPath(source, Purpose::Salvage), *cache, target);
      }));
    }
    return merged;
  });
}

} // namespace gcnspv::store
