"""The pytest plugin, as another project meets it: through its entry point, in a new process."""

import numpy as np
import pytest
from PIL import Image

from pbrpy.testing.golden import Golden, difference_picture, file_name
from tests.test_docs import ROOT, script_of

pytestmark = pytest.mark.unsanitized

pytest_plugins = ["pytester"]

GL_TESTS = """
    import pbrpy, pytest

    def test_each(pbrpy_backend):
        f = pbrpy.Lambert(1.0).eval((0, 0, 1), (0, 0, 1), (0, 0, 1), backend=pbrpy_backend)
        assert f.dtype == {"cpu": "float64", "gl": "float32"}[pbrpy_backend]

    @pytest.mark.pbrpy_gl
    def test_marked():
        pbrpy.current_device()
"""

GOLDEN_TESTS = """
    import os, pbrpy, pytest

    MODEL = pbrpy.Lambert(float(os.environ.get("GREY", 0.5)))
    SCENE = dict(size=16, lights=[pbrpy.DirectionalLight((1, 1, 1), 3)])

    def test_linear(pbrpy_golden):
        pbrpy_golden(pbrpy.render(MODEL, **SCENE))

    class TestPreview:
        def test_shared(self, pbrpy_golden, pbrpy_backend):
            pbrpy_golden(pbrpy.preview(MODEL, backend=pbrpy_backend, **SCENE), "ball")

    @pytest.mark.parametrize("label", ["../../up", "a b"])
    def test_label(pbrpy_golden, label):
        pbrpy_golden(pbrpy.preview(MODEL, **SCENE))
"""


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def read(path):
    with Image.open(path) as image:
        return np.asarray(image)


@pytest.fixture
def run(pytester):
    usual = "--strict-markers", "-Werror", "-pno:anyio"  # anyio's plugin is slow to import.
    return lambda *options: pytester.runpytest_subprocess(*usual, *options, timeout=120)


@pytest.fixture
def without_gl(monkeypatch, tmp_path):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", str(tmp_path / "absent.json"))


def test_other_projects_import_neither_pbrpy_nor_numpy(pytester, run):
    pytester.makepyfile("""
        import sys

        def test_modules(pytestconfig):
            assert pytestconfig.pluginmanager.has_plugin("pbrpy")
            assert not {"pbrpy", "numpy", "PIL"} & sys.modules.keys()
    """)
    result = run()
    result.assert_outcomes(passed=1)
    assert "golden" not in result.stdout.str()


def test_the_fixture_runs_each_backend(pytester, run):
    pytester.makepyfile(GL_TESTS)
    run("--pbrpy-require-gl").assert_outcomes(passed=3)
    run("-m", "not pbrpy_gl").assert_outcomes(passed=1, deselected=2)


@pytest.mark.usefixtures("without_gl")
def test_without_gl_tests_are_skipped_with_the_reason(pytester, run):
    pytester.makepyfile(test_gl=GL_TESTS)
    result = run("-rs")
    result.assert_outcomes(passed=1, skipped=2)
    result.stdout.fnmatch_lines(["SKIPPED*test_gl.py*OpenGL is not available*apt install*"])


@pytest.mark.usefixtures("without_gl")
def test_requiring_gl_turns_the_skips_into_failures(pytester, run):
    pytester.makepyfile(GL_TESTS)
    result = run("--pbrpy-require-gl", "-n2")
    result.assert_outcomes(passed=1, failed=2)
    result.stdout.fnmatch_lines(["*OpenGL is not available*"])


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_golden_images_from_missing_to_changed(pytester, run, monkeypatch, workers):
    pytester.makepyfile(**{"tests/test_ball": GOLDEN_TESTS})
    golden = pytester.path / "tests/golden/test_ball"

    missing = run(workers)
    missing.assert_outcomes(failed=5)
    missing.stdout.fnmatch_lines(["*no such file*", "*actual:*", "*--pbrpy-update-golden*"])
    assert not golden.exists()

    updated = run(workers, "--pbrpy-update-golden")
    updated.assert_outcomes(passed=5)
    updated.stdout.fnmatch_lines(["*golden images written: 4*", "*/ball.png"])
    names = [
        "ball.png",
        "test_label[..%2F..%2Fup].png",
        "test_label[a%20b].png",
        "test_linear.exr",
    ]
    assert files_in(golden) == names
    assert files_in(pytester.path / "pbrpy-failures") == []
    stored = [(golden / name).read_bytes() for name in names]

    run(workers).assert_outcomes(passed=5)

    monkeypatch.setenv("GREY", "0.6")
    run(workers, "--pbrpy-failures=pictures").assert_outcomes(failed=5)
    assert [(golden / name).read_bytes() for name in names] == stored
    pictures = pytester.path / "pictures/tests/test_ball"
    assert len(files_in(pictures)) == 15
    assert files_in(pictures / "test_linear") == ["actual.png", "difference.png", "expected.png"]
    expected = read(pictures / "TestPreview.test_shared[gl]/ball.expected.png")
    np.testing.assert_array_equal(expected, read(golden / "ball.png"))


