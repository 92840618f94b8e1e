#pragma once

#include "ir/expected.hpp"
#include "ir/integers.hpp"

#include <fmt/format.h>

#include <exception>
#include <optional>
#include <string>
#include <utility>

namespace gcnspv {

enum class ErrorCode : u8 {
  BadInput,       ///< Malformed code, file or state.
  Unsupported,    ///< Legal on the guest, but gcnspv cannot give the hardware's answer.
  MissingFeature, ///< The device lacks something that the shader needs.
  Limit,          ///< Past one of gcnspv's stated limits.
  Device,         ///< Vulkan failed, or there is no device.
  Internal,       ///< A bug in gcnspv.
  NotRun,         ///< From the executor alone: the pipeline compiled, and no more was asked for.
};

struct Error {
  ErrorCode code = ErrorCode::Internal;
  std::string message;
  std::optional<u64> address; ///< Of the guest instruction at fault.
  std::string instruction;    ///< Its disassembly.

  /// The message, with the address and instruction where they are known.
  std::string describe() const;
};

template <typename T>
using Result = Expected<T, Error>;

/// Carries an Error from deep inside a pass to the entry point, which returns it: see `guarded`.
struct Failure : std::exception {
  explicit Failure(Error cause) : error(std::move(cause)) {}
  const char* what() const noexcept override { return error.message.c_str(); }

  Error error;
};

[[noreturn]] void throwFailure(ErrorCode code, std::optional<u64> address, std::string message);

template <typename... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throwFailure(code, std::nullopt, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void failAt(std::optional<u64> address, ErrorCode code,
                         fmt::format_string<Args...> format, Args&&... args) {
  throwFailure(code, address, fmt::format(format, std::forward<Args>(args)...));
}

/// The Error for the exception being handled.
Error currentError();

/// Runs `work` and returns what it throws as an Error.
template <typename Work>
auto guarded(Work&& work) -> Result<decltype(work())> {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (...) {
    return currentError();
  }
}

/// The inverse of `guarded`.
template <typename T>
T orThrow(Result<T> result) {
  if (!result) {
    throw Failure(std::move(result.error()));
  }
  if constexpr (!std::is_void_v<T>) {
    return std::move(*result);
  }
}

} // namespace gcnspv
