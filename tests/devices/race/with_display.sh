#!/bin/sh
# with_display.sh ROOT COMMAND...: runs a command with the Xvfb that is unpacked in ROOT.
# It needs mount, network and process namespaces of its own, and an empty working folder.
set -eu
root=$1
shift

# Xvfb has the system's shell run /usr/bin/xkbcomp, so it is shown a /usr/bin of just those two.
mkdir bin
cp /bin/sh "$root/usr/bin/xkbcomp" bin
mkfifo display
# shellcheck disable=SC2016
unshare --mount sh -c 'mount --no-mtab --bind bin /usr/bin && exec "$@"' sh \
  "$root/usr/bin/Xvfb" -displayfd 3 -nolisten unix -noreset -xkbdir "$root/usr/share/X11/xkb" \
  3>display &
read -r number <display
DISPLAY=":$number" "$@"
