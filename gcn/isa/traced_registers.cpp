#include "gcn/isa/traced_registers.hpp"

#include "gcn/isa/syntax.hpp"

namespace gcnspv::gcn {
namespace {

class TracedRegisters {
public:
  std::vector<TracedRegister> all;

  void addWords(Operand first, u32 count) {
    for (u32 index = 0; index < count; ++index) {
      add(first, index, false);
    }
  }

  void addNumber(Operand first, OperandType type) {
    dwordsOf(type) == 2 ? add(first, 0, true) : addWords(first, dwordsOf(type));
  }

private:
  /// Constants, and what lies past the last register of its kind, are left out.
  void add(Operand first, u32 index, bool isPair) {
    const u32 last = first.code + index + u32{isPair};
    if (first.isVgpr() ? last < 2U * Operand::firstVgpr : last < Operand::zero) {
      all.push_back({first + index, isPair});
    }
  }
};

void addDataOfAccess(TracedRegisters& traced, const Instruction& in) {
  const OpcodeInfo& info = in.info();
  if (in.dst.exists()) {
    traced.addWords(in.dst, in.lds ? 0 : in.dataDwords());
    return;
  }
  for (const u32 source : {1, 2}) {
    traced.addWords(in.src[source], dwordsOf(info.src[source]));
  }
}

void addExported(TracedRegisters& traced, const Instruction& in) {
  const u32 channelsInEach = in.compressed ? 2 : 1;
  for (u32 source = 0; source < 4 / channelsInEach; ++source) {
    if ((in.channelMask >> source * channelsInEach & (in.compressed ? 3 : 1)) != 0) {
      traced.addWords(in.src[source], 1);
    }
  }
}

void addResults(TracedRegisters& traced, const Instruction& in) {
  using enum Opcode;
  const OpcodeInfo& info = in.info();
  if (in.opcode == s_movreld_b32 || in.opcode == s_movreld_b64 || in.opcode == v_movreld_b32 ||
      in.opcode == v_writelane_b32) {
    traced.addNumber(in.src[0], info.src[0]);
  } else if (in.opcode != v_movrelsd_b32) {
    traced.addNumber(in.dst, info.dst);
  }
  traced.addNumber(in.sdst, OperandType::B64);
  if (info.has(trait::WritesExec)) {
    traced.addNumber({Operand::exec}, OperandType::B64);
  }
  if (info.has(trait::WritesScc)) {
    traced.all.push_back({{Operand::scc}});
  }
}

} // namespace

std::string TracedRegister::name() const {
  return first.code == Operand::scc ? "scc" : syntax::operandName(first, isPair ? 2 : 1);
}

std::vector<TracedRegister> tracedRegistersOf(const Instruction& in) {
  TracedRegisters traced;
  if (in.encoding == Encoding::Exp) {
    addExported(traced, in);
  } else if (in.encoding >= Encoding::Ds) {
    addDataOfAccess(traced, in);
  } else if (in.encoding == Encoding::Smrd) {
    traced.addWords(in.dst, dwordsOf(in.info().dst));
  } else {
    addResults(traced, in);
  }
  return std::move(traced.all);
}

} // namespace gcnspv::gcn
