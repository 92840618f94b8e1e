#include "tests/api/texture_tables.hpp"

#include <bit>

namespace gcnspv::test {

TableDispatch::TableDispatch(u32 entries, u32 threads, std::string_view index, std::string_view use)
    : CaseBuilder(compute(fmt::format(R"(
          s_lshl_b32 s12, s10, 6
          v_add_i32 v0, vcc, s12, v0
          v_mov_b32 v20, 0
          v_mov_b32 v21, 0
          v_mov_b32 v22, 0
          v_mov_b32 v23, 0
          buffer_load_dword v1, v0, s[4:7], 0 idxen
          s_waitcnt vmcnt(0)
          s_mov_b64 s[12:13], exec
        next:
          v_readfirstlane_b32 s14, v1
          v_cmp_eq_u32 vcc, s14, v1
          s_and_saveexec_b64 s[16:17], vcc
          {}
          s_mul_i32 s14, s14, {}
          s_load_dwordx8 s[24:31], s[8:9], s14
          s_add_u32 s14, s14, 32
          s_load_dwordx4 s[32:35], s[8:9], s14
          s_waitcnt lgkmcnt(0)
          {}
          s_waitcnt vmcnt(0)
          s_xor_b64 exec, exec, s[16:17]
          s_cbranch_execnz next
          s_mov_b64 exec, s[12:13]
          buffer_store_dword v20, v0, s[0:3], 0 idxen
          s_endpgm)",
                                      index, entryBytes, use))),
      threads(threads), results(addBuffer(Bytes(std::size_t{4} * threads), 4)),
      choices(addBuffer(Bytes(std::size_t{4} * threads), 4)),
      table(place(Bytes(std::size_t{entryBytes} * entries))),
      texels(place(Bytes(std::size_t{256} * entries))), values(entries) {
  addUserData(std::array{static_cast<u32>(table), static_cast<u32>(table >> 32)});
  dispatch = {threads / 64, 1, 1};
}

gcn::TextureDescriptor TableDispatch::descriptorOf(u32 entry, Kind kind) const {
  using enum gcn::NumberFormat;
  using Field = gcn::TextureDescriptor;
  const gcn::NumberFormat number = kind == Kind::Float    ? Float
                                   : kind == Kind::Sint   ? Sint
                                   : kind == Kind::Scaled ? Uscaled
                                                          : Uint;
  const gcn::DataFormat data = kind == Kind::Scaled ? gcn::DataFormat::F16 : gcn::DataFormat::F32;
  return with(textureDescriptor(texelOf(entry), 1, 1, data, number),
              {{Field::type,
                indexOf(kind == Kind::Volume ? gcn::TextureType::T3D : gcn::TextureType::T2D)}});
}

void TableDispatch::set(u32 entry, Kind kind) {
  gcn::TextureDescriptor descriptor = descriptorOf(entry, kind);
  const u32 number = 1 + random() % 60000;
  const u32 asFloat = std::bit_cast<u32>(static_cast<float>(number));
  const u32 texel = kind == Kind::Float ? asFloat : number;
  values[entry] = kind == Kind::Scaled ? asFloat : texel;
  if (kind >= Kind::Null) {
    std::ranges::generate(descriptor.words,
                          [&] { return kind == Kind::Junk ? random() | 1 << 27 : 0; });
    values[entry] = 0;
  }
  memory.write(texelOf(entry), std::as_bytes(std::span(&texel, 1)));
  memory.write(table + u64{entryBytes} * entry, std::as_bytes(std::span(descriptor.words)));
}

void TableDispatch::choose(const std::vector<u32>& indices) {
  std::vector<u32> chosen(threads);
  std::vector<u32> expected(threads);
  for (u32 thread = 0; thread < threads; ++thread) {
    chosen[thread] = indices[thread % indices.size()];
    expected[thread] = values[chosen[thread]];
  }
  memory.write(choices, std::as_bytes(std::span(chosen)));
  expect = {{results, bytesOf(expected)}};
}

} // namespace gcnspv::test
