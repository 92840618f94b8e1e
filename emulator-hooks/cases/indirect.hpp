#pragma once

#include "gcn/isa/registers.hpp"

#include <optional>

namespace gcnspv {

/// Where in guest memory a dispatch or draw takes its counts from.
struct Indirect {
  /// The user SGPRs that are overwritten, in the order of gcn::indirect_sgprs.
  enum Sgpr : u8 { BaseVertex, BaseInstance, DrawIndex, WorkgroupCounts };
  static constexpr std::array sgprNames = {"base_vertex", "base_instance", "draw_index",
                                           "workgroup_counts"};

  u64 address = 0;
  u32 draws = 1;
  u32 stride = 0;
  std::array<std::optional<u32>, 4> sgprs{};

  /// Sets the words that tell a shader of it. The stages must have been enabled.
  void describeIn(gcn::Registers& registers) const {
    registers.lookupMode |= gcn::lookup_mode::indirect.mask();
    registers.indirectSgprs = 0;
    for (u32 which = 0; which < sgprs.size(); ++which) {
      if (const std::optional<u32> sgpr = sgprs[which]) {
        registers.indirectSgprs |= fieldOf(which).holding(firstOf(which, registers) + *sgpr);
      }
    }
  }

  /// The reverse, for what is user data of those stages.
  void takeSgprsFrom(const gcn::Registers& registers) {
    for (u32 which = 0; which < sgprs.size(); ++which) {
      const u32 sgpr = fieldOf(which).of(registers.indirectSgprs) - firstOf(which, registers);
      sgprs[which] = sgpr < gcn::userDataCount ? std::optional(sgpr) : std::nullopt;
    }
  }

private:
  static BitField fieldOf(u32 which) {
    using namespace gcn::indirect_sgprs;
    return std::array{baseVertex, baseInstance, drawIndex, workgroupCounts}[which];
  }
  static u32 firstOf(u32 which, const gcn::Registers& registers) {
    const gcn::Stage stage = which == WorkgroupCounts ? gcn::Stage::Compute : gcn::Stage::Vertex;
    return registers.indexOf(registers.program(stage).userData[0]);
  }
};

} // namespace gcnspv
