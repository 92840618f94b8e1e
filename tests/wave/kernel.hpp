#pragma once

#include "emulator-hooks/translate.hpp"
#include "tests/support/case_builder.hpp"

namespace gcnspv::test {

/// A dispatch that runs `body` with a random word in v1 and four in s[12:15], and then stores v1.
/// s[0:3] is the input's V#, s[4:7] the output's, and s[10:11] holds EXEC as it was at first.
CaseBuilder kernel(std::string_view body, u32 threads = 64);

/// Makes the case expect, in all its memory, what the interpreter leaves there.
void expectInterpretersAnswer(Case& testCase);

/// Translates for a desktop GPU, verifying the IR after each pass and validating the result.
Result<Translation> translateChecked(const Case& testCase, const TranslationOptions& options = {});

/// Runs the case in each wave model that applies; says which failed, and why.
std::string failuresInEveryModel(const Case& testCase);

} // namespace gcnspv::test
