#include "transform/lower/io/ring_io.hpp"

#include "transform/rings/patch_slots.hpp"

namespace gcnspv::lower {

using namespace ir;

void meetInPatch(Builder& builder) {
  builder.emit(Op::ControlBarrier, Id::None,
               {builder.word(SpvScopeWorkgroup), builder.word(SpvScopeInvocation),
                builder.word(SpvMemorySemanticsMaskNone)});
}

PatchExchange::PatchExchange(ShaderPass& pass, RingIo& io, const rings::StageRings& rings)
    : pass_(pass), io_(io), rings_(rings) {}

Value PatchExchange::ownNumber() {
  return pass_.interface.builtIn(SpvBuiltInInvocationId, type::U32);
}

Value PatchExchange::offering(Value word, const std::function<Value()>& read) {
  if (offers_ == Id::None) {
    offers_ = io_.declare({.ring = gcn::Ring::PatchLds,
                           .first = 0,
                           .stride = 1,
                           .place = rings_.exchangePlace.value()},
                          SpvStorageClassOutput, rings_.invocations);
  }
  pass_.interface.store(pass_.interface.element(offers_, ownNumber()), word);
  meetInPatch(pass_.builder);
  const Value found = read();
  meetInPatch(pass_.builder); // Or the next offer might come first.
  return found;
}

Value PatchExchange::offerOf(Value thread) {
  return pass_.interface.load(pass_.interface.element(offers_, thread));
}

Value PatchExchange::ballot(Value truth) {
  return offering(asWord(truth) << ownNumber(), [&] {
    Value bits = pass_.builder.word(0);
    for (u32 thread = 0; thread < rings::hullThreadsOf(pass_.shader); ++thread) {
      bits = bits | offerOf(bits.like(thread));
    }
    return bits;
  });
}

Value PatchExchange::shuffle(Value word, Value thread) {
  const Value last = thread.like(rings::hullThreadsOf(pass_.shader) - 1);
  return offering(word, [&] { return offerOf(thread.apply(Op::GlslUMin, last)); });
}

Value PatchExchange::takeTurns(u32 threads, const std::function<Value(Value)>& action) {
  Builder& builder = pass_.builder;
  if (std::popcount(threads) <= 1) {
    return action(builder.boolean(true));
  }
  Interface& interface = pass_.interface;
  const Id result = interface.variable(SpvStorageClassPrivate, type::U32);
  interface.store(result, builder.word(0));
  builder.repeat(builder.word(std::countr_zero(threads)), [&](Value turn) {
    const Value isOwn = ownNumber() == turn;
    const Value found = action(isOwn);
    interface.store(result, isOwn.select(found, interface.load(result)));
    meetInPatch(builder);
    const Value next = turn + 1;
    return Builder::Iteration{next, next == std::bit_width(threads)};
  });
  return interface.load(result);
}

} // namespace gcnspv::lower
