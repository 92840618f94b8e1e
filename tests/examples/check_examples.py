#!/usr/bin/env python3
"""Runs builds of the examples as a user would. The pictures are computed here, from geometry."""

import argparse
import functools
import math
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RECORDING = Path(__file__).resolve().parents[2] / "examples/emulator/ripple.pm4"
WIDTH, HEIGHT, CELL, FRAMES = 320, 240, 20, 6
CHECK_BARRIERS = {"VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"}
programs = None


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | CHECK_BARRIERS)


@functools.cache
def expected_frame(number):
    pixels = []
    for y in range(HEIGHT):
        for x in range(WIDTH):
            distance = math.hypot(x // CELL - 4 - number, y // CELL - 5)
            height = 0.5 + 0.5 * math.sin(math.tau * (distance / 8 - number / FRAMES))
            from_middle = math.hypot(*((2 * (p % CELL) + 1) / CELL - 1 for p in (x, y)))
            cover = 255 * min(max(8 * (0.5 + height / 2 - from_middle), 0), 1)
            pixels += (cover * height, cover / 2, cover * (1 - height))
    return pixels


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" é")))


class Emulator(InFolder):
    def play(self, *options, recording=RECORDING):
        """The validation layer prints to standard output, where it would spoil the counts."""
        played = run(programs.emulator, recording, self.folder, "--validate", *options)
        self.assertEqual(played.returncode, 0, played.stderr)
        self.assertRegex(played.stdout, r"\A([a-z ]+: \d+\n)+\Z")
        self.complaints = played.stderr
        self.check_frames()
        return {name: int(count) for name, count in
                (line.split(": ") for line in played.stdout.splitlines())}

    def check_frames(self):
        for number in range(FRAMES):
            path = self.folder / f"frame{number}.ppm"
            *header, pixels = path.read_bytes().split(b"\n", 3)
            self.assertEqual(header, [b"P6", b"320 240", b"255"])
            error = max(abs(a - b) for a, b in zip(pixels, expected_frame(number), strict=True))
            # Half a step of rounding, and Vulkan's sine may be off by 2^-11.
            self.assertLess(error, 1.5, path.name)
            path.unlink()

    def edited(self, old, new):
        text = RECORDING.read_text()
        self.assertIn(old, text)
        path = self.folder / "edited.pm4"
        path.write_text(text.replace(old, new))
        return path

    def test_a_second_start_translates_nothing(self):
        self.assertEqual(self.play(), {"pipelines warmed up": 0, "frames": FRAMES, "pipelines": 2,
                                       "shaders translated": 3, "shaders loaded": 0})
        self.assertEqual(self.complaints, "")
        self.assertEqual(self.play(), {"pipelines warmed up": 2, "frames": FRAMES, "pipelines": 2,
                                       "shaders translated": 0, "shaders loaded": 3})
        self.assertEqual(self.complaints, "")

    def test_shaders_that_are_prepared_are_those_of_the_draws(self):
        self.assertEqual(self.play("--prepare"),
                         {"pipelines warmed up": 0, "pipelines prepared": 2, "frames": FRAMES,
                          "pipelines": 2, "shaders translated": 3, "shaders loaded": 0})
        self.assertEqual(self.play()["pipelines warmed up"], 2)

    def test_generic_shaders_draw_the_same(self):
        self.assertGreater(self.play("--stand-in")["pipelines"], 2)
        self.assertEqual(self.play("--stand-in")["shaders translated"], 0)

    def test_a_captured_draw_replays(self):
        self.play("--capture")
        case = self.folder / "draw.case.json"
        self.assertIn('"expect"', case.read_text())
        replayed = run(programs.gcnspv, "run", case, "--validation-layer")
        self.assertEqual(replayed.stdout, "PASS draw\n1 passed, 0 failed\n")

    def test_packets_and_draws_see_what_the_others_left_in_a_target(self):
        size = 4 * WIDTH * HEIGHT
        spare = 0x100000

        def copy(source, target):
            return f"pm4 c0055000 0 {source:x} 2 {target:x} 2 {size:x}\n"

        def clear(target):
            return f"pm4 c0055000 40000000 0 0 {target:x} 2 {size:x}\n"

        def around_draw(frame):
            target = int(frame[1], 16) << 8 & 0xffffffff
            return (clear(target) + frame[0] + copy(target, spare) + clear(target) +
                    copy(spare, target))

        # Each draw adds to what it finds, and the frames take turns with two targets.
        adds = "pm4 c0016900 1e0 40000101\n"
        path = self.edited("memory 200000000 100000\n", f"memory 200000000 200000\n{adds}")
        text, count = re.subn(r"pm4 c0016900 00000318 (\w+).*\n.*\n.*DRAW_INDEX_AUTO\n",
                              around_draw, path.read_text())
        self.assertEqual(count, FRAMES)
        path.write_text(text)
        self.play(recording=path)

    def test_a_damaged_cache_costs_only_a_notice(self):
        (self.folder / "shaders.cache").write_text("no database" * 100)
        self.assertEqual(self.play()["shaders translated"], 3)
        self.assertIn("shaders.cache", self.complaints)

    def test_a_recording_saved_on_windows_plays(self):
        path = self.folder / "windows.pm4"
        path.write_text(RECORDING.read_text(), encoding="utf-8-sig", newline="\r\n")
        self.play(recording=path)

    def test_bad_recordings_are_explained(self):
        flip = "pm4 c0001000 50494c46"
        for old, new, cause in (
                ("memory 2", "memry 2", "line 2"),
                (flip, "pm4 c0001000 flip", "hexadecimal numbers"),
                ("memory 200000000 100000", "", "must map its memory"),
                ("memory 200000000 100000", "memory 200000000 20000", "307200 bytes at 0x2000400"),
                ("data 200000000 ", "data 300000000 ", "nothing is mapped at 0x300000000"),
                (flip, "pm4 c3ff1000 0", "cut short"),
                (flip, "pm4 c0001e00 0", "packet 0x1e is not modelled"),
                (flip, "pm4 1", "type-3"),
                ("bf810000", "ffffffff", "at 0x2000000")):
            with self.subTest(cause):
                played = run(programs.emulator, self.edited(old, new), self.folder, "--validate")
                self.assertEqual(played.returncode, 1)
                self.assertIn(cause, played.stderr)
                self.assertNotIn("Validation", played.stdout)


