"""What users paste, and the errors that they get."""

import os

import numpy as np
import pytest

import pbrpy

UP = (0.0, 0.0, 1.0)
HEAD = "vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y)"
RETURNS_K = f"\n{HEAD} {{ return vec3(k); }}\n"
BRDF_FILE = f"""analytic
# float ignored 0 1 0, and a stray /*
::begin parameters
float gain 0 4 .5   # trailing words
bool\tflip 1
color tint 1 .5 0.25
float spare 0 1 0.3
::end parameters
::begin shader
# if this were GLSL, it would be a directive
#define TWO 2
{HEAD} {{ return (flip ? tint.bgr : tint) * gain * TWO; }}
::end shader
::begin isFunc
not read
::end isFunc
"""


def value(source, **keywords):
    return pbrpy.Shader(source, **keywords).eval(UP, UP, UP).tolist()


@pytest.mark.parametrize(
    "before",
    [
        "uniform float a, k = 1.0, b[2];",
        "uniform\nhighp float\n  k ;",
        "/* uniform vec3 k; */ uniform float k; // uniform int k;",
        "#if 0\nuniform vec3 k;\n#else\nuniform float k;\n#endif",
        "#version 450 core\nlayout(location = 3) uniform float k;",
        "#version 460\nlayout(std140, binding = 0) uniform P {\n vec3 a;\n float k;\n};",
        "\n  #version 300 es\nprecision mediump float;\nuniform lowp float k;",
        "#version 100\n#extension GL_OES_standard_derivatives : require\nuniform float k;",
        "#define real float\nuniform real k;",
        "\ufeff#version 330\r\nuniform\xa0float k; // é\r\n",
        "uniform int k;",
        "in float k;",
        "/*\n::begin parameters\n*/ uniform float k;",
        "uniform float k; float f(in float a, out float b); float g(in float a) { return a; }",
        "uniform float k; varying vec2 uv; uniform sampler2D t;\n"
        "void main() { gl_FragColor = texture2D(t, uv); }",
        "#version 330\nuniform float k, other; flat in int id; in V { vec3 n; } fs;\n"
        "layout(location = 0) out vec4 o; void main(void) { o = vec4(fs.n, id) * other; }",
        "struct Light { float x; }; struct Surface { int y; }; uniform float k; float PI = 3.0;",
    ],
)
def test_declarations_take_one_value_or_many(before):
    assert value(before + RETURNS_K, k=2) == [2, 2, 2]
    stack = pbrpy.Shader(before + RETURNS_K, k=[2, 3])
    assert stack.eval(UP, UP, UP)[:, 0].tolist() == [2, 3]
    image = pbrpy.render(stack, size=3, lights=[pbrpy.DirectionalLight(UP)])
    np.testing.assert_allclose(image[:, 1, 1, 0], (2, 3), rtol=1e-5)


@pytest.mark.parametrize(
    ("before", "expression", "given", "expected"),
    [
        ("uniform bool b = true; uniform int i = -3;", "b, i, 0", {}, [1, -3, 0]),
        ("uniform uint u; uniform ivec2 i;", "u, i", {"u": 7, "i": (1, -2)}, [7, 1, -2]),
        ("uniform vec4 c;", "c.gba", {"c": "blue"}, [0, 1, 1]),
        ("uniform vec3 c[2];", "c[1]", {"c": ["red", "lime"]}, [0, 1, 0]),
        ("uniform mat2 m;", "m * vec2(1, 0), 0", {"m": [[1, 2], [3, 4]]}, [1, 3, 0]),
        ("uniform mat2 m = mat2(1, 2, 3, 4);", "m[0], 0", {}, [1, 2, 0]),
        ("uniform float w[2] = float[](1.0, 2.0);", "w[0], w[1], 0", {}, [1, 2, 0]),
        (
            "struct M { float a, b, unused; }; uniform M m;",
            "m.a, m.b, 0",
            {"m.a": 1, "m.b": [2], "m.unused": 0},
            [[1, 2, 0]],
        ),
        ("uniform B { float a; } b;", "b.a", {"b.a": [5]}, [[5, 5, 5]]),
        (
            "uniform struct S { float a; } s[2];",
            "s[1].a",
            {"s[0].a": 0, "s[1].a": [5]},
            [[5, 5, 5]],
        ),
    ],
)
def test_types_of_uniform(before, expression, given, expected):
    assert value(f"{before} {HEAD} {{ return vec3({expression}); }}", uniforms=given) == expected


