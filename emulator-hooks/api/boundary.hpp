#pragma once

#include "emulator-hooks/lookup/context.hpp"

#include <algorithm>
#include <cstring>

// What every function of the C API does on the way in and out.

namespace gcnspv {

/// Guest memory through the host's callback.
class HostMemory final : public gcn::GuestMemory {
public:
  explicit HostMemory(const gcnspv_translator_info& info)
      : user_(info.user), read_(info.read_memory) {}

  std::size_t read(u64 address, std::span<std::byte> into) const override {
    return std::min(read_(user_, address, into.data(), into.size()), into.size());
  }

private:
  void* user_;
  decltype(gcnspv_translator_info::read_memory) read_;
};

/// Writes it to `error`, which may be null, and returns its code.
gcnspv_result report(const Error& cause, gcnspv_error* error) noexcept;
/// Writes the exception that is being handled to `error`, which may be null.
gcnspv_result reportCurrentError(gcnspv_error* error) noexcept;

/// `work` may return a result of its own.
template <typename Work>
gcnspv_result atBoundary(gcnspv_error* error, Work work) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return GCNSPV_SUCCESS;
    } else {
      return work();
    }
  } catch (...) {
    return reportCurrentError(error);
  }
}

[[noreturn]] void failForNull(const char* name);

template <typename T>
T& given(T* pointer, const char* name) {
  if (pointer == nullptr) {
    failForNull(name);
  }
  return *pointer;
}

template <typename T>
std::span<const T> givenArray(const T* items, std::size_t count, const char* name) {
  return {count != 0 ? &given(items, name) : nullptr, count};
}

[[noreturn]] void failForFlags(u32 unknown, const char* owner);

/// A flag of a later release asks for something that this one would not do.
inline void requireKnownFlags(u32 flags, u32 lastKnown, const char* owner) {
  if (const u32 known = lastKnown != 0 ? 2 * lastKnown - 1 : 0; flags > known) {
    failForFlags(flags & ~known, owner);
  }
}

/// Copies a struct that starts with its size into one of ours, which must be zeroed.
void importSized(const void* from, std::span<std::byte> into, u32 alignment, const char* name);

/// The struct may be of an earlier release, or of a later one if what that added is left zero.
template <typename Struct>
Struct imported(const Struct* from, const char* name) {
  Struct copy{};
  importSized(&given(from, name), std::as_writable_bytes(std::span(&copy, 1)), alignof(Struct),
              name);
  return copy;
}

/// Fills in as much of a host's struct as its size says.
template <typename Struct>
void exportTo(Struct* into, Struct value) {
  value.size = into->size;
  std::memcpy(into, &value, std::min<std::size_t>(value.size, sizeof value));
}

/// A host's gcnspv_translator_info, checked.
struct TranslatorRequest {
  explicit TranslatorRequest(const gcnspv_translator_info* from);

  lookup::Settings settingsFor(const DeviceProfile& device) const;
  lookup::Hooks hooks() const;

  gcnspv_translator_info info;
  std::optional<DeviceProfile> profile;
};

} // namespace gcnspv

/// It refers to a translator that either it or a cache owns.
struct gcnspv_translator {
  gcnspv::HostMemory memory;
  uint32_t flags;
  gcnspv::lookup::Translator* translator;
  std::unique_ptr<gcnspv::lookup::Translator> owned;
};

struct gcnspv_context : gcnspv::lookup::Context {
  using Context::Context;
};
