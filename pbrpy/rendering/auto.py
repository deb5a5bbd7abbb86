"""The rule by which backend="auto" gives a picture to the GPU. docs/gl.md states it.

Work is counted in about a nanosecond of one CPU core, against a machine with eight. The rule reads
nothing but the call, neither a clock nor a cache, so the same call always gives the same pixels.
"""

import math
from collections.abc import Sequence

from pbrpy.backends import gl
from pbrpy.meshes.flat import FlatGeometry
from pbrpy.models.model import Model
from pbrpy.rendering.options import Setup
from pbrpy.rendering.outputs import is_light
from pbrpy.rendering.scene import DEFAULT_SAMPLES

# What GL saves in each image. The rest of a pixel costs the CPU less than reading it back does.
_PER_LIGHT, _PER_SAMPLE, _PER_MESH_PIXEL, _PER_TRIANGLE = 1, 5, 40, 50
# What GL costs once.
_TO_OPEN, _TO_COMPILE = 10**9, 2 * 10**9
_TO_UPLOAD_TRIANGLE, _TO_UPLOAD_TEXEL = 100, 40


def _saving(models: Sequence[Model], flat: FlatGeometry | None, setup: Setup) -> int:
    per_pixel = _PER_MESH_PIXEL if flat else 0
    if is_light(setup.output):
        per_pixel += _PER_LIGHT * len(setup.lights)
        if setup.environment and (setup.samples or not any(m._is_prefiltered for m in models)):
            per_pixel += _PER_SAMPLE * (setup.samples or DEFAULT_SAMPLES)
    triangles = len(flat.triangles) if flat else 0
    return setup.width * setup.height * per_pixel + _PER_TRIANGLE * triangles


def _cost(models: Sequence[Model], flat: FlatGeometry | None) -> int:
    kinds = {(m._kernel.model, m._kernel.options, *(x.index for x in m._maps)) for m in models}
    textures = {mapped.texture for model in models for mapped in model._maps}
    return (
        _TO_OPEN
        + _TO_COMPILE * len(kinds)
        + _TO_UPLOAD_TRIANGLE * (len(flat.triangles) if flat else 0)
        + _TO_UPLOAD_TEXEL * sum(math.prod(texture.size) for texture in textures)
    )


def prefers_gl(
    models: Sequence[Model], flat: FlatGeometry | None, setup: Setup, images: int
) -> bool:
    """Whether models that run on both backends should take GL. Only a large job looks for a GPU."""
    saving = images * _saving(models, flat, setup)
    return (
        setup.bounces is None  # GL's tracer has never been timed on a GPU.
        and saving
        >= _TO_OPEN + _TO_COMPILE  # Most jobs end here, however many materials they have.
        and all(len(model.backends) > 1 for model in models)
        and saving >= _cost(models, flat)
        and gl.hardware_available()
    )
