#pragma once

#include "transform/lower/image/texture_candidates.hpp"
#include "transform/wave/scratch_accesses.hpp"

#include <map>

namespace gcnspv::lower {

/// Finds the reads that may follow a write of the same guest memory through another binding, where
/// one of the two is an image. Vulkan would give them stale data.
class ReadBacks {
public:
  explicit ReadBacks(MemoryPass& pass) : pass_(pass) {}

  /// Each is made through the written image, or else in guest memory, or is refused. The plan then
  /// requires the descriptors to overlap as they do now. `candidates` are those of each image
  /// operation in turn.
  void find(std::span<const Candidates> candidates);
  /// Whether the operation reads such memory, or wrote it.
  bool involves(ir::Id operation) const;

  /// Sets `stores`, `isShared` and `isInMemory`.
  void describe(Texture& texture);

private:
  using Words = std::array<ResourcePlan::Node, 8>;

  /// An instruction with one of its descriptors.
  struct Access {
    ir::Id id;
    TextureWords words;
    ImageReach reach;
    bool isBuffer = false;
    bool reads = false;
    bool writes = false;
    bool mayBeStale = false; ///< As in a Texture.
    /// For a T# from the heap, its words in the IR; `words` then means nothing.
    std::array<ir::Id, 8> fromHeap{};

    bool isFromHeap() const { return fromHeap[0] != ir::Id::None; }
    bool isLike(const Access& other) const {
      return words.texture == other.words.texture && reach == other.reach &&
             isBuffer == other.isBuffer && fromHeap == other.fromHeap;
    }
  };

  void collect(ir::Id id, const Candidates* candidates, const ScratchAccesses& scratch);
  Vec<u8> findAccessesAfter(std::size_t first) const;
  Overlap overlapOf(const Access& first, const Access& second);
  void relate(const Access& write, const Access& read);
  void share(const Access& access);
  void describeFromHeap(Texture& texture, const Access& write, const Access& read);
  /// `how` ends the refusal, if a texture of the two cannot be reached there and neither may be
  /// stale.
  void moveToMemory(const Access& write, const Access& read, std::string_view how);
  void moveOverlappingToMemory();
  bool isInMemory(const Access& access) const {
    return !access.isBuffer && std::ranges::count(inMemory_, access.words.texture) != 0;
  }

  MemoryPass& pass_;
  Vec<Access> accesses_; ///< In the order of the layout.
  std::map<std::pair<ir::Id, Words>, Vec<ImageStore>> stores_;
  Vec<Words> shared_;
  Vec<Words> inMemory_;
  Vec<std::pair<const Access*, const Access*>> overlapping_; ///< A write, and a read after it.
  Vec<std::pair<const Access*, const Access*>> withHeap_;    ///< The same, if either is from it.
  Vec<ImageStore> ownStores_; ///< Of the texture from the heap that was last described.
};

} // namespace gcnspv::lower
