#include "cli/report.hpp"

#include "cli/files.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdio>

namespace gcnspv::cli {
namespace {

/// File names can be any bytes, but XML must be UTF-8.
std::string validUtf8(const std::string& bytes) {
  using nlohmann::json;
  return json::parse(json(bytes).dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string xmlAttribute(const std::string& text) {
  std::string escaped;
  for (const char letter : validUtf8(oneLine(text))) {
    if (std::string_view("&<>\"").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

} // namespace

std::string oneLine(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

void Report::add(Entry entry) {
  if (entry.outcome.verdict == Verdict::Pass) {
    fmt::print("PASS {}\n", oneLine(entry.name));
  } else {
    fmt::print("{} {}: {}\n", entry.outcome.verdict == Verdict::Fail ? "FAIL" : "SKIP",
               oneLine(entry.name), oneLine(entry.outcome.why));
  }
  std::fflush(stdout);
  entries_.push_back(std::move(entry));
}

std::size_t Report::count(Verdict verdict) const {
  return std::count_if(entries_.begin(), entries_.end(),
                       [&](const Entry& entry) { return entry.outcome.verdict == verdict; });
}

std::string Report::junit() const {
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"gcnspv\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n",
      entries_.size(), count(Verdict::Fail), count(Verdict::Skip));
  for (const auto& [name, outcome, seconds] : entries_) {
    xml += fmt::format(R"(    <testcase classname="gcnspv" name="{}" time="{:.3f}">)",
                       xmlAttribute(name), seconds);
    if (outcome.verdict != Verdict::Pass) {
      xml += fmt::format("<{} message=\"{}\"/>",
                         outcome.verdict == Verdict::Fail ? "failure" : "skipped",
                         xmlAttribute(outcome.why));
    }
    xml += "</testcase>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

ExitStatus Report::finish(const std::string& junitPath) const {
  ExitStatus status = count(Verdict::Fail) == 0 ? ExitStatus::Success : ExitStatus::InputFailed;
  if (!junitPath.empty()) {
    status = std::max(status, attempt("--junit", [&] { writeFile(junitPath, junit()); }));
  }
  const std::size_t skipped = count(Verdict::Skip);
  fmt::print("{} passed, {} failed{}\n", count(Verdict::Pass), count(Verdict::Fail),
             skipped == 0 ? "" : fmt::format(", {} skipped", skipped));
  return status;
}

} // namespace gcnspv::cli
