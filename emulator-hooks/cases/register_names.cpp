#include "emulator-hooks/cases/register_names.hpp"

#include "emulator-hooks/cases/spelling.hpp"
#include "ir/error.hpp"

#include <algorithm>
#include <bit>

namespace gcnspv {
namespace {

using gcn::Registers;
using gcn::Stage;
using RegisterWords = std::array<u32, sizeof(Registers) / sizeof(u32)>;

/// Names for the words of a Registers, and for the real registers that resemble them.
class RegisterNames {
public:
  RegisterNames() {
    nameComputeRegisters();
    nameGraphicsProgram(layout_.program(Stage::Vertex), "VS");
    nameGraphicsProgram(layout_.program(Stage::Pixel), "PS");
    nameVertexState();
    namePixelState();
    nameLookalikes();
    known.assign(byWord.begin(), byWord.end());
    known.insert(known.end(), lookalikes_.begin(), lookalikes_.end());
  }

  std::array<std::string, RegisterWords{}.size()> byWord;
  std::vector<std::string_view> known; ///< `byWord`, then the registers that are ignored.

private:
  void name(const u32& word, std::string text) {
    byWord[&word - reinterpret_cast<const u32*>(&layout_)] = std::move(text);
  }

  void nameEach(std::span<const u32> words, std::string_view prefix) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      name(words[i], fmt::format("{}_{}", prefix, i));
    }
  }

  void nameComputeRegisters() {
    const gcn::ProgramRegisters& program = layout_.program(Stage::Compute);
    name(program.pgmLo, "COMPUTE_PGM_LO");
    name(program.pgmHi, "COMPUTE_PGM_HI");
    name(program.rsrc1, "COMPUTE_PGM_RSRC1");
    name(program.rsrc2, "COMPUTE_PGM_RSRC2");
    nameEach(program.userData, "COMPUTE_USER_DATA");
    name(layout_.computeNumThread[0], "COMPUTE_NUM_THREAD_X");
    name(layout_.computeNumThread[1], "COMPUTE_NUM_THREAD_Y");
    name(layout_.computeNumThread[2], "COMPUTE_NUM_THREAD_Z");
    name(layout_.computeTmpringSize, "COMPUTE_TMPRING_SIZE");
  }

  void nameGraphicsProgram(const gcn::ProgramRegisters& program, std::string_view stage) {
    name(program.pgmLo, fmt::format("SPI_SHADER_PGM_LO_{}", stage));
    name(program.pgmHi, fmt::format("SPI_SHADER_PGM_HI_{}", stage));
    name(program.rsrc1, fmt::format("SPI_SHADER_PGM_RSRC1_{}", stage));
    name(program.rsrc2, fmt::format("SPI_SHADER_PGM_RSRC2_{}", stage));
    nameEach(program.userData, fmt::format("SPI_SHADER_USER_DATA_{}", stage));
  }

  void nameVertexState() {
    nameEach(layout_.vgtInstanceStepRate, "VGT_INSTANCE_STEP_RATE");
    name(layout_.vgtPrimitiveType, "VGT_PRIMITIVE_TYPE");
    name(layout_.vgtShaderStagesEn, "VGT_SHADER_STAGES_EN");
    name(layout_.spiVsOutConfig, "SPI_VS_OUT_CONFIG");
    name(layout_.spiShaderPosFormat, "SPI_SHADER_POS_FORMAT");
    name(layout_.paClVsOutCntl, "PA_CL_VS_OUT_CNTL");
    name(layout_.paClClipCntl, "PA_CL_CLIP_CNTL");
    for (std::size_t i = 0; i < layout_.paClUcp.size(); ++i) {
      name(layout_.paClUcp[i], fmt::format("PA_CL_UCP_{}_{}", i / 4, "XYZW"[i % 4]));
    }
    name(layout_.paSuPointSize, "PA_SU_POINT_SIZE");
    name(layout_.paSuPointMinmax, "PA_SU_POINT_MINMAX");
  }

  void namePixelState() {
    nameEach(layout_.spiPsInputCntl, "SPI_PS_INPUT_CNTL");
    name(layout_.spiPsInputEna, "SPI_PS_INPUT_ENA");
    name(layout_.spiPsInputAddr, "SPI_PS_INPUT_ADDR");
    name(layout_.spiPsInControl, "SPI_PS_IN_CONTROL");
    name(layout_.spiInterpControl0, "SPI_INTERP_CONTROL_0");
    name(layout_.spiBarycCntl, "SPI_BARYC_CNTL");
    name(layout_.spiShaderZFormat, "SPI_SHADER_Z_FORMAT");
    name(layout_.spiShaderColFormat, "SPI_SHADER_COL_FORMAT");
    name(layout_.cbShaderMask, "CB_SHADER_MASK");
    name(layout_.cbTargetMask, "CB_TARGET_MASK");
    for (std::size_t i = 0; i < layout_.cbColorInfo.size(); ++i) {
      name(layout_.cbColorInfo[i], fmt::format("CB_COLOR{}_INFO", i));
    }
    name(layout_.cbBlend0Control, "CB_BLEND0_CONTROL");
    name(layout_.dbShaderControl, "DB_SHADER_CONTROL");
  }

  /// Every Sea Islands register within two edits of one that is named above.
  void nameLookalikes() {
    lookalikes_ = {"PA_CL_POINT_SIZE", "SPI_SHADER_PGM_RSRC3_VS", "SPI_SHADER_PGM_RSRC3_PS"};
    for (u32 slot = 1; slot < layout_.cbColorInfo.size(); ++slot) {
      lookalikes_.push_back(fmt::format("CB_BLEND{}_CONTROL", slot));
    }
    for (const char* stage : {"ES", "GS", "HS", "LS"}) {
      for (const char* part : {"LO", "HI", "RSRC1", "RSRC2", "RSRC3"}) {
        lookalikes_.push_back(fmt::format("SPI_SHADER_PGM_{}_{}", part, stage));
      }
      for (u32 i = 0; i < gcn::userDataCount; ++i) {
        lookalikes_.push_back(fmt::format("SPI_SHADER_USER_DATA_{}_{}", stage, i));
      }
    }
  }

  Registers layout_;
  std::vector<std::string> lookalikes_;
};

const RegisterNames& registerNames() {
  static const RegisterNames names;
  return names;
}

} // namespace

void setRegister(Registers& registers, std::string_view name, u32 value) {
  const std::vector<std::string_view>& known = registerNames().known;
  auto words = std::bit_cast<RegisterWords>(registers);
  const std::size_t index = std::find(known.begin(), known.end(), name) - known.begin();
  if (index < words.size()) {
    words[index] = value;
    registers = std::bit_cast<Registers>(words);
  } else if (index == known.size()) {
    if (const auto meant = likelyMeant(name, known)) {
      fail(ErrorCode::BadInput, "there is no register {}; did you mean {}?", name, *meant);
    }
  }
}

std::vector<std::pair<std::string_view, u32>> listRegisters(const Registers& registers) {
  std::vector<std::pair<std::string_view, u32>> listed;
  const auto words = std::bit_cast<RegisterWords>(registers);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] != 0) {
      listed.emplace_back(registerNames().byWord[i], words[i]);
    }
  }
  return listed;
}

} // namespace gcnspv
