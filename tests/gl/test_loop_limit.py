"""llvmpipe ends long loops silently. A result is right, or the call raises."""

import numpy as np
import pytest

import pbrpy

UP = (0, 0, 1)
MEAN = """uniform int steps;
float mean(float x) {
    float sum = 0.0;
    for (int i = 0; i < steps; i++) sum += 1.0 + 1e-9 * sin(float(i) * x);
    return sum / float(steps);
}
"""
BRDF = MEAN + "vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) { return vec3(mean(L.z)); }"
FRAGMENT = MEAN + "void main() { gl_FragColor = vec4(mean(gl_FragCoord.x)); }"
DISCARDING = """void main() {
    if (mean(gl_FragCoord.x) < 0.9) discard; else gl_FragColor = vec4(1.0);
}"""
LIGHTS = [pbrpy.DirectionalLight(UP, 0.25)] * 4

CALLS = {
    "eval": lambda steps: pbrpy.Shader(BRDF, steps=steps).eval(UP, UP, UP),
    "function": lambda steps: pbrpy.glsl_function(MEAN, "mean", steps=steps)(0.5),
    "fragment": lambda steps: pbrpy.render_glsl(FRAGMENT, 2, {"steps": steps}),
    "discard": lambda steps: pbrpy.render_glsl(MEAN + DISCARDING, 2, {"steps": steps}),
    "lights": lambda steps: pbrpy.render(
        pbrpy.Shader(BRDF, steps=steps // 4), size=3, lights=LIGHTS, antialias=False
    )[1, 1],
}


@pytest.mark.parametrize("call", CALLS)
def test_a_long_loop_is_right_or_refused(call):
    np.testing.assert_allclose(CALLS[call](60_000), 1, rtol=1e-3)
    try:
        result, refusal = CALLS[call](100_000), "65,535 rounds"
    except pbrpy.GLError as error:
        result, refusal = 1, str(error)
    assert "65,535 rounds" in refusal
    np.testing.assert_allclose(result, 1, rtol=1e-3)


def test_an_environment_is_sampled_in_passes_that_the_loop_fits():
    shader = pbrpy.Shader(BRDF, steps=8192)
    long, short = (pbrpy.render(s, size=2, samples=64) for s in (shader, shader.replace(steps=1)))
    np.testing.assert_allclose(long, short, rtol=1e-3)
