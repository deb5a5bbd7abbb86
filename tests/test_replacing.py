"""What a write keeps of the file that it replaces."""

import os

import numpy as np
import pytest

import pbrpy
from pbrpy._base.files import replacing

PIXELS = np.ones((2, 2, 3), np.float32)


@pytest.mark.parametrize("mode", [0o600, 0o666, 0o440])
@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.json", pbrpy.Material().save),
        ("a.png", lambda path: pbrpy.save(path, pbrpy.to_display(PIXELS))),
        ("a.exr", lambda path: pbrpy.save(path, PIXELS)),
        ("a.npy", lambda path: pbrpy.bake.dfg(2).save(path)),
    ],
)
def test_a_replaced_file_keeps_its_mode(name, write, mode, tmp_path):
    path = tmp_path / name
    path.touch()
    path.chmod(mode)
    write(path)
    assert path.stat().st_size
    assert path.stat().st_mode & 0o777 == mode


def test_a_private_file_is_private_while_it_is_written_and_a_new_one_is_usual(tmp_path):
    (tmp_path / "usual").touch()
    (tmp_path / "private").touch(0o600)
    for name, like in ("private", "private"), ("new", "usual"):
        with replacing(tmp_path / name) as file:
            assert os.fstat(file.fileno()).st_mode == (tmp_path / like).stat().st_mode


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
def test_a_replaced_file_keeps_its_owner(tmp_path):
    path = tmp_path / "a.json"
    path.touch()
    os.chown(path, 1234, 5678)
    pbrpy.Material().save(path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)
