"""Runs piglit's shader_runner on a test device, with many tests to a process."""

import itertools
import os
import re
import select
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from cache import SetupError
from packages import unpack

RUN = Path(__file__).resolve().parents[1] / "run"
MOST_TO_A_PROCESS = 100
START = re.compile(r"PIGLIT TEST: (\d+) - ")
VERDICT = re.compile(r'^PIGLIT: \{"(?:subtest": \{".*" |result"): "(\w+)"', re.MULTILINE)
CONTEXT = re.compile(r"^(?:GL(?:SL)?(?: ES| CORE| COMPAT)? *[<>=].*|SIZE .*|depthbuffer)",
                     re.MULTILINE)
COMPLAINT = re.compile(r"^(?:guest: (.*)|.*?(VUID-[\w-]+|SYNC-HAZARD[\w-]+))", re.MULTILINE)


@dataclass(frozen=True)
class Result:
    verdict: str  # pass, fail or skip
    output: str

    def cause(self) -> str:
        """The same for tests that probably fail for the same reason."""
        if complaint := COMPLAINT.search(self.output):
            text = complaint[1] or complaint[2]
            text = re.sub(r"^(word \d+ of the commands: )+", "", text)
            text = re.sub(r"at 0x\w+, (\w+)[^:]*(:\S[^:]*)*: ", r"\1: ", text)
            return re.sub(r"\b(0x\w{5,}|\d{3,})\b", "N", text)[:200]
        return "a wrong result" if VERDICT.search(self.output) else self.output.splitlines()[-1]


def result_of(output: str) -> Result:
    verdicts = VERDICT.findall(output)
    is_sound = verdicts and verdicts[-1] in ("pass", "skip") and not COMPLAINT.search(output)
    return Result(verdicts[-1] if is_sound else "fail", output)


def split_by_test(output: str) -> list[str]:
    """Each test is announced twice: at once on standard error, and later on standard output."""
    parts: dict[str, str] = {}
    number = None
    for line in output.splitlines(keepends=True):
        if start := START.match(line):
            number = start[1]
            parts.setdefault(number, "")
        elif number:
            parts[number] += line
    return list(parts.values()) or [output]


class Verdicts(dict[str, str]):
    """A file of lines `VERDICT TEST`, in which the last for a test counts."""

    def __init__(self, path: Path):
        self.path = path
        lines = path.read_text().splitlines() if path.exists() else []
        super().__init__((test, verdict) for verdict, _, test in
                         (line.partition(" ") for line in lines))

    def add(self, results: dict[str, Result]) -> None:
        self.update((test, result.verdict) for test, result in results.items())
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.write("".join(f"{self[test]} {test}\n" for test in results))


class Runner:
    def __init__(self, build: Path, jobs: int, seconds_for_a_test: int):
        self.build, self.jobs, self.seconds_for_a_test = build, jobs, seconds_for_a_test
        unpacked = unpack("bookworm", ["piglit"])
        self.folder = unpacked.libraries / "piglit"
        self.reference_file = unpacked.folder / "llvmpipe.txt"
        self.environment = os.environ | {
            # Relative, as such a list cannot quote a colon in the user's folders.
            "LD_LIBRARY_PATH": "lib:..",
            "PIGLIT_PLATFORM": "surfaceless_egl",
            "PIGLIT_SOURCE_DIR": str(self.folder),
            # Compiling takes longer than running, and the processes keep the cores busy.
            "GALLIVM_PERF": "nopt",
            "LP_NUM_THREADS": "0"}

    def tests(self) -> list[str]:
        return [str(path.relative_to(self.folder)) for path in self.folder.rglob("*.shader_test")]

    def context_of(self, test: str) -> tuple[str, list[str]]:
        """The program that runs it, and the lines for which that makes a new context."""
        lines = CONTEXT.findall((self.folder / test).read_text(errors="replace"))
        version = re.search(r"GL ES *>= *(\d)", "\n".join(lines))
        return f"bin/shader_runner{f'_gles{version[1]}' if version else ''}", lines

    def prefix(self, device: list[str]) -> list[str]:
        return [str(RUN), "--build", str(self.build), "--cpu-limit", "0", *device]

    def run(self, device: list[str], tests: list[str]) -> dict[str, Result]:
        """`device` is the options and the device for tests/devices/run."""
        # Setting the device up must not count against a test's time.
        if tests and subprocess.run([*self.prefix(device), "true"], check=False).returncode != 0:
            raise SetupError(f"the device {device[-1]} cannot be had")
        contexts = {test: self.context_of(test) for test in tests}
        size = min(MOST_TO_A_PROCESS, len(tests) // self.jobs + 1)
        batches = []
        for program, group in itertools.groupby(sorted(tests, key=contexts.get),
                                                lambda test: contexts[test][0]):
            while batch := list(itertools.islice(group, size)):
                batches.append((program, batch))
        results: dict[str, Result] = {}
        with ThreadPoolExecutor(self.jobs) as pool:
            for some in pool.map(lambda batch: self.run_batch(device, *batch), batches):
                results |= some
                if sys.stderr.isatty():
                    print(f"{device[-1]}: {len(results)} of {len(tests)}\x1b[K", end="\r",
                          file=sys.stderr)
        return results

    def run_batch(self, device: list[str], program: str, tests: list[str]) -> dict[str, Result]:
        results: dict[str, Result] = {}
        while rest := tests[len(results):]:
            outputs = split_by_test(self.output_of(device, program, rest))
            for test, result in zip(rest, map(result_of, outputs)):
                # The runner leaves state behind, so only a test that fails by itself has failed.
                if rest[1:] and result.verdict == "fail" and not COMPLAINT.search(result.output):
                    result = self.run_batch(device, program, [test])[test]
                results[test] = result
        return results

    def output_of(self, device: list[str], program: str, tests: list[str]) -> str:
        command = [*self.prefix(device), program, *tests, "-auto", "-fbo", "-report-subtests"]
        output = b""
        with subprocess.Popen(command, cwd=self.folder, env=self.environment,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT) as process:
            assert process.stdout is not None
            deadline = time.monotonic() + self.seconds_for_a_test
            while select.select([process.stdout], [], [], max(deadline - time.monotonic(), 0))[0]:
                if not (more := os.read(process.stdout.fileno(), 1 << 16)):
                    ending = f"the process ended with status {process.wait()}"
                    break
                output += more
                if b"PIGLIT TEST" in more:
                    deadline = time.monotonic() + self.seconds_for_a_test
            else:
                process.terminate()  # It passes that on.
                ending = "out of time"
        return f"{output.decode(errors='replace')}\n{ending}"
