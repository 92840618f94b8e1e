#include "emulator-hooks/store/store.hpp"

#include "emulator-hooks/store/rows.hpp"
#include "emulator-hooks/store/shared_file.hpp"

#include <condition_variable>
#include <deque>
#include <thread>

namespace gcnspv::store {
namespace {

/// Below SQLite's limit on a row.
constexpr u64 largestRecord = 900'000'000;

u64 sizeOf(const Record& record) {
  return sizeof(Entry) + record.data.size() * sizeof(u32);
}

} // namespace

bool hasCacheFile() {
  return true;
}

/// The queue of records, and the thread that writes them.
class Store::Parts {
public:
  explicit Parts(StoreOptions options)
      : file_(std::move(options)), thread_([this] { writeUntilClosed(); }) {}

  ~Parts() {
    raise(isClosing_);
    thread_.join();
  }

  void put(Entry entry) {
    const u64 size = sizeOf(entry.record);
    const bool isTooLarge = size > std::min(file_.options().sizeLimit / 2, largestRecord);
    std::unique_lock lock(mutex_);
    if (isTooLarge || (!queue_.empty() && queuedBytes_ + size > file_.options().queueLimit)) {
      ++losses_;
      lock.unlock();
      file_.notify(isTooLarge ? "a record is too large for the size limit, and is not saved"
                              : "the disk does not keep up; some records are not saved");
      return;
    }
    queue_.push_back(std::move(entry));
    queuedBytes_ += size;
    ++accepted_;
    hasWork_.notify_one();
  }

  bool flush() {
    std::unique_lock lock(mutex_);
    const u64 awaited = accepted_;
    const u64 reported = reportedLosses_;
    hasProgressed_.wait(lock,
                        [&] { return settled_ >= awaited && !needsRepair_ && !isRepairing_; });
    reportedLosses_ = losses_;
    return losses_ == reported;
  }

  void read(const Selection& selection, const std::function<void(Record&&)>& visit) {
    if (!file_.read(selection, visit)) {
      raise(needsRepair_);
    }
  }

private:
  void raise(bool& flag) {
    const std::lock_guard lock(mutex_);
    flag = true;
    hasWork_.notify_one();
  }

  void writeUntilClosed() {
    std::unique_lock lock(mutex_);
    while (true) {
      hasWork_.wait(lock, [&] { return needsRepair_ || !queue_.empty() || isClosing_; });
      if (std::exchange(needsRepair_, false)) {
        isRepairing_ = true;
        lock.unlock();
        std::ignore = guarded([&] { file_.repair(); });
        lock.lock();
        isRepairing_ = false;
      } else if (!queue_.empty()) {
        writeBatch(lock);
      } else {
        return;
      }
      hasProgressed_.notify_all();
    }
  }

  void writeBatch(std::unique_lock<std::mutex>& lock) {
    const Result<bool> isCommitted = guarded([&] {
      const std::vector<Entry> batch = takeBatch();
      lock.unlock();
      return file_.write(batch);
    });
    if (!lock.owns_lock()) {
      lock.lock();
    }
    if (!isCommitted.value_or(false)) {
      // The rest would fare no better, and each batch might wait for a lock.
      queue_.clear();
      queuedBytes_ = 0;
      ++losses_;
    }
    settled_ = accepted_ - queue_.size();
  }

  std::vector<Entry> takeBatch() {
    std::vector<Entry> batch;
    for (u64 taken = 0; !queue_.empty() && taken <= batchSize(file_.options().sizeLimit);) {
      batch.push_back(std::move(queue_.front()));
      queue_.pop_front();
      taken += sizeOf(batch.back().record);
      queuedBytes_ -= sizeOf(batch.back().record);
    }
    return batch;
  }

  SharedFile file_;

  std::mutex mutex_;
  std::condition_variable hasWork_;
  std::condition_variable hasProgressed_;
  std::deque<Entry> queue_;
  u64 queuedBytes_ = 0;
  u64 accepted_ = 0; ///< Records ever queued.
  u64 settled_ = 0;  ///< Those of them that are committed or lost.
  u64 losses_ = 0;
  u64 reportedLosses_ = 0;
  bool needsRepair_ = false;
  bool isRepairing_ = false;
  bool isClosing_ = false;

  std::thread thread_;
};

Store::Store(StoreOptions options) : parts_(std::make_unique<Parts>(std::move(options))) {}

Store::~Store() = default;

void Store::put(Kind kind, Record record) {
  parts_->put({kind, std::move(record)});
}

bool Store::flush() {
  return parts_->flush();
}

std::optional<Record> Store::find(Kind kind, const Hash& id) {
  std::optional<Record> found;
  parts_->read({kind, Selection::By::Id, id}, [&](Record&& record) { found = std::move(record); });
  return found;
}

std::vector<Record> Store::findGroup(Kind kind, const Hash& group) {
  std::vector<Record> found;
  parts_->read({kind, Selection::By::Group, group},
               [&](Record&& record) { found.push_back(std::move(record)); });
  return found;
}

std::vector<Hash> Store::ids(Kind kind) {
  std::vector<Hash> found;
  parts_->read({kind}, [&](Record&& record) { found.push_back(record.id); });
  return found;
}

} // namespace gcnspv::store
