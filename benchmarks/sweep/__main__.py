"""Time every public call at a tiny, a usual and a large size, and print a Markdown table.

Words keep the rows that have them all; commas give alternatives:

    python -m benchmarks.sweep eval,pdf float32
    PBRPY_ISA=avx2 python -m benchmarks.sweep preview cpu

"first" is the first tiny call, with whatever it imports, compiles and prepares. "copies" is the
large call's time over that of a NumPy copy that moves as many bytes as its arrays hold.
"""

import argparse

import pbrpy

from .. import machine
from ..report import duration, figure, has_words, header, line
from . import arrays, files, pictures, tools
from .probe import Probe, measure, seconds_per_byte
from .summary import SUMMARY

PROBES = [*arrays.PROBES, *pictures.PROBES, *files.PROBES, *tools.PROBES]
TITLES = "call", "sizes", "tiny", "usual", "large", "first", "copies"
# A call whose arrays are smaller is not bound by memory.
LEAST_BYTES = 2**22


def row(probe: Probe) -> list[str]:
    timings = [measure(probe.prepare(size)) for size in probe.sizes]
    times = [duration(timing.later) for timing in timings]
    tiny, usual, large = times if len(times) == 3 else ("", *times, "")[:3]
    last = timings[-1]
    copies = (
        figure(last.later / last.moved / seconds_per_byte()) if last.moved > LEAST_BYTES else ""
    )
    sizes = ", ".join(map(str, probe.sizes)) if len(times) > 1 else ""
    first = duration(timings[0].first)
    return [probe.name, sizes, tiny, usual, large, first, copies]


def summary_row(probe: Probe) -> list[str]:
    """Its last cell repeats the large call on AVX2."""
    cells, again = row(probe)[:5], ""
    if len(probe.sizes) == 3 and "avx2" in pbrpy.instruction_sets():
        usual = pbrpy.instruction_set()
        pbrpy.set_instruction_set("avx2")
        again = duration(measure(probe.prepare(probe.sizes[-1])).later)
        pbrpy.set_instruction_set(usual)
    return [*cells, again]


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.sweep",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("words", nargs="*")
    parser.add_argument("--summary", action="store_true", help="the table in docs/performance.md")
    arguments = parser.parse_args()
    probes, titles, cells = PROBES, TITLES, row
    if arguments.summary:
        by_name = {probe.name: probe for probe in PROBES}
        probes = [by_name[name] for name in SUMMARY]
        titles, cells = (*TITLES[:5], "large, AVX2"), summary_row
    print(machine.describe(), header(titles), sep="\n\n")
    for probe in probes:
        if has_words(probe.name, arguments.words):
            print(line(cells(probe)), flush=True)


if __name__ == "__main__":
    main()
