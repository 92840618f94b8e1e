#pragma once

#include "emulator-hooks/lookup/archive.hpp"
#include "emulator-hooks/lookup/links.hpp"
#include "emulator-hooks/lookup/programs.hpp"
#include "emulator-hooks/lookup/settings.hpp"
#include "emulator-hooks/lookup/sites.hpp"

namespace gcnspv::lookup {

struct Hooks {
  void* user = nullptr;
  decltype(gcnspv_translator_info::dump) dump = nullptr;
  decltype(gcnspv_translator_info::replace) replace = nullptr;
  /// Nobody calls `invalidate`.
  bool rechecksCode = false;
  decltype(gcnspv_translator_info::hash_code) hashCode = nullptr;
};

/// What a lookup of one stage leaves.
struct StageOutput : PlanOutput {
  Error refusal;
  /// Where the code has to be compared until the host has been told what to watch: see `handOver`.
  Sites::Site* unwatchedSite = nullptr;
  const Program* unwatchedProgram = nullptr;
  bool mayTranslate = true;
};

/// Translates each variant once, and finds it again; and so for what translation refuses. Any
/// number of threads may use it at once, each during a Visit of its own. Other errors throw a
/// Failure.
class Translator {
public:
  Translator(const Settings& settings, const Hooks& hooks, Archive* archive = nullptr)
      : hooks_(hooks), settings_(settings), settingsHash_(settings.hash()), archive_(archive) {}

  /// Leaves the draw's bindings in `out`; or else gives null, and leaves the refusal.
  const Variant* find(const gcn::Shader& shader, bool generic, StageOutput& out) {
    const u64 entry = shader.entry();
    const u64 frame = budget_.frame.load(std::memory_order_relaxed);
    const Hash place = Sites::keyOf(entry, shader.stage, generic, hostsHashAt(entry));
    Sites::Site* site = sites_.find(place);
    const Program* program = nullptr;
    if (site != nullptr) {
      site->touch(frame);
      program = site->trusted.load(std::memory_order_acquire);
      program = program != nullptr ? program : recheck(*site, shader, out);
    }
    const Outcome* outcome =
        program != nullptr ? program->match(shader.registers, shader.memory, out) : nullptr;
    if (outcome != nullptr) [[likely]] {
      out.bound.code = program->code.rangeAt(entry);
    } else {
      outcome = &findSlowly(shader, generic, place, out);
    }
    outcome->touch(frame);
    return conclude(*outcome, out);
  }

  /// In the same visit, once a whole lookup has succeeded. A host that was told of no code, as the
  /// lookup failed, cannot be counted on to invalidate it.
  void handOver(StageOutput& out) {
    if (out.unwatchedSite != nullptr) [[unlikely]] {
      sites_.trust(*out.unwatchedSite, *out.unwatchedProgram);
    }
  }

  /// For an input from the archive, which has nothing to do with what guest memory holds now. It
  /// throws a refusal.
  const Variant& restore(const Hash& inputId, const GuestInput& input);

  Links& links() { return links_; }

  // These four need no visit.
  /// An instruction that had code for `knownKinds` has met another, in a program with this tag.
  void learnKind(u32 tag, u32 knownKinds, const gcn::TextureExample& example);
  void invalidate(u64 address, u64 size) { sites_.forget(address, size); }
  /// Gives the variant with this key other SPIR-V, now or once it is made; none restores its own.
  void replace(const Hash& key, std::span<const u32> spirv);
  /// Ends a frame, and frees what the last `keptFrames` did not use until `bytes` are left.
  void trim(u64 bytes, u32 keptFrames);

  /// Before the first lookup, and only without an archive: its variants serve one trace alone.
  void instrumentWith(Probes& probes) { probes_ = &probes; }

  /// For a cache that shares the budget. Before any thread trims.
  void alsoTrim(Trimmable& cache) { caches_.push_back(&cache); }
  Budget& budget() { return budget_; }
  Reclaimer& reclaimer() { return reclaimer_; }

  const Settings& settings() const { return settings_; }
  u64 translatedCount() const { return translated_; }
  u64 loadedCount() const { return loaded_; }
  u64 refusedCount() const { return refused_; }

private:
  /// One stage whose memory does not change.
  struct Request {
    gcn::Shader shader;
    bool generic;
    OwnCode code;
    const RegionMemory& allThatWasRead;
    std::optional<Hash> storedInputId;
    std::span<const gcn::TextureExample> storedExamples;
  };

  u64 hostsHashAt(u64 entry) const {
    return hooks_.hashCode != nullptr ? hooks_.hashCode(hooks_.user, entry) : 0;
  }

  static const Variant* conclude(const Outcome& outcome, StageOutput& out) {
    const Variant* variant = outcome.variant.load(std::memory_order_acquire);
    if (variant != nullptr) [[likely]] {
      out.bound.shader = &variant->view();
    } else {
      outcome.refusal->describe(out, out.refusal);
    }
    return variant;
  }

  const Program* recheck(Sites::Site& site, const gcn::Shader& shader, StageOutput& out) const;
  void awaitWatching(Sites::Site& site, const Program& program, StageOutput& out) const;
  const Outcome& findSlowly(const gcn::Shader& shader, bool generic, const Hash& place,
                            StageOutput& out);
  std::pair<const Program*, const Outcome*> resolve(const Request& request, StageOutput& out);
  void load(Program& program, const Request& request);
  const Outcome& translateAnew(Program& program, const Request& request, PlanOutput& out);
  const Outcome& refuse(Program& program, const Request& request, const ResourcePlan& grounds,
                        Error error, PlanOutput& out);
  const Outcome& add(Program& program, const std::shared_ptr<Outcome>& outcome,
                     const StoredTranslation& stored, const Request& request);
  void adoptExamples(Program& program, std::span<const gcn::TextureExample> examples);
  void dump(const Variant& variant, const Request& request) const;
  std::vector<u32> replacementFor(const Variant& variant);
  void setSpirv(Outcome& outcome, std::span<const u32> spirv, Garbage& garbage);
  Hash archiveKeyOf(const Program& program) const;

  Budget budget_;
  Reclaimer reclaimer_;
  Hooks hooks_;
  Sites sites_{budget_};
  Replacements replacements_;
  Links links_{budget_, replacements_};
  Programs programs_{budget_};
  Settings settings_;
  Hash settingsHash_;
  Archive* archive_;
  Probes* probes_ = nullptr;

  std::mutex trimMutex_; ///< For trimming and replacing.
  /// After a trim that left the budget exceeded.
  struct Rest {
    u64 budget = 0;
    u32 keptFrames = 0;
    u64 untilFrame = 0;
    u64 untilBytes = 0;
  } rest_;
  std::vector<Trimmable*> caches_ = {&programs_, &sites_, &links_};

  std::atomic<u64> translated_ = 0;
  std::atomic<u64> loaded_ = 0;
  std::atomic<u64> refused_ = 0;
};

} // namespace gcnspv::lookup
