"""Any layout of input and output gives the values that contiguous arrays do."""

import numpy as np
import pytest

import pbrpy
from tests.oracle import Spec, bounds, inputs

SPEC = Spec(base_color=(0.75, 0.5, 0.25), metallic=0.5, roughness=0.375)
MANY = 300_007  # more than one block, thread or GL chunk takes


def misaligned(array):
    shifted = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    shifted[...] = array
    return shifted


def in_records(array):
    records = np.zeros(array.shape[:-1], [("flag", np.uint8), ("vector", array.dtype, 3)])
    records["vector"] = array
    return records["vector"]


# Each returns the same values in new memory.
LAYOUTS = {
    "every other row": lambda a: np.repeat(a, 2, axis=0)[::2],
    "every other component": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "padded to four": lambda a: np.concatenate([a, a[..., :1]], axis=-1)[..., :3],
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "fortran": lambda a: a.copy(order="F"),
    "swapped bytes": lambda a: a.astype(a.dtype.newbyteorder()),
    "misaligned": misaligned,
    "in records": in_records,
}


@pytest.fixture
def model():
    return SPEC.build()


@pytest.fixture(scope="module")
def many():
    """Distinct float32 directions, with the light and the eye above the surface."""
    directions = np.random.default_rng(3).random((3, MANY, 3), np.float32) + np.float32(0.1)
    directions.flags.writeable = False
    return directions


def block(rng, engine):
    return engine.cast(*(d.reshape(7, 53, 3) for d in inputs.uniform(rng, 7 * 53)))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_of_directions(engine, rng, model, layout):
    n, v, l = block(rng, engine)
    expected = engine.eval(model, n, v, l)
    arrange = LAYOUTS[layout]
    for directions in ((arrange(n), arrange(v), arrange(l)), (n, arrange(v), l)):
        f = model.eval(*directions, backend=engine.backend)
        np.testing.assert_array_equal(f, expected, strict=True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_of_out(engine, rng, model, layout):
    directions = block(rng, engine)
    expected = engine.eval(model, *directions)
    out = LAYOUTS[layout](np.zeros_like(expected))
    assert model.eval(*directions, out=out, backend=engine.backend) is out
    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_of_parameters(backend, rng, layout):
    color = LAYOUTS[layout](rng.uniform(0.2, 1, (7, 53, 3)))
    spec = Spec(base_color=color, roughness=color[..., 1])
    directions = [d.reshape(color.shape) for d in inputs.uniform(rng, 7 * 53)]
    bounds.assert_matches(spec.build().eval(*directions, backend=backend), spec, *directions)


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, ">i4", np.int64, np.float16, np.longdouble])
def test_other_number_types(backend, rng, model, dtype):
    directions = rng.integers(10, 100, (3, 200, 3)).astype(dtype)
    bounds.assert_matches(model.eval(*directions, backend=backend), SPEC, *directions)


def test_every_length_about_a_vector_and_nothing_beyond_it(engine, rng, model):
    n, v, l = engine.cast(*inputs.uniform(rng, 70))
    expected = engine.eval(model, n, v, l)
    for count in range(len(n)):
        guarded = np.full((count + 32, 3), -1, engine.dtype)
        model.eval(n[:count], v[:count], l[:count], out=guarded[16:-16], backend=engine.backend)
        np.testing.assert_array_equal(guarded[16:-16], expected[:count])
        assert (guarded[:16] == -1).all()
        assert (guarded[-16:] == -1).all()


@pytest.mark.parametrize(
    "shapes",
    [
        ((), (), ()),
        ((501, 1), (501, 1), (1, 4)),
        ((1, 4), (1, 1), (501, 1)),
        ((3, 1, 1), (1, 17, 1), (1, 1, 33)),
        ((2, 1, 2, 1, 2, 1, 2, 1, 2), (2, 1, 2, 1, 2, 1, 2, 1), ()),
    ],
    ids=str,
)
def test_broadcasting(engine, rng, model, shapes):
    directions = engine.cast(*(rng.uniform(0.1, 1, (*shape, 3)) for shape in shapes))
    bounds.assert_matches(engine.eval(model, *directions), SPEC, *directions)


@pytest.mark.parametrize("shape", [(0,), (0, 5), (5, 0), (2, 0, 3)], ids=str)
def test_empty(backend, model, shape):
    up = np.array([0, 0, 1], np.float32)
    for f in (
        model.eval(up, np.empty((*shape, 3), np.float32), up, backend=backend),
        pbrpy.CookTorrance(roughness=np.empty(shape)).eval(up, up, up, backend=backend),
    ):
        assert (f.shape, f.dtype) == ((*shape, 3), np.float32)


def test_a_long_call_puts_every_value_in_its_place(backend, many):
    color = many[0] / 2
    f = SPEC.replace(base_color=color).build().eval(*many, backend=backend)
    rows = np.r_[0:MANY:97, MANY - 100 : MANY]
    bounds.assert_matches(f[rows], SPEC.replace(base_color=color[rows]), *many[:, rows])


@pytest.mark.parametrize("operand", range(3))
def test_out_is_an_input(backend, model, many, operand):
    directions = list(many.copy())
    model.eval(*directions, out=directions[operand], backend=backend)
    np.testing.assert_array_equal(directions[operand], model.eval(*many, backend=backend))


# Each picks (input, out) from one array with a row to spare.
OVERLAPS = {
    "a row ahead": lambda a: (a[:-1], a[1:]),
    "a row behind": lambda a: (a[1:], a[:-1]),
    "a component ahead": lambda a: (a[:-1], a.ravel()[1:-2].reshape(-1, 3)),
    "reversed": lambda a: (a[:-1], a[:-1][::-1]),
    "components reversed": lambda a: (a[:-1], a[:-1, ::-1]),
    "its first row": lambda a: (a[0], a[:-1]),
    "a row broadcast": lambda a: (np.broadcast_to(a[0], a[:-1].shape), a[:-1]),
}


@pytest.mark.parametrize("overlap", OVERLAPS)
def test_out_overlaps_an_input(backend, model, many, overlap):
    n, l = many[0, :-1], many[2, :-1]
    v, out = OVERLAPS[overlap](many[1].copy())
    expected = model.eval(n, v, l, backend=backend)
    model.eval(n, v, l, out=out, backend=backend)
    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize(
    "out",
    [
        np.zeros((4, 3), np.float32),
        np.zeros((5, 4), np.float32),
        np.zeros((1, 3), np.float32),
        np.zeros(15, np.float32),
        np.zeros((5, 3), np.int32),
        np.frombuffer(bytes(60), np.float32).reshape(5, 3),
        [[0.0] * 3] * 5,
    ],
    ids=["short", "wide", "one row", "flat", "integer", "read-only", "list"],
)
def test_a_bad_out_is_refused_untouched(backend, model, many, out):
    with pytest.raises((TypeError, ValueError), match=r"\bout\b"):
        model.eval(*many[:, :5], out=out, backend=backend)
    assert not np.any(out)


@pytest.mark.parametrize("axes", [(1, 0, 2, 3), (2, 1, 0, 3), (3, 2, 1, 0), (3, 0, 2, 1)])
def test_long_axes_in_any_order(cpu_engine, model, many, axes):
    directions = cpu_engine.cast(*many[:, : 131 * 5 * 301].reshape(3, 131, 5, 301, 3))
    stored = [d.transpose(axes).copy().transpose(np.argsort(axes)) for d in directions]
    np.testing.assert_array_equal(model.eval(*stored), model.eval(*directions), strict=True)
