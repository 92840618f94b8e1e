#pragma once

#include "emulator-hooks/cases/backend.hpp"
#include "tests/fuzz/random_program.hpp"

namespace gcnspv::fuzz {

/// The dispatch, expecting what the interpreter leaves. Empty if the program runs too long.
std::optional<Case> caseWithAnswer(const RandomProgram& program);

/// A program for which `backend` still fails, with as many lines left out as it takes.
RandomProgram shrink(RandomProgram failing, Backend& backend);

} // namespace gcnspv::fuzz
