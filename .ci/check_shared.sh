#!/usr/bin/env bash
# Checks build/gcnspv against a folder of outside cases, on Debian's lavapipe and on conda-forge's.
# LAVAPIPE_PREFIX may name a conda environment that already has mesa-lavapipe and spirv-tools.
# GCNSPV_EXHAUSTIVE=1 leaves nothing out.
set -euo pipefail
cases=$(realpath "${1:?usage: $0 SHARED_FOLDER}")/cases
cd "$(dirname "$0")/.."
gcnspv=build/gcnspv
conda=${LAVAPIPE_PREFIX:-${XDG_CACHE_HOME:-$HOME/.cache}/gcnspv/lavapipe}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

step() {
  printf -- '-- %s (at %d s)\n' "$1" "$SECONDS"
}

# Runs cases under the validation layer. A skip is a failure here: lavapipe has every feature.
run_cases() {
  "$gcnspv" run --validation-layer --show-device "$@" | grep -v '^PASS ' | tee "$scratch/log"
  ! grep -q '^SKIP ' "$scratch/log"
}

# Takes a list of files, each ended by a zero byte.
validate() {
  xargs -0 -n 1 -P "$(nproc)" "$conda/bin/spirv-val" --target-env vulkan1.1
}

if [[ ! -x $conda/bin/spirv-val ]]; then
  step "installing conda-forge's lavapipe and SPIRV-Tools"
  micromamba create --yes --quiet --prefix "$conda" --channel conda-forge mesa-lavapipe spirv-tools
fi
export LP_NATIVE_VECTOR_WIDTH=256
drivers=({/usr,"$conda"}/share/vulkan/icd.d/lvp_icd."$(uname -m)".json)

step "encodings"
python3 .ci/check_encodings.py "$gcnspv" "$cases/encodings.tsv"

step "listings, and a sample of the cases with longer code"
every=20
[[ -z ${GCNSPV_EXHAUSTIVE:-} ]] || every=1
GALLIVM_PERF=nopt VK_ICD_FILENAMES=${drivers[1]} python3 .ci/check_listings.py "$gcnspv" \
  "$cases" "$cases/../engines" "$cases"/../faults/{results,floats,textures} --every "$every"

step "compute cases in the interpreter"
"$gcnspv" run --backend interpreter "$cases/compute" | grep -v '^PASS '

for driver in "${drivers[@]}"; do
  export VK_ICD_FILENAMES=$driver
  # The software Radeon runs them with subgroups of 32 and 64.
  sizes=(4 16)
  [[ $driver != "${drivers[0]}" ]] || sizes=(8)
  [[ -z ${GCNSPV_EXHAUSTIVE:-} ]] || sizes=(4 8 16)
  for size in "${sizes[@]}"; do
    step "compute cases on $driver, subgroups of $size"
    # The flow cases take minutes to compile for the narrowest subgroups.
    families=(alu exec-cfg lds memory scalar-cfg wave)
    if ((size > 4)) || [[ -n ${GCNSPV_EXHAUSTIVE:-} ]]; then
      families+=(flow)
    fi
    LP_NATIVE_VECTOR_WIDTH=$((32 * size)) run_cases "${families[@]/#/$cases/compute/}"
  done

  step "draws on $driver"
  rm -rf "$scratch/png"
  run_cases "$cases/draw" examples --png "$scratch/png"
  for draw in vs_matrix fetch_interleaved interp_perspective sample_bilinear discard_kill; do
    test -s "$scratch/png/$draw.png"
  done
  run_cases "$cases"/../faults/{results,floats}
  python3 .ci/check_real_draws.py "$gcnspv" "$cases/real"
done

# Stages without subgroups rely on the same workaround for their loops.
step "loops in the lane model on ${drivers[0]}"
VK_ICD_FILENAMES=${drivers[0]} run_cases --wave-model lane \
  "$cases"/compute/exec-cfg/exec-cfg-1-0{02,18,25}-*.case.json \
  "$cases"/compute/flow/flow-1-0{10,12,27}-*.case.json

