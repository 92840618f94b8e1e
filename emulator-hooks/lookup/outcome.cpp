#include "emulator-hooks/lookup/outcome.hpp"

#include <charconv>

namespace gcnspv::lookup {

Family::Family(const ResourcePlan& plan, gcn::Stage stage, const Hash& shape, bool refuses,
               Budget& budget)
    : refuses_(refuses), stage_(stage), foundersKey_(CompiledPlan::keyOf(plan, shape)),
      compiled_(plan, stage, shape), shape_(shape), plan_(plan) {
  // The plan is kept as it came and as compiled, and a node of the tree may have a part of it.
  charge(budget, sizeof *this + 3 * compiled_.bytes() + 2 * std::span(plan.steps).size_bytes());
}

[[gnu::noinline]] Hash Family::keyOfRefusal(const gcn::Registers& registers,
                                            const gcn::GuestMemory& memory, PlanOutput& out) const {
  const Hash observed = hashAll(compiled_.observe(registers, memory, out));
  return {observed.low ^ shape_.low, observed.high ^ shape_.high ^ out.unmappedSlots};
}

Refusal::Refusal(Error error, std::optional<u64> unmappedAddress) : error_(std::move(error)) {
  if (unmappedAddress) {
    const std::string digits = fmt::format("{:#x}", *unmappedAddress);
    if (const std::size_t place = error_.message.find(digits); place != std::string::npos) {
      placeOfAddress_ = place + 2;
      error_.message.erase(placeOfAddress_, digits.size() - 2);
    }
  }
}

void Refusal::describe(const PlanOutput& out, Error& into) const {
  into = error_;
  if (into.address) {
    into.address = join64(out.bound.parameters[0], out.bound.parameters[1]) & gcn::addressMask;
  }
  if (placeOfAddress_ != std::string::npos) {
    std::array<char, 16> digits{};
    char* const first = digits.data();
    const char* end =
        std::to_chars(first, first + digits.size(), out.unmappedAddress.value_or(0), 16).ptr;
    into.message.insert(placeOfAddress_, first, end - first);
  }
}

} // namespace gcnspv::lookup
