#include "gcn/guest_operations.hpp"
#include "ir/rewriter.hpp"
#include "transform/pipeline.hpp"
#include "transform/trace/probes.hpp"
#include "transform/wave/passes.hpp"
#include "transform/wave/thread_ids.hpp"

namespace gcnspv {
namespace {

using namespace ir;

/// The words of an entry. Fills in its layout.
std::vector<Value> pack(Value header, std::span<const Id> values, EntryLayout& layout) {
  Builder& builder = *header.builder;
  std::vector<Value> words = {header};
  EntryLayout::Source lastBit{.bits = {31, 1}};
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Value value = builder.value(values[index]);
    const std::size_t first = std::ranges::find(values, value.id) - values.begin();
    EntryLayout::Source source{.constant = static_cast<u32>(value.constant().value_or(0))};
    if (first < index) {
      source = layout.sources[first];
    } else if (!value.constant() && value.type() != type::Bool) {
      source.word = static_cast<u32>(words.size());
      words.push_back(value);
    } else if (!value.constant()) {
      lastBit.bits.offset = (lastBit.bits.offset + 1) % 32;
      if (lastBit.bits.offset == 0) {
        lastBit.word = static_cast<u32>(words.size());
        words.push_back(builder.word(0));
      }
      Value& bits = words[lastBit.word];
      bits = bits | value.select(builder.word(lastBit.bits.mask()), 0);
      source = lastBit;
    }
    layout.sources.push_back(source);
  }
  layout.words = divideRoundingUp(static_cast<u32>(words.size()), probe_log::wordsInUnit) *
                 probe_log::wordsInUnit;
  words.resize(layout.words, builder.word(0));
  return words;
}

class LogWriter {
public:
  LogWriter(Builder& builder, Compilation& compilation, Probes& probes)
      : builder_(builder), compilation_(compilation), probes_(probes),
        interface_(builder, compilation.options.layout, compilation.reflection),
        ids_(builder, compilation.shader, compilation.waveLayout()),
        unitType_(builder.module.vectorType(type::U32, probe_log::wordsInUnit)),
        log_(interface_.variable(SpvStorageClassStorageBuffer,
                                 interface_.blockOfUnits(unitType_, 4 * probe_log::wordsInUnit))) {
    bind();
  }

  void begin() {
    const auto [isSubject, mark] = identify();
    const Value run = builder_.when(isSubject, builder_.word(probe_log::mostRuns),
                                    [&] { return take(probe_log::runCountWord, 1); });
    isTraced_ = run < probe_log::mostRuns;
    runBits_ = run << probe_log::run.offset;
    addEntry(builder_.boolean(true), 0, std::array{constantTrue, mark.id});
  }

  void addEntry(Value guard, u32 layout, std::span<const Id> values) {
    builder_.when(guard & isTraced_, [&] {
      const std::vector<Value> words = pack(runBits_ | layout, values, probes_.layouts[layout]);
      const Value taken = take(probe_log::lengthWord, probes_.layouts[layout].words);
      const Value first = taken.apply(Op::GlslUMin, taken.like(probes_.capacity));
      for (u32 word = 0; word < words.size(); word += probe_log::wordsInUnit) {
        const Value unit =
            (first >> 2) + (probe_log::firstEntryWord + word) / probe_log::wordsInUnit;
        interface_.store(pointerTo(unitType_, {log_, builder_.word(0), unit}),
                         builder_.vector(std::span(words).subspan(word, probe_log::wordsInUnit)));
      }
    });
  }

private:
  /// As one more of the shader's buffers, whose V# is a constant.
  void bind() {
    compilation_.reflection.buffers.push_back(
        {.binding = interface_.bind(log_), .read = true, .written = true, .atomic = true});
    ResourceTracer& tracer = compilation_.tracer();
    tracer.plan.buffers.push_back({{tracer.constant(static_cast<u32>(probes_.logAddress)),
                                    tracer.constant(probes_.logAddress >> 32),
                                    tracer.constant(probes_.logBytes()), tracer.constant(0)}});
  }

  /// Whether this invocation holds the subject, and the value of its ProbeSite::Kind::Start.
  std::pair<Value, Value> identify() {
    const TraceSubject& subject = probes_.subject;
    if (subject.stage == gcn::Stage::Vertex) {
      const Value instance = interface_.builtIn(SpvBuiltInInstanceIndex, type::U32);
      const Value isVertex =
          interface_.builtIn(SpvBuiltInVertexIndex, type::U32) == subject.place[0];
      return {subject.instance ? isVertex & (instance == *subject.instance) : isVertex, instance};
    }
    if (subject.stage == gcn::Stage::Pixel) {
      const Value position =
          interface_.builtIn(SpvBuiltInFragCoord, builder_.module.vectorType(type::F32, 4));
      Value isPixel = !ids_.isHelper();
      for (const u32 axis : {0, 1}) {
        const Value whole = position.component(axis).to(Op::ConvertFToU, type::U32);
        isPixel = isPixel & (whole == subject.place[axis]);
      }
      return {isPixel, position.component(2).as(type::U32)};
    }
    const u32 copy = subject.thread % gcn::waveSize / compilation_.waveLayout().subgroupSize;
    Value isThread = ids_.threadIndex(copy) == subject.thread;
    for (const u32 axis : {0, 1, 2}) {
      isThread = isThread & (workgroupId(axis) == subject.place[axis]);
    }
    return {isThread, builder_.word(0)};
  }

  Value workgroupId(u32 axis) {
    return loopsOverWorkgroups(compilation_.shader, compilation_.reflection)
               ? builder_.emit(Op::WaveInput, type::U32,
                               {Literal(gcn::SystemValue::WorkgroupId), Literal(axis)})
               : ids_.workgroupId(axis);
  }

  Id pointerTo(Id type, const OperandList& path) {
    return builder_
        .emitFirst(Op::AccessChain, interface_.pointerTo(SpvStorageClassStorageBuffer, type), path)
        .id;
  }

  /// Adds to a counter, and gives what it held.
  Value take(u32 counter, u32 amount) {
    const Value zero = builder_.word(0);
    return builder_.emit(Op::AtomicIAdd, type::U32,
                         {pointerTo(type::U32, {log_, zero, zero, builder_.word(counter)}),
                          builder_.word(SpvScopeDevice), builder_.word(SpvMemorySemanticsMaskNone),
                          builder_.word(amount)});
  }

  Builder& builder_;
  Compilation& compilation_;
  Probes& probes_;
  lower::Interface interface_;
  ThreadIds ids_;
  Id unitType_;
  Id log_;
  Value isTraced_;
  Value runBits_;
};

} // namespace

void Probes::lower(Compilation& compilation) {
  const Module& module = compilation.module;
  Rewriter rewriter(compilation.module, compilation.function);
  LogWriter log(rewriter.builder, compilation, *this);
  const auto rule = [&](Value instruction) {
    if (instruction.op() != Op::Probe) {
      return instruction;
    }
    const std::span<const Id> values = module.operands(instruction.id).subspan(2);
    log.addEntry(instruction.operand(0), module.literal(instruction.id, 1),
                 std::vector(values.begin(), values.end()));
    return Value();
  };
  rewriter.walk(
      rule, [&] { log.begin(); }, [](Id /*terminator*/) {});
}

} // namespace gcnspv
