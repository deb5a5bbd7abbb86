"""The base of all that shows a picture of itself at the end of a notebook's cell."""

from collections.abc import Callable
from typing import ClassVar


class Pictured:
    # Drawing takes the whole renderer, so pbrpy/__init__.py supplies this from above.
    _draw: ClassVar[Callable[["Pictured"], dict[str, object]]]

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        return Pictured._draw(self)
