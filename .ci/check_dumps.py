"""Checks `gcnspv translate` on bare dumps, which it cuts from a folder of cases and .sb files.

convert  all the .sb files' dumps and 98% of the others become valid SPIR-V, with no flags
damage   10,000 damaged .sb files and dumps give no crash and no invalid module, within 4 GiB
scale    50,000 distinct dumps of about 100 instructions: time, memory, and the time of 5,000
"""

import argparse
import json
import os
import random
import resource
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from dumps import Dump, cut_folder

MEMORY_CAP = 4 << 30
LEAST_SHARE = 0.98
# For each thing that is inferred, the register and the bits.
FIELDS = {
    "cs": {
        "user SGPRs": ("COMPUTE_PGM_RSRC2", 0x3E),
        "workgroup ids": ("COMPUTE_PGM_RSRC2", 0x380),
        "threads along X": ("COMPUTE_NUM_THREAD_X", 0xFFFF),
        "threads along Y": ("COMPUTE_NUM_THREAD_Y", 0xFFFF),
    },
    "vs": {"outputs after the position": ("PA_CL_VS_OUT_CNTL", 0xEDFFFF)},
    "fs": {
        "pixel inputs": ("SPI_PS_INPUT_ADDR", 0xFFFC),
        "export formats": ("SPI_SHADER_COL_FORMAT", 0xFFFFFFFF),
    },
}


class Cost(NamedTuple):
    seconds: float
    user_seconds: float
    system_seconds: float
    megabytes: float


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def translate(gcnspv: Path, scratch: Path) -> Any:
    """Converts scratch/in to scratch/out, and returns the report."""
    report = scratch / "report.json"
    command = [gcnspv, "translate", scratch / "in", "-o", scratch / "out", "--report", report,
               "--validate"]
    done = subprocess.run(
        [*map(str, command), "--jobs", "2"], capture_output=True, preexec_fn=cap_memory, timeout=600
    )
    if done.returncode not in (0, 1):
        sys.exit(f"gcnspv ended with status {done.returncode}")
    return json.loads(report.read_text())


def validate(folder: Path) -> None:
    modules = "\0".join(str(path) for path in folder.rglob("*.spv"))
    command = ["xargs", "-0", "-n1", f"-P{os.cpu_count()}", "spirv-val", "--target-env", "vulkan1.1"]
    subprocess.run(command, input=modules, text=True, check=True)


def convert(gcnspv: Path, cases: Path, scratch: Path) -> bool:
    dumps = {dump.save(scratch / "in", n).stem: dump for n, dump in enumerate(cut_folder(cases))}
    errors = {entry["name"]: entry.get("error") for entry in translate(gcnspv, scratch)["inputs"]}
    validate(scratch / "out")
    converted: Counter[bool] = Counter()
    right: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    for name, dump in dumps.items():
        if errors[name]:
            print(f"{dump.source}: {errors[name]['message']}")
            continue
        converted[dump.source.suffix == ".sb"] += 1
        inferred = json.loads((scratch / f"out/{name}.json").read_text())["stages"][0]["registers"]
        for field, (register, bits) in FIELDS[dump.stage].items() if dump.registers else ():
            difference = int(inferred.get(register, "0"), 16) ^ dump.registers.get(register, 0)
            asked[field] += 1
            right[field] += difference & bits == 0
    total = Counter(dump.source.suffix == ".sb" for dump in dumps.values())
    print(f"{converted[True]} of {total[True]} from .sb files, and", end=" ")
    print(f"{converted[False]} of {total[False]} from cases, are valid SPIR-V")
    for field in asked:
        print(f"  {field}: as in the case for {right[field]} of {asked[field]}")
    return converted[True] == total[True] > 0 and converted[False] >= LEAST_SHARE * total[False] > 0


