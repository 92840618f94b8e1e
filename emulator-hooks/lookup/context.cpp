#include "emulator-hooks/lookup/context.hpp"

namespace gcnspv::lookup {

static_assert(mostStagesInDraw < Reclaimer::mostHeld);

const Error* Stages::link(Translator& translator, const Assembly& assembly, const Variant* pixel) {
  topology = assembly.topology;
  if (const Link* link = translator.links().find(assembly.primitive, *variants[count - 1], pixel)) {
    if (link->refusal) {
      return &*link->refusal;
    }
    topology = link->stages[1] ? patchTopology : topology;
    add(link->stages[0].get());
    add(link->stages[1].get());
  }
  add(pixel);
  return nullptr;
}

const Variant* Context::find(gcn::Stage stage, bool generic) {
  StageOutput& out = outputs_[indexOf(stage)];
  out.unwatchedSite = nullptr;
  try {
    const Variant* variant = translator.find({stage, registers, memory}, generic, out);
    found_[foundCount_++] = &out;
    refusal_ = &out.refusal;
    return variant;
  } catch (Failure& failure) {
    nameStage(failure.error, stage);
    throw;
  }
}

void Context::handOver() {
  for (StageOutput* out : std::span(found_).first(foundCount_)) {
    translator.handOver(*out);
  }
  const u64 frame = translator.budget().frame;
  for (u32 i = 0; i < stages_.count; ++i) {
    reader.hold(i, *stages_.variants[i], frame);
  }
}

const gcnspv_bound_stage* Context::lookUp(gcn::Stage stage, bool generic) {
  const Reclaimer::Visit visit(reader);
  stages_.count = foundCount_ = 0;
  stages_.add(find(stage, generic));
  if (stages_.count == 0) {
    return nullptr;
  }
  handOver();
  return &outputs_[indexOf(stage)].bound;
}

bool Context::findStages(bool draws, bool generic) {
  using enum gcn::Stage;
  bool isRefused = false;
  const auto add = [&](gcn::Stage stage) {
    const Variant* variant = isRefused ? nullptr : find(stage, generic);
    isRefused = variant == nullptr;
    bound_[stages_.count] = &outputs_[indexOf(stage)].bound;
    stages_.add(variant);
  };
  if (!draws) {
    add(Compute);
    stages_.topology = 0;
    return !isRefused;
  }
  registers.forEachStageBeforePixels(add);
  const bool hasPixels = registers.program(Pixel).codeAddress() != 0;
  const Variant* pixel = hasPixels && !isRefused ? find(Pixel, generic) : nullptr;
  if (isRefused || (hasPixels && pixel == nullptr)) {
    return false;
  }
  const u32 next = stages_.count;
  if (const Error* error =
          stages_.link(translator, assemblyOf(registers.vgtPrimitiveType), pixel)) {
    refuse(*error);
    return false;
  }
  for (u32 i = next; i < stages_.count && stages_.variants[i] != pixel; ++i) {
    generated_[i - next].shader = &stages_.variants[i]->view();
    bound_[i] = &generated_[i - next];
  }
  if (pixel != nullptr) {
    bound_[stages_.count - 1] = &outputs_[indexOf(Pixel)].bound;
  }
  return true;
}

[[gnu::flatten]] const gcnspv_work* Context::lookUp(bool draws, bool generic) {
  const Reclaimer::Visit visit(reader);
  stages_.count = foundCount_ = 0;
  if (!findStages(draws, generic)) {
    return nullptr;
  }
  handOver();
  work_ = {bound_.data(), stages_.count, stages_.topology};
  return &work_;
}

std::span<const gcnspv_range> Context::listReads() {
  reads_.clear();
  for (const StageOutput* out : std::span(found_).first(foundCount_)) {
    reads_.push_back(out->bound.code);
    reads_.insert(reads_.end(), out->bound.reads, out->bound.reads + out->bound.read_count);
  }
  return reads_;
}

} // namespace gcnspv::lookup
