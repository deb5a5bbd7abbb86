import subprocess

import numpy as np
import OpenImageIO
import pytest
from PIL import Image

import pbrpy
from pbrpy._base import schema
from pbrpy.images.read import read_image
from tests.oracle import Spec, integrate, material

CENTRES = (np.arange(128) + 0.5) / 128
TEXELS = [(0, 0), (1, 0), (2, 1), (6, 0), (11, 2), (20, 9), (45, 70), (90, 4), (127, 0), (126, 127)]


@pytest.mark.parametrize(
    "options",
    [*({"masking": name} for name in schema.OPTIONS["masking"][:-1]), {"distribution": "beckmann"}],
    ids=str,
)
def test_texels_match_the_oracle(options):
    table = pbrpy.bake.dfg(128, **options)
    assert table.shape == (128, 128, 2)
    for row, column in TEXELS:
        spec = Spec(base_color=(1, 0, 0), metallic=1, roughness=CENTRES[row], **options)
        total, bias, _ = integrate.albedo(spec.eval, CENTRES[column])
        np.testing.assert_allclose(table[row, column], [total - bias, bias], atol=1e-3)


@pytest.mark.parametrize("size", [1, 56, 64])
def test_every_texel_is_the_models_albedo(size):
    at = (np.arange(size) + 0.5) / size
    table = pbrpy.bake.dfg(size)
    expected = pbrpy.CookTorrance(0.3, 1, at[:, None]).albedo(np.float32(at))[..., 0]
    np.testing.assert_allclose(0.3 * table[..., 0] + table[..., 1], expected, atol=5e-4)


def test_the_variants_hold_the_total_and_the_sheen():
    table = pbrpy.bake.dfg(8, multiscatter=True, sheen=True)
    for row, column in [(2, 1), (5, 6)]:
        roughness, cosine = (row + 0.5) / 8, (column + 0.5) / 8
        metal = Spec(base_color=(0, 1, 0), metallic=1, roughness=roughness)
        cloth = material.Khronos(base_color=0, specular=0, sheen_color=1, sheen_roughness=roughness)
        expected = [
            *integrate.albedo(metal.eval, cosine)[:2],
            integrate.albedo(cloth.eval, cosine)[0],
        ]
        np.testing.assert_allclose(table[row, column], expected, atol=1e-3)


def test_images_hold_the_values_and_the_axes(tmp_path):
    table = pbrpy.bake.dfg(8)
    exr, png = tmp_path / "dfg.exr", tmp_path / "dfg.png"
    for path in (exr, png, tmp_path / "dfg.npy"):
        table.save(path)
    np.testing.assert_array_equal(read_image(exr)[..., :2], table)
    np.testing.assert_array_equal(np.load(tmp_path / "dfg.npy"), table)
    np.testing.assert_allclose(read_image(png, as_stored=True)[..., :2] / 65535, table, atol=1e-5)
    assert "n.v = (i + 0.5) / 8" in OpenImageIO.ImageBuf(str(exr)).spec()["ImageDescription"]
    with Image.open(png) as image:
        assert image.info["Description"] == table.description


def test_the_header_compiles_to_the_same_floats(tmp_path):
    table = pbrpy.bake.dfg(4)
    table.save(tmp_path / "my-dfg.h")
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "my-dfg.h"\n'
        "int main(void) { return !fwrite(pbrpy_my_dfg, sizeof pbrpy_my_dfg, 1, stdout); }"
    )
    subprocess.run(["gcc", "-Wall", "-Werror", "main.c"], cwd=tmp_path, check=True)
    assert subprocess.check_output(tmp_path / "a.out") == table.values.tobytes()


def test_png_never_clips_unasked(tmp_path):
    table, path = pbrpy.bake.irradiance("white", 2), tmp_path / "light.png"
    with pytest.raises(ValueError, match="clip=True"):
        table.save(path)
    assert list(tmp_path.iterdir()) == []
    table.save(path, clip=True)
    assert read_image(path, as_stored=True).min() == 65535
