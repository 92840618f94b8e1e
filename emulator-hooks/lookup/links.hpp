#pragma once

#include "emulator-hooks/lookup/growing_table.hpp"
#include "emulator-hooks/lookup/variant.hpp"
#include "ir/error.hpp"

namespace gcnspv::lookup {

/// What goes between a draw's last two guest stages, or why they cannot be drawn together.
struct Link : Resident {
  Hash key;
  std::array<std::shared_ptr<const Variant>, 2> stages; ///< Null where there are fewer.
  std::optional<Error> refusal;
};

/// Generates stages once for each pair of variants. Any number of threads may use it at once.
class Links final : public Trimmable {
public:
  explicit Links(Budget& budget) : budget_(budget) {}

  /// Null if nothing goes between. The draw may have no pixel shader.
  const Link* find(Primitive primitive, const Variant& vertex, const Variant* pixel);
  bool hasStage(const Hash& key);

  void weigh(Census& census) override;
  void evict(u64 upToFrame, Garbage& garbage) override;

private:
  const Link& generate(const Hash& key, Primitive primitive, const Reflection& vertex,
                       const Reflection& pixel);

  GrowingTable<Link> links_;
  Budget& budget_;
  std::mutex mutex_;
};

} // namespace gcnspv::lookup
