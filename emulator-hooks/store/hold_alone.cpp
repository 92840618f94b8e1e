#include "emulator-hooks/store/hold_alone.hpp"

#ifdef _WIN32
#include "emulator-hooks/store/nap.hpp"

#include <windows.h>

#include <array>
#include <chrono>
#endif

namespace gcnspv::store {

#ifdef _WIN32

namespace {

std::shared_ptr<void> openHandle(const Path& path, DWORD access, DWORD sharing) {
  const HANDLE file =
      CreateFileW(path.c_str(), access, sharing, nullptr, OPEN_EXISTING, 0, nullptr);
  return file != INVALID_HANDLE_VALUE ? std::shared_ptr<void>(file, CloseHandle) : nullptr;
}

/// Zeros if there is no such file.
std::array<DWORD, 3> identityOf(const Path& path) {
  BY_HANDLE_FILE_INFORMATION info{};
  if (const auto file =
          openHandle(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)) {
    GetFileInformationByHandle(file.get(), &info);
  }
  return {info.dwVolumeSerialNumber, info.nFileIndexHigh, info.nFileIndexLow};
}

} // namespace

// Windows renames no file that SQLite has open, so every connection has to end first. Those that
// have met the damage too soon do.
std::shared_ptr<void> holdAlone(Connection connection) {
  const Path path = connection->path();
  const auto damaged = identityOf(path);
  connection.reset();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  do {
    std::shared_ptr<void> file = openHandle(path, GENERIC_READ, FILE_SHARE_DELETE);
    if (identityOf(path) != damaged) {
      return nullptr;
    }
    if (file) {
      return file;
    }
    nap();
  } while (std::chrono::steady_clock::now() < deadline);
  fail(ErrorCode::BadInput, "another program has it open");
}

#else

std::shared_ptr<void> holdAlone(Connection connection) {
  retryWhileLocked([&] {
    if (!connection->hasMoved()) {
      connection->claim();
    }
  });
  if (connection->hasMoved()) {
    return nullptr;
  }
  return connection;
}

#endif

} // namespace gcnspv::store
