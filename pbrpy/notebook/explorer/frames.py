"""When to draw what, so that the picture follows a drag and ends sharp."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

Frame = TypeVar("Frame")

QUICK_SECONDS = 0.04
REST_SECONDS = 0.2


class Pacer(Generic[Frame]):
    """Shows a frame for each request before it returns: a draft, when final frames are slow.

    That is what keeps frames from queueing: the browser holds back a widget's changes while the
    kernel handles one, and then sends only the latest. The final frame follows from a timer once
    the requests rest, and is dropped if another came meanwhile.
    """

    def __init__(self, show: Callable[[Frame], None]) -> None:
        self._show = show
        self._showing = threading.Lock()
        self._finishing = threading.Lock()
        self._latest = 0
        self._timer: threading.Timer | None = None
        self._was_slow = False

    def request(
        self, final: Callable[[], Frame], draft: Callable[[], Frame] | None, *, slow: bool
    ) -> None:
        """`slow` says beforehand what timing would show only after one slow frame."""
        with self._showing:
            self._latest += 1
            ticket = self._latest
        if self._timer:
            self._timer.cancel()
        if draft is None or not (slow or self._was_slow):
            self._draw_final(final, ticket)
            return
        self._deliver(draft(), ticket)
        self._timer = threading.Timer(REST_SECONDS, self._finish, (final, ticket))
        self._timer.start()

    def _finish(self, final: Callable[[], Frame], ticket: int) -> None:
        with self._finishing:
            if ticket == self._latest:
                self._draw_final(final, ticket)

    def _draw_final(self, final: Callable[[], Frame], ticket: int) -> None:
        start = time.perf_counter()
        frame = final()
        self._was_slow = time.perf_counter() - start > QUICK_SECONDS
        self._deliver(frame, ticket)

    def _deliver(self, frame: Frame, ticket: int) -> None:
        with self._showing:
            if ticket == self._latest:
                self._show(frame)

    def wait(self) -> None:
        if self._timer:
            self._timer.join()
