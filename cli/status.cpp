#include "cli/status.hpp"

#include <cstdio>

namespace gcnspv::cli {

ExitStatus reportFailure(std::string_view subject, const Error& error) {
  std::fflush(stdout);
  fmt::print(stderr, "gcnspv: {}: {}\n", subject, error.describe());
  return ExitStatus::InputFailed;
}

} // namespace gcnspv::cli
