#!/usr/bin/env python3
"""Checks that llvm-mc assembles gcnspv's disassembly back to the same bytes.

Every row of the table must come out as an instruction. Seeded mutations of the rows may come out
as `.long`, but only where LLVM does not assemble the comment beside it to those bytes.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ASSEMBLER = ["llvm-mc-19", "-triple=amdgcn", "-mcpu=bonaire", "-show-encoding"]
# Operand codes at the edges of each register file and kind of constant.
EDGE_CODES = [0, 1, 100, 102, 103, 104, 106, 107, 108, 112, 120, 123, 124, 126, 127, 128, 192,
              208, 240, 247, 251, 252, 253, 254, 255]
EDGE_LITERALS = [0, 1, 64, 65, 0xFF, 0x100, 0x3C00, 0xFFFF, 0x3E22F983, 0x3F800000, 0x3FF00000,
                 0x80000000, 0xFFFFFFEF, 0xFFFFFFF0, 0xFFFFFFFF]
S_NOP = bytes.fromhex("000080bf")


def disassemble(program: str, code: bytes) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "code.bin")
        path.write_bytes(code)
        return subprocess.check_output([program, "disasm", "--raw", path], text=True).splitlines()


def assemble(lines: list[str]) -> list[bytes | str]:
    """Each line's bytes, or LLVM's complaint about it."""
    source = "".join(line + "\n" for line in lines if not line.startswith(".long"))
    run = subprocess.run(ASSEMBLER, input=source, text=True, capture_output=True)
    errors = dict(re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", run.stderr, re.M))
    encodings = iter(re.findall(r"; encoding: \[(.*)\]", run.stdout))
    results: list[bytes | str] = []
    number = 0
    for line in lines:
        if line.startswith(".long"):
            words = re.findall(r"0x\w+", line.split(";")[0])
            results.append(b"".join(int(word, 16).to_bytes(4, "little") for word in words))
            continue
        number += 1
        results.append(errors.get(str(number)) or bytes.fromhex(re.sub("0x|,", "", next(encodings))))
    return results


def check_rows(program: str, rows: list[bytes]) -> list[str]:
    lines = disassemble(program, b"".join(rows))
    if len(lines) != len(rows):
        return [f"{len(rows)} instructions gave {len(lines)} lines"]
    return [f"{row.hex()}: {line}: {result!r}"
            for row, line, result in zip(rows, lines, assemble(lines))
            if result != row or line.startswith(".long")]


def mutate(row: bytes, rng: random.Random) -> bytes:
    bits = int.from_bytes(row, "little")
    if len(row) == 4 or rng.random() < 0.1:
        bits = bits & 0xFFFFFFFF | rng.choice(EDGE_LITERALS) << 32
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.6:
            bits ^= 1 << rng.randrange(8 * len(row))
        else:
            shift = rng.choice([0, 8, 9, 32, 41, 50, 56])
            bits = bits & ~(rng.choice([0xFF, 0x1FF]) << shift) | rng.choice(EDGE_CODES) << shift
    return (bits & (1 << 64) - 1).to_bytes(8, "little") + S_NOP


def check_mutations(program: str, rows: list[bytes], count: int, seed: int) -> list[str]:
    rng = random.Random(seed)
    code = b"".join(mutate(rng.choice(rows), rng) for _ in range(count))
    lines = disassemble(program, code)
    results = assemble(lines)
    refused = [f"{line}: {result}" for line, result in zip(lines, results) if isinstance(result, str)]
    data = [(line, result) for line, result in zip(lines, results) if line.startswith(".long")]
    comments = assemble([line.split("; ")[1] for line, _ in data])
    needless = [f"{line}: LLVM can spell this"
                for (line, result), comment in zip(data, comments) if comment == result]
    if refused or needless:
        return refused + needless
    position = 0
    for line, result in zip(lines, results):
        assert isinstance(result, bytes)
        if not code.startswith(result, position):
            return [f"{code[position:position + 8].hex()}: {line}: {result.hex()}"]
        position += len(result)
    return [] if position == len(code) else ["the listing ends early"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gcnspv")
    parser.add_argument("table", type=Path, help="lines of hexadecimal bytes, a tab and any text")
    parser.add_argument("--mutations", type=int, default=30000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    rows = [bytes.fromhex(line.split("\t")[0]) for line in arguments.table.read_text().splitlines()]
    failures = check_rows(arguments.gcnspv, rows)
    failures += check_mutations(arguments.gcnspv, rows, arguments.mutations, arguments.seed)
    for failure in failures:
        print("FAIL", failure)
    print(f"{len(rows)} rows and {arguments.mutations} mutations, {len(failures)} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
