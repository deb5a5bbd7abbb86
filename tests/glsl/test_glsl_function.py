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
    with pytest.raises(ValueError, match="not mat2"):
        pbrpy.glsl_function(SOURCE, "trace")
    split = pbrpy.glsl_function(SOURCE, "split")
    with pytest.raises(TypeError, match="takes a, count"):
        split((1, 2))
    with pytest.raises(ValueError, match="a is a vec2"):
        split((1, 2, 3), 0)
    with pytest.raises(ValueError, match=r"a \(2,\), count \(3,\)"):
        split(np.ones((2, 2)), np.ones((3, 2)))
