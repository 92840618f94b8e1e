#pragma once

#include "ir/builder.hpp"
#include "transform/reflection.hpp"

#include <spirv/unified1/spirv.h>

namespace gcnspv::lower {

/// Declares what a module shows to Vulkan: capabilities, variables and execution modes. It finds in
/// the module what earlier passes have declared, so each pass makes its own.
class Interface {
public:
  Interface(ir::Builder& builder, gcn::Stage stage)
      : builder_(builder), module_(builder.module), stage_(stage) {}
  /// For a pass that binds resources. They follow those that `reflection` lists.
  Interface(ir::Builder& builder, const BindingLayout& layout, const Reflection& reflection);

  /// These two declare each thing once, however often they are called.
  void require(SpvCapability capability);
  void requireExtension(std::string_view name);
  /// Lets a stage other than a geometry shader use the layer and the viewport index.
  void requireLayerAndViewport();
  void executionMode(SpvExecutionMode mode, std::initializer_list<u32> literals = {});

  void decorate(ir::Id target, SpvDecoration decoration, std::optional<u32> literal = {});
  ir::Id pointerTo(SpvStorageClass storage, ir::Id type);
  ir::Id arrayOf(ir::Id element, u32 length);
  /// A Block whose one member is an array of words: `length` of them, or as many as are bound.
  ir::Id blockOfWords(std::optional<u32> length = {}, u32 offset = 0);
  /// The same with as many units of another integer type as are bound.
  ir::Id blockOfUnits(ir::Id unit, u32 bytes);
  /// A uniform buffer of vectors of four words, which is still to be bound.
  ir::Id uniformBuffer(u32 bytes);
  /// The vector in one that holds its word `index`.
  ir::Value uniformVector(ir::Id buffer, u32 index);
  ir::Id variable(SpvStorageClass storage, ir::Id type);
  /// One at a location, or a built-in.
  ir::Id variable(SpvStorageClass storage, ir::Id type, SpvDecoration kind, u32 which);
  /// A pointer into a variable that is an array or a vector.
  ir::Id element(ir::Id variable, ir::Value index);
  ir::Value load(ir::Id pointer);
  void store(ir::Id pointer, ir::Value value);
  void storeElement(ir::Id variable, u32 index, ir::Value value);
  /// The type of a uniform texel buffer of words.
  ir::Id texelsOfWords();
  u32 takeBinding() { return nextBinding_++; }
  /// Gives a variable the next binding, and returns that.
  u32 bind(ir::Id variable);
  void bindAt(ir::Id variable, u32 binding);

  /// An input, loaded once in the entry block.
  ir::Value builtIn(SpvBuiltIn which, ir::Id type);
  /// The same for a vertex attribute.
  ir::Value attribute(const VertexAttribute& attribute);

private:
  ir::Id findInput(SpvBuiltIn which) const;
  ir::Id blockOf(ir::Id array, u32 stride, u32 offset);

  ir::Builder& builder_;
  ir::Module& module_;
  gcn::Stage stage_;
  u32 descriptorSet_ = 0;
  u32 nextBinding_ = 0;
  ir::Id unboundedBlock_ = ir::Id::None;
  Vec<std::pair<SpvBuiltIn, ir::Id>> builtIns_;
};

/// A vector of `count` copies, or the only one.
ir::Value splat(ir::Value scalar, u32 count);

/// A function for a shader's code, with no parameter and no result.
ir::Function& addMain(ir::Module& module);

/// Comes after all passes that declare inputs and outputs.
void declareEntryPoint(ir::Module& module, const ir::Function& function, gcn::Stage stage);

} // namespace gcnspv::lower
