#pragma once

#include "ir/error.hpp"

#include <string_view>

namespace gcnspv::cli {

/// What a command returns.
enum class ExitStatus : u8 { Success = 0, InputFailed = 1, WrongUsage = 2 };

/// Prints "gcnspv: SUBJECT: cause" to standard error. The subject is usually a file.
ExitStatus reportFailure(std::string_view subject, const Error& error);

/// Runs `work`, and reports what it throws as a failure of `subject`.
template <typename Work>
ExitStatus attempt(std::string_view subject, Work&& work) {
  const Result<void> result = guarded(work);
  return result ? ExitStatus::Success : reportFailure(subject, result.error());
}

} // namespace gcnspv::cli
