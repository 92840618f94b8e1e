#pragma once

#include "gcn/shader.hpp"
#include "ir/error.hpp"
#include "ir/op.hpp"
#include "transform/reflection.hpp"
#include "transform/resources/aliasing.hpp"

namespace gcnspv {

/// A straight-line program over user data and guest memory. Run at each draw, as a
/// lookup::CompiledPlan, it yields what to bind. It is plain data, and holds no address.
struct ResourcePlan {
  enum class Node : u32 { None = 0xffffffff };

  /// One of the IR's integer operations on earlier nodes, or:
  ///   Constant     inputs are the low and the high word; a third marks an example
  ///   UserData     inputs[0] is the index
  ///   CodeAddress  the shader's own
  ///   RegisterWord inputs[0] is the index in gcn::Registers
  ///   LookupSerial which no translation knows
  ///   TexelKind    gcn::texelKindOf an earlier node
  ///   ValidBuffer  gcn::isValidBuffer of two
  ///   ValidTexture gcn::isValidTexture of three
  ///   ScalarLoad   the word inputs[1] bytes past the address in node inputs[0]
  struct Operation {
    ir::Op op = ir::Op::Nop;
    u8 width = 32; ///< Of the first input, in bits.
    u8 resultWidth = 32;
    /// For a load that every wave makes. Others may lie in code that is never run with this state,
    /// so they read zero from unmapped memory and do not fail.
    bool mustBeMapped = false;
    std::array<u32, 3> inputs{};

    bool operator==(const Operation&) const = default;
  };

  /// Bits that translation relied on. The SPIR-V is right for any draw in which they all hold.
  struct Requirement {
    Node node;
    u32 mask;
    u32 value;

    bool operator==(const Requirement&) const = default;
  };

  /// The same for a word of gcn::RegisterReads.
  struct RegisterRequirement {
    u32 index;
    u32 mask;
    u32 value;
  };

  /// Code outside the shader, such as a fetch shader, that was translated along with it.
  struct CalledCode {
    Node address;
    i64 offset;
    Vec<u32> words;
  };

  struct Buffer {
    std::array<Node, 4> words;
    /// How far past the last record an access can reach and still be in range. If it is zero,
    /// the range ends exactly where scalar loads do.
    u32 overhang = 0;
    /// An access has an offset that the hardware does not check, unless the stride is zero.
    bool unbounded = false;
    /// As in a Operation.
    bool mustBeMapped = false;
  };

  struct UsedDescriptor {
    std::array<Node, 4> words;
    BufferUse use;
  };

  /// What the choice of the lane model relied on: two V#s are apart, or else laid out alike.
  struct Aliasing {
    UsedDescriptor first;
    UsedDescriptor second;
    bool areApart;
  };

  /// How a descriptor that is written lies to one that is read afterwards.
  using ImageOverlap = ImagePair<Node>;

  struct VertexBuffer {
    std::array<Node, 4> words;
    Node firstRecord;
    u32 offset; ///< Within a record.
  };

  Vec<Operation> steps;
  Vec<Requirement> requirements;
  Vec<RegisterRequirement> registers;
  Vec<Aliasing> aliasing;
  Vec<ImageOverlap> imageOverlaps;
  Vec<CalledCode> calledCode;
  Vec<Buffer> buffers; ///< Those of the reflection, then those of stream-out.
  Vec<VertexBuffer> vertexBuffers;
  Vec<std::array<Node, 8>> images;
  Vec<std::array<Node, 4>> samplers;
  Vec<Node> parameters;
  Vec<std::array<Node, 4>> pagedBuffers;
  Vec<Node> transferWords; ///< By TransferWord, if the reflection has a transfer.
  /// For the host to learn of: a gcn::DescriptorType, and eight words.
  Vec<std::array<Node, 9>> invalid;
  /// Those that the shader was given, and then those that its translation found.
  Vec<gcn::TextureExample> examples;
  u32 bufferAlignment = 4;

  /// How many of a step's inputs are nodes.
  static u32 inputCount(ir::Op op) {
    using enum ir::Op;
    const bool hasNone = op == Constant || op == UserData || op == CodeAddress ||
                         op == RegisterWord || op == LookupSerial;
    return hasNone ? 0 : op == ScalarLoad || op == TexelKind ? 1 : 3;
  }

  /// Of a ScalarLoad.
  static u64 loadAddress(u64 base, u32 offset) {
    return (base + offset) & gcn::addressMask & ~u64{3};
  }

  /// The value of `step`, given those of the steps before it. Empty for unmapped memory.
  static std::optional<u64> evaluate(const Operation& step, std::span<const u64> earlier,
                                     const gcn::Shader& shader);
};

} // namespace gcnspv
