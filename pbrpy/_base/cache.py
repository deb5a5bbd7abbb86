"""A cache of costly results, bounded in bytes."""

import os
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Generic, TypeVar

Value = TypeVar("Value")

_passing = ContextVar("passing", default=False)


@contextmanager
def passing() -> Iterator[None]:
    """Says that what this thread computes meanwhile will probably be used only once."""
    token = _passing.set(True)
    try:
        yield
    finally:
        _passing.reset(token)


class Cache(Generic[Value]):
    """Keeps the most recently used values, up to `max_bytes` of them as `size_of` counts.

    The newest value stays even if it alone is larger. Threads that miss on one key share one
    computation; those that miss on different keys run side by side.

    With `passing_bytes`, values made within `passing()` get that much room of their own, and so
    neither fill the cache nor push anything out of it.

    A value that was asked for with an `owner` goes when the next value comes, if by then every
    such owner has died.
    """

    def __init__(
        self, max_bytes: int, size_of: Callable[[Value], int], *, passing_bytes: int = 0
    ) -> None:
        self._passing: Cache[Value] | None = None
        if passing_bytes:
            self._passing = Cache(passing_bytes, size_of)
        self.max_bytes = max_bytes
        self._size_of = size_of
        self._entries: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._owners: dict[Hashable, set[weakref.ref[object]]] = {}
        self._bereaved: set[Hashable] = set()
        self._start_afresh()
        _CACHES.add(self)

    def _start_afresh(self) -> None:
        self._lock = threading.Lock()
        self._making: weakref.WeakValueDictionary[Hashable, threading.Lock]
        self._making = weakref.WeakValueDictionary()
        self.nbytes = sum(size for _, size in self._entries.values())

    def get(self, key: Hashable, make: Callable[[], Value], owner: object = None) -> Value:
        """The value for `key`, from `make()` if it is not held. Errors are not remembered."""
        if self._passing is not None and _passing.get() and key not in self._entries:
            return self._passing.get(key, make, owner)
        with self._lock:
            entry = self._entries.get(key)
            if entry is not None:
                self._entries.move_to_end(key)
                self._own(key, owner)
                return entry[0]
            making = self._making.setdefault(key, threading.Lock())
        with making:
            entry = self._entries.get(key)
            if entry is None:
                value = make()
                entry = value, self._size_of(value)
                self._add(key, entry, owner)
            return entry[0]

    def _own(self, key: Hashable, owner: object) -> None:
        if owner is None:
            return
        owners = self._owners.setdefault(key, set())

        def died(reference: weakref.ref[object]) -> None:
            # This may run in the middle of any method here, so it takes no lock.
            owners.discard(reference)
            self._bereaved.add(key)

        owners.add(weakref.ref(owner, died))

    def _add(self, key: Hashable, entry: tuple[Value, int], owner: object) -> None:
        with self._lock:
            while self._bereaved:
                suspect = self._bereaved.pop()
                if suspect in self._owners and not self._owners[suspect]:
                    self._drop(suspect)
            self._entries[key] = entry
            self.nbytes += entry[1]
            self._own(key, owner)
            while self.nbytes > self.max_bytes and len(self._entries) > 1:
                self._drop(next(iter(self._entries)))

    def _drop(self, key: Hashable) -> None:
        self._owners.pop(key, set()).clear()
        self.nbytes -= self._entries[key][1]
        del self._entries[key]

    def clear(self) -> None:
        if self._passing is not None:
            self._passing.clear()
        with self._lock:
            self._owners.clear()
            self._entries.clear()
            self.nbytes = 0

    def __len__(self) -> int:
        return len(self._entries)


_CACHES: weakref.WeakSet[Cache] = weakref.WeakSet()  # type: ignore[type-arg]


def _after_fork() -> None:
    """A child has none of the threads that held locks in its parent."""
    for cache in _CACHES:
        cache._start_afresh()


os.register_at_fork(after_in_child=_after_fork)
