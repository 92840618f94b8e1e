#include "cli/files.hpp"

#include "emulator-hooks/cases/case_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>

namespace gcnspv::cli {
namespace {

namespace fs = std::filesystem;

constexpr u64 largestFileBytes = u64{1} << 30;

std::error_code lastSystemError() {
  return {errno, std::generic_category()};
}

std::error_code writeInPlace(const fs::path& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  file.write(contents.data(), static_cast<std::streamsize>(contents.size()));
  file.close();
  return file ? std::error_code{} : lastSystemError();
}

std::error_code writeAndRename(const fs::path& path, std::string_view contents) {
  std::error_code error;
  if (path.has_parent_path() && !fs::create_directories(path.parent_path(), error) && error) {
    return error;
  }
  thread_local std::mt19937_64 random(std::random_device{}());
  const fs::path temporary = path.parent_path() / fmt::format(".{:016x}.tmp", random());
  error = writeInPlace(temporary, contents);
  if (!error) {
    fs::rename(temporary, path, error);
  }
  if (error) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
  }
  return error;
}

std::string nameOf(fs::path relative) {
  const std::string text = relative.generic_string();
  if (text.ends_with(caseFileSuffix)) {
    return text.substr(0, text.size() - caseFileSuffix.size());
  }
  return relative.replace_extension().generic_string();
}

std::string lowerCase(std::string text) {
  for (char& letter : text) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return text;
}

Input problemWith(const fs::path& path, std::string message) {
  return {path.string(), path.generic_string(), Error{ErrorCode::BadInput, std::move(message)}};
}

std::vector<Input> searchFolder(const fs::path& root, std::span<const std::string_view> suffixes) {
  std::vector<Input> inputs;
  // One folder at a time, so that an unreadable one does not end the search.
  std::vector<fs::path> folders = {root};
  while (!folders.empty()) {
    const fs::path folder = std::move(folders.back());
    folders.pop_back();
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      const std::string path = entry->path().string();
      std::error_code ignored;
      if (entry->is_directory(ignored) && !entry->is_symlink(ignored)) {
        folders.push_back(entry->path());
      } else if (std::any_of(suffixes.begin(), suffixes.end(),
                             [&](std::string_view suffix) { return path.ends_with(suffix); })) {
        inputs.push_back({path, nameOf(entry->path().lexically_relative(root))});
      }
    }
    if (error) {
      inputs.push_back(problemWith(folder, "cannot search the folder: " + error.message()));
    }
  }
  if (inputs.empty()) {
    inputs.push_back(
        problemWith(root, fmt::format("the folder holds no {} file", fmt::join(suffixes, " or "))));
  }
  std::sort(inputs.begin(), inputs.end(),
            [](const Input& a, const Input& b) { return a.path < b.path; });
  return inputs;
}

} // namespace

std::string readFile(const std::string& path) {
  std::error_code error;
  if (fs::is_other(path, error)) {
    fail(ErrorCode::BadInput, "cannot read it: not a regular file");
  }
  const u64 size = fs::file_size(path, error);
  if (error) {
    fail(ErrorCode::BadInput, "cannot read it: {}", error.message());
  }
  if (size > largestFileBytes) {
    fail(ErrorCode::Limit, "the file is larger than the limit of {} MiB", largestFileBytes >> 20);
  }
  std::string contents(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(contents.data(), static_cast<std::streamsize>(size))) {
    fail(ErrorCode::BadInput, "cannot read it: {}", lastSystemError().message());
  }
  return contents;
}

void writeFile(const std::string& path, std::string_view contents) {
  // Renaming would replace a link, or a device such as /dev/null, instead of writing through it.
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path, error);
  error = fs::is_symlink(status) || fs::is_other(status) ? writeInPlace(path, contents)
                                                         : writeAndRename(path, contents);
  if (error) {
    fail(ErrorCode::BadInput, "cannot write {}: {}", path, error.message());
  }
}

bool isSameFile(const std::string& a, const std::string& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

std::string Input::read() const {
  if (problem) {
    throw Failure(*problem);
  }
  return readFile(path);
}

std::vector<Input> findInputs(std::span<const std::string> paths,
                              std::span<const std::string_view> suffixes) {
  std::vector<Input> inputs;
  for (const std::string& path : paths) {
    std::error_code error;
    if (fs::is_directory(path, error)) {
      const std::vector<Input> found = searchFolder(path, suffixes);
      inputs.insert(inputs.end(), found.begin(), found.end());
    } else if (error) {
      inputs.push_back(problemWith(path, error.message()));
    } else {
      inputs.push_back({path, nameOf(fs::path(path).filename())});
    }
  }
  return inputs;
}

void makeNamesUnique(std::vector<Input>& inputs) {
  std::map<std::string, u32> lastNumber; // Of each name taken; its first holder is number 1.
  std::vector<Input*> repeats;
  for (Input& input : inputs) {
    if (!input.problem && !lastNumber.emplace(lowerCase(input.name), 1).second) {
      repeats.push_back(&input);
    }
  }
  for (Input* input : repeats) {
    std::string name;
    do {
      name = fmt::format("{}-{}", input->name, ++lastNumber[lowerCase(input->name)]);
    } while (!lastNumber.emplace(lowerCase(name), 1).second);
    fmt::print(stderr, "gcnspv: {}: named {}, as an earlier input is named {}\n", input->path, name,
               input->name);
    input->name = std::move(name);
  }
}

} // namespace gcnspv::cli
