"""Measured and write_merl, against the oracle's reading of the same files and against Mitsuba's."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import pbrpy
from pbrpy.directions import from_half_difference, from_spherical
from pbrpy.testing import agreement
from tests.oracle import measured as oracle

DATA = Path(__file__).parents[3] / "shared/data/measured"
UP = (0.0, 0.0, 1.0)
GOLD = pbrpy.CookTorrance((1.0, 0.71, 0.29), 0.8, 0.4)


def pairs(rng, count, lowest=0.05):
    theta = np.arccos(rng.uniform(lowest, 1, (2, count)))
    return from_spherical(theta, rng.uniform(-np.pi, np.pi, (2, count)))


def in_random_frames(rng, *directions):
    frames = np.linalg.qr(rng.normal(size=(len(directions[0]), 3, 3)))[0]
    frames *= np.linalg.det(frames)[:, None, None]
    return frames[..., 2], *((frames @ d[..., None])[..., 0] for d in directions)


@pytest.fixture(scope="module", params=["noise", "paper_white", "satin_rosaline"])
def rgl_path(request, tmp_path_factory):
    if request.param == "noise":
        path = tmp_path_factory.mktemp("rgl") / "noise.bsdf"
        path.write_bytes(oracle.tensor_file(oracle.random_rgl(np.random.default_rng(1))))
        return path
    if not DATA.exists():
        pytest.skip("the RGL files are absent")
    return DATA / f"{request.param}_rgb.bsdf"


@pytest.fixture(scope="module")
def noise_table(tmp_path_factory):
    stored = np.random.default_rng(2).uniform(-100, 900, (3, 90, 90, 180))
    path = tmp_path_factory.mktemp("merl") / "noise.binary"
    path.write_bytes(oracle.merl_file(stored))
    return stored, pbrpy.Measured(path)


@pytest.fixture(scope="module")
def gold(tmp_path_factory):
    path = tmp_path_factory.mktemp("merl") / "gold.binary"
    pbrpy.write_merl(path, GOLD)
    return pbrpy.Measured(path)


@pytest.fixture(scope="module")
def rgl_reference(rgl_path):
    rng = np.random.default_rng(1982)
    v, l = pairs(rng, 60)
    return in_random_frames(rng, v, l), oracle.rgl(oracle.read_tensors(rgl_path), v, l)


def test_rgl_values(rgl_path, rgl_reference, engine):
    directions, expected = rgl_reference
    f = engine.eval(pbrpy.Measured(rgl_path), *directions)
    rtol = 1e-5 if engine.dtype == np.float64 else 3e-4
    np.testing.assert_allclose(f, expected, rtol, 1e-7)


def mitsubas(path, v, l, wavelengths=None):
    import mitsuba as mi

    mi.set_variant("scalar_rgb" if wavelengths is None else "scalar_spectral")
    bsdf = mi.load_dict({"type": "measured", "filename": str(path)})
    values, hit = [], mi.SurfaceInteraction3f()
    if wavelengths is not None:
        hit.wavelengths = wavelengths
    for hit.wi, light in zip(map(mi.Vector3f, v), map(mi.Vector3f, l), strict=True):
        values.append(bsdf.eval(mi.BSDFContext(), hit, light))
    return np.array(values) / l[:, 2:]


def unfolded(v):
    """Mitsuba leaves an isotropic file's symmetry uninitialised, and may fold any other view."""
    return abs(v) * (-1, -1, 1)


def test_rgl_values_are_mitsubas(rgl_path, rng):
    v, l = pairs(rng, 1000, lowest=0.01)
    v[:20] = (1e-5, 1e-5, 1)
    v = unfolded(v)
    f = pbrpy.Measured(rgl_path).eval(UP, v, l)
    np.testing.assert_allclose(f * l[:, 2:], mitsubas(rgl_path, v, l) * l[:, 2:], 1e-4, 1e-7)


@pytest.mark.parametrize("last_azimuth", [np.pi, 0, -np.pi / 2])
def test_anisotropic_rgl_values_are_mitsubas(last_azimuth, tmp_path, rng, main_engine):
    path = tmp_path / "a.bsdf"
    path.write_bytes(oracle.tensor_file(oracle.random_anisotropic_rgl(rng, last_azimuth)))
    v, l = pairs(rng, 300)
    n, *turned, tangent = in_random_frames(rng, v, l, np.tile([1.0, 0, 0], (300, 1)))
    f = main_engine.eval(pbrpy.Measured(path), n, *turned, tangent=tangent)
    np.testing.assert_allclose(f, mitsubas(path, v, l), 3e-4)


def test_an_anisotropic_files_samples_average_to_its_albedo(tmp_path, rng):
    (tmp_path / "a.bsdf").write_bytes(oracle.tensor_file(oracle.random_anisotropic_rgl(rng, np.pi)))
    model, v = pbrpy.Measured(tmp_path / "a.bsdf"), from_spherical(0.6, 2.0)
    mean = model.sample(UP, v, rng.random((100_000, 3))).weight.mean(0)
    np.testing.assert_allclose(mean, model.albedo(v[2], azimuth=2.0), 0.02)


