#include "emulator-hooks/lookup/own_code.hpp"

#include <algorithm>
#include <cstring>

namespace gcnspv::lookup {

OwnCode findOwnCode(const gcn::GuestMemory& memory, u64 entry) {
  gcn::ReachableCode code = gcn::findReachableCode(memory, entry);
  return {hashAll(code.words), code.start, code.end, std::move(code.runs)};
}

CodeCopy::CodeCopy(const OwnCode& code, const gcn::GuestMemory& memory, u64 entry)
    : bytesBeforeEntry_(entry - code.start), extent_(code.end - code.start) {
  for (const auto [start, end] : code.runs) {
    for (u64 address = start; address < end;) {
      const auto wanted = static_cast<u32>(std::min<u64>((end - address) / 4, mostWordsInPiece));
      const std::size_t first = words_.size();
      words_.resize(first + wanted);
      const auto mapped = static_cast<u32>(
          memory.read(address, std::as_writable_bytes(std::span(words_).last(wanted))) / 4);
      words_.resize(first + mapped);
      pieces_.push_back({address - entry, std::min(wanted, mapped + 1), mapped});
      isWhole_ &= mapped == wanted;
      address += 4 * u64{pieces_.back().wanted};
    }
  }
}

bool CodeCopy::liesAt(const gcn::GuestMemory& memory, u64 entry) const {
  alignas(64) std::array<u32, mostWordsInPiece> found;
  const u32* expected = words_.data();
  for (const auto& [offset, wanted, mapped] : pieces_) {
    const auto into = std::as_writable_bytes(std::span(found).first(wanted));
    if (memory.read(entry + offset, into) / 4 != mapped ||
        !std::equal(expected, expected + mapped, found.data())) {
      return false;
    }
    expected += mapped;
  }
  return true;
}

} // namespace gcnspv::lookup
