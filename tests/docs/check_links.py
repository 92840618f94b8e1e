#!/usr/bin/env python3
"""Checks that the manual's relative links and anchors resolve, and that each page that code names exists."""

import os
import re
import unittest
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]


def prose_of(page):
    """The text with its fenced blocks emptied, so that line numbers hold."""
    return re.sub(r"(?ms)^ *```.*?^ *```", lambda block: "\n" * block[0].count("\n"),
                  page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them: a repeated heading gets -1, -2 and so on."""
    names = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
                    for heading in re.findall(r"(?m)^#+ +(.*?) *$", prose_of(page)))
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def references(root):
    """Each as the file that holds it, its match, and the path that it names."""
    pages = sorted([*root.glob("*.md"), *root.glob("docs/*.md")])
    for page in pages:
        text = re.sub(r"`[^`\n]*`", "", prose_of(page))
        for link in re.finditer(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)", text):
            yield page, link, page.parent / link[1] if link[1] else page
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name == ".ci" or not name.startswith((".", "build"))]
        for path in (Path(folder, name) for name in names):
            if path.suffix != ".md" and path != Path(__file__).resolve() and path.is_file():
                text = path.read_text(encoding="latin-1")
                for link in re.finditer(r"(?<![\w/])(docs/[\w-]+\.md)(?:#([\w-]+))?", text):
                    yield path, link, root / link[1]


def broken_links(root):
    broken = []
    for source, link, target in references(root):
        if not target.exists() or (link[2] and link[2] not in anchors_of(target)):
            line = link.string.count("\n", 0, link.start()) + 1
            broken.append(f"{source.relative_to(root)}:{line}: {link[0].strip('()]')}")
    return broken


class Links(unittest.TestCase):
    maxDiff = None

    def test_the_manual_has_no_broken_link(self):
        self.assertEqual(broken_links(ROOT), [])

    def test_each_kind_of_broken_link_is_found(self):
        with TemporaryDirectory() as folder:
            root = Path(folder)
            (root / "docs").mkdir()
            (root / "docs/a.md").write_text("# The `T#`, twice\n```\n# Code\n```\n[ok](#the-t-twice) [no](#code)\n")
            (root / "README.md").write_text("[ok](docs/a.md) [ok](https://example.org)\n[`no`](docs/b.md)\n")
            (root / "main.cpp").write_text("// See docs/a.md.\n// See docs/c.md.\n")
            self.assertEqual(broken_links(root),
                             ["README.md:2: docs/b.md", "docs/a.md:5: #code", "main.cpp:2: docs/c.md"])


if __name__ == "__main__":
    unittest.main()
