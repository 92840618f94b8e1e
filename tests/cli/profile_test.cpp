#include "tests/cli/shader_files.hpp"

#include <set>

namespace gcnspv::test {
namespace {

class Profiles : public Converting {
protected:
  Profiles() {
    folder.write("in/wave.bin", machineCode(R"(v_cvt_f32_u32 v1, v0
        v_mul_f32 v1, v1, v1
        v_readlane_b32 s4, v1, 37
        buffer_store_dword v1, v0, s[0:3], s4 offen
        s_endpgm)"));
  }

  static json profileOf(Strings arguments = {}) {
    arguments.insert(arguments.begin(), "profile");
    return json::parse(runCommand(arguments).out);
  }

  Strings saved(const std::string& text) const {
    return {"--profile", folder.write("p.json", text)};
  }
  std::string fingerprint() const {
    return json::parse(folder.read("out/wave.json"))["fingerprint"];
  }
};

TEST_F(Profiles, EachKeyIsReadBackAndIsInTheFingerprint) {
  folder.write("in/wave.bin", machineCode("s_endpgm"));
  translate();
  const json defaults = profileOf({saved("{}")[1]});
  std::set<std::string> fingerprints = {fingerprint()};
  for (const auto& [key, value] : defaults.items()) {
    json changed = defaults;
    changed[key] = value.is_boolean()  ? json(value == false)
                   : value.is_string() ? json("kept")
                                       : json(16);
    const Strings flags = saved(json{{key, changed[key]}}.dump());
    EXPECT_EQ(profileOf({flags[1]}), changed);
    ASSERT_EQ(translate(flags).out, "1 translated, 0 failed\n") << key;
    EXPECT_TRUE(fingerprints.insert(fingerprint()).second) << key;
  }
}

TEST_F(Profiles, AFileKeepsTheGuardsThatItDoesNotMention) {
  json expected = profileOf({"radeon"});
  for (const char* key : {"ordersExtremes", "saturatesIntegers", "boundsFractions",
                          "preciseReciprocals", "exactRootsAndLogs", "reducesAngles",
                          "computesWithZeros", "uniformBuffers", "robustVertexInput"}) {
    EXPECT_EQ(expected[key], true) << key;
    expected[key] = false;
  }
  EXPECT_EQ(profileOf({saved("{}")[1]}), expected);
}

TEST_F(Profiles, ABuiltInNameIsTheSameAsItsFile) {
  for (const char* name : {"radeon", "nvidia", "intel", "apple", "sea-islands"}) {
    ASSERT_EQ(translate({"--profile", name}).out, "1 translated, 0 failed\n") << name;
    EXPECT_TRUE(isValid("wave.comp.spv"));
    // As a Windows editor saves it.
    EXPECT_TRUE(holds(translate(saved("\xef\xbb\xbf" + profileOf({name}).dump() + "\r\n")).out,
                      "1 up to date"));
  }
  translate();
  EXPECT_TRUE(holds(translate({"--profile", "radeon"}).out, "1 up to date"));
}

TEST_F(Profiles, EveryCommandTranslatesForIt) {
  translate({"--profile", "nvidia"});
  EXPECT_EQ(stageOf("wave")["subgroupSize"], 32);
  EXPECT_FALSE(holds(stageOf("wave")["floatControls"].dump(), "Denorm"));
  const std::size_t bytes = folder.read("out/wave.comp.spv").size();
  const std::string path = folder.path("in/wave.bin");
  EXPECT_TRUE(holds(runCommand({"info", path, "--profile", "nvidia"}).out,
                    fmt::format(" {} bytes of SPIR-V", bytes)));
  EXPECT_TRUE(runCommand({"bench", path, "--profile", "nvidia"})
                  .out.ends_with(fmt::format("\t{}\n", bytes)));

  translate({"--subgroup-size", "8", "--profile", "nvidia", "--buffer-alignment", "64"});
  EXPECT_EQ(stageOf("wave")["subgroupSize"], 8);
  EXPECT_EQ(stageOf("wave")["bufferAlignment"], 64);
  EXPECT_FALSE(holds(stageOf("wave")["floatControls"].dump(), "Denorm"));

  const std::string doubles = folder.write("doubles.bin", machineCode(R"(v_sqrt_f64 v[0:1], v[0:1]
      buffer_store_dwordx2 v[0:1], off, s[0:3], 0
      s_endpgm)"));
  EXPECT_EQ(runCommand({"cfg", doubles}).status, 0);
  EXPECT_TRUE(holds(runCommand({"cfg", doubles, "--profile", "apple"}).err, "shaderFloat64"));
}

TEST_F(Profiles, AMistakeIsNamed) {
  for (const auto& [text, message] :
       {std::pair{R"({"subgroupsize": 32})",
                  R"(unknown key "subgroupsize"; did you mean "subgroupSize"?)"},
        {R"({"colour": 1})", "unknown key \"colour\""},
        {R"({"subgroupSize": 24})", "subgroupSize: expected a power of two"},
        {R"({"bufferAlignment": 0})", "bufferAlignment: expected 4 to 256"},
        {R"({"int64": "yes"})", "int64: expected true or false"},
        {R"({"singlesUnasked": "flush"})", "did you mean \"flushed\"?"},
        {"[]", "expected an object"},
        {"", "p.json: not valid JSON"}}) {
    const Finished finished = translate(saved(text));
    EXPECT_EQ(finished.status, 2);
    EXPECT_TRUE(holds(finished.err, message));
  }
  EXPECT_TRUE(holds(translate({"--profile", "geforce"}).err, "none of radeon, nvidia"));
  EXPECT_TRUE(folder.list("out").empty());
  EXPECT_TRUE(holds(runCommand({"profile", "--device", "99"}).err, "there is no Vulkan device 99"));
}

TEST_F(Profiles, ResultsNameTheDeviceTheDriverTheVersionAndTheProfile) {
  const Finished run =
      runCommand({"conform", "--filter", "s_add_u32", "--junit", folder.path("r.xml"), "--report",
                  folder.path("r.json"), "--report", folder.path("r.html")});
  ASSERT_EQ(run.status, 0) << run.err;
  const json results = json::parse(folder.read("r.json"));
  EXPECT_EQ(results["profile"], profileOf());
  EXPECT_EQ(results["version"].get<std::string>() + "\n", runCommand({"--version"}).out);
  EXPECT_TRUE(holds(run.out, "On " + results["device"].get<std::string>() + ":"));
  EXPECT_TRUE(holds(results["driver"], "Vulkan 1."));
  EXPECT_TRUE(holds(run.out, fmt::format("\n{} passed", results["tests"].size())));
  EXPECT_EQ(results["tests"][0]["verdict"], "passed");

  const Finished parsed = runProgram({GCNSPV_PYTHON, "-c", R"(
import html, json, sys, xml.etree.ElementTree as tree
results = json.load(open(sys.argv[1] + "r.json"))
page = html.unescape(open(sys.argv[1] + "r.html").read())
for each in tree.parse(sys.argv[1] + "r.xml").iter("property"):
    name, value = each.get("name"), each.get("value")
    if name == "profile":
        print(name, json.loads(value) == results[name], json.dumps(results[name], indent=2) in page)
    else:
        print(name, value == results[name], value in page))",
                                      folder.path()});
  EXPECT_EQ(parsed.out,
            "version True True\ndevice True True\ndriver True True\nprofile True True\n")
      << parsed.err;
}

TEST_F(Profiles, ResultsKeepNamesAndCausesAsText) {
  folder.write("cases/<b>\xff.case.json", "{\"<i>\": 1}");
  const Finished run =
      runCommand({"run", folder.path("cases"), "--backend", "interpreter", "--report",
                  folder.path("r.json"), "--report", folder.path("r.html")});
  EXPECT_EQ(run.status, 1);
  const json results = json::parse(folder.read("r.json"));
  EXPECT_EQ(results["failed"], 1);
  EXPECT_EQ(results["profile"], nullptr);
  EXPECT_EQ(results["tests"][0]["name"], "<b>\ufffd");
  EXPECT_TRUE(
      holds(folder.read("r.html"), "1 failed</summary>\n<table>\n<tr><td>&#60;b&#62;\ufffd<td>"));
  EXPECT_FALSE(holds(folder.read("r.html"), "<b>"));
  EXPECT_FALSE(holds(folder.read("r.html"), "<i>"));
}

} // namespace
} // namespace gcnspv::test
