#pragma once

#include "emulator-hooks/cases/case.hpp"
#include "gcn/listing/assembler.hpp"

namespace gcnspv::cli {

/// The stage in a name such as `water.frag.s` or `water.frag`.
std::optional<gcn::Stage> stageInName(const std::string& path);

/// The stage that a file of code is for: by its name, or `given`, or else the case's only one.
/// Throws a Failure that names the file.
gcn::Stage stageToReplace(const Case& testCase, const std::string& path,
                          std::optional<gcn::Stage> given);

/// Reads and assembles a listing. Throws a Failure that names the file.
std::vector<gcn::AssembledProgram> assembleFile(const std::string& path,
                                                gcn::AssemblyOptions options);

/// Puts the programs of a listing in place of the case's own, and returns them with their roles.
/// One whose size has changed goes to unmapped memory, so that nothing around it is harmed. `stage`
/// is for a listing that does not name its program. Throws.
std::vector<gcn::AssembledProgram> patchCase(Case& testCase, const std::string& listing,
                                             std::optional<gcn::Stage> stage);

} // namespace gcnspv::cli
