#include "transform/lower/last_operations.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;

class LastOperations {
public:
  explicit LastOperations(Context& context) : context_(context), module_(context.module) {}

  void run() {
    Function& function = context_.builder.function;
    declareParameters(function[BlockId::Entry]);
    for (const BlockId id : function.layout) {
      Block& block = function[id];
      body_.clear();
      body_.reserve(block.body.size());
      std::ranges::for_each(block.phis, [&](Id phi) { checkType(phi); });
      for (const Id instruction : block.body) {
        checkType(instruction);
        replace(instruction);
        body_.push_back(instruction);
      }
      block.body.swap(body_);
    }
  }

private:
  void declareParameters(const Block& entry) {
    const auto words = static_cast<u32>(
        std::ranges::count(entry.body, Op::PlanValue, [&](Id id) { return module_[id].op; }));
    const BindingLayout& layout = context_.options.layout;
    Reflection& reflection = context_.reflection;
    Interface& interface = context_.interface;
    reflection.parameterWords = words;
    reflection.pushConstantOffset = layout.pushConstantOffset;
    if (words == 0) {
      return;
    }
    const bool pushed = 4 * words <= layout.pushConstantBytes;
    const SpvStorageClass storage =
        pushed ? SpvStorageClassPushConstant : SpvStorageClassStorageBuffer;
    parameters_ = interface.variable(
        storage, pushed ? interface.blockOfWords(words, layout.pushConstantOffset)
                        : interface.blockOfWords());
    parameterPointer_ = interface.pointerTo(storage, type::U32);
    if (!pushed) {
      interface.decorate(parameters_, SpvDecorationNonWritable);
      reflection.parameterBinding = interface.bind(parameters_);
    }
  }

  void checkType(Id id) {
    const Id type = module_[id].type;
    if (widthOf(type) == 64) {
      const DeviceProfile& device = context_.options.device;
      context_.builder.origin = module_[id].origin;
      context_.needFeature(type != type::U64 || device.int64, "shaderInt64");
      context_.needFeature(type != type::F64 || device.float64, "shaderFloat64");
    }
  }

  /// A new instruction in front of `id`.
  Id before(Id id, Op op, Id type, const OperandList& operands) {
    return body_.emplace_back(
        module_.create(op, type, operands, module_[id].block, module_[id].origin));
  }

  /// The instruction keeps its id, so that its users need no change.
  void become(Id id, Op op, const OperandList& operands) {
    module_[id].op = op;
    module_.setOperands(id, operands);
  }

  void replace(Id id) {
    switch (module_[id].op) {
    case Op::PlanValue:
      return loadParameter(id);
    case Op::Pack64:
      return joinWords(id);
    case Op::Low32:
    case Op::High32:
      return takeWord(id, module_[id].op == Op::High32 ? 1 : 0);
    default:
      return;
    }
  }

  void loadParameter(Id id) {
    Vec<Context::Node>& nodes = context_.tracer.plan.parameters;
    const Id index = module_.constant(type::U32, nodes.size());
    nodes.push_back(Context::Node{module_.literal(id, 0)});
    become(id, Op::Load,
           {before(id, Op::AccessChain, parameterPointer_,
                   {parameters_, module_.constant(type::U32, 0), index})});
  }

  void joinWords(Id id) {
    const Id low = module_.operand(id, 0);
    const Id high = module_.operand(id, 1);
    if (!context_.options.device.avoidWideCasts) {
      return become(id, Op::Bitcast, {before(id, Op::CompositeConstruct, wordPair(), {low, high})});
    }
    const Id upper =
        before(id, Op::ShiftLeftLogical, type::U64,
               {before(id, Op::UConvert, type::U64, {high}), module_.constant(type::U32, 32)});
    const OperandList parts{before(id, Op::UConvert, type::U64, {low}), upper};
    if (module_[id].type == type::U64) {
      return become(id, Op::IAdd, parts);
    }
    become(id, Op::Bitcast, {before(id, Op::IAdd, type::U64, parts)});
  }

  void takeWord(Id id, u32 index) {
    Id whole = module_.operand(id, 0);
    become(id, Op::CompositeExtract,
           {before(id, Op::Bitcast, wordPair(), {whole}), Literal(index)});
  }

  Id wordPair() { return module_.vectorType(type::U32, 2); }

  Context& context_;
  Module& module_;
  Vec<Id> body_;
  Id parameters_ = Id::None;
  Id parameterPointer_ = Id::None;
};

} // namespace

void lowerLastOperations(Context& context) {
  LastOperations(context).run();
}

} // namespace gcnspv::lower
