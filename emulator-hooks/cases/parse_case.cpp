#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/cases/json_field.hpp"
#include "emulator-hooks/cases/register_names.hpp"

#include <algorithm>
#include <bit>

namespace gcnspv {
namespace {

constexpr std::size_t mostRegions = 16384;

u64 readAddress(const JsonField& field) {
  return field["address"].integer(0, gcn::addressMask);
}

gcn::Registers readRegisters(const JsonField& field) {
  gcn::Registers registers;
  for (const std::string& name : field.keys()) {
    setRegister(registers, name, field[name].word());
  }
  return registers;
}

Bytes readRegionBytes(const JsonField& region, u64 bytesLeft) {
  const auto requireRoom = [&](u64 size) {
    if (size > bytesLeft) {
      region.reject(fmt::format("a size of {} bytes takes the case past its limit of {} MiB", size,
                                mostMemoryBytes >> 20),
                    ErrorCode::Limit);
    }
  };
  const auto hex = region.find("hex");
  const auto fill = region.find("fill");
  if (hex.has_value() == region.find("size").has_value() || (hex && fill)) {
    region.reject(R"(give either "hex", or "size" with an optional "fill")");
  }
  if (hex) {
    Bytes bytes = hex->hexBytes();
    requireRoom(bytes.size());
    return bytes;
  }
  const u64 size = region["size"].integer(0, ~u64{0});
  requireRoom(size);
  return Bytes(size, static_cast<u8>(fill ? fill->word(0, 0xff) : 0));
}

RegionMemory readMemory(const JsonField& field) {
  const std::vector<JsonField> regions = field.elements();
  if (regions.size() > mostRegions) {
    field.reject(fmt::format("more than the limit of {} regions", mostRegions), ErrorCode::Limit);
  }
  RegionMemory memory;
  u64 bytesLeft = mostMemoryBytes;
  for (const JsonField& region : regions) {
    region.allowKeys({"address", "hex", "size", "fill"});
    const u64 address = readAddress(region);
    Bytes bytes = readRegionBytes(region, bytesLeft);
    bytesLeft -= bytes.size();
    if (const auto mapped = guarded([&] { memory.map(address, std::move(bytes)); }); !mapped) {
      region.reject(mapped.error().message);
    }
  }
  return memory;
}

std::array<u32, 3> readDispatch(const JsonField& field) {
  const std::vector<JsonField> counts = field.elements();
  if (counts.size() != 3) {
    field.reject("expected three workgroup counts, [x, y, z]");
  }
  const std::array groups = {counts[0].word(), counts[1].word(), counts[2].word()};
  if (static_cast<double>(groups[0]) * groups[1] * groups[2] > mostCaseWorkgroups) {
    field.reject(fmt::format("more than the limit of {} workgroups", mostCaseWorkgroups),
                 ErrorCode::Limit);
  }
  return groups;
}

std::vector<ColorTarget> readTargets(const JsonField& field) {
  std::vector<ColorTarget> targets;
  std::array<bool, colorTargetSlots> taken{};
  for (const JsonField& target : field.elements()) {
    target.allowKeys({"slot", "address", "format"});
    const u32 slot = target["slot"].word(0, colorTargetSlots - 1);
    if (std::exchange(taken[slot], true)) {
      target.reject(fmt::format("slot {} is given twice", slot));
    }
    const u64 address = readAddress(target);
    std::string format = target["format"].text();
    targets.push_back({slot, address, std::move(format)});
  }
  return targets;
}

u32 wordOr(u32 absent, const JsonField& object, const std::string& key, u32 least = 0,
           u32 most = ~0U) {
  const auto given = object.find(key);
  return given ? given->word(least, most) : absent;
}

void readPipelineState(const JsonField& field, Draw& draw) {
  draw.samples = wordOr(1, field, "samples", 1, mostTargetSamples);
  if (!std::has_single_bit(draw.samples)) {
    field["samples"].reject("expected 1, 2, 4, 8 or 16");
  }
  draw.layers = wordOr(1, field, "layers", 1, mostTargetLayers);
  draw.viewports = wordOr(1, field, "viewports", 1, mostCaseViewports);
  draw.blends = wordOr(0, field, "blend", 0, 1) != 0;
  if (const auto target = field.find("depth_target")) {
    target->allowKeys({"address", "format"});
    const u64 address = readAddress(*target);
    std::string format = (*target)["format"].text();
    draw.depthTarget = {address, std::move(format)};
  }
}

void readCapturedState(const JsonField& field, Draw& draw) {
  if (const auto indices = field.find("indices")) {
    indices->allowKeys({"address", "bytes"});
    draw.indices = {readAddress(*indices), (*indices)["bytes"].word(2, 4)};
    if (draw.indices->bytes == 3) {
      (*indices)["bytes"].reject("expected 2 or 4");
    }
  }
  draw.firstVertex = static_cast<i32>(wordOr(0, field, "first_vertex"));
  if (const auto state = field.find("state")) {
    if (draw.blends) {
      field.reject(R"(give either "blend" or "state")");
    }
    draw.state.emplace();
    for (const std::string& name : state->keys()) {
      (*draw.state)[name] = (*state)[name].number();
    }
  }
}

PackedTexture readTexture(const JsonField& field) {
  field.allowKeys({"descriptor", "address"});
  PackedTexture texture{.address = readAddress(field)};
  const std::vector<JsonField> words = field["descriptor"].elements();
  if (words.size() != texture.descriptor.words.size()) {
    field["descriptor"].reject("expected the eight words of a T#");
  }
  std::ranges::transform(words, texture.descriptor.words.begin(),
                         [](const JsonField& word) { return word.word(); });
  return texture;
}

void readCapturedData(const JsonField& root, Case& testCase) {
  if (const auto textures = root.find("textures")) {
    std::ranges::transform(textures->elements(), std::back_inserter(testCase.textures),
                           readTexture);
  }
  if (const auto gds = root.find("gds")) {
    testCase.gds = gds->hexBytes();
    if (testCase.gds.size() > gdsBytes) {
      gds->reject(fmt::format("GDS has only {} bytes", gdsBytes));
    }
  }
}

Draw readDraw(const JsonField& field) {
  field.allowKeys({"topology", "vertices", "instances", "width", "height", "targets",
                   "depth_target", "samples", "layers", "viewports", "blend", "indices",
                   "first_vertex", "state"});
  Draw draw;
  draw.topology = static_cast<Topology>(field["topology"].choice(topologyNames));
  draw.vertices = field["vertices"].word();
  draw.instances = wordOr(1, field, "instances");
  if (u64{draw.vertices} * draw.instances > mostCaseVertices) {
    field.reject(fmt::format("more than the limit of {} vertices in all", mostCaseVertices),
                 ErrorCode::Limit);
  }
  draw.width = field["width"].word(1, largestTargetSide);
  draw.height = field["height"].word(1, largestTargetSide);
  if (const auto targets = field.find("targets")) {
    draw.targets = readTargets(*targets);
  }
  readPipelineState(field, draw);
  readCapturedState(field, draw);
  return draw;
}

Expectation readExpectation(const JsonField& field, const RegionMemory& memory) {
  field.allowKeys({"address", "hex", "type", "ulp", "abs"});
  Expectation expectation;
  expectation.address = readAddress(field);
  expectation.bytes = field["hex"].hexBytes();
  if (const auto type = field.find("type")) {
    expectation.type = static_cast<ElementType>(type->choice(elementTypeNames));
  }
  if (const auto ulp = field.find("ulp")) {
    expectation.ulp = ulp->integer(0, ~u64{0});
  }
  if (const auto abs = field.find("abs")) {
    expectation.abs = abs->nonNegativeNumber();
  }
  const u64 size = expectation.bytes.size();
  if (size % elementBytes(expectation.type) != 0) {
    field.reject(
        fmt::format("{} bytes are not a whole number of {} elements", size, field["type"].text()));
  }
  if (const u64 mapped = memory.mappedBytes(expectation.address, size); mapped < size) {
    field.reject(fmt::format("the memory at {:#x} is unmapped", expectation.address + mapped));
  }
  return expectation;
}

/// The arguments are held to the limits of direct work.
void checkArguments(const JsonField& field, const Case& testCase) {
  const auto [address, draws, stride, sgprs] = *testCase.indirect;
  const std::optional<Draw>& draw = testCase.draw;
  const bool isIndexed = draw && draw->indices;
  u64 vertices = 0;
  for (u32 i = 0; i < (draw ? draws : 1); ++i) {
    std::array<u32, 3> counts{};
    if (!testCase.memory.readWords(address + u64{i} * stride, counts)) {
      field.reject("the arguments reach unmapped memory");
    }
    if (!draw && counts != testCase.dispatch) {
      field.reject(R"(the arguments differ from "dispatch")");
    }
    if (isIndexed && u64{counts[0]} + counts[2] > draw->vertices) {
      field.reject(fmt::format(R"(draw {} takes more indices than "vertices" counts)", i));
    }
    vertices += u64{counts[0]} * counts[1];
    if (draw && vertices > mostCaseVertices) {
      field.reject(fmt::format("more than the limit of {} vertices in all", mostCaseVertices),
                   ErrorCode::Limit);
    }
  }
}

void readIndirect(const JsonField& field, Case& testCase) {
  constexpr auto names = Indirect::sgprNames;
  field.allowKeys({"address", "draws", "stride", names[0], names[1], names[2], names[3]});
  constexpr u32 mostDraws = 65535;
  Indirect& indirect = testCase.indirect.emplace(Indirect{readAddress(field)});
  indirect.draws = wordOr(1, field, "draws", 0, mostDraws);
  indirect.stride = wordOr(0, field, "stride");
  for (u32 which = 0; which < names.size(); ++which) {
    if (const auto sgpr = field.find(names[which])) {
      indirect.sgprs[which] =
          sgpr->word(0, gcn::userDataCount - (which == Indirect::WorkgroupCounts ? 3 : 1));
    }
  }
  indirect.describeIn(testCase.registers);
  checkArguments(field, testCase);
}

Case readCase(const JsonField& root) {
  root.allowKeys({"format", "origin", "registers", "memory", "dispatch", "draw", "expect",
                  "textures", "gds", "neo", "indirect"});
  if (const u32 version = root["format"].word(); version != caseFormatVersion) {
    root["format"].reject(
        fmt::format("this is version {}, and gcnspv reads version {}", version, caseFormatVersion));
  }
  Case testCase;
  if (const auto origin = root.find("origin")) {
    testCase.origin = origin->text();
  }
  testCase.registers = readRegisters(root["registers"]);
  if (const auto neo = root.find("neo")) {
    testCase.registers.neo = neo->truth() ? 1 : 0;
  }
  testCase.memory = readMemory(root["memory"]);
  readCapturedData(root, testCase);
  const auto draw = root.find("draw");
  if (draw.has_value() == root.find("dispatch").has_value()) {
    root.reject(R"(a case has either "dispatch" or "draw")");
  }
  if (draw) {
    testCase.draw = readDraw(*draw);
    testCase.draw->describeIn(testCase.registers);
  } else {
    testCase.dispatch = readDispatch(root["dispatch"]);
  }
  if (const auto indirect = root.find("indirect")) {
    readIndirect(*indirect, testCase);
  }
  if (const auto expect = root.find("expect")) {
    for (const JsonField& field : expect->elements()) {
      testCase.expect.push_back(readExpectation(field, testCase.memory));
    }
  }
  return testCase;
}

} // namespace

Result<Case> parseCase(std::string_view text) {
  return guarded([&] { return readCase(JsonField::parse(text)); });
}

} // namespace gcnspv
