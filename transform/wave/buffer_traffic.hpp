#pragma once

#include "transform/resources/resource_tracer.hpp"
#include "transform/wave/address_analysis.hpp"

#include <map>

namespace gcnspv {

/// A buffer operation or a scalar load, as far as its address goes.
struct BufferAccess {
  /// The index and offsets are those of the operation; a scalar load has only `offset`.
  ir::Id descriptor = ir::Id::None;
  ir::Id index = ir::Id::None;
  ir::Id offset = ir::Id::None;
  ir::Id scalarOffset = ir::Id::None;
  /// It goes by a guest address, or by a V# that is known only as the shader runs.
  bool mayGoAnywhere = false;
  bool isAbsolute = false;
  bool isIndexed = false;
  bool writes = false;
  u32 bytes = 4; ///< At most.
  u32 unit = 4;  ///< The address is rounded down to this many bytes at most.
  bool isTyped = false;
  bool isUnaligned = false; ///< It may also not be rounded at all.
  u32 view = 0;             ///< Which traced V#, unless it `mayGoAnywhere`.
};

/// Tells which of a shader's accesses to guest memory can reach the same bytes. The answers follow
/// from the V#s at hand, so the plan must check them again at each dispatch.
class BufferTraffic {
public:
  enum class Relation : u8 { Unknown, Apart, LaidOutAlike };

  BufferTraffic(const ir::Module& module, const AddressAnalysis& addresses, ResourceTracer& tracer)
      : module_(module), addresses_(addresses), tracer_(tracer) {}

  /// Empty for a load that the plan makes. Call it for every access before asking anything else.
  std::optional<BufferAccess> add(ir::Id instruction);

  /// Whether some write, perhaps the access itself, might touch what it does.
  bool mayMeetWrite(const BufferAccess& access);
  Relation relate(const BufferAccess& a, const BufferAccess& b);

  /// Makes the plan insist on the answers given.
  void requireAnswers();
  /// Makes it insist that each V# which is only read stays apart from those written, if it is now.
  void requireReadsApartFromWrites();

private:
  struct View {
    ResourcePlan::UsedDescriptor used;
    bool isWritten = false;
    std::optional<bool> mayMeetWrite;
  };

  BufferAccess describe(ir::Id instruction);
  u32 viewOf(const std::array<ResourcePlan::Node, 4>& words);
  void noteUse(const BufferAccess& access, ir::Id instruction);
  std::optional<UsedBuffer> valueOf(u32 view) const;
  Relation relateViews(u32 first, u32 second);

  const ir::Module& module_;
  const AddressAnalysis& addresses_;
  ResourceTracer& tracer_;
  Vec<View> views_;
  std::map<std::array<ResourcePlan::Node, 4>, u32> viewsByWords_;
  Vec<u32> written_;                                  ///< Views.
  std::map<std::pair<u32, u32>, Relation> relations_; ///< Of pairs of views, the lower first.
  bool writes_ = false;
  bool writesAnywhere_ = false;
};

} // namespace gcnspv
