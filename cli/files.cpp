#include "cli/files.hpp"

#include "cli/console.hpp"
#include "emulator-hooks/cases/case_file.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>

namespace gcnspv::cli {
namespace {

namespace fs = std::filesystem;

Input problemWith(const fs::path& path, std::string message) {
  return {path.string(), path.generic_string(), Error{ErrorCode::BadInput, std::move(message)}};
}

std::vector<Input> searchFolder(const fs::path& root, const Search& search) {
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
        if (!isSameFile(path, search.skippedFolder)) {
          folders.push_back(entry->path());
        }
      } else if (search.suffix.empty() ||
                 (hasSuffix(path, search.suffix) && !isAppleDouble(path))) {
        inputs.push_back({.path = path,
                          .name = nameOfInput(entry->path().lexically_relative(root).string()),
                          .wasFound = true});
      } else if (search.passedOver != nullptr) {
        ++*search.passedOver;
      }
    }
    if (error) {
      inputs.push_back(problemWith(folder, "cannot search the folder: " + error.message()));
    }
  }
  if (inputs.empty()) {
    inputs.push_back(problemWith(root, fmt::format("the folder holds no {}", search.wanted)));
  }
  std::sort(inputs.begin(), inputs.end(),
            [](const Input& a, const Input& b) { return a.path < b.path; });
  return inputs;
}

} // namespace

std::error_code lastSystemError() {
  return {errno, std::generic_category()};
}

std::string lowerCase(std::string text) {
  for (char& letter : text) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return text;
}

bool hasSuffix(std::string_view path, std::string_view suffix) {
  return path.size() >= suffix.size() &&
         lowerCase(std::string(path.substr(path.size() - suffix.size()))) == suffix;
}

std::string_view fileNameIn(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

std::string nameOfInput(const std::string& path) {
  const std::string text = fs::path(path).generic_string();
  if (hasSuffix(text, caseFileSuffix)) {
    return text.substr(0, text.size() - caseFileSuffix.size());
  }
  return fs::path(path).replace_extension().generic_string();
}

u64 sizeOfFile(const std::string& path) {
  std::error_code error;
  const u64 size = fs::file_size(path, error);
  if (error) {
    std::error_code ignored;
    fail(ErrorCode::BadInput, "cannot read it: {}",
         fs::is_other(path, ignored) ? "not a regular file" : error.message());
  }
  return size;
}

std::string readFile(const std::string& path, Extent extent) {
  std::string contents(extent.size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (extent.offset != 0) {
    file.seekg(static_cast<std::streamoff>(extent.offset));
  }
  if (!file.read(contents.data(), static_cast<std::streamsize>(extent.size))) {
    fail(ErrorCode::BadInput, "cannot read it: {}",
         file.eof() ? "it ends early" : lastSystemError().message());
  }
  return contents;
}

std::string readFile(const std::string& path, u64 limit) {
  const u64 size = sizeOfFile(path);
  if (size > limit) {
    const bool inMebibytes = limit >= 1 << 20;
    fail(ErrorCode::Limit, "the file is larger than the limit of {} {}",
         limit >> (inMebibytes ? 20 : 10), inMebibytes ? "MiB" : "KiB");
  }
  return readFile(path, Extent{0, size});
}

std::string readText(const std::string& path) {
  constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
  const std::string text = readFile(path);
  if (text.find('\0') != std::string::npos) {
    fail(ErrorCode::BadInput, "it has zero bytes, so it is binary or UTF-16; save it as UTF-8");
  }
  return text.substr(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
}

std::vector<u32> wordsOf(std::string_view bytes) {
  if (bytes.size() % 4 != 0) {
    fail(ErrorCode::BadInput,
         "word {}: the file ends inside it, so it is cut off or not made of 4-byte words",
         bytes.size() / 4);
  }
  std::vector<u32> words(bytes.size() / 4);
  bytes.copy(reinterpret_cast<char*>(words.data()), bytes.size());
  return words;
}

bool isSameFile(const std::string& a, const std::string& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

std::string Input::label() const {
  const std::string own = part ? fmt::format("{} at byte {:#x}", path, part->offset) : path;
  return pixelShader ? own + " with " + pixelShader->label() : own;
}

std::string Input::read(u64 limit) const {
  if (problem) {
    throw Failure(*problem);
  }
  return part ? readFile(path, *part) : readFile(path, limit);
}

std::vector<Input> findInputs(std::span<const std::string> paths, const Search& search) {
  std::vector<Input> inputs;
  for (const std::string& path : paths) {
    std::error_code error;
    if (fs::is_directory(path, error)) {
      std::ranges::move(searchFolder(path, search), std::back_inserter(inputs));
    } else if (error) {
      inputs.push_back(problemWith(path, error.message()));
    } else {
      inputs.push_back({path, nameOfInput(fs::path(path).filename().string())});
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
    printError("gcnspv: {}: named {}, as an earlier input is named {}\n", input->label(), name,
               input->name);
    input->name = std::move(name);
  }
}

} // namespace gcnspv::cli
