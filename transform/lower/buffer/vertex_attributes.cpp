#include "transform/lower/buffer/vertex_attributes.hpp"

#include "gcn/guest_operations.hpp"
#include "gcn/isa/texel_formats.hpp"
#include "transform/lower/buffer/buffer_views.hpp"
#include "transform/lower/buffer/formats.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;
using Buffer = BufferDescriptor;

// What every device allows.
constexpr u32 mostAttributes = 16;
constexpr u32 longestStride = 2048;

/// Few devices have the scaled formats, so those are fetched as integers.
NumberFormat fetchedAs(NumberFormat number) {
  using enum NumberFormat;
  return number == Uscaled ? Uint : number == Sscaled ? Sint : number;
}

/// Attributes are fetched before the shader runs, and so would miss its stores.
bool writesMemory(const MemoryPass& pass) {
  return std::ranges::any_of(pass.builder.function.blocks, [&](const Block& block) {
    return std::ranges::any_of(block.body, [&](Id id) {
      const Op op = pass.module[id].op;
      return op == Op::BufferStore || op == Op::BufferAtomic;
    });
  });
}

/// An instruction may have its own.
u32 formatField(MemoryPass& pass, const MemoryOperation& load, DescriptorField field, u32 own) {
  return load.access.formatSource() == FormatSource::Descriptor
             ? pass.specialize(load.descriptor(), field).value_or(0)
             : own;
}

DataFormat dataFormatOf(MemoryPass& pass, const MemoryOperation& load) {
  using enum DataFormat;
  constexpr std::array ofWords = {F32, F32_32, F32_32_32, F32_32_32_32};
  return movesPlainWords(load) ? ofWords[load.access.words() - 1]
                               : static_cast<DataFormat>(formatField(pass, load, Buffer::dataFormat,
                                                                     load.access.dataFormat));
}

NumberFormat numberFormatOf(MemoryPass& pass, const MemoryOperation& load) {
  return movesPlainWords(load) ? NumberFormat::Uint
                               : static_cast<NumberFormat>(formatField(
                                     pass, load, Buffer::numberFormat, load.access.numberFormat));
}

bool isSystemValue(const Module& module, Id value, SystemValue which) {
  const Op op = module[value].op;
  return (op == Op::LaneInput || op == Op::WaveInput) && module.literal(value, 0) == indexOf(which);
}

/// A record's number: the vertex's or a fraction of the instance's, plus a constant of the draw.
/// Vulkan adds the base of an indirect draw, so the shader must add it too.
class RecordIndex {
public:
  RecordIndex(MemoryPass& pass, Id index)
      : pass_(pass), module_(pass.module), tracer_(pass.tracer),
        isIndirect_(pass.shader.read(pass.shader.registers.lookupMode, lookup_mode::indirect) !=
                    0) {
    const bool isSum = addTerm(index, 0) && instancesPerStep &&
                       base_ == (isIndirect_ ? std::optional(baseOfStep()) : std::nullopt);
    if (isSum && first == ResourcePlan::Node::None) {
      first = tracer_.constant(0);
    } else if (!isSum || tracer_.specialize(first, {31, 1}) != 0) {
      instancesPerStep.reset(); // A binding cannot start before its buffer.
    }
  }

  std::optional<u32> instancesPerStep; ///< Empty if the index is no such number.
  ResourcePlan::Node first = ResourcePlan::Node::None;

private:
  SystemValue baseOfStep() const {
    return instancesPerStep == 0 ? SystemValue::BaseVertex : SystemValue::BaseInstance;
  }

  bool addTerm(Id term, u32 depth) {
    if (const auto step = stepOf(term)) {
      return !std::exchange(instancesPerStep, step);
    }
    for (const SystemValue base : {SystemValue::BaseVertex, SystemValue::BaseInstance}) {
      if (isSystemValue(module_, term, base)) {
        return !std::exchange(base_, base);
      }
    }
    if (const auto node = depth != 0 ? tracer_.trace(term) : ResourcePlan::Node::None;
        node != ResourcePlan::Node::None) {
      first = first == ResourcePlan::Node::None ? node : tracer_.apply(Op::IAdd, 32, first, node);
      return true;
    }
    constexpr u32 deepestSum = 3;
    return module_[term].op == Op::IAdd && depth < deepestSum &&
           addTerm(module_.operand(term, 0), depth + 1) &&
           addTerm(module_.operand(term, 1), depth + 1);
  }

