#pragma once

#include "gcn/isa/registers.hpp"

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

namespace gcnspv::cli {

/// What a SPIR-V module needs of the pipeline's layout and of the dispatch.
struct ModuleInterface {
  /// The module must be valid.
  explicit ModuleInterface(std::span<const u32> spirv);

  /// What this needs that `other` lacks, if anything.
  std::optional<std::string> lackIn(const ModuleInterface& other) const;

  bool operator==(const ModuleInterface&) const = default;

  std::optional<gcn::Stage> stage; ///< Of the entry point `main`.
  /// The kind of descriptor, by set and binding.
  std::map<std::pair<u32, u32>, std::string_view> bindings;
  std::set<u32> inputs; ///< Their locations.
  u32 pushConstantBytes = 0;
  std::array<u32, 3> workgroupSize{};
};

} // namespace gcnspv::cli