class TranslateShader(InFolder):
    def test_it_writes_a_valid_module(self):
        module = self.folder / "squares.spv"
        translated = run(programs.translate_shader, module)
        self.assertEqual(translated.returncode, 0, translated.stderr)
        self.assertIn(f" made {module.stat().st_size // 4} words", translated.stdout)
        bound = re.search(r"set 0, binding 0: (\d+) bytes at 0x200000, written", translated.stdout)
        self.assertGreaterEqual(int(bound[1]), 256 * 4)
        self.assertEqual(run("spirv-val", "--target-env", "vulkan1.1", module).returncode, 0)
        self.assertRegex(run("spirv-dis", module).stdout, r"(?s)GLCompute.*OpIMul.*OpStore")

    def test_it_names_a_file_that_it_cannot_write(self):
        translated = run(programs.translate_shader, self.folder / "none" / "squares.spv")
        self.assertEqual(translated.returncode, 1)
        self.assertIn("squares.spv", translated.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    example = parser.add_mutually_exclusive_group(required=True)
    example.add_argument("--translate-shader")
    example.add_argument("--emulator")
    parser.add_argument("--gcnspv", default="gcnspv", help="replays the emulator's capture")
    programs = parser.parse_args()
    unittest.main(argv=[sys.argv[0], "Emulator" if programs.emulator else "TranslateShader"])
