#include "emulator-hooks/store/shared_file.hpp"

namespace gcnspv::store {

SharedFile::SharedFile(StoreOptions options) : options_(std::move(options)) {
  withWriter([](Database&) {});
}

bool SharedFile::write(std::span<const Entry> entries) {
  return withWriter([&](Database& database) {
    if (database.isReadOnly()) {
      fail(ErrorCode::BadInput, "{}", cannotWrite);
    }
    database.write([&] {
      for (const Entry& entry : entries) {
        writeRow(database, entry.kind, entry.record);
      }
      keepToSizeLimit(database, options_.sizeLimit, options_.owners);
    });
    if (database.logSize() > batchSize(options_.sizeLimit)) {
      database.emptyLog();
    }
  });
}

bool SharedFile::withWriter(const std::function<void(Database&)>& work) {
  const Result<void> outcome = guarded([&] {
    constexpr int tries = 3;
    for (int tried = 0; tried < tries; ++tried) {
      const std::optional<std::string> symptom = damageIn([&] {
        if (!writer_ || writer_->hasMoved() || writer_->isReadOnly()) {
          openWriter();
        }
        work(*writer_);
      });
      if (symptom) {
        replace(std::move(writer_), *symptom);
      } else if (!writer_->hasMoved()) {
        return;
      }
    }
    fail(ErrorCode::BadInput, "it keeps being damaged or moved");
  });
  if (!outcome) {
    notify(outcome.error().message + "; new records are not saved");
  }
  return outcome.has_value();
}

void SharedFile::openWriter() {
  if (path_.empty()) {
    path_ = resolvePath(options_.path);
  }
  writer_.reset();
  Connection opening;
  if (const auto symptom = damageIn([&] { openCache(opening, path_, Purpose::Write); })) {
    replace(std::move(opening), *symptom);
    openCache(opening, path_, Purpose::Write);
  }
  writer_ = std::move(opening);
  // They may be frozen, and would not see what is written from now on.
  closeReaders(true);
}

void SharedFile::replace(Connection damaged, const std::string& symptom) {
  if (!damaged) {
    fail(ErrorCode::BadInput, "{}", symptom);
  }
  if (writer_) {
    writer_->emptyLogOnClose(false);
    writer_.reset();
  }
  closeReaders(false);
  const auto name = guarded([&] { return setAside(std::move(damaged)); });
  if (!name) {
    fail(ErrorCode::BadInput, "{} and cannot be set aside: {}", symptom, name.error().message);
  }
  if (*name) {
    notify(fmt::format("{}; it is now {}, and a new cache is started", symptom, toUtf8(**name)));
  }
}

void SharedFile::closeReaders(bool mayReopen) {
  std::vector<Connection> closing;
  Connection damaged;
  const std::lock_guard lock(mutex_);
  closing.swap(idleReaders_);
  damaged.swap(damagedReader_);
  isReadable_ = mayReopen;
}

bool SharedFile::read(const Selection& selection, const std::function<void(Record&&)>& visit) {
  Connection reader;
  {
    const std::lock_guard lock(mutex_);
    if (!isReadable_ || damagedReader_) {
      return true;
    }
    if (!idleReaders_.empty()) {
      reader = std::move(idleReaders_.back());
      idleReaders_.pop_back();
    }
  }
  const Result<bool> isSound = guarded([&] {
    const std::optional<std::string> symptom = damageIn([&] {
      if (!reader || reader->hasMoved()) {
        openCache(reader, path_, Purpose::Read);
      }
      if (readRows(*reader, selection, visit) > 0) {
        notify("damaged records are passed over");
      }
    });
    if (symptom && (!reader || reader->isReadOnly())) {
      // It cannot be replaced, and the rest of it is still of use.
      fail(ErrorCode::BadInput, "{}", *symptom);
    }
    const std::lock_guard lock(mutex_);
    if (!isReadable_) {
      return true; // The file is being set aside, and on Windows that waits for this reader to end.
    }
    if (symptom) {
      damagedReader_.swap(reader);
      symptom_ = *symptom;
    } else {
      idleReaders_.push_back(std::move(reader));
    }
    return !symptom;
  });
  if (!isSound) {
    notify(isSound.error().message + "; some records are not read");
  }
  return isSound.value_or(true);
}

void SharedFile::repair() {
  std::unique_lock lock(mutex_);
  Connection damaged = std::move(damagedReader_);
  const std::string symptom = std::move(symptom_);
  lock.unlock();
  if (!damaged || damaged->hasMoved()) {
    return;
  }
  if (const Result<void> outcome = guarded([&] { replace(std::move(damaged), symptom); });
      !outcome) {
    notify(outcome.error().message);
  }
  withWriter([](Database&) {});
}

void SharedFile::notify(std::string_view message) {
  std::unique_lock lock(mutex_);
  const bool isNew = notices_.emplace(message).second;
  lock.unlock();
  if (isNew && options_.notice) {
    // There is nobody to tell if the host's function throws.
    std::ignore = guarded([&] { options_.notice(fmt::format("{}: {}", options_.path, message)); });
  }
}

} // namespace gcnspv::store
