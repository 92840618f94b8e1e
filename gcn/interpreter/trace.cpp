#include "gcn/interpreter/wave.hpp"

#include "gcn/isa/disassembler.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gcnspv::gcn::interpreter {
namespace {

std::string describeLanes(std::span<const u32> lanes) {
  std::string text;
  for (auto first = lanes.begin(); first != lanes.end();) {
    const auto last = std::find_if(first, lanes.end(), [&](u32 value) { return value != *first; });
    text += fmt::format("{}{:x}", text.empty() ? "" : " ", *first);
    if (last - first > 1) {
      text += fmt::format("*{}", last - first);
    }
    first = last;
  }
  return text;
}

} // namespace

std::string describeChanges(const Wave& before, const Wave& after) {
  std::string text;
  for (u32 code = 0; code < after.sgprs.size(); ++code) {
    if (after.sgprs[code] != before.sgprs[code]) {
      text += fmt::format(" {}={:x}", scalarRegisterName(code, 1), after.sgprs[code]);
    }
  }
  if (after.scc != before.scc) {
    text += fmt::format(" scc={:d}", after.scc);
  }
  if (after.mode != before.mode) {
    text += fmt::format(" mode={:x}", after.mode);
  }
  for (u32 number = 0; number < after.vgprs.size(); ++number) {
    if (after.vgprs[number] != before.vgprs[number]) {
      text += fmt::format(" v{}=[{}]", number, describeLanes(after.vgprs[number]));
    }
  }
  return text.empty() ? text : " ;" + text;
}

} // namespace gcnspv::gcn::interpreter
