"""Builds the libFuzzer targets with ASan and UBSan, and runs each.

With --runs, each starts from the seeds alone and does the same every time. With --minutes, each
goes on for that long and keeps its corpus for the next call. An input that shows a fault is saved
in the build folder, and this replays it:

    GCNSPV_FUZZ_TARGET=NAME build-fuzz/tests/fuzz_targets FILE

Once that is mended, write the input as assembly in tests/fuzz/seeds/NAME/.
"""

import argparse
import os
import re
import sqlite3
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from dumps import Dump, cut_folder

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build-fuzz"
FLAGS = (
    "-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all "
    "-D_GLIBCXX_ASSERTIONS -DGCNSPV_NO_RECYCLING"
)
# The longest input of each target, and its share of --runs.
TARGETS = {
    "translation": (1024, 0.05),
    "code": (64, 1.0),
    "listing": (1024, 0.25),
    "container": (2048, 1.0),
    "spirv": (4096, 0.25),
    "ir-text": (4096, 0.5),
    "case": (4096, 0.5),
    "cache-record": (8192, 0.5),
}


def build() -> None:
    options = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_COMPILER=clang++-19"]
    for arguments in (
        ["-S", str(ROOT), "-B", str(BUILD), *options, f"-DCMAKE_CXX_FLAGS={FLAGS}"],
        ["--build", str(BUILD), "--target", "fuzz_targets", "--parallel", str(os.cpu_count())],
    ):
        subprocess.run(["cmake", *arguments], check=True, stdout=subprocess.DEVNULL)


