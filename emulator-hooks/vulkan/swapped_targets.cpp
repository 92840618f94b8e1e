#include "emulator-hooks/vulkan/swapped_targets.hpp"

#include "emulator-hooks/vulkan/formats.hpp"
#include "spv/reader.hpp"
#include "spv/writer.hpp"
#include "transform/link/interface_editor.hpp"

namespace gcnspv::vulkan {
namespace {

using Blending = VkPipelineColorBlendAttachmentState;
constexpr u32 alphaChannel = 3;

/// A blend factor for one channel.
struct Factor {
  enum Kind : u8 { Zero, Source, Second, Target, Constant, Saturate };

  Kind kind = Zero;
  u32 channel = 0;
  bool isInverted = false; ///< One minus it.

  bool operator==(const Factor&) const = default;
  bool isKnownInShader() const { return kind <= Second; }
};

constexpr Factor factorOne{Factor::Zero, 0, true};

Factor factorFor(VkBlendFactor factor, u32 channel) {
  using enum Factor::Kind;
  if (factor == VK_BLEND_FACTOR_SRC_ALPHA_SATURATE) {
    return channel == alphaChannel ? factorOne : Factor{Saturate};
  }
  // The others come in pairs: a value, and one minus it.
  const u32 index = factor - u32{factor > VK_BLEND_FACTOR_SRC_ALPHA_SATURATE};
  const Factor pairs[] = {{},
                          {Source, channel},
                          {Target, channel},
                          {Source, alphaChannel},
                          {Target, alphaChannel},
                          {Constant, channel},
                          {Constant, alphaChannel},
                          {Second, channel},
                          {Second, alphaChannel}};
  return {pairs[index / 2].kind, pairs[index / 2].channel, index % 2 != 0};
}

/// What the shader takes over of blending, as Vulkan has one equation for R, G and B, and takes
/// alpha from A alone.
struct ShaderShare {
  bool scalesSource = false;      ///< It multiplies its output by the source's factor.
  bool givesTargetFactor = false; ///< As the second source.
};

/// The blending of one target, by Vulkan's channels.
class TargetBlending {
public:
  TargetBlending(const gcnspv_vk_graphics_state& state, u32 slot, ChannelOrder order)
      : order(order), guest_(state.blending[slot]) {
    const u32 channels = channelsIn(state.color_formats[slot]);
    hasAlpha_ = channels >> alphaChannel != 0;
    for (u32 channel = 0; channel < 4; ++channel) {
      const u32 exists = channels >> channel & 1;
      written_ |= (guest_.colorWriteMask >> order[channel] & exists) << channel;
      guestHasAlpha_ |= exists != 0 && order[channel] == alphaChannel;
    }
  }

  bool isWritten(u32 channel) const { return (written_ >> channel & 1) != 0; }

  /// Whether Vulkan takes the channel for a colour and the guest for alpha, or the reverse.
  bool changesKind(u32 channel) const {
    return isWritten(channel) && (channel == alphaChannel) != (order[channel] == alphaChannel);
  }
  bool movesAlpha() const {
    return !allOf(0xf, [&](u32 channel) { return !changesKind(channel); });
  }

  /// What the guest asks of the source (0) or the target (1), in terms of its own channels.
  Factor wanted(u32 side, u32 channel) const {
    if (!isWritten(channel) || operationOf(channel) >= VK_BLEND_OP_MIN) {
      return factorOne;
    }
    const VkBlendFactor factors[2][2] = {{guest_.srcColorBlendFactor, guest_.srcAlphaBlendFactor},
                                         {guest_.dstColorBlendFactor, guest_.dstAlphaBlendFactor}};
    const Factor factor = factorFor(factors[side][order[channel] == alphaChannel], order[channel]);
    return guestHasAlpha_ ? factor : withOpaqueTarget(factor);
  }

  std::optional<Blending> with(ShaderShare share, ChannelOrder constants) const {
    Blending made = {.blendEnable = written_ != 0 ? guest_.blendEnable : VK_FALSE,
                     .colorWriteMask = written_};
    if (made.blendEnable == 0) {
      return made;
    }
    const auto solve = [&](u32 channels, VkBlendFactor& source, VkBlendFactor& target,
                           VkBlendOp& operation) {
      channels &= written_;
      if (channels == 0) {
        return true;
      }
      operation = operationOf(std::countr_zero(channels));
      return allOf(channels, [&](u32 channel) { return operationOf(channel) == operation; }) &&
             findFactor(0, channels, share, constants, source) &&
             findFactor(1, channels, share, constants, target);
    };
    return solve(7, made.srcColorBlendFactor, made.dstColorBlendFactor, made.colorBlendOp) &&
                   solve(8, made.srcAlphaBlendFactor, made.dstAlphaBlendFactor, made.alphaBlendOp)
               ? std::optional(made)
               : std::nullopt;
  }

