import numpy as np
import pytest

import pbrpy

SOURCE = """
#define float3 vec3
uniform float gain;
#ifdef FAST
float curve(float x) { return x; }
#else
highp float curve(const in float x, float power) { return gain * pow(x, power); }
#endif
float F(float f0, float c) { return f0 + c; }
float3 F(float3 f0, float c) { return f0 * c; }
bool split(vec2 a, out float sum, inout ivec2 count) { sum = a.x + a.y; count++; return sum > 3.0; }
float answer(void) { return 42.0; }
float same(float x) { return x; }
float trace(mat2 m) { return m[0].x + m[1].y; }
"""


def test_arguments_and_uniforms_broadcast():
    x, gain = np.linspace(0.1, 2, 7), np.array([[1.0], [3.0]])
    found = pbrpy.glsl_function(SOURCE, "curve", gain=gain)(x, power=2)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, gain * x**2, rtol=1e-5)
    assert pbrpy.glsl_function(SOURCE, "curve", defines={"FAST": 1})(3) == 3
    assert pbrpy.glsl_function(SOURCE, "answer")() == 42
    odd = [np.nan, np.inf, -1]
    np.testing.assert_array_equal(pbrpy.glsl_function(SOURCE, "same")(odd), odd)


def test_overloads_are_chosen_by_their_types():
    assert pbrpy.glsl_function(SOURCE, "F(float,float)")(1, 2) == 3
    found = pbrpy.glsl_function(SOURCE, "F(float3, float)")((1, 2, 3), [1, 2])
    assert found.tolist() == [[1, 2, 3], [2, 4, 6]]
    with pytest.raises(ValueError, match=r"'F\(float, float\)', 'F\(float3, float\)'"):
        pbrpy.glsl_function(SOURCE, "F")


def test_out_parameters_follow_the_result():
    large, total, count = pbrpy.glsl_function(SOURCE, "split")([(1, 1), (2, 3)], (4, -5))
    assert (large.dtype, count.dtype) == (bool, np.int32)
    assert (large.tolist(), total.tolist(), count.tolist()) == ([0, 1], [2, 5], [[5, -4]] * 2)


def test_errors_name_the_cause():
    with pytest.raises(ValueError, match="Did you mean 'curve'"):
        pbrpy.glsl_function(SOURCE, "Curv")
    with pytest.raises(TypeError, match="needs a value for: float gain"):
        pbrpy.glsl_function(SOURCE, "curve")
    with pytest.raises(ValueError, match=r"m is a mat2, so its shape ends in \(2, 2\)"):
        pbrpy.glsl_function(SOURCE, "trace")([1, 2, 3, 4])
    split = pbrpy.glsl_function(SOURCE, "split")
    with pytest.raises(TypeError, match="takes a, count"):
        split((1, 2))
    with pytest.raises(ValueError, match="a is a vec2"):
        split((1, 2, 3), 0)
    with pytest.raises(ValueError, match=r"a \(2,\), count \(3,\)"):
        split(np.ones((2, 2)), np.ones((3, 2)))


ENGINE = """
struct Light { vec3 color; float range; };
struct Surface { Light lights[2]; mat2 uv; int id; float unread; };
const int N = 1 + 2;
Surface doubled(Surface s) {
    Light second = Light(2.0 * s.lights[1].color, s.lights[1].range);
    return Surface(Light[2](second, second), s.uv * s.uv, -s.id, 0.0);
}
vec2 times(mat3x2 m, float w[N]) { return m * vec3(w[0], w[1], w[2]); }
uint hash(uint x, inout ivec2 pair) { pair = pair.yx; return x * 747796405u + 2891336453u; }
"""


def test_matrices_and_arrays_vary_by_element():
    rng = np.random.default_rng(0)
    m, w = rng.random((5, 1, 2, 3)), rng.random((4, 3))
    times = pbrpy.glsl_function(ENGINE, "times")
    np.testing.assert_allclose(times(m, w), (m @ w[..., None])[..., 0], rtol=1e-5)
    np.testing.assert_allclose(times(m[0, 0], w[0]), m[0, 0] @ w[0], rtol=1e-5)


def test_integers_keep_all_32_bits():
    x = np.uint32([0, 1, 2**24 + 1, 2**31, 2**32 - 1])
    pair = np.int32([(-(2**31), 2**31 - 1), (-1, 2**24 + 1), (0, 5), (-7, -(2**24) - 1), (3, 4)])
    hashed, swapped = pbrpy.glsl_function(ENGINE, "hash")(x, pair)
    np.testing.assert_array_equal(
        hashed, x * np.uint32(747796405) + np.uint32(2891336453), strict=True
    )
    np.testing.assert_array_equal(swapped, pair[:, ::-1], strict=True)


def test_a_struct_is_a_dict_and_needs_only_what_is_read():
    doubled = pbrpy.glsl_function(ENGINE, "doubled")
    lights = [{}, {"color": (1, 2, 3), "range": [4, 5]}]
    found = doubled({"lights": lights, "uv": [[1, 2], [3, 4]], "id": 7})
    assert found["lights"][0]["color"].tolist() == [[2, 4, 6]] * 2
    assert found["lights"][1]["range"].tolist() == [4, 5]
    assert (found["uv"][1].tolist(), found["id"].tolist()) == ([[7, 10], [15, 22]], [-7, -7])
    with pytest.raises(TypeError, match=r"needs a value for: s\.id"):
        doubled({"lights": lights, "uv": np.eye(2)})
    with pytest.raises(TypeError, match=r"s\.ID is no member"):
        doubled({"ID": 1})
