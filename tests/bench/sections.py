"""The parts of report.py. Each yields tables.

Each bound lies 10% above the figure in docs/performance.md.
"""

import json
import struct
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

import large_shapes
from measuring import Table

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / ".ci"))
from check_real_draws import Draw, write_cases

MOST_HOST_INSTRUCTIONS = {"draws": 5590, "dispatches": 10160}
MOST_ROUND_TRIP = {"draws": 1.11, "dispatches": 1.26, "pairs": 1.12, "stress": 1.77}
MOST_ON_NVK = {"pixel": 1.46, "compute": 4.33, "pixel, as if probed": 1.41,
               "compute, as if probed": 1.41}
# The shim runs nothing, so the probe cannot find these.
ASSUMED_OF_NVK = ["fusesSingles", "fusesDoubles", "canFlushSingles", "definesRootsAndLogs",
                  "ordersExtremes", "saturatesIntegers", "exactRootsAndLogs", "computesWithZeros"]
SHADPS4_BYTES = {"fragment_solid": 2584, "vertex_default": 6040,
                 "fragment_texture_yuv_bt709": 4308, "frag": 13984}
SMALL, LARGE = 200, 1500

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


def engine_cases(bench):
    """By kind, the path of each and the instructions of its original code."""
    kinds = {"draws": {}, "dispatches": {}}
    for twin in sorted(bench.shared.glob("engines/*/*.twin.json")):
        stages = json.loads(twin.read_text())["instructions"]
        case = twin.with_name(twin.name.replace(".twin.", ".case."))
        kinds["dispatches" if len(stages) == 1 else "draws"][case] = sum(stages)
    return kinds


def cost_of_each(bench, paths):
    """Host instructions for each of GCN."""
    counted = bench.inclusive_counts(paths, 1, "--toggle-collect=gcnspv::translate(*")[""]
    # Each is translated once more than it is timed.
    return counted // (2 * sum(shader.instructions for shader in bench.shaders(*paths)))


def kernel_of(bench, stretches):
    return bench.assemble(f"v_lshlrev_b32 v1, 2, v0\n.rept {stretches}\n{STRETCH}.endr\ns_endpgm\n")


def cost(bench):
    table = Table(["shaders of engines", "number", "host instructions for each of GCN"])
    for kind, cases in engine_cases(bench).items():
        each = cost_of_each(bench, cases)
        table.add(kind, len(cases), each)
        table.hold(f"the cost of {kind}", each, MOST_HOST_INSTRUCTIONS[kind])
    yield table


def passes(bench):
    files = sorted(file for folder in real_shaders(bench) for file in folder.glob("*.sb"))
    measured, = bench.benchmarks("translation_bench", *files)
    table = Table(["pass", "µs", "allocations"])
    names = [key.removesuffix("_us") for key in measured if key.endswith("_us")]
    for name in sorted(names, key=lambda each: -measured[f"{each}_us"]):
        table.add(name, measured[f"{name}_us"], round(measured[f"{name}_allocations"]))
    yield table


def size(bench):
    shaders = bench.shaders(*real_shaders(bench))
    table = Table(["shader", "GCN instructions", "SPIR-V bytes", "shadPS4's"])
    for name, theirs in SHADPS4_BYTES.items():
        shader, = (each for each in shaders if each.name == name)
        table.add(f"`{name}`", shader.instructions, shader.spirv_bytes, theirs)
    table.add(f"all {len(shaders)}", sum(each.instructions for each in shaders),
              sum(each.spirv_bytes for each in shaders), "")
    yield table


def by_length(shaders):
    """Without the sorts, whose proof follows each thread through their loops, however short the code."""
    shaders = [each for each in shaders if not each.name.endswith("sort")]
    return ([each for each in shaders if each.instructions < SMALL],
            [each for each in shaders if each.instructions > LARGE])


def scaling(bench):
    folder = bench.cases / "compute"
    table = Table(["compute cases", "host instructions for each of GCN"])
    costs = []
    for label, group in zip((f"below {SMALL}", f"above {LARGE:,}"), by_length(bench.shaders(folder))):
        costs.append(cost_of_each(bench, [folder / f"{shader.name}.case.json" for shader in group]))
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


def shapes(bench):
    table = Table(["shape", "count", "host instructions for each of GCN", "at ten times", "ratio",
                   "peak MB", "at ten times"])
    figures = defaultdict(list)
    for scale in (1, 10):
        for name, count, case in large_shapes.cases(bench.assemble, scale):
            path = bench.scratch / "shape.case.json"
            path.write_text(json.dumps(case))
            peak = bench.peak_megabytes("translate", path, "--no-validate", "--force", "-o",
                                        bench.scratch / "shape")
            stages = json.loads((bench.scratch / "shape" / "shape.json").read_text())["stages"]
            table.hold(f"the number of stages of \"{name}\" outside the lane model",
                       sum(stage.get("waveModel", "lane") != "lane" for stage in stages), 0)
            figures[name].append((count, cost_of_each(bench, [path]), peak))
    for name, ((count, small, least), (_, large, most)) in figures.items():
        table.add(name, count, small, large, large / small, least, most)
        table.hold(f"the ratio of costs of \"{name}\"", large / small, 2)
        table.hold(f"the ratio of memory of \"{name}\"", most / least, 10)
    yield table