  ChannelOrder order;

private:
  static bool allOf(u32 channels, auto holds) {
    return std::ranges::all_of(std::array<u32, 4>{0, 1, 2, 3}, [&](u32 channel) {
      return (channels >> channel & 1) == 0 || holds(channel);
    });
  }

  static Factor withOpaqueTarget(Factor factor) {
    if (factor.kind == Factor::Target && factor.channel == alphaChannel) {
      return factor.isInverted ? Factor{} : factorOne;
    }
    return factor.kind == Factor::Saturate ? Factor{} : factor;
  }

  VkBlendOp operationOf(u32 channel) const {
    return order[channel] == alphaChannel ? guest_.alphaBlendOp : guest_.colorBlendOp;
  }

  /// What one of Vulkan's factors comes to in the guest's terms, if it has such a meaning.
  std::optional<Factor> given(VkBlendFactor which, u32 channel, ShaderShare share,
                              ChannelOrder constants) const {
    Factor factor = factorFor(which, channel);
    factor = hasAlpha_ ? factor : withOpaqueTarget(factor);
    if ((factor.kind == Factor::Source && share.scalesSource) ||
        (factor.kind == Factor::Second && share.givesTargetFactor) ||
        (factor.kind == Factor::Saturate &&
         (share.scalesSource || order[alphaChannel] != alphaChannel))) {
      return std::nullopt;
    }
    if (factor.kind != Factor::Zero && factor.kind != Factor::Saturate) {
      factor.channel = (factor.kind == Factor::Constant ? constants : order)[factor.channel];
    }
    return factor;
  }

  bool findFactor(u32 side, u32 channels, ShaderShare share, ChannelOrder constants,
                  VkBlendFactor& found) const {
    if (side == 0 ? share.scalesSource : share.givesTargetFactor) {
      found = side == 0       ? VK_BLEND_FACTOR_ONE
              : channels == 8 ? VK_BLEND_FACTOR_SRC1_ALPHA
                              : VK_BLEND_FACTOR_SRC1_COLOR;
      return allOf(channels, [&](u32 channel) { return wanted(side, channel).isKnownInShader(); });
    }
    for (u32 number = 0; number <= VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA; ++number) {
      found = static_cast<VkBlendFactor>(number);
      if (allOf(channels, [&](u32 channel) {
            return given(found, channel, share, constants) == wanted(side, channel);
          })) {
        return true;
      }
    }
    return false;
  }