  /// Whether it is the number as the hardware counts it: in an indirect draw, without the base.
  bool isNumber(Id value, SystemValue number, SystemValue base) const {
    if (!isIndirect_) {
      return isSystemValue(module_, value, number);
    }
    return module_[value].op == Op::ISub &&
           isSystemValue(module_, module_.operand(value, 0), number) &&
           isSystemValue(module_, module_.operand(value, 1), base);
  }

  std::optional<u32> stepOf(Id number) {
    using enum SystemValue;
    if (isNumber(number, VertexId, BaseVertex)) {
      return 0;
    }
    const Op op = module_[number].op;
    u64 divisor = isNumber(number, InstanceId, BaseInstance) ? 1 : 0;
    if (isSystemValue(module_, number, SteppedInstance)) {
      const Shader& shader = pass_.shader;
      divisor = shader.read(shader.registers.vgtInstanceStepRate[module_.literal(number, 1)]);
    } else if ((op == Op::UDiv || op == Op::ShiftRightLogical) &&
               isNumber(module_.operand(number, 0), InstanceId, BaseInstance)) {
      std::optional<u64> by = module_.constantBits(module_.operand(number, 1));
      // That is how an indirect draw divides by a step rate.
      if (const auto node = !by && op == Op::UDiv ? tracer_.trace(module_.operand(number, 1))
                                                  : ResourcePlan::Node::None;
          node != ResourcePlan::Node::None) {
        by = tracer_.specialize(node, {0, 32});
      }
      divisor = !by ? 0 : op == Op::UDiv ? *by : u64{1} << (*by & 31);
    }
    // The extension promises no greater divisor.
    const u64 greatestDivisor = pass_.device.attributeDivisors ? 0xffff : 1;
    return divisor != 0 && divisor <= greatestDivisor ? std::optional(static_cast<u32>(divisor))
                                                      : std::nullopt;
  }

  MemoryPass& pass_;
  const Module& module_;
  ResourceTracer& tracer_;
  bool isIndirect_;
  std::optional<SystemValue> base_;
};

/// Whether the stride holds `bytes`, and suits an attribute. That is all that translation learns of
/// one that the host sets for each draw.
bool strideFits(MemoryPass& pass, const MemoryOperation& load, u64 bytes, u32 alignment) {
  if (bytes > longestStride) {
    return false;
  }
  if (!pass.options.dynamicStrides) {
    const u32 stride = pass.specialize(load.descriptor(), Buffer::stride).value_or(0);
    return bytes <= stride && stride <= longestStride && stride % alignment == 0;
  }
  ResourceTracer& tracer = pass.tracer;
  const auto word = tracer.trace(pass.module.operand(load.descriptor(), Buffer::stride.word));
  const auto stride = tracer.field(word, Buffer::stride.bits);
  const auto spare = tracer.apply(Op::ISub, 32, stride, tracer.constant(bytes));
  const auto fits =
      tracer.apply(Op::ULessThan, 1, spare, tracer.constant(longestStride - bytes + 1));
  const BitField lowBits{Buffer::stride.bits.offset, static_cast<u8>(std::countr_zero(alignment))};
  return tracer.specialize(fits, {0, 1}) == 1 &&
         (alignment == 1 || tracer.specialize(word, lowBits) == 0);
}

/// The attribute as the load would have it, but for its location.
std::optional<VertexAttribute> attributeFor(MemoryPass& pass, const MemoryOperation& load) {
  const auto field = [&](DescriptorField which) {
    return pass.specialize(load.descriptor(), which).value_or(0);
  };
  const DataFormat data = dataFormatOf(pass, load);
  const NumberFormat number = fetchedAs(numberFormatOf(pass, load));
  if (!hasNumber(formatInfoOf(data).fetched, number) || field(Buffer::swizzleEnable) != 0 ||
      field(Buffer::addThreadId) != 0) {
    return std::nullopt;
  }
  const ElementLayout layout(pass.builder.word(indexOf(data)));
  const u64 offset = pass.module.constantBits(load.offset()).value_or(0);
  const u32 lowBitsOfBase = field({Buffer::baseLow.word, {0, 2}});
  const auto alignment = static_cast<u32>(layout.alignment().constant().value_or(4));
  if ((lowBitsOfBase | offset) % alignment != 0 ||
      !strideFits(pass, load, offset + texelBytesOf(data), alignment)) {
    return std::nullopt;
  }
  VertexAttribute attribute{.dataFormat = data,
                            .numberFormat = number,
                            .stride = pass.options.dynamicStrides ? 0 : field(Buffer::stride)};
  while (attribute.components < 4 && layout.width(attribute.components).constant() != 0) {
    ++attribute.components;
  }
  return attribute;
}

