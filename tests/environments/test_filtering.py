"""Blurred environments against direct sums, under a small lamp that would show any tap."""

import numpy as np
import pytest

import pbrpy
from pbrpy.environments.filtering import Pyramid
from tests.oracle import Spec
from tests.oracle.models import dot, unit
from tests.oracle.panorama import compass, directions, image_of, reflected, solid_angles

LAMP = unit((-1, 0.7, 0.4))


def room(d):
    """The lamp is too wide to be a sun, and gives nine tenths of the light."""
    return 0.1 * compass(d) + 300 * np.exp(150 * (dot(d, LAMP) - 1))


@pytest.fixture(scope="module")
def image():
    return image_of(room, 256)


def octahedral_directions(side):
    """Cigolle et al. 2014, with +Y in the middle."""
    x, z = np.meshgrid(*[np.linspace(-1, 1, 2 * side + 1)[1::2]] * 2)
    y = 1 - abs(x) - abs(z)
    folded = np.sign(x) * (1 - abs(z)), y, np.sign(z) * (1 - abs(x))
    return unit(np.dstack(np.where(y < 0, folded, (x, y, z)))).reshape(-1, 3)


@pytest.mark.parametrize(
    ("roughness", "bound"), [(0.076, 0.4), (0.142, 0.4), (0.208, 0.15), (0.34, 0.03), (0.6, 0.02)]
)
def test_a_blurred_lamp_has_the_lobes_glow(image, rng, roughness, bound):
    level = Pyramid(image).blurred(roughness)
    n, l = octahedral_directions(len(level)), directions(256).reshape(-1, 3)
    near, areas = np.flatnonzero(n @ LAMP > 0.85), solid_angles(256).reshape(-1, 1)
    for index in [*rng.choice(near, 6), *rng.integers(len(n), size=2)]:
        lit = l @ n[index] > 0
        lobe = Spec(base_color=1, metallic=1, roughness=roughness).eval(n[index], n[index], l[lit])
        weights = lobe * dot(n[index], l[lit]) * areas[lit]
        expected = (weights * image.reshape(-1, 3)[lit]).sum(0) / weights.sum(0)
        np.testing.assert_allclose(level.reshape(-1, 3)[index], expected, rtol=bound)


def test_a_matte_sphere_is_not_mottled(instruction_set, image, rng):
    scene = {"size": 64, "environment": image, "antialias": False}
    pixels, normals = (
        pbrpy.render(pbrpy.Lambert(1.0), output=output, **scene) for output in (None, "normal")
    )
    lit = np.argwhere((pixels[..., 3] == 1) & (normals[..., :3] @ LAMP > 0.25))
    chosen = tuple(rng.choice(lit, 60).T)
    n = normals[chosen][:, :3]
    expected = reflected(lambda n, v, l: (dot(n, l) > 0) / np.pi, room, n, n)
    np.testing.assert_allclose(pixels[chosen][:, :3], expected, rtol=0.01)
