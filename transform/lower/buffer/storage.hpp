#pragma once

#include "gcn/memory_operations.hpp"
#include "transform/lower/pass_state.hpp"

namespace gcnspv::lower {

enum class Space : u8 {
  Buffer,
  Workgroup,
  Private,
  Guest, ///< Reached through the page table.
};

/// An array of words.
struct Region {
  Space space = Space::Guest;
  u32 buffer = 0;                 ///< Which of Storage's.
  ir::Id variable = ir::Id::None; ///< In the Workgroup and Private spaces.
  u32 bytes = 0;                  ///< That addresses may cover there, if it is known.
};

/// What an address counts. Only an access to whole words of a storage buffer counts those,
/// which lets neighbouring accesses share it and differ only in `extraWords`.
enum class Counting : u8 { Bytes, Words };

/// Where an access goes: `extraWords` after the word that holds the byte at `address`. In a storage
/// buffer that must lie below 4 GiB even if it is out of range, as Vulkan's offsets may not wrap.
struct Location {
  Region region;
  ir::Value address;
  ir::Value extraWords;
  /// Where this is false, loads give zero and stores are dropped.
  ir::Value inRange;
  /// Bits 32 to 39 of a guest address.
  ir::Value addressHigh;
  Counting counting = Counting::Bytes;

  /// In the region.
  ir::Value firstWord() const;
};

/// A byte offset that no binding reaches, with room for four words. A device with
/// robustBufferAccess2 reads zero there, and drops stores.
inline constexpr u32 pastAnyBinding = 0xfffffff0;
/// Likewise, with room for `longestReach` bytes.
inline constexpr u32 wellPastAnyBinding = 0xfffe0000;
inline constexpr u32 longestReach = 0x10000;

/// A sum as its variable and its constant, if so many units are within `longestReach`. Else the
/// whole and zero.
std::pair<ir::Value, u32> splitNearSum(ir::Value sum, u32 unitBytes);

/// What a scan of the lifted code tells about its use of memory.
struct MemoryUse {
  bool writesBuffers = false;
  bool writesImages = false;
  bool writesShared = false;
  /// It uses GDS, or LDS that lies in a storage buffer.
  bool sharesThroughBuffer = false;
  /// It has barriers, or relies on lockstep.
  bool synchronizesInvocations = false;
  /// It bypasses or invalidates the cache, to talk to other workgroups.
  bool synchronizesWorkgroups = false;
};

/// Declares storage buffers, and moves words and parts of words in any space.
class Storage {
public:
  explicit Storage(MemoryPass& pass) : pass(pass), builder(pass.builder) {}

  MemoryPass& pass;
  ir::Builder& builder;
  MemoryUse use;

  /// A storage buffer at the next binding. Guest buffers may overlap each other.
  Region addBuffer(bool holdsGuestMemory);
  BufferBinding& bindingOf(Region region) { return buffers_[region.buffer].binding; }
  void makeCoherent(Region region);
  /// For a buffer that is only read, but whose bytes a write through another may change.
  void noteOverlap(Region region) { buffers_[region.buffer].mayOverlapWrite = true; }
  bool mayOverlapWrite(Region region) const { return buffers_[region.buffer].mayOverlapWrite; }

  /// Whether the device checks each access against the binding.
  bool refusesFarAccess(Region region) const {
    return region.space == Space::Buffer && pass.device.robustBufferAccess2;
  }
  /// Whether the device can be left to refuse it once it is `steeredAway`. Extra words that are not
  /// a constant could take it round into the binding again.
  bool canSteer(const Location& location) const {
    return refusesFarAccess(location.region) && location.extraWords.constant();
  }
  /// Whether a load may be steered away. Stores go to the same place, and Mesa would hand their
  /// values to the load.
  bool readsZeroFarAway(Region region) const {
    return refusesFarAccess(region) && !use.writesBuffers;
  }
  /// Needs no check: it lies past the binding unless it is in range and `guard` holds.
  static Location steeredAway(Location location, ir::Value guard);

