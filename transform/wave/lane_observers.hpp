#pragma once

#include "ir/analysis/cfg.hpp"
#include "transform/wave/uniformity.hpp"

namespace gcnspv {

/// Tells whether what a lane holds in some value can ever show. Compilers leave stale values in
/// the lanes that will overwrite or mask them, as the two arms of an `if` do together.
///
/// It follows the value through its uses, and gathers which bits of masks the lane must have for
/// the value to get that far. Where those contradict each other, it goes no further.
class LaneObservers {
public:
  /// Which lanes count. Those without a thread may be left out only if nothing can see them.
  enum class Lanes : u8 { All, LaunchedOrHelping };

  LaneObservers(const ir::Module& module, const ir::Function& lifted, const Uniformity& uniformity,
                Lanes lanes = Lanes::LaunchedOrHelping);

  /// Through this operand, in any lane that counts. Any doubt means yes.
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

  struct Edge {
    ir::BlockId to;
    u32 index;
  };

  bool isScalar(ir::Id value) const;
  /// Following edges finds more of a scalar, but tells apart paths that would share their work.
  void begin(bool followsEdges);
  bool valueShows(ir::Id value);
  bool useShows(Use use);
  bool showsPastEdge(Use ofPhi);
  bool showsAlong(Edge edge, auto onwards);
  bool isRuledOut(ir::BlockId block) const;
  std::optional<u64> bitsOnPath(ir::Id value, u32 depth) const;
  /// `onwards` is asked with the fact, unless that contradicts the others.
  bool showsIf(Fact fact, auto onwards);
  bool assume(Fact fact, u32 depth);
  bool deduce(Fact fact, u32 depth);
  std::optional<bool> bitOf(ir::Id mask, u32 depth) const;

  const ir::Module& module_;
  const ir::Function& lifted_;
  const Uniformity& uniformity_;
  ir::Lists<ir::Id, Use> uses_;
  ir::Id existingLanes_ = ir::Id::None;
  Vec<Fact> facts_;
  bool followsEdges_ = false;
  Vec<Edge> edges_; ///< By which the value came, in order, since the last that went back.
  u32 version_ = 0; ///< Names the facts, so that no value is followed twice under the same.
  u32 versions_ = 0;
  Table<ir::Id, u32> followedIn_;
  u32 stepsLeft_ = 0;
};

} // namespace gcnspv
