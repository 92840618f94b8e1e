"""Checks that the structurizer's work and memory for each input word stay level as graphs grow.

Each folder has one FAMILY_*.spvasm for each family. Work is the instructions that callgrind counts
in structurizeModule, and memory is massif's peak heap for the whole command.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from check_graphs import Failed, run

GREATEST_RATIO = 2
GREATEST_DEPTH = 80


class Cost(NamedTuple):
    instructions: float
    memory: float
    depth: int


def greatest(label: str, text: str) -> int:
    number = max(map(int, re.findall(rf"{label}(\d+)", text)), default=0)
    if number == 0:
        raise Failed(f"nothing was counted for '{label}'")
    return number


def measure(args: argparse.Namespace, graph: Path, scratch: Path) -> Cost:
    module, log = scratch / "in.spv", scratch / "log"
    run(args.assembler, "--target-env", "vulkan1.2", graph, "-o", module)
    words = module.stat().st_size // 4
    command = [args.gcnspv, "structurize", module, "-o", scratch / "out.spv", "--no-validate"]

    def count(tool: str, option: str, label: str) -> float:
        run("valgrind", f"--tool={tool}", f"--{tool}-out-file={log}", option, *command)
        return greatest(label, log.read_text(encoding="utf-8")) / words

    return Cost(
        count("callgrind", "--toggle-collect=gcnspv::structurizeModule*", "summary: "),
        count("massif", "--depth=1", "mem_heap_B="),
        greatest("depth ", run(*command, "--stats")),
    )


def check(args: argparse.Namespace, family: str, scratch: Path) -> None:
    small, large = (
        measure(args, next(folder.glob(f"{family}_*.spvasm")), scratch)
        for folder in (args.small, args.large)
    )
    print(
        f"{family:12} instructions {small.instructions:.0f} -> {large.instructions:.0f}, "
        f"bytes {small.memory:.0f} -> {large.memory:.0f}, depth {small.depth} -> {large.depth}"
    )
    if max(large.instructions / small.instructions, large.memory / small.memory) > GREATEST_RATIO:
        raise Failed("is not linear")
    if max(small.depth, large.depth) > GREATEST_DEPTH:
        raise Failed("nests too deeply")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("gcnspv", "small", "large"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--assembler", default="spirv-as")
    args = parser.parse_args()

    families = sorted(graph.name.split("_")[0] for graph in args.small.glob("*.spvasm"))
    passed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for family in families:
            try:
                check(args, family, Path(scratch))
                passed += 1
            except Failed as failure:
                print(f"FAIL {family}: {failure}")
    print(f"{passed} of {len(families)} passed")
    return 0 if 0 < passed == len(families) else 1


if __name__ == "__main__":
    sys.exit(main())
