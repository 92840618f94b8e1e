#include "cli/convert/glsl.hpp"

#include "cli/convert/glsl_module.hpp"
#include "cli/cross_compiler.hpp"
#include "cli/module_checks.hpp"
#include "spv/writer.hpp"

#include <charconv>
#include <sstream>

namespace gcnspv::cli {
namespace {

std::string runSpirvCross(std::span<const u32> spirv, std::span<const std::string> extensions) {
  const CrossCompiler cross(spirv, SPVC_BACKEND_GLSL);
  spvc_compiler_options options = nullptr;
  const char* text = nullptr;
  cross.check(spvc_compiler_create_compiler_options(cross.compiler, &options));
  cross.check(spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_GLSL_VERSION, 460));
  cross.check(
      spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, 1));
  cross.check(
      spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_EMIT_LINE_DIRECTIVES, 1));
  cross.check(spvc_compiler_install_compiler_options(cross.compiler, options));
  for (const std::string& extension : extensions) {
    cross.check(spvc_compiler_require_extension(cross.compiler, extension.c_str()));
  }
  cross.check(spvc_compiler_compile(cross.compiler, &text));
  return text;
}

/// Adds OpLines whose lines are origins, which SPIRV-Cross turns into #line.
void markOrigins(ir::Module& module) {
  using namespace ir;
  const Id file = module.declare(Section::Debug, Op::String, Id::None, {module.text("")});
  for (Function& function : module.functions) {
    for (const BlockId id : function.layout) {
      Block& block = function[id];
      std::optional<u32> current;
      const auto mark = [&](Id instruction) {
        if (const u32 origin = module[instruction].origin;
            std::exchange(current, origin) != origin) {
          block.body.push_back(
              module.create(Op::Line, Id::None, {file, Literal(origin), Literal(0)}, id, 0));
        }
      };
      for (const Id instruction : std::exchange(block.body, {})) {
        mark(instruction);
        block.body.push_back(instruction);
      }
      // A line in an empty block would leave an empty `else`.
      if (module[block.terminator].op != Op::Branch) {
        mark(block.terminator);
      }
    }
  }
}

/// The fewest digits that give the same single. glslang reads a double, and rounds that.
std::string shortLiteral(std::string_view literal) {
  const auto parse = [](std::string_view digits) {
    double number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return static_cast<float>(number);
  };
  std::string shortest = fmt::format("{}", parse(literal));
  if (shortest.find_first_of(".e") == std::string::npos) {
    shortest += ".0";
  }
  return parse(shortest) == parse(literal) ? shortest : std::string(literal);
}

/// SPIRV-Cross writes 0.1 as 0.100000001490116119384765625.
std::string withShortLiterals(std::string_view line) {
  const auto isInNumber = [&](std::size_t i) {
    const bool isSign = line[i] == '-' || line[i] == '+';
    return std::isalnum(static_cast<unsigned char>(line[i])) != 0 || line[i] == '_' ||
           line[i] == '.' || (isSign && i != 0 && line[i - 1] == 'e');
  };
  std::string text;
  for (std::size_t start = 0, end = 0; start < line.size(); start = end) {
    while (end < line.size() && isInNumber(end)) {
      ++end;
    }
    end = std::max(end, start + 1);
    const std::string_view word = line.substr(start, end - start);
    const bool isSingle = word.size() > 8 && !word.ends_with(".0") &&
                          word.find('.') != std::string_view::npos &&
                          word.find_first_not_of("0123456789.e+-") == std::string_view::npos;
    text += isSingle ? shortLiteral(word) : word;
  }
  return text;
}

