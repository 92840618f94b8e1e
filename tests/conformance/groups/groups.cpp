#include "tests/conformance/groups/groups.hpp"

#include <algorithm>

namespace gcnspv::conformance {

using enum Opcode;

Suite wholeSuite() {
  Suite suite;
  addScalarAlu(suite);
  addVectorAlu(suite);
  return suite;
}

Vector& Suite::add(std::string_view group, const Frame& frame, const Instruction& subject,
                   Code code, const SourceTypes& types) {
  return vectors.emplace_back(Vector{
      .name = std::string(group) + "/" + std::string(subject.info().mnemonic),
      .frame = &frame,
      .subject = subject,
      .code = std::move(code),
      .row = [types, rows = frame.rows()](u32 index) { return edgeRow(types, index, rows); }});
}

std::vector<Opcode> opcodesOf(std::initializer_list<gcn::Encoding> encodings) {
  std::vector<Opcode> opcodes;
  for (u32 index = 0; index < gcn::opcodeCount; ++index) {
    if (std::ranges::count(encodings, gcn::opcodeTable[index].encoding) != 0) {
      opcodes.push_back(static_cast<Opcode>(index));
    }
  }
  return opcodes;
}

Code inMostLanes(const Code& body) {
  return Code().add(s_mov_b64, exec, reg::mostLanes).add(body).add(s_mov_b64, exec, reg::allLanes);
}

Instruction readLaneBit(Operand to, Operand mask) {
  return make(v_cndmask_b32, to, 0, 1, mask);
}

Instruction randomScc() {
  return make(s_bitcmp1_b32, {}, reg::scalarFlags, 4);
}

Code readScc(Operand to) {
  return Code().add(v_mov_b32, to, Operand{Operand::scc});
}

} // namespace gcnspv::conformance
