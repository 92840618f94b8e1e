#pragma once

#include "emulator-hooks/host/records.hpp"
#include "emulator-hooks/lookup/archive.hpp"
#include "emulator-hooks/store/store.hpp"

#include <atomic>
#include <mutex>

namespace gcnspv::host {

/// A cache file as one translator and one driver see it. What cannot be decoded is not there.
class CacheFile final : public lookup::Archive {
public:
  CacheFile(store::StoreOptions options, const Hash& translator, const Hash& driver);

  std::vector<lookup::StoredTranslation> load(const Hash& program) override;
  void save(const Hash& program, const Hash& key, const lookup::StoredTranslation& stored) override;
  void save(const Hash& inputId, const lookup::GuestInput& input) override;
  void expectReloads() override { expectsReloads_ = true; }
  void save(const RecipeRecord& recipe);
  void save(const Setup& setup);

  std::optional<lookup::GuestInput> findInput(const Hash& id);
  std::optional<RecipeRecord> findRecipe(const Hash& id);
  /// Those made with this driver; or else the newest, without its profile.
  std::vector<Setup> findSetups();

  /// What belongs to the driver, under any name.
  std::optional<std::vector<std::byte>> findDriverData(const Hash& name);
  void saveDriverData(const Hash& name, std::span<const std::byte> data);

  /// Waits for what was saved so far. The next `flush` tells if any of it was lost.
  void settle();
  /// The same. False if anything since the last one was not written.
  bool flush();

  store::Store& store() { return store_; }

private:
  Hash translator_;
  Hash driver_;
  store::Store store_;
  std::mutex reloadMutex_;
  std::atomic<bool> expectsReloads_ = false;
  std::atomic<bool> hasLostRecords_ = false;
};

} // namespace gcnspv::host
