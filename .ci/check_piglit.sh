#!/usr/bin/env bash
# Runs the start of the seeded set of piglit's tests through gcnspv: see docs/guests.md.
set -euo pipefail
cd "$(dirname "$0")/.."

tests/devices/piglit --count 400 --time-limit 120 --known tests/devices/shader_tests/known-failures.txt

# This one fails on a real Radeon too, and must not go unnoticed.
unlisted=$(tests/devices/piglit --filter 'packing.*/fs-packHalf2x16' --compiler aco \
  --known /dev/null) && exit 1
grep 'is not listed' <<<"$unlisted"
