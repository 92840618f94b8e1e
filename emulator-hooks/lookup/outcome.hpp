#pragma once

#include "emulator-hooks/lookup/compiled_plan.hpp"
#include "emulator-hooks/lookup/variant.hpp"

namespace gcnspv::lookup {

/// A plan, for all the outcomes whose plans differ only in what their conditions come to.
class Family : public Resident {
public:
  /// Throws a Failure if the plan is malformed.
  Family(const ResourcePlan& plan, gcn::Stage stage, const Hash& shape, bool refuses,
         Budget& budget);

  /// Of the outcome that would be right for the draw, if there can be one. It fills in `out`.
  std::optional<Hash> keyFor(const gcn::Registers& registers, const gcn::GuestMemory& memory,
                             PlanOutput& out) const {
    if (refuses_) [[unlikely]] {
      return keyOfRefusal(registers, memory, out);
    }
    if (!compiled_.run(registers, memory, out)) {
      return std::nullopt;
    }
    return out.key.value_or(foundersKey_);
  }

  const Hash& shape() const { return shape_; }
  const ResourcePlan& plan() const { return plan_; }
  gcn::Stage stage() const { return stage_; }

private:
  Hash keyOfRefusal(const gcn::Registers& registers, const gcn::GuestMemory& memory,
                    PlanOutput& out) const;

  bool refuses_;
  gcn::Stage stage_;
  Hash foundersKey_; ///< Of the variant that the plan came with.
  CompiledPlan compiled_;
  Hash shape_;
  ResourcePlan plan_;
};

/// An error that is given again without translating. The addresses in it follow the draw's: that of
/// the instruction is the plan's two parameters.
class Refusal {
public:
  /// If the message names `unmappedAddress`, that follows the draw's too.
  explicit Refusal(Error error, std::optional<u64> unmappedAddress = std::nullopt);

  /// `out` is what its family found. It allocates only where `into` has too little room.
  void describe(const PlanOutput& out, Error& into) const;

private:
  Error error_;
  std::size_t placeOfAddress_ = std::string::npos; ///< In the message.
};

/// What came of one translation: a variant or a refusal.
struct Outcome : Resident {
  Hash key;
  std::shared_ptr<const Family> family;
  std::atomic<const Variant*> variant = nullptr; ///< One of the next two.
  // Under the program's mutex.
  std::shared_ptr<const Variant> translated;
  std::shared_ptr<const Variant> replacement;
  std::unique_ptr<const Refusal> refusal;
  std::vector<u32> values; ///< Of its family's conditions.
};

} // namespace gcnspv::lookup
