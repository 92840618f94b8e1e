#include "cli/convert/graph_picture.hpp"

#include <fmt/format.h>

#include <bit>

namespace gcnspv::cli {
namespace {

constexpr u32 boxWidth = 140;
constexpr u32 boxHeight = 20;
constexpr u32 rowHeight = 36;
constexpr u32 indentation = 10;
constexpr u32 deepestIndentation = 8;
constexpr u32 widestBow = 50;

struct Box {
  u32 x = 0;
  u32 y = 0;
};

Table<ir::BlockId, Box> placeBoxes(const ir::Function& function) {
  Table<ir::BlockId, Box> boxes(function.blockCount());
  std::vector<ir::BlockId> merges; // A construct is the run of the layout from header to merge.
  u32 y = 1;
  for (const ir::BlockId id : function.layout) {
    if (!merges.empty() && merges.back() == id) {
      merges.pop_back();
    }
    const u32 depth = std::min(static_cast<u32>(merges.size()), deepestIndentation);
    boxes[id] = {widestBow + indentation * depth, std::exchange(y, y + rowHeight)};
    if (function[id].merge != ir::BlockId::None) {
      merges.push_back(function[id].merge);
    }
  }
  return boxes;
}

std::string drawEdge(Box from, Box to, bool isOtherwise) {
  const std::string_view kind = isOtherwise ? "otherwise" : "";
  if (to.y == from.y + rowHeight) {
    return fmt::format(R"(<path class="{}" d="M{},{}V{}"/>)", kind, to.x + boxWidth / 2,
                       from.y + boxHeight, to.y);
  }
  const bool goesBack = to.y <= from.y;
  const u32 rows = (goesBack ? from.y - to.y : to.y - from.y) / rowHeight;
  const u32 bow = std::min(widestBow, 14 + 9 * static_cast<u32>(std::bit_width(rows)));
  const u32 side = goesBack ? 0 : boxWidth;
  const u32 turn = goesBack ? std::min(from.x, to.x) - bow : std::max(from.x, to.x) + side + bow;
  const u32 leaves = from.y + boxHeight - 5;
  const u32 arrives = to.y + 5;
  return fmt::format(R"(<path class="{0} {1}" d="M{2},{3}C{4},{3} {4},{6} {5},{6}"/>)", kind,
                     goesBack ? "loop" : "", from.x + side, leaves, turn, to.x + side, arrives);
}

} // namespace

std::string drawGraph(const ir::Module& module) {
  const ir::Function& function = module.functions[0];
  const Table<ir::BlockId, Box> boxes = placeBoxes(function);
  std::string shapes;
  u32 right = 0;
  for (const ir::BlockId id : function.layout) {
    const ir::Block& block = function[id];
    const Box box = boxes[id];
    const bool isAdded = block.role != ir::BlockRole::Original;
    const auto address = guestAddressOf(module, block);
    constexpr std::array roles{"block", "clone", "trampoline", "selector"};
    shapes += fmt::format(
        R"(<rect class="{}" x="{}" y="{}" width="{}" height="{}" rx="3"/><text x="{}" y="{}">{}</text>)",
        isAdded                                     ? "added"
        : block.continueTarget != ir::BlockId::None ? "loop"
                                                    : "",
        box.x, box.y, boxWidth, boxHeight, box.x + 6, box.y + 14,
        address && !isAdded ? fmt::format("{:#x}", *address) : roles[indexOf(block.role)]);
    for (std::size_t i = 0; i < block.successors.size(); ++i) {
      shapes += drawEdge(box, boxes[block.successors[i]], i == 1);
    }
    right = std::max(right, box.x + boxWidth + widestBow);
  }
  return fmt::format(R"(<svg width="{}" height="{}">{}</svg>)", right,
                     rowHeight * function.layout.size(), shapes);
}

std::optional<u64> guestAddressOf(const ir::Module& module, const ir::Block& block) {
  for (const ir::Id id : block.body) {
    if (const auto address = module.guestAddress(module[id].origin)) {
      return address;
    }
  }
  return module.guestAddress(module[block.terminator].origin);
}

} // namespace gcnspv::cli
