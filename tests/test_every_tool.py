"""Every kind of model in every tool: it gives what `eval` implies, or says why it cannot."""

import io
import pickle
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import pbrpy
from pbrpy import plot, testing

pytestmark = pytest.mark.unsanitized

COLOR = (0.6, 0.3, 0.1)
UP = (0.0, 0.0, 1.0)
V, L = pbrpy.directions.from_spherical(np.radians([-20.0, 30.0]))
LAMP = pbrpy.DirectionalLight(L, intensity=2.0)
GLSL = """uniform float gloss;
vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) {
    return vec3(0.1 + gloss * pow(max(dot(N, L + V), 0.0) / 2.0, 8.0));
}"""


def glossy(n, v, l, gloss):
    return 0.1 + gloss * (np.sum(n * (v + l), -1) / 2) ** 8


# Each with a parameter to fit.
MODELS = {
    "Lambert": (lambda _: pbrpy.Lambert(COLOR), "base_color"),
    "Burley": (lambda _: pbrpy.Burley(COLOR), "roughness"),
    "OrenNayar": (lambda _: pbrpy.OrenNayar(COLOR), "roughness"),
    "Phong": (lambda _: pbrpy.Phong(COLOR, shininess=8), "shininess"),
    "BlinnPhong": (lambda _: pbrpy.BlinnPhong(COLOR), "shininess"),
    "CookTorrance": (lambda _: pbrpy.CookTorrance(COLOR), "roughness"),
    "Dielectric": (lambda _: pbrpy.Dielectric(roughness=0.5), "roughness"),
    "Material": (lambda _: pbrpy.Material(COLOR, sheen_color=0.1), "roughness"),
    "OpenPBR": (lambda _: pbrpy.OpenPBR(base_color=COLOR, fuzz_weight=0.2), "specular_roughness"),
    "Measured": (lambda merl: pbrpy.Measured(merl), None),
    "Shader": (lambda _: pbrpy.Shader(GLSL, gloss=0.2), "gloss"),
    "Function": (lambda _: pbrpy.Function(glossy, gloss=0.2), "gloss"),
}


@pytest.fixture(scope="module")
def merl(tmp_path_factory):
    path = tmp_path_factory.mktemp("merl") / "clay.binary"
    pbrpy.write_merl(path, pbrpy.CookTorrance(COLOR, roughness=0.6))
    return path


def lit(model):
    """The radiance that a level point sends straight up, under the lamp."""
    return 2.0 * model.eval(UP, UP, L) * L[2]


def backends(model, _):
    testing.assert_backends_agree(model)


def tensors(model, context):
    (path := context.folder / "model.pickle").write_bytes(pickle.dumps(model))
    source = f"""
        import pickle, sys, pathlib, torch
        model = pickle.loads(pathlib.Path(sys.argv[1]).read_bytes())
        l = torch.tensor({L.tolist()}, dtype=torch.float64, requires_grad=True)
        try:
            (model.eval({UP}, {V.tolist()}, l).sum() * l[2]).backward()
            print(l.grad[0].item())
        except TypeError as error:
            print(error)
    """
    printed = context.run_python(source, path)
    if not printed[-1].isdigit():
        raise TypeError(printed)
    low, high = model.eval(UP, V, L + np.outer([-1e-5, 1e-5], [1, 0, 0])).sum(-1) * L[2]
    assert float(printed) == pytest.approx((high - low) / 2e-5, rel=1e-3, abs=1e-6)


def checks(model, _):
    results = {result.name: result for result in testing.run_checks(model, model, vary=False)}
    assert results["finite"].status == results["matches"].status == "pass"
    assert results["sampling"]


def lobe_plots(model, _):
    curve = plot.polar_curve(model, 20)
    found = [np.interp(30, curve.angles, channel) for channel in curve.values.T]
    np.testing.assert_allclose(found, model.eval(UP, V, L), rtol=0.02)
    for draw in plot.albedo, plot.theta_h, plot.theta_d, plot.image_slice:
        assert draw(model, ax=Figure().add_subplot()).has_data()


