#pragma once

#include "cli/convert/debug_info.hpp"
#include "cli/convert/interface_names.hpp"

namespace gcnspv::cli {

/// A module from `writeWithGuestLines` as Vulkan GLSL that means the same, by SPIRV-Cross. Throws.
AddressedText toGlsl(std::span<const u32> spirv, const InterfaceNames& names,
                     const gcn::GuestMemory& memory);

} // namespace gcnspv::cli
