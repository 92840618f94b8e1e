#pragma once

#include "emulator-hooks/lookup/hash.hpp"
#include "transform/resources/resource_plan.hpp"

#include <gcnspv/gcnspv.h>

namespace gcnspv::lookup {

/// Where a plan works, and leaves what it found. It only grows, so a warm run allocates nothing.
struct PlanOutput {
  gcnspv_bound_stage bound{}; ///< All but `shader` and `code`.
  /// Empty if all is as when the plan was made, which is the usual case and needs no hashing.
  std::optional<Hash> key;
  std::optional<u64> unmappedAddress; ///< Of the first word that must be mapped, and is not.
  u64 unmappedSlots = 0;              ///< A hash of which such words there are, wherever they lie.
  std::vector<u32> observed;

  u32 room = 0; ///< The size of each of these.
  std::vector<u32> words;
  std::vector<gcnspv_buffer_range> ranges;
  std::vector<gcnspv_guest_buffer> guestBuffers;
  std::vector<gcnspv_range> reads;
  std::vector<u32> strides;
  std::vector<gcnspv_invalid_descriptor> invalid;
};

/// A ResourcePlan made ready for each draw. Its values lie in one array of words, where moving a
/// value costs no step, and neighbouring loads are one call into the host.
///
/// Where the requirements are not met, it hashes what they come to. So one run serves all the
/// translations whose plans differ in nothing else.
class CompiledPlan {
public:
  /// `seed` goes into each key. Throws a Failure if the plan is malformed.
  CompiledPlan(const ResourcePlan& plan, gcn::Stage stage, const Hash& seed);
  // It points into itself.
  CompiledPlan(const CompiledPlan&) = delete;
  CompiledPlan& operator=(const CompiledPlan&) = delete;

  /// The key of the draws that the plan's own translation is right for.
  static Hash keyOf(const ResourcePlan& plan, const Hash& seed);

  /// False if memory that it needs is unmapped, or descriptors overlap in another way.
  bool run(const gcn::Registers& registers, const gcn::GuestMemory& memory, PlanOutput& out) const;
  /// What its requirements, registers, aliasing and overlaps come to, in that order, with unmapped
  /// memory as zeros. The plan must have no called code.
  const std::vector<u32>& observe(const gcn::Registers& registers, const gcn::GuestMemory& memory,
                                  PlanOutput& out) const;

  u64 bytes() const { return block_.size(); }

private:
  friend class PlanCompiler;

  /// An index in the array of words.
  using Slot = u32;
  using Descriptor = std::array<Slot, 4>;

  static constexpr u32 seedWords = sizeof(Hash) / 4;

  // These slots come first, and the constants after them.
  static constexpr Slot zeroSlot = 0;
  static constexpr Slot codeAddressSlot = 1;
  static constexpr Slot userDataSlot = 3;
  static constexpr Slot firstConstantSlot = userDataSlot + gcn::userDataCount;

  struct Value {
    Slot low = zeroSlot;
    Slot high = zeroSlot;

    u64 in(const u32* slots) const { return join64(slots[low], slots[high]); }
  };

  /// The operations on words that most plans are made of have a kind of their own.
  enum class Kind : u8 {
    Read,
    AnyOperation,
    RegisterWord,
    LookupSerial,
    TexelKind,
    ValidBuffer,
    ValidTexture,
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Maximum,
    Field, ///< Shifts right by `b`, and masks with `c`. Neither is a slot.
    Equal,
    NotEqual,
    Less,
    Select,
  };

  /// For a Read or an AnyOperation, `a` is its index.
  struct Instruction {
    Kind kind;
    Slot result;
    Slot a;
    Slot b;
    Slot c;
  };

  /// Its result takes two slots.
  struct AnyOperation {
    ir::Op op;
    u8 width;
    u8 resultWidth;
    std::array<Value, 3> inputs;
  };

  struct Move {
    Slot from;
    Slot to;
  };

  struct Read {
    Value address;
    u32 offset;
    u32 count;
    Slot first;
    u64 mustBeMapped; ///< A bit for each word.
  };

  /// Of a slot or of a register, with what they were when the plan was made.
  struct Bits {
    u32 index;
    u32 mask;
    u32 value;
  };

  struct Buffer {
    Descriptor words;
    u32 overhang;
    bool unbounded;
    bool mustBeMapped;
  };

  struct VertexBuffer {
    Descriptor words;
    Slot firstRecord;
    u32 offset;
  };

  struct Aliasing {
    std::array<Descriptor, 2> words;
    std::array<BufferUse, 2> uses;
    bool areApart;
  };

  struct CalledCode {
    Value address;
    i64 offset;
    u32 count;
  };

  void read(u32 index, const gcn::GuestMemory& memory, PlanOutput& out) const;
  void apply(const Instruction& step, u32* slots) const;
  void compute(const gcn::Registers& registers, const gcn::GuestMemory& memory,
               PlanOutput& out) const;
  static void readWordByWord(const Read& read, u64 address, const gcn::GuestMemory& memory,
                             PlanOutput& out);
  static bool holds(const Aliasing& pair, const u32* slots);
  static Overlap overlapOf(const ImagePair<Slot>& pair, const u32* slots);
  bool aliasesAsAssumed(const u32* slots) const;
  bool imagesOverlapAsAssumed(const u32* slots) const;
  bool readCalledCode(const gcn::GuestMemory& memory, PlanOutput& out) const;
  bool meetsRequirements(const gcn::Registers& registers, const u32* slots) const;
  u32* copyKeyBits(const gcn::Registers& registers, const u32* slots, u32* next) const;
  Hash makeKey(const gcn::Registers& registers, u32* slots) const;
  void bind(PlanOutput& out) const;
  void listInvalid(PlanOutput& out) const;
  gcnspv_buffer_range rangeOf(const Buffer& buffer, const gcn::BufferDescriptor& descriptor) const;
  static gcnspv_buffer_range rangeOf(const VertexBuffer& buffer, const u32* slots);

  /// They are compiled into vectors, and then packed into one block, to lie close in the cache.
  template <template <typename> typename List>
  struct Lists {
    List<u32> constants;
    List<Instruction> steps;
    List<Read> reads;
    List<Bits> keySlots;
    List<Bits> keyRegisters;
    List<CalledCode> calledCode;
    List<u32> calledWords;
    List<Move> wordMoves;
    List<Move> fourWordMoves;
    List<Buffer> buffers;
    List<VertexBuffer> vertexBuffers;
    List<Descriptor> pagedBuffers;
    List<AnyOperation> anyOperations;
    List<Aliasing> aliasing;
    List<ImagePair<Slot>> imageOverlaps;
  };
  template <typename T>
  using Packed = std::span<const T>;

  gcn::Stage stage_;
  u32 bufferAlignment_ = 4;
  Bits drawTraits_{};
  // After the slots come the words that are handed out, then called code, and then the key.
  Slot firstImage_ = 0;
  Slot firstSampler_ = 0;
  Slot firstParameter_ = 0;
  Slot firstInvalid_ = 0;
  Slot firstCalledWord_ = 0;
  u32 room_ = 0;
  Lists<Packed> lists_;
  Hash seed_;
  std::vector<std::byte> block_;
};

} // namespace gcnspv::lookup
