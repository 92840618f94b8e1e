"""Replays a recording on a test device, and reads what that prints."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from cache import say
from packages import Unpacked
from race.recording import environment_of

RUN = Path(__file__).resolve().parents[1] / "run"
PICTURE = re.compile(r"Wrote \./(\d+)\.png")
COUNT = re.compile(r"([a-z ]+): (\d+)")
COMPLAINT = re.compile(r"^guest: |VUID-|SYNC-HAZARD|failed to get snapshot")


@dataclass
class Replay:
    name: str
    folder: Path
    # What --statistics counted in each frame, by its last call; and after the last frame.
    frames: dict[int, Counter[str]] = field(default_factory=dict)
    totals: Counter[str] = field(default_factory=Counter)
    complaints: list[str] = field(default_factory=list)

    def picture(self, call: int) -> Path:
        return self.folder / f"{call:010}.png"

    def read(self, lines: Iterable[str], frame_count: int) -> None:
        for line in map(str.rstrip, lines):
            if COMPLAINT.search(line):
                self.complaints.append(line)
            elif count := COUNT.fullmatch(line):
                self.totals[count[1]] += int(count[2])
            elif picture := PICTURE.fullmatch(line):
                self.frames[int(picture[1])], self.totals = self.totals, Counter()
                say(f"{self.name}: frame {len(self.frames)} of {frame_count}")


def replay(game: Unpacked, trace: Path, calls: list[int], device: list[str], name: str,
           folder: Path) -> Replay:
    """Leaves a picture for each of the calls in the folder, and all the output in log.txt."""
    say(f"{name}: loading the track")
    folder.mkdir()
    result = Replay(name, folder)
    command: list[str | Path] = [
        RUN, "--cpu-limit", "0", *device,
        # eglretrace asks for the size of its surface only if EGL's symbols are global.
        "sh", "-c", 'LD_PRELOAD="$LD_PRELOAD:libEGL.so.1" exec stdbuf -oL "$@"', "sh",
        game.root / "usr/bin/eglretrace", "--headless", "--snapshot-prefix=./",
        f"--snapshot={','.join(map(str, calls))}", trace]
    environment = os.environ | environment_of(game) | {"WAFFLE_PLATFORM": "surfaceless_egl"}
    with ((folder / "log.txt").open("w", buffering=1) as log,
          subprocess.Popen(command, cwd=folder, env=environment, text=True, errors="replace",
                           stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                           stderr=subprocess.STDOUT) as child):
        result.read((line for line in child.stdout or [] if log.write(line)), len(calls))
    if child.returncode != 0 or list(result.frames) != calls:
        result.complaints.append(f"it ended with status {child.returncode}, after "
                                 f"{len(result.frames)} frames: see {log.name}")
    return result
