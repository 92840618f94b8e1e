#pragma once

#include "transform/reflection.hpp"

#include <gcnspv/gcnspv.h>

#include <string>
#include <vector>

namespace gcnspv::lookup {

/// What a host is told of a shader in words.
class Remarks {
public:
  /// `whyGenerated` must be a literal. It is null for a guest's shader.
  Remarks(const Reflection& reflection, bool isGeneric, const char* whyGenerated);
  // It points into itself.
  Remarks(const Remarks&) = delete;
  Remarks& operator=(const Remarks&) = delete;

  /// Has both refer to the texts that this owns.
  void lendTo(Reflection& reflection, gcnspv_shader& view) const;

  const char* const whyGenerated;

private:
  std::string waveModelReason_;
  std::vector<std::string> assumptions_;
  std::vector<const char*> assumptionViews_;
  std::vector<gcnspv_slow_path> slowPaths_;
};

} // namespace gcnspv::lookup
