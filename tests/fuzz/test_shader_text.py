"""Damaged shaders compile, or are refused with their place."""

import numpy as np

import pbrpy
from pbrpy.export.parse import Library
from pbrpy.export.preprocess import Preprocessor
from pbrpy.glsl.reading import Reading
from pbrpy.glsl.source import load
from tests.export.test_translation import BODIES, with_body
from tests.fuzz import mutate
from tests.fuzz.harness import fuzz

GLSL = """#version 300 es
#extension GL_OES_standard_derivatives : enable
#include "library.glsl"
#define SCALE(x) \\
    (2.0 * x) /* a comment */
precision highp float;
struct Light { vec3 color; float power[2]; };
layout(std140) uniform Block { highp float gain; vec2 shift; };
uniform struct Pair { float first; } pair;
uniform float roughness = 0.5, weights[2] = float[2](1.0, 2.0);
layout(location = 0) out vec4 color; // the output
in vec2 uv;
#ifdef ABSENT
uniform Light light;
#endif
vec3 BRDF(const in vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) {
    return normalize(L + V) * SCALE(roughness) * halved(weights[1]);
}
void main() { color = vec4(uv, roughness, 1); }
"""
BRDF = """analytic
# A comment
::begin parameters
float roughness 0 1 .5
bool lit 1
color tint 1 0.5 0.25f // another
::end parameters
::begin shader
#include <library.glsl>
# if defined(A)
#endif
vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) { return lit ? tint * halved(roughness) : N; }
::end shader
"""
SHADERTOY = """uniform float iTime;
void mainImage(out vec4 color, in vec2 at) { color = vec4(at / iResolution.xy, iMouse.x, 1); }
"""
LIBRARY = "#pragma once\nfloat halved(float x) { return x / 2.0; }\n"


def write_shader(rng, folder, texts, longest=None):
    files = {"mutant.glsl": rng.choice(texts), "library.glsl": LIBRARY}
    changed = "mutant.glsl" if rng.random() < 0.9 else "library.glsl"
    for name, text in files.items():
        data = mutate.of_file(rng, text) if name == changed else text.encode()
        (folder / name).write_bytes(data[:longest])
    return folder / "mutant.glsl"


def test_reading_and_scanning(tmp_path):
    def case(rng):
        source = load(write_shader(rng, tmp_path, [GLSL, BRDF]))
        assert {token.line for token in Reading(source, on_a_phone=False).tokens} <= {*source.lines}

    fuzz(case, 250, (ValueError, pbrpy.gl.CompileError), ".glsl")


def test_compiling(tmp_path):
    pbrpy.gl.current_device()

    def case(rng):
        path = write_shader(
            rng, tmp_path, [GLSL, BRDF, SHADERTOY], 4000
        )  # The driver's pace is its own.
        match rng.randrange(3):
            case 0:
                pbrpy.Shader(path, precision=rng.choice(["single", "half"])).eval(*[(0, 0, 1)] * 3)
            case 1:
                pbrpy.glsl_function(path, "halved")
            case 2:
                pbrpy.render_glsl(path, 2)

    # A uniform without a value is a TypeError, as a missing argument is.
    fuzz(case, 100, (ValueError, TypeError, pbrpy.gl.CompileError), ".glsl")


def test_colors():
    sound = ["#ffb54a", "#fb4f", "tomato", "rgb(160, 16, 16)", "rgb(10%, 50%, 100%)"]
    sound += ["rgba(1, 2, 3, 255)", "hsl(30, 50%, 50.5%)", "hsv(300, 100%, 100%)"]

    def case(rng):
        color = pbrpy.Material(emissive=mutate.of_text(rng, rng.choice(sound))).emissive
        assert np.all((color >= 0) & (color <= 1))

    fuzz(case, 1000, ValueError, "emissive")


def test_the_exporters_parser():
    texts = ['#include "a.h"\nconst float A = 1.0;' + with_body(body) for body in BODIES.values()]

    def case(rng):
        text = mutate.of_text(rng, rng.choice(texts))[:1000]
        library = Library(Preprocessor({}, "").passages(text))
        for name in library.headings:
            assert library.function(name) or library.struct(name) or library.constant(name)

    fuzz(case, 400, SyntaxError, "portable subset|never closed")