@pytest.fixture
def golden(tmp_path):
    """Each call gives the fixture's value as a new run of the same test would get it."""
    return lambda **options: Golden(tmp_path / "golden", "test", tmp_path / "failures", **options)


@pytest.fixture
def image(rng):
    return rng.integers(0, 200, (6, 8, 4), np.uint8)


def test_the_pictures_show_both_images_and_where_they_differ(golden, image, tmp_path):
    golden(update=True)(image)
    changed = image.copy()
    changed[2, 5, 1] += 50
    with pytest.raises(AssertionError, match=r"difference\.png"):
        golden()(changed)
    folder = tmp_path / "failures/test"
    np.testing.assert_array_equal(read(folder / "expected.png"), image)
    np.testing.assert_array_equal(read(folder / "actual.png"), changed)
    assert np.argwhere(read(folder / "difference.png").any(axis=-1)).tolist() == [[2, 5]]


def test_a_linear_image_keeps_every_bit(golden, rng):
    bright = 1e6 * rng.random((4, 4, 4), np.float32)
    bright[..., 3] = 0, 0.1, 0.5, 1
    golden(update=True)(bright)
    golden()(bright, rtol=0, atol=0)
    with pytest.raises(AssertionError):
        golden()(2 * bright)


def test_updating_writes_only_what_differs(golden, image, tmp_path):
    written = []
    for pixels in (image, image + 1, image + 50):
        golden(update=True, on_write=written.append)(pixels)
    assert written == [tmp_path / "golden/test.png"] * 2
    np.testing.assert_array_equal(read(written[0]), image + 50)


def test_each_image_of_a_test_has_its_own_file(golden, image, tmp_path):
    for check in (golden(update=True), golden()):
        check(image)
        check(image + 50)
    assert files_in(tmp_path / "golden") == ["test.2.png", "test.png"]


def test_another_size_fails_and_can_be_updated(golden, image, tmp_path):
    golden(update=True)(image)
    with pytest.raises(AssertionError, match=r"\(3, 8, 4\)"):
        golden()(image[:3])
    assert files_in(tmp_path / "failures/test") == ["actual.png", "expected.png"]
    golden(update=True)(image[:3])
    golden()(image[:3])


@pytest.mark.parametrize(("dtype", "file"), [(np.uint8, "test.png"), (np.float32, "test.exr")])
def test_a_damaged_file_fails_and_can_be_updated(golden, image, tmp_path, dtype, file):
    pixels, path = image.astype(dtype), tmp_path / "golden" / file
    golden(update=True)(pixels)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(AssertionError, match="cannot be read"):
        golden()(pixels)
    golden(update=True)(pixels)
    golden()(pixels)


def test_a_full_disk_keeps_the_old_file(golden, image, tmp_path, run_python):
    golden(update=True)(image)
    source = """
        import pathlib, resource, sys, numpy, pytest
        from pbrpy.testing.golden import Golden

        folder = pathlib.Path(sys.argv[1])
        noise = numpy.random.default_rng(0).integers(0, 256, (64, 64, 4), numpy.uint8)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        with pytest.raises(OSError, match="too large"):
            Golden(folder / "golden", "test", folder / "failures", update=True)(noise)
    """
    run_python(source, str(tmp_path), PYTHONDONTWRITEBYTECODE="1")
    assert files_in(tmp_path / "golden") == ["test.png"]
    golden()(image)


def test_nan_never_becomes_golden(golden, tmp_path):
    with pytest.raises(AssertionError, match="NaN"):
        golden(update=True)(np.full((2, 2, 3), np.nan, np.float32))
    assert not (tmp_path / "golden").exists()


def test_nan_stands_out_in_the_difference():
    picture = difference_picture(
        np.float32([[[0] * 3, [1] * 3, [np.nan] * 3]]), np.zeros((1, 3, 3))
    )
    assert picture.tolist() == [[[0, 0, 0], [255, 255, 255], [0, 255, 255]]]


def test_bad_arguments_are_named(golden, image):
    with pytest.raises(ValueError, match=r"pbrpy\.grid"):
        golden(update=True)(np.stack([image, image]))
    with pytest.raises(ValueError, match="name"):
        golden(update=True)(image, "")


def test_any_name_is_one_file_of_its_own(golden, image, tmp_path):
    names = ["..", "../x", "/x", "a/b", "a%2Fb", "a_b", "\0", "é" * 300, "é" * 301, "\udc80"]
    for name in names:
        golden(update=True)(image, name)
    assert len(files_in(tmp_path)) == len(list((tmp_path / "golden").iterdir())) == len(names)
    assert file_name("test_gold[gl-0.5]") == "test_gold[gl-0.5]"


def test_the_guide_ends_in_green_tests(pytester, run):
    pytester.makepyfile(test_metal=script_of(ROOT / "docs/checking-shaders.md"))
    run("--pbrpy-update-golden", "--pbrpy-require-gl").assert_outcomes(passed=7)
    assert files_in(pytester.path / "golden/test_metal") == ["paint.exr", "test_picture.png"]
