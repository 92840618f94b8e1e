#pragma once

#include "ir/integers.hpp"

#include <array>
#include <string_view>

namespace gcnspv::gcn {

enum class Encoding : u8 {
  Sop2,
  Sopk,
  Sop1,
  Sopc,
  Sopp,
  Smrd,
  Vop2,
  Vop1,
  Vopc,
  Vop3,
  Vintrp,
  Ds,
  Mubuf,
  Mtbuf,
  Mimg,
  Exp,
  Flat,
};

/// B is untyped or unsigned. I matters for 64-bit literals, F for literals and modifiers.
enum class OperandType : u8 { None, B32, I32, F16, F32, B64, I64, F64, B96, B128, B256, B512 };

constexpr u32 dwordsOf(OperandType type) {
  constexpr u8 dwords[] = {0, 1, 1, 1, 1, 2, 2, 2, 3, 4, 8, 16};
  return dwords[static_cast<u8>(type)];
}

/// Named by LLVM's mnemonics: Opcode::v_add_f32.
enum class Opcode : u16 { Count };

struct OpcodeInfo {
  std::string_view mnemonic;
  Encoding encoding; ///< The shortest that it has.
  u16 code;          ///< In that encoding.
  OperandType dst;
  std::array<OperandType, 3> src;
};

const OpcodeInfo& infoOf(Opcode opcode);

} // namespace gcnspv::gcn
