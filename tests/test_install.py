"""pbrpy as its users get it: built from an sdist, installed and imported."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.test_docs import script_of

pytestmark = pytest.mark.unsanitized

CHECKOUT = Path(__file__).parent.parent


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=1200
    )


def output_of(*command, cwd):
    result = run(*command, cwd=cwd)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def source(tmp_path):
    """The checkout with nothing built. An old egg-info would hide gaps in MANIFEST.in."""
    built = shutil.ignore_patterns(
        ".*", "__pycache__", "*.egg-info", "*.so", "build", "dist", "out"
    )
    return shutil.copytree(CHECKOUT, tmp_path / "source", ignore=built)


@pytest.fixture
def python(tmp_path):
    """An interpreter that has this one's packages, but not its editable pbrpy."""
    folder = tmp_path / "environment"
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    # Python does not follow the .pth files of a folder that a .pth file adds.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("platlib"))
    return folder / "bin" / "python"


@pytest.fixture
def no_libepoxy(tmp_path):
    """An include folder that hides libepoxy's headers."""
    folder = tmp_path / "include/epoxy"
    folder.mkdir(parents=True)
    for header in "gl.h", "egl.h":
        (folder / header).write_text("#error libepoxy is missing\n")
    return str(folder.parent)


def install(python, wheel):
    for old in python.parent.parent.glob("lib/*/site-packages/pbrpy*"):
        shutil.rmtree(old)
    options = "--no-index", "--no-deps", "--ignore-installed"
    output_of(python, "-m", "pip", "install", *options, wheel, cwd=wheel.parent)


def check_contents(wheel):
    assert re.fullmatch(r"pbrpy-[\d.]+-cp311-abi3-manylinux.+\.whl", wheel.name)
    names = zipfile.ZipFile(wheel).namelist()
    bundled = [re.match(r"pbrpy\.libs/lib([a-z]+)", name) for name in names]
    libraries = {match[1] for match in bundled if match}
    licences = set(re.findall(r"dist-info/licenses/\S*bundled-(?:lib)?(\w+)", " ".join(names)))
    assert libraries == licences == {"sleef", "epoxy"}


def check_both_backends(python, folder):
    report = output_of(python.with_name("pbrpy"), "doctor", cwd=folder)
    assert f"in {python.parent.parent}" in report
    assert "Both backends work" in report

    script = "import pbrpy; pbrpy.current_device(); print(open('/proc/self/maps').read())"
    maps = output_of(python, "-c", script, cwd=folder)
    loaded = {Path(path) for path in re.findall(r"/\S*/lib(?:sleef|epoxy)\S*", maps)}
    assert loaded == set(python.parent.parent.glob("lib/*/site-packages/pbrpy.libs/*"))
    assert len(loaded) == 2


def check_types(python, folder):
    example = script_of(CHECKOUT / "README.md")
    (folder / "example.py").write_text(example + "\npbrpy.set_threads('two')", encoding="utf-8")
    mypy = sys.executable, "-m", "mypy", "--strict", "--no-error-summary"
    errors = run(*mypy, "--python-executable", python, "example.py", cwd=folder).stdout
    assert re.fullmatch(r'example.py:\d+: error: Argument 1 to "set_threads".*\n', errors)


def check_cpu_backend_alone(python, folder):
    doctor = run(python.with_name("pbrpy"), "doctor", cwd=folder)
    assert doctor.returncode == 1
    assert "built with PBRPY_GL=0" in doctor.stdout
    assert "The CPU backend works" in doctor.stdout

    script = "import pbrpy; m = pbrpy.Lambert(); print(pbrpy.preview(m, size=8).shape); "
    result = run(python, "-c", script + "pbrpy.preview(m, backend='gl')", cwd=folder)
    assert result.stdout == "(8, 8, 4)\n"
    assert re.search(r"GLError: .*PBRPY_GL=0", result.stderr.splitlines()[-1])


# An object is reused only if the sdist holds every file that it was compiled from, so a gap in the
# sdist still fails. One test, so that parallel workers do not each compile what is missing.
def test_the_wheels(source, python, tmp_path, subtests, no_libepoxy, monkeypatch):
    output_of(source / "scripts/build-wheel", sys.executable, CHECKOUT / "build", cwd=tmp_path)
    (wheel,) = source.glob("dist/*.whl")
    install(python, wheel)
    with subtests.test("contents"):
        check_contents(wheel)
    with subtests.test("both backends, on the bundled libraries"):
        check_both_backends(python, tmp_path)
    with subtests.test("types"):
        check_types(python, tmp_path)

    with subtests.test("PBRPY_GL=0"):
        monkeypatch.setenv("PBRPY_GL", "0")
        monkeypatch.setenv("CPATH", no_libepoxy)
        # In the folder of the first build, whose objects it reuses.
        build = "-m", "build", "--no-isolation", "--wheel", "--outdir", tmp_path
        output_of(sys.executable, *build, cwd=source / "build/wheel/source")
        install(python, *tmp_path.glob("*.whl"))
        check_cpu_backend_alone(python, tmp_path)


def test_a_failed_gl_compile_names_the_switch(source, python, no_libepoxy, monkeypatch):
    monkeypatch.setenv("CPATH", no_libepoxy)
    result = run(python, "setup.py", "build_ext", cwd=source)
    assert result.returncode == 1
    assert re.search("libepoxy-dev.*PBRPY_GL=0", result.stderr.splitlines()[-1])
    assert list(source.glob("build/objects/*"))
    assert not list(source.glob("build/objects/*/csrc_cpu_*.o"))


def test_an_unbuilt_source_folder_says_how_to_build_it(source, python):
    last_line = run(python, "-c", "import pbrpy", cwd=source).stderr.splitlines()[-1]
    assert last_line.startswith("ImportError")
    assert str(source) in last_line
    assert "pip install" in last_line


def test_importing_loads_only_numpy_and_the_standard_library(tmp_path):
    script = (
        "import sys, numpy; before = set(sys.modules); import pbrpy; "
        "print(*set(sys.modules) - before)"
    )
    loaded = set(output_of(sys.executable, "-c", script, cwd=tmp_path).split())
    assert not loaded & {"numpy.random", "pbrpy._gl", "pbrpy.cli", "pbrpy.rendering"}
    packages = {name.partition(".")[0] for name in loaded}
    assert packages - sys.stdlib_module_names - {"numpy"} == {"pbrpy"}
