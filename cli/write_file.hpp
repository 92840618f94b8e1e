#pragma once

#include "cli/files.hpp"

namespace gcnspv::cli {

/// Makes the folders on the way. The file appears whole or not at all. Throws a Failure that names
/// the file.
void writeFile(const std::string& path, std::string_view contents);

inline void writeFile(const std::string& path, std::span<const u32> words) {
  writeFile(path, textOf(words));
}

/// The same for a file that exists. It keeps its permissions, and a link to it stays one.
void replaceFile(const std::string& path, std::string_view contents);

/// Removes the temporary files that killed runs left in this file's folder, once for each folder.
/// `writeFile` does so too.
void removeLeftoversBeside(const std::string& path);

/// Throws if writing `output` would replace `input`.
void requireApart(const std::string& output, const std::string& input);

/// To standard output if `output` is empty. It must not replace any of `inputs`.
void writeResult(const std::string& output, std::initializer_list<std::string> inputs,
                 std::string_view text);

} // namespace gcnspv::cli
