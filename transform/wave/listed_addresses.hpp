#pragma once

#include "transform/wave/thread_values.hpp"

namespace gcnspv {

/// Where an access of a compute shader goes.
struct AccessedPlace {
  struct Summand {
    ir::Id value = ir::Id::None;
    u32 factor = 1;
  };

  std::array<Summand, 3> address;
  u32 width = 1;
  u32 unit = 1; ///< The address is rounded down to a multiple of this.
};

/// Tells whether lanes meet by listing each thread's addresses. That settles what no affine form
/// does: ids that are swizzled or divided, and loops whose bounds keep the rows of a tile apart.
class ListedAddresses {
public:
  ListedAddresses(const ir::Module& module, const ir::Function& lifted,
                  const Uniformity& uniformity, const CycleSpans& cycles,
                  const std::array<u32, 3>& threads, std::size_t accessCount);

  /// Returns the number of the list, which holds all that the access may touch in any run.
  u32 add(ir::Id access, const AccessedPlace& place);
  /// Whether one lane may touch in one list what another of its wave touches in the other.
  bool lanesMayMeet(u32 first, u32 second);
  /// The same for all pairs of these lists, and for each with itself.
  bool lanesMayMeet(std::span<const u32> lists) const;
  bool gaveUp() const { return budget_ < 0; }

private:
  using Word = ThreadValues::Word;

  struct Entry {
    u32 wave;
    i32 address;
    u32 thread;

    auto operator<=>(const Entry&) const = default;
  };
  struct List {
    Vec<Entry> entries; ///< Sorted.
    u32 scalars = 0;    ///< What all addresses have added: see Word.
    u32 width = 1;
    bool isComplete = false;
  };
  /// A thread at the start of a block, with its values of `phis_`.
  using State = std::pair<ir::BlockId, Vec<Word>>;

  void findPhis(ir::Id guard, const AccessedPlace& place, CycleSpans::Span span);
  bool walk(u32 thread, CycleSpans::Span span, ir::BlockId accessed, auto note);
  State cross(ir::BlockId from, ir::BlockId to, Vec<Word> values);
  bool noteAddress(u32 thread, ir::Id guard, const AccessedPlace& place, List& list);
  void allowForRounding(List& list, u32 unit) const;

  const ir::Module& module_;
  const ir::Function& lifted_;
  const CycleSpans& cycles_;
  u32 threadCount_;
  i64 budget_;
  ThreadValues values_;
  Vec<List> lists_;
  Vec<ir::Id> phis_; ///< Of the cycle round the access at hand, those that it depends on.
  Table<ir::Id, u32> seenFor_;
};

} // namespace gcnspv
