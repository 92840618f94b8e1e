"""The parts of report.py. Each yields tables.

A bound is the project's target where that is met. Elsewhere it lies just above today's figure, so
that the figure cannot get worse unseen.
"""

import struct
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

from measuring import Table

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / ".ci"))
from check_real_draws import write_cases

MOST_HOST_INSTRUCTIONS = 1_480_000
MOST_COMPUTE_ROUND_TRIP = 1.63
MOST_PAIR_ROUND_TRIP = 1.10
SHADPS4_BYTES = {"fragment_solid": 2584, "vertex_default": 6040,
                 "fragment_texture_yuv_bt709": 4308, "frag": 13984}
PHASES = {"lift": ["LiftedShader::lift", "chooseWaveModel"], "lower": ["lowerWave"],
          "structurize": ["structurizeCfg"], "write": ["spv::write"]}
SMALL, LARGE = 200, 1500
LONG_PAIR = 100

# 20 instructions: a load, a branch on lanes round a loop, and a store.
STRETCH = """
  buffer_load_dword v2, v1, s[0:3], 0 offen offset:4
  s_waitcnt vmcnt(0)
  v_cmp_lt_u32 vcc, v2, v3
  s_and_saveexec_b64 s[10:11], vcc
  s_cbranch_execz 2f
  s_mov_b32 s12, 4
1:
  v_mad_f32 v4, v2, v4, 0.5
  v_mul_f32 v5, v4, v5
  v_xor_b32 v3, v5, v3
  v_add_i32 v3, vcc, 0x12345678, v3
  s_add_i32 s12, s12, -1
  s_cmp_lg_u32 s12, 0
  s_cbranch_scc1 1b
2:
  s_or_b64 exec, exec, s[10:11]
  v_lshrrev_b32 v6, 3, v3
  v_max_u32 v3, v6, v2
  v_cvt_f32_u32 v6, v3
  v_add_f32 v4, v6, v4
  v_sub_f32 v5, v4, v5
  buffer_store_dword v3, v1, s[4:7], 0 offen
"""


def real_shaders(bench):
    return [bench.cases / "real" / "sdl", bench.cases / "real" / "nanovg"]


def kernel_of(bench, stretches):
    return bench.assemble(f"v_lshlrev_b32 v1, 2, v0\n.rept {stretches}\n{STRETCH}.endr\ns_endpgm\n")


def cost(bench):
    once, more = (bench.inclusive_counts(real_shaders(bench), repeat) for repeat in (1, 11))

    def warm(functions):
        return sum(more[name] - once[name] for name in functions) // 10

    files = sorted(file for folder in real_shaders(bench) for file in folder.glob("*.sb"))
    measured, = bench.benchmarks("translation_bench", *files)
    table = Table(["phase", "host instructions", "µs", "allocations"])
    for phase, functions in PHASES.items():
        table.add(phase, warm(functions), round(measured[f"{phase}_us"]),
                  round(measured[f"{phase}_allocations"]))
    allocations = round(sum(measured[f"{phase}_allocations"] for phase in PHASES))
    table.add("all, with what lies between", warm([""]),
              round(sum(measured[f"{phase}_us"] for phase in PHASES)), allocations)
    table.hold("the cost of the real shaders", warm([""]), MOST_HOST_INSTRUCTIONS)
    table.hold("the number of their allocations", allocations, 0)
    yield table


def size(bench):
    shaders = bench.shaders(*real_shaders(bench))
    table = Table(["shader", "GCN instructions", "SPIR-V bytes", "shadPS4's"])
    for name, theirs in SHADPS4_BYTES.items():
        shader, = (each for each in shaders if each.name == name)
        table.add(f"`{name}`", shader.instructions, shader.spirv_bytes, theirs)
        table.hold(f"the size of {name}", shader.spirv_bytes, theirs)
    table.add(f"all {len(shaders)}", sum(each.instructions for each in shaders),
              sum(each.spirv_bytes for each in shaders), "")
    yield table


def by_length(shaders):
    return ([each for each in shaders if each.instructions < SMALL],
            [each for each in shaders if each.instructions > LARGE])


