#include "gcn/dumps/formats.hpp"

#include "gcn/dumps/cursor.hpp"
#include "gcn/dumps/layout.hpp"

namespace gcnspv::gcn {

std::optional<Footer> footerAt(std::span<const std::byte> bytes, u64 position) {
  if (position + footerBytes > bytes.size() || !hasText(bytes, position, footerSignature)) {
    return std::nullopt;
  }
  using enum HardwareStage;
  constexpr HardwareStage stages[] = {Pixel,    Vertex, Export, Local,  Compute,
                                      Geometry, Copy,   Hull,   Domain, Domain};
  constexpr BitField stageNumber{2, 4};
  Cursor fields(bytes, position + footerSignature.size());
  const u8 version = fields.next<u8>();
  const u32 kind = fields.next<u32>();
  const auto [maskDwords, slots, flags, spare] = fields.next<std::array<u8, 4>>();
  Footer footer{.position = position,
                .codeBytes = file_layout::footerCodeBytes.of(kind),
                .maskBytes = 4U * maskDwords,
                .slotBytes = 4U * slots,
                .hash = fields.next<u64>()};
  if (stageNumber.of(kind) < std::size(stages)) {
    footer.stage = stages[stageNumber.of(kind)];
  }
  // In text, a letter or a space follows the signature.
  const bool isValid = version < ' ' && footer.codeBytes != 0 && footer.codeBytes <= position &&
                       footer.codeBytes % 4 == 0;
  return isValid ? std::optional(footer) : std::nullopt;
}

std::optional<u64> announcedFooter(std::span<const std::byte> bytes, u64 start) {
  if (start + 8 > bytes.size() || !hasText(bytes, start, footerAnnouncement)) {
    return std::nullopt;
  }
  return start + 8 * (u64{valueAt<u32>(bytes, start + 4)} + 1);
}

std::optional<Footer> findFooter(std::span<const std::byte> bytes) {
  std::optional<Footer> footer = footerAt(bytes, announcedFooter(bytes, 0).value_or(0));
  // psbc announces nothing, and its header may misstate where the footer is.
  for (u64 position = 0; !footer && position + footerBytes <= bytes.size(); position += 4) {
    footer = footerAt(bytes, position);
  }
  return footer;
}

std::vector<UsageSlot> readUsageSlots(std::span<const std::byte> bytes) {
  std::vector<UsageSlot> slots(bytes.size() / 4);
  Cursor cursor(bytes, 0);
  for (UsageSlot& slot : slots) {
    const auto [kind, apiSlot, firstDword, flags] = cursor.next<std::array<u8, 4>>();
    slot = {static_cast<UsageKind>(kind), apiSlot, firstDword, flags};
  }
  return slots;
}

} // namespace gcnspv::gcn
