#pragma once

#include "transform/resources/resource_tracer.hpp"

// Games clear and copy their images with small compute shaders, which a host does better itself.

namespace gcnspv {

/// The words that a plan hands out after its parameters, if the shader is a Transfer. With the
/// elements of a dispatch counted from 0, element `e`
///
///  - is written if `CheckStart + checkStep * (e / elementsPerCheck)` is below `Limit`,
///  - lies `e` elements past the index or byte offset `First`,
///  - and comes from `(Phase + e) & Mask` elements past `SourceFirst`, or from `Value` on.
enum class TransferWord : u8 { First, CheckStart, Limit, SourceFirst, Phase, Mask, Value };
inline constexpr u32 mostTransferValues = 4;
inline constexpr u32 transferWordCount = indexOf(TransferWord::Value) + mostTransferValues;

/// No longer shader is looked at.
inline constexpr u32 longestTransfer = 160;

/// Needs the program of a whole wave. Gives the reflection a transfer if it is proved that the
/// shader does nothing else. Its two V#s then follow its words in the plan, for `bindTransfer` to
/// take.
void findTransfer(const ir::Module& module, const ir::Function& function, const gcn::Shader& shader,
                  ResourceTracer& tracer, Reflection& reflection);

/// Needs buffers bound. Names those of the transfer, or drops it if one goes through the page
/// table.
void bindTransfer(ResourcePlan& plan, Reflection& reflection);

} // namespace gcnspv
