"""Do the CPU and GL give the same samples and the same pixels?"""

import math
import textwrap
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pbrpy import gl
from pbrpy._base.arguments import FloatArray
from pbrpy.models.material import Material
from pbrpy.models.measured import Measured
from pbrpy.models.model import Model
from pbrpy.models.openpbr import OpenPBR
from pbrpy.models.stacks import pick
from pbrpy.rendering.options import SceneOptions
from pbrpy.rendering.render import preview, render
from pbrpy.scenes.camera import Camera
from pbrpy.scenes.lights import DirectionalLight, PointLight, SpotLight
from pbrpy.testing.inputs import Directions, dot, unit
from pbrpy.testing.results import device, numbers, table, title
from pbrpy.testing.sides import on_both_sides
from pbrpy.testing.stacks import shape_of, subscript
from pbrpy.testing.tolerance import DEFAULT_ATOL, float32_spread, measure, ratio, table_rounding
from pbrpy.testing.trial import Trial, assignments, evaluate

# The check keeps its own scene, so that a change to the studio cannot change its verdict.
_SUN = DirectionalLight((-0.5, 0.6, 0.6), 2.5, (1.0, 0.95, 0.9))
_LAMPS = (
    PointLight((3.0, -0.5, 2.0), 12.0, (0.8, 0.9, 1.0)),
    SpotLight((1.5, 3.0, -1.0), intensity=20.0, inner_angle=8.0, outer_angle=20.0),
)
_SKY = (
    np.geomspace((2.0, 3.0, 4.0), (0.2, 0.1, 0.1), 32)[:, None] * np.linspace(0.5, 1, 64)[:, None]
)
_CAMERA = Camera(position=(0, 0, 4), fov=30)

# Below this, float32 cosines have too few digits for values to be compared.
_MIN_COSINE = 0.05
# Each backend's arithmetic, apart from what it makes of rounded directions. GLSL allows exp(-x)
# 3 + 2x ULP, which is 77 where a peak of 1e10 has fallen to the absolute tolerance, and a division
# or a root 4.5 at most. With twenty of those, that is 167 ULP of 1.2e-7.
_SAMPLE_RTOL = 2e-5
_PIXEL_RTOL, _PIXEL_ATOL = 1e-3, 1e-5
# A thin film's fringes can cancel its reflectance, so that error is absolute: 3 ULP from exp and 9
# from the phase, in fringes of up to 0.5, times the 5.3 of the matrix from XYZ to RGB.
_FILM_ATOL = 4e-6

_PATH_RTOL, _STRAY_PIXELS = 0.01, 0.05

# For a whole stack of models, however many it holds.
_SAMPLES = 1 << 16
_PIXELS = 1 << 20
_TRACED_MODELS = 8
_MAX_MODELS = 1 << 16


@dataclass(frozen=True, repr=False)
class Agreement:
    """The largest differences that were found: relative ones, and in 8-bit levels."""

    sample_error: float
    pixel_error: float
    level_error: int
    device: gl.Device

    def __repr__(self) -> str:
        return (
            f"CPU and GL agree: samples within {self.sample_error:.1e}, pixels within "
            f"{self.pixel_error:.1e} and {self.level_error} of 255 levels, on {self.device.name}"
        )


def _largest_error(on_cpu: FloatArray, on_gl: FloatArray, atol: float) -> float:
    return float(np.max(np.abs(on_cpu - on_gl) / np.maximum(np.abs(on_cpu), 1e3 * atol)))


def _disagreement(what: str, evidence: str) -> AssertionError:
    return AssertionError(f"CPU and GL disagree about a {what}\n{textwrap.indent(evidence, '  ')}")


def _lobe_under_film(model: Model) -> Model | None:
    """The same material with a reflectance of 1, if it has a thin film."""
    if isinstance(model, Material) and np.any(model.parameters["iridescence"]):
        return model.replace(base_color=1.0, metallic=np.ones(model.shape), iridescence=0.0)
    if isinstance(model, OpenPBR) and np.any(model.parameters["thin_film_weight"]):
        white = dict.fromkeys(("base_weight", "base_color", "specular_weight", "specular_color"), 1)
        return model.replace(**white, base_metalness=np.ones(model.shape), thin_film_weight=0.0)
    return None