step "draws through a cache, across a change of driver"
for driver in "${drivers[@]}"; do
  VK_ICD_FILENAMES=$driver run_cases "$cases/draw" --cache "$scratch/cache"
done
"$gcnspv" cache warm "$scratch/cache" | grep '(0 translated anew).* 0 passed over'
"$gcnspv" cache verify "$scratch/cache"

step "engines on ${drivers[1]}"
GALLIVM_PERF=nopt VK_ICD_FILENAMES=${drivers[1]} run_cases "$cases/../engines"

# The tests have run it on the default driver.
step "conformance on ${drivers[1]}"
VK_ICD_FILENAMES=${drivers[1]} "$gcnspv" conform --validation-layer | grep -v '^PASS '

# Only this one fuses a product and a sum, and it folds constants by other rules.
step "divisions, constants, normalized stores and ranges on ${drivers[1]}"
VK_ICD_FILENAMES=${drivers[1]} build/tests/vector_alu_tests --gtest_brief=1 \
  --gtest_filter='Division*:Constants.*:FloatChains.*:BareOperations.Conversions*'
VK_ICD_FILENAMES=${drivers[1]} build/tests/memory_tests --gtest_brief=1 \
  --gtest_filter='*Normalized*:FlatMemory.*:Wrapping.*:UniformBuffers.*'
VK_ICD_FILENAMES=${drivers[1]} build/tests/graphics_tests --gtest_brief=1 \
  --gtest_filter='VertexAttributes.LeaveTheirRange*'

# Only this one has descriptor indexing, and all of the extended dynamic state.
step "the API and textures on ${drivers[1]}"
GALLIVM_PERF=nopt VK_ICD_FILENAMES=${drivers[1]} build/tests/api_tests --gtest_brief=1 \
  --gtest_filter='HeapHost.*:DynamicState.*'
VK_ICD_FILENAMES=${drivers[1]} run_cases "$cases/../faults/textures"
step "textures on ${drivers[0]}, which lacks two features"
VK_ICD_FILENAMES=${drivers[0]} "$gcnspv" run --validation-layer "$cases/../faults/textures" |
  grep -Ev '^PASS |^SKIP .*lacks (descriptorIndexing|shaderImageInt64Atomics)' | tee "$scratch/log"
[[ $(wc -l <"$scratch/log") == 1 ]]

# Lavapipe's rounding depends on the subgroup size and the CPU: see docs/drivers.md.
step "conformance of rounding without AVX-512"
for driver in "${drivers[@]}"; do
  for width in 256 512; do
    GALLIUM_OVERRIDE_CPU_CAPS=avx VK_ICD_FILENAMES=$driver LP_NATIVE_VECTOR_WIDTH=$width \
      "$gcnspv" conform --filter v_trunc v_rndne v_floor v_ceil v_fract v_cvt_pk | grep -v '^PASS '
  done
done

step "structurizer"
.ci/check_structurizer.sh "$cases/.." "$conda"

step "real shaders, by both validators"
"$gcnspv" translate "$cases"/real/{sdl,nanovg,freegnm-examples} "$cases/compute/wave" --validate \
  -o "$scratch/real"
find "$scratch/real" -name '*.spv' -print0 | validate

step "GLSL"
VK_ICD_FILENAMES=${drivers[0]} python3 .ci/check_glsl.py "$gcnspv" "$cases"/{compute,draw,real} \
  "$cases/../engines" ${GCNSPV_EXHAUSTIVE:+--all}

step "bare dumps, whole and damaged"
python3 .ci/check_dumps.py convert "$gcnspv" "$cases"
python3 .ci/check_dumps.py damage "$gcnspv" "$cases"

step "cost of translation and round trip"
c++ -std=c++20 -O1 "$cases/../tools/aco_stats.cpp" -o "$scratch/aco_stats" -lvulkan
python3 tests/bench/report.py "$cases/.." --aco-stats "$scratch/aco_stats" --check \
  --only cost scaling round-trip stress nvk
