#pragma once

#include "transform/resources/resource_tracer.hpp"
#include "transform/rings/stage_rings.hpp"
#include "transform/wave/wave_layout.hpp"

// The passes that put SPIR-V's operations in place of the guest's, in the order in which they run.

namespace gcnspv::lower {

/// Needs wave lowering and the stage's linked rings. Leaves no access to a ring, no SendVertex, and
/// no input that says where in a ring the stage stands. A geometry shader ends in a loop over its
/// copy shader. Returns the stream-out buffers, which the plan lists after the shader's own.
Vec<ResourcePlan::Buffer> lowerRings(ir::Module& module, ir::Function& function,
                                     const gcn::Shader& shader, const DeviceProfile& device,
                                     const rings::StageRings& rings, ResourceTracer& tracer,
                                     Reflection& reflection);

/// Needs wave lowering, and the scalar loads of descriptors still in place. Leaves no
/// TextureSample, TextureRead or TextureWrite, and adds their images and samplers to the plan and
/// the reflection. Gives the private word that a miss in the heap sets, if there can be one.
ir::Id lowerImages(ir::Module& module, ir::Function& function, const gcn::Shader& shader,
                   const TranslationOptions& options, const WaveLayout& layout,
                   ResourceTracer& tracer, Reflection& reflection);

/// Needs wave lowering, and comes after rings and images, which read descriptors. Leaves no barrier
/// of the guest's and no access to buffers, LDS, GDS or scratch. A scalar that the plan can compute
/// becomes a PlanValue. docs/memory.md describes the result.
void lowerBuffers(ir::Module& module, ir::Function& function, const gcn::Shader& shader,
                  const TranslationOptions& options, const WaveLayout& layout,
                  ResourceTracer& tracer, Reflection& reflection);

/// For a graphics stage, after rings and buffers. Leaves no export and no input of the guest's, but
/// for those of a pixel shader, which it gathers in the entry block for `declarePixelInputs`.
void lowerStageIo(ir::Module& module, ir::Function& function, const gcn::Shader& shader,
                  const DeviceProfile& device, ResourceTracer& tracer, Reflection& reflection);

/// Needs dead code gone, as how an input is declared depends on all its uses. Leaves no guest
/// input.
void declarePixelInputs(ir::Module& module, ir::Function& function, const gcn::Shader& shader,
                        const DeviceProfile& device, ResourceTracer& tracer,
                        Reflection& reflection);

/// Needs dead code gone. Makes each PlanValue a read of a push
/// constant, or of a buffer if they are too many, and lists them in the plan.
void lowerParameters(ir::Module& module, ir::Function& function, const TranslationOptions& options,
                     ResourcePlan& plan, Reflection& reflection);

/// Comes after all passes that make 64-bit values. Leaves no Pack64, Low32 or High32, and refuses a
/// type that the device lacks.
void lowerWideTypes(ir::Module& module, ir::Function& function, const DeviceProfile& device);

/// Needs buffers lowered. The zeros that a miss reads can make a loop endless, which would take the
/// device down. So an invocation that has looped for long ends if the page report holds a miss, or
/// it has set `missedTexture`.
void boundLoopsAfterMiss(ir::Module& module, ir::Function& function, const BindingLayout& layout,
                         const Reflection& reflection, ir::Id missedTexture);

/// Needs structured control flow. Asks the driver not to unroll a loop that samples a texture. The
/// guest's compiler chose not to, and the code could grow tenfold.
void keepLoopsRolled(ir::Module& module, ir::Function& function);

/// Decorates each element of an array of descriptors, and what is made of it, as NonUniform. It
/// comes last, as the decorations name instructions.
void markNonUniform(ir::Module& module, ir::Function& function, gcn::Stage stage);

} // namespace gcnspv::lower
