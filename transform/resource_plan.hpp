#pragma once

#include "gcn/shader.hpp"
#include "ir/error.hpp"
#include "ir/op.hpp"
#include "transform/reflection.hpp"

namespace gcnspv {

/// A straight-line program over user data and guest memory. Run at each draw, it yields what to
/// bind. It is plain data, and holds no address.
struct ResourcePlan {
  enum class Node : u32 { None = 0xffffffff };

  /// One of the IR's integer operations on earlier nodes, or:
  ///   Constant          inputs are the low and high word
  ///   UserData          inputs[0] is the index
  ///   CodeAddress       the shader's own
  ///   ScalarLoad        the word at the address in node inputs[0]; zero if it is unmapped
  struct Step {
    ir::Op op = ir::Op::Nop;
    u8 width = 32; ///< Of the first input, in bits.
    u8 resultWidth = 32;
    std::array<u32, 3> inputs{};

    bool operator==(const Step&) const = default;
  };

  /// Bits that translation relied on. The SPIR-V is right for any draw in which they all hold.
  struct Requirement {
    Node node;
    u32 mask;
    u32 value;
  };

  struct Buffer {
    std::array<Node, 4> words;
    /// How far past the last record an access can reach and still be in range.
    u32 overhang = 0;
    /// An access has an offset that the hardware does not check.
    bool unbounded = false;
  };

  Vec<Step> steps;
  Vec<Requirement> requirements;
  Vec<Buffer> buffers;
  Vec<std::array<Node, 8>> images;
  Vec<std::array<Node, 4>> samplers;
  Vec<Node> parameters;
  u32 bufferAlignment = 4;

  /// Fails if a descriptor lies in unmapped memory or a requirement does not hold.
  Result<DrawResources> run(const gcn::Shader& shader) const;
};

} // namespace gcnspv
