"""Images and buffers on the device. Their storage comes from a pool when they are first written."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING

from pbrpy._base.errors import GLError

if TYPE_CHECKING:
    from pbrpy._gl import Layout, Storage

# The most that stays allocated between calls: a float RGBA image of 2048 x 4096.
MAX_KEPT, MAX_KEPT_BYTES = 16, 128 << 20


class Resource:
    layout: tuple[object, ...]
    nbytes: int
    storage: Storage = (0, 0)
    pool: Pool | None = None
    is_written = False


class Image(Resource):
    """`format` is "f" for floats, "B" for bytes, "i" for integers, or "depth"."""

    layout: Layout

    def __init__(self, height: int, width: int, channels: int, format: str = "f") -> None:
        self.height, self.width, self.format = height, width, format
        self.layout = height, width, channels, format
        self.nbytes = height * width * channels * (1 if format == "B" else 4)


class Buffer(Resource):
    """Images are copied into it. A draw reads it as a table of its present `channels`."""

    def __init__(self, nbytes: int, channels: int = 4) -> None:
        self.channels, self.nbytes, self.layout = channels, nbytes, (nbytes,)


class Pool:
    """Storage is free again when its resource has died. The caller holds the context's lock."""

    def __init__(
        self, create: Callable[[Resource], Storage], delete: Callable[[Storage], None]
    ) -> None:
        self._create, self._delete = create, delete
        # From the least recently used: its layout, its size and its resource.
        self._slots: dict[Storage, tuple[object, int, weakref.ref[Resource]]] = {}

    def __len__(self) -> int:
        return len(self._slots)

    @property
    def nbytes(self) -> int:
        return sum(nbytes for _, nbytes, _ in self._slots.values())

    def storage_of(self, resource: Resource) -> Storage:
        if resource.pool is not self:
            if resource.is_written:
                raise GLError("the GL context was lost in the middle of a call; try it again")
            slots = self._slots.items()
            free = (key for key, (kind, _, user) in slots if kind == resource.layout and not user())
            storage = next(free, None)
            if storage is None:
                self.trim()
                storage = self._create(resource)
            self._slots.pop(storage, None)
            self._slots[storage] = resource.layout, resource.nbytes, weakref.ref(resource)
            resource.storage, resource.pool = storage, self
        return resource.storage

    def trim(self) -> None:
        """Deletes the oldest free storage, down to the limits."""
        free = [(key, nbytes) for key, (_, nbytes, user) in self._slots.items() if not user()]
        count, total = len(free), sum(nbytes for _, nbytes in free)
        for storage, nbytes in free:
            if count < MAX_KEPT and total <= MAX_KEPT_BYTES:
                break
            del self._slots[storage]
            self._delete(storage)
            count, total = count - 1, total - nbytes