Value channelsOfAttribute(MemoryPass& pass, const MemoryOperation& load,
                          const VertexAttribute& attribute, Value components) {
  Builder& builder = pass.builder;
  const NumberFormat number = numberFormatOf(pass, load);
  const u32 sources = formatField(pass, load, Buffer::channelSources, 07654);
  // Without robustBufferAccess2, an attribute past its binding's end may be anything.
  const Value inRange =
      pass.device.robustVertexInput
          ? builder.boolean(true)
          : pass.builder.value(load.index()) < pass.field(load.descriptor(), Buffer::records);
  std::array<Value, 4> channels;
  for (u32 channel = 0; channel < load.access.words(); ++channel) {
    const auto source = static_cast<ChannelSource>(sources >> (3 * channel) & 7);
    const u32 component = indexOf(source) - indexOf(ChannelSource::X);
    if (component >= attribute.components) {
      channels[channel] =
          source == ChannelSource::One ? oneIn(builder.word(indexOf(number))) : builder.word(0);
      continue;
    }
    Value value = components.component(component);
    if (number != attribute.numberFormat) {
      value = value.to(value.type() == type::U32 ? Op::ConvertUToF : Op::ConvertSToF, type::F32);
    }
    if (number == NumberFormat::Snorm && attribute.instancesPerStep != 0) {
      // Lavapipe leaves the least code of an instance's attribute below -1.
      value = value.apply(Op::GlslFMax, builder.real(-1));
    }
    channels[channel] = inRange.select(value, 0).as(type::U32);
  }
  return builder.vector(std::span(channels).first(load.access.words()));
}

} // namespace

VertexAttributes::VertexAttributes(MemoryPass& pass)
    : pass_(pass), isWanted_(pass.options.vertexFetch == VertexFetch::Attributes &&
                             pass.shader.stage == Stage::Vertex && pass.shader.hasUserData &&
                             !pass.options.generic && !writesMemory(pass)) {}

bool VertexAttributes::claim(const MemoryOperation& load) {
  const auto location = static_cast<u32>(claimed_.size());
  // Plain words are cheaper from a storage buffer than with a check in the shader.
  const bool isSuited = load.access.formatSource() != FormatSource::None ||
                        (movesPlainWords(load) && pass_.device.robustVertexInput);
  if (!isWanted_ || !isSuited || location == mostAttributes || load.access.indexed == 0 ||
      load.access.absolute != 0) {
    return false;
  }
  // Its V# may be stale, and a vertex buffer must be there.
  if (!pass_.tracer.alwaysRuns(load.id)) {
    return false;
  }
  const auto offset = pass_.module.constantBits(load.offset());
  const RecordIndex index(pass_, load.index());
  const auto words = pass_.tracer.traceBuffer(load.descriptor());
  if (!offset || !index.instancesPerStep || !words ||
      pass_.module.constantBits(load.scalarOffset()) != 0) {
    return false;
  }
  auto attribute = attributeFor(pass_, load);
  if (!attribute) {
    return false;
  }
  attribute->location = location;
  attribute->instancesPerStep = *index.instancesPerStep;
  pass_.tracer.plan.vertexBuffers.push_back({*words, index.first, static_cast<u32>(*offset)});
  pass_.reflection.vertexAttributes.push_back(*attribute);
  claimed_.push_back(load.id);
  return true;
}

Value VertexAttributes::lower(const MemoryOperation& load) {
  const auto found = std::ranges::find(claimed_, load.id);
  if (found == claimed_.end()) {
    return {};
  }
  const VertexAttribute& attribute = pass_.reflection.vertexAttributes[found - claimed_.begin()];
  return channelsOfAttribute(pass_, load, attribute, pass_.interface.attribute(attribute));
}

} // namespace gcnspv::lower
