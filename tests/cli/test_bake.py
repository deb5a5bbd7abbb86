import numpy as np
import pytest

import pbrpy
from pbrpy.cli import main


def test_a_dfg_table_is_written_and_described(tmp_path, capsys):
    path = tmp_path / "dfg.exr"
    assert main(["bake", "dfg", "--size", "8", "--masking", "schlick_ibl", "-o", str(path)]) == 0
    assert "roughness = (j + 0.5) / 8" in capsys.readouterr().out
    pbrpy.testing.assert_dfg_table(path, masking="schlick_ibl", tolerance=0)


@pytest.mark.parametrize(
    ("words", "written", "expected"),
    [
        (["prefiltered", "--size", "8", "--levels", "2"], "out_1.npy", 2),
        (["irradiance", "--size", "4"], "out.npy", 2 * np.pi),
        (["sh"], "out.npy", 2 * np.sqrt(4 * np.pi)),
    ],
)
def test_an_environment_is_baked(tmp_path, words, written, expected):
    assert main(["bake", *words, "white", "--intensity", "2", "-o", str(tmp_path / "out.npy")]) == 0
    np.testing.assert_allclose(np.load(tmp_path / written)[0], expected, rtol=1e-3)


def test_the_environment_is_never_replaced(tmp_path, capsys):
    path = tmp_path / "sky.exr"
    pbrpy.save(path, np.ones((4, 8, 3), np.float32))
    assert main(["bake", "irradiance", str(path), "-o", str(path)]) == 2
    assert "would replace the environment" in capsys.readouterr().err


def test_an_unknown_format_is_explained(tmp_path, capsys):
    assert main(["bake", "dfg", "-o", str(tmp_path / "dfg.jpg")]) == 2
    assert ".exr, .png, .ktx2, .dds, .h" in capsys.readouterr().err


def test_the_studio_is_the_default_and_the_folder_is_made(tmp_path):
    assert main(["bake", "sh", "-o", str(tmp_path / "new/sh.npy")]) == 0
    assert np.array_equal(np.load(tmp_path / "new/sh.npy"), pbrpy.bake.spherical_harmonics())
