#pragma once

#include "ir/error.hpp"
#include "ir/module.hpp"

#include <string>
#include <string_view>

namespace gcnspv::ir {

/// The IR as text, an instruction a line:
///
///     .debug
///       Name %main "main"                       ; a section, and a string
///     .globals
///       %v = Variable:(TypePointer [6] u32) [6] ; [literal], (interned instruction)
///     %main = Function:void [0] (TypeFunction void)
///     entry:
///       %x = Load:u32 %v @0x1000                ; the result's type, and the guest address
///       %c = ULessThan:bool %x 5                ; also true, 5:u64, -1:i32, 0.5:f32,
///       0x7fc00000:f32 BranchConditional %c -> then done
///     then:
///       Branch -> done
///     done:                                     ; a header adds `merge B continue B control N`
///       %y = Phi:u32 entry 0 then %x
///       Return
///
/// Blocks that no Function precedes get one, without parameters or result. `print` numbers values
/// and blocks in the order of their definitions.
std::string print(const Module& module);

/// The line that `print` gives one instruction. It costs as much as printing the module.
std::string print(const Module& module, Id instruction);

/// Checks the syntax only: see `verify`.
Result<Module> parse(std::string_view text);

/// The words that the printer and the parser share.
namespace spelling {
/// By Id, from type::Void on.
inline constexpr std::array<std::string_view, 9> fixedIds = {"void", "bool", "u32",   "i32", "f32",
                                                             "u64",  "f64",  "false", "true"};
inline constexpr std::array<std::string_view, indexOf(Section::Count)> sections = {
    ".capabilities",    ".extensions", ".imports",     ".memory-model", ".entry-points",
    ".execution-modes", ".debug",      ".annotations", ".globals"};
inline constexpr std::string_view version = ".version";
inline constexpr std::string_view roundsEveryOperation = ".rounds-every-operation";
} // namespace spelling

} // namespace gcnspv::ir
