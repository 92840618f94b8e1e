#include "cli/results.hpp"

#include "cli/profile_json.hpp"
#include "cli/write_file.hpp"
#include "emulator-hooks/executor/own_device.hpp"
#include "emulator-hooks/vulkan/float_probe.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace gcnspv::cli {
namespace {

constexpr std::string_view resultsPageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>gcnspv results</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; margin: 1.5em 2em; }
summary { font-weight: bold; margin-top: 1em; cursor: pointer; }
td { padding: .15em 1.5em .15em 0; vertical-align: top; overflow-wrap: anywhere; }
td:first-child { white-space: nowrap; }
.failed summary { color: #d33; }
</style>
<h1>gcnspv results</h1>
)";

/// By Verdict.
constexpr std::array<std::string_view, 4> verdictNames = {"passed", "failed", "skipped",
                                                          "compiled"};

std::string driverOf(const vulkan::Capabilities& opened) {
  const VkPhysicalDeviceDriverProperties& driver = opened.driver;
  const bool hasName = opened.apiVersion >= VK_API_VERSION_1_2;
  const VkPhysicalDeviceProperties& device = opened.properties.properties;
  const std::string name =
      hasName ? fmt::format("{} {}, ", driver.driverName, driver.driverInfo) : "";
  // Each vendor packs its version in its own way.
  return fmt::format("{}version {:#x}, Vulkan {}.{}.{}, for device {:04x}:{:04x}", name,
                     device.driverVersion, VK_API_VERSION_MAJOR(device.apiVersion),
                     VK_API_VERSION_MINOR(device.apiVersion),
                     VK_API_VERSION_PATCH(device.apiVersion), device.vendorID, device.deviceID);
}

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

NamedTexts identityOf(const Results& results) {
  return {{"version", GCNSPV_VERSION}, {"device", results.device}, {"driver", results.driver}};
}

std::string tableOf(const NamedTexts& rows) {
  std::string html = "<table>\n";
  for (const auto& [name, text] : rows) {
    html += fmt::format("<tr><td>{}<td>{}\n", asMarkup(oneLine(name)), asMarkup(oneLine(text)));
  }
  return html + "</table>\n";
}

} // namespace

void Results::describeDevice(const vulkan::DeviceOptions& options) {
  const Result<void> described = guarded([&] {
    vulkan::OwnDevice own({.index = options.index, .timeoutSeconds = options.timeoutSeconds});
    device = own.device().capabilities().properties.properties.deviceName;
    driver = driverOf(own.device().capabilities());
    profile = vulkan::probedProfile(own.device());
  });
  if (!described) {
    device = described.error().message;
  }
}

std::size_t Results::count(Verdict verdict) const {
  return std::ranges::count_if(
      entries, [&](const Entry& entry) { return entry.outcome.verdict == verdict; });
}

std::string Results::totals() const {
  std::string text;
  for (std::size_t i = 0; i < verdictNames.size(); ++i) {
    if (const std::size_t number = count(static_cast<Verdict>(i));
        number != 0 || i <= indexOf(Verdict::Fail)) {
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", number, verdictNames[i]);
    }
  }
  return text;
}

std::string Results::asJunit() const {
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"gcnspv\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n"
      "    <properties>\n",
      entries.size(), count(Verdict::Fail), count(Verdict::Skip) + count(Verdict::Compiled));
  NamedTexts properties = identityOf(*this);
  if (profile) {
    properties.emplace_back("profile", profileAsJson(*profile).dump());
  }
  for (const auto& [name, text] : properties) {
    xml +=
        fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", name, asMarkup(oneLine(text)));
  }
  xml += "    </properties>\n";
  for (const auto& [name, outcome, seconds] : entries) {
    xml += fmt::format(R"(    <testcase classname="gcnspv" name="{}" time="{:.3f}">)",
                       asMarkup(oneLine(name)), seconds);
    if (outcome.verdict != Verdict::Pass) {
      xml += fmt::format("<{} message=\"{}\"/>",
                         outcome.verdict == Verdict::Fail ? "failure" : "skipped",
                         asMarkup(oneLine(outcome.why)));
    }
    xml += "</testcase>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

std::string Results::asJson() const {
  using nlohmann::ordered_json;
  ordered_json json;
  for (const auto& [name, text] : identityOf(*this)) {
    json[name] = text;
  }
  json["profile"] = profile ? profileAsJson(*profile) : ordered_json();
  for (std::size_t i = 0; i < verdictNames.size(); ++i) {
    json[std::string(verdictNames[i])] = count(static_cast<Verdict>(i));
  }
  json["tests"] = ordered_json::array();
  for (const auto& [name, outcome, seconds] : entries) {
    ordered_json test = {
        {"name", name}, {"verdict", verdictNames[indexOf(outcome.verdict)]}, {"seconds", seconds}};
    if (!outcome.why.empty()) {
      test["why"] = outcome.why;
    }
    json["tests"].push_back(std::move(test));
  }
  return json.dump(2, ' ', false, ordered_json::error_handler_t::replace) + "\n";
}

std::string Results::asPage() const {
  std::string page =
      fmt::format("{}<p>{}</p>\n{}", resultsPageHead, totals(), tableOf(identityOf(*this)));
  for (const Verdict verdict : {Verdict::Fail, Verdict::Skip, Verdict::Compiled, Verdict::Pass}) {
    NamedTexts rows;
    for (const Entry& entry : entries) {
      if (entry.outcome.verdict == verdict) {
        rows.emplace_back(entry.name, entry.outcome.why);
      }
    }
    if (!rows.empty()) {
      page += fmt::format("<details class=\"{0}\"{1}><summary>{2} {0}</summary>\n{3}</details>\n",
                          verdictNames[indexOf(verdict)], verdict == Verdict::Fail ? " open" : "",
                          rows.size(), tableOf(rows));
    }
  }
  if (profile) {
    page += fmt::format("<details><summary>profile</summary><pre>{}</pre></details>\n",
                        asMarkup(profileAsJson(*profile).dump(2)));
  }
  return page + "</html>\n";
}

Report::Report(ResultFiles files, const vulkan::DeviceOptions* device) : files_(std::move(files)) {
  if (device != nullptr && (!files_.junit.empty() || !files_.reports.empty())) {
    results_.describeDevice(*device);
  }
}

void Report::add(Entry entry) {
  if (entry.outcome.verdict == Verdict::Pass) {
    printOutput("PASS {}\n", oneLine(entry.name));
  } else {
    constexpr std::array labels = {"PASS", "FAIL", "SKIP", "COMPILED"};
    printOutput("{} {}: {}\n", labels[indexOf(entry.outcome.verdict)], oneLine(entry.name),
                oneLine(entry.outcome.why));
  }
  std::ignore = flushOutput();
  if (entry.outcome.verdict == Verdict::Pass && !entry.outcome.why.empty()) {
    printNotice(oneLine(entry.name + ": " + entry.outcome.why));
  }
  results_.entries.push_back(std::move(entry));
}

ExitStatus Report::finish() const {
  ExitStatus status =
      results_.count(Verdict::Fail) == 0 ? ExitStatus::Success : ExitStatus::InputFailed;
  if (!files_.junit.empty()) {
    status =
        std::max(status, attempt("--junit", [&] { writeFile(files_.junit, results_.asJunit()); }));
  }
  for (const std::string& path : files_.reports) {
    status = std::max(status, attempt("--report", [&] {
                        writeFile(path, namesPage(path) ? results_.asPage() : results_.asJson());
                      }));
  }
  printOutput("{}\n", results_.totals());
  return status;
}

} // namespace gcnspv::cli
