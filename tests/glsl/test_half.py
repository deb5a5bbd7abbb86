"""precision="half", against NumPy's float16."""

import numpy as np
import pytest

import pbrpy

half = np.float16


def function(source, name="f"):
    return pbrpy.glsl_function(source, name, precision="half")


@np.errstate(all="ignore")
def test_rounding_is_ieee():
    halves = np.arange(0x7C00, dtype=np.uint16).view(half).astype(np.float32)
    ties = (halves[1:] + halves[:-1]) / 2
    x = np.concatenate([halves, ties, np.nextafter(ties, 0), np.nextafter(ties, 1e9)])
    x = np.float32([*x, *-x, 65519.99, 65520, 1e30, np.inf, np.nan])
    np.testing.assert_array_equal(function("float f(float x) { return x; }")(x), x.astype(half))


def expression(rng, depth):
    if not depth:
        return str(rng.choice(["a", "b", "c"]))
    left, right = (expression(rng, rng.integers(depth)) for _ in range(2))
    text = f"{left} {rng.choice([*'+-*'])} {right}"
    return str(rng.choice([text, f"({text})", f"-({text})", f"abs({text})"]))


@np.errstate(all="ignore")
def test_each_operation_rounds_in_its_turn():
    rng = np.random.default_rng(0)
    a, b, c = rng.uniform(-3, 3, (3, 500)).astype(np.float32)
    texts = [expression(rng, 5) for _ in range(16)]
    found = function(
        f"float[16] f(float a, float b, float c) {{ return float[]({', '.join(texts)}); }}"
    )
    rounded = {"a": half(a), "b": half(b), "c": half(c)}
    expected = np.stack([eval(text, dict(rounded)) for text in texts], -1)
    np.testing.assert_array_equal(found(a, b, c), expected)


STATEMENTS = """#version 300 es
precision mediump float;
struct Sum { highp float exact; float rounded; int count; };
const int N = 2 * 1500;
float overflow(vec3 v) { return length(v); }
Sum f(float x) {
    Sum s = Sum(0.0, 0.0, 0);
    float steps[N / 1500] = float[](x, 0.0), spare;
    for (int i = 0; i < N; ++i) {
        switch (i % 1) { case 0: s.exact += steps[0]; break; default: break; }
        if (x > 0.0 && s.count >= 0) s.rounded += i < 0 ? -x : x; else { float x = 0.0; }
        s.count += steps.length() - 1;
    }
    return s;
}"""


def test_highp_and_integers_stay_exact():
    assert function(STATEMENTS)(1.0) == {"exact": 3000, "rounded": 2048, "count": 3000}
    assert function(STATEMENTS, "overflow")([(3, 4, 0), (300, 0, 0)]).tolist() == [5, np.inf]
    assert pbrpy.glsl_function(STATEMENTS, "f")(1.0)["rounded"] == 3000


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("#define P", 1),
        ("precision highp float;\n#define P", 1),
        ("precision highp float; mediump float other;\n#define P", 1 + 2**-12),
        ("precision mediump float;\n#define P highp", 1 + 2**-12),
        ("precision highp float;\n#ifdef GL_ES\n#define P mediump\n#endif", 1),
    ],
)
def test_what_is_rounded(before, expected):
    source = f"{before}\nP float f(P float x) {{ return 1.0 + x; }}"
    assert function(source)(2**-12) == expected
