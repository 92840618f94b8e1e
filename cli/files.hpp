#pragma once

#include "ir/error.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gcnspv::cli {

/// Throws a Failure that gives the cause; the caller names the file.
std::string readFile(const std::string& path);

/// Makes the folders on the way. The file appears whole or not at all. Throws a Failure that names
/// the file.
void writeFile(const std::string& path, std::string_view contents);

inline void writeFile(const std::string& path, std::span<const u32> words) {
  writeFile(path, {reinterpret_cast<const char*>(words.data()), words.size_bytes()});
}

bool isSameFile(const std::string& a, const std::string& b);

struct Input {
  std::string path;
  /// The path below the folder that was given, or the file's name, less its extension.
  std::string name;
  /// Set for a PATH that is missing, cannot be searched or holds nothing wanted.
  std::optional<Error> problem;

  /// Throws the problem, or what readFile throws.
  std::string read() const;
};

/// Each PATH that is a file, and from each folder, in sorted order, the files below it whose names
/// end in one of `suffixes`.
std::vector<Input> findInputs(std::span<const std::string> paths,
                              std::span<const std::string_view> suffixes);

/// Adds "-2", "-3"... to a name that an earlier input has, whatever its case, and says so on
/// standard error.
void makeNamesUnique(std::vector<Input>& inputs);

} // namespace gcnspv::cli
