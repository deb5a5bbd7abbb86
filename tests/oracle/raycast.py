"""A ray cast of the unit sphere. Cameras and lights take the arguments of pbrpy's own."""

from dataclasses import asdict, dataclass

import numpy as np

import pbrpy
from tests.oracle import bounds
from tests.oracle.models import dot, length, unit


class _Described:
    def build(self):
        """The pbrpy object of the same name and arguments."""
        return getattr(pbrpy, type(self).__name__)(**asdict(self))


@dataclass(frozen=True)
class Camera(_Described):
    position: tuple = (0, 0, 4)
    target: tuple = (0, 0, 0)
    up: tuple = (0, 1, 0)
    fov: float = 35
    height: float | None = None

    def rays(self, size):
        """Origins and directions through the pixel centres, with row 0 at the top."""
        columns, rows = (size, size) if isinstance(size, int) else size
        position = np.array(self.position, np.float64)
        forward = unit(self.target - position)
        right = unit(np.cross(forward, self.up))
        x = (np.arange(columns) + 0.5 - columns / 2) / rows
        y = (rows / 2 - np.arange(rows) - 0.5) / rows
        offset = x[None, :, None] * right + y[:, None, None] * np.cross(right, forward)
        if self.height is not None:
            return np.broadcast_arrays(position + self.height * offset, forward)
        film_height = 2 * np.tan(np.radians(self.fov) / 2)
        return np.broadcast_arrays(position, unit(forward + film_height * offset))


@dataclass(frozen=True)
class DirectionalLight(_Described):
    toward: tuple
    intensity: float = 1
    color: tuple = (1, 1, 1)

    def arriving(self, points):
        """The direction to the light, and the illuminance of a surface that faces it."""
        return unit(self.toward), self.intensity * np.array(self.color)


@dataclass(frozen=True)
class PointLight(_Described):
    """KHR_lights_punctual."""

    position: tuple
    intensity: float = 1
    color: tuple = (1, 1, 1)
    falloff: bool = True
    range: float | None = None

    def arriving(self, points):
        distance = length(self.position - points)
        window = 1 if self.range is None else np.clip(1 - (distance / self.range) ** 4, 0, 1)
        attenuation = window / distance**2 if self.falloff else window
        return unit(self.position - points), self.intensity * attenuation * np.array(self.color)


@dataclass(frozen=True)
class SpotLight(PointLight):
    """KHR_lights_punctual."""

    target: tuple = (0, 0, 0)
    inner_angle: float = 0
    outer_angle: float = 45

    def arriving(self, points):
        l, illuminance = super().arriving(points)
        inner, outer = np.cos(np.radians([self.inner_angle, self.outer_angle]))
        cos = dot(l, unit(np.subtract(self.position, self.target)))
        return l, illuminance * np.clip((cos - outer) / max(0.001, inner - outer), 0, 1) ** 2


def intersect(camera, size):
    """Each ray's hit, its direction back to the eye, and how far inside the silhouette it is."""
    origin, direction = camera.rays(size)
    along = -dot(origin, direction)
    nearest = origin + along * direction
    margin = np.where(along > 0, 1 - dot(nearest, nearest), -1)
    return nearest - np.sqrt(np.maximum(margin, 0)) * direction, -direction, margin[..., 0]


def coverage(camera, size, factor=24):
    """The share of each pixel that the sphere covers, from factor² rays."""
    columns, rows = size
    hit = intersect(camera, (columns * factor, rows * factor))[2] > 0
    return hit.reshape(rows, factor, columns, factor).mean(axis=(1, 3))


@dataclass
class Picture:
    pixels: np.ndarray  # (H, W, 4)
    allowed: np.ndarray  # (H, W, 3): the error bound
    facing: np.ndarray  # (H, W): where the bound holds
    background: np.ndarray  # (H, W): where the ray misses by more than rounding

    def assert_matches(self, image, other=None):
        """Hold an image to these pixels, or to `other`, within the bound."""
        expected = self.pixels if other is None else other
        assert image.shape == self.pixels.shape
        assert self.facing.any()
        np.testing.assert_array_equal(image[self.background], 0)
        np.testing.assert_array_equal(image[self.facing, 3], 1)
        inside = self.facing[..., None]
        bounds.assert_within(image[..., :3] * inside, expected[..., :3] * inside, self.allowed)


def render(spec, *, size, camera, lights, ambient=0, exposure=0):
    """One material, sampled at pixel centres."""
    n, v, margin = intersect(camera, size)
    hit = margin > 0
    n, v = n[hit], v[hit]
    radiance, error = np.zeros((2, *hit.shape, 3))
    radiance[hit] = spec.unlit(ambient)
    for light in lights:
        l, illuminance = light.arriving(n)
        lobes, weight = spec.lobes(n, v, l), illuminance * np.abs(dot(n, l))
        radiance[hit] += lobes.f * weight
        error[hit] += bounds.sample(lobes, np.float32) * weight
    radiance, error = radiance * 2.0**exposure, error * 2.0**exposure
    return Picture(
        pixels=np.dstack([radiance, hit]),
        allowed=bounds.pixel(radiance, error),
        facing=margin >= bounds.MIN_COSINE**2,  # the margin is (n·v)²
        background=margin < -1e-4,
    )
