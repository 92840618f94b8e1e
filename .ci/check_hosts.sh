#!/usr/bin/env bash
# Checks that gcnspv builds and runs where emulators do, and that programs for 0.1.0 still work.
# BUILD is a finished static build with the program. The builds are kept in BUILD/hosts.
# GCNSPV_EXHAUSTIVE=1 also damages hundreds of cache files under Wine.
set -euo pipefail
shopt -s inherit_errexit
build=$(realpath "${1:?usage: $0 BUILD}")
cd "$(dirname "$0")/.."
work=$build/hosts
conda=${XDG_CACHE_HOME:-$HOME/.cache}/gcnspv
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
mkdir -p "$work"

# shellcheck source=.ci/building.sh
source .ci/building.sh

# Gives one of the parent's targets a folder with only its own headers.
link_headers() {
  mkdir -p "$work/headers/$1"
  ln -sf "${@:2}" "$work/headers/$1"
}

build_parent() {
  build_project tests/examples/own-dependencies "$@" -DHEADERS="$work/headers" -DGCNSPV_WERROR=ON \
    -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,SPIRV-Headers,VulkanHeaders,nlohmann_json,SQLite3}"=ON"
}

# Runs the parent's programs, and validates the modules that they leave, as that build cannot.
run_parent() (
  local folder=$1 suffix=$2 least=$3 runner=("${@:4}")
  rm -rf "$work/run"
  mkdir "$work/run"
  cd "$work/run"
  quietly "${runner[@]}" "$folder/host_tests$suffix"
  quietly "${runner[@]}" "$folder/translate-shader$suffix" squares.spv
  local modules=(*.spv)
  ((${#modules[@]} >= least)) || fail "There are only ${#modules[@]} modules."
  for module in "${modules[@]}"; do
    quietly spirv-val --target-env vulkan1.1 "$module"
  done
)

# Wine reaches Vulkan through its display driver, so a server with no display must have ended.
run_in_wine() {
  wineserver --wait
  run_parent "$work/windows" .exe 24 timeout 300 xvfb-run --auto-servernum wine
}

part "the examples of 0.1.0"
released=3e9ed98
if git cat-file -e "$released^{commit}" 2>/dev/null; then
  old=$work/released
  rm -rf "$old"
  mkdir "$old"
  git archive $released examples tests/examples/check_examples.py | tar --extract -C "$old"
  quietly cmake --install "$build" --prefix "$old/prefix"
  for example in emulator translate-shader; do
    build_project "$old/examples/$example" "$old/$example" -DCMAKE_PREFIX_PATH="$old/prefix" \
      -DCMAKE_UNITY_BUILD=ON
    # That release's own tests of them.
    quietly "$old/tests/examples/check_examples.py" "--$example" "$old/$example/$example" \
      --gcnspv "$old/prefix/bin/gcnspv"
  done
  quietly "$old/prefix/bin/gcnspv" run "$old/examples"
  # The game's draws must find the pipelines that came from the old file, and make no others.
  mkdir "$old/game"
  cp tests/store/caches-0.1.0/emulator.cache "$old/game/shaders.cache"
  "$old/emulator/emulator" "$old/examples/emulator/ripple.pm4" "$old/game" | diff - <(
    printf '%s\n' "pipelines warmed up: 2" "frames: 6" "shaders translated: 3" \
      "shaders loaded: 0" "pipelines: 2"
  )
else
  echo "SKIPPED, as this checkout lacks commit $released. A shallow clone needs git fetch --unshallow."
fi

if [[ ! -e $conda/headers/include/fmt || ! -e $conda/windows/Library/bin/sqlite3.dll ]]; then
  part "installing conda-forge's current headers, and its SQLite for Windows"
  create=(micromamba create --yes --quiet --no-deps --channel conda-forge --prefix)
  quietly "${create[@]}" "$conda/headers" fmt spirv-headers libvulkan-headers nlohmann_json
  quietly "${create[@]}" "$conda/windows" --platform win-64 libsqlite
fi
link_headers fmt "$conda/headers/include/fmt"
link_headers SPIRV-Headers "$conda/headers/include/spirv"
link_headers Vulkan-Headers "$conda"/headers/include/{vulkan,vk_video}
link_headers nlohmann_json "$conda/headers/include/nlohmann"
link_headers sqlite3 "$conda/windows/Library/include/sqlite3.h"
link_headers xxhash /usr/include/xxhash.h

part "libc++, with no cache file and no validator"
# Debian's SPIRV-Tools is there to be found, but does not link with libc++.
build_parent "$work/libc++" -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
  -DCMAKE_CXX_FLAGS=-stdlib=libc++ -DSQLITE_LIBRARY=
run_parent "$work/libc++" "" 4

part "libc++, with the parent's SQLite"
build_parent "$work/libc++" -DSQLITE_LIBRARY=-lsqlite3
run_parent "$work/libc++" "" 24

part "Windows"
mingw=x86_64-w64-mingw32
sqlite=$conda/windows/Library/bin/sqlite3.dll
build_parent "$work/windows" -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=$mingw-gcc-posix \
  -DCMAKE_CXX_COMPILER=$mingw-g++-posix -DCMAKE_DISABLE_FIND_PACKAGE_SPIRV-Tools=ON \
  -DSQLITE_LIBRARY="$sqlite" -DBUILD_SHARED_LIBS=OFF
cp "$sqlite" "$work/windows"
for runtime in libstdc++-6 libgcc_s_seh-1 libwinpthread-1; do
  cp "$($mingw-g++-posix -print-file-name=$runtime.dll)" "$work/windows"
done

part "Wine"
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
export LC_ALL=C.UTF-8 # Wine names files in the locale's encoding.
trap 'wineserver --kill || true' EXIT
slice=('--gtest_filter=-*GiveNothingWrong')
[[ -z ${GCNSPV_EXHAUSTIVE:-} ]] || slice=()
quietly timeout 300 wine "$work/windows/store_tests.exe" "${slice[@]}"
run_in_wine

part "DLLs in Wine"
build_parent "$work/windows" -DBUILD_SHARED_LIBS=ON
run_in_wine
$mingw-objdump -p "$(find "$work/windows" -name libgcnspv.dll)" |
  sed -n '/Name Pointer\] Table/,/^$/s/^\t\[.*\] //p' | expect_api gcnspv.h

part "done"
