"""Exported text compiles, gives the model's values, and holds only what the model uses."""

import re
import subprocess
from collections import Counter
from functools import cache

import numpy as np
import pytest

import pbrpy
from pbrpy import _core
from pbrpy._base import schema
from tests.oracle import inputs

pytestmark = pytest.mark.unsanitized

COLOR = (0.9, 0.5, 0.2)
BASE = {"base_color": COLOR, "metallic": 0.3, "roughness": 0.4}
LAYERS = {
    "clearcoat": {"clearcoat": 0.8, "clearcoat_roughness": 0.3},
    "sheen": {"sheen_color": (0.2, 0.6, 0.4), "sheen_roughness": 0.45},
    "anisotropy": {"anisotropy": 0.6, "anisotropy_rotation": 0.7},
    "iridescence": {"iridescence": 0.9, "iridescence_thickness": 320},
    "transmission": {"transmission": 0.6},
}
EVERY_LAYER = {name: value for layer in LAYERS.values() for name, value in layer.items()}


def terms(step):
    """Every term moved on together, so that steps 0 to 6 have each choice of each."""
    choices = {
        name: schema.OPTIONS[name] for name in ("distribution", "masking", "fresnel", "diffuse")
    }
    choices["balance"] = ("gltf", "fresnel", "none")
    return {name: values[step % len(values)] for name, values in choices.items()}


MODELS = {
    "lambert": pbrpy.Lambert(COLOR),
    "burley": pbrpy.Burley(COLOR, 0.7),
    "frostbite": pbrpy.Burley(COLOR, 0.7, renormalized=True),
    "oren_nayar": pbrpy.OrenNayar(COLOR, 0.7),
    "eon": pbrpy.OrenNayar(COLOR, 0.7, energy_preserving=True),
    **{
        f"{kind.__name__}-{flag}": kind(COLOR, (0.1, 0.2, 0.3), 20, normalized=flag)
        for kind in (pbrpy.Phong, pbrpy.BlinnPhong)
        for flag in (False, True)
    },
    "cook_torrance": pbrpy.CookTorrance(**BASE),
    **{f"terms-{step}": pbrpy.CookTorrance(**BASE, **terms(step)) for step in range(1, 7)},
    "beckmann": pbrpy.CookTorrance(**BASE, distribution="beckmann"),
    "exact": pbrpy.CookTorrance(**BASE, fresnel="exact"),
    "balance-fixed": pbrpy.CookTorrance(**BASE, balance=0.25),
    "conductor": pbrpy.CookTorrance(**BASE, fresnel="exact", eta=(0.2, 0.4, 1.4), k=(3, 2.4, 1.8)),
    **{
        f"{layering}-{name}": pbrpy.Material(
            **BASE, **layer, ior=1.6, specular=0.9, specular_color=(1, 0.8, 0.6), layering=layering
        )
        for layering in schema.OPTIONS["layering"]
        for name, layer in {"plain": {}, **LAYERS, "all": EVERY_LAYER}.items()
    },
}
# A driver is slow to compile a Material, so the layers are compiled one by one but run together.
RUN = [name for name in MODELS if name.partition("-")[2] not in LAYERS]

GLSL_MAIN = """
in vec3 L, V, N, X, Y;
out vec4 color;
void main() { color = vec4(BRDF(L, V, N, X, Y), 1.0); }
"""
HLSL_MAIN = """
float4 main(float3 L : L, float3 V : V, float3 N : N, float3 X : X, float3 Y : Y) : SV_Target {
    return float4(BRDF(L, V, N, X, Y), 1.0);
}
"""


@cache
def source_of(name, language):
    return MODELS[name].to_source(language)


def run(*command, folder):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "WARNING" not in result.stdout
    return result.stdout


def compile_hlsl(source, folder):
    (folder / "brdf.hlsl").write_text(source + HLSL_MAIN)
    flags = ["-D", "-V", "-Od", "-S", "frag", "-e", "main", "-o", "brdf.spv"]
    run("glslangValidator", *flags, "brdf.hlsl", folder=folder)


def hlsl_as_glsl(source, folder):
    """The BRDF after glslang and SPIRV-Cross, without the entry point that they need."""
    compile_hlsl(source, folder)
    text = run(
        "spirv-cross", "--version", "330", "--no-420pack-extension", "brdf.spv", folder=folder
    )
    return re.sub(r"(?m)^(#version|(layout\(.*\) )?(in|out) ).*", "", text.split("vec4 _main(")[0])


def assert_same_values(shader, model, tolerance=5e-4):
    """On both sides of the surface, against float64 on the CPU."""
    rng = np.random.default_rng(4)
    n, v, l = inputs.mixed(rng, np.full(1024, 0.16))
    n /= np.linalg.norm(n, axis=-1, keepdims=True)
    tangent = np.cross(n, rng.normal(size=n.shape))
    for direction, flipped in ((l, slice(0, 256)), (v, slice(224, 288))):
        direction[flipped] -= 2 * np.sum(n * direction, -1, keepdims=True)[flipped] * n[flipped]
    expected = model.eval(n, v, l, tangent=tangent)
    assert expected.max() > 0
    actual = shader.eval_unmasked(n, v, l, tangent=tangent)
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=2e-6)


def code_of(source):
    return re.sub(r"//.*", "", source)


