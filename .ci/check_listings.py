#!/usr/bin/env python3
"""Checks `disasm`, `asm` and `run --replace` on folders of cases and .sb files.

Each listing must assemble to the bytes that it was made from. A sample of the cases must also pass
with an s_nop at the start of each program and after each branch.
"""

import argparse
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from check_encodings import by_gcnspv, by_llvm
from dumps import cut_container, number


def with_nops(listing: str) -> str:
    return re.sub(r"^( +s_c?branch.*|\w*shader:(\nbefore_.*)?)$", r"\1\n    s_nop 0", listing, flags=re.M)


def listed_memory(case: Path, listing: str) -> bytes:
    """What the case holds at the addresses of each program's lines."""
    regions = [(number(region["address"]), bytes.fromhex(region.get("hex", "")))
               for region in json.loads(case.read_text())["memory"]]
    found = b""
    for program in listing.split("\n\n"):
        lines = re.findall(r"^ +(.*?) +; (0x\w+)", program, re.M)
        last = lines[-1][0]
        first, end = int(lines[0][1], 16), int(lines[-1][1], 16)
        end += 4 * len(last.split(",")) if last.startswith(".long") else 4
        found += b"".join(content[max(first - start, 0):max(end - start, 0)]
                          for start, content in sorted(regions))
    return found


def check_container(program: str, path: Path, listing: Path) -> str | None:
    patched = listing.with_suffix(".sb")
    subprocess.check_call([program, "asm", listing, "--into", path, "-o", patched])
    if patched.read_bytes() != path.read_bytes():
        return "the .sb comes back changed"
    listing.write_text(listing.read_text().replace("    s_endpgm", "    s_nop 0\n    s_endpgm", 1))
    subprocess.check_call([program, "asm", listing, "--into", path, "-o", patched])
    content = patched.read_bytes()
    start, footer = 0x34 + 4 * content[0x2D], content.index(b"OrbShdr")
    if cut_container(patched).code[8:] != by_llvm(listing)[8:]:
        return "the longer code is not in the .sb"
    if struct.unpack_from("<I", content, footer + 24)[0] != zlib.crc32(content[start:footer + 16]):
        return "the checksum is wrong"
    return None


def check(program: str, path: Path, runs: bool) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "code.s")
        text = subprocess.check_output([program, "disasm", path], text=True)
        listing.write_text(text)
        code = cut_container(path).code if path.suffix == ".sb" else listed_memory(path, text)
        if by_gcnspv(program, listing) != code:
            return "asm makes other bytes"
        if runs and not re.search(r"^\.neo$", text, re.M) and by_llvm(listing) != code:
            return "llvm-mc makes other bytes"
        if path.suffix == ".sb":
            return check_container(program, path, listing)
        if not runs:
            return None
        listing.write_text(with_nops(text))
        backend = "interpreter" if path.parent.parent.name == "compute" else "vulkan"
        command: list[str | Path] = [program, "run", path, "--backend", backend]
        run = subprocess.run([*command, "--replace", listing], capture_output=True, text=True)
        if run.stdout.startswith("PASS") or not subprocess.run(
                command, capture_output=True, text=True).stdout.startswith("PASS"):
            return None
        return run.stdout + run.stderr


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gcnspv")
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1, help="run one case in so many")
    arguments = parser.parse_args()
    paths = sorted(path for folder in arguments.folders
                   for pattern in ("*.case.json", "*.sb") for path in folder.rglob(pattern))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = list(pool.map(
            lambda index: check(arguments.gcnspv, paths[index], index % arguments.every == 0),
            range(len(paths))))
    for path, fault in zip(paths, faults):
        if fault:
            print(f"FAIL {path}: {fault}")
    print(f"{len(paths)} listings, {sum(map(bool, faults))} failed")
    return 1 if any(faults) or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
