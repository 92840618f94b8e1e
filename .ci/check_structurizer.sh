#!/usr/bin/env bash
# Checks build/gcnspv's structurizer against outside graphs: results on conda-forge's lavapipe,
# growth, no fallback on compiled code, and linear work and memory.
set -euo pipefail
usage="usage: $0 SHARED_FOLDER CONDA_PREFIX"
shared=$(realpath "${1:?$usage}")
conda=$(realpath "${2:?$usage}")
cd "$(dirname "$0")/.."
gcnspv=build/gcnspv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

echo "-- graphs, validated and run"
c++ -std=c++17 "$shared/tools/run_spirv.cpp" -lvulkan -o "$scratch/run_spirv"
VK_ICD_FILENAMES=$conda/share/vulkan/icd.d/lvp_icd.$(uname -m).json \
  python3 .ci/check_graphs.py "$gcnspv" "$shared/cases/cfg" \
  --validator "$conda/bin/spirv-val" --runner "$scratch/run_spirv"

echo "-- no fallback on compiled code"
for case in "$shared"/cases/compute/flow/*.case.json; do
  "$gcnspv" cfg "$case" -o "$scratch/cfg.dot"
  if ! grep -q 'fallbacks 0,' "$scratch/cfg.dot"; then
    echo "FAIL $case: takes the fallback"
    exit 1
  fi
done

echo "-- work and memory at 1,000 and 10,000 blocks"
for blocks in 1000 10000; do
  python3 "$shared/tools/gen_cfg.py" --blocks "$blocks" --out "$scratch/$blocks"
done
python3 .ci/check_scaling.py "$gcnspv" "$scratch"/{1000,10000} --assembler "$conda/bin/spirv-as"
