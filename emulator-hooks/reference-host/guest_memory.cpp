#include "guest_memory.hpp"

#include <algorithm>

namespace reference {
namespace {

/// Calls `visit(piece, bytes before it)`.
uint64_t forEachPiece(const GuestMemory& memory, uint64_t address, uint64_t bytes, auto visit) {
  uint64_t done = 0;
  while (done < bytes) {
    const std::span<std::byte> mapped = memory.from(address + done);
    if (mapped.empty()) {
      break;
    }
    const std::span<std::byte> piece =
        mapped.first(std::min<uint64_t>(mapped.size(), bytes - done));
    visit(piece, done);
    done += piece.size();
  }
  return done;
}

} // namespace

uint64_t GuestMemory::read(uint64_t address, std::span<std::byte> into) const {
  return forEachPiece(*this, address, into.size(), [&](std::span<std::byte> piece, uint64_t done) {
    std::ranges::copy(piece, into.data() + done);
  });
}

uint64_t GuestMemory::write(uint64_t address, std::span<const std::byte> bytes) const {
  return forEachPiece(*this, address, bytes.size(), [&](std::span<std::byte> piece, uint64_t done) {
    std::ranges::copy(bytes.subspan(done, piece.size()), piece.data());
  });
}

uint64_t GuestMemory::mappedBytes(uint64_t address, uint64_t bytes) const {
  return forEachPiece(*this, address, bytes, [](std::span<std::byte>, uint64_t) {});
}

size_t GuestMemory::readCallback(void* user, uint64_t address, void* into, size_t bytes) {
  return static_cast<const GuestMemory*>(user)->read(address,
                                                     {static_cast<std::byte*>(into), bytes});
}

} // namespace reference
