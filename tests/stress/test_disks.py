"""A batch on a disk that is really full, and in a folder that is really read-only."""

import errno
import os
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

import pbrpy

pytestmark = pytest.mark.unsanitized

NOBODY = 65534
OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def batch(library, out):
    lights = [pbrpy.DirectionalLight((1, 1, 1))]
    return pbrpy.preview_many(
        library, out, size=48, lights=lights, contact_sheet=True, gallery=True, backend="cpu"
    )


def make_library(folder):
    library = Path(folder, "library")
    library.mkdir()
    for index in range(6):
        pbrpy.Material(base_color=(index / 6, 0.5, 0.2)).save(library / f"m{index}.json")
    return library


def pictures(out):
    return {path.name: path.read_bytes() for path in out.glob("*.png")}


def fail_then_finish(folder, out, limits, set_limit, code):
    """Under each limit the run ends or raises `code`; with None it then ends as if nothing had."""
    library, whole = make_library(folder), Path(folder, "whole")
    batch(library, whole)
    expected = pictures(whole)
    kept = set()
    for limit in limits:
        shutil.rmtree(out, ignore_errors=True)
        set_limit(limit)
        try:
            batch(library, out)
        except OSError as error:
            failure = error
        else:
            continue
        finally:
            set_limit(None)
        assert failure.errno == code
        assert str(out) in str(failure)
        assert pictures(out).items() <= expected.items()
        written = len(list(out.glob("m*.png")))
        kept.add(written)
        report = batch(library, out)
        assert (len(report.unchanged), len(report.rendered)) == (written, 6 - written)
        assert pictures(out) == expected
        assert {path.name for path in out.iterdir()} == {path.name for path in whole.iterdir()}
    assert {0, 6} <= kept


def fill_a_tmpfs(folder, option):
    disk = Path(folder, "disk")
    disk.mkdir()
    roomy = "size=8m,nr_inodes=1000"
    subprocess.run(["mount", "-t", "tmpfs", "-o", roomy, "none", disk], check=True)

    def resize(limit):
        options = roomy if limit is None else f"{option}={limit}"
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"remount,{options}", "none", disk], check=True
        )

    limits = range(4096, 80_000, 4096) if option == "size" else range(2, 14)
    fail_then_finish(folder, disk / "out", limits, resize, errno.ENOSPC)


@pytest.mark.parametrize("option", ["size", "nr_inodes"])
def test_a_full_disk(apart, tmp_path, option):
    trial = [*OWN_MOUNTS, "mount", "-t", "tmpfs", "none", tmp_path]
    if not shutil.which("unshare") or subprocess.run(trial, capture_output=True).returncode:
        pytest.skip("this user may not mount a tmpfs")
    apart(fill_a_tmpfs, str(tmp_path), option, launcher=OWN_MOUNTS)


def limit_file_sizes(folder):
    def set_limit(limit):
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1 if limit is None else limit, -1))

    limits = [0, *(int(100 * 1.5**power) for power in range(16))]
    fail_then_finish(folder, Path(folder, "out"), limits, set_limit, errno.EFBIG)


def test_a_limit_on_the_size_of_files(apart, tmp_path):
    apart(limit_file_sizes, str(tmp_path), PYTHONDONTWRITEBYTECODE="1")


def write_without_permission(folder):
    library, out = make_library(folder), Path(folder, "out")
    batch(library, out)  # This also imports all that is needed, while it can be read.
    pbrpy.Material().save(library / "new.json")
    before = {path: path.read_bytes() for path in out.iterdir()}
    if os.getuid() == 0:  # Permissions do not stop root.
        for path in [Path(folder), *Path(folder).rglob("*")]:
            os.chown(path, NOBODY, NOBODY)
        os.setuid(NOBODY)
    out.chmod(0o555)
    for place in out, out / "inner":
        with pytest.raises(PermissionError, match=f"cannot write previews.*{place}"):
            batch(library, place)
    with pytest.raises(PermissionError, match=r"one\.png"):
        pbrpy.save(out / "one.png", pbrpy.preview(pbrpy.Lambert(), size=4, backend="cpu"))
    assert {path: path.read_bytes() for path in out.iterdir()} == before
    out.chmod(0o755)
    assert len(batch(library, out).rendered) == 1


def test_a_read_only_folder(apart):
    # Not tmp_path, whose parents only their owner may enter.
    with tempfile.TemporaryDirectory() as folder:
        apart(write_without_permission, folder)
