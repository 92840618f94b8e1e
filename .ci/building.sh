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

# Compares the names on standard input with the functions that a public header declares.
expect_api() {
  diff <(grep -oP '^GCNSPV_API .*?\Kgcnspv_\w+(?=\()' "emulator-hooks/include/gcnspv/$1" | sort) \
    <(sort) || fail "The exports differ from $1."
}

# With no build type nothing is optimised, which halves the time.
build_project() {
  quietly cmake -S "$1" -B "$2" "${@:3}"
  quietly cmake --build "$2"
}
