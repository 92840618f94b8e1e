// Takes the place of this folder's parent in a build without GCNSPV_CACHE_FILE. It is a store whose
// file cannot be opened: it finds nothing, and loses what is put.

#include "emulator-hooks/store/store.hpp"

namespace gcnspv::store {

bool hasCacheFile() {
  return false;
}

class Store::Parts {};

Store::Store(StoreOptions) {}

Store::~Store() = default;

void Store::put(Kind, Record) {}

bool Store::flush() {
  return false;
}

std::optional<Record> Store::find(Kind, const Hash&) {
  return std::nullopt;
}

std::vector<Record> Store::findGroup(Kind, const Hash&) {
  return {};
}

std::vector<Hash> Store::ids(Kind) {
  return {};
}

} // namespace gcnspv::store
