# shellcheck shell=bash
# For the checks that build other projects. They set `work` to a scratch folder.

part() {
  printf -- '-- %s (at %d s)\n' "$1" "$SECONDS"
}

fail() {
  echo "$*" >&2
  exit 1
}

quietly() {
  "$@" >"${work:?}/log" 2>&1 || fail "$(cat "$work/log")"$'\n'"This failed: $*"
}

# With no build type nothing is optimised, which halves the time.
build_project() {
  quietly cmake -S "$1" -B "$2" "${@:3}"
  quietly cmake --build "$2"
}
