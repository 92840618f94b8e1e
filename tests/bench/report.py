"""Prints the tables of docs/performance.md.

SHARED is a folder with engines, cases/compute and cases/real. The round trips also need RADV
and --aco-stats, and are left out without. Only the sections `time`, `workloads` and `threads` depend
on the machine; leave it idle for those.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import sections
from measuring import Bench


def measure(section, build, args):
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(build, args.shared, Path(scratch), args.aco_stats, args.build)
        return list(sections.ALL[section](bench))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--beside", type=Path, metavar="BUILD",
                        help="measure another build too, and print its figures in brackets")
    parser.add_argument("--aco-stats", type=Path,
                        help="a program that prints a line of JSON with ACO's \"Instructions\" for "
                             "each module of the pipeline that it is given")
    parser.add_argument("--only", nargs="+", choices=sections.ALL, default=list(sections.ALL))
    parser.add_argument("--check", action="store_true",
                        help="fail if a figure that does not depend on the machine is past its bound")
    args = parser.parse_args()

    past = []
    for name in args.only:
        tables = measure(name, args.build, args)
        for table, other in zip(tables, measure(name, args.beside, args) if args.beside else []):
            table.put_beside(other)
        for table in tables:
            print(table.markdown(), end="\n\n", flush=True)
            past += table.past_bounds
    for figure in past:
        print("past its bound:", figure, file=sys.stderr)
    return 1 if args.check and past else 0


if __name__ == "__main__":
    sys.exit(main())
