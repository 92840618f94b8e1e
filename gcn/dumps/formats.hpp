#pragma once

#include "gcn/dumps/shader_file.hpp"

// The steps of parseShaderFile and readShaderFile. They throw.

namespace gcnspv::gcn {

inline constexpr u32 endProgramWord = 0xbf810000;

/// Sets the file's stage, and the registers that enable it.
void runAs(ShaderFile& file, HardwareStage stage);

/// The part of a `.sb` in front of its signature. What follows, up to the reflection data, is the
/// inner container.
inline constexpr u64 outerHeaderBytes = 0x24;

inline constexpr std::string_view containerSignature = "Shdr";
inline constexpr std::string_view pigletSignature = "\x71\xbc\x91\xe8";

bool hasContainerSignature(std::span<const std::byte> bytes, u64 position);
/// With or without its outer header.
bool isContainer(std::span<const std::byte> bytes);
/// A stricter test, for a search: it takes no footer and no text.
bool startsInnerContainer(std::span<const std::byte> bytes, u64 position);
u64 codeOffsetOf(std::span<const std::byte> inner);
/// How many of these bytes readContainer needs, if they hold that many.
std::optional<u64> sizeOfContainer(std::span<const std::byte> bytes);

/// How many of these bytes readReflectionData can use; zero if too few are there.
u64 sizeOfReflectionData(std::span<const std::byte> bytes);
void readReflectionData(ShaderFile& file, std::span<const std::byte> bytes, u64 position);

ShaderFile readContainer(std::span<const std::byte> bytes, bool isInPiglet = false);
ShaderFile readInnerContainer(std::span<const std::byte> inner);
/// Programs also store one behind its GL format word.
std::optional<u64> startOfPigletBinary(std::span<const std::byte> bytes);
/// Where the `.sb` of the Piglet binary at `position` is said to start.
std::optional<u64> containerInPiglet(std::span<const std::byte> bytes, u64 position);
ShaderFile readPigletBinary(std::span<const std::byte> bytes, u64 position);

/// Whether the first record is an fpPS4 dump's, and whether all of them fill the file exactly.
bool startsAsFpPs4Dump(std::span<const std::byte> bytes);
bool isFpPs4Dump(std::span<const std::byte> bytes);
/// For bytes of which isFpPs4Dump holds.
std::vector<u64> startsOfFpPs4Dumps(std::span<const std::byte> bytes);
ShaderFile readFpPs4Dump(std::span<const std::byte> bytes);

bool decodesUpToAnEnd(std::span<const std::byte> bytes);
/// With or without a footer.
ShaderFile readCode(std::span<const std::byte> bytes);

inline constexpr std::string_view footerSignature = "OrbShdr";
/// The first word of `s_mov_b32 vcc_hi, literal`.
inline constexpr std::string_view footerAnnouncement = "\xff\x03\xeb\xbe";
inline constexpr u64 footerBytes = 28;

/// The `OrbShdr` record that follows a shader's code and tables.
struct Footer {
  u64 position = 0;
  std::optional<HardwareStage> stage;
  u32 codeBytes = 0;
  u32 maskBytes = 0; ///< Directly in front of the footer.
  u32 slotBytes = 0; ///< In front of those.
  u64 hash = 0;
};

/// The footer at this very byte, if there is one and its code fits in front of it.
std::optional<Footer> footerAt(std::span<const std::byte> bytes, u64 position);

/// Where the console's compiler says, in the instruction at `start`, that the footer is.
std::optional<u64> announcedFooter(std::span<const std::byte> bytes, u64 start);

/// The footer of the code that starts at byte 0.
std::optional<Footer> findFooter(std::span<const std::byte> bytes);

std::vector<UsageSlot> readUsageSlots(std::span<const std::byte> bytes);

/// Gives a parsed file its stage, registers, vertex inputs and image types, and lists each guess
/// among its assumptions. Throws.
void inferWhatIsMissing(ShaderFile& file, const FileHints& hints);

} // namespace gcnspv::gcn