@pytest.mark.parametrize(
    ("before", "given", "message"),
    [
        ("uniform float k;", {}, "needs a value for: float k"),
        ("varying float k;", {}, "needs a value for: float k"),
        ("uniform float k, baseColor;", {"k": 1, "base_color": 1}, "mean 'baseColor'"),
        ("#if 0\nuniform float a;\n#endif\nfloat k = 1.0;", {"a": 1}, "no uniform 'a'"),
        ("uniform int k;", {"k": 0.5}, "whole numbers"),
        ("uniform int k;", {"k": [1, 2**31]}, "k must be from"),
        ("uniform float k;", {"k": np.nan}, "k must be from"),
        ("uniform vec4 k;", {"k": (1, 2, 3)}, "k is a vec4"),
        ("uniform mat3 m;\n#define k m[0]", {"m": [1, 2]}, "needs 9 numbers"),
        ("uniform sampler2D t;\n#define k texture(t, L.xy)", {}, "for: sampler2D t"),
        ("uniform usampler2D t;\n#define k texture(t, L.xy)", {}, "'t' is declared usampler2D"),
        ("struct S { float a; }; uniform S s;\n#define k s.a", {"s": 1}, "s is a struct.*s.a"),
        ("struct S { float a; }; uniform S s;\n#define k s.a", {"s": {"b": 1}}, "no uniform 's.b'"),
        ("layout(constant_id = 0) const int k = 1;", {"k": [1, 2]}, "takes one number"),
    ],
)
def test_a_wrong_or_missing_value_is_named(before, given, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pbrpy.Shader(before + RETURNS_K, **given)


def test_defines():
    source = "#version 330\n#ifdef ON\nconst float k = SCALE(B);\n#endif" + RETURNS_K
    assert value(source, defines={"ON": None, "SCALE(x)": "x * 2.5", "B": True})[0] == 2.5
    with pytest.raises(ValueError, match="one line"):
        value(source, defines={"ON": "1\n#error"})


def write(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.glsl").write_text(text)
    return folder / "main.glsl"


def test_includes_with_guards_and_folders(tmp_path):
    write(
        tmp_path / "lib",
        once='#pragma once\n#include "guarded.glsl"\nconst float a = 2.0;',
        guarded='#ifndef G\n#define G\n#include "once.glsl"\nconst float b = 3.0;\n#endif',
    )
    text = '#include <once.glsl>\n#include "once.glsl" // again\n#if 0\n#include "no"\n#endif\n'
    main = write(tmp_path, main=text + "const float k = a * b;" + RETURNS_K)
    assert value(str(main), include_dirs=tmp_path / "lib")[0] == 6
    with pytest.raises(pbrpy.GLError, match=r"main.glsl:1: .*cannot find once.glsl"):
        value(main)


def test_includes_that_never_end(tmp_path):
    main = write(tmp_path, main='#include "b.glsl"\n', b='#include "main.glsl"\n')
    with pytest.raises(pbrpy.GLError, match=r"cycle: main.glsl -> b.glsl -> main.glsl"):
        value(main)
    write(tmp_path, **{f"d{i}": f'#include "d{i + 1}.glsl"\n' for i in range(40)})
    with pytest.raises(pbrpy.GLError, match="more than 32 deep"):
        value(tmp_path / "d0.glsl")
    doubling = {f"e{i}": f'#include "e{i + 1}.glsl"\n' * 2 + "\n" * 99 for i in range(30)}
    write(tmp_path, **doubling)
    with pytest.raises(ValueError, match="200,000 lines"):
        value(tmp_path / "e0.glsl")


def test_a_compile_error_shows_the_file_line_and_text(tmp_path):
    head = "#version 330\n#extension GL_ARB_gpu_shader5 : enable\n/*\n*/ uniform float\n a;\n"
    main = write(
        tmp_path,
        main=head + '#include "lib.glsl"\n#line 900\nfloat g() { return second; }',
        lib="#define A \\\n 1\nfloat f() { return first; } // here",
    )
    with pytest.raises(pbrpy.GLError) as caught:
        value(main, defines={"B": 1})
    assert caught.match(r"lib.glsl:3: .*first.*\n +float f\(\) \{ return first; \} // here")
    assert caught.match(r"main.glsl:8: .*second")
    with pytest.raises(pbrpy.GLError, match=r"<source>:2: .*no closing"):
        value("\n/* open" + RETURNS_K)
    with pytest.raises(pbrpy.GLError, match=r"<source>:2: .*\n.*糙"):
        value("\nfloat k = 1.0; 糙" + RETURNS_K)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "shift_jis", "gbk"])
def test_a_file_in_any_editors_encoding(tmp_path, encoding):
    (tmp_path / "a.glsl").write_text("// 粗さ、\nconst float k = 0.25;" + RETURNS_K, encoding)
    np.testing.assert_array_equal(value(tmp_path / "a.glsl"), [0.25] * 3)


def test_sources_that_cannot_be_read(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.glsl"):
        value(str(tmp_path / "absent.glsl"))
    (tmp_path / "binary.glsl").write_bytes(bytes(range(256)))
    with pytest.raises(ValueError, match="not text"):
        value(tmp_path / "binary.glsl")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="pipe: it is not a file"):
        value(tmp_path / "pipe")
    with pytest.raises(pbrpy.GLError, match=r"<source>:1: .*cannot find xxx"):
        value(f'#include "{"x" * 300}"')
    with pytest.raises(ValueError, match="empty"):
        value(" \n")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_brdf_file_loads_with_its_parameters(tmp_path, encoding, newline):
    path = tmp_path / "mine.brdf"
    path.write_text(BRDF_FILE, encoding, newline=newline)
    shader = pbrpy.Shader(path)
    assert (shader.gain, shader.flip, shader.spare) == (0.5, True, 0.3)
    assert value(path) == [0.25, 0.5, 1]
    assert value(path, flip=False, gain=1) == [2, 1, 0.5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0 4 .5", "0 4 0,5", ":4: expected 'float name min max default'"),
        ("0 4 .5", "0 4 1e39", ":4: expected 'float name min max default'"),
        ("flip 1", "flip 2", ":5: a bool's default is 0 or 1"),
        ("color tint", "colour tint", ":6: a parameter is a float"),
        ("spare", "gain", ":7: 'gain' is already"),
        ("::end parameters", "", ":9: expected '::end parameters'"),
        ("* TWO", "* THREE", ":12: .*THREE"),
        ("::end isFunc", "", ":14: this section has no"),
    ],
)
def test_a_faulty_brdf_file_names_the_line(old, new, message):
    with pytest.raises((ValueError, pbrpy.GLError), match=message):
        value(BRDF_FILE.replace(old, new))
