#!/usr/bin/env bash
# Checks build/gcnspv on the test devices of tests/devices/run: see docs/conformance.md.
# SHARED_FOLDER adds outside cases. GCNSPV_EXHAUSTIVE=1 runs all, and not just a slice.
set -euo pipefail
shared=${1:+$(realpath "$1")}
cd "$(dirname "$0")/.."
gcnspv=build/gcnspv
exhaustive=${GCNSPV_EXHAUSTIVE:-}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

step() {
  printf -- '-- %s (at %d s)\n' "$1" "$SECONDS"
}

die() {
  echo "$1" >&2
  exit 1
}

# What each real device lacks, as a skip words it. Any other skip is a failure.
declare -A lacks=(
  [nvidia]='VK_EXT_shader_stencil_export'
  [intel]='shaderFloat64|shaderStorageImageMultisample'
  [apple]='shaderFloat64|shaderStorageImageMultisample|shaderBufferInt64Atomics|shaderCullDistance'
  [swiftshader]='shader(Float64|Int64|BufferInt64Atomics|RoundingModeRTE)|bufferDeviceAddress'
)
lacks[apple]+='|maxGeometry|transformFeedback|tessellation(Isolines|PointMode)'
lacks[apple]+='|samplerMipLodBias|maxPerStageDescriptorSamplers'
lacks[swiftshader]+='|maxGeometry|maxTessellation|transformFeedback|barycentric'
lacks[swiftshader]+='|geometryShader|tessellationShader'
lacks[apple]+='|shaderImageInt64Atomics'
lacks[swiftshader]+='|shaderImageInt64Atomics|descriptorIndexing'
lacks[anv]=${lacks[intel]}

# Runs gcnspv on a device. Just those tests must fail that the device's list has, if it has one.
check() {
  local device=$1 log=$scratch/log known=tests/devices/$1/known-failures.txt
  step "$device: $2"
  shift
  tests/devices/run --cpu-limit 3000 "$device" "$gcnspv" "$@" >"$log" || true
  tail -n 1 "$log" | grep '^[0-9]* passed, ' || die "it did not finish"
  grep -qE '^(PASS|COMPILED) ' "$log" || die "nothing ran: $(head -n 1 "$log")"
  if grep '^SKIP ' "$log" | grep -vE "${lacks[$device]:-^$}"; then
    die "the real device does not lack that"
  fi
  [[ -f $known ]] || known=/dev/null
  if ! sed -n 's/^FAIL \([^:]*\):.*/\1/p' "$log" | sort | diff "$known" -; then
    die "$(grep '^FAIL ' "$log")"
  fi
}

# Sets `tests` to the options of `conform` for a slice.
slice() {
  tests=(--filter "$@")
  [[ -z $exhaustive ]] || tests=()
}

cases=(examples)
if [[ -n $shared && -n $exhaustive ]]; then
  cases+=("$shared"/{cases/compute,cases/draw,engines})
elif [[ -n $shared ]]; then
  cases+=("$shared"/cases/draw "$shared"/cases/compute/*/*-000-*.case.json "$shared"/engines/vkbasalt)
fi

for device in nvk radv anv; do
  check "$device" run "${cases[@]}"
  slice wave/ control/ convert/ interpolation/ primitive/ geometry/game tessellation/game
  check "$device" conform "${tests[@]}"
done

step "a device that executes nothing passes nothing"
tests/devices/run nvk env -u GCNSPV_COMPILE_ONLY "$gcnspv" run examples >"$scratch/log" || true
[[ $(grep -c '^FAIL .*executes none' "$scratch/log") == 2 ]] || die "$(<"$scratch/log")"

# Lavapipe 26.1 crashes on this one: see docs/drivers.md.
mapfile -d '' cases < <(find "${cases[@]}" -name '*.case.json' ! -name 'flow-1-044-*' -print0)
for device in nvidia intel apple; do
  GALLIVM_PERF=nopt check "$device" run --validation-layer "${cases[@]}"
  slice float/ convert/ wave/ interpolation/ pixel-input/ primitive/ export/ tessellation/game
  GALLIVM_PERF=nopt check "$device" conform --validation-layer "${tests[@]}"
done

slice integer/v_cvt_pk wave/ control/ sampling/image_get_lod sampling/image_sample_l image/ export/
check swiftshader conform "${tests[@]}"

step "swiftshader: the faults behind its known failures"
tests/devices/run swiftshader build/tests/devices/swiftshader_faults >"$scratch/log" || true
grep '^\[  PASSED  \] 0 tests' "$scratch/log" || die "one is mended: $(grep ' OK ' "$scratch/log")"

step "the built-in profiles"
tests/devices/check_profiles.py "$gcnspv"
