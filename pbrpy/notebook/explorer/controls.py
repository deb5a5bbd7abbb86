"""The widgets for a knob."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pbrpy._base.colors import as_color
from pbrpy._base.extras import require
from pbrpy.images import to_display
from pbrpy.notebook.explorer.knobs import TERMS, Knob

widgets = require("ipywidgets", "explore")

_LOGARITHMIC_RATIO = 300


class Control(NamedTuple):
    """The widgets that set one parameter, by label, and how to read its value from them."""

    widgets: dict[str, Any]
    read: Callable[[], Any]


def _labelled(widget: Any, label: str, **state: Any) -> Any:
    style = {"description_width": "11.5em"}
    return widget(description=label, style=style, layout={"width": "29em"}, **state)


def _slider(label: str, value: float, knob: Knob) -> Any:
    low, high = knob.low, knob.high
    if knob.kind == "bool":
        return _labelled(widgets.Checkbox, label, value=bool(value))
    if knob.kind == "int":
        return _labelled(widgets.IntSlider, label, value=int(value), min=int(low), max=int(high))
    state = {"value": value, "readout_format": ".4g"}
    if low > 0 and high >= _LOGARITHMIC_RATIO * low:
        ends = {"min": math.log10(low), "max": math.log10(high)}
        return _labelled(widgets.FloatLogSlider, label, step=0.01, **ends, **state)
    step = 10.0 ** math.floor(math.log10((high - low or 1) / 100))
    return _labelled(widgets.FloatSlider, label, min=low, max=high, step=step, **state)


def _tidy(value: Any) -> Any:
    """Short enough to read in the Python line."""
    return float(f"{value:.6g}") if isinstance(value, float) else value


def _numbers(knob: Knob) -> Control:
    if not np.ndim(knob.value):
        slider = _slider(knob.name, float(knob.value), knob)
        return Control({knob.name: slider}, lambda: _tidy(slider.value))
    values = {f"{knob.name}[{index}]": float(value) for index, value in enumerate(knob.value)}
    sliders = {label: _slider(label, value, knob) for label, value in values.items()}
    return Control(sliders, lambda: tuple(_tidy(slider.value) for slider in sliders.values()))


def _color(knob: Knob) -> Control:
    levels = to_display(np.reshape(knob.value, (1, 1, 3)), tonemap=None)
    picker = _labelled(widgets.ColorPicker, knob.name, value="#" + levels.tobytes().hex())
    return Control(
        {knob.name: picker}, lambda: tuple(as_color(knob.name, picker.value).round(4).tolist())
    )


def _menu(knob: Knob) -> Control:
    options = [(str(choice), choice) for choice in knob.choices]
    value = knob.choices[0] if knob.value is None else knob.value
    menu = _labelled(widgets.Dropdown, knob.name, options=options, value=value)
    return Control({knob.name: menu}, lambda: menu.value)


def _term(knob: Knob) -> Control:
    menu, letter = _menu(knob), TERMS[knob.name]
    switch = widgets.Checkbox(
        knob.value is not None, description=letter, indent=False, layout={"width": "3em"}
    )
    menu.widgets[knob.name].layout.width = "calc(26em - 4px)"
    return Control({**menu.widgets, letter: switch}, lambda: menu.read() if switch.value else None)


def control_for(knob: Knob) -> Control:
    return {"color": _color, "menu": _menu, "term": _term}.get(knob.kind, _numbers)(knob)


class Panel:
    """A column of controls."""

    def __init__(self, knobs: list[Knob], on_change: Callable[[], None]) -> None:
        self._controls = {knob.name: control_for(knob) for knob in knobs}
        self.widgets: dict[str, Any] = {}
        rows = []
        for knob, control in zip(knobs, self._controls.values(), strict=True):
            self.widgets |= control.widgets
            box = widgets.HBox if knob.kind == "term" else widgets.VBox
            rows.append(box(list(control.widgets.values()), layout={"flex": "none"}))
        self._start = {label: widget.value for label, widget in self.widgets.items()}
        for widget in self.widgets.values():
            widget.observe(lambda _: on_change(), "value")
        self.box = widgets.VBox(rows, layout={"max_height": "27em", "flex": "none"})

    def values(self) -> dict[str, Any]:
        return {name: control.read() for name, control in self._controls.items()}

    def changes(self) -> dict[str, Any]:
        """Only what was moved, so that the rest is not rounded to what a widget can hold."""
        return {
            name: control.read()
            for name, control in self._controls.items()
            if any(widget.value != self._start[label] for label, widget in control.widgets.items())
        }
