#include "cli/console.hpp"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

namespace gcnspv::cli {
namespace {

std::atomic<int> outputErrno = 0;

} // namespace

void reserveStandardStreams() {
#ifndef _WIN32
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // It gets the lowest free number, and writes to it still fail.
    if (fcntl(stream, F_GETFD) == -1) {
      open("/dev/null", O_RDONLY);
    }
  }
#endif
}

void writeOutput(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    outputErrno = errno;
  }
}

void writeError(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

Result<void> flushOutput() {
  if (std::fflush(stdout) != 0) {
    outputErrno = errno;
  }
  if (outputErrno == 0) {
    return {};
  }
  return Error{ErrorCode::BadInput,
               "cannot write it: " + std::generic_category().message(outputErrno)};
}

ExitStatus reportFailure(std::string_view subject, const Error& error) {
  std::ignore = flushOutput();
  printError("gcnspv: {}: {}\n", subject, error.describe());
  return ExitStatus::InputFailed;
}

} // namespace gcnspv::cli
