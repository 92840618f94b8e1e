#include "ir/error.hpp"

#include <new>

namespace gcnspv {

std::string Error::describe() const {
  if (!address) {
    return message;
  }
  if (instruction.empty()) {
    return fmt::format("at {:#x}: {}", *address, message);
  }
  return fmt::format("at {:#x} ({}): {}", *address, instruction, message);
}

void throwFailure(ErrorCode code, std::optional<u64> address, std::string message) {
  throw Failure({.code = code, .message = std::move(message), .address = address});
}

Error currentError() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure.error;
  } catch (const std::bad_alloc&) {
    return {.code = ErrorCode::Limit, .message = "out of memory"};
  } catch (const std::exception& exception) {
    return {.code = ErrorCode::Internal, .message = exception.what()};
  } catch (...) {
    return {.code = ErrorCode::Internal, .message = "unknown exception"};
  }
}

} // namespace gcnspv
