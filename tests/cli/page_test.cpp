#include "tests/cli/shader_files.hpp"

#include <sstream>

// What the page holds. check_page.py uses it in a browser.

namespace gcnspv::test {
namespace {

class Page : public Converting {
protected:
  /// The tags, the text outside scripts, and the data of each script that has an id.
  json parsedPage() const {
    translate({"--report", folder.path("r.html")});
    const Finished parsed = runProgram({GCNSPV_PYTHON, "-c", R"(
import base64, html.parser, json, sys, zlib
page = {"tags": [], "text": ""}
class Page(html.parser.HTMLParser):
    script = None
    def handle_starttag(self, tag, attributes):
        page["tags"].append(tag)
        self.script = dict(attributes).get("id", "") if tag == "script" else None
    def handle_endtag(self, tag): self.script = None
    def handle_data(self, text):
        if self.script is None: page["text"] += text
        elif self.script == "inputs": page["inputs"] = json.loads(text)
        elif self.script: page[self.script] = json.loads(zlib.decompress(base64.b64decode(text + "==")))
Page().feed(open(sys.argv[1], encoding="utf-8").read())
print(json.dumps(page)))",
                                        folder.path("r.html")});
    EXPECT_EQ(parsed.err, "");
    return json::parse(parsed.out);
  }

  static std::string linesAt(const json& pane, u64 address) {
    std::istringstream lines(pane.at("text").get<std::string>());
    std::string found;
    for (const json& each : pane.at("addresses")) {
      std::string line;
      std::getline(lines, line);
      found += each == address ? line + "\n" : "";
    }
    return found;
  }
};

TEST_F(Page, NamesStayText) {
  // A folder's name and a file's together spell a closing tag.
  folder.write("in/<!--<script></script><i>&\"é\xff.bin", storing(1));
  folder.write("in/<b>.sb", "no shader");
  folder.write("in/<u>.txt", "no shader");
  const json page = parsedPage();
  EXPECT_EQ(page["inputs"][0]["name"], "<!--<script></script><i>&\"é\ufffd");
  EXPECT_EQ(page["inputs"][1]["name"], "<b>");
  EXPECT_TRUE(holds(page["text"], "<b>"));
  EXPECT_TRUE(holds(page["text"], "<u>.txt"));
  for (const char* tag : {"b", "i", "u"}) {
    EXPECT_EQ(std::ranges::count(page["tags"], json(tag)), 0) << tag;
  }
}

TEST_F(Page, EachLineKnowsItsGuestInstruction) {
  folder.write("in/a.bin", machineCode(R"(v_cvt_f32_u32 v1, v0
                                          v_mul_f32 v2, 4.0, v1
                                          buffer_store_dword v2, v0, s[0:3], 0 offen
                                          s_endpgm)"));
  const json page = parsedPage();
  EXPECT_EQ(page["inputs"][0]["stages"][0], (json{{"stage", "compute"},
                                                  {"instructions", 4},
                                                  {"waveModel", "lane"},
                                                  {"bytes", 4 * moduleOf("a.comp.spv").size()},
                                                  {"buffers", 1},
                                                  {"images", 0},
                                                  {"samplers", 0}}));
  const json& panes = page["l0"][0]["panes"];
  EXPECT_EQ(linesAt(panes["GCN"], 0x10004), "0x10004  v_mul_f32_e32 v2, 4.0, v1\n");
  EXPECT_EQ(linesAt(panes["GLSL"], 0x10004), "    precise float v2_0004 = 4.0 * v1_0000;\n");
  EXPECT_TRUE(holds(linesAt(panes["SPIR-V"], 0x10004), "OpFMul"));
  EXPECT_FALSE(holds(linesAt(panes["SPIR-V"], 0x10004), "OpConvertUToF"));
  EXPECT_TRUE(holds(linesAt(panes["GLSL"], 0x10008), "buffer_s0.data["));
  EXPECT_TRUE(holds(page["l0"][0]["graph"], "<rect"));
}

TEST_F(Page, AShaderThatFailsHasItsCode) {
  folder.write("in/cs_0x1.bin", machineCode("s_branch 100\n s_endpgm"));
  const json page = parsedPage();
  EXPECT_EQ(page["inputs"][0]["state"], "failed");
  EXPECT_TRUE(holds(linesAt(page["l0"][0]["panes"]["GCN"], 0x10000), "s_branch"));
}

TEST_F(Page, OneOfTheFirstVersionIsReplaced) {
  folder.write("in/a.bin", storing(1));
  folder.write("r.html", R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>gcnspv report</title>
</html>
)");
  EXPECT_EQ(parsedPage()["inputs"].size(), 1U);
}

} // namespace
} // namespace gcnspv::test