  Blending guest_;
  u32 written_ = 0;
  bool hasAlpha_ = false;
  bool guestHasAlpha_ = false;
};

struct PlannedTarget {
  u32 slot;
  TargetBlending blending;
  gcn::NumberFormat number;
  ShaderShare share;
};

/// Returns a target that cannot do with these constants, or null.
const PlannedTarget* planBlending(std::span<PlannedTarget> targets, bool hasSecondSource,
                                  SwappedTargets& swapped) {
  constexpr ShaderShare shares[] = {{false, false}, {true, false}, {false, true}, {true, true}};
  const bool mayAddSource = hasSecondSource && targets.size() == 1 && targets[0].slot == 0;
  for (PlannedTarget& target : targets) {
    std::optional<Blending> made;
    for (const ShaderShare share : std::span(shares).first(mayAddSource ? 4 : 2)) {
      if (!made) {
        made = target.blending.with(target.share = share, swapped.constants);
      }
    }
    using enum gcn::NumberFormat;
    // The shader can undo sRGB for what it writes, but not for what is blended. Integers never
    // blend.
    if (!made ||
        (made->blendEnable != 0 && (target.number == Uint || target.number == Sint ||
                                    (target.number == Srgb && target.blending.movesAlpha())))) {
      return &target;
    }
    swapped.blending[target.slot] = *made;
  }
  return nullptr;
}

[[noreturn]] void refuseSwap(u32 slot, std::string_view what) {
  fail(ErrorCode::Unsupported,
       "Vulkan cannot {} in the order that COMP_SWAP gives target {}; keep that image in its "
       "format's order, and set its bit of `unswapped_targets`",
       what, slot);
}

/// Of a value from 0 to 1.
ir::Value convertedForSrgb(ir::Value value, bool encodes) {
  const ir::Value line = value * (encodes ? 12.92 : 1 / 12.92);
  const ir::Value base = encodes ? value : (value + 0.055) * (1 / 1.055);
  const ir::Value power = base.apply(ir::Op::GlslPow, value.like(encodes ? 1 / 2.4 : 2.4));
  const ir::Value curve = encodes ? power * 1.055 - 0.055 : power;
  return (value <= (encodes ? 0.0031308 : 0.04045)).select(line, curve);
}

/// `sources` are the shader's own outputs. `outputs` take their place, and may have one more.
void writeSwapped(ir::Builder& builder, lower::Interface& interface, const PlannedTarget& target,
                  std::span<const ir::Id> sources, std::span<const ir::Id> outputs) {
  using ir::Value;
  const auto& [slot, blending, number, share] = target;
  // Blending clamps both colours and factors to the target's range.
  const auto clamped = [&, number = number](Value value) {
    return number == gcn::NumberFormat::Float
               ? value
               : value.apply(ir::Op::GlslFClamp,
                             value.like(number == gcn::NumberFormat::Snorm ? -1 : 0),
                             value.like(1));
  };
  const auto valueOf = [&](Factor factor) {
    const u32 source = factor.kind - Factor::Source;
    const Value value = source < sources.size()
                            ? clamped(interface.load(sources[source]).component(factor.channel))
                            : builder.real(0);
    return clamped(factor.isInverted ? builder.real(1) - value : value);
  };
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    std::array<Value, 4> channels;
    for (u32 channel = 0; channel < 4; ++channel) {
      Value& value = channels[channel];
      if (index == 1 && share.givesTargetFactor) {
        value = valueOf(blending.wanted(1, channel));
        continue;
      }
      value = interface.load(sources[index]).component(blending.order[channel]);
      if (index == 0 && share.scalesSource) {
        value = clamped(value);
        value = value * valueOf(blending.wanted(0, channel));
      } else if (number == gcn::NumberFormat::Srgb && blending.changesKind(channel)) {
        value = convertedForSrgb(clamped(value), channel == alphaChannel);
      }
    }
    interface.store(outputs[index], builder.vector(channels));
  }
}

Vec<u32> swapOutputs(std::span<const u32> spirv, std::span<const PlannedTarget> targets) {
  ir::Module module = orThrow(spv::read(spirv));
  InterfaceEditor editor(module, gcn::Stage::Pixel);
  Vec<InterfaceEditor::Variable> variables = editor.variables(SpvStorageClassOutput);
  std::ranges::sort(variables, {}, &InterfaceEditor::Variable::index);
  for (const PlannedTarget& target : targets) {
    if (target.blending.order.bits() == 0 && !target.share.scalesSource &&
        !target.share.givesTargetFactor) {
      continue;
    }
    Vec<ir::Id> sources;
    for (const auto [variable, location, index] : variables) {
      if (location == target.slot) {
        sources.push_back(variable);
      }
      // With a second source, there can be no other outputs.
      if (location == target.slot || target.share.givesTargetFactor) {
        editor.makePrivate(variable);
      }
    }
    if (sources.empty()) {
      continue;
    }
    Vec<ir::Id> outputs;
    const u32 count = target.share.givesTargetFactor ? 2 : countOf(sources);
    for (u32 index = 0; index < count; ++index) {
      outputs.push_back(editor.addOutput(editor.typeIn(sources[0]), target.slot,
                                         count > 1 ? std::optional(index) : std::nullopt));
    }
    editor.addEpilogue([&](ir::Builder& builder, lower::Interface& interface) {
      writeSwapped(builder, interface, target, sources, outputs);
    });
  }
  return spv::write(module);
}

} // namespace

SwappedTargets swapTargets(const gcnspv_vk_graphics_state& given, const TargetOrders& orders,
                           std::span<const u32> pixelShader, bool hasSecondSource) {
  gcnspv_vk_graphics_state state = given;
  std::vector<PlannedTarget> targets;
  ChannelOrder allAlpha;
  for (u32 channel = 0; channel < 4; ++channel) {
    allAlpha.set(channel, alphaChannel);
  }
  std::vector<ChannelOrder> constantOrders = {{}, allAlpha};
  for (u32 slot = 0; slot < GCNSPV_VK_COLOR_TARGETS; ++slot) {
    if (state.blending[slot].colorWriteMask != 0) {
      const gcn::NumberFormat number = targetFormat(state.color_formats[slot], true).number;
      // A logic operation takes the place of blending, for any target.
      state.blending[slot].blendEnable &= ~state.logic_op_enable;
      targets.push_back({slot, TargetBlending(state, slot, orders[slot]), number});
      constantOrders.push_back(orders[slot]);
    }
  }
  if (state.alpha_to_coverage != 0 && orders[0][alphaChannel] != alphaChannel) {
    refuseSwap(0, "turn alpha into coverage");
  }
  SwappedTargets swapped{};
  const PlannedTarget* failed = nullptr;
  for (const ChannelOrder constants : constantOrders) {
    swapped.constants = constants;
    if (failed = planBlending(targets, hasSecondSource, swapped); failed == nullptr) {
      if (state.alpha_to_coverage != 0 && state.blending[0].colorWriteMask != 0 &&
          targets[0].share.scalesSource) {
        refuseSwap(0, "turn alpha into coverage");
      }
      swapped.pixelShader = swapOutputs(pixelShader, targets);
      return swapped;
    }
  }
  refuseSwap(failed->slot, "blend as the state says");
}

} // namespace gcnspv::vulkan
