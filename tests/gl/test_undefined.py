"""NaN and infinity give NaN, even beside zeros that a driver knows when it compiles.

zink and radeonsi inline uniforms and then fold 0 * NaN to 0, so these matter most there.
"""

from itertools import product

import numpy as np
import pytest

import pbrpy

UP = (0.0, 0.0, 1.0)
NOT_FINITE = (np.nan, np.inf, -np.inf)
OPERANDS = {
    "eval": {"n": UP, "v": UP, "l": UP, "tangent": (1.0, 0.0, 0.0)},
    "pdf": {"n": UP, "v": UP, "l": UP, "tangent": (1.0, 0.0, 0.0)},
    "sample": {"n": UP, "v": UP, "u": (0.0, 0.0, 0.0), "tangent": (1.0, 0.0, 0.0)},
}
MODELS = {
    "Lambert": pbrpy.Lambert,
    "anisotropic": lambda: pbrpy.Material(anisotropy=0.5),
    "Shader": lambda: pbrpy.Shader(
        "vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) { return N; }"
    ),
}


def assert_all_nan(result, operands):
    for part in result if isinstance(result, tuple) else [result]:
        assert np.isnan(part).all(), operands


@pytest.mark.parametrize("streamed", [False, True], ids=["constant", "streamed"])
@pytest.mark.parametrize("method", OPERANDS)
@pytest.mark.parametrize("name", MODELS)
def test_in_any_vector(name, method, streamed):
    model, sound = MODELS[name](), OPERANDS[method]
    for operand in list(sound)[: 3 if name == "Lambert" else 4]:
        spoilt = np.tile(np.float32(sound[operand]), (9, 1))
        for row, (axis, value) in zip(spoilt, product(range(3), NOT_FINITE), strict=True):
            row[axis] = value
        cases = product([spoilt] if streamed else spoilt, [UP, (0.0, 0.0, 0.0)], model.backends)
        for value, n, backend in cases:
            operands = sound | {"n": n, operand: value, "backend": backend}
            assert_all_nan(getattr(model, method)(**operands), operands)


@pytest.mark.parametrize("name", ["anisotropic", "Shader"])
def test_in_albedo(name):
    model = MODELS[name]()
    cases = [(np.nan, 0.0), (np.inf, 0.0), *product((0.0, 1.0), NOT_FINITE)]
    for (n_dot_v, azimuth), backend in product([*cases, np.transpose(cases)], model.backends):
        assert_all_nan(model.albedo(n_dot_v, azimuth=azimuth, backend=backend), (n_dot_v, azimuth))
