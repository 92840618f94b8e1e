"""Orders piglit's tests, so that any first N of them are a fair set."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable

# Written tests of these subjects come up sooner, so that a set of 5,000 has them all.
FAVOURED = re.compile(r"^tests/.*(geometry|\bgs\b|tessellation|\bt[ce]s\b|compute|image|atomic)")
FAVOURED_WEIGHT = 4


def folder_of(test: str) -> str:
    """Such as tests/spec/glsl-1.50. The generated tests of a specification count as another."""
    return "/".join(test.split("/")[:-1][:3])


def in_seeded_order(tests: Iterable[str], seed: int) -> list[str]:
    """The folders take turns, so that thousands of generated tests do not crowd out the rest."""
    def shuffled(test: str) -> bytes:
        return hashlib.sha256(f"{seed} {test}".encode()).digest()

    groups = defaultdict(list)
    for test in sorted(tests, key=shuffled):
        groups[folder_of(test), bool(FAVOURED.search(test))].append(test)
    turns = {test: index // FAVOURED_WEIGHT if is_favoured else index
             for (_, is_favoured), group in groups.items() for index, test in enumerate(group)}
    return sorted(turns, key=lambda test: (turns[test], shuffled(test)))
