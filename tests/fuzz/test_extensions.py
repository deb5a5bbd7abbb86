"""The extension modules refuse wrong arguments, or stay within their arrays.

`make sanitize` runs these where a stray read is a crash.
"""

import numpy as np
import pytest

import pbrpy
from pbrpy import _core, _gl, backends
from tests.fuzz.harness import fuzz
from tests.fuzz.layouts import scattered

EXTREMES = [0, -0.0, 1, -1, 1e-45, 1e-30, 1e-7, 1e6, -1e6, 2**31, 1e12, 1e30, -3e38, 1e300]
EXTREMES += [np.inf, -np.inf, np.nan]
FUNCTIONS = dict.fromkeys(["run", "plan", "convert", "shrink", "render", "render_mesh"], _core)
FUNCTIONS |= {"mipmap": _core, "filter_environment": _core, "tone_map": _core, "draw": _gl}
FUNCTIONS |= dict.fromkeys(["read_image", "copy_image"], _gl)
NOISE = np.random.default_rng(0).random((4, 8, 3), np.float32)
LIGHT = pbrpy.PointLight((1, 2, 3), 9)


def use_everything():
    glass = pbrpy.Material(pbrpy.Texture(NOISE), normal=pbrpy.Texture(NOISE), transmission=0.5)
    square = pbrpy.Mesh(NOISE[0, :6], uvs=NOISE[1, :6, :2])
    sky = pbrpy.Environment(NOISE * 1.2345)  # No other test has prepared it.
    for backend in "cpu", "gl":
        pbrpy.Lambert(NOISE).sample(NOISE, (0, 0, 1), NOISE, backend=backend)
        pbrpy.preview(pbrpy.Lambert(), size=5, shape=square, lights=LIGHT, backend=backend)
    pbrpy.Material(roughness=NOISE[..., 0]).eval(NOISE, NOISE, (0, 0, 1), out=NOISE.copy())
    for shape, samples in ("sphere", None), ("sphere", 4), (square, None):
        scene = {"shape": shape, "samples": samples, "environment": sky, "background": sky}
        pbrpy.render(glass, size=5, lights=LIGHT, backend="cpu", **scene)
    pbrpy.to_display(NOISE)
    pbrpy.directions.to_half_difference(NOISE, NOISE[0])
    bumps = pbrpy.Texture(np.tile(np.uint8(NOISE[..., 0] * 255), (9, 5)))
    pbrpy.render(pbrpy.Material(bumps, height=bumps), size=2, lights=LIGHT, backend="cpu")


@pytest.fixture(scope="session")
def calls():
    """By function, the arguments of some sound calls."""
    recorded = {}

    def recording(function):
        def call(*arguments):
            recorded.setdefault(function.__name__, []).append((function, arguments))
            return function(*arguments)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name, module in FUNCTIONS.items():
            patch.setattr(module, name, recording(getattr(module, name)))
        patch.setattr(backends.cpu, "render_shape", _core.render)
        patch.setitem(backends.RUN, "auto", _core.run)
        use_everything()
    return recorded


