#!/usr/bin/env python3
"""Checks that llvm-mc and `gcnspv asm` assemble gcnspv's disassembly back to the same bytes.

Every row of the table must come out as an instruction. Seeded mutations of the rows may come out
as `.long`, but only where LLVM does not assemble the comment beside it to those bytes.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ASSEMBLER = ["llvm-mc-19", "-triple=amdgcn", "-mcpu=bonaire"]
# Operand codes at the edges of each register file and kind of constant.
EDGE_CODES = [0, 1, 100, 102, 103, 104, 106, 107, 108, 112, 120, 123, 124, 126, 127, 128, 192,
              208, 240, 247, 251, 252, 253, 254, 255]
EDGE_LITERALS = [0, 1, 64, 65, 0xFF, 0x100, 0x3C00, 0xFFFF, 0x3E22F983, 0x3F800000, 0x3FF00000,
                 0x80000000, 0xFFFFFFEF, 0xFFFFFFF0, 0xFFFFFFFF]
S_NOP = bytes.fromhex("000080bf")
S_ENDPGM = bytes.fromhex("000081bf")


def by_llvm(listing: Path) -> bytes:
    made = listing.with_suffix(".llvm")
    subprocess.check_call([*ASSEMBLER, "-filetype=obj", listing, "-o", made])
    subprocess.check_call(["llvm-objcopy-19", "-Obinary", "-j.text", made])
    return made.read_bytes()


def by_gcnspv(program: str, listing: Path) -> bytes:
    subprocess.check_call([program, "asm", listing, "-o", listing.with_suffix(".own")])
    return listing.with_suffix(".own").read_bytes()


def round_trip(program: str, code: bytes) -> list[tuple[str, str]]:
    """Each statement of the listing with its note, if both assemblers give the code back."""
    # Behind an s_endpgm nothing is reached, so no branch into a literal splits an instruction.
    code = S_ENDPGM + code
    with tempfile.TemporaryDirectory() as folder:
        path, listing = Path(folder, "code.bin"), Path(folder, "code.s")
        path.write_bytes(code)
        listing.write_bytes(subprocess.check_output([program, "disasm", "--raw", path]))
        for name, made in (("llvm-mc", by_llvm(listing)), ("asm", by_gcnspv(program, listing))):
            if made != code:
                at = len(os.path.commonprefix([made, code])) // 4 * 4
                sys.exit(f"FAIL {name} makes {made[at:at + 8].hex()} of {code[at:at + 8].hex()}")
        return re.findall(r"^ +(.*?) +; 0x\w+ *(.*)", listing.read_text(), re.M)[1:]


def assemble(lines: list[str]) -> list[bytes | None]:
    """Each line's bytes, unless LLVM refuses it."""
    source = "".join(line + "\n" for line in lines)
    run = subprocess.run([*ASSEMBLER, "-show-encoding"], input=source, text=True, capture_output=True)
    refused = set(re.findall(r"^<stdin>:(\d+):\d+: error: ", run.stderr, re.M))
    encodings = iter(re.findall(r"; encoding: \[(.*)\]", run.stdout))
    return [None if str(number + 1) in refused else bytes.fromhex(re.sub("0x|,", "", next(encodings)))
            for number in range(len(lines))]


def check_rows(program: str, rows: list[bytes]) -> list[str]:
    lines = round_trip(program, b"".join(rows))
    if len(lines) != len(rows):
        return [f"{len(rows)} instructions gave {len(lines)} lines"]
    return [f"{line}: {note}" for line, note in lines if line.startswith(".long")]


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
    data = [(line, note) for line, note in round_trip(program, code)
            if line.startswith(".long") and re.match(r"\w+_|exp ", note) and "label_" not in note]
    return [f"{line}: LLVM can spell {note}"
            for (line, note), spelt in zip(data, assemble([note for _, note in data]))
            if spelt == b"".join(int(word, 16).to_bytes(4, "little") for word in line[6:].split(","))]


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
