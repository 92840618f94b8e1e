#include "transform/lower/image/example_values.hpp"

#include "gcn/isa/texel_formats.hpp"

namespace gcnspv::lower {

using namespace ir;

Value ExampleValues::meets(std::span<const ResourcePlan::Requirement> conditions) {
  Value differences = builder_.word(0);
  for (const auto& [node, mask, value] : conditions) {
    const Value whole = compute(node);
    differences =
        differences | (((whole.type() == type::U32 ? whole : whole.low()) & mask) ^ value);
  }
  return differences == 0;
}

Value ExampleValues::input(const ResourcePlan::Operation& step, u32 index) {
  ResourceTracer& tracer = pass_.tracer;
  const ResourcePlan::Node node{step.inputs[index]};
  if (tracer.dependsOnExample(node) || tracer.plan.steps[indexOf(node)].resultWidth <= 32) {
    return pass_.planValue(node);
  }
  const Value low = pass_.planValue(tracer.apply(Op::Low32, 32, node));
  return pack64(low, pass_.planValue(tracer.apply(Op::High32, 32, node)));
}

Value ExampleValues::compute(ResourcePlan::Node node) {
  const ResourcePlan::Operation step = pass_.tracer.plan.steps[indexOf(node)];
  if (step.op == Op::Constant) {
    return builder_.value(Id{step.inputs[2]});
  }
  const Value result = computeOperation(step);
  if (result.type() == type::Bool) {
    return asWord(result);
  }
  if (step.resultWidth == 64) {
    return result.type() == type::U64 ? result : widen(result);
  }
  const Value word = result.type() == type::U64 ? result.low() : result;
  return step.resultWidth == 1 ? word & 1 : word;
}

Value ExampleValues::computeOperation(const ResourcePlan::Operation& step) {
  const Value a = input(step, 0);
  const auto with = [&](Op op) { return a.apply(op, input(step, 1)); };
  switch (step.op) {
  case Op::ScalarLoad:
    return builder_.emit(Op::ScalarLoad, type::U32, {a, Literal(step.inputs[1])});
  case Op::TexelKind:
    return texelKindOf(a);
  case Op::Bitcast:
  case Op::UConvert:
  case Op::Low32:
    return a;
  case Op::High32:
    return a.high();
  case Op::Pack64:
    return pack64(a, input(step, 1));
  case Op::Select: {
    const Value onTrue = input(step, 1);
    return (a != 0).select(onTrue, input(step, 2));
  }
  case Op::LogicalNot:
    return a ^ 1;
  case Op::LogicalAnd:
    return with(Op::BitwiseAnd);
  case Op::LogicalOr:
    return with(Op::BitwiseOr);
  case Op::LogicalNotEqual:
    return with(Op::BitwiseXor);
  case Op::LogicalEqual:
    return a == input(step, 1);
  case Op::SNegate:
  case Op::Not:
  case Op::BitCount:
  case Op::BitReverse:
  case Op::GlslFindILsb:
  case Op::GlslFindUMsb:
  case Op::GlslFindSMsb:
  case Op::GlslSAbs:
    return a.apply(step.op);
  case Op::BitFieldUExtract:
  case Op::BitFieldSExtract:
  case Op::GlslSClamp: {
    const Value b = input(step, 1);
    return a.apply(step.op, b, input(step, 2));
  }
  default:
    const bool compares = step.op >= Op::IEqual && step.op <= Op::SLessThanEqual;
    return compares ? a.test(step.op, input(step, 1)) : with(step.op);
  }
}

/// From a table with four bits for each pair of a data format and a number format.
Value ExampleValues::texelKindOf(Value word) {
  constexpr BitField formats{gcn::TextureDescriptor::dataFormat.bits.offset, 10};
  Interface& interface = pass_.interface;
  if (texelKinds_ == Id::None) {
    Vec<Id> words;
    for (u32 first = 0; first < 1U << formats.width; first += 8) {
      u32 kinds = 0;
      for (u32 i = 0; i < 8; ++i) {
        kinds |= indexOf(gcn::texelKindOf(formats.holding(first + i))) << 4 * i;
      }
      words.push_back(builder_.word(kinds).id);
    }
    Module& module = pass_.module;
    const Id array = interface.arrayOf(type::U32, static_cast<u32>(words.size()));
    const Id table =
        module.declare(Section::Globals, Op::ConstantComposite, array, Operands{words});
    texelKinds_ = module.declare(Section::Globals, Op::Variable,
                                 interface.pointerTo(SpvStorageClassPrivate, array),
                                 {Literal(SpvStorageClassPrivate), table});
  }
  const Value both = word.bits(formats);
  const Value kinds =
      builder_.emitInvariant(Op::Load, type::U32, {interface.element(texelKinds_, both >> 3)});
  return kinds.bits((both & 7) << 2, 4);
}

} // namespace gcnspv::lower
