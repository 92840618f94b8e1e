"""Writes the rows of ir::Op for core SPIR-V and GLSL.std.450 from the Khronos grammars."""

import json
import sys
from pathlib import Path
from typing import Any

PURE_CLASSES = {"Arithmetic", "Bit", "Composite", "Conversion", "Relational_and_Logical"}
PURE = {"AccessChain", "Undef"}
CONVERGENT_CLASSES = {"Barrier", "Derivative", "Group", "Non-Uniform"}
CONVERGENT_PARTS = (
    "ImplicitLod",
    "QueryLod",
    "SampleFootprint",
    "InvocationInterlock",
    "Subgroup",
    "CooperativeMatrix",
    "EmitMeshTasks",
    "SetMeshOutputs",
)
READ_ONLY_CLASSES = {"Derivative", "Image", "Non-Uniform"}
READ_ONLY = {"Load", "Phi", "ImageTexelPointer", "ArrayLength", "AtomicLoad"}
GLSL_WRITES = {"Modf", "Frexp"}


def core_traits(name: str, kind: str, operands: list[str]) -> list[str]:
    has_result = "IdResult" in operands
    pure = kind in PURE_CLASSES or name in PURE
    reads_only = has_result and (kind in READ_ONLY_CLASSES or name in READ_ONLY)
    convergent = kind in CONVERGENT_CLASSES or any(part in name for part in CONVERGENT_PARTS)
    traits = {
        "Result": has_result,
        "Pure": pure,
        "Effect": not pure and not reads_only,
        "Convergent": convergent,
    }
    return [trait for trait, holds in traits.items() if holds]


def row(name: str, opcode: int, traits: list[str]) -> str:
    return f"GCNSPV_OP({name}, {opcode}, {' | '.join(traits) or '0'})\n"


def instructions(path: Path) -> list[dict[str, Any]]:
    """The first spelling of each opcode; later ones are aliases."""
    by_opcode: dict[int, dict[str, Any]] = {}
    for instruction in json.loads(path.read_text(encoding="utf-8"))["instructions"]:
        by_opcode.setdefault(instruction["opcode"], instruction)
    return [by_opcode[opcode] for opcode in sorted(by_opcode)]


def aliases(path: Path) -> list[str]:
    """Older grammars repeat an instruction under each name, and newer ones list its aliases."""
    first = {op["opcode"]: op["opname"] for op in instructions(path)}
    return [
        f"{name.removeprefix('Op')} = {first[op['opcode']].removeprefix('Op')},\n"
        for op in json.loads(path.read_text(encoding="utf-8"))["instructions"]
        for name in (op["opname"], *op.get("aliases", []))
        if name != first[op["opcode"]]
    ]


def main(grammars: Path, output: Path) -> None:
    core = grammars / "spirv.core.grammar.json"
    rows = []
    for op in instructions(core):
        name = op["opname"].removeprefix("Op")
        operands = [operand["kind"] for operand in op.get("operands", [])]
        rows.append(row(name, op["opcode"], core_traits(name, op["class"], operands)))
    for op in instructions(grammars / "extinst.glsl.std.450.grammar.json"):
        name = op["opname"]
        behaviour = "Effect" if name in GLSL_WRITES else "Pure"
        convergent = ["Convergent"] if name.startswith("InterpolateAt") else []
        rows.append(row("Glsl" + name, op["opcode"], ["Glsl", "Result", behaviour, *convergent]))
    output.mkdir(parents=True, exist_ok=True)
    (output / "spirv_ops.inc").write_text("".join(rows), encoding="utf-8")
    (output / "spirv_aliases.inc").write_text("".join(aliases(core)), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
