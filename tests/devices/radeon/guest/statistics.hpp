#pragma once

#include <gcnspv/gcnspv.h>

#include <chrono>
#include <map>
#include <set>
#include <string>

namespace gcnspv::radeon {

/// Counts what a guest's requests gave. Its text is in lines of `name: number`.
class Statistics {
public:
  void add(const gcnspv_work& work, std::chrono::nanoseconds time);
  /// Of the requests since the last call; empty if there were none.
  std::string endSubmission();
  std::string totals() const;

private:
  using Hashes = std::set<std::pair<uint64_t, uint64_t>>;

  Hashes shaders_;
  Hashes variants_;
  std::map<std::string_view, uint64_t> variantsWith_; ///< By wave model.
  uint64_t requests_ = 0;
  std::chrono::nanoseconds time_{};
};

} // namespace gcnspv::radeon
