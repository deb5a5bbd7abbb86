"""What a suite declares, and how each declaration becomes rows of the table."""

import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from .machine import peak_extra_bytes
from .report import Row, memory_row, speed_row
from .timing import best_times

Call = Callable[[], Any]
# Does the untimed set-up for a workload, and returns the call to time.
Prepare = Callable[[Any], Call]
# Given pbrpy's result and a peer's, raises AssertionError if they disagree.
Check = Callable[[Any, Any], None]


def lazy(name: str) -> Prepare:
    """The function "module:name" of peers/, imported on use so that a filtered run starts fast."""
    return lambda workload: pkgutil.resolve_name(f"{__package__}.peers.{name}")(workload)


@dataclass(frozen=True)
class Peer:
    """What pbrpy is compared with."""

    name: str
    prepare: Prepare
    check: Check | None  # None where the peer computes something else


@dataclass(frozen=True)
class SpeedCase:
    """One workload, timed on pbrpy and on each peer."""

    name: str
    workload: Callable[[], Any]
    prepare: Prepare
    peers: Sequence[Peer]
    samples: int | None = None  # given, times are shown per sample

    @property
    def peer_names(self) -> list[str]:
        return [peer.name for peer in self.peers]

    def run(self, peer_names: Sequence[str], rounds: int) -> Iterator[Row]:
        peers = [peer for peer in self.peers if peer.name in peer_names]
        workload = self.workload()
        ours = self.prepare(workload)
        theirs = [peer.prepare(workload) for peer in peers]
        expected = ours()
        for peer, call in zip(peers, theirs, strict=True):
            result = call()  # also compiles and warms
            if peer.check:
                try:
                    peer.check(expected, result)
                except AssertionError as error:
                    error.add_note(f"pbrpy and {peer.name} disagree in '{self.name}'")
                    raise
        our_time, *their_times = best_times([ours, *theirs], rounds)
        for peer, time in zip(peers, their_times, strict=True):
            yield speed_row(self.name, peer.name, our_time, time, self.samples)


@dataclass(frozen=True)
class MemoryCase:
    """The memory that a call takes beyond the array that it returns."""

    name: str
    workload: Callable[[], Any]
    prepare: Prepare

    @property
    def peer_names(self) -> list[str]:
        return [""]

    def run(self, peer_names: Sequence[str], rounds: int) -> Iterator[Row]:
        yield memory_row(self.name, peak_extra_bytes(self.prepare(self.workload())))


class Case(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def peer_names(self) -> list[str]: ...

    def run(self, peer_names: Sequence[str], rounds: int) -> Iterator[Row]: ...
