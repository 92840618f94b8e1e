#include "emulator-hooks/cases/register_names.hpp"

#include "gcn/isa/register_map.hpp"
#include "ir/error.hpp"
#include "ir/spelling.hpp"

#include <algorithm>

namespace gcnspv {
namespace {

using gcn::Registers;

/// Names for the words of a Registers, and for the real registers that resemble them.
class RegisterNames {
public:
  RegisterNames() {
    for (u32 index = 0; index < byWord.size(); ++index) {
      byWord[index] = gcn::registerName(index);
    }
    nameLookalikes();
    known.assign(byWord.begin(), byWord.end());
    known.insert(known.end(), lookalikes_.begin(), lookalikes_.end());
  }

  std::array<std::string, gcn::guestRegisterWords> byWord;
  std::vector<std::string_view> known; ///< `byWord`, then the registers that are ignored.

private:
  /// Every Sea Islands register within two edits of one that Registers has.
  void nameLookalikes() {
    lookalikes_ = {"PA_CL_POINT_SIZE", "PA_SC_MODE_CNTL_0", "VGT_GSVS_RING_ITEMSIZE"};
    for (u32 slot = 1; slot < Registers{}.cbColorInfo.size(); ++slot) {
      lookalikes_.push_back(fmt::format("CB_BLEND{}_CONTROL", slot));
    }
    for (u32 viewport = 1; viewport < 10; ++viewport) {
      for (const char* part : {"XSCALE", "XOFFSET", "YSCALE", "YOFFSET", "ZSCALE", "ZOFFSET"}) {
        lookalikes_.push_back(fmt::format("PA_CL_VPORT_{}_{}", part, viewport));
      }
    }
    for (const char* stage : {"VS", "PS", "ES", "GS", "HS", "LS"}) {
      lookalikes_.push_back(fmt::format("SPI_SHADER_PGM_RSRC3_{}", stage));
    }
  }

  std::vector<std::string> lookalikes_;
};

const RegisterNames& registerNames() {
  static const RegisterNames names;
  return names;
}

} // namespace

void setRegister(Registers& registers, std::string_view name, u32 value) {
  const std::vector<std::string_view>& known = registerNames().known;
  const std::size_t index = std::find(known.begin(), known.end(), name) - known.begin();
  if (index < gcn::guestRegisterWords) {
    registers.setWord(static_cast<u32>(index), value);
  } else if (index == known.size()) {
    if (const auto meant = likelyMeant(name, known)) {
      fail(ErrorCode::BadInput, "there is no register {}; did you mean {}?", name, *meant);
    }
  }
}

std::vector<std::pair<std::string_view, u32>> listRegisters(const Registers& registers) {
  std::vector<std::pair<std::string_view, u32>> listed;
  for (u32 i = 0; i < gcn::guestRegisterWords; ++i) {
    if (registers.word(i) != 0) {
      listed.emplace_back(registerNames().byWord[i], registers.word(i));
    }
  }
  return listed;
}

} // namespace gcnspv
