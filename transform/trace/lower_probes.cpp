#include "gcn/guest_operations.hpp"
#include "ir/rewriter.hpp"
#include "transform/pipeline.hpp"
#include "transform/trace/probes.hpp"
#include "transform/wave/passes.hpp"
#include "transform/wave/thread_ids.hpp"

namespace gcnspv {
namespace {

using namespace ir;

class LogWriter {
public:
  LogWriter(Builder& builder, Compilation& compilation, const Probes& probes)
      : builder_(builder), compilation_(compilation), probes_(probes),
        interface_(builder, compilation.options.layout, compilation.reflection),
        ids_(builder, compilation.shader, compilation.waveLayout()),
        log_(interface_.variable(SpvStorageClassStorageBuffer, interface_.blockOfWords())) {
    bind();
  }

  void begin() {
    const auto [isSubject, mark] = identify();
    const Value run = builder_.when(isSubject, builder_.word(probe_log::mostRuns),
                                    [&] { return take(probe_log::runCountWord, 1); });
    isTraced_ = run < probe_log::mostRuns;
    runBits_ = run << probe_log::run.offset;
    addEntry(builder_.boolean(true), 0, std::array{mark.id});
  }

  void addEntry(Value guard, u32 site, std::span<const Id> values) {
    builder_.when(guard & isTraced_, [&] {
      const Value taken = take(probe_log::lengthWord, 1 + static_cast<u32>(values.size()));
      const Value first = taken.apply(Op::GlslUMin, taken.like(probes_.capacity));
      u32 next = probe_log::firstEntryWord;
      interface_.store(wordAt(first + next++), runBits_ | site);
      for (const Id value : values) {
        interface_.store(wordAt(first + next++), builder_.value(value));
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

  Id wordAt(Value index) {
    return builder_
        .emitFirst(Op::AccessChain, interface_.pointerTo(SpvStorageClassStorageBuffer, type::U32),
                   {log_, builder_.word(0), index})
        .id;
  }

  /// Adds to a counter, and gives what it held.
  Value take(u32 counter, u32 amount) {
    return builder_.emit(Op::AtomicIAdd, type::U32,
                         {wordAt(builder_.word(counter)), builder_.word(SpvScopeDevice),
                          builder_.word(SpvMemorySemanticsMaskNone), builder_.word(amount)});
  }

  Builder& builder_;
  Compilation& compilation_;
  const Probes& probes_;
  lower::Interface interface_;
  ThreadIds ids_;
  Id log_;
  Value isTraced_;
  Value runBits_;
};

} // namespace

void Probes::lower(Compilation& compilation) const {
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
