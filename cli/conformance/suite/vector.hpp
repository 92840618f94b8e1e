#pragma once

#include "cli/conformance/suite/code.hpp"
#include "cli/conformance/suite/edge_values.hpp"
#include "emulator-hooks/executor/prepared_stage.hpp"

#include <functional>

namespace gcnspv::conformance {

/// Where a vector's code finds its row and leaves its results. It may change any other register.
namespace reg {
inline constexpr Operand thread = vgpr(0);
inline constexpr Operand rowNumber = vgpr(1); ///< In the batch. It must stay as it is.
inline constexpr std::array<Operand, 3> sources{vgpr(4), vgpr(6), vgpr(8)};
inline constexpr Operand old = vgpr(10);
inline constexpr Operand flags = vgpr(11);
inline constexpr Operand spare = vgpr(12);   ///< Four.
inline constexpr Operand results = vgpr(16); ///< Sixteen: the first two hold `old`, the rest zero.
inline constexpr u32 vgprCount = 32;

// The branch stack takes the SGPRs below these.
inline constexpr Operand firstRowNumber = sgpr(32); ///< That of the workgroup's first thread.
inline constexpr Operand allLanes = sgpr(34);       ///< EXEC at launch. It must stay as it is.
inline constexpr Operand mostLanes = sgpr(36);      ///< A random three quarters.
inline constexpr Operand halfOfLanes = sgpr(38);
/// The row of the workgroup's first thread.
inline constexpr std::array<Operand, 3> scalarSources{sgpr(40), sgpr(42), sgpr(44)};
inline constexpr Operand scalarOld = sgpr(46);
inline constexpr Operand scalarFlags = sgpr(47);
inline constexpr Operand descriptor = sgpr(48);
inline constexpr Operand scalarSpare = sgpr(52);   ///< Twelve.
inline constexpr Operand scalarResults = sgpr(64); ///< Sixteen.
} // namespace reg

/// What games run with: single denormals are flushed, double ones kept, and NaN clamps to zero.
inline constexpr u32 usualMode =
    gcn::rsrc1::floatMode.holding(0xc0) | gcn::rsrc1::dx10Clamp.holding(1);

/// What the vectors in one pipeline have in common.
struct Frame {
  u32 threads = gcn::waveSize;
  u32 workgroups = 1; ///< For each vector.
  u32 resultWords = 4;
  u32 mostVectors = 64;
  u32 mode = usualMode; ///< Bits of RSRC1.
  u32 ldsBytes = 0;
  bool neo = false;
  Code before; ///< Runs once the row is loaded.
  Code after;  ///< Runs before the results are stored.

  u32 rows() const { return threads * workgroups; }
};

/// How far a float may be from the interpreter's. Either bound is enough.
struct Tolerance {
  u64 ulp = 0;
  double abs = 0;
};

/// A few instructions and the rows to run them on. The results must be the interpreter's to the
/// bit, but for what `floatResults` allows.
struct Vector {
  std::string name; ///< GROUP/NAME. Several vectors may share it.
  const Frame* frame = nullptr;
  Instruction subject;       ///< What a failure is blamed on.
  std::string circumstances; ///< What else a failure should mention.
  Code code;
  std::function<Row(u32 index)> row;
  /// Memory of the vector's own, which is compared too. Its workgroups share it.
  RegionMemory::Region memory;

  /// The first results are this many floats. Any NaN stands for any other.
  u32 floatResults = 0;
  gcn::OperandType floatType = gcn::OperandType::F32;
  Tolerance tolerance;
  /// Rows in which `subject` meets a denormal are reported apart, as denormals/NAME.
  bool meetsDenormals = false;
};

/// A whole dispatch or draw, for what the interpreter cannot run.
struct Scene {
  std::string name; ///< GROUP/NAME. Several scenes may share it.
  Case subject;
  /// Another way to the same result, if there is one. It runs on the device too, and what it leaves
  /// in the ranges of the subject's expectations replaces their bytes.
  std::vector<vulkan::PreparedStage> twinStages;
  /// What those stages draw, where that is not the subject.
  std::optional<Case> twin;
  /// The twin must change this many words of those ranges, or two blank pictures would agree.
  u32 leastWordsDrawn = 0;
  std::vector<Expectation> alsoExpected; ///< Of the subject, whatever the twin does.
};

struct Suite {
  std::vector<Vector> vectors;
  std::vector<Scene> scenes;

  /// Adds a vector named for the opcode of `subject`, whose rows are edge values of `types`.
  Vector& add(std::string_view group, const Frame& frame, const Instruction& subject, Code code,
              const SourceTypes& types);
};

/// Every group.
Suite wholeSuite();

} // namespace gcnspv::conformance
