#include "transform/rings/stage_links.hpp"

#include "gcn/lift/lift.hpp"
#include "transform/float/passes.hpp"
#include "transform/opt/passes.hpp"
#include "transform/resources/called_code.hpp"
#include "transform/rings/geometry_slots.hpp"
#include "transform/rings/lone_stage.hpp"
#include "transform/rings/parted_threads.hpp"
#include "transform/rings/patch_barriers.hpp"
#include "transform/rings/patch_slots.hpp"

#include <list>

namespace gcnspv {
namespace {

using namespace rings;

bool mayStandInCopyShader(const ir::Module& module, ir::Id id,
                          std::span<const RingAccess> accesses) {
  using enum ir::Op;
  const ir::Op op = module[id].op;
  constexpr std::array allowed = {Pack64,           Low32,      High32,     RegisterWord,
                                  WaveInput,        LaneInput,  Descriptor, ScalarLoad,
                                  ScalarBufferLoad, BufferLoad, Export};
  return !has(op, ir::trait::Guest) || has(op, ir::trait::FloatMode) ||
         std::ranges::count(allowed, op) != 0 ||
         std::ranges::any_of(accesses,
                             [&](const RingAccess& each) { return each.operation.id == id; });
}

class StageLinker {
public:
  StageLinker(LiftedShader& lifted, const gcn::Shader& shader, WaveChoice& choice)
      : lifted_(lifted), shader_(shader), choice_(choice),
        own_(stageOf(lifted, shader, choice.model == WaveModel::Lane)) {}

  StageRings run() {
    const bool isHull = shader_.stage == gcn::Stage::Hull;
    rings_.accesses = findRingAccesses(own_, isHull ? hullThreadsOf(shader_) : 1);
    if (shader_.slot() == gcn::ProgramSlot::Ls) {
      rings_.outputs = controlPointSlots();
    } else if (isHull) {
      linkHull();
    } else if (shader_.stage == gcn::Stage::Geometry) {
      linkGeometry();
    } else if (shader_.stage == gcn::Stage::Domain) {
      Vec<Slot> hullInputs;
      rings_.inputs = shader_.hasUserData ? patchSlots(hullInputs)
                                          : assumeEarlierSlots(shader_, rings_.accesses);
    }
    if (shader_.slot() == gcn::ProgramSlot::Es) {
      rings_.outputs = esGsSlots(1);
    }
    addStreamOutSlots(own_, rings_);
    if (!shader_.hasUserData && shader_.registers.tessellates()) {
      rings_.assumption = assumedPatches;
    }
    rings_.indexAccesses(lifted_.module());
    return std::move(rings_);
  }

private:
  struct Neighbour {
    Neighbour(const gcn::Shader& shader, Observations* observations)
        : shader(shader), lifted(this->shader, observations) {}

    gcn::Shader shader;
    LiftedShader lifted;
  };

  struct Evaluated {
    const ir::Module& module;
    const ir::Function& function;
    Vec<RingAccess> accesses;
  };

  static LiftedStage stageOf(LiftedShader& lifted, const gcn::Shader& shader, bool areIndependent) {
    return {lifted.module(), lifted.function(), shader, lifted.tracer(),
            areIndependent && shader.stage == gcn::Stage::Hull};
  }

  /// Every stage must come to the same slots, so each evaluates the same form of the others. The
  /// passes before this one may have changed its own.
  Evaluated evaluate(gcn::Stage stage, u32 threads) {
    const bool isHull = stage == gcn::Stage::Hull;
    if (stage == shader_.stage && !shader_.hasUserData && lifted_.omitsGuards()) {
      return {own_.module, own_.function, findRingAccesses(own_, threads)};
    }
    gcn::Shader shader = shader_;
    shader.stage = stage;
    shader.hasProbes = false;
    Neighbour& other = neighbours_.emplace_back(shader, lifted_.observations());
    LiftedShader& lifted = other.lifted;
    lifted.liftWithoutGuards();
    if (applyFloatPeepholes(lifted.module(), lifted.function())) {
      lifted.refresh(); // Its divisions are now as precise as they will be when it runs.
    }
    const bool areIndependent =
        isHull && hullThreadsAreIndependent(lifted.module(), lifted.function(), lifted.uniformity(),
                                            other.shader, lifted.tracer());
    Evaluated found{lifted.module(), lifted.function(),
                    findRingAccesses(stageOf(lifted, other.shader, areIndependent), threads)};
    if (stage != shader_.stage) {
      requireOwnCode(other.shader, lifted.program(), own_.tracer);
    }
    own_.tracer.require(lifted.tracer().plan, other.shader.slot());
    return found;
  }

  Vec<Slot> controlPointSlots() {
    const Evaluated local =
        evaluate(gcn::Stage::Vertex, shader_.hasUserData ? inputPointsOf(shader_) : 1);
    return findControlPointSlots(local.module, local.accesses);
  }

  Vec<Slot> patchSlots(Vec<Slot>& hullInputs) {
    hullInputs = controlPointSlots();
    const Evaluated hull = evaluate(gcn::Stage::Hull, hullThreadsOf(shader_));
    return findPatchSlots(hull.module, hull.function, hullInputs, hull.accesses,
                          evaluate(gcn::Stage::Domain, 1).accesses);
  }

