"""The lobes' own interface: either side of the surface, and what a sample carries."""

import numpy as np
import pytest

import pbrpy
from pbrpy import gl
from pbrpy._base import schema
from pbrpy._base.kernel import OPERATION_NAMES, decode_named, encode
from pbrpy.backends.gl import operations, sources

UP = np.float32([0, 0, 1])
MODELS = {"microfacets": pbrpy.CookTorrance(0.7, 0.2), "phong": pbrpy.Phong(0.3, 0.5, 10)}


def two_sided(model):
    options = decode_named(schema.OPTIONS, model._kernel.options) | {"two_sided": 1}
    return model._kernel._replace(options=encode(schema.OPTIONS, options))


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_from_below_a_two_sided_model_is_its_own_mirror_image(model, rng):
    v, u = rng.random((2, 256, 3), np.float32)
    flip = np.float32([1, 1, -1])
    above = model.sample(UP, v, u)
    inputs = UP, v * flip, u, None
    l, pdf, weight = operations.run(OPERATION_NAMES.index("sample"), two_sided(model), inputs, None)
    np.testing.assert_allclose(l * flip, above.l, atol=1e-4)
    np.testing.assert_allclose(pdf, above.pdf, rtol=2e-3, atol=1e-5)
    np.testing.assert_allclose(weight, above.weight, rtol=2e-3, atol=1e-5)


def test_a_sample_carries_its_kind_and_eta():
    # A smooth solid that is half diffuse: its glossy samples stay in the plane of incidence.
    kernel = pbrpy.Material(1.0, 0, 0, transmission=0.5, thickness=1)._kernel
    values = ", ".join(
        f"vec3{tuple(p.tolist())}" if p.ndim else repr(min(float(p), 1e30))
        for p in kernel.parameters
    )
    main = f"""out vec4 result;
    void main() {{
        Bsdf b = bsdf_prepare(OPTIONS, Parameters({values}));
        View view = bsdf_view(OPTIONS, b, vec3(0.6, 0.0, -0.8));
        RandomSample u = random_sample(vec3(0.3, 0.2, gl_FragCoord.x / 64.0));
        LobeSample s = bsdf_sample(OPTIONS, b, view, bsdf_probabilities(OPTIONS, b, view), u);
        result = vec4(s.l.y, s.l.z, s.eta, s.kind);
    }}"""
    out = np.empty((1, 64, 4), np.float32)
    program = sources.program(kernel.model, kernel.options, main)
    gl.draw(program, [out], tables={"pbr_table_of_model": kernel.table})
    y, z, eta, kind = out[0].T
    assert set(kind) == {0, 1, 3}
    np.testing.assert_array_equal(kind, (abs(y) < 0.01) + 2 * (z > 0))
    np.testing.assert_allclose(eta, np.where(z > 0, 1 / 1.5, 1), rtol=1e-6)
