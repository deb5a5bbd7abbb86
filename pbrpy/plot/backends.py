"""Where the two backends' pictures differ."""

from typing import Unpack

import numpy as np

from pbrpy._base.extras import require
from pbrpy.models.model import Model
from pbrpy.models.stacks import single
from pbrpy.plot.drawing import Axes, axes_for
from pbrpy.rendering.options import SceneOptions
from pbrpy.rendering.render import render
from pbrpy.scenes.scene import Scene

# A darker pixel's difference is measured against this, because 0 has no relative error.
_DARKEST = 0.01
# From float32's rounding to what an 8-bit picture shows.
_RANGE = (1e-8, 1e-2)


def backend_difference(
    model: Model | Scene, *, ax: Axes | None = None, **scene: Unpack[SceneOptions]
) -> Axes:
    """|GL − CPU| / max(|CPU|, 0.01) in each pixel's worst channel. Takes `render`'s keywords."""
    if scene.get("turntable") is not None:
        raise ValueError("a difference map shows one picture, so it takes no turntable=")
    subject = model if isinstance(model, Scene) else single(model)
    scene.setdefault("size", 256)
    on_cpu, on_gl = render(subject, backend="cpu", **scene), render(subject, backend="gl", **scene)
    error = (np.abs(on_gl - on_cpu) / np.maximum(np.abs(on_cpu), _DARKEST)).max(-1)
    empty = (on_cpu[..., 3] == 0) & (error == 0)

    ax = axes_for(ax, "rectilinear", (5.2, 4.2))
    norm = require("matplotlib.colors", "plot").LogNorm(*_RANGE)
    shown = np.ma.masked_array(np.maximum(error, _RANGE[0]), empty)
    image = ax.imshow(shown, norm=norm, cmap="magma", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label="relative difference", extend="both")
    ax.set(xlabel="column", ylabel="row", title=f"GL against CPU: at most {error.max():.1e}")
    return ax
