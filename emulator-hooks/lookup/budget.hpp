#pragma once

#include "ir/integers.hpp"

#include <atomic>
#include <map>

namespace gcnspv::lookup {

/// Counts the bytes that a translator keeps, and the host's frames, from 1.
struct Budget {
  std::atomic<u64> frame = 1;
  std::atomic<u64> bytes = 0;
};

/// Something that counts against a budget for as long as it lives.
class Resident {
public:
  Resident() = default;
  Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;
  ~Resident() {
    if (budget_ != nullptr) {
      budget_->bytes -= bytes_;
    }
  }

  void charge(Budget& budget, u64 bytes) {
    budget_ = &budget;
    bytes_ += bytes;
    budget.bytes += bytes;
  }
  u64 bytes() const { return bytes_; }

  /// It writes once a frame, so threads do not fight over the cache line.
  void touch(u64 frame) const {
    u64 known = lastUsed();
    while (known < frame &&
           !lastUsed_.compare_exchange_weak(known, frame, std::memory_order_relaxed)) {
    }
  }
  u64 lastUsed() const { return lastUsed_.load(std::memory_order_relaxed); }

private:
  mutable std::atomic<u64> lastUsed_ = 1;
  Budget* budget_ = nullptr;
  u64 bytes_ = 0;
};

/// Bytes, by the frame in which they were last used.
using Census = std::map<u64, u64>;

class Garbage;

/// A cache that can give up what was used least recently, while other threads look things up.
class Trimmable {
public:
  virtual ~Trimmable() = default;

  virtual void weigh(Census& census) = 0;
  /// What has not been used after that frame.
  virtual void evict(u64 upToFrame, Garbage& garbage) = 0;
};

} // namespace gcnspv::lookup
