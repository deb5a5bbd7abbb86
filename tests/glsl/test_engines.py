"""What engines' sources hold besides a BRDF."""

import pickle

import numpy as np
import pytest

import pbrpy

UP = (0.0, 0.0, 1.0)
HEAD = "vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y)"
COMPUTE = """#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 8, local_size_y = 8) in;
layout(row_major) uniform;
layout(constant_id = 0) const int COUNT = 2;
layout(constant_id = 1) const bool TINTED = false;
struct Material { vec3 color; float gain, unread; };
layout(set = 0, binding = 0, rgba32f) writeonly uniform image2D target;
layout(set = 0, binding = 1, std430) readonly buffer Materials { Material materials[]; };
layout(set = 1, binding = 0) uniform texture2D table;
layout(set = 1, binding = 1) uniform sampler bilinear;
layout(push_constant) uniform Push { uint index; } push;
shared vec3 sums[64];
vec3 shade(Material m, uint twice) {
    float weights[COUNT], total = 0.0;
    [[unroll]] for (int i = 0; i < COUNT; i++) total += weights[i] = m.gain;
    const float lookup = texture(sampler2D(table, bilinear), vec2(0.5)).r;
    return (TINTED ? m.color : vec3(1)) * total * lookup * float(1u << twice);
}
void store() { barrier(); imageStore(target, ivec2(gl_GlobalInvocationID), sums[0].xyzz); }
void main() { sums[gl_LocalInvocationIndex] = shade(materials[push.index], 0u); store(); }
"""


def test_a_vulkan_compute_shader():
    shader = pbrpy.Shader(
        COMPUTE,
        call="shade(materials[push.index], twice)",
        materials=[{"gain": 1, "color": 0}, {"gain": 3, "color": (1, 2, 3)}],
        push={"index": [0, 1]},
        table=0.5,
        twice=1,
    )
    assert shader.eval(UP, UP, UP).tolist() == [[2, 2, 2], [6, 6, 6]]
    special = shader.replace(COUNT=5, TINTED=True)
    assert special.eval(UP, UP, UP)[1].tolist() == [15, 30, 45]
    assert (special.COUNT, pickle.loads(pickle.dumps(special))) == (5, special)
    with pytest.raises(ValueError, match="Only a fragment shader"):
        pbrpy.render_glsl(COMPUTE)


def test_a_keyword_takes_the_type_of_its_parameter():
    shader = pbrpy.Shader(COMPUTE, call="shade(m, k)", m={"gain": [1, 2]}, k=2, table=1.0)
    assert shader.eval(UP, UP, UP)[:, 0].tolist() == [8, 16]
    image = pbrpy.render(shader, size=3, lights=[pbrpy.DirectionalLight(UP)])
    np.testing.assert_allclose(image[:, 1, 1, 0], (8, 16), rtol=1e-5)


@pytest.mark.parametrize(
    "before",
    [
        "#define U(type, name) uniform type name\nU(float, k);",
        "#define JOIN(a, b) a##b\n#define F(x) JOIN(x, oat)\nuniform F(fl) JOIN(, k);",
        "#define k k\n#define f(x) x\n#define g f\nuniform float g(g(k));",
        "#define A (1 << 3)\n#if A == 010 && !defined(B) && defined A || 1 / 0\nuniform float k;\n"
        "#elif 1\n#error no\n#else\n#bad\n#endif",
        "#if -7 / 2 == -3 && 2 + 3 * 4 == 14 && 8 - 4 - 2 == 2\nuniform float k;\n#endif",
        "#if 0\n#if (\n#else\nint k;\n#endif\n#elif __VERSION__ == 330\nuniform float k;\n#endif",
        "#if defined GL_core_profile && !defined GL_ES && !GL_absent\nuniform float k;\n#endif",
        '#define NOTHING(a, b)\nNOTHING(1, "a, (b") uni\\\nform float k;',
        "#define T int\n#undef T\n#define T() float\nuniform T(\n) k;",
    ],
)
def test_macros_may_declare(before):
    shader = pbrpy.Shader(f"{before}\n{HEAD} {{ return vec3(k); }}", k=[0.25, 0.5])
    assert shader.eval(UP, UP, UP)[:, 0].tolist() == [0.25, 0.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n#ifdef A\n", ":2: error: this has no #endif"),
        ("\n#else\n", ":2: error: this #else has no #if"),
        ("\n#if 1.5\n#endif", ":2: error: a condition needs a whole number"),
        ("#define F(a) a\nF(1, 2)", ":2: error: F takes 1 arguments, not 2"),
        ("#define F(a) a\nF(1;", ":2: error: the arguments of F have no"),
        ("\nuniform float k\nfloat f() { return k; }", ":3: .*syntax error"),
        ("\nfloat f() { return 1.0; }}\nvoid main() {}", ":2: .*syntax error"),
        ("#define F(a) a\n" + "F(" * 600 + ")" * 600, "nested too deeply"),
    ],
)
def test_a_fault_in_the_text_is_placed(text, message):
    with pytest.raises(pbrpy.GLError, match=message):
        pbrpy.Shader(text)


