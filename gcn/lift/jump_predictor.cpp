#include "gcn/lift/jump_predictor.hpp"

#include <algorithm>

namespace gcnspv::gcn {

JumpPredictor::JumpPredictor(const Shader& shader) {
  const u32 userSgprs = std::min(shader.readRsrc2(rsrc2::userSgprs), userDataCount);
  for (u32 i = 0; i < userSgprs && shader.hasUserData; ++i) {
    words_[i] = {shader.program().userData[i], Source::UserData, static_cast<u16>(1U << i)};
  }
}

void JumpPredictor::execute(u32 node, const Instruction& in, u64 address) {
  using enum Opcode;
  const auto setPair = [&](Word low, Word high) {
    write(node, in.dst, low);
    write(node, in.dst + 1, high);
  };
  const u64 next = address + in.size;
  switch (in.opcode) {
  case s_getpc_b64:
  case s_swappc_b64:
    return setPair({static_cast<u32>(next), Source::Code},
                   {static_cast<u32>(next >> 32), Source::Code});
  case s_mov_b32:
    return write(node, in.dst, read(in.src[0], in.literal));
  case s_mov_b64:
    return in.src[0].isScalarRegister() ? setPair(read(in.src[0]), read(in.src[0] + 1))
                                        : setPair({}, {});
  case s_movk_i32:
    return write(node, in.dst, {static_cast<u32>(signExtend(in.immediate, 16)), Source::Code});
  case s_add_u32:
  case s_sub_u32:
    return add(node, in, in.opcode == s_add_u32 ? 1 : -1, {0, Source::Code});
  case s_addc_u32:
  case s_subb_u32:
    return add(node, in, in.opcode == s_addc_u32 ? 1 : -1, words_[Operand::scc]);
  case s_add_i32:
  case s_sub_i32:
    add(node, in, in.opcode == s_add_i32 ? 1 : -1, {0, Source::Code});
    return write(node, {Operand::scc}, {});
  default:
    break;
  }
  for (u32 i = 0; in.dst.isScalarRegister() && i < dwordsOf(in.info().dst); ++i) {
    write(node, in.dst + i, {});
  }
  for (u32 i = 0; in.sdst.exists() && i < 2; ++i) {
    write(node, in.sdst + i, {});
  }
  if (in.info().has(trait::WritesScc)) {
    write(node, {Operand::scc}, {});
  }
}

void JumpPredictor::backtrack(u32 node) {
  for (; !undoLog_.empty() && undoLog_.back().node > node; undoLog_.pop_back()) {
    words_[undoLog_.back().code] = undoLog_.back().word;
  }
}

std::optional<JumpTarget> JumpPredictor::targetIn(Operand pair) const {
  const Word low = read(pair);
  const Word high = read(pair + 1);
  const Source source = std::max(low.source, high.source);
  if (!pair.isScalarRegister() || source == Source::Unknown) {
    return std::nullopt;
  }
  return JumpTarget{join64(low.bits, high.bits) & addressMask, source == Source::UserData};
}

JumpPredictor::Word JumpPredictor::read(Operand operand, u32 literal) const {
  if (operand.isInlineInteger() || operand.code == Operand::literal) {
    return {operand.isInlineInteger() ? static_cast<u32>(operand.inlineInteger()) : literal,
            Source::Code};
  }
  return operand.code < words_.size() ? words_[operand.code] : Word{};
}

void JumpPredictor::write(u32 node, Operand operand, Word word) {
  Word& held = words_[operand.code];
  if (held.source != Source::Unknown || word.source != Source::Unknown) {
    undoLog_.push_back({node, operand.code, std::exchange(held, word)});
  }
}

void JumpPredictor::add(u32 node, const Instruction& in, int sign, Word carry) {
  const Word a = read(in.src[0], in.literal);
  const Word b = read(in.src[1], in.literal);
  const i64 sum = a.bits + sign * (i64{b.bits} + carry.bits);
  const Source source = std::max({a.source, b.source, carry.source});
  const u16 userData = a.userData | b.userData | carry.userData;
  write(node, in.dst, {static_cast<u32>(sum), source, userData});
  write(node, {Operand::scc}, {u32{sum >> 32 != 0}, source, userData});
}

} // namespace gcnspv::gcn
