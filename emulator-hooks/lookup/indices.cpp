#include "emulator-hooks/lookup/indices.hpp"

#include "gcn/isa/graphics_registers.hpp"
#include "ir/error.hpp"

#include <cstring>

namespace gcnspv::lookup {
namespace {

/// Of one primitive of a list; zero for a type that shares vertices.
u32 verticesInListed(const gcnspv_work& work) {
  switch (work.primitive_type) {
  case gcn::pointListPrimitive:
    return 1;
  case gcn::lineListPrimitive:
    return 2;
  case gcn::triangleListPrimitive:
  case gcn::rectListPrimitive:
    return 3;
  case gcn::quadListPrimitive:
  case gcn::lineListAdjacencyPrimitive:
    return 4;
  case gcn::triangleListAdjacencyPrimitive:
    return 6;
  case gcn::patchPrimitive:
    return work.stages[1]->shader->patch_control_points;
  default:
    return 0;
  }
}

class IndexRewriter {
public:
  IndexRewriter(const gcnspv_work& work, const gcnspv_indices& indices, std::span<u32> into)
      : work_(work), indices_(indices), into_(into),
        lastProvokes_((work.flags & GCNSPV_WORK_LAST_PROVOKING_VERTEX) != 0) {}

  std::size_t run() {
    for (u64 end = 0; end <= indices_.count; ++end) {
      if (end == indices_.count || isRestart(end)) {
        addRun(end - first_);
        first_ = end + 1;
      }
    }
    return count_;
  }

private:
  u32 indexAt(u64 place) const {
    if (indices_.data == nullptr) {
      return static_cast<u32>(place);
    }
    return indices_.index_bytes == 2 ? elementAt<u16>(place) : elementAt<u32>(place);
  }

  /// With its size known, the copy is one load and no call.
  template <typename Index>
  u32 elementAt(u64 place) const {
    Index index = 0;
    std::memcpy(&index, static_cast<const u8*>(indices_.data) + place * sizeof index, sizeof index);
    return index;
  }

  bool isRestart(u64 place) const {
    return indices_.restarts != 0 && indices_.data != nullptr &&
           indexAt(place) == (indices_.restart_index & (~0U >> (32 - 8 * indices_.index_bytes)));
  }

  void put(u32 index) {
    if (count_ < into_.size()) {
      into_[count_] = index;
    }
    ++count_;
  }
  void add(u64 vertex) { put(indexAt(first_ + vertex)); }
  void addFirst(u64 vertices) {
    for (u64 vertex = 0; vertex < vertices; ++vertex) {
      add(vertex);
    }
  }
  void restart() {
    if (count_ != 0) {
      put(~0U);
    }
  }

  /// As a strip or fan of its own, turned so that its vertex `provoking` comes at `place`.
  void addTriangle(const std::array<u64, 3>& vertices, u32 provoking, u32 place) {
    restart();
    for (u32 i = 0; i < 3; ++i) {
      add(vertices[(3 + provoking - place + i) % 3]);
    }
  }

  /// The vertices between two restarts.
  void addRun(u64 length) {
    if (work_.primitive_type == gcn::quadStripPrimitive) {
      // Cut from the first vertex to the last, so that either can provoke both halves.
      for (u64 at = 0; at + 4 <= length; at += 2) {
        addTriangle({at, at + 1, at + 3}, lastProvokes_ ? 2 : 0, lastProvokes_ ? 2 : 0);
        addTriangle({at, at + 3, at + 2}, lastProvokes_ ? 1 : 0, lastProvokes_ ? 2 : 0);
      }
    } else if (work_.primitive_type == gcn::polygonPrimitive &&
               (work_.flags & GCNSPV_WORK_REWRITE_INDICES) != 0) {
      // A polygon's first vertex always provokes, and a fan's second or third.
      for (u64 at = 1; at + 2 <= length; ++at) {
        addTriangle({0, at, at + 1}, 0, lastProvokes_ ? 2 : 1);
      }
    } else if (const u32 each = verticesInListed(work_); each != 0) {
      addFirst(length - length % each);
    } else if (length > 1) {
      restart();
      addFirst(length);
      if (work_.primitive_type == gcn::lineLoopPrimitive) {
        add(0);
      }
    }
  }

  const gcnspv_work& work_;
  const gcnspv_indices& indices_;
  std::span<u32> into_;
  bool lastProvokes_;
  u64 first_ = 0; ///< Of the current run.
  std::size_t count_ = 0;
};

} // namespace

std::size_t rewriteIndices(const gcnspv_work& work, const gcnspv_indices& indices,
                           std::span<u32> into) {
  if (work.primitive_type == 0) {
    fail(ErrorCode::BadInput, "the work is a dispatch, which has no indices");
  }
  if (const u32 bytes = indices.index_bytes; indices.data != nullptr && bytes != 2 && bytes != 4) {
    fail(ErrorCode::BadInput, "`index_bytes` is {}, not 2 or 4", bytes);
  }
  const std::size_t count = IndexRewriter(work, indices, into).run();
  if (into.data() != nullptr && count > into.size()) {
    fail(ErrorCode::BadInput, "the draw has {} indices, and `into` has room for {}", count,
         into.size());
  }
  return count;
}

} // namespace gcnspv::lookup
