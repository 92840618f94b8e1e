#pragma once

#include "gcn/shader.hpp"
#include "transform/lower/interface.hpp"
#include "transform/wave/wave_layout.hpp"

namespace gcnspv {

/// Where a copy of the invocation stands in its wave and workgroup, from Vulkan's built-ins.
class ThreadIds {
public:
  ThreadIds(ir::Builder& builder, const gcn::Shader& shader, const WaveLayout& layout)
      : builder_(builder), interface_(builder, shader.stage), shader_(shader), layout_(layout) {}

  /// Among the invocations that hold the wave.
  ir::Value invocation();
  /// 0 to 63. In the lane model of a graphics stage, any number that is unique in the subgroup.
  ir::Value lane(u32 copy);
  ir::Value isHelper() { return interface_.builtIn(SpvBuiltInHelperInvocation, ir::type::Bool); }

  // Of a compute shader.
  ir::Value wave();
  ir::Value threadIndex(u32 copy);
  ir::Value threadId(u32 axis, u32 copy);
  ir::Value workgroupId(u32 axis) { return componentOf(SpvBuiltInWorkgroupId, axis); }
  ir::Value workgroupCount(u32 axis) { return componentOf(SpvBuiltInNumWorkgroups, axis); }

  /// Of a vertex shader.
  ir::Value drawParameter(SpvBuiltIn which) {
    interface_.require(SpvCapabilityDrawParameters);
    return interface_.builtIn(which, ir::type::U32);
  }

private:
  ir::Value componentOf(SpvBuiltIn which, u32 axis);

  ir::Builder& builder_;
  lower::Interface interface_;
  const gcn::Shader& shader_;
  const WaveLayout& layout_;
};

/// Needs wave lowering, and comes after the passes that analyse addresses. Leaves no LaneId, no
/// OfOtherLane, no WaveInput and no LaneInput of a compute shader, whose workgroup it declares.
/// What `loopOverWorkgroups` will replace stays.
void lowerThreadIds(ir::Module& module, ir::Function& function, const gcn::Shader& shader,
                    const WaveLayout& layout, Reflection& reflection);

} // namespace gcnspv
