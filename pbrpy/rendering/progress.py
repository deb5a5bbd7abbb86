"""A progress bar for a render that turns out to be long."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_PATIENCE = 3.0  # seconds


@contextmanager
def progress_bar(paths: int, *, shown: bool) -> Iterator[Callable[[int], None]]:
    """Gives the function to call with each number of paths that have been traced."""
    started, done, bar = time.monotonic(), 0, None

    def report(more: int) -> None:
        nonlocal done, bar
        done += more
        if bar is not None:
            bar.update(more)
        elif shown and done < paths and time.monotonic() - started > _PATIENCE:
            from tqdm import tqdm

            bar = tqdm(total=paths, initial=done, unit=" paths", unit_scale=True, leave=False)
            stack.enter_context(bar)

    with ExitStack() as stack:
        yield report
