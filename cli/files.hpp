#pragma once

#include "ir/error.hpp"

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace gcnspv::cli {

inline constexpr u64 largestFile = u64{1} << 30;

/// Of ASCII letters.
std::string lowerCase(std::string text);
/// In either case; `suffix` is in lower case.
bool hasSuffix(std::string_view path, std::string_view suffix);
std::string_view fileNameIn(std::string_view path);
/// The path less `.case.json` or its extension.
std::string nameOfInput(const std::string& path);

inline bool namesPage(std::string_view path) {
  return hasSuffix(path, ".html") || hasSuffix(path, ".htm");
}

/// What macOS leaves beside each file in an archive or on a foreign disk.
inline bool isAppleDouble(std::string_view path) {
  return fileNameIn(path).starts_with("._");
}

struct Extent {
  u64 offset = 0;
  u64 size = 0;
};

// These throw a Failure that gives the cause; the caller names the file.
u64 sizeOfFile(const std::string& path);
std::string readFile(const std::string& path, u64 limit = largestFile);
std::string readFile(const std::string& path, Extent extent);
/// Less any byte order mark.
std::string readText(const std::string& path);
std::vector<u32> wordsOf(std::string_view bytes);

/// Puts the path in front of what `work` throws, for a command that reads several kinds of file.
auto inFile(const std::string& path, const auto& work) {
  try {
    return work();
  } catch (Failure& failure) {
    failure.error.message.insert(0, path + ": ");
    throw;
  }
}

inline std::string readNamedFile(const std::string& path) {
  return inFile(path, [&] { return readFile(path); });
}

inline std::string_view textOf(std::span<const u32> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

std::error_code lastSystemError();
bool isSameFile(const std::string& a, const std::string& b);

struct Input {
  std::string path;
  /// The path below the folder that was given, or the file's name, less its extension.
  std::string name;
  /// Set for a PATH that is missing, cannot be searched or holds nothing wanted.
  std::optional<Error> problem;
  bool wasFound = false;                    ///< In a folder, and not named by the user.
  std::optional<Extent> part;               ///< For a shader inside a larger file.
  std::string fetchShader;                  ///< The path of a vertex shader's, or empty.
  std::shared_ptr<const Input> pixelShader; ///< Makes this the vertex shader of a pair.

  /// What a file's name says, and the fetch shader beside it, are for its first shader.
  bool startsFile() const { return !part || part->offset == 0; }

  /// For messages.
  std::string label() const;
  /// Throws the problem, or what readFile throws.
  std::string read(u64 limit = largestFile) const;
};

struct Search {
  std::string_view suffix;
  std::string_view wanted; ///< What a folder without any is said to lack.
  std::string skippedFolder;
  std::size_t* passedOver = nullptr; ///< Counts the files that lack the suffix.
};

/// Each PATH that is a file, and from each folder, in sorted order, the files below it that have
/// the suffix.
std::vector<Input> findInputs(std::span<const std::string> paths, const Search& search);

/// Adds "-2", "-3"... to a name that an earlier input has, whatever its case, and says so on
/// standard error.
void makeNamesUnique(std::vector<Input>& inputs);

} // namespace gcnspv::cli
