"""The C copies of arrays, against NumPy's own casts."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pbrpy._base.conversions import convert, packed


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"])
def test_any_bits_of_any_type_are_read_as_numpy_does(instruction_set, rng, code, order):
    dtype = np.dtype(order + code)
    bits = np.arange(2**16, dtype="u2").tobytes() * 3 + rng.bytes(3 * 8 * 1001)
    stored = np.frombuffer(bits, dtype).reshape(-1, 3)[::-1]
    with np.errstate(invalid="ignore"):
        assert_array_equal(packed(stored, np.float64), stored.astype(np.float64), strict=True)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_four_channels_land_in_a_window_and_nowhere_else(instruction_set, rng, dtype):
    planes = rng.random((4, 7, 149)).astype(dtype)
    image = np.zeros((9, 151, 4), dtype)
    convert(
        "rgba",
        planes[:3].transpose(1, 2, 0),
        planes[3],
        1.0,
        out=image[1:-1, 1:-1],
        in_double=dtype == "f8",
    )
    assert_array_equal(image, np.pad(np.dstack(planes), [(1, 1), (1, 1), (0, 0)]))
