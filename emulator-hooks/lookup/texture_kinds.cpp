#include "emulator-hooks/lookup/translator.hpp"

// How a program comes to know more kinds of texture: see transform/lower/image/texture_kinds.hpp.

namespace gcnspv::lookup {

void Translator::adoptExamples(Program& program, std::span<const gcn::TextureExample> examples) {
  if (examples.size() <= program.examples.all.size()) {
    return;
  }
  program.examples.all.assign(examples.begin(), examples.end());
  Garbage garbage(reclaimer_);
  // One with arrays stays right for the tables that its plan accepts.
  program.drop(
      [](const Outcome& outcome) {
        return outcome.translated && outcome.translated->reflection().heapSet;
      },
      garbage);
}

void Translator::learnKind(u32 tag, u32 knownKinds, const gcn::TextureExample& example) {
  for (const std::shared_ptr<Program>& program : programs_.all()) {
    if (program->tag() != tag) {
      continue;
    }
    const std::lock_guard lock(program->mutex);
    Vec<gcn::TextureExample> examples = program->examples.all;
    // Otherwise an older variant has missed it, and the next may know its kind.
    if (std::ranges::count(examples, example.instruction, &gcn::TextureExample::instruction) ==
        knownKinds) {
      examples.push_back(example);
      adoptExamples(*program, examples);
      program->isLoaded = false;
    }
  }
}

} // namespace gcnspv::lookup
