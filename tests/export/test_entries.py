"""Exports in every language: their samplers, their tables, and the ranges of their parameters."""

import re

import numpy as np
import pytest

import pbrpy
from tests.export.test_source import BASE, GLSL_MAIN, MODELS, assert_same_values, run, with_uniforms
from tests.models.openpbr_cases import example

pytestmark = pytest.mark.unsanitized

N, X = (0, 0, 1), (1, 0, 0)
GLASS = pbrpy.Material(**BASE, transmission=0.8, thickness=1)
MORE = {
    "dielectric": pbrpy.Dielectric(1.4, 0.4),
    "wax": pbrpy.Material(**BASE, diffuse_transmission=0.5, thickness=1),
    "openpbr": example("everything"),
    "leaf": example("leaf"),
}


@pytest.mark.parametrize(
    ("name", "language"),
    [("cook_torrance", "glsl"), ("dielectric", "slang"), ("gltf-clearcoat", "wgsl")],
)
def test_the_sampler_is_the_models(name, language, rng):
    model = (MODELS | MORE)[name]
    source = model.to_source(language, sampling=True)
    v = pbrpy.directions.normalize(rng.normal(size=(500, 3)))
    u = rng.random((500, 3))
    drawn = model.sample(N, v, u, tangent=X)
    frame = N, X, (0, 1, 0)
    l = pbrpy.glsl_function(source, "BRDF_sample", language=language)(v, *frame, u)
    np.testing.assert_allclose(l, drawn.l, atol=1e-4)
    kept = drawn.pdf > 0
    pdf = pbrpy.glsl_function(source, "BRDF_pdf", language=language)(drawn.l, v, *frame)
    np.testing.assert_allclose(pdf[kept], drawn.pdf[kept], rtol=2e-3)
    assert kept.sum() > 150


def test_wgsl_parameters_can_vary():
    model = MODELS["balanced-plain"]
    source = model.to_source("wgsl").replace("var<private> roughness:", "override roughness:")
    shader = pbrpy.Shader(source, language="wgsl", roughness=0.9)
    assert_same_values(shader, model.replace(roughness=0.9))


def test_metal_has_the_parameters_and_no_entry_point():
    source = MODELS["cook_torrance"].to_source("metal", sampling=True)
    assert source.index("using namespace metal;") < source.index("constant float roughness = 0.4;")
    assert len(re.findall(r"(?m)^float3? BRDF(_sample|_pdf)?\((float3 \w+(, |\))){5}", source)) == 3
    assert not re.search(r"\[\[fragment|pbr_|get_", source)


def test_glslang_compiles_the_larger_models_with_their_samplers(tmp_path):
    models = MORE | {"all": MODELS["balanced-all"], "glass": GLASS}
    for name, model in models.items():
        source = model.to_source("glsl_es", sampling=True)
        (tmp_path / f"{name}.frag").write_text(f"#version 300 es\n{source}{GLSL_MAIN}")
    run("glslangValidator", *(f"{name}.frag" for name in models), folder=tmp_path)


def test_glass_has_its_whole_table():
    source = with_uniforms(GLASS.to_source(), ["roughness", "ior"])
    values = {"roughness": np.linspace(0.3, 1, 1024), "ior": np.tile(np.linspace(1.1, 3, 32), 32)}
    assert_same_values(pbrpy.Shader(source, **values), GLASS.replace(**values), tolerance=0.01)


def test_anisotropic_glass_reads_a_texture():
    model = GLASS.replace(anisotropy=0.7)
    shader = pbrpy.Shader(
        model.to_source("hlsl"), language="hlsl", albedo_table=pbrpy.bake.glass(model)
    )
    assert_same_values(shader, model, tolerance=2e-3)
    with pytest.raises(ValueError, match="not solid glass"):
        pbrpy.bake.glass(pbrpy.Material())


def test_openpbr_is_right_at_indices_that_it_was_not_exported_with():
    model = example("default")
    source = with_uniforms(model.to_source(), ["specular_ior"])
    ior = np.tile([0.6, 1.3, 2.5, 5], 256)
    assert_same_values(
        pbrpy.Shader(source, specular_ior=ior), model.replace(specular_ior=ior), 2e-3
    )


def test_a_parameter_that_chose_the_code_is_not_offered():
    assert "geometry_thin_walled =" not in MORE["leaf"].to_source()
    assert "const float transmission" not in MORE["wax"].to_source()