@pytest.mark.parametrize(("language", "version"), [("glsl", "330 core"), ("glsl_es", "300 es")])
def test_glslang_compiles_every_model(language, version, tmp_path):
    for name in MODELS:
        text = f"#version {version}\n{source_of(name, language)}{GLSL_MAIN}"
        (tmp_path / f"{name}.frag").write_text(text)
    run("glslangValidator", *(f"{name}.frag" for name in MODELS), folder=tmp_path)


@pytest.mark.parametrize("name", RUN)
def test_glsl_matches_the_model(name):
    assert_same_values(pbrpy.Shader(source_of(name, "glsl")), MODELS[name])


def test_glsl_es_matches_the_model():
    model = MODELS["balanced-plain"]
    assert_same_values(pbrpy.Shader(model.to_source("glsl_es")), model)


@pytest.mark.parametrize("name", RUN)
def test_hlsl_matches_the_model(name, tmp_path):
    glsl = hlsl_as_glsl(source_of(name, "hlsl"), tmp_path)
    assert_same_values(pbrpy.Shader(glsl), MODELS[name])


@pytest.mark.parametrize("name", [name for name in MODELS if name not in RUN])
def test_glslang_compiles_the_other_hlsl(name, tmp_path):
    compile_hlsl(source_of(name, "hlsl"), tmp_path)


@pytest.mark.parametrize("language", ["glsl", "glsl_es", "hlsl"])
def test_no_macro_is_left_and_the_lines_are_short(language):
    preludes = _core.SHADERS["prelude/glsl.h"] + _core.SHADERS["prelude/shading_language.h"]
    macros = set(re.findall(r"#define (\w+)", preludes))
    assert {"real3", "select", "FUNCTION"} <= macros
    for name in MODELS:
        source = source_of(name, language)
        assert not set(re.findall(r"\w+|#", code_of(source))) & {*macros, "#", "Options"}
        assert max(map(len, source.splitlines())) <= 100


def test_every_name_that_is_declared_is_used():
    for model in MODELS:
        code = code_of(source_of(model, "glsl"))
        names = set(re.findall(r"\b(?:float|int|bool|vec\d|struct|[A-Z]\w+) (\w+)", code))
        uses = Counter(re.findall(r"\w+", code))
        assert "BRDF" in names
        assert {name for name in names if uses[name] == 1} <= {"BRDF", "X", "Y"}


def test_the_default_model_is_short_and_keeps_its_citations():
    source = pbrpy.CookTorrance().to_source()
    assert len([line for line in code_of(source).splitlines() if line.strip()]) < 85
    assert not re.search(r"[Pp]robabilit|Frame|conductor|beckmann|emissive", code_of(source))
    for paper in ("Walter et al. 2007", "Heitz 2014", "Schlick 1994", "Cook and Torrance 1982"):
        assert paper in source
    assert "Karis 2013, eq. 4" in pbrpy.CookTorrance(masking="schlick_direct").to_source()
    assert "Belcour and Barla 2017" in source_of("gltf-iridescence", "glsl")


def with_uniforms(source, names):
    return re.sub(rf"(?m)^const (\w+ ({'|'.join(names)})) = .*", r"uniform \1;", source)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("exact", {"base_color": (0.2, 0.3, 0.9), "metallic": 1.0, "ior": 2.0}),
        ("cook_torrance", {"roughness": 0.8, "f0": 0.2}),
        ("gltf-anisotropy", {"roughness": 0.7, "anisotropy": 0.2, "specular": 0.4}),
    ],
)
def test_parameters_can_become_uniforms(name, changes):
    source = with_uniforms(source_of(name, "glsl"), changes)
    assert_same_values(pbrpy.Shader(source, **changes), MODELS[name].replace(**changes))


def test_a_material_is_right_over_the_whole_range_of_its_parameters():
    layers = LAYERS["sheen"] | LAYERS["clearcoat"]
    model = pbrpy.Material(**BASE, **layers, anisotropy=0.6)
    names = ["roughness", "clearcoat_roughness", "sheen_roughness", "anisotropy"]
    source = with_uniforms(model.to_source(), names)
    for value in (0.2, 0.55, 1.0):
        values = dict.fromkeys(names, value)
        assert_same_values(pbrpy.Shader(source, **values), model.replace(**values))


def test_a_mirror_is_exported():
    model = pbrpy.Material(COLOR, 0, 0, clearcoat=1, sheen_color=0.5)
    v, l = (pbrpy.directions.from_spherical(np.linspace(0.1, 1.5, 50), phi) for phi in (0, 1))
    actual = pbrpy.Shader(model.to_source()).eval((0, 0, 1), v, l)
    np.testing.assert_allclose(actual, model.eval((0, 0, 1), v, l), rtol=5e-4, atol=2e-6)


def test_what_cannot_be_exported_says_why():
    with pytest.raises(ValueError, match=r"language.*glsl_es"):
        pbrpy.Lambert().to_source("cuda")
    with pytest.raises(ValueError, match=r"stack of shape \(2,\)"):
        pbrpy.CookTorrance(roughness=[0.2, 0.4]).to_source()
    with pytest.raises(TypeError, match="a Function cannot be exported"):
        pbrpy.Function(lambda n, v, l: n).to_source()
    with pytest.raises(TypeError, match="a Shader cannot be exported"):
        pbrpy.Shader(pbrpy.Lambert().to_source()).to_source("hlsl")
