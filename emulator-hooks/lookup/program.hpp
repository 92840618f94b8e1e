#pragma once

#include "emulator-hooks/lookup/outcome_set.hpp"
#include "emulator-hooks/lookup/own_code.hpp"

namespace gcnspv::lookup {

/// What has come of translating one piece of code, in one stage.
class Program : public Resident {
public:
  Program(const Hash& key, CodeCopy code) : code(std::move(code)), key(key), examples{tag()} {}

  /// Names it in the reports of the heap.
  u32 tag() const { return static_cast<u32>(key.low); }

  /// Needs no lock; but a miss is certain only under `mutex`.
  const Outcome* match(const gcn::Registers& registers, const gcn::GuestMemory& memory,
                       PlanOutput& out) const {
    const Outcome* found = variants.match(registers, memory, out);
    return found != nullptr ? found : refusals.match(registers, memory, out);
  }

  // The rest is under `mutex`.

  /// A new outcome, with its family and the values that the plan requires.
  std::shared_ptr<Outcome> draft(const ResourcePlan& plan, gcn::Stage stage, bool refuses,
                                 Budget& budget) const;
  /// Has the draws of those outcomes translated anew, and says whether any was a variant. What
  /// hosts were handed stays valid. To have them loaded from the archive instead, clear `isLoaded`.
  bool drop(const std::function<bool(const Outcome&)>& goes, Garbage& garbage);
  bool isEmpty() const { return variants.all().empty() && refusals.all().empty(); }
  void weigh(Census& census) const;

  OutcomeSet variants;
  OutcomeSet refusals;
  const CodeCopy code;
  const Hash key;
  gcn::TextureExamples examples;
  std::size_t translatedExamples = 0; ///< The rest have only been reported.
  std::mutex mutex;
  bool isLoaded = false; ///< From the archive.
  /// It is empty, and another takes its place. This needs no lock.
  std::atomic<bool> isEvicted = false;
};

} // namespace gcnspv::lookup
