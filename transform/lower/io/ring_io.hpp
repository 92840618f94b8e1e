#pragma once

#include "transform/lower/pass_state.hpp"
#include "transform/rings/stage_rings.hpp"

namespace gcnspv::lower {

/// The word of a ring that a load or store comes to.
struct RingWord {
  gcn::Ring ring;
  rings::ThreadWords possible;
  /// Emits what computes it. Most words are known without.
  std::function<ir::Value()> compute;
};

/// Reads and writes words of rings as the inputs and outputs that stand for them.
class RingIo {
public:
  RingIo(ShaderPass& pass, const rings::StageRings& rings);

  /// A word that no earlier stage writes is zero.
  ir::Value load(const RingWord& word);
  void store(const RingWord& word, ir::Value guard, ir::Value bits);
  ir::Value loadInput(u32 slot, ir::Value vertex);
  /// With no `vertices`, it is no array.
  ir::Id declare(const rings::Slot& slot, SpvStorageClass storage, u32 vertices);

private:
  struct Place {
    ir::Value vertex;
    ir::Value isHit;
  };

  bool isHull() const { return pass_.shader.stage == gcn::Stage::Hull; }
  void decorateStreamOut(const rings::Slot& slot, ir::Id variable);
  Place locate(const rings::Slot& slot, const rings::Hit& hit, const RingWord& word);
  ir::Id outputPointer(u32 slot, ir::Value vertex);
  void storeFactor(const rings::Slot& slot, ir::Value bits);

  ShaderPass& pass_;
  ir::Builder& builder_;
  const rings::StageRings& rings_;
  Vec<ir::Id> inputs_; ///< Each is declared when it is first read.
  Vec<ir::Id> outputs_;
  std::array<ir::Id, 2> factors_{};
  u32 hits_ = 0;
};

/// A barrier among the invocations of a patch, which orders their outputs.
void meetInPatch(ir::Builder& builder);

/// Does the work of a subgroup for the threads of a patch, of which Vulkan promises none. Each
/// offers a word in an output of its vertex. All invocations must come to each call.
class PatchExchange {
public:
  PatchExchange(ShaderPass& pass, RingIo& io, const rings::StageRings& rings);

  /// A bit for each thread.
  ir::Value ballot(ir::Value truth);
  ir::Value shuffle(ir::Value word, ir::Value thread);
  /// The `threads` run `action` one after another. Gives each what that returned for it.
  ir::Value takeTurns(u32 threads, const std::function<ir::Value(ir::Value isOwnTurn)>& action);

private:
  ir::Value ownNumber();
  ir::Value offering(ir::Value word, const std::function<ir::Value()>& read);
  ir::Value offerOf(ir::Value thread);

  ShaderPass& pass_;
  RingIo& io_;
  const rings::StageRings& rings_;
  ir::Id offers_ = ir::Id::None; ///< Declared when it is first used.
};

/// Declares the execution modes of a hull, domain or geometry shader, and notes them in the
/// reflection.
void declarePrimitiveModes(ShaderPass& pass, const rings::StageRings& rings);

/// What a geometry shader emits to one stream. It waits in private memory, as it would in the
/// ring, until the shader ends and the copy shader makes Vulkan's vertices of it.
class EmittedVertices {
public:
  /// In the entry block.
  EmittedVertices(ShaderPass& pass, const rings::Stream& stream);

  const rings::Stream& stream;

  void store(const RingWord& word, ir::Value guard, ir::Value bits);
  ir::Value load(const RingWord& word);
  /// `message` is the immediate of s_sendmsg.
  void send(ir::Value guard, u32 message);
  /// `copy(vertex)` sets the outputs. With `namesStream`, it is one of several.
  void emitAll(bool namesStream, const std::function<void(ir::Value)>& copy);

private:
  ir::Value indexOf(const RingWord& word);
  ir::Id cutsAround(ir::Value vertex);

  ShaderPass& pass_;
  ir::Builder& builder_;
  Interface& interface_;
  ir::Id words_;
  ir::Id count_;
  ir::Id cuts_; ///< A bit for each vertex that starts a new strip.
};

} // namespace gcnspv::lower
