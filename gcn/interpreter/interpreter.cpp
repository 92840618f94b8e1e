#include "gcn/interpreter/interpreter.hpp"

#include "gcn/interpreter/wave.hpp"
#include "gcn/isa/decoder.hpp"
#include "gcn/isa/disassembler.hpp"

#include <algorithm>

namespace gcnspv::gcn {
namespace interpreter {
namespace {

constexpr u32 dataShareBytes = 64 * 1024;

/// Waves take turns, so that one may poll for what another stores.
constexpr u32 stepsPerTurn = 4096;

using Triple = std::array<u32, 3>;

bool skips(const Wave& wave, const Instruction& in) {
  return in.encoding > Encoding::Smrd && mode::skipVector.of(wave.mode) != 0;
}

void execute(Wave& wave, const Instruction& in) {
  if (skips(wave, in)) {
    return;
  }
  switch (in.encoding) {
  case Encoding::Sop2:
  case Encoding::Sopk:
  case Encoding::Sop1:
  case Encoding::Sopc:
    return executeScalarAlu(wave, in);
  case Encoding::Sopp:
    return executeControl(wave, in);
  case Encoding::Smrd:
    return executeScalarMemory(wave, in);
  case Encoding::Vop2:
  case Encoding::Vop1:
  case Encoding::Vopc:
  case Encoding::Vop3:
  case Encoding::Vop3p:
  case Encoding::Sdwa:
  case Encoding::Dpp:
    return executeVectorAlu(wave, in);
  case Encoding::Ds:
    return executeDataShare(wave, in);
  case Encoding::Mubuf:
  case Encoding::Mtbuf:
    return executeBuffer(wave, in);
  case Encoding::Flat:
    return executeFlat(wave, in);
  case Encoding::Vintrp:
  case Encoding::Mimg:
  case Encoding::Exp:
    fail(ErrorCode::Unsupported, "the interpreter has no images, interpolation or exports");
  }
}

Instruction fetch(const Wave& wave, bool isNeo) {
  std::array<u32, 2> words{};
  const std::size_t bytes = wave.memory.read(wave.pc, std::as_writable_bytes(std::span(words)));
  if (bytes < 4) {
    failAt(wave.pc, ErrorCode::BadInput, "the program runs into unmapped memory");
  }
  const Result<Instruction> in = decode(std::span(words).first(bytes / 4));
  if (!in) {
    failAt(wave.pc, in.error().code, "{}", in.error().message);
  }
  requireMode(*in, isNeo, wave.pc);
  return *in;
}

bool isRunning(const Wave& wave) {
  return wave.state == Wave::State::Running;
}

class Dispatch {
public:
  Dispatch(const Registers& registers, WritableGuestMemory& memory,
           const InterpreterOptions& options)
      : registers_(registers), program_(registers.program(Stage::Compute)), memory_(memory),
        options_(options) {
    std::copy_n(options.gds.begin(), std::min(options.gds.size(), gds_.size()), gds_.begin());
    size_ = {registers.threadsAlong(0), registers.threadsAlong(1), registers.threadsAlong(2)};
    const u64 threads = u64{size_[0]} * size_[1] * size_[2];
    if (threads == 0 || threads > mostThreadsPerWorkgroup) {
      fail(ErrorCode::BadInput, "a workgroup has {} threads, and must have 1 to {}", threads,
           mostThreadsPerWorkgroup);
    }
    threads_ = static_cast<u32>(threads);
    waveCount_ = divideRoundingUp(threads_, waveSize);
    const u32 scratchSlots = tmpring::waves.of(registers.computeTmpringSize);
    if (rsrc2::scratchEnable.of(program_.rsrc2) != 0 && scratchBytes() != 0 &&
        scratchSlots < waveCount_) {
      fail(ErrorCode::BadInput, "a workgroup has {} waves, and the scratch ring room for {}",
           waveCount_, scratchSlots);
    }
  }

  void runWorkgroup(const Triple& group) {
    const u32 ldsBytes = rsrc2::computeLdsSize.of(program_.rsrc2) * rsrc2::ldsGranuleBytes;
    lds_.assign(std::min(ldsBytes, dataShareBytes), 0);
    group_ = group;
    waves_.clear();
    for (u32 index = 0; index < waveCount_; ++index) {
      launch(index);
    }
    do {
      while (std::ranges::any_of(waves_, isRunning)) {
        for (u32 index = 0; index < waveCount_; ++index) {
          takeTurn(index);
        }
      }
    } while (releaseBarrier());
  }

private:
  u32 scratchBytes() const {
    return 1024 * tmpring::waveKibibytes.of(registers_.computeTmpringSize);
  }

