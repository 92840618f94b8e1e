#include "emulator-hooks/host/cache_file.hpp"

#include "emulator-hooks/default_floats.hpp"

namespace gcnspv::host {
namespace {

using store::Kind;

store::StoreOptions ownedBy(store::StoreOptions options, std::vector<Hash> owners) {
  options.owners = std::move(owners);
  return options;
}

template <typename Decode>
auto decoded(const std::optional<store::Record>& record, Decode decode) {
  std::optional<decltype(decode(record->data))> value;
  if (record) {
    std::ignore = guarded([&] { value = decode(record->data); });
  }
  return value;
}

template <typename Decode>
auto allDecoded(std::vector<store::Record> records, Decode decode) {
  std::vector<decltype(decode(records[0].data))> values;
  for (store::Record& record : records) {
    if (auto value = decoded(std::move(record), decode)) {
      values.push_back(std::move(*value));
    }
  }
  return values;
}

Hash joined(const Hash& first, const Hash& second) {
  return hashAll(std::array{first, second});
}

} // namespace

CacheFile::CacheFile(store::StoreOptions options, const Hash& translator, const Hash& driver)
    : translator_(translator), driver_(driver),
      store_(ownedBy(std::move(options), {translator, driver})) {}

std::vector<lookup::StoredTranslation> CacheFile::load(const Hash& program) {
  const DefaultFloats floats; // SQLite and paths compute with floats.
  // What was evicted may still be on its way to the disk.
  if (const std::lock_guard lock(reloadMutex_); expectsReloads_.exchange(false)) {
    settle();
  }
  return allDecoded(store_.findGroup(Kind::Translation, program), lookup::decodeTranslation);
}

void CacheFile::save(const Hash& program, const Hash& key,
                     const lookup::StoredTranslation& stored) {
  store_.put(Kind::Translation, {joined(program, key), translator_, program, encode(stored)});
}

void CacheFile::save(const Hash& inputId, const lookup::GuestInput& input) {
  store_.put(Kind::Input, {.id = inputId, .data = encode(input)});
}

void CacheFile::save(const RecipeRecord& recipe) {
  const std::vector<u32> data = encode(recipe);
  store_.put(Kind::Recipe, {.id = hashAll(data), .data = data});
}

void CacheFile::save(const Setup& setup) {
  const std::vector<u32> data = encode(setup);
  store_.put(Kind::Host, {joined(driver_, hashAll(data)), driver_, driver_, data});
}

void CacheFile::settle() {
  if (!guarded([&] { return store_.flush(); }).value_or(false)) {
    hasLostRecords_ = true;
  }
}

bool CacheFile::flush() {
  settle();
  return !hasLostRecords_.exchange(false);
}

std::optional<lookup::GuestInput> CacheFile::findInput(const Hash& id) {
  const DefaultFloats floats;
  return decoded(store_.find(Kind::Input, id), lookup::decodeInput);
}

std::optional<RecipeRecord> CacheFile::findRecipe(const Hash& id) {
  const DefaultFloats floats;
  return decoded(store_.find(Kind::Recipe, id), decodeRecipe);
}

std::vector<Setup> CacheFile::findSetups() {
  std::vector<Setup> setups = allDecoded(store_.findGroup(Kind::Host, driver_), decodeSetup);
  const bool isOfOtherDriver = setups.empty();
  for (std::vector<Hash> ids = store_.ids(Kind::Host); setups.empty() && !ids.empty();
       ids.pop_back()) {
    if (std::optional<Setup> setup = decoded(store_.find(Kind::Host, ids.back()), decodeSetup)) {
      setups.push_back(std::move(*setup));
    }
  }
  constexpr u64 promises = GCNSPV_FEATURE_NULL_DESCRIPTOR | GCNSPV_FEATURE_UNIFORM_BUFFERS |
                           GCNSPV_FEATURE_ROBUST_VERTEX_INPUT;
  for (Setup& setup : setups) {
    setup.unpromised = setup.profile ? promises & ~setup.profile->features : 0;
    if (isOfOtherDriver) {
      setup.profile.reset();
    }
  }
  return setups;
}

std::optional<std::vector<std::byte>> CacheFile::findDriverData(const Hash& name) {
  return decoded(store_.find(Kind::Driver, joined(driver_, name)), [](std::span<const u32> words) {
    const std::span<const std::byte> bytes = WordReader(words).bytes();
    return std::vector(bytes.begin(), bytes.end());
  });
}

void CacheFile::saveDriverData(const Hash& name, std::span<const std::byte> data) {
  WordWriter out;
  out.addBytes(data);
  store_.put(Kind::Driver, {joined(driver_, name), driver_, driver_, std::move(out.words)});
}

} // namespace gcnspv::host
