#include "transform/lower/image/read_backs.hpp"

#include "gcn/memory_operations.hpp"
#include "transform/lower/image/stored_texels.hpp"
#include "transform/wave/image_traffic.hpp"
#include "transform/wave/mixed_layouts.hpp"

namespace gcnspv::lower {

using namespace ir;
using gcn::TextureAction;

namespace {

/// Filtering in software is too slow for every texture with levels, and few of those are written.
bool mayBeReadAsStored(const Texture& texture) {
  return !texture.isNull() && texture.kind != gcn::TexelKind::Fmask && !texture.isMultisampled() &&
         std::has_single_bit(gcn::texelBytesOf(texture.dataFormat())) &&
         !gcn::formatInfoOf(texture.dataFormat()).hasStencil() &&
         (!texture.control.hasSampler() || texture.hasOneLevel());
}

} // namespace

void ReadBacks::collect(Id id, const Candidates* candidates, const ScratchAccesses& scratch) {
  const Module& module = pass_.module;
  if (gcn::isTextureOperation(module[id].op)) {
    const gcn::TextureOperation image(module, id);
    const bool reads = ImageTraffic::readsTexels(image);
    if (reads || image.writes) {
      Access access{id,
                    {},
                    ImageTraffic::reachOf(image),
                    false,
                    reads,
                    image.writes,
                    candidates->mayBeStale(pass_.tracer, id)};
      if (candidates->needHeap()) {
        std::ranges::copy(module.operands(image.texture()), access.fromHeap.begin());
        accesses_.push_back(access);
      }
      for (const TextureWords& words : candidates->words) {
        access.words = words;
        accesses_.push_back(access);
      }
    }
  } else if (gcn::isBufferOperation(module[id].op) && !scratch.contains({module, id})) {
    const gcn::MemoryOperation buffer(module, id);
    accesses_.push_back({id,
                         {memoryReachedBy(pass_.tracer, buffer)},
                         {},
                         true,
                         buffer.op != Op::BufferStore,
                         buffer.writes,
                         !pass_.tracer.alwaysRuns(id)});
  }
}

/// For each access, whether control can come to it from a write that is like the one at `first`.
Vec<u8> ReadBacks::findAccessesAfter(std::size_t first) const {
  const Function& lifted = pass_.builder.function;
  const auto blockOf = [&](std::size_t i) { return pass_.module[accesses_[i].id].block; };
  Vec<u8> follows(accesses_.size());
  Table<BlockId, Id> writeIn(lifted.blockCount(), Id::None);
  Vec<BlockId> open;
  for (std::size_t i = first; i < accesses_.size(); ++i) {
    Id& write = writeIn[blockOf(i)];
    follows[i] = u8{write != Id::None && write != accesses_[i].id};
    if (write == Id::None && accesses_[i].writes && accesses_[i].isLike(accesses_[first])) {
      write = accesses_[i].id;
      open.push_back(blockOf(i));
    }
  }
  Table<BlockId, u8> isReached(lifted.blockCount());
  while (!open.empty()) {
    const BlockId block = open.back();
    open.pop_back();
    for (const BlockId next : lifted[block].successors) {
      if (std::exchange(isReached[next], 1) == 0) {
        open.push_back(next);
      }
    }
  }
  for (std::size_t i = 0; i < accesses_.size(); ++i) {
    follows[i] |= isReached[blockOf(i)];
  }
  return follows;
}

void ReadBacks::find(std::span<const Candidates> candidates) {
  const ScratchAccesses scratch(pass_.module, pass_.builder.function, pass_.shader);
  auto next = candidates.begin();
  for (const BlockId block : pass_.builder.function.layout) {
    for (const Id instruction : pass_.builder.function[block].body) {
      const bool usesImage = gcn::isTextureOperation(pass_.module[instruction].op);
      collect(instruction, usesImage ? &*next++ : nullptr, scratch);
    }
  }
  Vec<const Access*> writes;
  for (std::size_t first = 0; first < accesses_.size(); ++first) {
    const Access& write = accesses_[first];
    if (!write.writes ||
        std::ranges::any_of(writes, [&](const Access* seen) { return seen->isLike(write); })) {
      continue;
    }
    writes.push_back(&write);
    const Vec<u8> follows = findAccessesAfter(first);
    for (std::size_t i = 0; i < accesses_.size(); ++i) {
      if (follows[i] != 0 && accesses_[i].reads && !(write.isBuffer && accesses_[i].isBuffer)) {
        relate(write, accesses_[i]);
      }
    }
  }
  moveOverlappingToMemory();
}

Overlap ReadBacks::overlapOf(const Access& first, const Access& second) {
  const Access& image = first.isBuffer ? second : first;
  const Access& other = first.isBuffer ? first : second;
  if (!other.isBuffer && image.words.texture == other.words.texture) {
    return Overlap::SameView;
  }
  if (!pass_.shader.hasUserData) {
    pass_.reflection.assume(
        "what is read after a store shares no memory with it, if either is an image");
  }
  ResourcePlan::ImageOverlap pair{image.words.texture, other.words.texture, image.reach,
                                  other.reach, other.isBuffer};
  pair.overlap = ImageTraffic::overlapNow(pass_.tracer, pair);
  Vec<ResourcePlan::ImageOverlap>& required = pass_.tracer.plan.imageOverlaps;
  if (std::ranges::count(required, pair) == 0) {
    constexpr std::size_t mostPairs = 1 << 13;
    if (required.size() == mostPairs) {
      fail(ErrorCode::Limit, "more than {} pairs of descriptors are written and then read",
           mostPairs);
    }
    required.push_back(pair);
  }
  return pair.overlap;
}

void ReadBacks::relate(const Access& write, const Access& read) {
  if (write.isFromHeap() || read.isFromHeap()) {
    withHeap_.emplace_back(&write, &read);
    return;
  }
  const Overlap overlap = overlapOf(write, read);
  if (overlap == Overlap::None) {
    return;
  }
  overlapping_.emplace_back(&write, &read);
  if (overlap == Overlap::Other) {
    return moveToMemory(write, read,
                        write.isBuffer  ? "a buffer, and it is an image here"
                        : read.isBuffer ? "an image, and it is a buffer here"
                                        : "an image of another layout");
  }
  // These go through their own storage view.
  const auto writesOwnView = [&](const Access& each) {
    return each.writes && !each.isBuffer && !each.isFromHeap() &&
           each.words.texture == read.words.texture;
  };
  if (!gcn::TextureOperation(pass_.module, read.id).control.hasSampler() &&
      std::ranges::any_of(accesses_, writesOwnView)) {
    if (overlap != Overlap::SameView) {
      return moveToMemory(write, read,
                          "a T# of other levels or slices, and this one is written too");
    }
    const auto isWide = [&](const Access& each) {
      return gcn::TextureOperation(pass_.module, each.id).control.isWideAtomic();
    };
    if (write.words.texture != read.words.texture || isWide(write) != isWide(read)) {
      share(write);
      share(read);
    }
    return;
  }
  Vec<ImageStore>& stores = stores_[{read.id, read.words.texture}];
  for (const ImageStore& earlier : stores) {
    if (overlapOf({earlier.instruction, earlier.words, earlier.reach}, write) > Overlap::SameView) {
      return moveToMemory(write, read, "two T#s that share only some levels or slices");
    }
  }
  const ImageStore store{write.id, write.words, write.reach};
  if (std::ranges::count(stores, store) == 0) {
    stores.push_back(store);
  }
  share(write);
}

void ReadBacks::share(const Access& access) {
  if (std::ranges::count(shared_, access.words.texture) == 0) {
    shared_.push_back(access.words.texture);
  }
}

void ReadBacks::moveToMemory(const Access& write, const Access& read, std::string_view how) {
  const auto canMove = [&](const Access& each) {
    return each.isBuffer || isInMemory(each) ||
           hasAddressableTexels(knownLayout(pass_.tracer, each.words));
  };
  if (canMove(write) && canMove(read)) {
    for (const Access* access : {&write, &read}) {
      if (!access->isBuffer && !isInMemory(*access)) {
        inMemory_.push_back(access->words.texture);
      }
    }
  } else if (write.mayBeStale || read.mayBeStale) {
    // Games leave a T# behind when they give its memory to something else.
    pass_.reflection.assume("a tiled, compressed or multisampled texture overlaps what the shader "
                            "writes or reads in another layout, and one of the two is not used");
  } else {
    pass_.builder.origin = pass_.module[read.id].origin;
    unsupported(pass_.builder,
                fmt::format("this may read memory that the shader has stored to through {}; the "
                            "texture is tiled, compressed or multisampled",
                            how));
  }
}

/// An image would miss what is stored to memory, and memory what is stored to an image.
void ReadBacks::moveOverlappingToMemory() {
  for (std::size_t moved = 0; std::exchange(moved, inMemory_.size()) != inMemory_.size();) {
    for (const auto& [write, read] : overlapping_) {
      if (isInMemory(*write) || isInMemory(*read)) {
        moveToMemory(*write, *read, "several descriptors of different layouts");
      }
    }
  }
}

bool ReadBacks::involves(Id operation) const {
  return std::ranges::any_of(accesses_, [&](const Access& access) {
    return access.id == operation && std::ranges::any_of(overlapping_, [&](const auto& pair) {
             return &access == pair.second || (access.writes && access.isLike(*pair.first));
           });
  });
}

/// No lookup sees a T# from the heap, so the shader itself must tell whether it is the other.
void ReadBacks::describeFromHeap(Texture& texture, const Access& write, const Access& read) {
  const auto own = std::ranges::find(accesses_, texture.instruction(), &Access::id);
  const bool isRead = own != accesses_.end() && &*own == &read;
  if (own == accesses_.end() || !own->isFromHeap() ||
      !(isRead || (own->writes && own->isLike(write)))) {
    return;
  }
  const Access& other = isRead ? write : read;
  const bool isSame = write.fromHeap == read.fromHeap;
  if (isSame || (other.isFromHeap() && (own->writes || mayBeReadAsStored(texture)))) {
    // A storage view shows the texels as they are now, through whichever T# they were stored.
    texture.isShared |= own->writes;
    if (!own->writes && ownStores_.empty()) {
      const Access& through = isSame ? write : read;
      ownStores_.push_back({through.id, texture.words, through.reach});
      texture.stores = ownStores_;
    }
  } else if (other.isFromHeap() || other.isBuffer || !pass_.shader.hasUserData) {
    pass_.reflection.assume("a texture from the heap that is read after a store, or stored to "
                            "before a read, shares no memory with that buffer or other texture");
  } else if (const auto sameBase = pass_.tracer.apply(Op::IEqual, 1, texture.words.texture[0],
                                                      other.words.texture[0]);
             !texture.isNull() && texture.known(sameBase, 0) != 0) {
    pass_.builder.origin = pass_.module[read.id].origin;
    unsupported(pass_.builder, "this may read a texture that the shader has stored to, and one of "
                               "the two T#s is chosen as the shader runs");
  }
}

void ReadBacks::describe(Texture& texture) {
  const Words& words = texture.words.texture;
  texture.isInMemory = std::ranges::count(inMemory_, words) != 0;
  texture.isShared = std::ranges::count(shared_, words) != 0;
  if (const auto found = stores_.find({texture.instruction(), words});
      found != stores_.end() && !texture.isInMemory) {
    texture.stores = found->second;
  }
  ownStores_.clear();
  for (const auto& [write, read] : withHeap_) {
    describeFromHeap(texture, *write, *read);
  }
}

} // namespace gcnspv::lower
