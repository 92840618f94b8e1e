#pragma once

#include "gcn/guest_operations.hpp"
#include "gcn/lift/mode.hpp"
#include "gcn/lift/register_file.hpp"
#include "gcn/lift/unguarded_writes.hpp"
#include "ir/error.hpp"

namespace gcnspv::gcn {

/// Scalar loads go through a cache that stores do not update, so they need see what the dispatch
/// stores only once s_dcache_inv has emptied it. Marks the nodes after that; empty if none matters.
Vec<u8> findNodesThatSeeStores(const Program& program);

/// A 64-lane wave as one instruction sees it: operands, EXEC and the flags. A value read from a
/// VGPR stands for all lanes at once, and a write to one is a select on EXEC.
///
/// An instruction's code emits no branch, and reads all its sources before it writes.
class Wave {
public:
  /// With `omitsGuards`, writes do not spare the lanes that were never launched: see
  /// UnguardedWrites.
  Wave(ir::Builder& builder, RegisterFile& registers, const Shader& shader, const Program& program,
       bool omitsGuards)
      : builder(builder), registers(registers), shader(shader), program(program),
        omitsGuards(omitsGuards), unguardedWrites(builder.module),
        seesStores_(findNodesThatSeeStores(program)), modes_(shader, program) {}

  ir::Builder& builder;
  RegisterFile& registers;
  const Shader& shader;
  const Program& program;
  const bool omitsGuards;
  UnguardedWrites unguardedWrites;

  void begin(const Program::Node& node) {
    node_ = &node;
    instruction_ = &node.instruction;
    info_ = &node.instruction.info();
    builder.origin = builder.module.addOrigin(node.address);
  }
  const Instruction& instruction() const { return *instruction_; }
  /// Lifts a vector ALU instruction as a part of the current one. Where one of `sources` exists, it
  /// takes the place of that operand.
  void liftAsPart(Instruction part, const std::array<ir::Value, 3>& sources);
  /// An address in the code as a value, which moves with the shader.
  ir::Value codeAddress(u64 address);
  ir::Value nextAddress() { return codeAddress(node_->address + instruction().size); }

  /// src[index], as the opcode table types it and with abs and neg applied. An F16 is a U32.
  [[gnu::always_inline]] ir::Value source(u32 index) {
    const Instruction& in = instruction();
    const ir::Value value = read(in.src[index], info_->src[index]);
    return (in.abs | in.neg) == 0 ? value : withSourceModifiers(index, value);
  }
  ir::Value withSourceModifiers(u32 index, ir::Value value) const;
  /// An operand of at most 64 bits. In a VGPR, only the lanes in EXEC are sure to be right.
  ir::Value read(Operand operand, OperandType type) { return builder.value(held(operand, type)); }
  ir::Value word(Operand operand) { return read(operand, OperandType::B32); }
  /// A 32-bit operand in whichever type it was written with, for instructions that only move it.
  ir::Value readAsHeld(Operand operand);
  /// For instructions that look at other lanes, whatever their EXEC.
  ir::Value readAllLanes(Operand operand, ir::Id type);
  /// Tells `unguardedWrites` that this instruction may read such a lane.
  void noteReadOf(ir::LaneExtent lanes) { unguardedWrites.noteRead(lanes, builder.block()); }
  /// `words` SGPRs as one Op::Descriptor.
  ir::Value descriptor(Operand first, u32 words);

  /// A 32-bit or 64-bit value, to scalar registers or under EXEC to vector ones.
  void write(Operand operand, ir::Value value);

  ir::Value exec() { return registers.scalarPair(Operand::exec); }
  ir::Value laneId() {
    // A patch is launched as the first of its wave, so its threads are the first lanes.
    if (shader.stage == Stage::Hull) {
      return builder.emit(ir::Op::LaneInput, ir::type::U32,
                          {ir::Literal(SystemValue::InvocationId), ir::Literal(0)});
    }
    return shader.runsAlone() ? builder.word(0) : builder.emit(ir::Op::LaneId, ir::type::U32, {});
  }
  /// Whether a lane runs this instruction.
  ir::Value guard();
  /// Each lane's bit of a mask, right in the lanes of EXEC.
  ir::Value laneBit(Operand operand);
  /// Sets the bits of the lanes in EXEC where `condition` holds, and clears the others.
  void writeMask(Operand mask, ir::Value condition);

  ir::Value scc() { return registers.special(RegisterFile::Special::Scc); }
  void setScc(ir::Value truth) { registers.setSpecial(RegisterFile::Special::Scc, truth); }
  /// A constant, unless the program changes it where the lifter cannot follow.
  ir::Value mode() { return registers.special(RegisterFile::Special::Mode); }
  /// As much of MODE's floating-point fields as is certain.
  KnownBits knownMode();

  /// Whether a scalar load here must see what the dispatch has stored.
  bool seesStores() const {
    return !seesStores_.empty() && seesStores_[node_ - program.nodes.data()] != 0;
  }

  [[noreturn]] void unsupported(std::string_view why = "this instruction is not supported") const;

private:
  /// Most instructions run under the same mask as the one before.
  struct Guard {
    ir::Id mask = ir::Id::None;
    ir::BlockId block = ir::BlockId::None;
    ir::Id bit = ir::Id::None;
    bool holdsForAll = false; ///< For all lanes that anyone can see.
  };

  ir::Id held(Operand operand, OperandType type);
  ir::Id readWide(Operand operand, OperandType type);
  /// An operand that is no register of the file: a flag or a constant.
  ir::Value readSpecial(Operand operand, OperandType type);
  ir::Value constant(Operand operand, OperandType type);
  /// Looks through the select of a write that all lanes in EXEC made.
  ir::Value inRunningLanes(ir::Value held);
  const Guard& currentGuard();
  void renewGuard(ir::Value mask);
  ir::Value readVector(u32 number, ir::Id type);
  void writeVector(u32 number, ir::Value value);
  void writeOther(Operand operand, ir::Value value);
  ir::Value guarded(u32 number, ir::Value value);
  ir::Value skipsThis();
  bool execIsWithin(ir::Value mask);

  Vec<u8> seesStores_;
  ModeAnalysis modes_;
  const Program::Node* node_ = nullptr;
  const Instruction* instruction_ = nullptr;
  const OpcodeInfo* info_ = nullptr;
  std::array<ir::Id, 3> givenSources_{};
  Guard guard_;
  /// The last answer of `execIsWithin`.
  struct {
    ir::Id part;
    ir::Id whole;
    bool holds;
  } lastNesting_{};
};

/// The IR type that an operand is read as.
inline ir::Id typeOf(OperandType type) {
  using namespace ir::type;
  static constexpr ir::Id types[] = {U32, U32, U32, U32, F32, U64, U64,
                                     F64, U32, U32, U32, U32, U32, U32};
  static_assert(std::size(types) == indexOf(OperandType::I16) + 1);
  return types[indexOf(type)];
}

} // namespace gcnspv::gcn
