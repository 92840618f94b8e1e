#include "cli/translate.hpp"

#include "cli/convert/batch.hpp"
#include "cli/convert/checksum.hpp"
#include "cli/convert/outputs.hpp"
#include "cli/convert/summary.hpp"
#include "cli/write_file.hpp"

namespace gcnspv::cli {
namespace {

constexpr std::string_view firstPageOpening = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>gcnspv report</title>
)";

bool isUnchangedReport(const std::string& path) {
  const std::string text = guarded([&] { return readFile(path); }).value_or("");
  const bool isPage = namesPage(path);
  const ChecksumForm::State state = (isPage ? pageChecksum : jsonChecksum).stateOf(text);
  // Those of version 0.1 have no checksum, and are known by how they start.
  return (isPage && state == ChecksumForm::Intact) ||
         (state != ChecksumForm::Changed &&
          text.starts_with(isPage ? firstPageOpening : jsonReportOpening));
}

void writeReport(const Batch& batch, const std::string& path) {
  batch.requireRoomForReport(path);
  if (holdsData(path) && !isUnchangedReport(path) && !batch.mayReplace(path)) {
    throw Failure(keptError({&path, 1}));
  }
  writeFile(path, namesPage(path) ? pageChecksum.addedTo(formatPage(batch))
                                  : jsonChecksum.addedTo(withoutEnd(formatJsonReport(batch))));
}

} // namespace

void TranslateOptions::emit(const std::string& form) {
  if (form != "spv" && form != "spvasm" && form != "ir" && form != "glsl") {
    fail(ErrorCode::BadInput, "\"{}\" is none of spvasm, ir and glsl", form);
  }
  emitsAssembly |= form == "spvasm";
  emitsIr |= form == "ir";
  emitsGlsl |= form == "glsl";
}

ExitStatus translateCommand(const TranslateOptions& options) {
  if (options.paths.empty() && options.pairs.empty()) {
    printError("gcnspv: translate needs a PATH or --pair; see --help\n");
    return ExitStatus::WrongUsage;
  }
  Batch batch(options);
  batch.run();
  ExitStatus status =
      batch.count(Conversion::Failed) == 0 ? ExitStatus::Success : ExitStatus::InputFailed;
  for (const std::string& path : options.reports) {
    status = std::max(status, attempt("--report", [&] { writeReport(batch, path); }));
  }
  writeOutput(formatSummary(batch));
  return status;
}

} // namespace gcnspv::cli