def scaling(bench):
    folder = bench.cases / "compute"
    table = Table(["compute cases", "host instructions for each of GCN"])
    costs = []
    for label, group in zip((f"below {SMALL}", f"above {LARGE:,}"), by_length(bench.shaders(folder))):
        paths = [folder / f"{shader.name}.case.json" for shader in group]
        counted = bench.inclusive_counts(paths, 1, "--toggle-collect=gcnspv::translate(*")[""]
        # Each is translated once more than it is timed.
        costs.append(counted // (2 * sum(shader.instructions for shader in group)))
        table.add(f"{len(group)} {label} instructions", costs[-1])
    table.add("ratio", costs[1] / costs[0])
    table.hold("the ratio of costs", costs[1] / costs[0], 2)
    yield table

    dump = bench.scratch / "long.bin"
    dump.write_bytes(kernel_of(bench, 5000))
    shader, = bench.shaders(dump)
    peak = bench.peak_megabytes("translate", dump, "--no-validate", "-o", bench.scratch / "long")
    table = Table(["GCN instructions in one shader", "peak MB of the process"])
    table.add(shader.instructions, peak)
    table.hold("the peak of memory", peak, 256)
    yield table


def time(bench):
    table = Table(["compute cases", "µs for each GCN instruction"])
    costs = [sum(each.microseconds for each in group) / sum(each.instructions for each in group)
             for group in by_length(bench.shaders(bench.cases / "compute", repeat=20))]
    table.add(f"below {SMALL} instructions", costs[0])
    table.add(f"above {LARGE:,} instructions", costs[1])
    table.add("ratio", costs[1] / costs[0])
    yield table


def recompiled(bench, folder, shaders):
    """ACO's instructions for each."""
    modules = bench.translate(folder, f"{folder.name}-modules", "--no-validate")
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda each: bench.aco_instructions(modules.glob(f"{each.name}.*.spv")),
                             shaders))


def round_trip(bench):
    if not bench.aco_stats:
        return
    shaders = bench.shaders(bench.cases / "compute")
    ratios = defaultdict(list)
    for shader, count in zip(shaders, recompiled(bench, bench.cases / "compute", shaders)):
        ratios[shader.name.split("/")[0]].append(count / shader.instructions)
    table = Table(["compute cases", "number", "round trip, geometric mean"])
    for family, each in ratios.items():
        table.add(f"`{family}`", len(each), geometric_mean(each))
    mean = geometric_mean(ratio for each in ratios.values() for ratio in each)
    table.add("all", len(shaders), mean)
    table.hold("the round trip of compute cases", mean, MOST_COMPUTE_ROUND_TRIP)
    yield table

    real = bench.scratch / "real"
    write_cases(bench.cases / "real", real)
    for twin in sorted(real.glob("nanovg_*"))[1:]:
        twin.unlink()  # The same pair, with other constants.
    draws = bench.cases / "draw"
    long_draws = [each for each in bench.shaders(draws) if each.instructions >= LONG_PAIR]
    real_pairs = bench.shaders(real)
    real_counts = list(zip(real_pairs, recompiled(bench, real, real_pairs)))
    long_counts = [(shader, count) for shader, count in real_counts if shader.instructions >= LONG_PAIR]
    long_counts += zip(long_draws, recompiled(bench, draws, long_draws))
    table = Table(["vertex and pixel pairs", "number", "GCN instructions", "ACO's", "round trip"])
    for label, group in ((f"of {LONG_PAIR} instructions or more", long_counts),
                         ("real, of any length", real_counts)):
        theirs, ours = sum(each.instructions for each, _ in group), sum(count for _, count in group)
        table.add(label, len(group), theirs, ours, ours / theirs)
        table.hold(f"the round trip of pairs {label}", ours / theirs, MOST_PAIR_ROUND_TRIP)
    yield table


def workloads(bench):
    table = Table(["workload", "model", "run, ms", "over twin's", "compile, ms", "over twin's"])
    means = defaultdict(list)
    for each in bench.benchmarks("workload_bench", "--benchmark_filter=-/inexact"):
        ratios = each["run_ms"] / each["twin_run_ms"], each["compile_ms"] / each["twin_compile_ms"]
        table.add(each["name"].split("/")[0], each["label"], f"{each['run_ms']:.1f}", ratios[0],
                  round(each["compile_ms"]), ratios[1])
        means["folded" if each["label"] == "folded" else "the others"].append(ratios)
    for model, ratios in means.items():
        run, compiling = map(geometric_mean, zip(*ratios))
        table.add("geometric mean", model, "", run, "", compiling)
    yield table


def threads(bench):
    count = 4000
    code, folder = kernel_of(bench, 5), bench.scratch / "dumps"
    folder.mkdir()
    for number in range(count):
        distinct = code.replace(struct.pack("<I", 0x12345678), struct.pack("<I", 0x1000 + number))
        (folder / f"cs_{number:#x}.bin").write_bytes(distinct)
    table = Table([f"{count:,} dumps of 100 instructions", "1 thread, s", "2 threads, s", "gain"])
    for label, flags in {"validated": [], "`--no-validate`": ["--no-validate"]}.items():
        one, two = (min(bench.seconds_to_translate(folder, f"batch-{len(flags)}-{jobs}-{attempt}",
                                                   "--jobs", jobs, *flags) for attempt in range(3))
                    for jobs in (1, 2))
        table.add(label, one, two, one / two)
    yield table


ALL = {section.__name__.replace("_", "-"): section
       for section in (cost, size, scaling, time, round_trip, workloads, threads)}
