#include "transform/lower/buffer/buffer_views.hpp"

#include "transform/wave/buffer_traffic.hpp"
#include "transform/wave/scratch_accesses.hpp"

#include <set>

namespace gcnspv::lower {
namespace {

void planApartness(MemoryPass& pass) {
  const ir::Module& module = pass.module;
  const AddressAnalysis addresses(module, pass.shader);
  const ScratchAccesses scratch(module, pass.builder.function, pass.shader);
  BufferTraffic traffic(module, addresses, pass.tracer);
  for (const ir::BlockId block : pass.builder.function.layout) {
    for (const ir::Id id : pass.builder.function[block].body) {
      const ir::Op op = module[id].op;
      if (op == ir::Op::ScalarBufferLoad ||
          (gcn::isBufferOperation(op) && !scratch.contains({module, id}))) {
        traffic.add(id);
      }
    }
  }
  traffic.requireReadsApartFromWrites();
}

} // namespace

void noteOverlapsWithWrites(Storage& storage, std::span<const BufferView> bound,
                            bool writesAnywhere) {
  MemoryPass& pass = storage.pass;
  const ResourcePlan& plan = pass.tracer.plan;
  const auto isWritten = &BufferView::isWritten;
  // The choice of the lane model may have planned it already.
  if (plan.aliasing.empty() && !writesAnywhere && !std::ranges::all_of(bound, isWritten) &&
      pass.shader.stage == gcn::Stage::Compute && pass.shader.hasUserData) {
    planApartness(pass);
  }
  using Words = std::array<ResourcePlan::Node, 4>;
  std::set<std::pair<Words, Words>> apart;
  for (const ResourcePlan::Aliasing& pair : plan.aliasing) {
    if (pair.areApart) {
      apart.emplace(std::minmax(pair.first.words, pair.second.words));
    }
  }
  Vec<BufferView> written;
  std::ranges::copy_if(bound, std::back_inserter(written), isWritten);
  for (const BufferView& view : bound) {
    const auto mayOverlap = [&](const BufferView& other) {
      return !apart.contains(
          std::minmax(plan.buffers[view.planned].words, plan.buffers[other.planned].words));
    };
    if (!view.isWritten && (writesAnywhere || std::ranges::any_of(written, mayOverlap))) {
      storage.noteOverlap(view.region);
    }
  }
}

} // namespace gcnspv::lower
