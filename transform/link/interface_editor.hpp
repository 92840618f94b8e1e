#pragma once

#include "transform/lower/interface.hpp"

#include <functional>

namespace gcnspv {

/// Changes the inputs and outputs of a finished module, for what only its neighbours or its
/// pipeline decide. That is far cheaper than translating it again.
class InterfaceEditor {
public:
  InterfaceEditor(ir::Module& module, gcn::Stage stage);

  struct Variable {
    ir::Id id;
    u32 location;
    u32 index; ///< 1 for the second source of blending.
  };
  /// The inputs or outputs that have a location.
  Vec<Variable> variables(SpvStorageClass storage) const;

  void relocate(ir::Id variable, u32 location);
  /// The shader goes on using it as a private variable, which starts as zeros.
  void makePrivate(ir::Id variable);
  ir::Id addOutput(ir::Id type, u32 location, std::optional<u32> index = {});
  /// A built-in that is one word.
  ir::Id addFlatInput(SpvBuiltIn which, SpvCapability capability);
  /// Each read of an input of four floats gets what `make` builds as that channel.
  void replaceChannel(ir::Id input, u32 channel,
                      const std::function<ir::Value(ir::Builder&)>& make);
  ir::Id typeIn(ir::Id variable) const { return module_.operand(module_[variable].type, 1); }

  using Epilogue = std::function<void(ir::Builder&, lower::Interface&)>;
  /// Builds it wherever the outputs are complete: before each emitted vertex, or as the shader
  /// ends.
  void addEpilogue(const Epilogue& epilogue);

private:
  ir::Id decorationOf(ir::Id variable, SpvDecoration decoration) const;
  void editEntryPoint(const std::function<void(Vec<ir::Id>&)>& edit);

  ir::Module& module_;
  gcn::Stage stage_;
  ir::Id entryPoint_;
  ir::Builder builder_;
  lower::Interface interface_;
};

} // namespace gcnspv
