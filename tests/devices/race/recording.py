"""Records a race of SuperTuxKart with apitrace."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from cache import SetupError, output_of
from packages import Unpacked

GAME_OPTIONS = [
    # Four karts drive themselves for a second, with no menu and no countdown before it.
    "--race-now", "--profile-time=1", "--track=lighthouse", "--numkarts=4", "--seed=1",
    "--windowed", "--screensize=640x360", "--disable-hd-textures", "--no-sound", "--xmas=2",
    "--easter=2", "--enable-dynamic-lights", "--shadows=512", "--enable-ssao", "--enable-bloom",
    "--enable-glow",
    # No buffer stays mapped, as a recording would miss the writes to it.
    "--apitrace"]
CALL = re.compile(r"^(\d+) (glXSwapBuffers|glDrawElementsInstanced)\(", re.MULTILINE)


def environment_of(game: Unpacked) -> dict[str, str]:
    """For the unpacked programs."""
    return {"PATH": os.environ["PATH"],
            "LD_LIBRARY_PATH": f"{game.libraries}:{game.libraries}/pulseaudio"}


def record(game: Unpacked, trace: Path) -> None:
    """The game has a home of its own, and no network."""
    log = trace.with_suffix(".log")
    with tempfile.TemporaryDirectory(dir=trace.parent) as home, log.open("w") as output:
        finished = subprocess.run(
            ["unshare", "--map-root-user", "--net", "--pid", "--kill-child",
             "sh", Path(__file__).with_name("with_display.sh"), game.root,
             game.root / "usr/bin/apitrace", "trace", "--output", trace.name,
             game.root / "usr/games/supertuxkart", *GAME_OPTIONS],
            cwd=home, stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=False,
            env=environment_of(game) | {
                "HOME": home,
                "SUPERTUXKART_DATADIR": str(game.root / "usr/share/games/supertuxkart"),
                "LIBGL_DRIVERS_PATH": str(game.libraries / "dri"),
                # The game draws no fewer than 20 frames for a second of the race. On one thread it
                # draws no more either, so the replays are as long on any machine.
                "LP_NUM_THREADS": "0",
                "GALLIVM_PERF": "nopt"})
        if finished.returncode != 0:
            raise SetupError(f"the game could not be recorded: see {log}")
        Path(home, trace.name).replace(trace)


def race_frames(calls: str) -> list[int]:
    """The numbers of the calls that end a frame with meshes in it. Loading screens have none."""
    frames = []
    has_meshes = False
    for number, name in CALL.findall(calls):
        if name == "glXSwapBuffers" and has_meshes:
            frames.append(int(number))
        has_meshes = name != "glXSwapBuffers"
    return frames


def list_calls(game: Unpacked, trace: Path) -> str:
    return output_of([game.root / "usr/bin/apitrace", "dump", "--color=never",
                      "--grep=glXSwapBuffers|glDrawElementsInstanced", trace], environment_of(game))
