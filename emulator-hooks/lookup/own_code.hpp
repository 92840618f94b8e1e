#pragma once

#include "emulator-hooks/lookup/hash.hpp"
#include "gcn/reachable_code.hpp"

#include <gcnspv/gcnspv.h>

namespace gcnspv::lookup {

/// What a shader is known by: its reachable code.
struct OwnCode {
  Hash hash; ///< The same wherever the code lies.
  u64 start = 0;
  u64 end = 0;
  Vec<gcn::CodeRun> runs;
};

OwnCode findOwnCode(const gcn::GuestMemory& memory, u64 entry);

/// The bytes of a shader's own code, to tell without decoding whether it lies at some address.
class CodeCopy {
public:
  CodeCopy(const OwnCode& code, const gcn::GuestMemory& memory, u64 entry);

  /// What was unmapped must be so there too.
  bool liesAt(const gcn::GuestMemory& memory, u64 entry) const;
  gcnspv_range rangeAt(u64 entry) const { return {entry - bytesBeforeEntry_, extent_}; }
  /// Whether all of it was mapped.
  bool isWhole() const { return isWhole_; }
  u64 bytes() const { return 4 * words_.capacity() + sizeof(Piece) * pieces_.capacity(); }

private:
  static constexpr u32 mostWordsInPiece = 1024;

  struct Piece {
    u64 offset; ///< From the entry.
    u32 wanted; ///< In words, like the next.
    u32 mapped;
  };

  u64 bytesBeforeEntry_;
  u64 extent_;
  std::vector<Piece> pieces_;
  std::vector<u32> words_;
  bool isWhole_ = true;
};

} // namespace gcnspv::lookup
