"""HLSL, Slang and WGSL give the values of the formulas that they spell."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

import pbrpy
from pbrpy.cli import main
from pbrpy.languages import process
from tests.oracle import Spec

pytestmark = pytest.mark.unsanitized

N, V = (0, 0, 1), (0.6, 0, 0.8)
L = pbrpy.directions.from_spherical(np.linspace(0.1, 1.4, 7), 2.5)
COLOR = (0.9, 0.5, 0.2)

HLSL = """
#include "terms.hlsli"
cbuffer Surface : register(b0) { float3 albedo : packoffset(c0); float roughness = 0.4f; };
Texture2D unread;
static float alpha = roughness * roughness;

float3 BRDF(float3 L, float3 V, float3 N, float3 X, float3 Y) {
    if (min(dot(N, L), dot(N, V)) <= 0) return 0;
    float3 H = normalize(L + V);
    return D(dot(N, H), alpha) * Vis(dot(N, V), dot(N, L), alpha)
        * lerp(albedo, 1, pow(saturate(1 - dot(V, H)), POWER));
}
float3 draw(float3 N, float3 X, float3 Y, float2 u) {
    float s, c;
    sincos(2 * PI * u.y, s, c);
    return mul(float3(sqrt(u.x) * float2(c, s), sqrt(1 - u.x)), float3x3(X, Y, N));
}
"""
HLSL_TERMS = """#pragma once
static const float PI = 3.14159265f;
float D(float c, float a) { float d = c * c * (a * a - 1) + 1; return a * a / (PI * d * d); }
float Vis(float v, float l, float a) {
    return 0.5 * rcp(l * sqrt(lerp(v * v, 1, a * a)) + v * sqrt(lerp(l * l, 1, a * a)));
}
"""
WGSL = """
#include "terms.wgsl"
@group(2) @binding(0) var<uniform> albedo: vec3f;  /* nested /* comment */ too */
@group(2) @binding(1) var unread: texture_2d<f32>;
override roughness = 0.4;

