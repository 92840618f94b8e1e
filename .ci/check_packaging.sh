#!/usr/bin/env bash
# Gets gcnspv into other projects in each way that docs/installing.md describes, and runs the
# examples there. BUILD is a finished static build with the program.
set -euo pipefail
shopt -s inherit_errexit
build=$(realpath "${1:?usage: $0 BUILD}")
cd "$(dirname "$0")/.."
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# The .deb is unpacked here, so this is also an installation that has been moved.
packaged=$work/deb/usr
examples=$packaged/share/doc/gcnspv/examples
without_vulkan=(-DCMAKE_DISABLE_FIND_PACKAGE_{VulkanHeaders,SQLite3,SPIRV-Tools,nlohmann_json}"=ON")

# shellcheck source=.ci/building.sh
source .ci/building.sh

run_examples() {
  local check=$checkout/tests/examples/check_examples.py
  quietly "$check" --translate-shader "$1"
  quietly "$check" --emulator "$2" --gcnspv "$packaged/bin/gcnspv"
}

shared_exports() {
  nm --dynamic --defined-only --format=just-symbols "$1"
}

# The standard library's templates are weak, and no flag hides them in an archive.
static_exports() {
  readelf --syms --wide "$1" | awk '$5 == "GLOBAL" && $6 == "DEFAULT" && $7 != "UND" { print $8 }'
}

use_find_package() {
  local prefix=$1 out=$2
  build_project "$examples/translate-shader" "$out/c" -DCMAKE_PREFIX_PATH="$prefix" \
    "${without_vulkan[@]}"
  build_project "$examples/emulator" "$out/emulator" -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_UNITY_BUILD=ON
  run_examples "$out/c/translate-shader" "$out/emulator/emulator"
}

use_pkg_config() (
  local prefix=$1 out=$2 flags
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib
  mkdir "$out"
  read -ra flags <<<"$(pkg-config --cflags --libs gcnspv)"
  cc -std=c11 "$examples/translate-shader/main.c" -o "$out/c" "${flags[@]}"
  read -ra flags <<<"$(pkg-config --cflags --libs gcnspv-vulkan vulkan)"
  local host=$packaged/share/gcnspv/reference-host
  quietly glslangValidator --target-env vulkan1.1 --vn sampleCopierSpirv \
    -o "$out/sample_copier_spirv.h" "$host/sample_copier.comp"
  printf '#include "%s"\n' "$examples"/emulator/{,*/}*.cpp "$host"/*.cpp >"$out/all.cpp"
  c++ -std=c++20 -I "$host/.." -I "$out" "$out/all.cpp" -o "$out/emulator" "${flags[@]}" -lfmt
  run_examples "$out/c" "$out/emulator"
)

part "the .deb"
quietly cpack --config "$build/CPackConfig.cmake" -B "$work/cpack"
dpkg-deb --extract "$work"/cpack/*.deb "$work/deb"
for package in libc6 libstdc++6 libvulkan1 libvulkan-dev libfmt-dev libsqlite3-dev spirv-tools; do
  dpkg-deb --field "$work"/cpack/*.deb Depends | grep -qwF "$package" ||
    fail "The .deb does not depend on $package."
done
quietly "$packaged/bin/gcnspv" run "$examples"
quietly cmake --install "$build" --prefix "$work/static"
diff <(cd "$packaged" && find . | sort) <(cd "$work/static" && find . | sort)
diff -r emulator-hooks/include "$packaged/include"

part "static libraries"
static_exports "$packaged/lib/libgcnspv.a" | expect_api gcnspv.h
static_exports "$packaged/lib/libgcnspv-vulkan.a" | expect_api vulkan.h
# The program has each of these, so that a rename cannot empty the check.
nm --demangle --defined-only "$build/gcnspv" >"$work/program-symbols"
nm --demangle --defined-only "$packaged/lib/libgcnspv-vulkan.a" >"$work/cache-symbols"
for runner in parseCase JsonField:: InterpreterBackend:: vulkan::replay vulkan::Executor::; do
  grep -qF "gcnspv::$runner" "$work/program-symbols" || fail "The program has no $runner."
  ! grep -qF "gcnspv::$runner" "$work/cache-symbols" || fail "The cache links $runner."
done
use_find_package "$work/static" "$work/static-cmake"
use_pkg_config "$packaged" "$work/static-pkg-config"

part "the walk-through on embedding"
CMAKE_PREFIX_PATH=$work/static tests/docs/run_pages.py "$work/static/bin/gcnspv" docs/first-embedding.md

part "FetchContent"
# A repository of the files as they are now, committed or not.
git init --quiet --initial-branch main "$work/repository"
git ls-files -z --cached --others --exclude-standard |
  tar --create --null --ignore-failed-read --files-from - | tar --extract -C "$work/repository"
git -C "$work/repository" add --all
git -C "$work/repository" -c user.name=check -c user.email=check@localhost commit --quiet -m Check
cp -r tests/examples/parent "$work/parent"
from_git=(-DGCNSPV_GIT_URL="file://$work/repository" -DGCNSPV_WERROR=ON)
fetched=$work/fetched
build_project "$work/parent" "$fetched" "${from_git[@]}" -DEXAMPLES="$examples"
[[ ! -e $fetched/compile_commands.json ]] || fail "gcnspv made its parent export compile commands."
run_examples "$fetched/translate-shader/translate-shader" "$fetched/emulator/emulator"

part "shared libraries"
build_project "$work/parent" "$fetched" -DBUILD_SHARED_LIBS=ON -DGCNSPV_INSTALL=ON
quietly cmake --install "$fetched" --prefix "$work/before-moving"
mv "$work/before-moving" "$work/shared"
rm -rf "$fetched"
shared_exports "$work/shared/lib/libgcnspv.so" | expect_api gcnspv.h
shared_exports "$work/shared/lib/libgcnspv-vulkan.so" | expect_api vulkan.h
ldd "$work/shared/lib/libgcnspv.so" | (! grep -E 'libvulkan|sqlite|SPIRV') ||
  fail "The core needs more than it should."
ldd "$work/shared/lib/libgcnspv-vulkan.so" | (! grep -E 'libvulkan|not found') ||
  fail "gcnspv-vulkan must find the core, and leave the loader to its host."
use_find_package "$work/shared" "$work/shared-cmake"
use_pkg_config "$work/shared" "$work/shared-pkg-config"

part "the example's own FetchContent, for mingw-w64"
# check_hosts.sh builds the libraries for Windows.
quietly cmake -S "$examples/translate-shader" -B "$work/windows" "${from_git[@]}" \
  "${without_vulkan[@]}" --toolchain "$checkout/tests/examples/mingw.cmake"

part "done"
