#include "cli/case_outputs.hpp"

#include "cli/picture.hpp"
#include "cli/write_file.hpp"
#include "emulator-hooks/cases/backend.hpp"
#include "emulator-hooks/cases/case_file.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <ranges>

namespace gcnspv::cli {
namespace {

struct AddressRange {
  u64 start;
  u64 end;

  auto operator<=>(const AddressRange&) const = default;
};

/// In order, with those that overlap made one.
std::vector<AddressRange> joined(std::vector<AddressRange> ranges) {
  std::ranges::sort(ranges);
  std::vector<AddressRange> result;
  for (const AddressRange range : ranges) {
    if (!result.empty() && range.start < result.back().end) {
      result.back().end = std::max(result.back().end, range.end);
    } else if (range.start < range.end) {
      result.push_back(range);
    }
  }
  return result;
}

std::vector<AddressRange> expectedRangesOf(const Case& testCase) {
  std::vector<AddressRange> ranges;
  ranges.reserve(testCase.expect.size());
  for (const Expectation& expectation : testCase.expect) {
    ranges.push_back({expectation.address, expectation.address + expectation.bytes.size()});
  }
  return ranges;
}

/// A whole region, as a store may leave a byte as it was. But code is no output.
AddressRange changedPartOf(const RegionMemory::Region& region, const Case& testCase,
                           const RegionMemory& memory) {
  const Bytes after = memory.bytesAt(region.address, region.bytes.size());
  if (after == region.bytes) {
    return {};
  }
  const auto holdsCodeOf = [&](gcn::Stage stage) {
    return testCase.shader(stage).entry() - region.address < after.size();
  };
  if (std::ranges::none_of(testCase.stages(), holdsCodeOf)) {
    return {region.address, region.end()};
  }
  const auto first = std::mismatch(after.begin(), after.end(), region.bytes.begin()).first;
  const auto last = std::mismatch(after.rbegin(), after.rend(), region.bytes.rbegin()).first;
  return {region.address + (first - after.begin()), region.end() - (last - after.rbegin())};
}

std::vector<AddressRange> outputsOf(const Case& testCase, const RegionMemory& after) {
  std::vector<AddressRange> ranges = expectedRangesOf(testCase);
  for (const Picture& picture : picturesOf(testCase)) {
    ranges.push_back({picture.address, picture.address + picture.bytes()});
  }
  for (const RegionMemory::Region& region : testCase.memory.regions()) {
    ranges.push_back(changedPartOf(region, testCase, after));
  }
  return joined(std::move(ranges));
}

/// The parts of `outputs` that are not in `covered`, which lies within them. Both are joined.
std::vector<AddressRange> uncoveredParts(std::span<const AddressRange> outputs,
                                         std::span<const AddressRange> covered) {
  std::vector<AddressRange> parts;
  auto next = covered.begin();
  for (auto [start, end] : outputs) {
    for (; next != covered.end() && next->start < end; ++next) {
      parts.push_back({std::exchange(start, next->end), next->start});
    }
    parts.push_back({start, end});
  }
  return joined(std::move(parts));
}

} // namespace

void saveOutputs(const std::string& stem, const Case& testCase, const RegionMemory& after) {
  for (const auto [start, end] : outputsOf(testCase, after)) {
    const Bytes bytes = after.bytesAt(start, end - start);
    writeFile(fmt::format("{}.{:#x}.bin", stem, start),
              std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
  }
}

std::size_t recordOutputs(const std::string& path, const std::string& text, const Case& testCase,
                          const RegionMemory& after) {
  const auto hexAt = [&](u64 address, u64 size) {
    return fmt::format("{:02x}", fmt::join(after.bytesAt(address, size), ""));
  };
  // The file's own document, since a Case forgets what gcnspv has no use for.
  auto document = nlohmann::ordered_json::parse(text);
  std::size_t count = 0;
  for (std::size_t index = 0; index < testCase.expect.size(); ++index) {
    if (const Expectation& old = testCase.expect[index]; findMismatch({&old, 1}, after)) {
      document["expect"][index]["hex"] = hexAt(old.address, old.bytes.size());
      ++count;
    }
  }
  for (const auto [start, end] :
       uncoveredParts(outputsOf(testCase, after), joined(expectedRangesOf(testCase)))) {
    document["expect"].push_back(
        {{"address", fmt::format("{:#x}", start)}, {"hex", hexAt(start, end - start)}});
    ++count;
  }
  if (count == 0) {
    return 0;
  }
  const std::string recorded = document.dump(2) + "\n";
  if (recorded.size() > largestFile) {
    fail(ErrorCode::Limit, "with its outputs, the case would be too large to read");
  }
  orThrow(parseCase(recorded));
  if (readFile(path) != text) {
    fail(ErrorCode::BadInput, "the file changed while the case ran, so nothing was recorded");
  }
  replaceFile(path, recorded);
  return count;
}

} // namespace gcnspv::cli
