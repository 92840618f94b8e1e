"""Ways to run the programs that report.py measures, and a table for what they show."""

import json
import os
import re
import subprocess
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Optional


@dataclass
class Table:
    headings: list
    rows: list = field(default_factory=list)
    past_bounds: list = field(default_factory=list)

    def add(self, *cells):
        self.rows.append([f"{cell:,}" if isinstance(cell, int) else
                          f"{cell:.2f}" if isinstance(cell, float) else cell for cell in cells])

    def hold(self, what, figure, bound):
        if not 0 <= figure <= bound:
            self.past_bounds.append(f"{what} is {figure:,}; the bound is {bound:,}")

    def put_beside(self, other):
        """Adds in brackets each cell that differs in the other table's row of the same name."""
        theirs = {row[0]: row for row in other.rows}
        self.rows = [[cell if cell == old else f"{cell} ({old})"
                      for cell, old in zip(row, theirs.get(row[0], row))] for row in self.rows]

    def markdown(self):
        lines = [self.headings, ["---"] * len(self.headings), *self.rows]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


class Shader(NamedTuple):
    """A line of `gcnspv bench`."""

    name: str
    instructions: int
    microseconds: float
    spirv_bytes: int


def output_of(*command, **environment):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          env=os.environ | environment, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


@dataclass
class Bench:
    build: Path
    shared: Path
    scratch: Path
    aco_stats: Optional[Path]
    tools: Path  # The build whose programs prepare cases and read statistics.

    @property
    def cases(self):
        return self.shared / "cases"

    @property
    def gcnspv(self):
        return self.build / "gcnspv"

    @cached_property
    def has_profiles(self):
        """Release 0.1.0 has none, and translates for a Radeon."""
        return "--profile" in output_of(self.gcnspv, "translate", "--help")

    def shaders(self, *paths, repeat=1):
        lines = output_of(self.gcnspv, "bench", *paths, "--repeat", repeat).splitlines()
        return [Shader(name, int(instructions), float(microseconds), int(size))
                for name, instructions, microseconds, size in (line.split("\t") for line in lines)]

    def inclusive_counts(self, paths, repeat, *flags):
        """Host instructions by function, with what it calls; "" stands for all."""
        profile = self.scratch / "callgrind"
        output_of("valgrind", "--tool=callgrind", f"--callgrind-out-file={profile}", *flags,
                  self.gcnspv, "bench", *paths, "--repeat", repeat)
        listing = output_of("callgrind_annotate", "--inclusive=yes", "--threshold=100", "--auto=no",
                            profile)
        counts = {"": int(re.search(r"^summary: (\d+)", profile.read_text(), re.M)[1])}
        for count, name in re.findall(r"^ *([\d,]+) \(.*?%\) +\S*?:gcnspv::([\w:]+)\(", listing, re.M):
            counts.setdefault(name, int(count.replace(",", "")))
        return counts

    def benchmarks(self, program, *arguments):
        return json.loads(output_of(self.build / "tests" / program, "--benchmark_format=json",
                                    *arguments, MESA_SHADER_CACHE_DISABLE="true"))["benchmarks"]

    def translate(self, source, name, *flags):
        output_of(self.gcnspv, "translate", source, "-o", self.scratch / name, *flags)
        return self.scratch / name

    def seconds_to_translate(self, source, name, *flags):
        start = time.perf_counter()
        self.translate(source, name, *flags)
        return time.perf_counter() - start

    def peak_megabytes(self, *arguments):
        child = subprocess.Popen([self.gcnspv, *arguments], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            raise SystemExit(f"gcnspv {arguments[0]} failed")
        return usage.ru_maxrss * 1024 // 10**6

    def aco_instructions(self, modules):
        radv = f"/usr/share/vulkan/icd.d/radeon_icd.{os.uname().machine}.json"
        lines = output_of(self.aco_stats, "--robust", *modules, VK_ICD_FILENAMES=radv).splitlines()
        return sum(json.loads(line)["Instructions"] for line in lines)

    def on_device(self, device, *command):
        run = Path(__file__).resolve().parents[1] / "devices" / "run"
        return output_of(run, "--build", self.tools, device, *command,
                         MESA_SHADER_CACHE_DISABLE="true")

    def nvk_counts(self, modules):
        """The instructions and the spills of all."""
        text = self.on_device("nvk", self.tools / "tests" / "module_stats", *modules)
        instructions = re.findall(r"Instruction count (\d+)", text)
        if len(instructions) != len(modules):
            raise SystemExit(f"NVK did not count the instructions of each module:\n{text[-2000:]}")
        return sum(map(int, instructions)), sum(map(int, re.findall(r"Spills to \w+ (\d+)", text)))

    def assemble(self, source):
        listing, code = self.scratch / "listing.s", self.scratch / "code"
        listing.write_text(source, encoding="utf-8")
        output_of("llvm-mc-19", "-triple=amdgcn", "-mcpu=bonaire", "-filetype=obj", listing, "-o", code)
        output_of("llvm-objcopy-19", "-O", "binary", "--only-section=.text", code)
        return code.read_bytes()
