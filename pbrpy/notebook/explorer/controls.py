"""The widgets for a parameter."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pbrpy._base.colors import as_color
from pbrpy._base.extras import require
from pbrpy.images import to_display
from pbrpy.notebook.explorer.specs import TERMS, ControlSpec

widgets = require("ipywidgets", "explore")

_LOGARITHMIC_RATIO = 300


class Control(NamedTuple):
    """The widgets that set one parameter, by label, and how to read its value from them."""

    widgets: dict[str, Any]
    read: Callable[[], Any]


def _labelled(widget: Any, label: str, **state: Any) -> Any:
    style = {"description_width": "11.5em"}
    return widget(description=label, style=style, layout={"width": "29em"}, **state)


def _slider(label: str, value: float, spec: ControlSpec) -> Any:
    low, high = spec.low, spec.high
    if spec.kind == "bool":
        return _labelled(widgets.Checkbox, label, value=bool(value))
    if spec.kind == "int":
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


def _numbers(spec: ControlSpec) -> Control:
    if not np.ndim(spec.value):
        slider = _slider(spec.name, float(spec.value), spec)
        return Control({spec.name: slider}, lambda: _tidy(slider.value))
    values = {f"{spec.name}[{index}]": float(value) for index, value in enumerate(spec.value)}
    sliders = {label: _slider(label, value, spec) for label, value in values.items()}
    return Control(sliders, lambda: tuple(_tidy(slider.value) for slider in sliders.values()))


def _color(spec: ControlSpec) -> Control:
    levels = to_display(np.reshape(spec.value, (1, 1, 3)), tonemap=None)
    picker = _labelled(widgets.ColorPicker, spec.name, value="#" + levels.tobytes().hex())
    return Control(
        {spec.name: picker}, lambda: tuple(as_color(spec.name, picker.value).round(4).tolist())
    )


def _menu(spec: ControlSpec) -> Control:
    options = [(str(choice), choice) for choice in spec.choices]
    value = spec.choices[0] if spec.value is None else spec.value
    menu = _labelled(widgets.Dropdown, spec.name, options=options, value=value)
    return Control({spec.name: menu}, lambda: menu.value)


def _term(spec: ControlSpec) -> Control:
    menu, letter = _menu(spec), TERMS[spec.name]
    switch = widgets.Checkbox(
        spec.value is not None, description=letter, indent=False, layout={"width": "3em"}
    )
    menu.widgets[spec.name].layout.width = "calc(26em - 4px)"
    return Control({**menu.widgets, letter: switch}, lambda: menu.read() if switch.value else None)


def control_for(spec: ControlSpec) -> Control:
    return {"color": _color, "menu": _menu, "term": _term}.get(spec.kind, _numbers)(spec)


class Panel:
    """A column of controls."""

    def __init__(self, specs: list[ControlSpec], on_change: Callable[[], None]) -> None:
        self._controls = {spec.name: control_for(spec) for spec in specs}
        self.widgets: dict[str, Any] = {}
        rows = []
        for spec, control in zip(specs, self._controls.values(), strict=True):
            self.widgets |= control.widgets
            box = widgets.HBox if spec.kind == "term" else widgets.VBox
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