def damaged(content: bytes, rng: random.Random) -> bytes:
    data = bytearray(content)
    for _ in range(rng.choice((1, 1, 1, 2, 4, 16))):
        at = rng.randrange(len(data))
        word, kind = at - at % 4, rng.randrange(10)
        if kind < 5:
            data[at] ^= 1 << rng.randrange(8)
        elif kind == 5:
            data[word : word + 4] = rng.choice((bytes(4), b"\xff" * 4, rng.randbytes(4)))
        elif kind == 6:
            del data[rng.choice((at, word)) + 4 :]
        elif kind == 7 and len(data) > 4:
            del data[word : word + 4]
        else:
            other = 4 * rng.randrange(len(content) // 4)
            data[word : word + 4 * (kind % 2)] = content[other : other + 4]
    return bytes(data)


def damage(gcnspv: Path, cases: Path, scratch: Path) -> bool:
    count, rng = 10000, random.Random(1)
    real = [dump for dump in cut_folder(cases) if dump.source.suffix == ".sb"]
    for number in range(count // 2):
        dump = rng.choice(real)
        dump._replace(code=damaged(dump.code, rng)).save(scratch / "in", number)
        (scratch / f"in/{number}.sb").write_bytes(damaged(dump.source.read_bytes(), rng))
    report = translate(gcnspv, scratch)
    # The program validates each module, and calls an invalid one an internal error.
    faults = [
        entry
        for entry in report["inputs"]
        if "error" in entry
        and (entry["error"]["kind"] == "internal" or "out of memory" in entry["error"]["message"])
    ]
    for entry in faults:
        print(f"{entry['name']}: {entry['error']['message']}")
    print(f"{report['translated']} valid, {report['failed']} refused, {len(faults)} faults")
    # Damage can make one file look like two shaders.
    return not faults and len({entry["path"] for entry in report["inputs"]}) == count


def measure(gcnspv: Path, folder: Path, out: Path, expected: str) -> Cost:
    command = [str(gcnspv), "translate", str(folder), "-o", str(out), "--no-validate", "--jobs", "2"]
    os.sync()
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read() if process.stdout else ""
        usage = os.wait4(process.pid, 0)[2]
    seconds = time.monotonic() - start
    if printed != expected + "\n":
        sys.exit(f"expected {expected}, but: {printed}")
    cost = Cost(seconds, usage.ru_utime, usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
    print("{}: {:.2f} s ({:.2f} user, {:.2f} system), {:.0f} MB".format(expected, *cost))
    return cost


def dumps_of_about(instructions: int, gcnspv: Path, cases: Path, scratch: Path) -> list[Dump]:
    dumps = {dump.save(scratch / "all", n).stem: dump for n, dump in enumerate(cut_folder(cases))}
    command = [str(gcnspv), "bench", str(scratch / "all"), "--repeat", "1"]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    counts = {line.split("\t")[0]: int(line.split("\t")[1]) for line in lines}
    names = [name for name in counts if abs(counts[name] - instructions) <= instructions // 4]
    mean = sum(counts[name] for name in names) / len(names)
    print(f"made from {len(names)} shaders of {mean:.0f} instructions on average")
    return [dumps[name] for name in names]


def scale(gcnspv: Path, cases: Path, scratch: Path) -> bool:
    models = dumps_of_about(100, gcnspv, cases, scratch)
    costs = []
    for count in (5000, 50000):
        folder, out = scratch / f"in{count}", scratch / f"out{count}"
        for number in range(count):
            dump = models[number % len(models)]
            # s_mov_b32 vcc_hi, K opens the console's own shaders too.
            dump._replace(code=struct.pack("<II", 0xBEEB03FF, number) + dump.code).save(folder, number)
        costs.append(measure(gcnspv, folder, out, f"{count} translated, 0 failed"))
    measure(gcnspv, folder, out, f"0 translated, 0 failed, {count} up to date")
    few, many = costs
    print(f"ten times as many take {many.seconds / few.seconds:.1f} times as long")
    return many.seconds < 10 and many.megabytes <= 200 and many.seconds <= 11 * few.seconds


def main() -> None:
    checks = {"convert": convert, "damage": damage, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=checks)
    parser.add_argument("gcnspv", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--keep", type=Path, help="a new folder to work in, which is left behind")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = arguments.keep or Path(temporary)
        scratch.mkdir(exist_ok=arguments.keep is None)
        if not checks[arguments.check](arguments.gcnspv, arguments.cases, scratch):
            sys.exit(f"{arguments.check}: the target is missed")


if __name__ == "__main__":
    main()
