"""Constructs of the portable subset mean the same after translation as before it."""

import numpy as np
import pytest

import pbrpy
from pbrpy.export.parse import Library, Parser
from pbrpy.export.preprocess import Preprocessor, tokenize
from pbrpy.export.specialize import specialize
from pbrpy.export.tidy import tidy
from pbrpy.export.write import LANGUAGES, Writer

HELPERS = """
#define twice(x) ((x) + (x))
struct Pair { float first, second; vec3 third; float unread; };
struct Box { Pair pair; };
Pair pair_of(vec3 d, float ignored) {
    Pair pair;
    pair.first = d.x;
    pair.second = d.y;
    pair.third = d;
    pair.unread = ignored;
    return pair;
}
float height(vec3 d) { return abs(d.z); }
"""

BODIES = {
    "loop_carried": """
        float a = L.x, b = L.y, unread = 0.0;
        for (int i = 0; i < 3; ++i) { float old = a; a = b; b = old + V.x; unread += unread * a; }
        return vec3(a);""",
    "jumps": """
        float found = 0.0;
        int i = 0;
        while (i < 5) {
            i++;
            found = float(i);
            if (L.x < 0.2 * float(i)) break; else if (L.y > 0.0) continue;
            found = -1.0;
        }
        return vec3(found);""",
    "scopes": """
        float x = L.x;
        if (1 == 1 || V.x > 0.0) { float x = V.y; L.z += x; }
        { float x = 2.0; L.z *= x; }
        if (2 < 1) return vec3(0.0);
        return vec3(x, twice(twice(L.z)), height(V));""",
    "structs": """
        Box box;
        box.pair = pair_of(L, V.x);
        Pair copy = box.pair;
        box.pair.first = 3.0;
        if (V.x > 0.0) { copy.unread = 1.0; } else { copy.second -= box.pair.first; }
        return vec3(copy.first, copy.second, box.pair.third.z);""",
    "arrays": """
        float weights[3];
        for (int i = 0; i < 3; i += 1) weights[i] = L[i] * float(i % 2 + (i << 1));
        vec3 d = V;
        d.y = weights[2];
        return d * weights[1];""",
}


def translated(source):
    library = Library(Preprocessor({}, "").passages(source))
    program = tidy(specialize(library, ("BRDF",), {}, {}))
    writer = Writer(LANGUAGES["glsl"], program.structs)
    lines = []
    for name in library.headings:
        lines += writer.struct(name, program.structs[name]) if name in program.structs else []
        lines += writer.function(name, program.functions[name]) if name in program.functions else []
    return "\n".join(lines)


def with_body(body):
    return f"{HELPERS}vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) {{{body}\n}}\n"


@pytest.mark.parametrize("name", BODIES)
def test_the_driver_computes_the_same_from_both(name, rng):
    source = with_body(BODIES[name])
    text = translated(source)
    assert "unread" not in text
    assert "ignored" not in text
    n, v, l = rng.normal(size=(3, 256, 3))
    before, after = (pbrpy.Shader(each).eval_unmasked(n, v, l) for each in (source, text))
    assert np.ptp(before[:, 0]) > 0
    np.testing.assert_allclose(after, before, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(
    ("given", "glsl", "hlsl"),
    [
        ("((a) * (b)) + (c)", "a * b + c", None),
        ("a - (b - c) / (d * e)", "a - (b - c) / (d * e)", None),
        ("-(-a) * (-b)", "-(-a) * -b", None),
        ("((a ? b : c) ? d : (e ? f : g)).x", "((a ? b : c) ? d : e ? f : g).x", None),
        ("!(a && b) || (c && d)", "!(a && b) || c && d", None),
        ("vec3(a + b).x", "vec3(a + b).x", "((float3)(a + b)).x"),
        ("mix(atan(a), atan(a, b), c)", None, "lerp(atan(a), atan2(a, b), c)"),
    ],
)
def test_expressions_keep_the_parentheses_that_they_need(given, glsl, hlsl):
    expression = Parser(tokenize(given)).expression()
    assert Writer(LANGUAGES["glsl"], ()).expression(expression) == (glsl or given)
    assert Writer(LANGUAGES["hlsl"], ()).expression(expression) == (hlsl or glsl)


@pytest.mark.parametrize(
    "body",
    [
        "switch (1) { default: return L; }",
        "return L = V;",
        "\n#if 1\nreturn L;\n#endif",
        "\n#include <a.h>",
    ],
)
def test_what_is_outside_the_subset_is_refused(body):
    with pytest.raises(SyntaxError, match="portable subset"):
        translated(with_body(body))