  /// Only an item that is too large needs the stage before, to tell which of its words are used.
  Vec<Slot> esGsSlots(u32 vertices) {
    if (esGsItemWords(shader_) <= mostPlaces || !shader_.hasUserData) {
      return findEsGsSlots(shader_, vertices, std::nullopt);
    }
    const bool tessellates = shader_.registers.tessellates();
    return findEsGsSlots(
        shader_, vertices,
        evaluate(tessellates ? gcn::Stage::Domain : gcn::Stage::Vertex, 1).accesses);
  }

  void linkHull() {
    requireActiveFirstLanes(own_);
    if (shader_.hasUserData) {
      rings_.outputs = patchSlots(rings_.inputs);
      std::erase_if(rings_.outputs, [](const Slot& slot) { return slot.sharesPlace; });
    } else {
      rings_.inputs = assumeEarlierSlots(shader_, rings_.accesses);
      rings_.outputs =
          findPatchSlots(own_.module, own_.function, rings_.inputs, rings_.accesses, std::nullopt);
    }
    rings_.inputVertices = inputPointsOf(shader_);
    const bool forwards = std::ranges::any_of(rings_.inputs, &Slot::isForwarded);
    rings_.invocations = std::max(hullThreadsOf(shader_), forwards ? rings_.inputVertices : 0);
    if (hullThreadsOf(shader_) > 1 && !own_.threadsAreAlone) {
      rings_.exchangePlace = findSparePlace(rings_.outputs);
    }
    addFactorSlots(own_, rings_);
    if (hullThreadsOf(shader_) > 1) {
      rings_.indexAccesses(own_.module);
      rings_.barriersBefore =
          placePatchBarriers(own_, rings_, {own_, lifted_.uniformity(), choice_.ignoresOwnBit});
    }
  }

  void linkGeometry() {
    rings_.inputVertices = inputVerticesOf(shader_);
    rings_.inputs = esGsSlots(rings_.inputVertices);
    const u32 emitted = emittedStreams(own_);
    for (u32 stream = 0; stream < gcn::streamCount; ++stream) {
      if (stream == 0 ||
          ((emitted >> stream & 1) != 0 && shader_.hasUserData && shader_.streamsOut(stream))) {
        addStream(stream);
      }
    }
  }

  void addStream(u32 number) {
    gcn::Shader copy = shader_;
    copy.stage = gcn::Stage::Vertex;
    copy.copiedStream = number;
    Stream stream{number, shader_.hasUserData
                              ? liftCopyShader(copy)
                              : assumeCopyShader(lifted_.module(), own_, rings_.accesses)};
    rings_.assumption = shader_.hasUserData ? "" : assumedCopyShader;
    const Vec<RingAccess> accesses =
        findRingAccesses({own_.module, stream.copyShader, copy, own_.tracer}, 2);
    for (const ir::Id id : stream.copyShader[ir::BlockId::Entry].body) {
      if (!mayStandInCopyShader(own_.module, id, accesses)) {
        refuse(
            own_.module, id,
            "a copy shader can only read its vertex and buffers, compute, export and stream out");
      }
    }
    measureStream(own_, accesses, stream);
    for (const RingAccess& access : accesses) {
      if (access.ring < gcn::Ring::AnyStreamOut && access.firstWord[0]) {
        rings_.streamOfBuffer[indexOf(access.ring)] = number;
      }
    }
    checkReadsOnChip(stream);
    rings_.accesses.insert(rings_.accesses.end(), accesses.begin(), accesses.end());
    rings_.streams.push_back(std::move(stream));
  }

  void checkReadsOnChip(const Stream& stream) const {
    for (const RingAccess& access : rings_.accesses) {
      const std::optional<StridedInterval>& word = access.firstWord[0];
      if (access.operation.op == ir::Op::SharedLoad && access.ring == gcn::Ring::EsGs && word &&
          word->isSingle() && word->first != 0 && stream.words().contains(word->first)) {
        refuse(own_.module, access.operation.id,
               "a geometry shader cannot read back what it has emitted");
      }
    }
  }

  ir::Function liftCopyShader(const gcn::Shader& copy) {
    ir::Module& module = lifted_.module();
    const gcn::Program program = gcn::discover(copy, {}, lifted_.codeSources());
    ir::Function function;
    const Vec<ir::Id> jumps = gcn::lift(copy, program, true, module, function).jumpTargets;
    simplify(module, function);
    removeDeadCode(module, function);
    if (!jumps.empty() || function.blockCount() > 1) {
      refuse(module, jumps.empty() ? function[ir::BlockId::Entry].terminator : jumps[0],
             "a copy shader can branch on nothing but its stream");
    }
    if (copy.copiedStream == 0) {
      requireOwnCode(copy, program, own_.tracer);
    }
    return function;
  }

  LiftedShader& lifted_;
  const gcn::Shader& shader_;
  WaveChoice& choice_;
  LiftedStage own_;
  std::list<Neighbour> neighbours_;
  StageRings rings_;
};

} // namespace

std::optional<StageRings> linkRings(LiftedShader& lifted, const gcn::Shader& shader,
                                    WaveChoice& choice) {
  const gcn::Stage stage = shader.stage;
  if (stage == gcn::Stage::Compute || stage == gcn::Stage::Pixel ||
      (stage == gcn::Stage::Vertex && shader.slot() == gcn::ProgramSlot::Vs &&
       !lifted.uniformity().hasAny(ir::Op::WaveInput))) {
    return std::nullopt;
  }
  return StageLinker(lifted, shader, choice).run();
}

} // namespace gcnspv