fn BRDF(L: vec3f, V: vec3f, N: vec3f, X: vec3f, Y: vec3f) -> vec3f {
    if min(dot(N, L), dot(N, V)) <= 0 { return vec3(0); }
    let H = normalize(L + V);
    let roughness = roughness * roughness;
    return D(dot(N, H), roughness) * Vis(dot(N, V), dot(N, L), roughness)
        * mix(albedo, vec3(1), pow(saturate(1 - dot(V, H)), #{POWER}));
}
fn draw(N: vec3f, X: vec3f, Y: vec3f, u: vec2f) -> vec3f {
    let angle = 2 * PI * u.y;
    return mat3x3(X, Y, N) * vec3(sqrt(u.x) * vec2(cos(angle), sin(angle)), sqrt(1 - u.x));
}
@compute @workgroup_size(1) fn main() { workgroupBarrier(); }
"""
WGSL_TERMS = """const PI = 3.14159265;
fn D(c: f32, a: f32) -> f32 { let d = c * c * (a * a - 1) + 1; return a * a / (PI * d * d); }
fn Vis(v: f32, l: f32, a: f32) -> f32 {
    return 0.5 / (l * sqrt(mix(v * v, 1, a * a)) + v * sqrt(mix(l * l, 1, a * a)));
}
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / next(iter(files))


def metal(roughness=0.4):
    return Spec(base_color=COLOR, metallic=1, roughness=roughness).eval(np.array(N), np.array(V), L)


@pytest.fixture(scope="module", params=["hlsl", "wgsl"])
def path(request, tmp_path_factory):
    files = {
        "hlsl": {"metal.FX": HLSL, "lib/terms.hlsli": HLSL_TERMS},
        "wgsl": {"metal.wgsl": WGSL, "lib/terms.wgsl": WGSL_TERMS},
    }
    return write(tmp_path_factory.mktemp(request.param), files[request.param])


def options(path):
    return {"defines": {"POWER": 5}, "include_dirs": path.parent / "lib"}


def test_a_brdf_with_includes_defines_and_uniforms(path, monkeypatch):
    shader = pbrpy.Shader(path, **options(path), albedo=COLOR, unread=np.ones((2, 2)))
    assert shader.roughness == 0.4
    np.testing.assert_allclose(shader.eval(N, V, L), metal(), rtol=1e-4)

    monkeypatch.setattr(process, "ask", None)  # From here on, no compiler is needed.
    varied = shader.replace(roughness=np.linspace(0.3, 0.9, 7))
    np.testing.assert_allclose(varied.eval(N, V, L), metal(np.linspace(0.3, 0.9, 7)), rtol=1e-4)
    assert pickle.loads(pickle.dumps(shader)) == shader != varied


def test_its_own_sampler(path):
    shader = pbrpy.Shader(
        path, **options(path), albedo=COLOR, sample="draw(N, X, Y, U.xy)", pdf="dot(N, L) / PI"
    )
    drawn = shader.sample(N, V, (0.36, 0.25, 0), tangent=(1, 0, 0))
    np.testing.assert_allclose(drawn.l, (0, 0.6, 0.8), atol=1e-6)
    np.testing.assert_allclose(drawn.pdf, 0.8 / np.pi, rtol=1e-5)


def test_one_function(path):
    d = pbrpy.glsl_function(path, "D", **options(path), albedo=COLOR)
    c = np.linspace(0.1, 1, 5)
    np.testing.assert_allclose(d(c, a=0.5), 0.25 / np.pi / (1 - 0.75 * c * c) ** 2, rtol=1e-5)
    with pytest.raises(ValueError, match=r"does not define 'Viss'. Did you mean 'Vis'"):
        pbrpy.glsl_function(path, "Viss", **options(path))


def test_the_command(path, capsys):
    words = ["check", str(path), "-I", str(path.parent / "lib"), "-D", "POWER=5", "--no-vary"]
    reference = ["-u", "albedo=0.9,0.5,0.2", "--reference", "gltf", "-r", "metallic=1"]
    assert main([*words, *reference]) == 0, capsys.readouterr().out
    assert main([*words, "--language", "glsl"]) == 2


HLSL_DATA = """
struct Light { float3 _Color; float4x3 m; float filter; };
ConstantBuffer<Light> light;
uniform float2 gain = float2(2, 3);
uniform min16float bias;
Texture2D<float2> lut;
TextureCube sky;
sampler linearClamp;
StructuredBuffer<float> weights;
struct Surface { float3 F0; uint lobes; };
float3 shade(Surface s, float3 N, float2 uv, int index) {
    return s.F0 * s.lobes + mul(light.m, light._Color).yzw * gain.y + bias + weights[index]
        + lut.Sample(linearClamp, uv).y + sky.SampleLevel(linearClamp, N, 0).rgb;
}
"""
WGSL_DATA = """
enable f16;
struct Light { _Color: vec3f, m: mat3x4f }
@group(0) @binding(0) var<uniform> light: Light;
@group(0) @binding(1) var<uniform> bias: f16;
@group(1) @binding(0) var lut: texture_2d<f32>;
@group(1) @binding(1) var sky: texture_cube<f32>;
@group(1) @binding(2) var linear_clamp: sampler;
@group(1) @binding(3) var other_sampler: sampler;
@group(1) @binding(4) var<storage> weights: array<f32>;
struct Surface { F0: vec3f, lobes: u32 }
fn shade(s: Surface, N: vec3f, uv: vec2f, index: i32) -> vec3f {
    return s.F0 * f32(s.lobes) + (light.m * light._Color).yzw * 3 + f32(bias * 1.0h)
        + weights[index] + textureSample(lut, linear_clamp, uv).y
        + textureSample(lut, other_sampler, uv).x + textureSampleLevel(sky, linear_clamp, N, 0).rgb;
}
"""


@pytest.mark.parametrize(("language", "source"), [("hlsl", HLSL_DATA), ("wgsl", WGSL_DATA)])
def test_structs_matrices_buffers_and_textures(language, source):
    m, color = np.arange(12.0).reshape(4, 3), np.array([0.1, 0.2, 0.4])
    shader = pbrpy.Shader(
        source,
        language=language,
        call="shade(s, N, uv, index)",
        s={"F0": COLOR, "lobes": 2},
        uv=(0.5, 0.5),
        index=2,
        light={"_Color": color, "m": m},
        bias=0.25,
        weights=[1, 2, 4],
        lut=np.array([[(0, 1.0), (0, 3.0)]]),
        sky=np.arange(6.0)[:, None, None, None] * np.ones((6, 2, 2, 3)),
    )
    expected = 2 * np.array(COLOR) + 3 * (m @ color)[1:] + 0.25 + 4 + 2 + 4
    np.testing.assert_allclose(shader.replace().eval(N, V, L[0]), expected, rtol=1e-5)


def test_overloads_out_parameters_and_matrices_in_hlsl():
    source = """
    float f(float x) { return x; }
    float2x3 f(float3x2 m, float2 input, out float3 product) {
        product = mul(m, input);
        return 2 * transpose(m);
    }"""
    with pytest.raises(ValueError, match=r"'f\(float3x2, float2, float3\)'"):
        pbrpy.glsl_function(source, "f", language="hlsl")
    f = pbrpy.glsl_function(source, "f(float3x2, float2, float3)", language="hlsl")
    m = np.arange(24.0).reshape(4, 3, 2)
    doubled, product = f(m, (1, 2))
    np.testing.assert_array_equal(doubled, 2 * m.swapaxes(1, 2))
    np.testing.assert_array_equal(product, m @ (1, 2))


def test_slang_modules_are_read_again_after_an_edit(tmp_path):
    user = """import lobes.matte;
    float3 shade<T : ILobe>(T lobe) { return lobe.eval(); }"""
    matte = """interface ILobe { float3 eval(); }
    struct Matte : ILobe { float albedo; float3 eval() { return albedo * SCALE; } }"""
    path = write(tmp_path, {"user.slang": user, "lobes/matte.slang": matte})
    keywords = {"call": "shade(Matte(a))", "defines": {"SCALE": 0.5}, "a": 0.6}
    np.testing.assert_allclose(pbrpy.Shader(path, **keywords).eval(N, V, V), 0.3)
    write(tmp_path, {"lobes/matte.slang": matte.replace("SCALE", "scale")})
    with pytest.raises(pbrpy.CompileError, match=r"matte.slang:2: .*'scale'.*\n +struct Matte"):
        pbrpy.Shader(path, **keywords)


NAGA_OIL = {
    "user.wgsl": """#import engine::{lighting as lit,
        maths::PI}
    fn BRDF(L: vec3f, V: vec3f, N: vec3f, X: vec3f, Y: vec3f) -> vec3f {
        var input = lit::Input(0.5);
        let tint = 2.0;
        return lit::shade(&input) * tint / PI;
    }""",
    "crates/a.wgsl": "#define_import_path engine::maths\nconst PI = 3.14159265;",
    "crates/deep/b.wgsl": """#define_import_path engine::lighting
    #import missing::never_needed
    struct Input { tint: f32,
    #if LAYERS >= 3
        coat: f32,
    #endif
    }
    @group(#{GROUP}) @binding(0) var<uniform> tint: vec3f;
    fn unused() { never_needed(); }
    fn shade(input: ptr<function, Input>) -> vec3f {
    #ifdef SLOW
        return vec3(0);
    #else ifdef FAST
        return tint * (*input).tint * #LAYERS;
    #else
        return vec3(1);
    #endif
    }""",
}
WESL = {
    "user.wesl": NAGA_OIL["user.wgsl"].replace("#", "").replace("PI}", "PI};"),
    "crates/engine/src/maths.wesl": "const PI = 3.14159265;\nconst ONE = 1.0;",
    "crates/engine/src/lighting.wesl": """import package::maths::ONE;
    @if(SLOW) import missing::never_needed;
    struct Input { @if(SLOW || !FAST) coat: array<f32, 2>, tint: f32 }
    @if(FAST) { @group(0) @binding(0) var<uniform> tint: vec3f; }
    fn shade(input: ptr<function, Input>) -> vec3f {
        @if(SLOW) if true { return vec3(0); } else { never_needed(); }
        @elif(FAST && !(SLOW)) { return tint * (*input).tint * constants::LAYERS * ONE; }
        @else return never_needed();
    }""",
}


@pytest.mark.parametrize("files", [NAGA_OIL, WESL])
def test_wgsl_modules(tmp_path, files):
    path = write(tmp_path, files)
    keywords = {"defines": {"FAST": None, "LAYERS": 2}, "tint": COLOR}
    shader = pbrpy.Shader(path, include_dirs=tmp_path / "crates", **keywords)
    np.testing.assert_allclose(shader.eval(N, V, V), np.array(COLOR) * 2 / np.pi, rtol=1e-6)
    with pytest.raises(pbrpy.CompileError, match=r"user.w...:4: .*engine::lighting.*include_dirs"):
        pbrpy.Shader(path, **keywords)


def test_wgsl_with_the_macros_of_c():
    source = """#define LAMBERT 2
    #define MODEL LAMBERT
    #define\tFLOOR\t0.25
    #define COUNT 3u
    const COUNT = #COUNT;
    #if defined(SLOW) || !defined FAST || ON == false
    nonsense
    #elif (MODEL==LAMBERT) && COUNT > 2i && !MISSING
    fn f(x: f32) -> f32 { return max(x, FLOOR) * f32(COUNT); }
    #endif"""
    f = pbrpy.glsl_function(source, "f", language="wgsl", defines={"FAST": None, "ON": "true"})
    assert f([0, 2]).tolist() == [0.75, 6]


def test_hlsl_truncates_vectors():
    source = """
    float width(float3 x) { return 3; }
    float width(float4 x) { return 4; }
    float last(half2 x) { return x.y; }
    float4 f(float4 c) {
        half3 rgb = c;
        return float4(((float3)c).z + rgb.y, last(c) + (float)c, width(c) + width(rgb), dot(c, 1));
    }"""
    assert pbrpy.glsl_function(source, "f", language="hlsl")((1, 2, 4, 8)).tolist() == [6, 3, 7, 15]


def test_slang_with_64_bit_integers():
    source = "uint high(uint a, uint b) { return uint(uint64_t(a) * b >> 32); }"
    high = pbrpy.glsl_function(source, "high", language="slang")
    assert high(4_000_000_007, 3_000_000_019) == 4_000_000_007 * 3_000_000_019 >> 32


@pytest.mark.parametrize(
    ("language", "source", "message"),
    [
        ("hlsl", "\nfloat f() {\nreturn nope; }", r"<source>:3: .*'nope'.*\n +return nope"),
        ("hlsl", "\nfloat f() {\nreturn 1;", r"<source>:2: error: this \{ is never closed"),
        ("hlsl", '\n#include "nope.h"', r"<source>:2: .*nope.h.*include_dirs"),
        ("hlsl", "float f(float x) { return x; }", r"call: error: not enough arguments"),
        ("wgsl", "\nfn f() -> f32 {\nreturn nope; }", r"<source>:3: .*`nope`\n +return nope"),
        ("wgsl", "fn f() -> f32 {\nlet a = 1.0;\nreturn vec2(a);\n}", r"<source>:3: .*return"),
        ("wgsl", "\nfn f() -> f32 {\nreturn 1;", r"<source>:2: error: this \{ is never closed"),
        ("wgsl", "\nfn f() -> f32 { return #{K}; }", r"<source>:2: .*give K a value in defines"),
        ("wgsl", "\n#ifdef A\n", r"<source>:2: error: this has no #endif"),
        ("wgsl", "\n#if A > 0.5\n#endif", r"<source>:2: error: a condition needs a whole number"),
        ("wgsl", "#define A x\n" + "#define A A A\n" * 40, r"<source>:10: .*1000 characters"),
        ("hlsl", "vec3 f() { return vec3(1); }", r'If it is GLSL, pass language="glsl"$'),
        ("hlsl", "float3 f() { return float4(1, 2, 3, 4) * float3(1, 2, 3); }", r"<source>:1: "),
    ],
)
def test_errors_point_to_the_users_line(language, source, message):
    with pytest.raises(pbrpy.CompileError, match=message):
        pbrpy.Shader(source, language=language, call="f()")


@pytest.mark.parametrize(
    ("script", "message"),
    [("import os; os.abort()", "crashed"), ("import time; time.sleep(9)", "did not finish")],
)
def test_a_compiler_that_crashes_or_hangs_is_an_error(monkeypatch, script, message):
    run = subprocess.run
    monkeypatch.setattr(process, "TIME_LIMIT", 9 if message == "crashed" else 0.1)
    monkeypatch.setattr(subprocess, "run", lambda _, **k: run([sys.executable, "-c", script], **k))
    with pytest.raises(pbrpy.CompileError, match=f"the Slang compiler {message}"):
        pbrpy.Shader("float never_compiled_before;", language="slang")


def test_a_missing_compiler_and_an_unknown_language(monkeypatch):
    monkeypatch.setitem(sys.modules, "slangpy", None)
    with pytest.raises(ImportError, match=r"pip install 'pbrpy\[slang\]'"):
        pbrpy.Shader("float x;", language="hlsl")
    with pytest.raises(ValueError, match="language must be one of"):
        pbrpy.Shader("float x;", language="metal")
