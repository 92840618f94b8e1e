#include "transform/trace/probes.hpp"

#include "ir/builder.hpp"
#include "transform/pipeline.hpp"
#include "transform/trace/known_values.hpp"

namespace gcnspv {

using namespace ir;

namespace {

/// Passes have dropped instructions from `before` and added new ones, but moved none.
Vec<Id> withWhatWasDropped(const Vec<Id>& now, const Vec<Id>& before, u32 firstNewId) {
  Vec<Id> all;
  auto next = before.begin();
  for (const Id id : now) {
    if (indexOf(id) < firstNewId) {
      const auto same = std::find(next, before.end(), id);
      all.insert(all.end(), next, same);
      next = same + (same != before.end() ? 1 : 0);
    }
    all.push_back(id);
  }
  all.insert(all.end(), next, before.end());
  return all;
}

} // namespace

void Probes::runPasses(Compilation& compilation) {
  const Pass& firstOfProof = passNamed("drop-stale-masks");
  const Pass& lastOfProof = passNamed("choose-wave-model");
  const Pass& makesCopies = passNamed("lower-wave");
  const Pass& lastToBind = passNamed("lower-parameters");
  for (const Pass& pass : passes()) {
    if (&pass == &firstOfProof) {
      hide(compilation);
    }
    if (pass.applies == nullptr || pass.applies(compilation)) {
      pass.run(compilation);
    }
    if (&pass == &lastOfProof) {
      restore(compilation);
    } else if (&pass == &makesCopies) {
      keepSubjectsCopy(compilation);
      joinNeighbours(compilation);
    } else if (&pass == &lastToBind) {
      lower(compilation);
    }
  }
}

/// A probe looks at masks and scalars, and so would cost many shaders the lane model.
void Probes::hide(Compilation& compilation) {
  compilation.lifted.uniformity(); // This keeps masks whole, also those that only probes read.
  blocksWithProbes_ = compilation.function.blocks;
  idsBefore_ = compilation.module.idCount();
  for (Block& block : compilation.function.blocks) {
    std::erase_if(block.body, [&](Id id) { return compilation.module[id].op == Op::Probe; });
  }
  compilation.refresh();
}

void Probes::restore(Compilation& compilation) {
  Module& module = compilation.module;
  Function& function = compilation.function;
  waveModel = compilation.waveChoice().model;
  compilation.waveChoice().ignoresOwnBit.grownTo(Id{module.idCount()});
  Table<Id, u8> isUsed(module.idCount());
  forEachInstruction(function, [&](Id id) { isUsed[id] = 1; });
  for (const BlockId block : function.layout) {
    const Block& before = blocksWithProbes_[indexOf(block)];
    function[block].phis = withWhatWasDropped(function[block].phis, before.phis, idsBefore_);
    function[block].body = withWhatWasDropped(function[block].body, before.body, idsBefore_);
  }
  // A compute shader's partial waves are not the hardware's. They only hold independent lanes.
  const bool isLikeLanes = waveModel == WaveModel::Partial && subject.stage == gcn::Stage::Compute;
  const KnownValues known(module, function, isUsed, isLikeLanes ? WaveModel::Lane : waveModel,
                          compilation.tracer(), compilation.shader.memory);

  using Form = ProbeSite::Form;
  sites = {{ProbeSite::Kind::Start, {Form::Word}}};
  Builder builder(module, function);
  const auto addSite = [&](Id probe) {
    OperandList operands{module.operand(probe, 0), Literal(sites.size())};
    ProbeSite& site = sites.emplace_back(ProbeSite{ProbeSite::Kind::Exit});
    if (const u32 index = module.literal(probe, 1); index != gcn::Program::none) {
      const gcn::Program::Node& node = compilation.lifted.program().nodes[index];
      site = {.address = node.address, .instruction = node.instruction};
    }
    for (u32 index = 2; index < module[probe].operandCount; ++index) {
      const Value value = builder.value(module.operand(probe, index));
      const Form form = site.values.emplace_back(known.formOf(value.id));
      if (form == Form::LaneBit) {
        operands.add(value.test(Op::LaneBit));
      } else if (form == Form::Word) {
        operands.add(value);
      } else if (form == Form::TwoWords) {
        operands.add(value.low());
        operands.add(value.high());
      }
    }
    module.setOperands(probe, operands);
  };
  for (const BlockId block : function.layout) {
    builder.setBlock(block);
    for (const Id id : std::exchange(function[block].body, {})) {
      if (module[id].op == Op::Probe) {
        builder.origin = module[id].origin;
        addSite(id);
      }
      function[block].body.push_back(id);
    }
  }
  if (sites.size() > probe_log::layout.mask()) {
    fail(ErrorCode::Limit, "at most {} instructions can be traced", probe_log::layout.mask());
  }
  compilation.refresh();
}

/// Wave lowering has made each probe once for each of an invocation's lanes, in their order.
void Probes::keepSubjectsCopy(Compilation& compilation) const {
  const u32 wanted = waveModel == WaveModel::Folded
                         ? subject.thread % gcn::waveSize / compilation.waveLayout().subgroupSize
                         : 0;
  const Module& module = compilation.module;
  std::vector<u32> copiesSeen(sites.size());
  for (Block& block : compilation.function.blocks) {
    for (const Id id : std::exchange(block.body, {})) {
      if (module[id].op != Op::Probe || copiesSeen[module.literal(id, 1)]++ == wanted) {
        block.body.push_back(id);
      }
    }
  }
}

/// Sites are numbered in the order of their block, so a row needs only its first.
void Probes::joinNeighbours(Compilation& compilation) {
  Module& module = compilation.module;
  Builder builder(module, compilation.function);
  layouts = {EntryLayout{}};
  for (const BlockId block : compilation.function.layout) {
    builder.setBlock(block);
    Vec<Id> row;
    Id lastGuard = Id::None;
    const auto endRow = [&] {
      constexpr u32 secondIsLiteral = 0b10;
      if (!row.empty()) {
        compilation.function[block].body.push_back(module.create(
            Op::Probe, Id::None, Operands{row, secondIsLiteral}, block, builder.origin));
      }
      row.clear();
    };
    for (const Id id : std::exchange(compilation.function[block].body, {})) {
      if (module[id].op == Op::KeepPixels) {
        endRow(); // A discarded pixel stores nothing more.
      }
      if (module[id].op != Op::Probe) {
        compilation.function[block].body.push_back(id);
        continue;
      }
      if (row.size() + module[id].operandCount > probe_log::longestEntry) {
        endRow();
      }
      if (row.empty()) {
        row = {constantFalse, Id{static_cast<u32>(layouts.size())}};
        layouts.push_back({.firstSite = module.literal(id, 1), .siteCount = 0});
      }
      builder.origin = module[id].origin;
      const Id guard = module.operand(id, 0);
      if (std::exchange(lastGuard, guard) != guard || row[0] == constantFalse) {
        row[0] = (builder.value(row[0]) | builder.value(guard)).id;
      }
      row.push_back(guard);
      std::ranges::copy(module.operands(id).subspan(2), std::back_inserter(row));
      ++layouts.back().siteCount;
    }
    endRow();
  }
}

} // namespace gcnspv
