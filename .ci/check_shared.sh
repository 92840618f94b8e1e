#!/usr/bin/env bash
# Checks build/gcnspv against a folder of outside cases, on Debian's lavapipe and on conda-forge's.
# LAVAPIPE_PREFIX may name a conda environment that already has mesa-lavapipe and spirv-tools.
set -euo pipefail
cases=$(realpath "${1:?usage: $0 SHARED_FOLDER}")/cases
cd "$(dirname "$0")/.."
gcnspv=build/gcnspv
conda=${LAVAPIPE_PREFIX:-${XDG_CACHE_HOME:-$HOME/.cache}/gcnspv/lavapipe}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

step() {
  printf -- '-- %s\n' "$1"
}

# Runs cases under the validation layer. A skip is a failure here: lavapipe has every feature.
run_cases() {
  "$gcnspv" run --validation-layer --show-device "$@" | grep -v '^PASS ' | tee "$scratch/log"
  ! grep -q '^SKIP ' "$scratch/log"
}

# Host instructions that `gcnspv bench` executes.
count_instructions() {
  valgrind --quiet --tool=callgrind --callgrind-out-file="$scratch/callgrind" \
    "$gcnspv" bench "$@" >/dev/null
  awk '$1 == "summary:" { print $2 }' "$scratch/callgrind"
}

if [[ ! -x $conda/bin/spirv-val ]]; then
  step "installing conda-forge's lavapipe and SPIRV-Tools"
  micromamba create --yes --quiet --prefix "$conda" --channel conda-forge mesa-lavapipe spirv-tools
fi
drivers=({/usr,"$conda"}/share/vulkan/icd.d/lvp_icd."$(uname -m)".json)

step "encodings"
python3 .ci/check_encodings.py "$gcnspv" "$cases/encodings.tsv"

draws=("$cases"/draw/{vs_matrix,fetch_interleaved,interp_perspective,sample_bilinear,discard_kill}.case.json)
for driver in "${drivers[@]}"; do
  step "cases on $driver"
  export VK_ICD_FILENAMES=$driver
  run_cases "$cases"/compute/{flow,scalar-cfg,exec-cfg} examples
  rm -rf "$scratch/png"
  run_cases "${draws[@]}" --png "$scratch/png"
  for draw in "${draws[@]}"; do
    test -s "$scratch/png/$(basename "$draw" .case.json).png"
  done
done

step "real shaders, by both validators"
"$gcnspv" translate "$cases"/real/{sdl,nanovg,freegnm-examples} -o "$scratch/real"
for module in "$scratch"/real/*.spv; do
  "$conda/bin/spirv-val" --target-env vulkan1.1 "$module"
done

step "cost of translating the SDL and NanoVG shaders"
shadps4_cost=7428980
once=$(count_instructions "$cases"/real/{sdl,nanovg} --repeat 1)
eleven_times=$(count_instructions "$cases"/real/{sdl,nanovg} --repeat 11)
cost=$(((eleven_times - once) / 10))
echo "$cost host instructions; shadPS4 takes $shadps4_cost"
((cost > 0 && cost < shadps4_cost))