/// In GLSL the memory's type gives an atomic its sign, and ours is unsigned. So a signed minimum or
/// maximum becomes a loop of exchanges. Any other line stays as it is.
std::vector<std::string> withSignedAtomic(const std::string& line, const GlslModule& glsl) {
  const std::size_t equals = std::min(line.find(" = atomicM"), line.find(" = imageAtomicM"));
  if (equals == std::string::npos) {
    return {line};
  }
  const std::size_t nameStart = line.rfind(' ', equals - 1) + 1;
  const auto found = glsl.signedAtomics.find(line.substr(nameStart, equals - nameStart));
  if (found == glsl.signedAtomics.end()) {
    return {line};
  }
  const std::size_t open = line.find('(', equals);
  const std::size_t close = line.rfind(')');
  std::size_t lastComma = close - 1;
  for (int depth = 0; depth != 0 || line[lastComma] != ','; --lastComma) {
    depth += int{line[lastComma] == ')'} - int{line[lastComma] == '('};
  }
  const std::string stem = line.substr(equals + 3, open - equals - 6);
  const std::string place = line.substr(open + 1, lastComma - open - 1);
  const std::string_view integer = found->second == ir::type::U64 ? "int64_t" : "int";
  return {fmt::format("{} = {}Or({}, u{}(0));", line.substr(0, equals), stem, place, integer),
          fmt::format("{0}for (u{1} seen; (seen = {2}CompSwap({3}, {4}, u{1}({5}({1}({4}), "
                      "{1}({6}))))) != {4};) {4} = seen;",
                      line.substr(0, line.find_first_not_of(' ')), integer, stem, place,
                      found->first, line[open - 1] == 'n' ? "min" : "max",
                      line.substr(lastComma + 2, close - lastComma - 2))};
}

/// For what no module can make SPIRV-Cross write.
std::string mendedLine(std::string line, const GlslModule& glsl) {
  if (line.ends_with(" barrier();")) {
    return line.substr(0, line.rfind(' ') + 1) + glsl.barrier;
  }
  if (!line.starts_with("layout(")) {
    return line;
  }
  const std::size_t lastWord = line.rfind(' ') + 1;
  const std::string name = line.substr(lastWord, line.find_first_of("[;", lastWord) - lastWord);
  const bool isPointer = line.starts_with("layout(buffer_reference,");
  // GLSL says of a whole block what SPIR-V says of an access.
  if (isPointer ? glsl.hasVolatilePointers : glsl.volatileBlocks.contains(name)) {
    line.insert(line.find(')') + 1, " volatile");
  } else if (glsl.wideImages.contains(name)) {
    line.insert(line.find(" image") + 1, "u64");
    line.insert(line.find(')'), ", r64ui");
  }
  return line;
}

void addPreamble(AddressedText& text, const GlslModule& glsl, const InterfaceNames& names) {
  std::vector<std::string> sources;
  for (const auto& [place, resource] : names.resources) {
    if (!resource.descriptor.empty()) {
      sources.push_back(
          fmt::format("// set {}, binding {}: {}", place.first, place.second, resource.descriptor));
    }
  }
  for (std::size_t i = 0; i < names.parameterValues.size(); ++i) {
    sources.push_back(fmt::format("// parameter {}: {}", i, names.parameterValues[i]));
  }
  for (const auto& lines : {sources, glsl.declarations}) {
    if (!lines.empty()) {
      text.addLine("");
    }
    for (const std::string& line : lines) {
      text.addLine(line);
    }
  }
}

AddressedText finishGlsl(const std::string& source, const GlslModule& glsl,
                         const InterfaceNames& names) {
  constexpr std::string_view directive = "#line ";
  AddressedText text;
  std::optional<u64> address;
  bool hasPreamble = false;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(directive)) {
      address =
          glsl.module.guestAddress(static_cast<u32>(std::stoul(line.substr(directive.size()))));
    } else if (!line.starts_with("#extension GL_GOOGLE_cpp_style_line_directive")) {
      if (!line.starts_with('#') && !std::exchange(hasPreamble, true)) {
        addPreamble(text, glsl, names);
        if (!line.empty()) {
          text.addLine("");
        }
      }
      const bool isStatement =
          line.starts_with(' ') && line.find_first_of("(=") != std::string::npos;
      const bool isEnd = line.ends_with("discard;") || line.ends_with("return;");
      for (const std::string& each : withSignedAtomic(mendedLine(line, glsl), glsl)) {
        text.addLine(withShortLiterals(each), isStatement || isEnd ? address : std::nullopt);
      }
    }
  }
  return text;
}

} // namespace

AddressedText toGlsl(std::span<const u32> spirv, const InterfaceNames& names,
                     const gcn::GuestMemory& memory) {
  // SPIRV-Cross recurses from each block to the next, with up to 5 KiB of stack.
  constexpr u32 mostBlocks = 1500;
  requireAtMostBlocks(spirv, mostBlocks, "GLSL");
  GlslModule glsl(spirv);
  legalizeForGlsl(glsl);
  nameInterface(glsl, names);
  nameValues(glsl, names, memory);
  markOrigins(glsl.module);
  return finishGlsl(runSpirvCross(spv::write(glsl.module), glsl.extensions), glsl, names);
}

} // namespace gcnspv::cli
