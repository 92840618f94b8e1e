#pragma once

#include "tests/api/checks.hpp"
#include "tests/support/assembler.hpp"

namespace gcnspv::test {

/// A host that counts what the library reads of its guest.
struct MeteredHost {
  explicit MeteredHost(const Case& guest, u32 flags = 0, bool hashes = false)
      : guest(guest), host(guest, infoFor(flags, hashes)) {}

  /// A lookup that throws nothing, and so allocates nothing of its own.
  gcnspv_error attempt() {
    loadRegisters(host.context, guest.registers);
    reads = bytes = 0;
    gcnspv_error error{};
    const u64 before = allocationCount();
    gcnspv_lookup(host.context.get(), guest.draw ? GCNSPV_LOOKUP_DRAW : GCNSPV_LOOKUP_DISPATCH,
                  &work, &error);
    allocations = allocationCount() - before;
    return error;
  }
  u64 refused() const { return host.translator.count(GCNSPV_COUNT_REFUSED); }

  const Case& guest;
  u64 codeHash = 0; ///< What it says of any code.
  // Of the last attempt.
  const gcnspv_work* work = nullptr;
  u64 reads = 0;
  u64 bytes = 0;
  u64 allocations = 0;
  Host host;

private:
  gcnspv_translator_info infoFor(u32 flags, bool hashes) {
    gcnspv_translator_info info = translatorInfoFor(guest);
    info.flags = flags;
    info.user = this;
    info.read_memory = [](void* user, u64 address, void* into, std::size_t count) {
      auto& self = *static_cast<MeteredHost*>(user);
      ++self.reads;
      self.bytes += count;
      return self.guest.memory.read(address, {static_cast<std::byte*>(into), count});
    };
    if (hashes) {
      info.hash_code = [](void* user, u64) { return static_cast<MeteredHost*>(user)->codeHash; };
    }
    return info;
  }
};

inline void writeWords(Case& guest, u64 address, const Words& words) {
  ASSERT_EQ(guest.memory.write(address, std::as_bytes(std::span(words))), 4 * words.size());
}

/// Puts an address in two words of user data.
inline void point(Case& guest, Stage stage, u32 first, u64 address) {
  guest.registers.program(stage).userData.at(first) = static_cast<u32>(address);
  guest.registers.program(stage).userData.at(first + 1) = static_cast<u32>(address >> 32);
}

/// Rewrites the dispatch's code, without telling any translator.
inline void setAddend(SampleDispatch& dispatch, u32 addend) {
  constexpr u64 literalOffset = 16;
  dispatch.addend = addend;
  writeWords(dispatch, dispatch.shader(Stage::Compute).entry() + literalOffset, {addend});
  dispatch.setFormat(gcn::DataFormat::F32);
}

/// A dispatch that picks one texture of a table as it runs.
struct BindlessDispatch : CaseBuilder {
  /// `bound` is what the shader does to its index, in s8.
  BindlessDispatch(u32 slots, std::string_view bound)
      : CaseBuilder(compute(fmt::format(R"(
            v_readfirstlane_b32 s8, v0
            {}
            s_lshl_b32 s8, s8, 5
            s_load_dwordx8 s[12:19], s[4:5], s8
            s_waitcnt lgkmcnt(0)
            image_load v4, v[0:1], s[12:19] dmask:1 unorm
            s_waitcnt vmcnt(0)
            buffer_store_dword v4, v0, s[0:3], 0 idxen
            s_endpgm)",
                                        bound))),
        texels(place(Bytes(256))), table(place(Bytes(std::size_t{32} * slots))) {
    addBuffer(Bytes(256), 4);
    addUserData(std::array<u32, 2>{});
    point(*this, Stage::Compute, 4, table);
  }

  void setSlot(u32 slot, bool isUsed) {
    const Texture texture = isUsed ? textureDescriptor(texels, 8, 8) : Texture{};
    writeWords(*this, table + u64{32} * slot, {texture.words.begin(), texture.words.end()});
  }

  u64 texels;
  u64 table;
};

} // namespace gcnspv::test
