#include "cli/convert/page_entry.hpp"
#include "cli/convert/summary.hpp"
#include "cli/text.hpp"
#include "emulator-hooks/parallel.hpp"
#include "page_files.hpp"

#include <atomic>

namespace gcnspv::cli {
namespace {

/// Compressed. A browser labours over more, so later shaders get only their rows.
constexpr std::size_t mostListingBytes = std::size_t{256} << 20;
constexpr std::size_t mostNamesPerCause = 20;

constexpr std::string_view pageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>gcnspv report</title>
<style>
{style}</style>
<svg width="0" height="0" style="position: absolute"><marker id="arrow" viewBox="0 0 8 8" refX="8"
refY="4" markerWidth="6" markerHeight="6" orient="auto"><polygon points="0,0 8,4 0,8"/></marker></svg>
<header><h1>gcnspv report</h1><span>{totals}</span>
<input id="filter" type="search" placeholder="Filter by any column" aria-label="Filter">
<span id="count"></span></header>
{causes}{passedOver}<noscript><p>The table and the listings need JavaScript.</p></noscript>
<div id="table" role="grid" tabindex="0"><div id="head" role="row"></div><div id="rows"></div></div>
<div id="notes"></div>
<form id="shown"><label><input type="checkbox" name="GCN" checked> GCN</label>
<label><input type="checkbox" name="GLSL" checked> GLSL</label>
<label><input type="checkbox" name="SPIR-V" checked> SPIR-V</label>
<label><input type="checkbox" name="Graph" checked> Graph</label>
Click a line to mark its instruction in every pane.</form>
<div id="panes"></div>
<script type="application/json" id="inputs">{inputs}</script>
<script>
{script}</script>
)";

std::string shown(const std::string& name) {
  return asMarkup(oneLine(name));
}

std::string linkTo(const Batch& batch, std::size_t index) {
  return fmt::format(R"(<a href="#s{}">{}</a>)", index, shown(batch.inputs.shaders[index].name));
}

std::string causeTable(const Batch& batch) {
  std::string rows;
  for (const Cause& cause : causesOf(batch)) {
    rows += fmt::format("<tr><td>{}<td>{}<br>", cause.inputs.size(), shown(cause.text));
    for (std::size_t i = 0; i < std::min(cause.inputs.size(), mostNamesPerCause); ++i) {
      rows += (i == 0 ? "" : ", ") + linkTo(batch, cause.inputs[i]);
    }
    rows += cause.inputs.size() > mostNamesPerCause ? " and more\n" : "\n";
  }
  return rows.empty() ? ""
                      : "<details open><summary>Failures by cause</summary>\n<table>\n" + rows +
                            "</table></details>\n";
}

std::string passedOverList(const Batch& batch) {
  std::string items;
  for (const std::string& path : batch.inputs.passedOver) {
    items += fmt::format("<li>{}\n", shown(path));
  }
  return items.empty() ? ""
                       : "<details><summary>Files that hold no shader</summary><ul>\n" + items +
                             "</ul></details>\n";
}

Json describeForPage(const Batch& batch, std::size_t index, Json stages) {
  const Input& input = batch.inputs.shaders[index];
  const Conversion& conversion = batch.conversions[index];
  Json json = {{"name", oneLine(input.name)},
               {"path", oneLine(input.label())},
               {"state", stateNames[conversion.state]},
               {"stages", std::move(stages)}};
  if (conversion.error) {
    json["error"] = oneLine(conversion.error->describe());
  }
  if (conversion.sameAs) {
    json["sameAs"] = *conversion.sameAs;
  }
  return json;
}

/// No `<` is left, so nothing in it can end the element.
std::string asScriptData(const Json& json) {
  std::string text;
  for (const char letter : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    text += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  }
  return text;
}

} // namespace

std::string formatPage(const Batch& batch) {
  std::vector<PageEntry> entries(batch.conversions.size());
  std::atomic<bool> isFull = false;
  Json inputs = Json::array();
  std::string listings;
  forEachInParallel(
      entries.size(), batch.options.jobs,
      [&](std::size_t i) {
        if (!batch.conversions[i].sameAs) {
          entries[i] = pageEntryOf(batch, i, !isFull);
        }
      },
      [&](std::size_t i) {
        PageEntry entry = std::move(entries[i]);
        inputs.push_back(describeForPage(batch, i, std::move(entry.stages)));
        if (listings.size() + entry.listings.size() > mostListingBytes) {
          // One giant leaves room for the rest.
          isFull = isFull || listings.size() > mostListingBytes / 2;
        } else if (!isFull && !entry.listings.empty()) {
          listings += fmt::format("<script type=\"application/zlib\" id=\"l{}\">{}</script>\n", i,
                                  entry.listings);
        }
      });
  // The listings go last, so that the table works while they load.
  listings.insert(
      0, fmt::format(pageHead, fmt::arg("style", pageStyle), fmt::arg("script", pageScript),
                     fmt::arg("totals", formatTotals(batch)), fmt::arg("causes", causeTable(batch)),
                     fmt::arg("passedOver", passedOverList(batch)),
                     fmt::arg("inputs", asScriptData(inputs))));
  return std::move(listings) + "</html>\n";
}

} // namespace gcnspv::cli
