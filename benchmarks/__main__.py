"""Time pbrpy beside other tools and print a Markdown table for each suite.

Name suites to run only those. Any other word keeps the rows that have it in their case or peer;
commas give alternatives:

    python -m benchmarks preview overheads
    python -m benchmarks eval 64Ki varying numba-flat
    python -m benchmarks eval 1Mi,8Mi uniform jax,drjit
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from . import machine, report
from .cases import Case
from .suites import SUITES


def select(words: Sequence[str]) -> Iterator[tuple[str, Case, list[str]]]:
    """Each case that the words ask for, with its suite and the peers that they ask for."""
    suites = [name for name in SUITES if name in words] or list(SUITES)
    filters = [word for word in words if word not in SUITES]
    for suite in suites:
        for case in SUITES[suite]:
            peers = [p for p in case.peer_names if report.has_words(f"{case.name} {p}", filters)]
            if peers:
                yield suite, case, peers


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("words", nargs="*", help=f"suites ({', '.join(SUITES)}) and filters")
    parser.add_argument("--rounds", type=int, default=7, help="turns for each tool (default: 7)")
    parser.add_argument("--list", action="store_true", help="name the cases and peers; run nothing")
    arguments = parser.parse_intermixed_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    selection = list(select(arguments.words))
    if not selection:
        parser.error(f"no row matches '{' '.join(arguments.words)}'; --list shows them all")

    if arguments.list:
        for _, case, peers in selection:
            print(f"{case.name:30}", *peers)
        return
    print(machine.describe(), flush=True)
    for _, cases in groupby(selection, itemgetter(0)):
        rows = [row for _, case, peers in cases for row in case.run(peers, arguments.rounds)]
        print(f"\n{report.table(rows)}", flush=True)


if __name__ == "__main__":
    main()
