#include "emulator-hooks/lookup/translator.hpp"

#include "emulator-hooks/lookup/draw_resources.hpp"
#include "emulator-hooks/lookup/snapshot.hpp"

namespace gcnspv::lookup {

[[gnu::noinline]] const Program* Translator::recheck(Sites::Site& site, const gcn::Shader& shader,
                                                     StageOutput& out) const {
  const Program* program = site.seen.load(std::memory_order_acquire);
  if (program == nullptr || !program->code.liesAt(shader.memory, shader.entry())) {
    return nullptr;
  }
  awaitWatching(site, *program, out);
  return program;
}

void Translator::awaitWatching(Sites::Site& site, const Program& program, StageOutput& out) const {
  // No host tells when memory is mapped.
  if (!hooks_.rechecksCode && program.code.isWhole()) {
    out.unwatchedSite = &site;
    out.unwatchedProgram = &program;
  }
}

[[gnu::noinline]] const Outcome& Translator::findSlowly(const gcn::Shader& shader, bool generic,
                                                        const Hash& place, StageOutput& out) {
  const u64 generation = sites_.generation();
  const u64 entry = shader.entry();
  // The guest may write as we read. A key must never be paired with other code than it was made of.
  const Snapshot memory(shader.memory);
  const Request request = {
      {shader.stage, shader.registers, memory}, generic, findOwnCode(memory, entry), memory.kept()};
  const u64 hostsHash = hostsHashAt(entry);
  const auto [program, outcome] = resolve(request, out);
  out.bound.code = program->code.rangeAt(entry);
  out.unwatchedSite = nullptr;
  if (Sites::Site* site = place == Sites::keyOf(entry, shader.stage, generic, hostsHash)
                              ? sites_.remember(place, *program, out.bound.code, generation)
                              : nullptr) {
    site->touch(budget_.frame);
    hostsHash != 0 && program->code.isWhole() ? sites_.trust(*site, *program)
                                              : awaitWatching(*site, *program, out);
  }
  return *outcome;
}

const Variant& Translator::restore(const Hash& inputId, const GuestInput& input) {
  const gcn::Shader shader = {input.stage, input.registers, input.memory};
  const Request request = {shader,       input.generic, findOwnCode(input.memory, shader.entry()),
                           input.memory, inputId,       input.examples};
  StageOutput out;
  const Variant* variant = conclude(*resolve(request, out).second, out);
  return variant != nullptr ? *variant : throw Failure(out.refusal);
}

std::pair<const Program*, const Outcome*> Translator::resolve(const Request& request,
                                                              StageOutput& out) {
  const auto& [hash, start, end, runs] = request.code;
  const gcn::Shader& shader = request.shader;
  // Only a branch round the end of the address space changes the extent and not the hash.
  const Hash key = hashAll(std::array<u64, 6>{hash.low, hash.high, shader.entry() - start,
                                              end - start, indexOf(shader.stage), request.generic});
  while (true) {
    Program& program = programs_.get(key, request.code, shader);
    const std::lock_guard lock(program.mutex);
    if (program.isEvicted) {
      continue;
    }
    adoptExamples(program, request.storedExamples);
    const Outcome* outcome = program.match(shader.registers, shader.memory, out);
    if (outcome == nullptr && archive_ != nullptr && !std::exchange(program.isLoaded, true)) {
      load(program, request);
      outcome = program.match(shader.registers, shader.memory, out);
    }
    if (outcome == nullptr && !out.mayTranslate) {
      fail(ErrorCode::Limit, "the shader is not translated yet");
    }
    if (outcome == nullptr) {
      // Hosts that never trim must not gather the tables and trees that others have replaced.
      reclaimer_.collect();
      outcome = &translateAnew(program, request, out);
    }
    outcome->touch(budget_.frame);
    return {&program, outcome};
  }
}

Hash Translator::archiveKeyOf(const Program& program) const {
  return hashAll(std::array{settingsHash_, program.key});
}

void Translator::load(Program& program, const Request& request) {
  for (const StoredTranslation& stored : archive_->load(archiveKeyOf(program))) {
    // One that makes no sense is translated again when it is needed.
    std::ignore = guarded([&] {
      const ResourcePlan& plan = stored.translation.plan;
      WordReader::require(stored.translation.reflection.stage == request.shader.stage);
      adoptExamples(program, plan.examples);
      if (stored.translation.reflection.heapSet && plan.examples != program.examples.all) {
        return; // It would miss kinds that are known.
      }
      const auto outcome = program.draft(plan, request.shader.stage, false, budget_);
      outcome->key = CompiledPlan::keyOf(plan, outcome->family->shape());
      if (program.variants.find(outcome->key) == nullptr) {
        add(program, outcome, stored, request);
        ++loaded_;
      }
    });
  }
}

const Outcome& Translator::translateAnew(Program& program, const Request& request,
                                         PlanOutput& out) {
  gcn::Shader shader = request.shader;
  shader.examples = &program.examples;
  const TranslationOptions options = settings_.optionsFor(shader.stage, request.generic);
  Result<Translation> translation = translate(shader, options, nullptr, probes_);
  if (!translation && program.examples.all.size() > program.translatedExamples) {
    // A kind that cannot be translated must not keep the shader from the others for good.
    program.examples.all.resize(program.translatedExamples);
    program.isLoaded = false;
    nameStage(translation.error(), shader.stage);
    throw Failure(std::move(translation.error()));
  }
  if (!translation) {
    const std::optional<ResourcePlan> grounds = groundsOf(translation.error(), shader, options);
    return grounds ? refuse(program, request, *grounds, std::move(translation.error()), out)
                   : throw Failure(std::move(translation.error()));
  }
  StoredTranslation stored = {.translation = std::move(*translation)};
  const ResourcePlan& plan = stored.translation.plan;
  adoptExamples(program, plan.examples);
  const auto outcome = program.draft(plan, shader.stage, false, budget_);
  const Hash key = outcome->key = CompiledPlan::keyOf(plan, outcome->family->shape());
  if (outcome->family->keyFor(shader.registers, shader.memory, out) != key) {
    const Result<void> misfit = guarded([&] { failToFit(out.unmappedAddress); });
    return out.unmappedAddress
               ? refuse(program, request, withOnlyConditions(plan), misfit.error(), out)
               : throw Failure(misfit.error());
  }
  ++translated_;
  if (const Outcome* known = program.variants.find(key)) {
    return *known; // A lack of memory kept it out of the tree.
  }
  stored.inputId = request.storedInputId.value_or(key);
  if (archive_ != nullptr) {
    if (!request.storedInputId) {
      archive_->save(key, {shader.stage, request.generic, shader.registers, request.allThatWasRead,
                           plan.examples});
    }
    archive_->save(archiveKeyOf(program), key, stored);
  }
  return add(program, outcome, stored, request);
}

const Outcome& Translator::refuse(Program& program, const Request& request,
                                  const ResourcePlan& grounds, Error error, PlanOutput& out) {
  ++refused_;
  const gcn::Shader& shader = request.shader;
  Garbage garbage(reclaimer_);
  // Stale descriptors can be refused in endless ways.
  if (constexpr std::size_t mostRefusals = 256; program.refusals.all().size() == mostRefusals) {
    program.refusals.removeIf([](const Outcome& /*any*/) { return true; }, garbage);
  }
  const auto outcome = program.draft(grounds, shader.stage, true, budget_);
  outcome->key = outcome->family->keyFor(shader.registers, shader.memory, out).value_or(Hash{});
  outcome->values = out.observed;
  nameStage(error, shader.stage);
  outcome->charge(budget_, sizeof(Refusal) + error.message.size() + error.instruction.size());
  outcome->refusal = std::make_unique<Refusal>(std::move(error), out.unmappedAddress);
  const Outcome* known = program.refusals.find(outcome->key);
  return known != nullptr ? *known : program.refusals.add(outcome, garbage);
}

const Outcome& Translator::add(Program& program, const std::shared_ptr<Outcome>& outcome,
                               const StoredTranslation& stored, const Request& request) {
  const auto variant = std::make_shared<Variant>(
      outcome->key, request.code.hash, stored.inputId, request.generic ? GCNSPV_SHADER_GENERIC : 0,
      stored.translation.spirv, stored.translation.reflection);
  variant->charge(budget_, variant->footprint());
  outcome->translated = variant;
  program.translatedExamples =
      std::max(program.translatedExamples, stored.translation.plan.examples.size());
  dump(*variant, request);
  Garbage garbage(reclaimer_);
  setSpirv(*outcome, replacementFor(*variant), garbage);
  return program.variants.add(outcome, garbage);
}

void Translator::dump(const Variant& variant, const Request& request) const {
  if (hooks_.dump != nullptr) {
    constexpr u64 mostWords = u64{1} << 22;
    const u64 entry = request.shader.entry();
    std::vector<u32> code(std::min((request.code.end - entry) / 4, mostWords));
    // Gaps that are unmapped stay zero.
    for (std::size_t done = 0; done < code.size(); ++done) {
      const auto rest = std::as_writable_bytes(std::span(code).subspan(done));
      done += request.shader.memory.read(entry + 4 * done, rest) / 4;
    }
    hooks_.dump(hooks_.user, &variant.view(), code.data(), code.size());
  }
}

} // namespace gcnspv::lookup
