#pragma once

#include "ir/error.hpp"

#include <functional>
#include <span>
#include <vector>

namespace gcnspv::gcn {

/// A label that starts one of a listing's programs: `pixel_shader`, or `pixel_shader_1a0` for the
/// shader at that byte of a file of several.
struct ProgramName {
  std::string role; ///< A stage's name, "fetch" or "copy"; empty if it is not known.
  std::optional<u64> offset;

  std::string label() const;
  static std::optional<ProgramName> of(std::string_view label);
};

// With a program's label after them, these name the memory on its two sides. That may stay where it
// is when the code moves or grows.
inline constexpr std::string_view beforePrefix = "before_";
inline constexpr std::string_view afterPrefix = "after_";

struct Placement {
  u64 address = 0;
  u64 before = 0;
  u64 after = 0;

  bool operator==(const Placement&) const = default;
};

struct AssembledProgram {
  ProgramName name;
  Placement placement;
  std::vector<u32> words;
  std::vector<u32> lines; ///< The line of the listing that made each word.
};

struct AssemblyOptions {
  std::string fileName; ///< For messages.
  bool isNeo = false;   ///< As if the listing started with `.neo`.
  /// Sets each placement, from the names and sizes. It is called until those settle, and may throw
  /// a Failure. Without it the programs follow one another.
  std::function<void(std::span<AssembledProgram>)> place;
};

/// Assembles a listing, whose language docs/listings.md gives, to at least one program. The
/// message for a mistake starts with FILE:LINE:COLUMN.
Result<std::vector<AssembledProgram>> assembleListing(std::string_view text,
                                                      const AssemblyOptions& options = {});

} // namespace gcnspv::gcn
