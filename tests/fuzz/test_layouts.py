"""An array of any rank, type and strides gives what its contiguous copy gives."""

import numpy as np
import pytest

import pbrpy
from pbrpy._base import schema
from pbrpy._base.arguments import MAX_AXES
from tests.fuzz.harness import fuzz
from tests.fuzz.layouts import narrowed, plain, random_array, random_shape, scattered

TYPES = ["f4"] * 6 + ["f8"] * 3 + ["f2", "g", "i1", "u2", "i8"]
MODELS = {
    pbrpy.Lambert: {"base_color": (3,)},
    pbrpy.CookTorrance: {"base_color": (1,), "roughness": (), "metallic": ()},
    pbrpy.Material: {"base_color": (3,), "roughness": (), "anisotropy": (), "clearcoat": ()},
}


def model_and_its_plain_twin(rng, shape, models=tuple(MODELS)):
    model = rng.choice(models)
    given = {
        name: random_array(rng, narrowed(rng, shape[-MAX_AXES:]) + channels, ["f4", "f8"], 0.3, 1)
        for name, channels in MODELS[model].items()
        if rng.random() < 0.5
    }
    return model(**given), model(**{name: plain(array) for name, array in given.items()})


def assert_same(actual, expected):
    """Loops for constant operands may round differently, which a peak magnifies."""
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual.ravel(), expected.ravel(), rtol=1e-2, atol=1e-4)


def output_for(rng, expected, inputs):
    """New memory, or an input's, as it is or reversed."""
    fitting = (a for a in inputs if (a.shape, a.dtype) == (expected.shape, expected.dtype))
    shared = [array for array in fitting if array.flags.writeable]
    if shared and rng.random() < 0.7:
        return rng.choice([lambda array: array, np.flip])(rng.choice(shared))[...]
    return scattered(rng, expected.shape, expected.dtype)


def check_method(rng, backend, methods, models):
    shape, method = random_shape(rng, 63), rng.choice(methods)
    types = rng.choice([["f4"], ["f8"], TYPES])
    if method == "albedo":
        shape = tuple(min(side, 2) for side in shape)
        inputs = [random_array(rng, shape, types, 0.2, 1)]
    else:
        ranges = (-9, 9), (-9, 9), (0, 0.99) if method == "sample" else (-9, 9)
        shapes = [shape, narrowed(rng, shape), narrowed(rng, shape)]
        rng.shuffle(shapes)
        inputs = [
            random_array(rng, (*s, 3), types, *r) for s, r in zip(shapes, ranges, strict=True)
        ]
    model, twin = model_and_its_plain_twin(rng, shape, models)
    expected = getattr(twin, method)(*map(plain, inputs), backend=backend)
    expected = expected if method == "sample" else (np.asarray(expected),)
    out = [None]
    if rng.random() < 0.5:
        out = [output_for(rng, part, inputs * (k == 0)) for k, part in enumerate(expected)]
    out = out[0] if len(out) == 1 else tuple(out)
    actual = getattr(model, method)(*inputs, out=out, backend=backend)
    for part, due in zip(actual if method == "sample" else [actual], expected, strict=True):
        assert_same(part, due)


def test_methods_on_the_cpu(instruction_set):
    methods = ["eval", "sample", "pdf"] * 3 + ["albedo"]
    fuzz(lambda rng: check_method(rng, "cpu", methods, tuple(MODELS)), 200)


def test_methods_on_gl():
    fuzz(lambda rng: check_method(rng, "gl", ["eval"], [pbrpy.Lambert]), 25)


def test_terms(instruction_set):
    def case(rng):
        term, shape = getattr(pbrpy.terms, rng.choice(list(schema.TERMS))), random_shape(rng, 64)
        shapes = [shape, *(narrowed(rng, shape) for _ in range(term.nin - 1))]
        inputs = [random_array(rng, each, ["f4", "f8"], 0.1, 1) for each in shapes]
        expected = np.asarray(term(*map(plain, inputs)))
        assert_same(term(*inputs, out=output_for(rng, expected, inputs)), expected)

    fuzz(case, 200)


@pytest.mark.parametrize("draw", [pbrpy.render, pbrpy.preview])
def test_renders(draw):
    def picture(model, size, texels, sky, positions, uvs):
        return draw(
            model.replace(emissive=pbrpy.Texture(texels)),
            size=size,
            shape=pbrpy.Mesh(positions, uvs=uvs) if len(positions) else "sphere",
            lights=pbrpy.DirectionalLight((1, 1, 1)),
            background=pbrpy.Environment(sky),
            backend="cpu",
        )

    def case(rng):
        shape = tuple(min(side, 2) for side in random_shape(rng, MAX_AXES))
        model, twin = model_and_its_plain_twin(rng, shape, [pbrpy.Material])
        size, corners = (rng.randint(1, 40), rng.randint(1, 9)), 3 * rng.randint(0, 2)
        image = rng.randint(1, 9), rng.randint(1, 9)
        arrays = [
            random_array(rng, (*image, rng.randint(1, 4)), ["f2", "f4", "f8"], 0, 1),
            random_array(rng, (*image, 3), ["f4", "f8", "u1", "u2"], 0, 200),
            random_array(rng, (corners, 3), TYPES, -9, 9),
            random_array(rng, (corners, 2), TYPES, -9, 9),
        ]
        actual = picture(model, size, *arrays)
        assert actual.shape == (*model.shape, size[1], size[0], 4)
        assert_same(actual, picture(twin, size, *map(plain, arrays)))

    fuzz(case, 30)


def test_to_display():
    def case(rng):
        linear = random_array(rng, (*random_shape(rng, 63), rng.choice([3, 4])), ["f4", "f8"], 0, 2)
        assert_same(pbrpy.to_display(linear), pbrpy.to_display(plain(linear)))

    fuzz(case, 100)


def test_directions(instruction_set):
    counts = {"normalize": 1, "to_spherical": 1, "reflect": 2, "half_vector": 2}

    def case(rng):
        name, shape = rng.choice(list(counts)), random_shape(rng, 63)
        shapes = [shape, narrowed(rng, shape)][: counts[name]]
        inputs = [random_array(rng, (*each, 3), TYPES, 1, 9) for each in shapes]
        function = getattr(pbrpy.directions, name)
        assert_same(np.asarray(function(*inputs)), np.asarray(function(*map(plain, inputs))))

    fuzz(case, 100)
