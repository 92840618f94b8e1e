#pragma once

#include "emulator-hooks/lookup/budget.hpp"

#include <array>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

namespace gcnspv::lookup {

/// Frees what has been taken out of lock-free tables, once nobody can be using it. Epochs protect
/// the lookups that are under way, hazard pointers what each reader was last handed, and frames
/// what the host and its GPU still use.
class Reclaimer {
  struct Presence;

public:
  /// As many things as one lookup hands out.
  static constexpr u32 mostHeld = 8;

  /// For one thread at a time.
  class Reader {
  public:
    explicit Reader(Reclaimer& reclaimer);
    ~Reader() { presence_->isGone = true; }
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    /// During a Visit. It keeps `resident` until the same place is given to something else.
    void hold(u32 place, const Resident& resident, u64 frame) {
      presence_->held[place].store(&resident, std::memory_order_release);
      resident.touch(frame);
    }

  private:
    friend class Reclaimer;

    const std::atomic<u64>& epoch_;
    std::shared_ptr<Presence> presence_;
    u32 depth_ = 0;
  };

  /// Nothing that the reader finds is freed while this lasts. Visits may nest.
  class Visit {
  public:
    explicit Visit(Reader& reader) : reader_(reader) {
      if (reader.depth_++ == 0) {
        reader.presence_->since.exchange(reader.epoch_);
      }
    }
    ~Visit() {
      if (--reader_.depth_ == 0) {
        reader_.presence_->since.store(away, std::memory_order_release);
      }
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

  private:
    Reader& reader_;
  };

  /// Of what hosts were handed, it frees only what they have not used after that frame.
  void collect(u64 upToFrame = 0);

private:
  friend class Garbage;

  static constexpr u64 away = ~u64{0};

  struct Presence {
    std::atomic<u64> since = away; ///< The epoch in which its visit began.
    std::array<std::atomic<const Resident*>, mostHeld> held{};
    std::atomic<bool> isGone = false;
  };

  struct Retired {
    std::shared_ptr<const void> object;
    const Resident* handedOut;
    u64 epoch = 0;
  };

  void forgetGoneReaders();

  std::atomic<u64> epoch_ = 0;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Presence>> readers_;
  std::list<Retired> retired_;
};

/// Add a thing before unlinking it, so that running out of memory frees nothing too soon. The
/// destructor passes it all to the reclaimer.
class Garbage {
public:
  explicit Garbage(Reclaimer& reclaimer) : reclaimer_(reclaimer) {}
  ~Garbage();
  Garbage(const Garbage&) = delete;
  Garbage& operator=(const Garbage&) = delete;

  void add(std::shared_ptr<const void> object) { items_.push_back({std::move(object), nullptr}); }
  /// For what a host may have been given. It takes null.
  void addHandedOut(const std::shared_ptr<const Resident>& object) {
    if (object) {
      items_.push_back({object, object.get()});
    }
  }

private:
  Reclaimer& reclaimer_;
  std::list<Reclaimer::Retired> items_;
};

} // namespace gcnspv::lookup
