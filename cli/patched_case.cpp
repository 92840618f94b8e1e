#include "cli/patched_case.hpp"

#include "cli/dump_name.hpp"
#include "cli/listing.hpp"
#include "cli/reflection_json.hpp"
#include "gcn/listing/patching.hpp"

#include <fmt/ranges.h>

namespace gcnspv::cli {
namespace {

/// A buffer reaches up to the first unmapped page, so new code keeps well away from the rest.
constexpr u64 clearance = u64{64} << 10;

using Span = std::pair<u64, u64>;

/// The free place that is nearest to `home`, in the same 4 GiB if there is one: compilers leave out
/// the carry when they add to the program counter. Below is better, as distances then stay
/// positive.
u64 freePlaceNear(u64 home, u64 bytes, std::vector<Span> taken) {
  std::ranges::sort(taken);
  taken.emplace_back(gcn::addressMask, gcn::addressMask);
  std::vector<u64> places;
  u64 start = 0;
  for (const auto& [first, end] : taken) {
    const u64 lowest = (start + 2 * clearance - 1) / clearance * clearance;
    if (lowest + bytes + clearance <= first) {
      places.push_back(first > home ? lowest : (first - clearance - bytes) / clearance * clearance);
    }
    start = std::max(start, end);
  }
  if (places.empty()) {
    fail(ErrorCode::Limit, "the case's memory has no room for the new code");
  }
  return std::ranges::min(places, {}, [&](u64 place) {
    const u64 distance = std::max(place, home) - std::min(place, home);
    return std::tuple(place >> 32 != home >> 32, distance >> 30, place > home, distance);
  });
}

class CasePatch {
public:
  CasePatch(Case& testCase, const std::string& path, std::optional<gcn::Stage> stage)
      : case_(testCase), path_(path), stage_(stage) {
    for (const gcn::Stage each : testCase.stages()) {
      std::ranges::move(codeOf(testCase.shader(each)), std::back_inserter(sections_));
    }
  }

  void place(std::span<gcn::AssembledProgram> programs) const {
    std::vector<Span> taken;
    for (const RegionMemory::Region& region : case_.memory.regions()) {
      taken.emplace_back(region.address, region.end());
    }
    std::vector<const CodeSection*> replaced;
    for (gcn::AssembledProgram& program : programs) {
      const CodeSection& old = sectionFor(program);
      if (std::ranges::count(replaced, &old) != 0) {
        fail(ErrorCode::BadInput, "{}:{}: this is a second program for the {} shader", path_,
             program.lines[0], roleOf(old));
      }
      replaced.push_back(&old);
      const u64 bytes = 4 * program.words.size();
      const bool stays = program.words.size() == old.words.size() && !isShared(old);
      const u64 address = stays ? old.address : freePlaceNear(old.address, bytes, taken);
      taken.emplace_back(address, address + bytes);
      program.placement = {address, old.address, old.end()};
    }
  }

  void install(gcn::AssembledProgram& program) {
    const CodeSection& old = sectionFor(program);
    program.name.role = roleOf(old);
    gcn::ProgramRegisters& registers = case_.registers.program(old.slot);
    registers.rsrc1 = gcn::withRegistersFor(registers.rsrc1, old.words, program.words);
    const u64 address = program.placement.address;
    if (address == old.address) {
      case_.memory.write(address, std::as_bytes(std::span(program.words)));
      return;
    }
    case_.memory.map(address, bytesOf(program.words));
    if (old.isFetchShader) {
      registers.userData[old.userSgpr] = static_cast<u32>(address);
      registers.userData[old.userSgpr + 1] = static_cast<u32>(address >> 32);
    } else {
      registers.pgmLo = static_cast<u32>(address >> 8);
      registers.pgmHi = 0;
    }
  }

private:
  static std::string roleOf(const CodeSection& section) {
    return section.name.value_or(gcn::ProgramName{}).role;
  }

  /// Whether another program's listing has some of its words.
  bool isShared(const CodeSection& section) const {
    return std::ranges::any_of(sections_, [&](const CodeSection& other) {
      return &other != &section && other.overlaps(section);
    });
  }

  const CodeSection& sectionFor(const gcn::AssembledProgram& program) const {
    const std::string role = program.name.role.empty()
                                 ? gcn::stageNames[indexOf(stageToReplace(case_, path_, stage_))]
                                 : program.name.role;
    const auto found = std::ranges::find(sections_, role, roleOf);
    if (found == sections_.end()) {
      fail(ErrorCode::BadInput, "{}: the case has no {} shader", path_, role);
    }
    return *found;
  }

  Case& case_;
  const std::string& path_;
  std::optional<gcn::Stage> stage_;
  std::vector<CodeSection> sections_;
};

} // namespace

std::optional<gcn::Stage> stageInName(const std::string& path) {
  for (u32 index = 0; index < gcn::stageCount; ++index) {
    const auto stage = static_cast<gcn::Stage>(index);
    const std::string suffix = fmt::format(".{}", stageExtension(stage));
    if (hasSuffix(path, suffix) || hasSuffix(nameOfInput(path), suffix)) {
      return stage;
    }
  }
  return std::nullopt;
}

gcn::Stage stageToReplace(const Case& testCase, const std::string& path,
                          std::optional<gcn::Stage> given) {
  const std::vector<gcn::Stage> stages = testCase.stages();
  const std::optional<gcn::Stage> named = stageInName(path);
  if (!named && !given && stages.size() > 1) {
    std::vector<std::string_view> names;
    std::ranges::transform(stages, std::back_inserter(names),
                           [](gcn::Stage each) { return gcn::stageNames[indexOf(each)]; });
    fail(ErrorCode::BadInput, "{}: say which shader it replaces, with --stage {}", path,
         fmt::join(names, " or "));
  }
  return named.value_or(given.value_or(stages[0]));
}

std::vector<gcn::AssembledProgram> assembleFile(const std::string& path,
                                                gcn::AssemblyOptions options) {
  options.fileName = path;
  const std::string text = readNamedFile(path);
  if (text.find('\0') != std::string::npos &&
      (hasContainerSuffix(path) || hasSuffix(path, ".bin"))) {
    fail(ErrorCode::BadInput, "{}: it is a shader file; `gcnspv disasm` makes a listing of it",
         path);
  }
  return orThrow(gcn::assembleListing(text, options));
}

std::vector<gcn::AssembledProgram> patchCase(Case& testCase, const std::string& listing,
                                             std::optional<gcn::Stage> stage) {
  CasePatch patch(testCase, listing, stage);
  std::vector<gcn::AssembledProgram> programs = assembleFile(
      listing, {.isNeo = testCase.registers.neo != 0,
                .place = [&](std::span<gcn::AssembledProgram> all) { patch.place(all); }});
  for (gcn::AssembledProgram& program : programs) {
    patch.install(program);
  }
  return programs;
}

} // namespace gcnspv::cli