def wrong_array(rng, array):
    shape = list(array.shape)
    match rng.randrange(7):
        case 0:
            return np.zeros(shape, rng.choice(["f2", "f4", "f8", "u1", "i4", "c8", "O", "U1", "?"]))
        case 1:
            return scattered(rng, shape, array.dtype)
        case 2:
            return rng.choice([array.ravel(), array[None], array.T, np.broadcast_to(array, shape)])
        case 3 if shape:
            return array[: rng.choice([0, 1, len(array) // 2, len(array) - 1])].copy()
        case 4 if array.size and array.dtype.kind in "fi":
            values = EXTREMES if array.dtype.kind == "f" else [-2, 2, 2**31 - 1, -(2**31)]
            changed = array.copy()
            with np.errstate(over="ignore"):
                for _ in range(rng.choice([1, 4, 16])):
                    changed.flat[rng.randrange(array.size)] = rng.choice(values)
            return changed
    if shape:
        shape[rng.randrange(len(shape))] = rng.choice([0, 1, 2, 3, 5, 33])
    return np.ones(shape, array.dtype)


def wrong(rng, value):
    """The value with one part changed."""
    if rng.random() < 0.05:
        return rng.choice([None, -1, 2**70, 0.5, "text", b"", (), [], len, np.zeros(())])
    if isinstance(value, np.ndarray):
        return wrong_array(rng, value)
    if isinstance(value, tuple | list) and value:
        parts, at = list(value), rng.randrange(len(value))
        parts[at : at + 1] = rng.choice([[wrong(rng, parts[at])]] * 18 + [[], [parts[at]] * 2])
        return parts if isinstance(value, list) else tuple(parts)
    if isinstance(value, bytes):
        return rng.choice([value[:-1], value * 2, bytes(len(value))])
    if isinstance(value, float):
        return rng.choice(EXTREMES)
    return rng.choice([0, 1, 2, -1, 1000]) if isinstance(value, int) else value


@pytest.mark.parametrize("name", FUNCTIONS)
def test_wrong_arguments(calls, name):
    def case(rng):
        function, arguments = rng.choice(calls[name])
        changed = wrong(rng, arguments)
        function(*changed if isinstance(changed, tuple) else arguments)

    fuzz(case, 200, (TypeError, ValueError, OverflowError, pbrpy.GLError))


def test_extreme_scenes():
    def case(rng):
        def odd(values):
            """The values, now and then with extreme ones among them."""
            values = np.array(values, float)
            while rng.random() < 0.08:
                values.flat[rng.randrange(values.size)] = rng.choice(EXTREMES)
            with np.errstate(all="ignore"):
                return values * (rng.choice(EXTREMES) if rng.random() < 0.03 else 1)

        def texture(channels, **options):
            placed = {"scale": odd([1, 2]), "offset": odd([0, 0.5]), "rotation": odd(1)}
            wrap, filter = (
                rng.choice(["repeat", "clamp", "mirror"]),
                rng.choice(["linear", "nearest"]),
            )
            texels = odd(NOISE[: rng.randint(1, 4), : rng.randint(1, 8), :channels])
            return pbrpy.Texture(texels, wrap=wrap, filter=filter, **placed, **options)

        bumps = rng.choice([{"normal": texture(3, factor=odd(1))}, {"height": texture(1)}])
        material = pbrpy.Material(texture(3), transmission=rng.choice([0, 1]), **bumps)
        shape = rng.choice(["sphere", "plane", "cube", "cylinder"])
        if rng.random() < 0.6:
            arrays = {"normals": NOISE[1, :6], "uvs": NOISE[2, :6, :2], "tangents": np.ones((6, 4))}
            given = {name: odd(array) for name, array in arrays.items() if rng.random() < 0.8}
            shape = pbrpy.Mesh(odd(NOISE[0, :6] - 0.5), **given)
        lens = rng.choice([{"fov": odd(35)}, {"height": odd(2)}])
        lights = [
            pbrpy.DirectionalLight(odd([1, 1, 1]), odd(1)),
            pbrpy.PointLight(odd([0, 1, 2]), odd(1), range=odd(9)),
            pbrpy.SpotLight(odd([0, 1, 2]), odd([0, 0, 0]), outer_angle=odd(30)),
        ]
        pixels = pbrpy.render(
            material,
            size=(rng.randint(1, 20), rng.randint(1, 9)),
            shape=shape,
            camera=rng.choice([None, pbrpy.Camera(odd([1, 1, 3]), odd([0, 0, 0]), **lens)]),
            lights=lights,
            environment=rng.choice([None, "outdoor"]),
            background=rng.choice([None, pbrpy.Environment(odd(NOISE), rotation=odd(9))]),
            shadow=rng.random() < 0.2,
            backend="cpu",
        )
        assert not np.isnan(pixels).any()

    pbrpy.render(pbrpy.Material(), size=1, environment="outdoor")
    fuzz(case, 200, ValueError)