def in_formats(dump: Dump) -> list[bytes]:
    """With a footer, as a .sb, as a Piglet binary and as an fpPS4 dump."""
    body = dump.code + b"OrbShdr\7" + struct.pack("<I16x", len(dump.code) << 8)
    stage, register = {"vs": (1, 0x2C48), "fs": (2, 0x2C08), "cs": (4, 0x2E0C)}[dump.stage]
    inner = b"Shdr" + struct.pack("<4xBB22xIII40x", stage, 17, 0x2C0000, 8, 1) + body
    container = struct.pack("<16xI16x", len(inner)) + inner + struct.pack("<I24xIII12x", 1, 0, 0, 2)
    piglet = struct.pack("<IIIII", 0xE891BC71, 100, 1, 0, len(container)) + container
    records = struct.pack("<HH", register, len(body) // 4 - 1) + body
    return [body, container, piglet, records + struct.pack("<HHI", register + 3, 0, 8)]


def cache_records(gcnspv: Path, cache: Path) -> list[bytes]:
    command = [gcnspv, "run", ROOT / "examples", "--cache", cache]
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    with closing(sqlite3.connect(cache)) as database:
        return [
            struct.pack("<I", kind) + data
            for kind, table in enumerate(("inputs", "translations", "recipes", "hosts"))
            for (data,) in database.execute(f"SELECT data FROM {table} ORDER BY id")
        ]


def make_seeds(gcnspv: Path, folders: list[Path], scratch: Path) -> dict[str, list[bytes]]:
    def contents(places: list[Path], pattern: str) -> list[bytes]:
        return [path.read_bytes() for place in places for path in sorted(place.rglob(pattern))]

    dumps = [dump for folder in folders for dump in cut_folder(folder) if len(dump.code) < 1000]
    for index, dump in enumerate(dumps):
        dump.save(scratch / "dumps", index)
    made = scratch / "made"
    command = [gcnspv, "translate", scratch / "dumps", "-o", made, "--dump-passes", "--validate"]
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    for folder in folders:
        for index, path in enumerate(sorted(folder.rglob("*.spvasm"))):
            assembler = ["spirv-as", "--target-env", "vulkan1.1", str(path), "-o"]
            subprocess.run([*assembler, str(made / f"{index}.spv")], check=True)
    kinds = {"cs": 0, "vs": 1, "fs": 2}
    return {
        "code": [dump.code[:64] for dump in dumps],
        "listing": [
            b"\n".join(lines[first:first + 12])
            for listing in contents(folders, "*.s")
            for lines in [listing.splitlines()[:240]]
            for first in range(0, len(lines), 12)
        ] + contents([ROOT / "tests/fuzz/seeds/listing"], "*.txt"),
        "container": contents(folders, "*.sb") + [f for dump in dumps[:20] for f in in_formats(dump)],
        "spirv": contents([made], "*.spv"),
        "ir-text": contents([made], "*.ir"),
        "case": [
            re.sub(rb"([0-9a-f]{32})[0-9a-f]+", rb"\1", case)
            for case in contents(folders, "*.case.json")
        ],
        "cache-record": cache_records(gcnspv, scratch / "seeds.cache"),
        "translation": [
            struct.pack("<II", kinds[dump.stage] | state << 2, index) + dump.code
            for index, dump in enumerate(dumps)
            for state in (0, 1)
        ],
    }


def assembled_seeds(target: str, scratch: Path) -> list[bytes]:
    found = []
    for path in sorted((ROOT / "tests/fuzz/seeds" / target).glob("*.s")):
        assembler = ["llvm-mc-19", "-triple=amdgcn", "-mcpu=bonaire", "-filetype=obj"]
        subprocess.run([*assembler, path, "-o", scratch / "o"], check=True)
        subprocess.run(["llvm-objcopy-19", "-Obinary", "-j.text", scratch / "o"], check=True)
        found.append((scratch / "o").read_bytes())
    return found


def fuzz(target: str, seeds: Path, runs: int, minutes: int | None) -> bool:
    longest, share = TARGETS[target]
    if minutes is None:
        options = ["-seed=1", "-reload=0", f"-runs={int(runs * share)}"]
    else:
        corpus = BUILD / "corpus" / target
        corpus.mkdir(parents=True, exist_ok=True)
        options = [f"-max_total_time={60 * minutes}", str(corpus)]
    with subprocess.Popen(
        [BUILD / "tests/fuzz_targets", f"-max_len={longest}", "-timeout=60", "-verbosity=0",
         "-print_final_stats=1", f"-artifact_prefix={BUILD}/{target}-", *options, seeds],
        env={**os.environ, "GCNSPV_FUZZ_TARGET": target},
        stderr=subprocess.PIPE, text=True, errors="replace",
    ) as process:
        log = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
    executions = re.search(r"number_of_executed_units: (\d+)", log)
    if status != 0 or executions is None:
        print(f"{log}\n{target}: a finding", flush=True)
        return False
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{target}: no finding in {executions[1]} executions, {seconds:.0f} s of CPU", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gcnspv", type=Path, help="the program, which makes seeds")
    parser.add_argument("folders", type=Path, nargs="*", help="more cases, .sb and .spvasm files")
    parser.add_argument("--target", action="append", choices=TARGETS, help="by default, all")
    parser.add_argument("--runs", type=int, default=40000)
    parser.add_argument("--minutes", type=int)
    parser.add_argument("--no-build", action="store_true")
    arguments = parser.parse_args()
    if not arguments.no_build:
        build()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        seeds = make_seeds(arguments.gcnspv, [ROOT / "examples", *arguments.folders], scratch)
        targets = arguments.target or list(TARGETS)
        for target in targets:
            (scratch / target).mkdir(exist_ok=True)
            fitting = [seed for seed in seeds[target] if len(seed) <= TARGETS[target][0]]
            for index, seed in enumerate(fitting + assembled_seeds(target, scratch)):
                (scratch / target / str(index)).write_bytes(seed)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            runs = [
                pool.submit(fuzz, target, scratch / target, arguments.runs, arguments.minutes)
                for target in targets
            ]
    sys.exit(0 if all(run.result() for run in runs) else 1)


if __name__ == "__main__":
    main()
