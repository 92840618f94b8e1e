#include "cli/convert/page_entry.hpp"

#include "cli/convert/graph_picture.hpp"
#include "cli/convert/linked_stages.hpp"
#include "cli/listing.hpp"

#include <zlib.h>

#include <sstream>

namespace gcnspv::cli {
namespace {

std::string inBase64(std::span<const u8> bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
    const std::size_t next = bit / 8 + 1;
    const u32 pair = u32{bytes[bit / 8]} << 8 | (next < bytes.size() ? bytes[next] : 0U);
    text += digits[pair >> (10 - bit % 8) & 63];
  }
  return text;
}

std::string compressed(const Json& json) {
  const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  uLongf size = compressBound(text.size());
  std::vector<u8> bytes(size);
  if (compress(bytes.data(), &size, reinterpret_cast<const u8*>(text.data()), text.size()) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  return inBase64(std::span(bytes).first(size));
}

Json paneOf(AddressedText listing) {
  Json pane = {{"text", std::move(listing.text)}, {"addresses", Json::array()}};
  Json& addresses = pane["addresses"];
  for (const std::optional<u64>& address : listing.addresses) {
    addresses.push_back(address ? Json(*address) : Json());
  }
  return pane;
}

Json codePane(std::span<const CodeSection> sections) {
  AddressedText listing;
  for (const CodeSection& section : sections) {
    if (section.isFetchShader) {
      listing.addLine("");
      listing.addLine("; the fetch shader");
    }
    std::istringstream lines(listWithAddresses(section));
    for (std::string line; std::getline(lines, line);) {
      listing.addLine(line, std::stoull(line, nullptr, 16));
    }
  }
  return paneOf(std::move(listing));
}

Json rowOf(const LinkedStages& linked, std::size_t index) {
  const Reflection& reflection = linked.reflection(index);
  Json row = {{"stage", gcn::stageNames[indexOf(reflection.stage)]},
              {"bytes", linked.spirv(index, false).size_bytes()},
              {"buffers", reflection.buffers.size()},
              {"images", reflection.images.size()},
              {"samplers", reflection.samplers.size()}};
  if (index < linked.translated.size()) {
    row["instructions"] = reflection.guestInstructions;
    row["waveModel"] = waveModelNames[indexOf(reflection.waveModel)];
  }
  return row;
}

Json listingsOf(const ShaderSource& source, const LinkedStages& linked, const PassRecord& record,
                std::size_t index) {
  Json json = {{"notes", Json::array()}};
  const auto note = [&](std::string text) { json["notes"].push_back(std::move(text)); };
  if (index < linked.translated.size()) {
    const Reflection& reflection = linked.reflection(index);
    note(fmt::format("A {} shader in the {} model: {}.", gcn::stageNames[indexOf(reflection.stage)],
                     waveModelNames[indexOf(reflection.waveModel)], reflection.waveModelReason));
    for (const std::string_view assumption : source.assumptions(linked.translated[index])) {
      note(fmt::format("Assumed: {}.", assumption));
    }
    json["panes"]["GCN"] = codePane(source.testCase() != nullptr ? codeOf(source.shaders()[index])
                                                                 : codeOf(source.files()[index]));
    json["graph"] = drawGraph(record.modules[index]);
  } else {
    note("A generated stage, which has no guest code.");
  }
  if (Result<AddressedText> glsl = linked.glsl(index)) {
    json["panes"]["GLSL"] = paneOf(std::move(*glsl));
  } else {
    note(fmt::format("It has no GLSL: {}.", glsl.error().message));
  }
  json["panes"]["SPIR-V"] = paneOf(disassembleByAddress(linked.spirv(index, true)));
  return json;
}

PageEntry translatedEntry(const Input& input, const TranslateOptions& options, bool withListings) {
  const ShaderSource source(input, options.forFiles());
  PassRecord record(false);
  const LinkedStages linked(source, options.forTranslator(), withListings ? &record : nullptr,
                            withListings);
  PageEntry entry;
  Json listings = Json::array();
  for (std::size_t i = 0; i < linked.size(); ++i) {
    entry.stages.push_back(rowOf(linked, i));
    if (withListings) {
      listings.push_back(listingsOf(source, linked, record, i));
    }
  }
  entry.listings = compressed(listings);
  return entry;
}

std::vector<CodeSection> codeOfFailure(const Input& input) {
  if (!namesCase(input.path)) {
    return codeOf(orThrow(gcn::parseShaderFile(ShaderBytes(input, {}).bytes())));
  }
  const ShaderSource source(input);
  std::vector<CodeSection> sections;
  for (const gcn::Shader& shader : source.shaders()) {
    std::ranges::copy(codeOf(shader), std::back_inserter(sections));
  }
  return sections;
}

} // namespace

PageEntry pageEntryOf(const Batch& batch, std::size_t index, bool withListings) {
  const Input& input = batch.inputs.shaders[index];
  const Conversion& conversion = batch.conversions[index];
  Json failure = {{"notes", Json::array()}};
  if (!conversion.error || conversion.failedInWriting) {
    Result<PageEntry> entry =
        guarded([&] { return translatedEntry(input, batch.options, withListings); });
    if (entry) {
      return std::move(*entry);
    }
    failure["notes"].push_back(entry.error().describe());
  }
  if (const auto code = guarded([&] { return codeOfFailure(input); })) {
    failure["panes"]["GCN"] = codePane(*code);
  }
  return {.listings = compressed(Json::array({failure}))};
}

} // namespace gcnspv::cli
