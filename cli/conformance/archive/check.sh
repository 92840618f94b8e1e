#!/usr/bin/env bash
# Packs GCNSPV with the examples, and runs the archive here and in a root that has only a driver.
set -euo pipefail
program=${1:?usage: $0 GCNSPV}
here=$(dirname "$(realpath "$0")")
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
export MESA_SHADER_CACHE_DISABLE=true

fail() {
  echo "$*" >&2
  exit 1
}

libraries_of() {
  ldd "$1" | grep -o '/[^ ]*'
}

"$here/pack.py" "$program" "$here/../../../examples" -o "$root/packed.tar.gz"
mkdir "$root/a folder"
tar xf "$root/packed.tar.gz" -C "$root/a folder"
unpacked="/a folder/gcnspv-tests"

echo "-- a system that has them keeps its own glibc and libstdc++"
loaded=$(LD_DEBUG=libs "$root$unpacked/gcnspv" --version 2>&1 | grep 'calling init')
grep -q '/lib/own/libfmt' <<<"$loaded" || fail "It does not use the packed libfmt."
! grep -E 'gcnspv-tests/lib/(glibc|libstdc)' <<<"$loaded" || fail "It hides the system's."

echo "-- a libstdc++ that is too old is passed over"
mkdir "$root/old"
cc -shared -x c /dev/null -o "$root/old/libstdc++.so.6" \
  -Wl,-soname,libstdc++.so.6,--version-script=<(echo 'GLIBCXX_3.4 { local: *; };')
LD_LIBRARY_PATH=$root/old "$root$unpacked/gcnspv" --version

echo "-- a run that fails still leaves its results"
! VK_ICD_FILENAMES=$root/none.json "$root$unpacked/run" >/dev/null 2>&1 || fail "It passes with no driver."
grep -q '"failed": 2' "$root$unpacked/results/cases.json" || fail "The cases have no report."

if ! unshare --map-root-user true; then
  echo "-- skipped the bare root, as this system allows no user namespace"
  exit
fi
echo "-- a root with lavapipe, but no Vulkan loader and no glibc that the program can find"
manifest=/usr/share/vulkan/icd.d/lvp_icd.$(uname -m).json
driver=$(grep -o '/[^"]*\.so' "$manifest")
cp --parents "$manifest" "$driver" "$root"
mkdir "$root/shell"
cp /bin/sh "$root/shell"
libraries_of /bin/sh | xargs cp -t "$root/shell"
libraries_of "$driver" | grep -Ev '/(ld-|lib(c|m)\.so)' | xargs cp --parents -t "$root"

in_root() {
  local linker=("$root"/shell/ld-*)
  env -i MESA_SHADER_CACHE_DISABLE=true unshare --map-root-user --root "$root" \
    "${linker[0]#"$root"}" --library-path /shell /shell/sh "$unpacked/gcnspv" "$@"
}
in_root run "$unpacked/cases" | grep -x '2 passed, 0 failed'
in_root conform --filter scalar/s_add_u32 --report /results.json >/dev/null
grep '"device": "llvmpipe' "$root/results.json"
