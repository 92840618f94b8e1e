#pragma once

#include "gcn/isa/instruction.hpp"
#include "gcn/isa/registers.hpp"
#include "ir/function.hpp"
#include "transform/options.hpp"

#include <vector>

namespace gcnspv {

class Compilation;

/// The pixel, vertex or thread that is traced.
struct TraceSubject {
  gcn::Stage stage = gcn::Stage::Compute;
  /// A pixel's X and Y, a vertex's number, or a workgroup's X, Y and Z.
  std::array<u32, 3> place{};
  u32 thread = 0;              ///< In that workgroup, counted with X fastest.
  std::optional<u32> instance; ///< Of a vertex. Without it, all are traced.
};

/// A buffer in guest memory, which starts as zeros. An entry is a word that names its run and its
/// EntryLayout, and then values. A run is one invocation: overdraw and instances make several.
namespace probe_log {
inline constexpr u32 runCountWord = 0;
inline constexpr u32 lengthWord = 1; ///< Counts the words of entries, also those that had no room.
inline constexpr u32 firstEntryWord = 4;
inline constexpr u32 wordsInUnit = 4; ///< Entries are stored in whole units, and so padded.
inline constexpr BitField layout{0, 20};
inline constexpr BitField run{20, 12};
inline constexpr u32 mostRuns = 1U << run.width;
inline constexpr u32 longestEntry = 128;
} // namespace probe_log

/// A place in the shader whose values are logged.
struct ProbeSite {
  enum class Kind : u8 {
    Start, ///< Its value is a pixel's depth, or a vertex's instance.
    Instruction,
    Exit, ///< Of a pixel shader. Its value says whether the pixel is kept.
  };
  /// How one of gcn::tracedRegistersOf is logged.
  enum class Form : u8 { Unknown, LaneBit, Word, TwoWords };

  Kind kind = Kind::Instruction;
  std::vector<Form> values;
  u64 address = 0;
  gcn::Instruction instruction;
};

/// One entry serves a row of sites in a block: it has each one's guard, and then its values. Stores
/// are what drivers take long to compile, so it leaves out constants and repeats, and packs bits.
struct EntryLayout {
  /// Where a guard or a word is. Word 0 stands for `constant`.
  struct Source {
    u32 word = 0;
    BitField bits{0, 32};
    u32 constant = 0;
  };

  u32 firstSite = 0;
  u32 siteCount = 1;
  u32 words = 1;
  std::vector<Source> sources;
};

/// Instruments the translation of one stage, so that it logs what the subject executes. The shader
/// gets the wave model and the inputs that it has without probes. A value that it would take more
/// than that to compute is Unknown.
class Probes {
public:
  /// The log has room for `capacity` words of entries.
  Probes(const TraceSubject& subject, u64 logAddress, u32 capacity)
      : subject(subject), logAddress(logAddress), capacity(capacity) {}

  const TraceSubject subject;
  const u64 logAddress;
  const u32 capacity;

  // Of the last translation.
  std::vector<ProbeSite> sites;
  std::vector<EntryLayout> layouts;
  WaveModel waveModel = WaveModel::Lane;

  /// Entries that have no room all go to one place behind the others.
  u32 logBytes() const {
    return 4 * (probe_log::firstEntryWord + capacity + probe_log::longestEntry);
  }

  /// In place of gcnspv::runPasses, for a shader that was lifted with probes.
  void runPasses(Compilation& compilation);

private:
  void hide(Compilation& compilation);
  /// Leaves probes whose literal is a site, and whose values are words or bools.
  void restore(Compilation& compilation);
  void keepSubjectsCopy(Compilation& compilation) const;
  /// Leaves probes whose literal is a layout. They hold where any of their sites does.
  void joinNeighbours(Compilation& compilation);
  void lower(Compilation& compilation);

  Vec<ir::Block> blocksWithProbes_;
  u32 idsBefore_ = 0; ///< Later ones were made while the probes were hidden.
};

} // namespace gcnspv
