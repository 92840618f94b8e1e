#!/usr/bin/env bash
# Checks build/gcnspv on the software Radeon: see docs/conformance.md. The optional argument is a
# folder of outside cases. BUILD may name another build folder. GCNSPV_EXHAUSTIVE=1 fuzzes 200,000
# programs in place of 4,000.
set -euo pipefail
shared=${1:+$(realpath "$1")}
build=${BUILD:+$(realpath "$BUILD")}
cd "$(dirname "$0")/.."
build=${build:-$PWD/build}
gcnspv=$build/gcnspv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

step() {
  printf -- '-- %s (at %d s)\n' "$1" "$SECONDS"
}

on() {
  tests/devices/run --build "$build" --cpu-limit "$cpu_limit" "$@"
}

# Runs `gcnspv run` or `conform` on a device. Only a skip that matches the first argument may occur.
passes() {
  local may_skip=$1
  shift
  on "$@" >"$scratch/log" || {
    grep -v -e '^PASS ' -e '^SKIP ' "$scratch/log"
    return 1
  }
  tail -n 1 "$scratch/log"
  ! grep '^SKIP ' "$scratch/log" | grep -Ev "$may_skip"
}

never='^$'
images='lacks .*(targets|textures|images) of format|maxFramebufferWidth'

step "tests/devices/run itself"
tests/devices/run_test.py "$build"

first_seed=0
programs=1000
cpu_limit=120
if [[ -n ${GCNSPV_EXHAUSTIVE:-} ]]; then
  programs=50000
  cpu_limit=1000
fi

for mesa in 25.0 current; do
  for device in radeon64 radeon32; do
    radeon=(--mesa "$mesa" "$device")
    step "$device with Mesa $mesa"
    passes "$images" "${radeon[@]}" "$gcnspv" conform
    if [[ -n $shared ]]; then
      passes "$never" "${radeon[@]}" "$gcnspv" run "$shared/cases/compute"
    fi
    first_seed=$((first_seed + 1000000))
    # It leaves a case in the current folder for each difference.
    on "${radeon[@]}" "$build/tests/fuzz_programs" "$first_seed" "$programs"
    on "${radeon[@]}" "$build/tests/vector_alu_tests" --gtest_brief=1 \
      --gtest_filter='Compilers.*:DivisionIdiom.OfDoubles*:Constants.AChoiceOf*:BareOperations.*:Idioms.*:FloatChains.*-*EachFlag*'
    on "${radeon[@]}" "$build/tests/memory_tests" --gtest_brief=1 --gtest_filter='Overlaps.*:Wrapping.Records*'
    on "${radeon[@]}" "$build/tests/wave_tests" --gtest_brief=1 \
      --gtest_filter='WideBooleans.*:RandomPrograms.*'
  done
done

step "singles on a Radeon without the float controls of doubles"
RADEON_WRAPPER_DOUBLE_CONTROLS=0 passes "$images|f64.*exact doubles" radeon64 "$gcnspv" conform

if [[ -n $shared ]]; then
  step "structured graphs on radeon64 with Mesa current"
  c++ -std=c++17 "$shared/tools/run_spirv.cpp" -lvulkan -o "$scratch/run_spirv"
  on --mesa current radeon64 python3 .ci/check_graphs.py "$gcnspv" "$shared/cases/cfg" \
    --runner "$scratch/run_spirv" | grep -v ' growth: '
else
  echo "With no folder of outside cases, the compute cases and the graphs were left out."
fi
