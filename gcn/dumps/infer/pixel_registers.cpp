#include "gcn/dumps/infer/parts.hpp"
#include "gcn/graphics_operations.hpp"

#include <fmt/ranges.h>

namespace gcnspv::gcn {
namespace {

/// The hardware packs the enabled inputs from v0 on, so the code shows only how many there are.
void inferPixelInputs(const Inference& inference, const LaunchReads& reads) {
  using enum PixelInput;
  constexpr std::array likeliestPairs{PerspectiveCenter, LinearCenter,   PerspectiveCentroid,
                                      PerspectiveSample, LinearCentroid, LinearSample};
  constexpr u32 singles = pixelInputCount - indexOf(X);
  constexpr u32 pairVgprs = 2 * likeliestPairs.size();
  const u32 pairs =
      std::max(1U, divideRoundingUp(std::bit_width(reads.barycentrics % (1U << pairVgprs)), 2));
  u32 inputs = 0;
  for (const PixelInput pair : std::span(likeliestPairs).first(pairs)) {
    inputs |= 1U << indexOf(pair);
  }

  Registers& registers = inference.file.registers;
  const auto after = [&](u32 vgprs) { return vgprs >> 2 * pairs & BitField{0, singles}.mask(); };
  const u32 faces = after(reads.comparedWithZero & ~reads.otherwiseRead) & 0x1f;
  u32 count = std::bit_width(after(reads.comparedWithZero | reads.otherwiseRead));
  if (faces != 0) {
    const u32 positions = std::countr_zero(faces);
    inputs |= ((1U << positions) - 1) << indexOf(X);
    count = std::min(count - positions, pixelInputCount - indexOf(FrontFace));
    const bool isInteger = (after(reads.comparedAsIntegers) >> positions & 1) != 0;
    registers.spiBarycCntl = baryc_cntl::frontFaceAllBits.holding(u32{isInteger});
  }
  inputs |= ((1U << count) - 1) << indexOf(faces != 0 ? FrontFace : X);
  registers.spiPsInputEna = registers.spiPsInputAddr = inputs;

  constexpr std::array<std::string_view, pixelInputCount> names{"I and J at the sample",
                                                                "I and J at the centre",
                                                                "I and J at the centroid",
                                                                "",
                                                                "linear I and J at the sample",
                                                                "linear I and J at the centre",
                                                                "linear I and J at the centroid",
                                                                "",
                                                                "X",
                                                                "Y",
                                                                "Z",
                                                                "W",
                                                                "the facing",
                                                                "the sample and layer",
                                                                "the coverage",
                                                                "the fixed-point position"};
  std::vector<std::string_view> enabled;
  for (; inputs != 0; inputs &= inputs - 1) {
    enabled.push_back(names[std::countr_zero(inputs)]);
  }
  inference.assumeOf(registers.spiPsInputAddr, "the VGPRs start with {}", fmt::join(enabled, ", "));
}

/// The format of a compressed export whose halves this instruction packed.
ExportFormat formatPackedBy(Opcode opcode) {
  switch (opcode) {
  case Opcode::v_cvt_pknorm_u16_f32:
    return ExportFormat::Unorm16;
  case Opcode::v_cvt_pknorm_i16_f32:
    return ExportFormat::Snorm16;
  case Opcode::v_cvt_pk_u16_u32:
    return ExportFormat::Uint16;
  case Opcode::v_cvt_pk_i16_i32:
    return ExportFormat::Sint16;
  default:
    return ExportFormat::Float16;
  }
}

void inferDepthExport(const Inference& inference, const Instruction& in) {
  using namespace shader_control;
  Registers& registers = inference.file.registers;
  registers.spiShaderZFormat = indexOf(in.compressed ? ExportFormat::Uint16 : ExportFormat::Abgr32);
  // Compressed, the stencil value is in the first word and the mask in the second.
  registers.dbShaderControl |= exportsDepth.holding(in.compressed ? 0 : in.channelMask) |
                               exportsStencilTestValue.holding(in.channelMask >> 1) |
                               exportsSampleMask.holding(in.channelMask >> 2);
}

void inferExports(const Inference& inference) {
  Registers& registers = inference.file.registers;
  std::array<ExportFormat, export_target::colorCount> formats{};
  std::array<Opcode, 256> lastWriter{};
  for (const Program::Node& node : inference.program.nodes) {
    const Instruction& in = node.instruction;
    if (in.encoding != Encoding::Exp || in.channelMask == 0) {
      if (in.dst.isVgpr()) {
        lastWriter[in.dst.vgpr()] = in.opcode;
      }
    } else if (in.target == export_target::depth) {
      inferDepthExport(inference, in);
    } else if (in.target < formats.size() && formats[in.target] <= ExportFormat::Float16) {
      const Operand packed = in.src[(in.channelMask & 3) != 0 ? 0 : 1];
      formats[in.target] =
          in.compressed ? formatPackedBy(lastWriter[packed.vgpr()]) : ExportFormat::Abgr32;
    }
  }
  constexpr std::array names{"",        "",        "",       "",       "FP16",
                             "UNORM16", "SNORM16", "UINT16", "SINT16", "32-bit values"};
  for (u32 target = 0; target < formats.size(); ++target) {
    if (formats[target] != ExportFormat::Zero) {
      registers.spiShaderColFormat |= indexOf(formats[target]) << 4 * target;
      registers.cbShaderMask |= 0xfU << 4 * target;
      inference.assumeOf(registers.spiShaderColFormat, "mrt{0} goes to target {0} as {1}", target,
                         names[indexOf(formats[target])]);
    }
  }
  registers.cbTargetMask = registers.cbShaderMask;
  if (registers.dbShaderControl != 0) {
    inference.assumeOf(registers.dbShaderControl, "every channel that mrtz exports is used");
  }
}

void inferAttributes(const Inference& inference) {
  Registers& registers = inference.file.registers;
  u32 count = 0;
  for (const Program::Node& node : inference.program.nodes) {
    if (node.instruction.encoding == Encoding::Vintrp) {
      count = std::max(count, node.instruction.attribute + 1U);
    }
  }
  count = std::min<u32>(count, registers.spiPsInputCntl.size());
  registers.spiPsInControl = psInputCount.holding(count);
  for (u32 attribute = 0; attribute < count; ++attribute) {
    registers.spiPsInputCntl[attribute] = ps_input_cntl::parameter.holding(attribute);
  }
  if (count != 0) {
    inference.assumeOf(registers.spiPsInputCntl[0],
                       "attribute n is the vertex shader's parameter n, and flat only if it is "
                       "never interpolated");
  }
}

} // namespace

void inferPixelRegisters(const Inference& inference, const LaunchReads& reads) {
  // After the user data come the primitive mask, which goes to M0, and the scratch offset.
  const u32 scratchOffset = inferScratchOffset(inference, reads);
  const bool interpolates = reads.barycentrics != 0 || reads.movedToM0 > reads.sgprs / 2;
  setUserSgprs(inference, scratchOffset > 1 ? std::countr_zero(scratchOffset) - 1
                          : interpolates && reads.movedToM0 != 0
                              ? std::bit_width(reads.movedToM0) - 1
                              : std::bit_width(reads.sgprs));
  inference.own().rsrc2 |= rsrc2::pixelExtraLdsSize.holding(inferLdsSize(inference, std::nullopt));
  inferPixelInputs(inference, reads);
  inferAttributes(inference);
  inferExports(inference);
}

} // namespace gcnspv::gcn