  /// The word at `location`.
  ir::Value load(const Location& location, bool isVolatile = false);
  /// A word of a buffer whose binding has `uniformBytes`.
  ir::Value loadUniform(Region region, u32 word);
  /// A vector of two to four words of guest memory, which share their search for a page.
  ir::Value loadTogether(const Location& first, u32 words, bool isVolatile = false);
  /// The byte or short at `location`, zero-extended.
  ir::Value loadNarrow(const Location& location, u32 bytes, bool isVolatile = false);

  /// These leave the range check to the caller.
  void store(const Location& location, ir::Value unit, u32 bytes = 4);
  void storeNarrow(const Location& location, u32 bytes, ir::Value value);
  /// Spares the word's other bits, which other invocations may be writing.
  void storeBits(const Location& location, ir::Value first, ir::Value count, ir::Value value);
  /// The same, but with a plain store if the bits fill the word.
  void storeField(const Location& location, ir::Value first, ir::Value count, ir::Value value);

  /// What `use` makes of a pointer to the unit of `bytes` at `location`, if `condition` holds and
  /// the page is mapped; otherwise `fallback`.
  template <typename Use>
  ir::Value withPointer(const Location& location, u32 bytes, bool writes, ir::Value condition,
                        ir::Value fallback, Use usePointer) {
    if (location.region.space != Space::Guest) {
      return builder.when(condition, fallback,
                          [&] { return usePointer(pointerInto(location, bytes)); });
    }
    const Page page = findPage(location);
    report(page, condition, writes);
    return builder.when(condition & page.isMapped, fallback,
                        [&] { return usePointer(pointerInto(page, bytes)); });
  }

  /// A barrier of the guest's, or one that stands in for a wave's lockstep.
  void synchronize(SpvScope scope);
  void invalidateCache();

  void noteRead(Region region);
  void noteWrite(Region region);

  /// Decorates the buffers by how they were used.
  void finish();

private:
  struct Buffer {
    BufferBinding binding;
    /// The same memory as units of 1, 2, 4 and 8 bytes, each declared when needed.
    std::array<ir::Id, 4> views{};
    ir::Id texels = ir::Id::None; ///< In place of those, as is the next.
    ir::Id uniform = ir::Id::None;
    bool holdsGuestMemory = false;
    bool coherent = false;
    bool mayOverlapWrite = false;
  };

  struct Page {
    ir::Value isMapped;
    ir::Value deviceAddress;
    ir::Value offset;   ///< Of the location.
    ir::Value isMissed; ///< Only if pages are reported.
    ir::Value leafNumber;
    ir::Value numberInLeaf;
  };

  ir::Id unitType(u32 bytes);
  ir::Id blockOf(u32 bytes);
  ir::Id viewOf(Region region, u32 bytes);
  bool isReadAsTexels(Region region) const;
  ir::Value fetchTexel(const Location& location);
  ir::Value pointerInto(const Location& location, u32 bytes);
  ir::Value pointerInto(const Page& page, u32 bytes);
  ir::Value loadFromPage(const Page& page, u32 words, ir::Value condition, bool isVolatile);
  Page findPage(const Location& location);
  /// Marks a miss or a write where `condition` holds, if the host asks for that.
  void report(const Page& page, ir::Value condition, bool writes);
  void addMemoryOperands(ir::OperandList& operands, Region region, u32 bytes,
                         bool isVolatile) const;

  Vec<Buffer> buffers_;
  std::optional<Region> pageTable_;
  std::optional<Region> pageReport_;
  bool writesGuestMemory_ = false;
};

/// The bit at which the unit of `bytes` that holds `address` starts in its word.
inline ir::Value firstBitInWord(ir::Value address, u32 bytes) {
  return (address & (4 - bytes)) << 3;
}

/// An array of words for each of an invocation's lanes.
class PrivateArray {
public:
  PrivateArray(MemoryPass& pass, u32 words) {
    const ir::Id type = pass.interface.arrayOf(ir::type::U32, words);
    for (u32 copy = 0; copy < pass.layout.copies; ++copy) {
      variables_.push_back(pass.interface.variable(SpvStorageClassPrivate, type));
    }
  }

  Region regionFor(const gcn::MemoryOperation& operation) const {
    return {.space = Space::Private, .variable = variables_[operation.access.copy]};
  }

private:
  Vec<ir::Id> variables_;
};

} // namespace gcnspv::lower