def term_plots(model, _):
    for draw in plot.distribution, plot.masking, plot.fresnel:
        assert draw(model, ax=Figure().add_subplot()).has_data()


def explorer(model, _):
    widget = pbrpy.explore(model, size=16)
    widget.wait()
    picture = np.asarray(Image.open(io.BytesIO(widget.image.value)))
    lamp = pbrpy.DirectionalLight((0.5, 0.5, 0.707), 1.5)
    expected = pbrpy.preview(model, size=16, lights=lamp, environment="studio")
    testing.assert_images_close(picture, expected)


def render(model, _, **options):
    camera = pbrpy.Camera(height=0.01)
    image = pbrpy.render(model, size=3, shape="plane", camera=camera, lights=[LAMP], **options)
    np.testing.assert_allclose(image[1, 1, :3], lit(model), rtol=0.02)


def shade(model, _):
    np.testing.assert_allclose(pbrpy.shade(model, UP, UP, lights=[LAMP]), lit(model), rtol=2e-3)


def fit(model, context):
    name = context.parameter or "roughness"
    truth = np.asarray(getattr(model, name, 0.5))
    start = model.replace(**{name: 0.7 * truth}) if context.parameter else model
    found = pbrpy.fit(start, model, params=[name], starts=1)
    np.testing.assert_allclose(found.values[name], truth, rtol=0.01)


def export(model, _):
    exported = pbrpy.Shader(model.to_source())
    np.testing.assert_allclose(exported.eval(UP, V, L), model.eval(UP, V, L), rtol=2e-3)


def pickling(model, _):
    restored = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(restored.eval(UP, V, L), model.eval(UP, V, L))


def saving(model, context):
    model.save(context.folder / "model.json")
    assert pbrpy.load_materials(context.folder) == {"model": model}


def batch(model, context):
    path = context.folder / "clay.json"
    model.save(path)
    pbrpy.preview_many(path, context.folder / "out", size=16, quality="fast")
    testing.assert_images_close(context.folder / "out" / "clay.png", pbrpy.preview(model, size=16))


def trace(model, context):
    render(model, context, bounces=1, samples=64)


TOOLS = [backends, tensors, checks, lobe_plots, term_plots, explorer, render, trace, shade, fit]
TOOLS += [export, pickling, saving, batch]

_NOT_ANALYTIC = {"Measured", "Shader", "Function"}
_WITHOUT_FILES = MODELS.keys() - {"Material", "OpenPBR"}, AttributeError, "only Material and Open"
REFUSALS = {
    backends: ({"Shader", "Function"}, ValueError, "runs only on backend="),
    tensors: (_NOT_ANALYTIC, TypeError, "has no gradient"),
    term_plots: (MODELS.keys() - {"CookTorrance"}, TypeError, "plotted for a CookTorrance"),
    fit: ({"Measured"}, ValueError, "no parameters to vary"),
    export: (_NOT_ANALYTIC, TypeError, "cannot be exported"),
    saving: _WITHOUT_FILES,
    batch: _WITHOUT_FILES,
}


def test_every_model_is_listed():
    classes = [x for x in (getattr(pbrpy, name) for name in pbrpy.__all__) if isinstance(x, type)]
    assert {x.__name__ for x in classes if issubclass(x, pbrpy.Model)} == {"Model", *MODELS}


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("kind", MODELS)
def test_model_in_tool(kind, tool, merl, tmp_path, run_python):
    make, parameter = MODELS[kind]
    model = make(merl)
    context = SimpleNamespace(folder=tmp_path, parameter=parameter, run_python=run_python)
    refused, error, reason = REFUSALS.get(tool, ((), None, None))
    with pytest.raises(error, match=reason) if kind in refused else nullcontext():
        tool(model, context)
