#include "transform/lower/passes.hpp"

#include "ir/rewriter.hpp"
#include "transform/lower/buffer/atomics.hpp"
#include "transform/lower/io/ring_io.hpp"
#include "transform/rings/patch_barriers.hpp"
#include "transform/rings/patch_slots.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using gcn::SystemValue;

/// Each invocation is the first primitive or patch of its wave.
class RingStage {
public:
  /// In the entry block, which it may leave.
  RingStage(ShaderPass& pass, const rings::StageRings& rings, bool ordersMemory)
      : pass_(pass), builder_(pass.builder), rings_(rings), ordersMemory_(ordersMemory),
        io_(pass, rings), exchange_(pass, io_, rings), isThread_(builder_.boolean(true)) {
    if (!rings.assumption.empty()) {
      pass.reflection.assume(rings.assumption);
    }
    for (const rings::Stream& stream : rings.streams) {
      streams_.emplace_back(pass, stream);
    }
    if (pass.shader.stage == gcn::Stage::Hull) {
      beginPatch();
    }
  }

  /// Whether it is a load or store of a ring, a SendVertex, one of those inputs, or what the
  /// threads of a patch do together.
  bool handles(Id instruction) const {
    const Op op = pass_.module[instruction].op;
    if (op == Op::WaveInput || op == Op::LaneInput) {
      const auto which = static_cast<SystemValue>(pass_.module.literal(instruction, 0));
      return which == SystemValue::RingOffset || which == SystemValue::OffChipFlags ||
             (which >= SystemValue::PrimitiveId && which <= SystemValue::EmittedVertex);
    }
    if (op == Op::GroupNonUniformBallot || op == Op::GroupNonUniformShuffle) {
      return rings_.exchangePlace.has_value();
    }
    return op == Op::SendVertex || rings_.find(instruction) != nullptr;
  }

  Value lower(Id instruction) {
    if (const rings::RingAccess* found = rings_.find(instruction)) {
      return access(*found);
    }
    const Value value = builder_.value(instruction);
    if (value.op() == Op::GroupNonUniformBallot) {
      const Value none = builder_.word(0);
      return builder_.vector(std::array{exchange_.ballot(value.operand(1)), none, none, none});
    }
    if (value.op() == Op::GroupNonUniformShuffle) {
      return exchange_.shuffle(value.operand(1), value.operand(2));
    }
    if (value.op() != Op::SendVertex) {
      return input(instruction);
    }
    const u32 message = pass_.module.literal(instruction, 1);
    for (EmittedVertices& each : streams_) {
      if (each.stream.number == gcn::message::stream.of(message)) {
        each.send(value.operand(0), message);
      }
    }
    return {};
  }

  /// Called before each guest operation and terminator.
  void keepOrderBefore(Id instruction) {
    if (std::ranges::find(rings_.barriersBefore, instruction) != rings_.barriersBefore.end()) {
      orderMemory();
      meetInPatch(builder_);
      orderMemory();
    }
  }

  /// Called as a geometry shader ends. `copy` lowers the stream's copy shader.
  void emitVertices(const std::function<void(const rings::Stream&)>& copy) {
    for (EmittedVertices& each : streams_) {
      copied_ = &each;
      each.emitAll(streams_.size() > 1, [&](Value vertex) {
        copiedVertex_ = vertex;
        copy(each.stream);
      });
    }
  }

private:
  /// On the hardware, the inputs simply stay in LDS.
  void beginPatch() {
    const Value own = pass_.interface.builtIn(SpvBuiltInInvocationId, type::U32);
    const Value hasInput = rings_.invocations > rings_.inputVertices ? own < rings_.inputVertices
                                                                     : builder_.boolean(true);
    const auto isForwarded = &rings::Slot::isForwarded;
    builder_.when(hasInput & builder_.boolean(std::ranges::any_of(rings_.inputs, isForwarded)),
                  [&] {
                    for (u32 i = 0; i < rings_.inputs.size(); ++i) {
                      if (const rings::Slot& slot = rings_.inputs[i]; slot.isForwarded) {
                        io_.store({slot.ring, slot.wordsByVertex(),
                                   [&] { return own * slot.stride + slot.first; }},
                                  builder_.boolean(true), io_.loadInput(i, own));
                      }
                    }
                  });
    if (std::ranges::any_of(rings_.inputs, &rings::Slot::isShadowed)) {
      meetInPatch(builder_);
    }
    const u32 threads = rings::hullThreadsOf(pass_.shader);
    if (threads == rings_.invocations) {
      return;
    }
    if (!rings_.hasBarriers()) {
      pass_.leaveUnless(own < threads, Op::Return);
    } else {
      isThread_ = own < threads;
    }
  }

  /// The barrier by itself orders only the outputs.
  void orderMemory() {
    if (ordersMemory_) {
      constexpr u32 semantics = SpvMemorySemanticsAcquireReleaseMask |
                                SpvMemorySemanticsUniformMemoryMask |
                                SpvMemorySemanticsImageMemoryMask;
      builder_.emit(Op::MemoryBarrier, Id::None,
                    {builder_.word(SpvScopeDevice), builder_.word(semantics)});
    }
  }

