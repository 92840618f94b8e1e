"""Structurizes a folder of NAME.spvasm graphs, validates and runs each, and checks their growth.

The driver is the one that VK_ICD_FILENAMES names. Growth counts the instructions of functions.
"""

import argparse
import array
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MEDIAN_GROWTH = 1.5
STRUCTURED_GROWTH = 1.25
OP_FUNCTION = 54


class Failed(Exception):
    pass


def run(*command: str | Path) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    except subprocess.TimeoutExpired as error:
        raise Failed(str(error)) from error
    if done.returncode != 0:
        raise Failed(f"{Path(command[0]).name}: {done.stderr.strip() or done.returncode}")
    return done.stdout


def instructions_in_text(path: Path) -> int:
    text = path.read_text(encoding="utf-8")
    return len(text[text.index("OpFunction ") :].splitlines())


def instructions_in_binary(path: Path) -> int:
    words = array.array("I", path.read_bytes())
    opcodes = []
    at = 5
    while at < len(words):
        opcodes.append(words[at] & 0xFFFF)
        at += words[at] >> 16
    return len(opcodes) - opcodes.index(OP_FUNCTION)


def check(args: argparse.Namespace, graph: Path, output: Path) -> float:
    """Returns the growth."""
    stats = run(args.gcnspv, "structurize", graph, "-o", output, "--stats")
    run(args.validator, "--target-env", "vulkan1.2", output)
    expected = graph.with_suffix(".expect").read_text(encoding="utf-8")
    if args.runner and run(args.runner, output).split() != expected.split():
        raise Failed("the device computes other words")
    growth = instructions_in_binary(output) / instructions_in_text(graph)
    if graph.name.startswith("structured_"):
        if growth > STRUCTURED_GROWTH:
            raise Failed(f"grows {growth:.2f} times")
        if re.search(r"fallbacks [1-9]", stats):
            raise Failed("takes the fallback")
    return growth


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gcnspv", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--validator", default="spirv-val")
    parser.add_argument("--runner", help="prints the words that a module computes")
    args = parser.parse_args()

    graphs = sorted(args.folder.glob("*.spvasm"))
    families: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        checks = [
            pool.submit(check, args, graph, Path(scratch, f"{graph.stem}.spv")) for graph in graphs
        ]
        for graph, checked in zip(graphs, checks):
            try:
                growth = checked.result()
                families[graph.name.split("_")[0]].append(growth)
            except Failed as failure:
                print(f"FAIL {graph.name}: {failure}")
    passed = [growth for family in families.values() for growth in family]
    for name, growths in [*families.items(), ("all", passed or [0.0])]:
        print(f"{name:12} growth: median {statistics.median(growths):.2f}, most {max(growths):.2f}")
    print(f"{len(passed)} of {len(graphs)} passed")
    return 0 if 0 < len(passed) == len(graphs) and statistics.median(passed) <= MEDIAN_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
