#pragma once

#include "gcn/guest_memory.hpp"
#include "ir/module.hpp"

#include <string>
#include <vector>

namespace gcnspv::cli {

/// A listing, and the guest instruction that each of its lines comes from.
struct AddressedText {
  std::string text;
  std::vector<std::optional<u64>> addresses;

  void addLine(std::string_view line, std::optional<u64> address = {}) {
    (text += line) += '\n';
    addresses.push_back(address);
  }
};

/// SPIR-V with an OpLine wherever the guest instruction changes. The line is the low 32 bits of
/// its address, and the column the bits above.
Vec<u32> writeWithGuestLines(ir::Module module);

/// SPIR-V assembly in which a comment gives the guest instruction of each such line. Throws.
std::string disassembleWithGuestLines(std::span<const u32> spirv, const gcn::GuestMemory& memory);

/// The assembly of such SPIR-V, less its OpLines. Throws.
AddressedText disassembleByAddress(std::span<const u32> spirv);

/// GLSL with a comment wherever the guest instruction changes.
std::string withGuestComments(const AddressedText& glsl, const gcn::GuestMemory& memory);

} // namespace gcnspv::cli
