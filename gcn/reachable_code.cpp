#include "gcn/reachable_code.hpp"

#include "gcn/decoder.hpp"

#include <algorithm>

namespace gcnspv::gcn {

Result<std::vector<u32>> readReachableCode(const GuestMemory& memory, u64 entry) {
  return guarded([&] {
    std::vector<u32> code;
    for (u64 address = entry, furthest = entry; address <= furthest;) {
      std::array<u32, 2> words{};
      const std::size_t mapped = memory.read(address, std::as_writable_bytes(std::span(words))) / 4;
      if (mapped == 0) {
        break;
      }
      const Result<Instruction> in = decode(std::span(words).first(mapped));
      const u32 size = in ? in->size : 4;
      if (in &&
          (in->info().has(trait::Jump | trait::Branch) || in->opcode == Opcode::s_cbranch_i_fork)) {
        furthest = std::max(furthest, in->branchTarget(address));
      }
      if (in && !in->info().has(trait::Jump | trait::EndsProgram)) {
        furthest = std::max(furthest, address + size);
      }
      code.insert(code.end(), words.begin(), words.begin() + size / 4);
      address += size;
    }
    if (code.empty()) {
      fail(ErrorCode::BadInput, "the program's address, {:#x}, is unmapped", entry);
    }
    return code;
  });
}

} // namespace gcnspv::gcn
