"""Opens the HTML report in Chromium, from a file, and uses it: the table, the panes and the links.

With --rows it times a report of that many distinct shaders instead.
"""

import argparse
import base64
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SKIPPED = 77
# What a name could do if it were taken for markup or for script.
HOSTILE = "<img src=x onerror=document.title=1><!--<script>&amp;\"'\\\u2028é"


class Browser:
    """One tab, driven through the DevTools protocol on a pair of pipes."""

    def __init__(self, program, profile):
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                 "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe",
                 "--window-size=1600,1100", f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        self.process = subprocess.Popen(["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null', "sh", program, *flags],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.unread = b""
        self.events = []
        self.session = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0")
        self.process.stdin.flush()
        while True:
            while b"\0" not in self.unread:
                self.unread += self.process.stdout.read1() or sys.exit("Chromium has quit")
            text, self.unread = self.unread.split(b"\0", 1)
            message = json.loads(text)
            if "id" in message:
                return message["result"]
            self.events.append(message)

    def run(self, script):
        """The script's value, once a frame has been drawn with what it changed."""
        result = self.call("Runtime.evaluate", returnByValue=True, awaitPromise=True, expression=f"""
            (async (all, value) => {{
              value = eval({json.dumps(script)});
              await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
              return value;
            }})((selector) => [...document.querySelectorAll(selector)])""")
        assert "exceptionDetails" not in result, (script, result)
        return result["result"].get("value")

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not self.run(condition):
            assert time.monotonic() < deadline, condition

    def texts(self, selector):
        return self.run(f"all({json.dumps(selector)}).map((element) => element.textContent)")

    def click(self, selector, text=""):
        self.run(f"""all({json.dumps(selector)}).find((element) => element.textContent.includes({json.dumps(text)}))
                     .dispatchEvent(new MouseEvent('click', {{bubbles: true}}))""")

    def type(self, text):
        self.run("all('#filter')[0].select()")
        self.call("Input.insertText", text=text)

    def column(self, number):
        return self.texts(f"#rows > * > :nth-child({number})")

    def show(self, name):
        self.click("#rows > *", name)
        self.wait_for(f"all('#notes h2')[0]?.textContent === {json.dumps(name)}")

    def close(self):
        self.process.stdin.close()
        self.process.wait()


def compute_shader(products, factor=3.0):
    """v_cvt_f32_u32 v1, v0; v_mul_f32 v1, FACTOR, v1 so many times; a store of v1; s_endpgm."""
    return (struct.pack("<I", 0x7E020D00) + struct.pack("<If", 0x100202FF, factor) * products +
            struct.pack("<3I", 0xE0701000, 0x80000100, 0xBF810000))


def write_report(gcnspv, folder, shaders):
    (folder / "in").mkdir()
    for name, contents in shaders.items():
        (folder / "in" / name).write_bytes(contents)
    subprocess.run([gcnspv, "translate", "in", "-o", "out", "--no-validate", "--report", "report.html"],
                   cwd=folder, capture_output=True, check=False)
    return folder / "report.html"


def check_table(browser):
    assert browser.column(1)[:2] == ["<b>cut", HOSTILE], browser.column(1)
    assert browser.run("all('img, b, i').length === 0 && document.title") == "gcnspv report"
    assert len(browser.column(1)) < 50 and browser.texts("#count") == ["64 of 64 rows"]

    browser.click("#head button", "Instructions")
    assert browser.column(3)[:12] == ["4", "4", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13"], browser.column(3)
    browser.click("#head button", "Instructions")
    assert browser.column(1)[:2] == ["long", "s60"]
    browser.run("all('#table')[0].scrollTop = 1e6")
    browser.wait_for("all('#rows > *').at(-1).textContent.startsWith('<b>cut')")

    browser.type("FAILED")
    assert browser.column(1) == ["<b>cut"]
    browser.type("compute s5")
    assert len(browser.column(1)) == 11 and set(browser.column(5)) == {"1 buffer"} and set(browser.column(6)) == {"lane"}


def check_links(browser):
    browser.type("long")
    browser.show("long")
    assert browser.texts("#panes h3") == ["GCN", "GLSL", "SPIR-V", "Graph"]
    in_view = """all('.pane').slice(0, 3).every((pane) => {
                   const [line, box] = [pane.querySelector('.marked'), pane].map((each) => each.getBoundingClientRect());
                   return line.top >= box.top && line.bottom <= box.bottom; })"""
    browser.run("all('.GCN [data-address]').find((line) => line.textContent.includes('10964')).scrollIntoView({block: 'center'})")
    browser.click(".GCN [data-address]", "10964")
    assert browser.texts(".GLSL .marked") == ["    precise float v1_0964 = 3.0 * v1_095c;"], browser.texts(".GLSL .marked")
    assert any("OpFMul" in line for line in browser.texts(".SPIR-V .marked"))
    assert browser.run(in_view)

    browser.click(".GLSL [data-address]", "] = floatBitsToUint")
    [line] = browser.texts(".GCN .marked")
    assert "buffer_store_dword" in line
    assert any("OpStore" in line for line in browser.texts(".SPIR-V .marked"))
    browser.click(".Graph [data-address]", "0x10000")
    assert "v_cvt_f32_u32" in browser.texts(".GCN .marked")[0]

    browser.click("details a", "<b>cut")
    browser.wait_for("all('#notes .error')[0].textContent.includes('not a shader file')")
    browser.type("twin")
    browser.show("twin")
    assert f"The same as {HOSTILE}." in browser.texts("#notes p")
    assert "void main()" in browser.texts(".GLSL .pane div div")


def check(browser, gcnspv, folder):
    shaders = {f"s{n}.bin": compute_shader(n) for n in range(1, 61)}
    shaders.update({HOSTILE + ".bin": compute_shader(1, 5), "twin.bin": compute_shader(1, 5),
                    "long.bin": compute_shader(500), "<b>cut.sb": b"no shader", "<i>.txt": b"no shader"})
    page = write_report(gcnspv, folder, shaders)
    browser.call("Page.navigate", url=page.as_uri())
    browser.wait_for("all('.GLSL').length")
    check_table(browser)
    check_links(browser)
    errors = [event for event in browser.events if event["method"] in ("Runtime.exceptionThrown", "Log.entryAdded")]
    assert not errors, errors
    requested = {event["params"]["request"]["url"] for event in browser.events
                 if event["method"] == "Network.requestWillBeSent"}
    assert requested == {page.as_uri()}, requested


def measure(browser, page):
    def timed(what, action):
        start = time.monotonic()
        action()
        print(f"{what}: {time.monotonic() - start:.2f} s")

    def open_page():
        browser.call("Page.navigate", url=page.as_uri())
        browser.wait_for("all('#rows > *').length")

    print(f"{page.stat().st_size / 1e6:.0f} MB")
    timed("the table shows", open_page)
    timed("the rest loads", lambda: browser.wait_for("document.readyState === 'complete' && all('.GLSL').length"))
    for title in ("Name", "Stage", "SPIR-V bytes", "Resources", "Wave model", "Instructions", "Instructions"):
        timed(f"sorting by {title}", lambda: browser.click("#head button", title))
    timed("showing the largest", lambda: browser.show(browser.column(1)[0]))
    timed("following a link", lambda: browser.click(".GLSL [data-address]", " * "))
    timed("filtering", lambda: browser.type("99"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gcnspv", type=os.path.abspath)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--page", type=Path, help="time this report")
    parser.add_argument("--screenshot", type=Path, help="write a PNG of the page at the end")
    arguments = parser.parse_args()
    program = shutil.which("chromium")
    if not program:
        print("chromium is not on the PATH")
        return SKIPPED
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if arguments.rows:
            shaders = {f"s{n}.bin": compute_shader(1 + n % 100, n + 2) for n in range(arguments.rows)}
            arguments.page = write_report(arguments.gcnspv, folder, shaders)
        browser = Browser(program, folder / "profile")
        try:
            if arguments.page:
                measure(browser, arguments.page.resolve())
            else:
                check(browser, arguments.gcnspv, folder)
            if arguments.screenshot:
                arguments.screenshot.write_bytes(base64.b64decode(browser.call("Page.captureScreenshot")["data"]))
        finally:
            browser.close()
    return 0


if __name__ == "__main__":
    sys.exit(main())
