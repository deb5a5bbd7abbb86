"""The numbers behind the plots of a lobe. Angles are in degrees; nothing here needs matplotlib."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from pbrpy._base.arguments import FloatArray, flag, number
from pbrpy.backends import Backend
from pbrpy.directions import from_half_difference, from_spherical, sobol
from pbrpy.models.model import Model
from pbrpy.models.stacks import single

UP = (0.0, 0.0, 1.0)
# Every model is 0 at the horizon itself, so a curve stops just short of it.
GRAZING = 89.99

# The sharpest lobe has alpha = 1e-4, which is 0.006 degrees.
_AROUND_PEAK = np.concatenate([[0.0], np.geomspace(1e-3, 1, 13), -np.geomspace(1e-3, 1, 13)])
_TOLERANCE = 0.002
_HALVINGS = 8
_MAX_POINTS = 4096


class Curve(NamedTuple):
    """`(N,)` rising angles in degrees, and the `(N, 3)` values there."""

    angles: FloatArray
    values: FloatArray


def trace(
    function: Callable[[FloatArray], FloatArray],
    low: float,
    high: float,
    peaks: Iterable[float] = (),
) -> Curve:
    """Samples densely near `peaks`, then halves each step until straight lines follow the curve."""
    near = np.add.outer(list(peaks), _AROUND_PEAK).ravel()
    uniform = np.linspace(low, high, 2 * round(high - low) + 1)
    angles = np.union1d(uniform, near[(near > low) & (near < high)])
    values = function(angles)
    steps = np.arange(len(angles) - 1)
    for _ in range(_HALVINGS):
        middles = (angles[steps] + angles[steps + 1]) / 2
        found = function(middles)
        floor = 1e-7 * np.max(np.abs(values), where=np.isfinite(values), initial=0)
        with np.errstate(invalid="ignore"):
            error = np.abs(found - (values[steps] + values[steps + 1]) / 2)
        bent = (error > _TOLERANCE * (np.abs(found) + floor)).any(-1)
        if not 0 < bent.sum() <= _MAX_POINTS - len(angles):
            break
        steps = steps[bent]
        angles = np.insert(angles, steps + 1, middles[bent])
        values = np.insert(values, steps + 1, found[bent], axis=0)
        moved = steps + np.arange(len(steps))
        steps = np.stack([moved, moved + 1], -1).ravel()
    return Curve(angles, values)


def checked_incidence(model: Model, incidence: float) -> float:
    """Off the horizon. Past 90 degrees it is inside glass."""
    incidence = number("incidence", incidence, 0, 180 if single(model)._is_two_sided else 90)
    return min(incidence, GRAZING) if incidence <= 90 else max(incidence, 180 - GRAZING)


def _ray(model: Model, incidence: float, azimuth: float) -> tuple[FloatArray, FloatArray]:
    """v for a ray along +X, and the tangent of a frame that is rotated by `azimuth` from it."""
    v = from_spherical(-np.radians(checked_incidence(model, incidence)))
    return v, from_spherical(np.pi / 2, -np.radians(number("azimuth", azimuth, -360, 360)))


def peak_angles(model: Model, incidence: float, azimuth: float) -> list[float]:
    """The mirror direction, straight on, and the refracted peak in each channel."""
    mirror = checked_incidence(model, incidence)
    if not model._is_two_sided:
        return [mirror, 180 - mirror]
    v, tangent = _ray(model, incidence, azimuth)
    l, pdf, weight = model.sample(UP, v, sobol(1024), tangent=tangent)
    f = np.nan_to_num(weight * (pdf * (l[:, 2] * v[2] < 0))[:, None])
    x, _, z = l[np.unique(f.argmax(0)[f.any(0)])].T
    return [mirror, 180 - mirror, *np.degrees(np.arctan2(x, z, dtype=np.float64)).tolist()]


def scattered(
    model: Model, incidence: float, azimuth: float, l: FloatArray, cosine: bool, backend: Backend
) -> FloatArray:
    """f or f |n·l|."""
    v, tangent = _ray(model, incidence, azimuth)
    f = single(model).eval(UP, v, l, tangent=tangent, backend=backend)
    return f * np.abs(l[..., 2:]) if flag("cosine", cosine) else f


def polar_curve(
    model: Model,
    incidence: float = 45,
    *,
    azimuth: float = 0,
    cosine: bool = False,
    backend: Backend = "auto",
) -> Curve:
    """f in the plane of incidence, by angle from the normal.

    The fixed direction is at `-incidence`, so its mirror is at `+incidence`. Angles reach ±90, or
    ±180 for a model that transmits. `azimuth` rotates the plane from the tangent, and `cosine`
    multiplies by that of the angle that varies.
    """
    peaks = peak_angles(model, incidence, azimuth)

    def at(angles: FloatArray) -> FloatArray:
        l = from_spherical(np.radians(angles))
        return scattered(model, incidence, azimuth, l, cosine, backend)

    reach = 180 if single(model)._transmits else GRAZING
    return trace(at, -reach, reach, (*peaks, -peaks[0]))


def by_half_difference(
    model: Model,
    theta_h: FloatArray | float,
    theta_d: FloatArray | float,
    phi_d: float,
    backend: Backend,
) -> FloatArray:
    """f at Rusinkiewicz's (1998) angles, with h tilted toward the tangent."""
    phi = np.radians(number("phi_d", phi_d, -360, 360))
    v, l = from_half_difference(np.radians(theta_h), 0.0, np.radians(theta_d), phi)
    return single(model).eval(UP, v, l, backend=backend)
