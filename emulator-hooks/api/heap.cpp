#include "emulator-hooks/api/boundary.hpp"
#include "emulator-hooks/lookup/heap_directory.hpp"

using namespace gcnspv;

namespace {

lookup::HeapDirectory directoryAt(const void* contents, size_t bytes) {
  given(static_cast<const u8*>(contents), "directory");
  return {const_cast<void*>(contents), bytes};
}

} // namespace

gcnspv_result gcnspv_heap_add(void* directory, size_t bytes, const gcnspv_heap_entry* entry,
                              uint32_t slot, gcnspv_error* error) {
  return atBoundary(error, [&] { directoryAt(directory, bytes).add(given(entry, "entry"), slot); });
}

gcnspv_result gcnspv_heap_remove(void* directory, size_t bytes, const gcnspv_heap_entry* entry,
                                 gcnspv_error* error) {
  return atBoundary(error, [&] { directoryAt(directory, bytes).remove(given(entry, "entry")); });
}

gcnspv_result gcnspv_heap_find(const void* directory, size_t bytes, const gcnspv_heap_entry* entry,
                               uint32_t* slot, gcnspv_error* error) {
  return atBoundary(error, [&] {
    given(slot, "slot") = GCNSPV_HEAP_NO_SLOT;
    *slot = directoryAt(directory, bytes).find(given(entry, "entry")).value_or(*slot);
  });
}

gcnspv_result gcnspv_heap_take_misses(gcnspv_translator* translator, void* report, size_t bytes,
                                      gcnspv_heap_entry* entries, size_t* entry_count,
                                      gcnspv_error* error) {
  bool isAnyMissing = false;
  const gcnspv_result result = atBoundary(error, [&] {
    lookup::Translator& learner = *given(translator, "translator").translator;
    const size_t room = std::exchange(given(entry_count, "entry_count"), 0);
    given(static_cast<u8*>(report), "report");
    given(entries, "entries");
    if (const size_t most = bytes / GCNSPV_HEAP_MISS_BYTES * 2; room < most) {
      fail(ErrorCode::BadInput, "`entry_count` is {}, and this report may have {}", room, most);
    }
    const lookup::HeapMisses misses =
        lookup::takeMisses(report, bytes, [&](auto... miss) { learner.learnKind(miss...); });
    std::ranges::copy(misses.entries, entries);
    *entry_count = misses.entries.size();
    isAnyMissing = misses.isAnyMissing;
  });
  return isAnyMissing ? GCNSPV_NOT_READY : result;
}
