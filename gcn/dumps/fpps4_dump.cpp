// A run of records: a register's number, and either its value or the memory that it points to.

#include "gcn/dumps/cursor.hpp"
#include "gcn/dumps/formats.hpp"
#include "gcn/dumps/layout.hpp"
#include "gcn/isa/register_map.hpp"

#include <algorithm>

namespace gcnspv::gcn {
namespace {

/// PGM_LO of each Stage, whose record comes first.
constexpr std::array<u16, 3> codeRegisters = {0x2e0c, 0x2c48, 0x2c08};
constexpr std::array<u16, 3> firstUserData = {0x2e40, 0x2c4c, 0x2c0c};

using file_layout::Record;

u32 stageIndexOf(std::span<const std::byte> bytes) {
  return static_cast<u32>(std::ranges::find(codeRegisters, valueAt<u16>(bytes, 0)) -
                          codeRegisters.begin());
}

} // namespace

bool startsAsFpPs4Dump(std::span<const std::byte> bytes) {
  return bytes.size() >= sizeof(Record) && stageIndexOf(bytes) < codeRegisters.size();
}

bool isFpPs4Dump(std::span<const std::byte> bytes) {
  if (!startsAsFpPs4Dump(bytes)) {
    return false;
  }
  u64 position = 0;
  while (position + sizeof(Record) <= bytes.size()) {
    position += sizeof(Record) + valueAt<Record>(bytes, position).contentBytes();
  }
  return position == bytes.size();
}

std::vector<u64> startsOfFpPs4Dumps(std::span<const std::byte> bytes) {
  std::vector<u64> starts;
  for (u64 position = 0; position < bytes.size();
       position += sizeof(Record) + valueAt<Record>(bytes, position).contentBytes()) {
    if (startsAsFpPs4Dump(bytes.subspan(position))) {
      starts.push_back(position);
    }
  }
  return starts;
}

ShaderFile readFpPs4Dump(std::span<const std::byte> bytes) {
  const u32 stage = stageIndexOf(bytes);
  Cursor cursor(bytes, 0);
  ShaderFile file = readCode(cursor.take(cursor.next<Record>().contentBytes()));
  file.statedStage = static_cast<HardwareStage>(stage);
  while (!cursor.isAtEnd()) {
    const auto record = cursor.next<Record>();
    std::vector<u32> content = wordsOf(cursor.take(record.contentBytes()));
    if (content.size() == 1) {
      setRegisters(file.registers, record.number, content);
    } else if (const u32 sgpr = u32{record.number} - firstUserData[stage]; sgpr < userDataCount) {
      file.tables[sgpr] = std::move(content);
    }
  }
  file.registers.cbTargetMask = file.registers.cbShaderMask;
  for (const UsageSlot& slot : file.usageSlots) {
    if (slot.kind == UsageKind::FetchShader && slot.firstDword < userDataCount) {
      file.fetchShader = file.tables[slot.firstDword];
    }
  }
  return file;
}

} // namespace gcnspv::gcn