def _compare_samples(model: Model, seed: int) -> float:
    __tracebackhide__ = True
    trial = Trial.draw(model.shape, [{}], seed, _MIN_COSINE, most=_SAMPLES)
    trial = on_both_sides(trial, model, seed, _MIN_COSINE)
    on_cpu, on_gl = (trial.bind(model, name)(trial.directions) for name in ("cpu", "gl"))
    # Only the few samples that differ by more than arithmetic does need their conditioning.
    allowed = DEFAULT_ATOL + 2 * _SAMPLE_RTOL * np.abs(on_cpu)
    if (lobe := _lobe_under_film(model)) is not None:
        allowed += _FILM_ATOL * trial.bind(lobe, "cpu")(trial.directions)
    suspect = ratio(on_cpu - on_gl, allowed).max(-1) > 1
    if suspect.any():
        suspects = trial.take(suspect)
        allowed[suspect] += 2 * measure(suspects.bind(model), suspects.directions).rounding
    if isinstance(model, Measured):
        run = partial(evaluate, model)
        allowed += table_rounding(
            on_cpu - on_gl, allowed, lambda rows: float32_spread(run, trial.directions.take(rows))
        )
    excess = ratio(on_cpu - on_gl, allowed)
    if excess.max() > 1:
        row, _ = trial.worst(excess)
        values = {"on the CPU": numbers(on_cpu[row]), "on GL": numbers(on_gl[row])}
        raise _disagreement("sample", trial.evidence(model, row, values, "cpu", "gl"))
    return _largest_error(on_cpu, on_gl, DEFAULT_ATOL)


def _views(size: int) -> tuple[FloatArray, FloatArray]:
    """Each pixel's direction to the eye, and (n·v)², which is negative off the sphere."""
    slopes = (np.arange(size) * 2 + 1 - size) / size * math.tan(math.radians(_CAMERA.fov) / 2)
    v = unit(np.stack(np.broadcast_arrays(-slopes, slopes[:, None], 1.0), -1))
    return v, 1 - _CAMERA.position[2] ** 2 * (1 - v[..., 2:] ** 2)


def _pixel_probes(v: FloatArray, cosine2: FloatArray) -> list[Directions]:
    """For each light. A lamp's `l` is as long as the lamp is far."""
    eye = np.array(_CAMERA.position)
    n = unit(eye - (dot(v, eye) - np.sqrt(np.abs(cosine2))) * v)
    tangent = unit(np.cross((0, 1, 0), n))
    sun = unit(np.broadcast_to(_SUN.toward, n.shape))
    return [Directions(n, v, l, tangent) for l in (sun, *(lamp.position - n for lamp in _LAMPS))]


def _pixel_conditioning(model: Model, v: FloatArray, cosine2: FloatArray) -> FloatArray:
    """The relative error that rounding may give these pixels, under the light that fares worst."""
    worst = np.zeros(v.shape)
    for probes in _pixel_probes(v, cosine2):
        expected = measure(partial(evaluate, model), probes)
        worst = np.maximum(worst, expected.rounding / (expected.values + DEFAULT_ATOL))
    # Toward the silhouette, a ray's rounding moves its hit further.
    return np.asarray(worst / np.sqrt(np.abs(cosine2)))


def _pixel_spread(model: Measured, v: FloatArray, cosine2: FloatArray) -> FloatArray:
    """The most radiance that rounding may add to these pixels. Their alpha gets none."""
    spread = np.zeros((len(v), 4))
    gain = _CAMERA.position[2] / np.sqrt(np.abs(cosine2))
    intensities = _SUN.intensity, *(lamp.intensity for lamp in _LAMPS)
    for intensity, probes in zip(intensities, _pixel_probes(v, cosine2), strict=True):
        irradiance = intensity / dot(probes.l, probes.l)
        spread[:, :3] += irradiance * float32_spread(partial(evaluate, model), probes, gain)
    return spread