  Value input(Id instruction) {
    Interface& interface = pass_.interface;
    const u32 component = pass_.module.literal(instruction, 1);
    switch (static_cast<SystemValue>(pass_.module.literal(instruction, 0))) {
    case SystemValue::PrimitiveId:
      return interface.builtIn(SpvBuiltInPrimitiveId, type::U32);
    case SystemValue::InvocationId:
      return interface.builtIn(SpvBuiltInInvocationId, type::U32);
    case SystemValue::DomainLocation:
      return interface.builtIn(SpvBuiltInTessCoord, pass_.module.vectorType(type::F32, 3))
          .component(component);
    case SystemValue::InputVertex:
      return builder_.word(component);
    case SystemValue::EmittedVertex:
      return copiedVertex_;
    case SystemValue::OffChipFlags:
      unsupported(pass_.builder,
                  "the shader reads the SGPR that says whether its patch is off chip, whose "
                  "bits are not public");
    default:
      return builder_.word(0);
    }
  }

  Value update(const RingWord& word, Value guard, const gcn::MemoryOperation& atomic) {
    u32 threads = 0;
    for (u32 thread = 0; thread < word.possible.size(); ++thread) {
      threads |= u32{word.possible[thread].has_value()} << thread;
    }
    const AtomicUpdate change{atomic.access.operation(), builder_.value(atomic.data(0)),
                              builder_.value(atomic.data(1))};
    return exchange_.takeTurns(threads, [&](Value isOwnTurn) {
      return builder_.when(guard & isOwnTurn, builder_.word(0), [&] {
        const Value old = io_.load(word);
        io_.store(word, builder_.boolean(true), updated(old, change));
        return old;
      });
    });
  }

  Value access(const rings::RingAccess& access) {
    const gcn::MemoryOperation& operation = access.operation;
    const auto address = [&] {
      return access.byteAddress([&](Id id) { return pass_.builder.value(id); });
    };
    std::array<Value, 4> loaded;
    for (u32 i = 0; i < access.wordCount(); ++i) {
      const RingWord word{access.ring, access.word(i),
                          [&] { return (address() >> 2) + i * access.spread; }};
      if (!operation.writes) {
        loaded[i] = access.ring == gcn::Ring::GsVs ? copied_->load(word) : io_.load(word);
        continue;
      }
      const Value guard = pass_.builder.value(operation.guard()) & isThread_;
      if (operation.isAtomic()) {
        return update(word, guard, operation);
      }
      const Value bits = pass_.builder.value(operation.data(i));
      if (access.ring != gcn::Ring::GsVs) {
        io_.store(word, guard, bits);
        continue;
      }
      for (EmittedVertices& stream : streams_) {
        stream.store(word, guard, bits);
      }
    }
    if (operation.writes) {
      return {};
    }
    return operation.access.bytes < 4
               ? loaded[0].bits((address() & (4 - operation.access.bytes)) * 8,
                                8 * operation.access.bytes)
               : builder_.vector(std::span(loaded).first(access.wordCount()));
  }

  ShaderPass& pass_;
  Builder& builder_;
  const rings::StageRings& rings_;
  bool ordersMemory_;
  RingIo io_;
  PatchExchange exchange_;
  Value isThread_; ///< False in an invocation that runs along only to come to the barriers.
  Vec<EmittedVertices> streams_;
  EmittedVertices* copied_ = nullptr;
  Value copiedVertex_;
};

Vec<ResourcePlan::Buffer> traceStreamOutBuffers(ShaderPass& pass, const rings::StageRings& rings) {
  Vec<ResourcePlan::Buffer> buffers;
  for (u32 left = pass.reflection.primitives.streamOutBuffers; left != 0; left &= left - 1) {
    const auto store = std::ranges::find_if(rings.accesses, [&](const rings::RingAccess& access) {
      return indexOf(access.ring) == static_cast<u32>(std::countr_zero(left)) &&
             access.firstWord[0];
    });
    const auto words = pass.tracer.traceBuffer(store->operation.descriptor());
    if (!words) {
      rings::refuse(pass.module, store->operation.id,
                    "the V# of a stream-out buffer is not known before the shader runs");
    }
    buffers.push_back({.words = *words, .mustBeMapped = true});
  }
  return buffers;
}

} // namespace

Vec<ResourcePlan::Buffer> lowerRings(Module& module, Function& function, const gcn::Shader& shader,
                                     const DeviceProfile& device, const rings::StageRings& rings,
                                     ResourceTracer& tracer, Reflection& reflection) {
  const bool ordersMemory =
      !device.avoidDeviceBarriers && !rings::writesOnlyRings(module, function, rings);
  Rewriter rewriter(module, function);
  ShaderPass pass(rewriter.builder, shader, device, tracer, reflection);
  declarePrimitiveModes(pass, rings);
  std::optional<RingStage> stage;
  const auto lower = [&](Value instruction) {
    stage->keepOrderBefore(instruction.id);
    return stage->handles(instruction.id) ? stage->lower(instruction.id) : instruction;
  };
  const auto runCopyShader = [&](const rings::Stream& stream) {
    const bool isRasterized = stream.number == 0;
    if (isRasterized) {
      rewriter.builder.emit(Op::BeginVertex, Id::None, {});
    }
    for (const Id id : stream.copyShader[BlockId::Entry].body) {
      if (isRasterized || module[id].op != Op::Export) {
        rewriter.visit(id, lower);
      }
    }
  };
  rewriter.walk(
      lower, [&] { stage.emplace(pass, rings, ordersMemory); },
      [&](Id terminator) {
        stage->keepOrderBefore(terminator);
        if (module[terminator].op == Op::Return) {
          stage->emitVertices(runCopyShader);
        }
      });
  return traceStreamOutBuffers(pass, rings);
}

} // namespace gcnspv::lower