def test_macros_that_double_without_end(monkeypatch):
    monkeypatch.setattr("pbrpy.glsl.preprocessor.MAX_TOKENS", 10_000)
    with pytest.raises(pbrpy.GLError, match="over the limit"):
        pbrpy.Shader("#define D(a) a a\n" + "D(" * 40 + "x" + ")" * 40)


def test_a_sample_has_no_neighbours():
    source = """uniform sampler2D t;
    vec3 f(vec2 p) {
        vec2 slope = fwidth(p) + abs(dFdx(p)) + abs(dFdy(p));
        return vec3(length(slope), texture(t, p).r, gl_FragCoord.x);
    }"""
    stripes = pbrpy.Texture(np.tile(np.float32([0, 1]), (8, 4)))
    columns = np.random.default_rng(0).integers(0, 8, 99)
    p = np.stack([(columns + 0.5) / 8, columns], -1)
    expected = np.stack([0 * columns, columns % 2, 0 * columns + 0.5], -1)
    np.testing.assert_allclose(pbrpy.glsl_function(source, "f", t=stripes)(p), expected, atol=1e-6)


def test_a_matrix_is_no_parameter_to_vary():
    shader = pbrpy.Shader(
        f"uniform mat2 m = mat2(1, 2, 3, 4); {HEAD} {{ return vec3(m[0].y / 9.0); }}"
    )
    assert shader.m.tolist() == [[1, 3], [2, 4]]
    assert all(pbrpy.testing.run_checks(shader))


def test_a_uniform_may_be_called_pdf():
    shader = pbrpy.Shader(f"uniform float pdf; {HEAD} {{ return vec3(pdf); }}", pdf=0.5)
    assert shader.replace(pdf=0.25).eval(UP, UP, UP)[0] == 0.25
    assert pickle.loads(pickle.dumps(shader)) == shader


def test_long_constant_arrays():
    rng = np.random.default_rng(0)
    order, colors = rng.integers(0, 300, 40_000), rng.standard_normal((300, 3)).astype(np.float32)
    listed = ", ".join("vec3({:e}f, {}, {})".format(*color) for color in colors.astype(float))
    source = f"""const uint ORDER[40000] = {{ {", ".join(map(str, order))}, }};
    const vec3 COLORS[] = vec3[]({listed});
    const float WHOLE[256] = float[256]({", ".join(["0.5"] * 256)});
    vec3 f(uint i) {{ return COLORS[ORDER[i]] * float(WHOLE.length()); }}
    void main() {{ gl_FragColor = vec4(f(7u), 1); }}"""
    expected = 256 * colors[order]
    np.testing.assert_allclose(pbrpy.glsl_function(source, "f")(range(40_000)), expected, 1e-6)
    np.testing.assert_allclose(
        pbrpy.Shader(source, call="f(7u)").eval(UP, UP, UP), expected[7], 1e-6
    )
    np.testing.assert_allclose(pbrpy.render_glsl(source, 1)[0, 0, :3], expected[7], 1e-6)
