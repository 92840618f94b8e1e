#pragma once

#include "ir/analysis/cfg.hpp"
#include "transform/wave/uniformity.hpp"

namespace gcnspv {

/// Tells whether what a lane holds in some value can ever show. Compilers leave stale values in
/// the lanes that will overwrite or mask them, as the two arms of an `if` do together.
///
/// It follows the value through its uses, and gathers which bits of masks the lane must have for
/// the value to get that far. Where those contradict each other, it goes no further. No mask from
/// lanes may be used as data.
class LaneObservers {
public:
  LaneObservers(const ir::Module& module, const ir::Function& lifted, const Uniformity& uniformity);

  /// Through this operand, in any lane that was launched or helps a quad. Any doubt means yes.
  bool shows(ir::Id user, u32 operand);
  /// The same for a value, in such a lane whose bit is clear in one mask and set in some others.
  bool shows(ir::Id value, ir::Id clearMask, std::span<const ir::Id> setMasks);

private:
  struct Fact {
    ir::Id mask;
    bool isSet;
  };
  struct Use {
    ir::Id user;
    u32 operand;
  };

  void begin();
  bool valueShows(ir::Id value);
  bool useShows(Use use);
  bool showsPastEdge(Use ofPhi);
  /// `onwards` is asked with the fact, unless that contradicts the others.
  bool showsIf(Fact fact, auto onwards);
  bool assume(Fact fact, u32 depth);
  bool deduce(Fact fact, u32 depth);
  std::optional<bool> bitOf(ir::Id mask, u32 depth) const;

  const ir::Module& module_;
  const ir::Function& lifted_;
  ir::Lists<ir::Id, Use> uses_;
  ir::Id existingLanes_ = ir::Id::None;
  Vec<Fact> facts_;
  u32 version_ = 0; ///< Names the facts, so that no value is followed twice under the same.
  u32 versions_ = 0;
  Table<ir::Id, u32> followedIn_;
  u32 stepsLeft_ = 0;
};

} // namespace gcnspv
