#!/usr/bin/env python3
"""Tests how `supertuxkart` reads and judges replays. It needs no game and no device."""

import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from unittest import mock

from race.recording import race_frames
from race.replay import Replay
from race.report import Frame, faults_of, figures_of, write_page

FRAMES = ["requests: 900", "nanoseconds in requests: 70000000", "Wrote ./0000000005.png",
          "requests: 300", "nanoseconds in requests: 1000000",
          "requests: 2", "nanoseconds in requests: 250000", "Wrote ./0000000009.png"]
COUNTS = ["guest shaders: 3", "variants: 4", "variants with the lane model: 3",
          "variants with the folded model: 1"]


class Judging(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(mock.patch("race.replay.say"))
        self.reference = self.replay("reference")
        self.first = self.replay("first <i>", *COUNTS, "shaders translated: 4")
        self.second = self.replay("second", "shaders translated: 0", "shaders loaded: 4")
        self.frame = Frame("first", 9, [self.first.picture(9)], psnr=35, contrast=30)

    def replay(self, name, *lines):
        replay = Replay(name, self.folder / name)
        replay.read([*FRAMES, *lines], 2)
        return replay

    def faults(self, **changes):
        return faults_of([replace(self.frame, **changes)], self.reference, self.first, self.second)

    def assert_one_fault(self, text, **changes):
        self.assertEqual([text in fault for fault in self.faults(**changes)], [True])

    def test_good_replays_pass_with_their_figures(self):
        self.assertEqual(self.faults(), [])
        figures = figures_of([self.frame], self.first, self.second)
        self.assertEqual(figures["variants with the folded model"], "1 (25.0%)")
        self.assertEqual(figures["lookups in the median frame"], "302, in 1.25 ms")

    def test_a_poor_or_blank_frame_fails(self):
        self.assert_one_fault("34.90 dB", psnr=34.9)
        self.assert_one_fault("blank", contrast=0)

    def test_a_refusal_or_a_validation_message_fails(self):
        for line in ("guest: at 0x100, s_trap: it is refused", "Error: [ VUID-vkCmdDraw-1 ]"):
            self.first.complaints.clear()
            self.first.read([line], 2)
            self.assert_one_fault(line)

    def test_a_second_replay_that_translates_fails(self):
        self.second.read(["shaders translated: 1"], 2)
        self.assert_one_fault("translated 1")

    def test_replays_that_never_reached_gcnspv_fail(self):
        self.first = self.replay("silent")
        self.assert_one_fault("no shader")

    def test_names_stay_text(self):
        page = self.folder / "index.html"
        write_page(page, [self.frame], {"<b>": "&"}, ["<script>"])
        text = page.read_text()
        self.assertNotRegex(text, "<(b|i|script)>")
        for part in ("&lt;script&gt;", "&lt;b&gt;", 'src="first%20%3Ci%3E/0000000009.png"'):
            self.assertIn(part, text)

    def test_loading_screens_are_no_frames_of_the_race(self):
        swap, mesh = "glXSwapBuffers(dpy = 1)", "glDrawElementsInstanced(count = 3)"
        calls = [swap, mesh, mesh, swap, swap, mesh, swap, mesh]
        self.assertEqual(race_frames("\n".join(f"{n} {call}" for n, call in enumerate(calls))),
                         [3, 6])


if __name__ == "__main__":
    unittest.main()