  void launch(u32 index) {
    Wave& wave = waves_.emplace_back(Wave{memory_, {lds_}, {gds_}});
    wave.allocatedVgprs = rsrc1::allocatedVgprs(program_.rsrc1);
    wave.alignment = static_cast<AlignmentMode>(alignmentMode.of(registers_.shMemConfig));
    wave.pc = program_.codeAddress() & addressMask;
    wave.setMode(mode::floatMode, rsrc1::floatMode.of(program_.rsrc1));
    wave.setMode(mode::dx10Clamp, rsrc1::dx10Clamp.of(program_.rsrc1));
    wave.setMode(mode::ieee, rsrc1::ieeeMode.of(program_.rsrc1));
    loadSgprs(wave, index);
    loadThreadIds(wave, index);
  }

  void loadSgprs(Wave& wave, u32 index) const {
    u32 next = std::min(rsrc2::userSgprs.of(program_.rsrc2), userDataCount);
    std::copy_n(program_.userData.begin(), next, wave.sgprs.begin());
    for (u32 axis = 0; axis < 3; ++axis) {
      if ((rsrc2::computeGroupIdEnable.of(program_.rsrc2) >> axis & 1) != 0) {
        wave.sgprs[next++] = group_[axis];
      }
    }
    if (rsrc2::computeGroupSizeEnable.of(program_.rsrc2) != 0) {
      wave.sgprs[next++] = u32{index == 0} << 31 | index << 6 | waveCount_;
    }
    if (rsrc2::scratchEnable.of(program_.rsrc2) != 0) {
      wave.sgprs[next] = index * scratchBytes();
    }
  }

  void loadThreadIds(Wave& wave, u32 index) const {
    const u32 lastAxis = rsrc2::computeThreadIdComponents.of(program_.rsrc2);
    for (u32 lane = 0; lane < waveSize && index * waveSize + lane < threads_; ++lane) {
      wave.setExec(wave.exec() | u64{1} << lane);
      u32 rest = index * waveSize + lane;
      for (u32 axis = 0; axis <= lastAxis && axis < 3; ++axis) {
        wave.vgprs[axis][lane] = rest % size_[axis];
        rest /= size_[axis];
      }
    }
  }

  /// Waves that have ended no longer count at a barrier.
  bool releaseBarrier() {
    bool released = false;
    for (Wave& wave : waves_) {
      if (wave.state == Wave::State::AtBarrier) {
        wave.state = Wave::State::Running;
        released = true;
      }
    }
    return released;
  }

  void takeTurn(u32 index) {
    Wave& wave = waves_[index];
    for (u32 count = 0; count < stepsPerTurn && isRunning(wave); ++count) {
      const Instruction in = fetch(wave, registers_.neo != 0);
      if (in.opcode == Opcode::ds_ordered_count &&
          std::ranges::any_of(std::span(waves_).first(index), isRunning)) {
        return;
      }
      const u64 address = wave.pc;
      const u64 exec = wave.exec();
      step(index, in);
      if (options_.afterInstruction && !skips(wave, in)) {
        options_.afterInstruction({group_, index, address, in, exec | wave.exec(), wave});
      }
    }
  }

  void step(u32 index, const Instruction& in) {
    Wave& wave = waves_[index];
    const u64 address = wave.pc;
    try {
      if (steps_ == options_.stepLimit) {
        fail(ErrorCode::Limit, "the dispatch has not ended after the limit of {} steps", steps_);
      }
      wave.clock = ++steps_;
      wave.pc += in.size;
      if (!options_.trace) {
        return execute(wave, in);
      }
      const Wave before = wave;
      execute(wave, in);
      options_.trace(fmt::format("{},{},{}/{} {:#x}: {}{}", group_[0], group_[1], group_[2], index,
                                 address, disassemble(in), describeChanges(before, wave)));
    } catch (Failure& failure) {
      failure.error.address = address;
      failure.error.instruction = disassemble(in);
      throw;
    }
  }

  const Registers& registers_;
  const ProgramRegisters& program_;
  WritableGuestMemory& memory_;
  const InterpreterOptions& options_;
  Triple size_{};
  u32 threads_ = 0;
  u32 waveCount_ = 0;
  u64 steps_ = 0;
  std::vector<u8> gds_ = std::vector<u8>(dataShareBytes);

  Triple group_{};
  std::vector<u8> lds_;
  std::vector<Wave> waves_;
};

} // namespace
} // namespace interpreter

Result<void> interpret(const Registers& registers, const std::array<u32, 3>& workgroups,
                       WritableGuestMemory& memory, const InterpreterOptions& options) {
  return guarded([&] {
    interpreter::Dispatch dispatch(registers, memory, options);
    if (std::ranges::count(workgroups, 0U) != 0) {
      return;
    }
    const auto& first = options.firstWorkgroup;
    for (u32 z = 0; z < workgroups[2]; ++z) {
      for (u32 y = 0; y < workgroups[1]; ++y) {
        for (u32 x = 0; x < workgroups[0]; ++x) {
          dispatch.runWorkgroup({first[0] + x, first[1] + y, first[2] + z});
        }
      }
    }
  });
}

} // namespace gcnspv::gcn
