#include "transform/link/primitive_id.hpp"

#include "gcn/graphics_operations.hpp"
#include "gcn/guest_operations.hpp"
#include "ir/error.hpp"
#include "transform/link/interface_editor.hpp"
#include "transform/lower/io/export.hpp"
#include "transform/opt/passes.hpp"
#include "transform/wave/uniformity.hpp"

namespace gcnspv {
namespace {

using namespace ir;

bool isPrimitiveId(const Module& module, Id value) {
  if (module[value].op == Op::Bitcast) {
    return isPrimitiveId(module, module.operand(value, 0));
  }
  return module[value].op == Op::LaneInput &&
         module.literal(value, 0) == indexOf(gcn::SystemValue::PrimitiveId);
}

void takeFromExport(Module& module, Id instruction, std::optional<u32>& place) {
  const auto control = std::bit_cast<gcn::ExportControl>(module.literal(instruction, 1));
  if (control.target < gcn::export_target::firstParameter) {
    return;
  }
  for (u32 channel = 0; channel < 4; ++channel) {
    const u32 operand = lower::Export::firstValue + channel;
    const Id value = module.operand(instruction, operand);
    const u32 here = 4 * (control.target - gcn::export_target::firstParameter) + channel;
    const bool isWritten = (control.channels >> channel & 1) != 0;
    if (isPrimitiveId(module, value) && (!isWritten || place.value_or(here) == here)) {
      const Id zero = module.constant(module[value].type, 0);
      module.operands(instruction)[operand] = zero;
      place = isWritten ? here : place;
    }
  }
}

} // namespace

void deferPrimitiveId(Module& module, Function& function, const gcn::Shader& shader,
                      Reflection& reflection) {
  PrimitiveIo& io = reflection.primitives;
  forEachInstruction(function, [&](Id id) {
    if (module[id].op == Op::Export) {
      takeFromExport(module, id, io.primitiveIdPlace);
    }
  });
  removeDeadCode(module, function);
  forEachInstruction(function, [&](Id user) {
    module.forEachUse(user, [&](Id use) {
      if (module[user].op != Op::Bitcast && isPrimitiveId(module, use)) {
        failAt(module.guestAddress(module[user].origin), ErrorCode::Unsupported,
               "a vertex shader can only export its primitive's number, to one channel");
      }
    });
  });
  const u32 kind = shader.read(shader.registers.vgtPrimitiveType, gcn::vgtPrimitiveKind);
  io.primitiveIdShift = u32{kind == gcn::quadStripPrimitive};
  if (kind == gcn::polygonPrimitive) {
    io.primitiveIdPlace.reset(); // The whole fan is primitive 0.
  }
}

u32 inputsWithPrimitiveId(const Reflection& vertex, const Reflection& pixel) {
  if (!vertex.primitives.primitiveIdPlace) {
    return 0;
  }
  const u32 source = *vertex.primitives.primitiveIdPlace / 4;
  u32 locations = pixel.inputLocations & 1U << source;
  for (const auto [location, parameter] : pixel.copiedInputs) {
    locations = (locations & ~(1U << location)) | u32{parameter == source} << location;
  }
  for (const GeneratedInput& input : pixel.generatedInputs) {
    if (input.kind != GeneratedInput::Kind::Weights) {
      locations |= (locations >> input.source & 1) << input.location;
    }
  }
  return locations;
}

void supplyPrimitiveId(Module& pixelModule, const Reflection& vertex, u32 locations) {
  if (vertex.generator == StageGenerator::None) {
    fail(ErrorCode::MissingFeature, "the device lacks geometryShader and tessellationShader, one "
                                    "of which a pixel shader needs to know its primitive");
  }
  const PrimitiveIo& io = vertex.primitives;
  InterfaceEditor editor(pixelModule, gcn::Stage::Pixel);
  const Id number =
      editor.addFlatInput(SpvBuiltInPrimitiveId, vertex.generator == StageGenerator::Geometry
                                                     ? SpvCapabilityGeometry
                                                     : SpvCapabilityTessellation);
  for (const InterfaceEditor::Variable& input : editor.variables(SpvStorageClassInput)) {
    if (input.location < 32 && (locations >> input.location & 1) != 0) {
      editor.replaceChannel(input.id, io.primitiveIdPlace.value() % 4, [&](Builder& builder) {
        const Value drawn = builder.emit(Op::Load, type::U32, {number});
        return (drawn >> io.primitiveIdShift).as(type::F32);
      });
    }
  }
}

} // namespace gcnspv