@pytest.mark.parametrize("is_anisotropic", [False, True])
def test_a_spectral_file_has_the_colour_of_mitsubas_spectrum(is_anisotropic, tmp_path, rng):
    import mitsuba as mi

    fields = oracle.random_anisotropic_rgl(rng, np.pi) if is_anisotropic else oracle.random_rgl(rng)
    fields["wavelengths"] = np.float32([360, 430, 480, 555, 610, 700, 1000])
    fields["spectra"] = fields.pop("rgb")[:, :, [0, 1, 2, 0, 1, 2, 0]]
    fields["spectra"] *= np.float32([1, 0.5, 0.6, 1, 2, 1, 3])[:, None, None]
    (tmp_path / "a.bsdf").write_bytes(oracle.tensor_file(fields))
    v, l = pairs(rng, 10)
    v = unfolded(v)
    fours = np.arange(381.0, 781, 5).reshape(-1, 4)
    spectra = np.hstack([mitsubas(tmp_path / "a.bsdf", v, l, four) for four in fours])
    light, hit = mi.load_dict({"type": "d65"}), mi.SurfaceInteraction3f()
    power = np.concatenate([light.eval(hit) for hit.wavelengths in fours])
    xyz = np.array([mi.cie1931_xyz(x) for x in fours.flat]) * power[:, None]
    expected = [mi.xyz_to_srgb(row) for row in map(mi.Color3f, spectra @ xyz / xyz[:, 1].sum())]
    np.testing.assert_allclose(pbrpy.Measured(tmp_path / "a.bsdf").eval(UP, v, l), expected, 3e-3)


@pytest.mark.parametrize("jacobian", [0, 1])
def test_rgl_variants(jacobian, tmp_path, rng, main_engine):
    fields = oracle.random_rgl(rng)
    fields["rgb"] = rng.uniform(-0.5, 1, (1, 4, 3, 5, 8)).astype(np.float32)
    fields |= {name: fields[name].repeat(2, 0) for name in ("phi_i", "vndf", "rgb")}
    fields["jacobian"][0] = jacobian
    (tmp_path / "a.bsdf").write_bytes(oracle.tensor_file(fields))
    v, l = pairs(rng, 100)
    f = main_engine.eval(pbrpy.Measured(tmp_path / "a.bsdf"), UP, v, l)
    np.testing.assert_allclose(f, oracle.rgl(fields, v, l), 1e-4, 1e-4)


def test_merl_values(noise_table, engine, rng):
    stored, model = noise_table
    v, l = pairs(rng, 5000)
    inside = (np.abs(oracle.merl_position(v, l) % 1 - 0.5) < 0.49).all(-1)
    v, l = v[inside], l[inside]
    f = engine.eval(model, *in_random_frames(rng, v, l))
    np.testing.assert_allclose(f, oracle.merl(stored, v, l), 1e-6)


def test_directions_without_a_value(rgl_path, gold, main_engine):
    lights = [(0, 1, -1), (0, 0, 0), (np.nan, 0, 1), (0, 1, 1)]
    for model in (pbrpy.Measured(rgl_path), gold):
        f = main_engine.eval(model, UP, (1, 0, 1), lights)
        assert (f[:2] == 0).all()
        assert np.isnan(f[2]).all()
        assert (f[3] > 0).all()


def test_rgl_goes_into_the_checks(rgl_path, backend):
    model = pbrpy.Measured(rgl_path)
    pbrpy.testing.assert_finite(model, backend=backend)
    pbrpy.testing.assert_sampling(model, backend=backend)


def test_rgl_backends_agree(rgl_path):
    # With the real files, these seeds reach slopes that magnify the lookup's own rounding.
    for seed in 0, 3, 4:
        pbrpy.testing.assert_backends_agree(pbrpy.Measured(rgl_path), seed=seed)


def test_merl_backends_agree_even_where_neighbouring_cells_are_unrelated(gold, noise_table):
    for model in gold, noise_table[1]:
        pbrpy.testing.assert_backends_agree(model)
        pbrpy.testing.assert_matches(model, model, backend="gl")


@pytest.mark.parametrize("where", ["sample", "pixel"])
def test_a_fault_of_one_percent_in_measured_data_is_found(where, rgl_path, gold, monkeypatch):
    owner, name = (pbrpy.Measured, "eval") if where == "sample" else (agreement, "render")
    sound = getattr(owner, name)

    def faulty(*arguments, backend="auto", **keywords):
        values = sound(*arguments, backend=backend, **keywords)
        values[..., 1] *= 1.01 if backend == "gl" else 1
        return values

    monkeypatch.setattr(owner, name, faulty)
    for model in pbrpy.Measured(rgl_path), *[gold] * (rgl_path.stem == "noise"):
        with pytest.raises(AssertionError, match=f"disagree about a {where}"):
            pbrpy.testing.assert_backends_agree(model)


