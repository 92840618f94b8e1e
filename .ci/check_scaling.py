"""Checks that the structurizer's work and memory for each input word stay level as graphs grow.

Each folder has one FAMILY_*.spvasm for each family; two more families are made here. Work is the
instructions that callgrind counts in structurizeModule, and memory is massif's peak heap for the
whole command.
"""

import argparse
import itertools
import os
import re
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from check_graphs import Failed, run

GREATEST_RATIO = 2
GREATEST_DEPTH = 80


class Cost(NamedTuple):
    instructions: float
    memory: float
    depth: int


def module_of(decorations: str, functions: str) -> str:
    constants = " ".join(f"%k{i} = OpConstant %u {i}" for i in range(10))
    return f"""OpCapability Shader OpMemoryModel Logical GLSL450 {decorations}
        %void = OpTypeVoid %fn = OpTypeFunction %void %bool = OpTypeBool %u = OpTypeInt 32 0
        %c = OpSpecConstantTrue %bool {constants} {functions}"""


def continues(blocks: int) -> str:
    """Every block continues, to phis that differ in their last operand only."""
    common = " ".join(f"%k1 %b{i}" for i in range(blocks - 1))
    phis = (f"%p{i} = OpPhi %u %k0 %entry {common} %k{i} %b{blocks - 1}" for i in range(2, 10))
    body = (f"%b{i} = OpLabel OpBranchConditional %c %head %b{i + 1}" for i in range(blocks))
    return module_of(
        "",
        f"""%f = OpFunction %void None %fn %entry = OpLabel OpBranch %head
        %head = OpLabel {" ".join(phis)} OpBranch %b0 {" ".join(body)}
        %b{blocks} = OpLabel OpReturn OpFunctionEnd""",
    )


def functions(blocks: int) -> str:
    """Many functions, in each of which a decorated instruction is cloned."""
    function = """%f# = OpFunction %void None %fn
        %a# = OpLabel OpBranchConditional %c %side# %b#
        %b# = OpLabel OpBranchConditional %c %side# %join#
        %side# = OpLabel %x# = OpIAdd %u %k1 %k1 OpBranch %join#
        %join# = OpLabel OpControlBarrier %k2 %k2 %k0 OpReturn OpFunctionEnd """
    numbers = [str(i) for i in range(blocks // 4)]
    return module_of(
        " ".join(f"OpDecorate %x{i} RelaxedPrecision" for i in numbers),
        "".join(function.replace("#", i) for i in numbers),
    )


def greatest(label: str, text: str) -> int:
    number = max(map(int, re.findall(rf"{label}(\d+)", text)), default=0)
    if number == 0:
        raise Failed(f"nothing was counted for '{label}'")
    return number


def measure(args: argparse.Namespace, graph: Path, scratch: Path) -> Cost:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    module, output, log = folder / "in.spv", folder / "out.spv", folder / "log"
    run(args.assembler, "--target-env", "vulkan1.2", graph, "-o", module)
    words = module.stat().st_size // 4
    command = [args.gcnspv, "structurize", module, "-o", output, "--no-validate"]

    def count(tool: str, option: str, label: str) -> float:
        run("valgrind", f"--tool={tool}", f"--{tool}-out-file={log}", option, *command)
        return greatest(label, log.read_text(encoding="utf-8")) / words

    return Cost(
        count("callgrind", "--toggle-collect=gcnspv::structurizeModule*", "summary: "),
        count("massif", "--depth=1", "mem_heap_B="),
        greatest("depth ", run(*command, "--stats")),
    )


def check(family: str, small: Cost, large: Cost) -> None:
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

    families: dict[str, list[Path]] = defaultdict(list)
    for graph in [*sorted(args.small.glob("*.spvasm")), *args.large.glob("*.spvasm")]:
        families[graph.name.split("_")[0]].append(graph)
    if not families:
        parser.error("the folders hold no graphs")
    passed = 0
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        for make, blocks in itertools.product((continues, functions), (1000, 10000)):
            graph = Path(scratch) / f"{make.__name__}{blocks}.spvasm"
            graph.write_text(make(blocks), encoding="utf-8")
            families[make.__name__].append(graph)
        costs = {
            family: [pool.submit(measure, args, graph, Path(scratch)) for graph in graphs]
            for family, graphs in families.items()
        }
        for family, pair in costs.items():
            try:
                check(family, *(cost.result() for cost in pair))
                passed += 1
            except Failed as failure:
                print(f"FAIL {family}: {failure}")
    print(f"{passed} of {len(families)} passed")
    return 0 if passed == len(families) else 1


if __name__ == "__main__":
    sys.exit(main())
