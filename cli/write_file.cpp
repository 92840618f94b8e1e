#include "cli/write_file.hpp"

#include "cli/console.hpp"
#include "cli/interrupts.hpp"

#include <filesystem>
#include <fstream>
#include <mutex>
#include <random>
#include <set>

namespace gcnspv::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporaryPrefix = ".gcnspv-";
constexpr std::string_view temporarySuffix = ".tmp";

/// One for each thread, as a file system finds a name that it has just seen faster than a new one.
const std::string& temporaryName() {
  thread_local const std::string name = [] {
    std::random_device random;
    return fmt::format("{}{:08x}{:08x}{}", temporaryPrefix, random(), random(), temporarySuffix);
  }();
  return name;
}

bool isTemporary(std::string_view name) {
  return name.size() == temporaryName().size() && name.starts_with(temporaryPrefix) &&
         name.ends_with(temporarySuffix);
}

std::error_code writeInPlace(const fs::path& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  if (!file) {
    return lastSystemError();
  }
  file.write(contents.data(), static_cast<std::streamsize>(contents.size()));
  file.close();
  return file ? std::error_code{} : lastSystemError();
}

std::error_code writeAndRename(const fs::path& path, std::string_view contents,
                               std::optional<fs::perms> permissions = std::nullopt) {
  const Uninterrupted stretch;
  const fs::path temporary = path.parent_path() / temporaryName();
  std::error_code error;
  // The folder may be missing, and another run that starts now takes the file for a leftover.
  constexpr u32 mostTries = 16;
  for (u32 tries = 0; tries < mostTries; ++tries) {
    error = writeInPlace(temporary, contents);
    if (!error && permissions) {
      fs::permissions(temporary, *permissions, error);
    }
    if (!error) {
      fs::rename(temporary, path, error);
    }
    if (error != std::errc::no_such_file_or_directory) {
      break;
    }
    std::error_code noFolder;
    if (path.has_parent_path() && !fs::create_directories(path.parent_path(), noFolder) &&
        noFolder) {
      return noFolder;
    }
  }
  if (error) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
  }
  return error;
}

} // namespace

void removeLeftoversBeside(const std::string& path) {
  static std::mutex mutex;
  static std::set<std::string> swept;
  const std::string folder = path.substr(0, path.size() - fileNameIn(path).size());
  const std::lock_guard lock(mutex);
  if (!swept.insert(folder).second) {
    return;
  }
  std::error_code error;
  for (fs::directory_iterator entry(folder + ".", error), end; entry != end;
       entry.increment(error)) {
    if (isTemporary(fileNameIn(entry->path().string()))) {
      std::error_code ignored;
      fs::remove(entry->path(), ignored);
    }
  }
}

void writeFile(const std::string& path, std::string_view contents) {
  removeLeftoversBeside(path);
  // Renaming would replace a link, or a device such as /dev/null, instead of writing through it.
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path, error);
  error = fs::is_symlink(status) || fs::is_other(status) ? writeInPlace(path, contents)
                                                         : writeAndRename(path, contents);
  if (error) {
    fail(ErrorCode::BadInput, "cannot write {}: {}", path, error.message());
  }
}

void replaceFile(const std::string& path, std::string_view contents) {
  std::error_code error;
  const fs::path file = fs::canonical(path, error);
  const fs::file_status status = error ? fs::file_status() : fs::status(file, error);
  if (!fs::is_regular_file(status) ||
      (status.permissions() & fs::perms::owner_write) == fs::perms::none) {
    fail(ErrorCode::BadInput, "cannot write {}: it is read-only, or not a plain file", path);
  }
  removeLeftoversBeside(file.string());
  if (error = writeAndRename(file, contents, status.permissions()); error) {
    fail(ErrorCode::BadInput, "cannot write {}: {}", path, error.message());
  }
}

void requireApart(const std::string& output, const std::string& input) {
  if (isSameFile(output, input)) {
    fail(ErrorCode::BadInput, "{} is an input; choose another name", output);
  }
}

void writeResult(const std::string& output, std::initializer_list<std::string> inputs,
                 std::string_view text) {
  if (output.empty()) {
    writeOutput(text);
  } else {
    for (const std::string& input : inputs) {
      requireApart(output, input);
    }
    writeFile(output, text);
  }
}

} // namespace gcnspv::cli