def test_merl_goes_into_the_checks(gold, backend):
    pbrpy.testing.assert_finite(gold, backend=backend)
    pbrpy.testing.assert_sampling(gold, backend=backend)


def test_sampling_follows_the_lobe(gold, rng):
    weight = gold.sample(UP, from_spherical(0.5), rng.random((20000, 3))).weight[:, 0]
    assert weight.mean() == pytest.approx(GOLD.albedo(np.cos(0.5))[0], rel=0.02)
    assert weight.std() < 0.6  # Cosine sampling gives over 2.


def test_albedo_takes_in_both_sides_of_the_plane_of_incidence(tmp_path):
    stored = np.zeros((3, 90, 90, 180))
    stored[..., :90] = 1500 / np.pi
    (tmp_path / "half.binary").write_bytes(oracle.merl_file(stored))
    albedo = pbrpy.Measured(tmp_path / "half.binary").albedo([0.3, 0.8])
    np.testing.assert_allclose(albedo[:, 0], 0.5, atol=1e-3)


def test_a_table_renders_like_its_model(gold, backend):
    sky = pbrpy.Environment(np.linspace(2, 0, 16)[:, None, None] * np.ones((16, 32, 3)))
    table, model = (
        pbrpy.render(each, size=32, environment=sky, samples=1024, backend=backend)
        for each in (gold, GOLD)
    )
    assert np.abs(table - model).mean() < 0.01 * model[..., :3].mean()


def test_a_written_table_has_each_cells_centre(gold, rng):
    data = Path(gold.path).read_bytes()
    assert len(data) == 34_992_012
    stored = np.frombuffer(data, "<f8", offset=12).reshape(3, 90, 90, 180)
    i, j, k = rng.integers(0, (90, 90, 180), (3000, 3)).T + 0.5
    v, l = from_half_difference(*np.radians([i**2 / 90, 0 * i, j, k]))
    height = np.minimum(v[:, 2], l[:, 2])
    v, l = v[height > 0.05], l[height > 0.05]
    np.testing.assert_allclose(oracle.merl(stored, v, l), GOLD.eval(UP, v, l), 1e-9)
    assert (stored[:, *np.array([i, j, k], int)[:, height < -0.05]] < 0).all()


def test_a_written_table_reaches_the_horizon_and_is_the_mean_of_both_orders(tmp_path, rng):
    def brdf(n, v, l):
        return np.broadcast_to(1 + v[..., 2:] - l[..., 2:], v.shape)

    pbrpy.write_merl(tmp_path / "a.binary", pbrpy.Function(brdf))
    v, l = pairs(rng, 20000, lowest=1e-4)
    np.testing.assert_allclose(pbrpy.Measured(tmp_path / "a.binary").eval(UP, v, l), 1, 1e-6)


@pytest.mark.parametrize(
    ("model", "error", "message"),
    [
        (pbrpy.CookTorrance(roughness=[0.1, 0.2]), ValueError, r"stack of shape \(2,\)"),
        (pbrpy.Function(lambda n, v, l: v * np.nan), ValueError, "is nan"),
        ("gold", TypeError, "must be a pbrpy model"),
        (pbrpy.Material(anisotropy=0.3), ValueError, "cannot hold anisotropy"),
        (pbrpy.Material(0.9, 1, 0.05, anisotropy=0.1), ValueError, "cannot hold anisotropy"),
        (pbrpy.Function(lambda n, v, l, tangent: (l * tangent) ** 2), ValueError, "anisotropy"),
        (pbrpy.Material(roughness=0, transmission=0.1), ValueError, "cannot hold transmission"),
    ],
)
def test_a_refused_write_leaves_the_old_file(model, error, message, tmp_path):
    path = tmp_path / "a.binary"
    path.write_text("old")
    with pytest.raises(error, match=message):
        pbrpy.write_merl(path, model)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_it_is_a_value(tmp_path, rng, backend):
    first, same, other = (tmp_path / name for name in "abc")
    for path, seed in ((first, 0), (same, 0), (other, 1)):
        path.write_bytes(oracle.tensor_file(oracle.random_rgl(np.random.default_rng(seed))))
    model = pbrpy.Measured(first)
    assert (model.format, model.description, model.shape) == ("rgl", "Noise", ())
    assert repr(model) == f"Measured(path={str(first)!r})"
    assert len({model, pbrpy.Measured(same), pbrpy.Measured(**model.parameters)}) == 1
    assert model != model.replace(path=other)
    with pytest.raises(TypeError, match="a table and not a formula"):
        model.to_source()

    first.unlink()
    copy = pickle.loads(pickle.dumps(model))
    assert (copy, repr(copy)) == (model, repr(model))
    v, l = pairs(rng, 10)
    np.testing.assert_array_equal(*(m.eval(UP, v, l, backend=backend) for m in (copy, model)))
