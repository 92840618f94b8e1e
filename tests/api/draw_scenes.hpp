#pragma once

#include "tests/api/vulkan_host.hpp"

#include <bit>

namespace gcnspv::test {

using Color = std::array<float, 4>;

/// In pixels of a target of `pictureSide` each way.
struct Vertex {
  float x;
  float y;
  float depth = 0.5F;
  Color color{};
};

inline constexpr u32 pictureSide = 8;

/// Interpolates attribute 0, and exports it.
inline constexpr std::string_view showColor = R"(
    v_interp_p1_f32 v4, v0, attr0.x
    v_interp_p2_f32 v4, v1, attr0.x
    v_interp_p1_f32 v5, v0, attr0.y
    v_interp_p2_f32 v5, v1, attr0.y
    v_interp_p1_f32 v6, v0, attr0.z
    v_interp_p2_f32 v6, v1, attr0.z
    v_interp_p1_f32 v7, v0, attr0.w
    v_interp_p2_f32 v7, v1, attr0.w
    exp mrt0 v4, v5, v6, v7 done vm
    s_endpgm)";

/// A draw with a `state`, whose vertices have their colour as parameter 0.
struct Scene : CaseBuilder {
  Scene(Topology topology, const std::vector<Vertex>& vertices, std::string format = "R32_SFLOAT",
        u32 texelBytes = 4, std::string_view pixelAssembly = showColor)
      : CaseBuilder(drawing(R"(
            buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 idxen
            buffer_load_dwordx4 v[8:11], v0, s[0:3], 0 idxen offset:16
            exp pos0 v4, v5, v6, v7 done
            exp param0 v8, v9, v10, v11
            s_endpgm)",
                            pixelAssembly, pictureSide, pictureSide)) {
    std::vector<Color> words;
    for (const auto& [x, y, depth, color] : vertices) {
      words.push_back({2 * x / pictureSide - 1, 2 * y / pictureSide - 1, depth, 1});
      words.push_back(color);
    }
    addBuffer(bytesOf(words), 2 * sizeof(Color), gcn::Stage::Vertex);
    draw->topology = topology;
    draw->vertices = static_cast<u32>(vertices.size());
    draw->state = {{"write_mask0", 15}};
    target = addTarget(std::move(format), texelBytes);
    draw->describeIn(registers);
  }

  void set(const StateValues& values) {
    for (const auto& [name, value] : values) {
      (*draw->state)[name] = value;
    }
  }

  void shadeFlat() { registers.spiPsInputCntl[0] |= gcn::ps_input_cntl::flatShade.mask(); }

  void setIndices(const std::vector<u16>& indices) {
    draw->indices = {place(bytesOf(indices)), 2};
    draw->vertices = static_cast<u32>(indices.size());
  }

  /// Of a target of floats. `valueAt` is given the centre of each pixel.
  void expectPicture(const std::function<float(float, float)>& valueAt) {
    std::vector<float> picture;
    for (u32 y = 0; y < pictureSide; ++y) {
      for (u32 x = 0; x < pictureSide; ++x) {
        picture.push_back(valueAt(static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F));
      }
    }
    expect = {{target, bytesOf(picture), ElementType::F32, 0, 1e-3}};
  }

  u64 target = 0;
};

inline std::vector<Vertex> coveringTriangle(Color color, float depth = 0.5F) {
  return {{0, 0, depth, color}, {16, 0, depth, color}, {0, 16, depth, color}};
}

/// Each test runs with fixed state, and with all that can be dynamic.
class EitherState : public VulkanHost, public testing::WithParamInterface<bool> {
protected:
  EitherState() { info.flags = GetParam() ? GCNSPV_VK_EXTENDED_DYNAMIC_STATE : 0; }

  std::string failureOfFresh(const Case& guest) {
    start(guest);
    return failureOf(guest);
  }
};

} // namespace gcnspv::test
