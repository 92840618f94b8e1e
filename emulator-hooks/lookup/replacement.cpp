#include "emulator-hooks/lookup/translator.hpp"

namespace gcnspv::lookup {

std::vector<u32> Translator::replacementFor(const Variant& variant) {
  if (std::optional<std::vector<u32>> given = replacements_.find(variant.key)) {
    return std::move(*given);
  }
  std::size_t count = 0;
  const u32* spirv =
      hooks_.replace != nullptr ? hooks_.replace(hooks_.user, &variant.view(), &count) : nullptr;
  return spirv != nullptr ? std::vector(spirv, spirv + count) : std::vector<u32>();
}

void Translator::setSpirv(Outcome& outcome, std::span<const u32> spirv, Garbage& garbage) {
  std::shared_ptr<Variant> replacement;
  if (!spirv.empty()) {
    replacement = outcome.translated->withSpirv(spirv);
    replacement->charge(budget_, replacement->footprint());
  }
  garbage.addHandedOut(outcome.replacement);
  outcome.variant = replacement ? replacement.get() : outcome.translated.get();
  outcome.replacement = std::move(replacement);
}

void Translator::replace(const Hash& key, std::span<const u32> spirv) {
  const std::lock_guard alone(trimMutex_);
  replacements_.set(key, spirv);
  Garbage garbage(reclaimer_);
  links_.forget(key, garbage);
  for (const std::shared_ptr<Program>& program : programs_.all()) {
    const std::lock_guard lock(program->mutex);
    if (Outcome* outcome = program->variants.find(key)) {
      setSpirv(*outcome, spirv, garbage);
    }
  }
}

} // namespace gcnspv::lookup
