#include "transform/lower/thread_sums.hpp"

namespace gcnspv::lower {

using namespace ir;

namespace {

bool movesWithThreadIndex(const AddressPattern& pattern, const std::array<u32, 3>& threads) {
  const auto [x, y, z] = pattern.perThread;
  return x != 0 && (threads[1] == 1 || y == x * threads[0]) &&
         (threads[2] == 1 || z == x * threads[0] * threads[1]);
}

} // namespace

ThreadSums::ThreadSums(Context& context) : context_(context) {
  const gcn::Shader& shader = context.shader;
  if (context.layout.model != WaveModel::Folded ||
      shader.threadsAlong(0) == shader.threadsPerWorkgroup()) {
    return;
  }
  constexpr std::size_t mostSearched = 64;
  const Module& module = context.module;
  const AddressPatterns patterns(module, shader);
  const auto isWhole = [&](Id value) {
    return movesWithThreadIndex(patterns.patternOf(value), patterns.threads);
  };
  const auto isWord = [&](const AddressPattern::Term& term) {
    return term.factor == 0 || module[term.value].type == type::U32;
  };
  const std::span<const Id> body = context.lifted[BlockId::Entry].body;
  for (const Id id : body.first(std::min(body.size(), mostSearched))) {
    const Op op = module[id].op;
    if ((op == Op::IAdd || op == Op::BitwiseOr) && module[id].type == type::U32 && isWhole(id) &&
        std::ranges::none_of(module.operands(id), isWhole)) {
      if (const AddressPattern pattern = patterns.patternOf(id);
          std::ranges::all_of(pattern.terms, isWord)) {
        sums_.emplace_back(id, pattern);
      }
    }
  }
}

Value ThreadSums::lower(Id instruction) const {
  const auto found = std::ranges::find(sums_, instruction, &Sum::first);
  if (found == sums_.end()) {
    return {};
  }
  const AddressPattern& pattern = found->second;
  Value rest = context_.builder.word(0);
  for (const AddressPattern::Term& term : pattern.terms) {
    rest = term.factor != 0 ? rest + context_.lowered(term.value) * term.factor : rest;
  }
  return context_.threadIndex() * pattern.perThread[0] + rest + pattern.constant;
}

} // namespace gcnspv::lower