def time(bench):
    table = Table(["compute cases", "µs for each GCN instruction"])
    costs = [sum(each.microseconds for each in group) / sum(each.instructions for each in group)
             for group in by_length(bench.shaders(bench.cases / "compute", repeat=20))]
    table.add(f"below {SMALL} instructions", costs[0])
    table.add(f"above {LARGE:,} instructions", costs[1])
    table.add("ratio", costs[1] / costs[0])
    yield table


def recompiled(bench, cases, name, profile):
    """ACO's instructions for each. It crashes on some of release 0.1.0's, which then have None."""
    flags = ["--no-validate", "--vertex-fetch", "attributes"]
    flags += ["--profile", profile] if bench.has_profiles else []

    def count(numbered):
        number, case = numbered
        modules = bench.translate(case, f"{name}-{number}", *flags).glob("*.spv")
        try:
            return bench.aco_instructions(modules)
        except SystemExit:
            if bench.has_profiles:
                raise
            return None

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(count, enumerate(cases)))


def lacks_aco(bench):
    if not bench.aco_stats:
        print("skipped: a round trip, which needs --aco-stats", file=sys.stderr)
    return not bench.aco_stats


def real_pairs(bench):
    """The path of each as a case, and its instructions."""
    folder = bench.scratch / "real"
    Draw.gcnspv = bench.tools / "gcnspv"
    write_cases(bench.cases / "real", folder)
    for twin in sorted(folder.glob("nanovg_*"))[1:]:
        twin.unlink()  # The same pair, with other constants.
    return {folder / f"{pair.name}.case.json": pair.instructions for pair in bench.shaders(folder)}


def round_trip(bench):
    if lacks_aco(bench):
        return
    table = Table(["shaders", "number", "GCN instructions", "ACO's", "round trip"])
    labels = {"draws": "engines' draws", "dispatches": "engines' dispatches",
              "pairs": "pairs from the console's compiler"}
    for kind, cases in (engine_cases(bench) | {"pairs": real_pairs(bench)}).items():
        counts = recompiled(bench, cases, kind, "sea-islands")
        pairs = [pair for pair in zip(cases.values(), counts) if pair[1] is not None]
        original, ours = map(sum, zip(*pairs))
        table.add(labels[kind], len(pairs), original, ours, f"{ours / original:.3f}")
        table.hold(f"the round trip of {kind}", ours / original, MOST_ROUND_TRIP[kind])
    yield table


def stress(bench):
    if lacks_aco(bench):
        return
    folder = bench.cases / "compute"
    shaders = bench.shaders(folder)
    # Sea Islands has no float controls for the cases with doubles.
    counts = recompiled(bench, [folder / f"{each.name}.case.json" for each in shaders], "stress",
                        "radeon")
    ratios = defaultdict(list)
    for shader, count in zip(shaders, counts):
        if count is not None:
            ratios[shader.name.split("/")[0]].append(count / shader.instructions)
    table = Table(["compute cases", "number", "round trip, geometric mean"])
    for family, each in ratios.items():
        table.add(f"`{family}`", len(each), geometric_mean(each))
    mean = geometric_mean(ratio for each in ratios.values() for ratio in each)
    table.add("all", sum(map(len, ratios.values())), mean)
    table.hold("the round trip of compute cases", mean, MOST_ROUND_TRIP["stress"])
    yield table


def nvk_flags(bench):
    """By what they add to a row's label."""
    if not bench.has_profiles:
        return {", as if probed": ["--subgroup-size", 32, "--buffer-alignment", 16]}
    reported = json.loads(bench.on_device("nvk", bench.gcnspv, "profile"))
    flags = {}
    for note, added in {"": [], ", as if probed": ASSUMED_OF_NVK}.items():
        path = bench.scratch / f"nvk-{len(added)}.json"
        path.write_text(json.dumps(reported | dict.fromkeys(added, True)))
        flags[note] = ["--profile", path]
    return flags


def nvk(bench):
    table = Table(["shaders of engines", "number", "original's instructions", "ours", "ratio",
                   "original's spills", "ours"])
    for label, stage, cases in zip(("pixel", "compute"), ("frag", "comp"), engine_cases(bench).values()):
        names = {case: f"{case.name.removesuffix('.case.json')}.{stage}.spv" for case in cases}
        original, original_spills = bench.nvk_counts(
            [case.parent / "spirv" / name for case, name in names.items()])
        for note, flags in nvk_flags(bench).items():
            ours, spills = bench.nvk_counts(
                [bench.translate(case, f"{stage}-{number}{note}", "--no-validate", *flags) / name
                 for number, (case, name) in enumerate(names.items())])
            table.add(label + note, len(cases), original, ours, ours / original, original_spills, spills)
            table.hold(f"the ratio on NVK of {label}{note}", ours / original, MOST_ON_NVK[label + note])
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
    for label, flags in {"by default": [], "`--validate`": ["--validate"]}.items():
        one, two = (min(bench.seconds_to_translate(folder, f"batch-{len(flags)}-{jobs}-{attempt}",
                                                   "--jobs", jobs, *flags) for attempt in range(3))
                    for jobs in (1, 2))
        table.add(label, one, two, one / two)
    yield table


ALL = {section.__name__.replace("_", "-"): section
       for section in (cost, passes, size, scaling, shapes, time, round_trip, stress, nvk,
                       workloads, threads)}
