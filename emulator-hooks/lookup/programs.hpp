#pragma once

#include "emulator-hooks/lookup/program.hpp"

namespace gcnspv::lookup {

/// A translator's programs, by their keys. Any number of threads may use it at once.
class Programs final : public Trimmable {
public:
  explicit Programs(Budget& budget) : budget_(budget) {}

  /// Makes it if it is new. Until its mutex is taken, it may be evicted at any time.
  Program& get(const Hash& key, const OwnCode& code, const gcn::Shader& shader);
  GrowingTable<Program>::Nodes all();

  // These pass over a program that is being translated.
  void weigh(Census& census) override;
  void evict(u64 upToFrame, Garbage& garbage) override;

private:
  GrowingTable<Program> programs_;
  Budget& budget_;
  std::mutex mutex_;
};

} // namespace gcnspv::lookup
