"""Seeded directions and parameters, and the list of every variant of every model."""

from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from tests.oracle.bounds import MIN_COSINE
from tests.oracle.models import Spec, dot
from tests.oracle.terms import alpha_of

DISTRIBUTIONS = ("ggx", "beckmann", "blinn_phong", None)
MASKINGS = (
    "smith_correlated",
    "smith_separable",
    "schlick_direct",
    "schlick_ibl",
    "schlick_alpha",
    "v_cavity",
    None,
)
FRESNELS = ("schlick", "spherical_gaussian", "exact", None)
BALANCES = ("gltf", "fresnel", "none", 0.25)
DIFFUSES = ("lambert", "burley", "frostbite", "oren_nayar", "eon", None)

CLASSES = (
    Spec("CookTorrance"),
    Spec("Lambert"),
    *(Spec("Burley", renormalized=flag) for flag in (False, True)),
    *(Spec("OrenNayar", energy_preserving=flag) for flag in (False, True)),
    *(Spec(kind, normalized=flag) for kind in ("Phong", "BlinnPhong") for flag in (False, True)),
)
# Options that interact are crossed: Λ follows the distribution, and the balance reads Fresnel.
VARIANTS = (
    *CLASSES,
    *(Spec(distribution=d, masking=g) for d in DISTRIBUTIONS for g in MASKINGS),
    *(Spec(fresnel=f, balance=b) for f in FRESNELS for b in BALANCES),
    *(Spec(diffuse=lobe) for lobe in DIFFUSES[1:]),
    *(Spec(distribution=d, diffuse=None) for d in ("beckmann", "blinn_phong")),
)

_LOWEST = MIN_COSINE + 1e-6  # still above the limit after rounding to float32


def from_polar(cos, azimuth):
    sin = np.sqrt(1 - np.square(cos))
    return np.stack(np.broadcast_arrays(sin * np.cos(azimuth), sin * np.sin(azimuth), cos), axis=-1)


def _about_z(rng, cos):
    return from_polar(cos, rng.uniform(0, 2 * np.pi, len(cos)))


def rotations(rng, count):
    return Rotation.from_quat(rng.normal(size=(count, 4)))


def _disguise(rng, v, l):
    """(n, v, l) in random frames, half of them not of unit length."""
    count = len(v)
    frames = rotations(rng, count)
    rescaled = rng.random((count, 1)) < 0.5
    return tuple(
        frames.apply(direction) * np.where(rescaled, 10 ** rng.uniform(-2, 2, (count, 1)), 1)
        for direction in (np.tile([0.0, 0.0, 1.0], (count, 1)), v, l)
    )


def uniform(rng, count):
    """(n, v, l) over the hemisphere; a tenth have l = v, and a twentieth v = n."""
    v, l = (_about_z(rng, rng.uniform(_LOWEST, 1, count)) for _ in range(2))
    v[rng.random(count) < 0.05] = (0, 0, 1)
    return _disguise(rng, v, np.where(rng.random((count, 1)) < 0.1, v, l))


def highlight(rng, alpha, max_n_dot_v=1.0):
    """(n, v, l) with h from 0.03 to 10 lobe widths off n, one sample for each alpha."""
    count = len(alpha)
    v = _about_z(rng, rng.uniform(_LOWEST, max_n_dot_v, count))
    tan = alpha * 10 ** rng.uniform(-1.5, 1, count)
    h = _about_z(rng, 1 / np.hypot(1, tan))
    l = 2 * dot(v, h) * h - v
    return _disguise(rng, v, np.where(l[:, 2:] >= _LOWEST, l, v * (-1, -1, 1)))


def mixed(rng, alpha):
    """Uniform, in the highlight and in a grazing highlight, alternately."""
    choices = uniform(rng, len(alpha)), highlight(rng, alpha), highlight(rng, alpha, 0.1)
    choice = np.arange(len(alpha))[:, None] % 3
    return tuple(np.choose(choice, directions) for directions in zip(*choices, strict=True))


def rounded(values):
    """Values that float32 and float64 both hold exactly."""
    return np.asarray(values, np.float32).astype(np.float64)


def fractions(rng, shape):
    """Uniform on [0, 1], with a tenth at each end."""
    return rounded(np.clip(rng.uniform(-0.125, 1.125, shape), 0, 1))


def roughnesses(rng, count):
    """Half uniform, and half log-uniform down to the floor of alpha."""
    smooth = rounded(10 ** rng.uniform(-2.1, 0, count))
    return np.where(rng.random(count) < 0.5, smooth, fractions(rng, count))


def randomized(rng, spec, count):
    """`spec` with every main parameter varying, and the width of each sample's highlight."""
    arguments = {"base_color": fractions(rng, (count, 3))}
    alpha = np.ones(count)
    if spec.kind in ("Phong", "BlinnPhong"):
        shininess = rounded(10 ** rng.uniform(0, 6, count))
        arguments |= {"specular_color": fractions(rng, (count, 3)), "shininess": shininess}
        alpha = np.sqrt(2 / (shininess + 2))
    elif spec.kind != "Lambert":
        arguments["roughness"] = roughnesses(rng, count)
    if spec.kind == "CookTorrance":
        arguments["metallic"] = fractions(rng, count)
        alpha = alpha_of(arguments["roughness"])
    return spec.replace(**arguments), alpha


def combinations(spec, **choices):
    """`spec` at every combination of `choices`: shape (count, 1), to go before the directions."""
    columns = zip(*product(*choices.values()), strict=True)
    arguments = {}
    for name, column in zip(choices, columns, strict=True):
        values = [np.full(3, value) for value in column] if name.endswith("color") else column
        arguments[name] = np.array(values, np.float64)[:, None]
    return spec.replace(**arguments)
