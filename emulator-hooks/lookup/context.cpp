#include "emulator-hooks/lookup/context.hpp"

#include "emulator-hooks/generated_stages.hpp"

namespace gcnspv::lookup {

static_assert(mostStagesInDraw < Reclaimer::mostHeld);

const Error* Stages::link(Translator& translator, const Assembly& assembly, bool lastProvokes,
                          const Variant* pixel) {
  const Variant*& vertex = variants[count - 1];
  const Reflection& after = pixel != nullptr ? pixel->reflection() : noPixelStage().reflection;
  shape = shapeOf(assembly, lastProvokes, vertex->reflection(), after);
  if (!linksDirectly(assembly.primitive, vertex->reflection(), after)) {
    const Link& link =
        translator.links().find(assembly.primitive, shape.lastProvokes(), *vertex, pixel);
    if (link.refusal) {
      return &*link.refusal;
    }
    const auto& [editedVertex, first, second, editedPixel] = link.stages;
    vertex = editedVertex ? editedVertex.get() : vertex;
    pixel = editedPixel ? editedPixel.get() : pixel;
    shape.topology = second ? patchTopology : shape.topology;
    add(first.get());
    add(second.get());
  }
  add(pixel);
  return nullptr;
}

const Variant* Context::find(gcn::Stage stage, bool generic) {
  StageOutput& out = outputs_[indexOf(stage)];
  out.unwatchedSite = nullptr;
  out.mayTranslate = mayTranslate;
  try {
    const Variant* variant =
        translator.find({stage, registers, withoutGpuWrites.shortest()}, generic, out);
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
}

void Context::holdStages() {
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
  holdStages();
  handOver();
  return &outputs_[indexOf(stage)].bound;
}

bool Context::findStages(bool draws, bool generic, bool lastProvokes) {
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
    stages_.shape = {};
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
          stages_.link(translator, assemblyOf(registers.vgtPrimitiveType), lastProvokes, pixel)) {
    refuse(*error);
    return false;
  }
  for (u32 i = next - 1; i < stages_.count; ++i) {
    const Variant& variant = *stages_.variants[i];
    gcnspv_bound_stage& bound =
        variant.isGenerated() ? generated_[i - next] : outputs_[variant.view().stage].bound;
    bound.shader = &variant.view();
    bound_[i] = &bound;
  }
  return true;
}

[[gnu::flatten]] const gcnspv_work* Context::lookUp(bool draws, bool generic, bool lastProvokes,
                                                    bool handsOver) {
  const Reclaimer::Visit visit(reader);
  stages_.count = foundCount_ = 0;
  if (!findStages(draws, generic, lastProvokes)) {
    return nullptr;
  }
  holdStages();
  if (handsOver) {
    handOver();
  }
  work_ = {bound_.data(), stages_.count, stages_.shape.topology, stages_.shape.flags,
           draws ? gcn::vgtPrimitiveKind.of(registers.vgtPrimitiveType) : 0};
  return &work_;
}

bool Context::lookUpAhead(bool draws, bool lastProvokes) {
  stages_.count = foundCount_ = 0;
  if (!draws || registers.program(gcn::Stage::Vertex).codeAddress() != 0) {
    return findStages(draws, false, lastProvokes);
  }
  const Variant* pixel = find(gcn::Stage::Pixel, false);
  if (pixel != nullptr) {
    stages_.add(pixel);
    stages_.shape = shapeOf(assemblyOf(registers.vgtPrimitiveType), lastProvokes,
                            {.stage = gcn::Stage::Vertex}, pixel->reflection());
  }
  return pixel != nullptr;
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
