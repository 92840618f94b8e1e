#pragma once

#include "emulator-hooks/lookup/growing_table.hpp"
#include "emulator-hooks/lookup/replacements.hpp"
#include "emulator-hooks/lookup/variant.hpp"
#include "ir/error.hpp"

#include <functional>

namespace gcnspv::lookup {

/// What joins a draw's last two guest stages, or why they cannot be drawn together.
struct Link : Resident {
  Hash key;
  /// An edited copy of the first, two generated stages, and an edited copy of the pixel shader. Any
  /// may be null.
  std::array<std::shared_ptr<const Variant>, 4> stages;
  std::optional<Error> refusal;
};

/// Makes a link once for each pair of variants. Any number of threads may use it at once.
class Links final : public Trimmable {
public:
  Links(Budget& budget, const Replacements& replacements)
      : budget_(budget), replacements_(replacements) {}

  /// For a pair that does not link directly. The draw may have no pixel shader.
  const Link& find(Primitive primitive, bool lastProvokes, const Variant& vertex,
                   const Variant* pixel);
  /// Has the link with this stage made anew, if there is one.
  void forget(const Hash& stageKey, Garbage& garbage);

  void weigh(Census& census) override;
  void evict(u64 upToFrame, Garbage& garbage) override;

private:
  void removeIf(const std::function<bool(const Link&)>& goes, Garbage& garbage);
  const Link& generate(const Hash& key, Primitive primitive, bool lastProvokes,
                       const Variant& vertex, const Variant* pixel);

  GrowingTable<Link> links_;
  Budget& budget_;
  const Replacements& replacements_;
  std::mutex mutex_;
};

} // namespace gcnspv::lookup
