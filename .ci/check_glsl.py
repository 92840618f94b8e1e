"""Checks the GLSL of outside cases and shader files: all compiles, and cases pass with theirs.

glslc is glslang behind a front end that takes many files. The cases that run are a seeded sample,
unless --all is given. The driver is the one that VK_ICD_FILENAMES names.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

STAGES = ("comp", "vert", "tesc", "tese", "geom", "frag")


def compile_all(out: Path, scratch: str) -> None:
    for stage in STAGES:
        if files := sorted(out.rglob(f"*.{stage}.glsl")):
            if subprocess.call(["glslc", "-c", "--target-env=vulkan1.1", f"-fshader-stage={stage}", *files], cwd=scratch):
                sys.exit(f"some {stage} files do not compile")
            print(f"{len(files)} {stage} files compile")


def failure_with_glsl(gcnspv: str, case: str, stem: Path) -> str:
    stages = json.loads(Path(f"{stem}.json").read_text())["stages"]
    flags = [f"--replace={stem}.{stage['stage']}.glsl" for stage in stages]
    run = subprocess.run([gcnspv, "run", case, *flags], capture_output=True, text=True, check=False)
    return "" if run.returncode == 0 and run.stdout.startswith("PASS ") else f"{case}: {run.stdout}{run.stderr}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gcnspv")
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--sample", type=int, default=8)
    parser.add_argument("--all", action="store_true")
    arguments = parser.parse_args()
    gcnspv: str = arguments.gcnspv
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        out, report, profile = (Path(scratch, name) for name in ("out", "report.json", "device.json"))
        translate = [gcnspv, "translate", "--emit", "glsl", "--no-validate"]
        subprocess.run([*translate, *arguments.paths, "-o", out, "--report", report], check=True)
        compile_all(out, scratch)

        cases = [each["path"] for each in json.loads(report.read_text())["inputs"]
                 if each["path"].endswith(".case.json")]
        if not arguments.all:
            cases = random.Random(1).sample(cases, min(arguments.sample, len(cases)))
        profile.write_bytes(subprocess.check_output([gcnspv, "profile"]))
        own = Path(scratch, "own")
        subprocess.run([*translate, *cases, "-o", own, "--profile", profile, "--report", report], check=True)
        results = list(pool.map(lambda each: failure_with_glsl(gcnspv, each["path"], own / each["name"]),
                                json.loads(report.read_text())["inputs"]))
    print(f"{''.join(results)}{results.count('')} of {len(results)} cases pass with their GLSL")
    return 1 if any(results) else 0


if __name__ == "__main__":
    sys.exit(main())
