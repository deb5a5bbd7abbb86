"""Finds the α and the tangent with which a lobe would be right. Both D and G read those."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.testing.faults import Curve, Fault
from pbrpy.testing.probes import ANCHORS, Probes, Setting

_PARTS = {"specular": "alphas", "coat": "coat_alpha", "sheen": "sheen_alpha"}
_WIDTH_ROLES = "roughness", "anisotropy", "rotation", "coat_roughness", "sheen_roughness"
_STEPS = 10


def _values(part: str, x: FloatArray) -> dict[str, FloatArray]:
    """`x` is log α, or the logarithms of two widths and then the tangent's angle."""
    if x.shape[-1] == 1:
        return {part: np.exp(x)}
    return {part: np.exp(x[..., :2]), "rotation": x[..., 2:]}


def _least_squares(residuals: Callable[[FloatArray], FloatArray], size: int) -> FloatArray:
    """Gauss-Newton steps from the best of many guesses. `residuals` takes and gives rows."""

    def best(x: FloatArray) -> FloatArray:
        return np.asarray(x[np.abs(residuals(x)).sum(-1).argmin()])

    low, high = (-7, -7, -np.pi / 2)[:size], (0.5, 0.5, np.pi / 2)[:size]
    x = best(np.random.default_rng(0).uniform(low, high, (64 * size, size)))
    for _ in range(_STEPS):
        here, *nudged = residuals(x + 1e-4 * np.eye(size + 1, size, -1))
        step = np.linalg.lstsq((np.array(nudged) - here).T / 1e-4, -here, rcond=1e-6)[0]
        x = best(x + np.clip(step, -2, 2) * np.array([[1.0], [0.5], [0.1], [0.0]]))
    return x


def _fit(probes: Probes, index: int, part: str, size: int) -> FloatArray:
    probes = probes.take(index, slice(0, ANCHORS, 2))
    parts, actual = probes.parts, probes.actual
    weight = (probes.rtol + 1e-4) / (probes.tolerance + 1e-4)

    def residuals(x: FloatArray) -> FloatArray:
        total = parts.fixed(_values(part, x[:, None]))["total"]
        error = weight * np.log((total + probes.atol) / (actual + probes.atol))
        return np.reshape(np.nan_to_num(error, nan=0, posinf=10, neginf=-10), (len(x), -1))

    return _least_squares(residuals, size)


def _widths(setting: Setting) -> tuple[Any, ...]:
    return tuple(setting.get(role) for role in _WIDTH_ROLES)


def _described(probes: Probes, lobe: str, x: FloatArray) -> Fault:
    shape = (len(x), 1, probes.parts[_PARTS[lobe]].shape[-1])
    right = np.broadcast_to(probes.parts[_PARTS[lobe]], shape)[:, 0]
    found = np.sort(np.exp(x[:, :2]))[:, ::-1]
    worst = int(np.argmax(probes.wrong.sum((1, 2)) > 0))
    if x.shape[-1] == 3 and found[worst, 0] > 1.01 * found[worst, 1]:
        angle = x[worst, 2] + np.pi / 2 * (x[worst, 0] < x[worst, 1])
        given = np.broadcast_to(probes.parts["rotation"], (len(x), 1, 1))[worst].item()
        angle, given, turn = (90 - np.degrees([angle, given, angle - given])) % 180 * -1 + 90
        if abs(turn) > 0.1:
            summary = f"the highlight stretches at {angle:.3g}° from the tangent, not {given:.3g}°"
            return Fault(lobe, "tangent", summary, "With that angle, D, G and F are right.")

    def worded(alphas: FloatArray) -> str:
        return " by ".join(f"{alpha:.3g}" for alpha in alphas[: found.shape[-1]])

    role = f"{lobe}_roughness".removeprefix("specular_")
    roughness = np.broadcast_to(probes.parts[role], (len(x), 1, 1)).ravel()
    summary = f"D and G take α = {worded(found[worst])} in place of {worded(right[worst])}"
    summary += f", at a roughness of {roughness[worst]:.3g}"
    bases = np.broadcast_to(probes.parts["roughness"], (len(x), 1, 1)).ravel()
    if lobe != "specular" and np.ptp(bases) and np.allclose(found[:, 0], bases**2, rtol=0.01):
        summary += ", which is the base's α"
    order = np.argsort(roughness, kind="stable")
    curve = Curve("α", "roughness", roughness[order], found[order, 0], right[order, 0])
    return Fault(lobe, "alpha", summary, "With that α, D, G and F are right.", curve)


def wrong_width(probes: Probes, lobe: str) -> Fault | None:
    part, wrong = _PARTS.get(lobe, ""), probes.wrong
    if part not in probes.parts:
        return None
    size = 3 if lobe == "specular" and np.any(probes.parts["anisotropy"]) else 1

    def fit_all(x: FloatArray, settings: Any) -> bool:
        total = probes.parts.fixed(_values(part, x))["total"]
        near = np.abs(total - probes.actual) < 0.02 * np.abs(probes.parts["total"] - total)
        return bool(
            (probes.differs(total) & ~near)[settings].sum() <= 0.02 * wrong[settings].sum() + 9
        )

    fits: dict[tuple[Any, ...], FloatArray] = {}
    for index in np.argsort(-wrong.sum((1, 2)), kind="stable"):
        if (key := _widths(probes.settings[index])) not in fits:
            fits[key] = _fit(probes, index, part, size)
            if len(fits) == 1 and not fit_all(fits[key], index):
                return None
    x = np.array([fits[_widths(setting)] for setting in probes.settings])
    return _described(probes, lobe, x) if fit_all(x[:, None], ...) else None
