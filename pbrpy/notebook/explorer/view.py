"""The explorer's widgets, wired together."""

import html
from functools import partial
from typing import Any, NamedTuple

from pbrpy.images import encode_png
from pbrpy.models.model import Model
from pbrpy.notebook.explorer.controls import Panel, widgets
from pbrpy.notebook.explorer.frames import Pacer
from pbrpy.notebook.explorer.lobe import lobe_svg
from pbrpy.notebook.explorer.specs import ControlSpec, changed, specs_of
from pbrpy.notebook.explorer.state import State

_WRAPPED = "white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.4"


class _Frame(NamedTuple):
    model: Model | None = None
    png: bytes = b""
    lobe: str = ""
    code: str = ""
    message: str = ""


def _explain(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _as_text(text: str, style: str) -> str:
    # MathJax would typeset dollar signs anywhere but in code.
    return text and f'<code style="display: block; {_WRAPPED}; {style}">{html.escape(text)}</code>'


class Explorer:
    """What `explore` returns. It shows itself at the end of a cell.

    model: the model in the picture.
    code: the Python line that draws the picture.
    message: why the controls' state cannot be drawn, or "".
    controls, scene_controls: the widgets of the model and of the scene, by label.
    image, lobe, widget: the picture's widget, the plot's, and the box that holds everything.
    """

    def __init__(self, model: Model, scene: list[ControlSpec], size: int, name: str) -> None:
        self.model = self._explored = model
        self.code = self.message = ""
        self._size, self._name = size, name
        self._parameters = Panel(specs_of(model), self._update)
        self._scene = Panel(scene, self._update)
        self.controls, self.scene_controls = self._parameters.widgets, self._scene.widgets

        self.image = widgets.Image(format="png", layout={"width": f"{size}px", "flex": "none"})
        self.lobe = widgets.HTML(layout={"width": "29em", "flex": "none"})
        self._message, self._code = widgets.HTML(), widgets.HTML()
        row = partial(widgets.HBox, layout={"flex_flow": "row wrap", "align_items": "flex-start"})
        pictures = row([self.image, self.lobe])
        pictures.layout.align_items = "center"
        panels = row([self._parameters.box, self._scene.box])
        # Text that changes height goes last, so that no slider moves from under the pointer.
        self.widget = widgets.VBox([pictures, panels, self._message, self._code])
        self.widget.add_class("pbrpy-explorer")

        self._pacer = Pacer(self._show)
        self._show(self._draw(State(model, {}, self._scene.values()), draft=False))

    def _update(self) -> None:
        try:
            changes = self._parameters.changes()
            state = State(changed(self._explored, changes), changes, self._scene.values())
        except (ValueError, TypeError) as error:
            failed = _Frame(message=_explain(error))
            self._pacer.request(lambda: failed, None, slow=False)
            return
        draw = partial(self._try_to_draw, state)
        final, draft = partial(draw, draft=False), partial(draw, draft=True)
        self._pacer.request(final, draft, slow=state.is_integrated)

    def _draw(self, state: State, *, draft: bool) -> _Frame:
        png = encode_png(state.draw(self._size, draft=draft))
        angle, azimuth = state.scene["light angle"], state.scene["light azimuth"]
        try:
            lobe = lobe_svg(state.model, angle, azimuth, state.scene["backend"])
        except ValueError as error:  # a textured material has a picture, but no one lobe
            lobe = _as_text(f"No lobe plot: {error}", "")
        return _Frame(state.model, png, lobe, state.code(self._size, self._name))

    def _try_to_draw(self, state: State, *, draft: bool) -> _Frame:
        try:
            return self._draw(state, draft=draft)
        except Exception as error:  # a user's Function may raise anything
            return _Frame(message=_explain(error))

    def _show(self, frame: _Frame) -> None:
        self.message = frame.message
        self._message.value = _as_text(frame.message, "color: var(--jp-error-color1, #d32f2f)")
        if frame.model is not None:
            self.model, self.code = frame.model, frame.code
            self.image.value, self.lobe.value = frame.png, frame.lobe
            self._code.value = _as_text(frame.code, "user-select: all")

    def wait(self) -> None:
        """Returns once the full-size picture for the controls' state is shown."""
        self._pacer.wait()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.widget._repr_mimebundle_(**options) | {"text/plain": self.code}
