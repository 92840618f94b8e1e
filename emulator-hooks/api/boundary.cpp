#include "emulator-hooks/api/boundary.hpp"

namespace gcnspv {
namespace {

/// Cuts it short, if it must, between characters.
void copyText(std::string_view text, std::span<char> into) {
  std::size_t size = std::min(text.size(), into.size() - 1);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) {
    --size;
  }
  into[text.copy(into.data(), size)] = '\0';
}

} // namespace

gcnspv_result report(const Error& cause, gcnspv_error* error) noexcept {
  static_assert(-1 - static_cast<int>(ErrorCode::Internal) == GCNSPV_ERROR_INTERNAL);
  const auto code = static_cast<gcnspv_result>(-1 - static_cast<int>(cause.code));
  if (error != nullptr) {
    *error = {code, u32{cause.address.has_value()}, cause.address.value_or(0)};
    copyText(cause.instruction, error->instruction);
    copyText(cause.message, error->message);
  }
  return code;
}

gcnspv_result reportCurrentError(gcnspv_error* error) noexcept {
  try {
    return report(currentError(), error);
  } catch (...) {
    return report({ErrorCode::Limit, "out of memory"}, error);
  }
}

void failForNull(const char* name) {
  fail(ErrorCode::BadInput, "`{}` is null", name);
}

void failForFlags(u32 unknown, const char* owner) {
  fail(ErrorCode::Unsupported, "the {}'s flags {:#x} are unknown", owner, unknown);
}

void importSized(const void* from, std::span<std::byte> into, u32 alignment, const char* name) {
  constexpr u32 largestStruct = 1 << 14;
  u32 size = 0;
  std::memcpy(&size, from, sizeof size);
  // The size of a pointer is the likeliest slip. One that is not aligned would cut a member in two.
  if (size <= sizeof from || size > largestStruct || size % alignment != 0) {
    fail(ErrorCode::BadInput, "the size in `{}` is {}; set it to the struct's sizeof", name, size);
  }
  const std::span bytes(static_cast<const std::byte*>(from), size);
  const std::size_t known = std::min(bytes.size(), into.size());
  if (std::ranges::any_of(bytes.subspan(known), [](std::byte b) { return b != std::byte{}; })) {
    fail(ErrorCode::Unsupported, "`{}` uses members of a later release of gcnspv", name);
  }
  std::memcpy(into.data(), from, known);
  size = static_cast<u32>(into.size());
  std::memcpy(into.data(), &size, sizeof size);
}

TranslatorRequest::TranslatorRequest(const gcnspv_translator_info* from)
    : info(imported(from, "the translator's info")) {
  requireKnownFlags(info.flags, GCNSPV_DESCRIPTOR_HEAP, "translator");
  given(info.read_memory, "read_memory");
  if (info.profile != nullptr) {
    profile = lookup::importProfile(imported(info.profile, "profile"));
  }
}

lookup::Settings TranslatorRequest::settingsFor(const DeviceProfile& device) const {
  return lookup::importSettings(device, info.flags,
                                givenArray(info.layouts, info.layout_count, "layouts"));
}

lookup::Hooks TranslatorRequest::hooks() const {
  return {info.user, info.dump, info.replace, (info.flags & GCNSPV_RECHECK_CODE) != 0,
          info.hash_code};
}

} // namespace gcnspv
