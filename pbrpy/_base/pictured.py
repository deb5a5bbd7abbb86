"""The base of all that shows a picture of itself at the end of a notebook's cell."""

from pbrpy._base import importing


class Pictured:
    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        with importing.in_turn():
            from pbrpy.notebook.display import mime_bundle

        return mime_bundle(self)
