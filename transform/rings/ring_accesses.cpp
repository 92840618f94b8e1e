#include "transform/rings/ring_accesses.hpp"

#include "gcn/isa/texel_formats.hpp"

namespace gcnspv::rings {
namespace {

using namespace ir;
using gcn::MemoryOperation;
using gcn::Ring;
using Buffer = gcn::BufferDescriptor;

/// Twice what the largest patch holds.
constexpr u32 mostWordsMoved = 8192;

/// Empty if the shader came without the V#.
std::optional<u32> fieldOf(const LiftedStage& stage, const MemoryOperation& operation,
                           gcn::DescriptorField field) {
  const auto words = stage.tracer.traceBuffer(operation.descriptor());
  if (!words) {
    refuse(stage.module, operation.id, "the V# of a ring is not known before the shader runs");
  }
  return stage.tracer.specialize((*words)[field.word], field.bits);
}

bool movesWholeWords(const LiftedStage& stage, const MemoryOperation& operation) {
  using enum gcn::DataFormat;
  using gcn::NumberFormat;
  const gcn::MemoryAccess access = operation.access;
  if (access.formatSource() == gcn::FormatSource::None) {
    return access.bytes >= 4 || !operation.writes;
  }
  u32 data = access.dataFormat;
  u32 number = access.numberFormat;
  if (access.formatSource() == gcn::FormatSource::Descriptor) {
    data = fieldOf(stage, operation, Buffer::dataFormat).value_or(indexOf(F32_32_32_32));
    number = fieldOf(stage, operation, Buffer::numberFormat).value_or(indexOf(NumberFormat::Uint));
  }
  const auto format = static_cast<gcn::DataFormat>(data);
  return formatInfoOf(format).widest() == 32 && componentCountOf(format) >= access.words() &&
         (number == indexOf(NumberFormat::Uint) || number == indexOf(NumberFormat::Sint) ||
          number == indexOf(NumberFormat::Float));
}

bool isAllowed(const gcn::Shader& shader, Ring ring, bool writes) {
  switch (ring) {
  case Ring::AnyStreamOut:
    return false;
  case Ring::EsGs:
    return writes == (shader.stage != gcn::Stage::Geometry);
  case Ring::GsVs:
    return writes == (shader.stage == gcn::Stage::Geometry);
  case Ring::OffChip:
  case Ring::PatchLds:
    return shader.stage == gcn::Stage::Hull || writes == (shader.stage == gcn::Stage::Vertex);
  default:
    return writes;
  }
}

void checkInterleaving(const LiftedStage& stage, const RingAccess& access) {
  const auto is = [&](gcn::DescriptorField field, u32 value) {
    return fieldOf(stage, access.operation, field).value_or(value) == value;
  };
  // A host that has no rings need not describe them.
  if (!is(Buffer::dataFormat, 0) &&
      !(is(Buffer::swizzleEnable, 1) && is(Buffer::addThreadId, 1) && is(Buffer::elementSize, 1) &&
        is(Buffer::indexStride, std::countr_zero(access.spread / 8)))) {
    refuse(
        stage.module, access.operation.id,
        fmt::format("the V# of this ring must interleave the words of {} threads", access.spread));
  }
}

RingAccess describe(const LiftedStage& stage, Id id, Ring ring) {
  RingAccess access{{stage.module, id}, ring};
  const MemoryOperation& operation = access.operation;
  const bool updatesPatch = operation.op == Op::SharedAtomic && operation.access.bytes == 4 &&
                            stage.shader.stage == gcn::Stage::Hull;
  if ((operation.isAtomic() && !updatesPatch) || operation.access.absolute != 0 ||
      !movesWholeWords(stage, operation)) {
    refuse(stage.module, id, "a ring can only be read, and written in whole words");
  }
  if (!isAllowed(stage.shader, ring, operation.writes)) {
    refuse(stage.module, id, "this stage cannot use the ring in this way");
  }
  if (gcn::isSharedOperation(operation.op)) {
    return access;
  }
  if (operation.writes && (ring == Ring::EsGs || ring == Ring::GsVs)) {
    access.spread = ring == Ring::EsGs ? gcn::gs::threadsInEsGsRow : gcn::gs::threadsInGsVsRow;
    checkInterleaving(stage, access);
  }
  if (stage.module.constantBits(operation.index()) != 0) {
    access.indexStride = fieldOf(stage, operation, Buffer::stride).value_or(1);
  }
  return access;
}

void watch(ThreadEvaluator& evaluator, const RingAccess& access) {
  evaluator.watch(access.operation.id);
  evaluator.needCondition(access.operation.guard());
  access.byteAddress([&](Id operand) {
    evaluator.needAddress(operand);
    return StridedInterval{};
  });
  if (gcn::isSharedOperation(access.operation.op)) {
    evaluator.needCondition(access.operation.limit());
  }
}

void visit(const ThreadEvaluator& evaluator, RingAccess& access, u32 thread) {
  const MemoryOperation& operation = access.operation;
  if (evaluator[operation.guard()].bits == 0) {
    return;
  }
  StridedInterval bytes = access.byteAddress([&](Id id) { return evaluator[id].numbers; });
  if (gcn::isSharedOperation(operation.op) && bytes.isSingle() && bytes.first >= 0 &&
      evaluator[operation.limit()].bits.value_or(~0U) <= static_cast<u64>(bytes.first)) {
    bytes = StridedInterval::of(-16); // It is run, but beyond M0 it comes to no slot.
  }
  std::optional<StridedInterval>& words = access.firstWord[thread];
  words = words ? words->join(bytes >> 2) : bytes >> 2;
}

void evaluateAll(const LiftedStage& stage, ThreadEvaluator& evaluator, Vec<RingAccess>& accesses,
                 u32 threads) {
  Table<Id, u32> positions(stage.module.idCount());
  for (u32 i = 0; i < accesses.size(); ++i) {
    positions[accesses[i].operation.id] = i;
    accesses[i].firstWord.assign(threads, std::nullopt);
  }
  for (u32 thread = 0; thread < threads; ++thread) {
    evaluator.run(thread, [&](Id id) { visit(evaluator, accesses[positions[id]], thread); });
  }
}

/// Where in its ring a wave lies is the hardware's choice. But an address that is out of range for
/// a wave at the start is so for all.
void checkRange(const LiftedStage& stage, const RingAccess& access) {
  const MemoryOperation& operation = access.operation;
  if (gcn::isSharedOperation(operation.op) || access.ring < Ring::EsGs) {
    return;
  }
  i64 last = -1;
  for (const std::optional<StridedInterval>& word : access.word(access.wordCount() - 1)) {
    last = word && word->isSingle() ? std::max(last, 4 * word->first - access.base) : last;
  }
  ResourceTracer& tracer = stage.tracer;
  const auto words = tracer.traceBuffer(operation.descriptor());
  if (last < 0 || !words || fieldOf(stage, operation, Buffer::dataFormat).value_or(0) == 0) {
    return;
  }
  const u32 stride = fieldOf(stage, operation, Buffer::stride).value_or(0);
  const bool isIndexed = operation.access.indexed != 0;
  const i64 lastRecord = stride == 0 ? last : isIndexed ? last / stride : 0;
  const auto fits = tracer.apply(Op::ULessThan, 1, tracer.constant(static_cast<u32>(lastRecord)),
                                 (*words)[Buffer::records.word]);
  if (tracer.specialize(fits, {0, 1}) == 0 ||
      (stride != 0 && access.spread != 1 && last / access.spread >= stride)) {
    refuse(stage.module, operation.id, "the access lies outside the V# of its ring");
  }
}

bool writesPatchWithoutBound(const RingAccess& access) {
  return access.operation.writes && access.ring >= Ring::OffChip &&
         std::ranges::any_of(access.firstWord,
                             [](const auto& words) { return words && !words->isShort(); });
}

/// The V#s of a geometry shader's streams lie apart as VGT_GSVS_RING_OFFSET says.
void placeStreams(const LiftedStage& stage, Vec<RingAccess>& accesses, u32 firstStream) {
  ResourceTracer& tracer = stage.tracer;
  std::optional<ResourceTracer::Node> reference;
  i32 lowest = 0;
  Vec<RingAccess*> stores;
  for (RingAccess& access : accesses) {
    if (access.ring == Ring::GsVs && access.spread != 1) {
      const auto base = tracer.traceBuffer(access.operation.descriptor()).value()[0];
      reference = reference.value_or(base);
      if (base != reference) {
        access.base =
            tracer.specialize(tracer.apply(Op::ISub, 32, base, *reference), {0, 32}).value_or(0);
      }
      lowest = std::min(lowest, static_cast<i32>(access.base));
      stores.push_back(&access);
    }
  }
  for (RingAccess* store : stores) {
    store->base += 4 * gcn::waveSize * stage.shader.wordsBeforeStream(firstStream) - lowest;
  }
}

} // namespace

ThreadWords RingAccess::word(u32 which) const {
  ThreadWords all = firstWord;
  for (std::optional<StridedInterval>& words : all) {
    if (words) {
      *words = *words + i64{which} * spread;
    }
  }
  return all;
}

u32 emittedStreams(const LiftedStage& stage) {
  u32 streams = 0;
  for (const Block& block : stage.function.blocks) {
    for (const Id id : block.body) {
      if (stage.module[id].op == Op::SendVertex) {
        const u32 message = stage.module.literal(id, 1);
        streams |= gcn::message::emits.of(message) << gcn::message::stream.of(message);
      }
    }
  }
  return streams;
}

Vec<RingAccess> findRingAccesses(const LiftedStage& stage, u32 threads) {
  Vec<RingAccess> accesses;
  u32 words = 0;
  for (const auto& [id, ring] : findRingOperations(stage)) {
    words += accesses.emplace_back(describe(stage, id, ring)).wordCount();
  }
  if (words > mostWordsMoved) {
    fail(ErrorCode::Limit, "the shader's instructions move more than {} words of its rings",
         mostWordsMoved);
  }
  if (accesses.empty()) {
    return accesses;
  }
  if (const u32 streams = emittedStreams(stage); streams != 0) {
    placeStreams(stage, accesses, std::countr_zero(streams));
  }
  ThreadEvaluator evaluator(stage);
  for (const RingAccess& access : accesses) {
    watch(evaluator, access);
  }
  evaluateAll(stage, evaluator, accesses, threads);
  if (std::ranges::any_of(accesses, writesPatchWithoutBound)) {
    evaluator.relyOnBranches();
    evaluateAll(stage, evaluator, accesses, threads);
  }
  for (const RingAccess& access : accesses) {
    checkRange(stage, access);
  }
  return accesses;
}

} // namespace gcnspv::rings
