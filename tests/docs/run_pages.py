#!/usr/bin/env python3
"""Follows the walk-throughs: runs the ```sh blocks of each page in a scratch copy of the repository.

Each block gets a new shell at the root of that copy, with gcnspv on the PATH. If the next block is a
```text block, the commands must print just that, standard error included, and they may fail. In it,
a line `...` stands for any lines, and `...` within a line for any characters. Otherwise every command
must succeed.

A page with the comment `<!-- needs an installation` is followed only if it is named.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def matches(expected, output):
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..."
        else ".*".join(map(re.escape, line.rstrip().split("..."))) + r"[ \t]*\n"
        for line in expected.splitlines())
    return re.fullmatch(pattern, output if output.endswith("\n") or not output else output + "\n")


def steps_of(page):
    """Each block of commands, with the output that the page shows for it or None."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)
    return [(body, after if kind_after == "text" else None)
            for (kind, body), (kind_after, after) in zip(blocks, blocks[1:] + [("", "")])
            if kind == "sh"]


def follow(steps, gcnspv, keep):
    """What went wrong, or None."""
    with tempfile.TemporaryDirectory() as scratch:
        copy, programs = Path(scratch, "gcnspv"), Path(scratch, "bin")
        shutil.copytree(ROOT, copy, symlinks=True, ignore=shutil.ignore_patterns(".*", "build", "build-*"))
        programs.mkdir()
        (programs / "gcnspv").symlink_to(gcnspv.resolve())
        environment = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        for commands, expected in steps:
            strictness = ["-e", "-o", "pipefail"] if expected is None else []
            run = subprocess.run(["bash", *strictness, "-c", commands], cwd=copy, env=environment,
                                 stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                 stderr=subprocess.STDOUT, text=True, errors="replace", timeout=600)
            if expected is None and run.returncode != 0:
                return f"{commands}-- failed with status {run.returncode}:\n{run.stdout}"
            if expected is not None and not matches(expected, run.stdout):
                return f"{commands}-- printed:\n{run.stdout}-- and the page shows:\n{expected}"
        if keep:
            shutil.move(copy, keep)
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gcnspv", type=Path)
    parser.add_argument("pages", type=Path, nargs="*", help="by default, all of docs/ that have commands")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for one page: move the copy here afterwards")
    arguments = parser.parse_args()
    pages = arguments.pages or [page for page in sorted(ROOT.glob("docs/*.md")) if steps_of(page)
                                and "<!-- needs an installation" not in page.read_text(encoding="utf-8")]
    passed = 0
    for page in pages:
        steps = steps_of(page)
        fault = follow(steps, arguments.gcnspv, arguments.keep) if steps else "it has no ```sh block"
        print(f"FAIL {page.name}:\n{fault}" if fault else f"PASS {page.name}: {len(steps)} blocks")
        passed += fault is None
    return 0 if pages and passed == len(pages) else 1


if __name__ == "__main__":
    sys.exit(main())
