#pragma once

#include "cli/convert/interface_names.hpp"
#include "ir/module.hpp"

#include <spirv/unified1/spirv.h>

#include <set>

namespace gcnspv::cli {

inline bool isAtomic(ir::Op op) {
  return nameOf(op).starts_with("Atomic");
}

/// A module on its way to SPIRV-Cross, with what its text will have to say besides.
struct GlslModule {
  explicit GlslModule(std::span<const u32> spirv);

  /// Its value, or zero for one that has none.
  std::optional<u32> decoration(ir::Id target, SpvDecoration which) const;
  /// The variable that a pointer leads into, or else the pointer that it starts from.
  ir::Id baseOf(ir::Id pointer) const;
  /// Makes `wanted` unique, and returns what became of it.
  const std::string& name(ir::Id id, const std::string& wanted);
  void nameMember(ir::Id type, u32 member, std::string_view name);
  /// A new instruction at the end of `body`, with the block and origin of `beside`.
  ir::Id append(Vec<ir::Id>& body, ir::Id beside, ir::Op op, ir::Id type,
                const ir::OperandList& operands);
  /// The instruction keeps its id, and so its users.
  void redefine(ir::Id id, ir::Op op, const ir::OperandList& operands);

  /// Each instruction's origin is its guest address, and there is no OpLine.
  ir::Module module;
  std::map<ir::Id, std::string> names;
  std::vector<std::string> extensions;
  std::vector<std::string> declarations; ///< Lines that go in front of all others.
  // By name, what SPIRV-Cross writes wrongly.
  std::set<std::string> volatileBlocks;
  std::set<std::string> wideImages;            ///< Of 64-bit integers.
  std::map<std::string, ir::Id> signedAtomics; ///< Minima and maxima, with their types.
  bool hasVolatilePointers = false;
  std::string barrier = "barrier();"; ///< The statement.

private:
  std::map<std::pair<ir::Id, u32>, u32> decorations_;
  std::map<std::string, u32> takers_ = {{"control_barrier", 1}};
};

/// Rewrites what SPIRV-Cross would turn into GLSL that does not compile, or that means something
/// else. See docs/glsl.md.
void legalizeForGlsl(GlslModule& glsl);

/// Names the variables, and gives each buffer a block of its own.
void nameInterface(GlslModule& glsl, const InterfaceNames& names);

/// Names the values of the entry point, and chooses those that get a statement.
void nameValues(GlslModule& glsl, const InterfaceNames& names, const gcn::GuestMemory& memory);

} // namespace gcnspv::cli
