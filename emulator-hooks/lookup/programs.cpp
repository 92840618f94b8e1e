#include "emulator-hooks/lookup/programs.hpp"

namespace gcnspv::lookup {

Program& Programs::get(const Hash& key, const OwnCode& code, const gcn::Shader& shader) {
  const std::lock_guard lock(mutex_);
  if (Program* known = programs_.find(key)) {
    return *known;
  }
  const auto made = std::make_shared<Program>(key, CodeCopy(code, shader.memory, shader.entry()));
  constexpr u64 inTables = 512;
  made->charge(budget_, sizeof(Program) + inTables + made->code.bytes());
  return programs_.insert(made);
}

GrowingTable<Program>::Nodes Programs::all() {
  const std::lock_guard lock(mutex_);
  return programs_.nodes();
}

void Programs::weigh(Census& census) {
  for (const std::shared_ptr<Program>& program : all()) {
    if (const std::unique_lock idle(program->mutex, std::try_to_lock); idle) {
      program->weigh(census);
    }
  }
}

void Programs::evict(u64 upToFrame, Garbage& garbage) {
  const auto isOld = [&](const Outcome& outcome) { return outcome.lastUsed() <= upToFrame; };
  const std::lock_guard lock(mutex_);
  programs_.removeIf(
      [&](const std::shared_ptr<Program>& program) {
        if (const std::unique_lock idle(program->mutex, std::try_to_lock); idle) {
          program->isLoaded &= !program->drop(isOld, garbage);
          program->isEvicted = program->isEmpty();
        }
        return program->isEvicted.load();
      },
      garbage);
}

} // namespace gcnspv::lookup
