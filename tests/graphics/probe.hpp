#pragma once

#include "tests/graphics/scene.hpp"

#include <algorithm>

namespace gcnspv::test {

/// Each thread leaves a word in v4. The T# is in s[0:7] and the S# in s[8:11]; v1 and up are zero.
struct Probe : CaseBuilder {
  Probe(std::string_view code, u32 threads, Bytes texels)
      : CaseBuilder(
            compute(fmt::format("{}\nbuffer_store_dword v4, v0, s[12:15], 0 idxen\ns_endpgm", code),
                    threads)),
        address(place(std::move(texels))), threads_(threads) {
    addUserData(Words(12));
    out_ = addBuffer(Bytes(std::size_t{4} * threads), 4);
  }

  /// By default a 2D texture of 32-bit unsigned integers.
  Probe& bind(u32 width, u32 height, Fields texture, Fields sampler = {}) {
    auto& userData = registers.program(Stage::Compute).userData;
    const Texture plain =
        textureDescriptor(address, width, height, DataFormat::F32, NumberFormat::Uint);
    std::ranges::copy(with(plain, texture).words, userData.begin());
    std::ranges::copy(with(Sampler(), sampler).words, userData.begin() + 8);
    return *this;
  }

  Words words(const TranslationOptions& options = sharedExecutor().translationOptions()) const {
    return wordsAfter(*this, out_, threads_, options);
  }
  Floats floats(const TranslationOptions& options = sharedExecutor().translationOptions()) const {
    return floatsAfter(*this, out_, threads_, options);
  }

  u64 address;

private:
  u32 threads_;
  u64 out_ = 0;
};

/// Code that leaves the lane's own of v4 to v7 in v4, for each four lanes.
inline constexpr std::string_view channelOfLane = R"(
    v_and_b32 v12, 3, v0
    .irp n, 5, 6, 7
    v_cmp_eq_u32 vcc, \n - 4, v12
    v_cndmask_b32 v4, v4, v\n, vcc
    .endr)";

constexpr std::pair<gcn::DescriptorField, u32> ofType(TextureType type) {
  return {Texture::type, indexOf(type)};
}
inline constexpr std::pair ofFloats = {Texture::numberFormat, u32{indexOf(NumberFormat::Float)}};

} // namespace gcnspv::test
