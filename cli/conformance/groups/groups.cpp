#include "cli/conformance/groups/groups.hpp"

#include <algorithm>
#include <cmath>

namespace gcnspv::conformance {

using enum Opcode;

Suite wholeSuite() {
  Suite suite;
  addScalarAlu(suite);
  addVectorAlu(suite);
  addControl(suite);
  addCrossLane(suite);
  addScalarMemory(suite);
  addBuffers(suite);
  addDataShare(suite);
  addSampling(suite);
  addImageTransfers(suite);
  addTexels(suite);
  addDescriptors(suite);
  addInterpolation(suite);
  addExports(suite);
  addGeometryAndTessellation(suite);
  addNeoArithmetic(suite);
  addNeoAddressing(suite);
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
    const gcn::OpcodeInfo& info = gcn::opcodeTable[index];
    if (info.since != gcn::Generation::Neo && std::ranges::count(encodings, info.encoding) != 0) {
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

RegionMemory::Region randomMemory(const Suite& suite, u32 bytes) {
  const u64 address = 0x300000000 + 0x10000 * suite.vectors.size();
  std::vector<u64> words(bytes / 8);
  for (u64 index = 0; index < words.size(); ++index) {
    words[index] = scramble(index);
  }
  return {address, bytesOf(words)};
}

Row atomicOperands(gcn::OperandType type, u32 index, u32 count) {
  Row row = edgeRow({type, type, type}, index, count);
  auto& [inMemory, data, second] = row.sources;
  data = index >= count / 2 && index % 3 == 0 ? inMemory : data;
  // Which of two NaNs a minimum is, is unspecified.
  data = std::isnan(floatValue(type, inMemory)) && std::isnan(floatValue(type, data)) ? 0 : data;
  second = scramble(second + index) >> (dwordsOf(type) == 1 ? 32 : 0);
  return row;
}

bool commutes(const gcn::OpcodeInfo& info) {
  const auto mentions = [&](std::string_view part) {
    return info.mnemonic.find(part) != std::string_view::npos;
  };
  return std::ranges::any_of(std::array{"_add", "_sub", "min", "max", "_and", "_or", "_xor"},
                             mentions);
}

Row rowWithEdgeMask(u32 index) {
  Row row = edgeRow({}, index, 1);
  row.sources = {scramble(row.old), edgeValue(gcn::OperandType::B32, index / gcn::waveSize),
                 edgeValue(gcn::OperandType::B64, index / gcn::waveSize)};
  return row;
}

} // namespace gcnspv::conformance
