#!/usr/bin/env bash
# Installs what gcnspv needs on Debian 12, builds it, and runs the examples or the tests.
set -euo pipefail
cd "$(dirname "$0")"

usage() {
  cat <<USAGE
usage: $0 demo [CMAKE OPTION...]   translate and run the example shaders
       $0 test [CMAKE OPTION...]   run the tests
Both install missing Debian packages and build build/gcnspv. EXTRA_PACKAGES names more to install.
USAGE
}

build_packages=(
  g++ cmake make python3 libcli11-dev libfmt-dev libpng-dev libxxhash-dev
  nlohmann-json3-dev spirv-headers spirv-tools libvulkan-dev libvulkan-volk-dev mesa-vulkan-drivers
  glslang-tools libsqlite3-dev libspirv-cross-c-shared-dev
)
test_packages=(
  libgtest-dev libbenchmark-dev llvm-19 clang-19 libclc-19 vulkan-validationlayers libdrm-dev
)

install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here, so these packages are taken to be installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if ! dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update || echo "Going on with the package lists that there are." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}"
}

build() {
  cmake -S . -B build "$@"
  cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

command=${1:-}
shift || true
read -ra extra_packages <<<"${EXTRA_PACKAGES:-}"
case $command in
demo)
  install_missing "${build_packages[@]}" "${extra_packages[@]}"
  build -DGCNSPV_BUILD_TESTS=OFF "$@"
  show build/gcnspv disasm examples/collatz.case.json
  show build/gcnspv translate examples -o build/demo
  show build/gcnspv run examples --png build/demo --show-device
  show ls build/demo
  printf '\nThe draw made this picture: %s\n' "$PWD/build/demo/mandelbrot.png"
  ;;
test)
  install_missing "${build_packages[@]}" "${test_packages[@]}" "${extra_packages[@]}"
  build -DGCNSPV_BUILD_TESTS=ON "$@"
  ctest --test-dir build --output-on-failure --parallel "$(nproc)"
  ;;
-h | --help)
  usage
  ;;
*)
  usage >&2
  exit 2
  ;;
esac
