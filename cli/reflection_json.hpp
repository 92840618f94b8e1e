#pragma once

#include "emulator-hooks/translate.hpp"

namespace gcnspv::cli {

/// As glslang names files: "comp", "vert" or "frag".
std::string_view stageExtension(gcn::Stage stage);

/// By WaveModel.
inline constexpr std::array<std::string_view, 3> waveModelNames = {"lane", "partial", "folded"};

/// The text of NAME.json.
std::string formatReflection(std::span<const Translation> stages);

} // namespace gcnspv::cli
