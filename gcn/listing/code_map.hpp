#pragma once

#include "gcn/isa/instruction.hpp"
#include "ir/error.hpp"

#include <map>
#include <span>
#include <vector>

namespace gcnspv::gcn {

/// A constant that is added to the address from an s_getpc_b64. Places are bytes from the start of
/// the code, and may lie outside it.
struct Distance {
  enum Form : u8 { Added, Subtracted, InDwords, UpperHalf };

  Form form;
  i64 from;
  i64 to;
};

/// Which words of a program are instructions, and which instructions depend on where others lie.
class CodeMap {
public:
  /// Follows the flow from the first word. It refers to `words`.
  explicit CodeMap(std::span<const u32> words);

  /// The word behind the last instruction that the flow reaches.
  std::size_t reachedEnd() const { return reachedEnd_; }
  /// Where the reached code finds data, in bytes.
  const std::vector<i64>& dataPlaces() const { return dataPlaces_; }

  /// Takes for instructions all else that decodes and follows no data place, as a computed jump may
  /// lead there.
  void fillGaps();

  enum Use : u8 { Unknown, Start, Second, Data };
  Use useOf(std::size_t word) const { return uses_[word]; }
  Result<Instruction> instructionAt(std::size_t word) const;

  /// By the word at which the instruction starts.
  std::map<std::size_t, Distance> distances;
  /// Instructions that add a register to the address from an s_getpc_b64.
  std::vector<std::size_t> computedDistances;

private:
  /// Marks the instruction there, if one fits.
  std::optional<Instruction> claim(std::size_t word);
  void followFrom(std::size_t word, std::vector<i64>& branches);
  void followProgramCounter(std::size_t word, const Instruction& getpc);
  bool looksLikeCode(i64 place) const;
  bool holds(i64 place) const { return place >= 0 && place < std::ssize(words_) * 4; }

  std::span<const u32> words_;
  std::vector<Use> uses_;
  std::size_t reachedEnd_ = 0;
  std::vector<i64> pointedTo_; ///< Not yet told apart.
  std::vector<i64> dataPlaces_;
};

struct RegisterCounts {
  u32 vgprs = 0;
  u32 sgprs = 0;
};
/// Up to the highest that the reached code names.
RegisterCounts registersNamedIn(std::span<const u32> words);

} // namespace gcnspv::gcn