def _compare_pixels(model: Model) -> tuple[float, int]:
    __tracebackhide__ = True
    size = min(max(math.isqrt(_PIXELS // math.prod(model.shape)), 8), 192)
    scene = SceneOptions(size=size, camera=_CAMERA, lights=(_SUN, *_LAMPS), antialias=False)
    v, cosine2 = _views(size)

    def both(draw: Any) -> list[FloatArray]:
        images = (draw(model, backend=name, **scene) for name in ("cpu", "gl"))
        compared = np.abs(cosine2) >= _MIN_COSINE**2
        return [(image * compared).reshape(-1, size, size, 4).astype(float) for image in images]

    def require(draw: Any, on_cpu: FloatArray, on_gl: FloatArray, allowed: Any) -> None:
        __tracebackhide__ = True
        excess = ratio(on_cpu - on_gl, allowed).max(-1)
        if excess.max() <= 1:
            return
        at = member, row, column = np.unravel_index(np.argmax(excess), excess.shape)
        index = subscript(model, model.shape, int(member))
        rows = {
            "checked": title(model),
            "worst input": f"row {row}, column {column} of a {size}² {draw.__name__}"
            + f", model {index} of the stack" * bool(index),
            "on the CPU": numbers(on_cpu[at]),
            "on GL": numbers(on_gl[at]),
            "device": f"{device('cpu')} and {device('gl')}",
            "reproduce": f"{draw.__name__}(model, {assignments(dict(scene))}, backend='gl')"
            f"{index}[{row}, {column}]",
        }
        raise _disagreement("pixel", table(rows))

    on_cpu, on_gl = both(render)
    allowed = _PIXEL_ATOL + _PIXEL_RTOL * np.abs(on_cpu)
    if (lobe := _lobe_under_film(model)) is not None:
        allowed += _FILM_ATOL * render(lobe, backend="cpu", **scene).reshape(allowed.shape)
    members, rows, columns = np.nonzero(ratio(on_cpu - on_gl, allowed).max(-1) > 1)
    if members.size:
        suspects = pick(model, model.shape, members)
        conditioning = _pixel_conditioning(suspects, v[rows, columns], cosine2[rows, columns])
        allowed[members, rows, columns, :3] += 2 * conditioning * on_cpu[members, rows, columns, :3]
    allowed_levels = np.ones(allowed.shape)
    if isinstance(model, Measured):
        # These pixels may read neighbouring cells, so only their linear values are compared.
        allowed_levels[members, rows, columns, :3] = 255
        flat_v, flat_cosine2 = v.reshape(-1, 3), cosine2.reshape(-1, 1)
        allowed += table_rounding(
            (on_cpu - on_gl).reshape(-1, 4),
            allowed.reshape(-1, 4),
            lambda at: _pixel_spread(model, flat_v[at], flat_cosine2[at]),
        ).reshape(allowed.shape)
    require(render, on_cpu, on_gl, allowed)
    levels = both(preview)
    require(preview, levels[0], levels[1], allowed_levels)
    return _largest_error(on_cpu, on_gl, _PIXEL_ATOL), int(np.abs(levels[0] - levels[1]).max())


def _compare_paths(model: Model, bounces: int, seed: int) -> None:
    __tracebackhide__ = True
    count = math.prod(model.shape)
    scene = SceneOptions(size=32, shape="torus", samples=2, bounces=bounces, seed=seed)
    scene |= {"lights": (_SUN, *_LAMPS), "environment": _SKY}
    for member in np.unique(np.linspace(0, count - 1, min(count, _TRACED_MODELS)).astype(int)):
        one = pick(model, model.shape, member[None])
        on_cpu, on_gl = (render(one, backend=name, **scene) for name in ("cpu", "gl"))
        differs = ~np.isclose(on_gl, on_cpu, _PATH_RTOL, _PIXEL_ATOL).all(-1)
        share = differs.sum() / max(np.count_nonzero(on_cpu[..., 3]), 1)
        if share > _STRAY_PIXELS:
            index = subscript(model, model.shape, int(member))
            rows = {
                "checked": title(model) + f", model {index} of the stack" * bool(index),
                "found": f"{share:.0%} of the pixels differ by over {_PATH_RTOL:.0%}",
                "mean on the CPU": numbers(on_cpu.reshape(-1, 4).mean(0)),
                "mean on GL": numbers(on_gl.reshape(-1, 4).mean(0)),
                "device": f"{device('cpu')} and {device('gl')}",
            }
            raise _disagreement("traced picture", table(rows))


def assert_backends_agree(model: Model, *, seed: int = 0, bounces: int | None = None) -> Agreement:
    """Checks that the CPU and GL give the same samples and pixels, as far as float32 allows.

    Where both cosines are at least 0.05, samples may differ by 0.004% and pixels by 0.1%, plus
    twice what rounding their directions does to the model in float64. 8-bit pixels may differ by
    one level. A thin film's reflectance may also differ by 4e-6, and measured data as much as
    rounding makes its lookup vary. A failure shows the worst input, both values and the device.

    With `bounces`, it also traces up to 8 of a stack's models. Rounding sends a few paths another
    way, so 5% of those pixels may differ by more than 1%.
    """
    __tracebackhide__ = True
    shape_of(_MAX_MODELS, model=model)
    with np.errstate(all="ignore"):
        errors = _compare_samples(model, seed), *_compare_pixels(model)
        if bounces is not None:
            _compare_paths(model, bounces, seed)
    return Agreement(*errors, gl.current_device())
