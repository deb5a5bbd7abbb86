"""Cube maps, and the KTX2 and DDS files that hold them."""

import struct
from unittest import mock

import numpy as np
import pytest
from PIL.DdsImagePlugin import DDSCAPS2, DDSD, DXGI_FORMAT
from pyktx2.parser import VkFormat, parse_path

import pbrpy
from pbrpy.cli import main
from tests.bake.test_environment import sky, texels
from tests.oracle import Spec

pytestmark = pytest.mark.unsanitized


def directions(size):
    """From the table "Selection of cube map images" in the OpenGL specification."""
    t, s = np.meshgrid(*[(2 * np.arange(size) + 1) / size - 1] * 2, indexing="ij")
    one = np.ones_like(s)
    faces = [(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)]
    d = np.moveaxis(np.array(faces), 1, -1)
    length = np.linalg.norm(d, axis=-1, keepdims=True)
    return d / length, (2 / size) ** 2 / length**3


def read_ktx2(path):
    # pyktx2 lists only the colour models of compressed files, and miscounts padding.
    with (
        mock.patch("pyktx2.parser.ColorModel", int),
        mock.patch("pyktx2.parser.BytesReader.get_padding_size", lambda r, size: -r.pos % size),
    ):
        file = parse_path(path)
    dtype = {VkFormat.VK_FORMAT_R16G16B16A16_SFLOAT: "<f2"}[file.vkFormat]
    images = [np.frombuffer(x.data, dtype).reshape(x.height, x.width, 4) for x in file.levelImages]
    return [np.array(images[k : k + file.faceCount]) for k in range(0, len(images), file.faceCount)]


def read_dds(path):
    """By Direct3D's documentation and Pillow's constants. Pillow itself reads no floats."""
    with path.open("rb") as file:
        magic, size, flags, height, width, _, _, count = struct.unpack("<4s7I", file.read(32))
        four_cc, cube, dxgi, dimension, misc, layers = struct.unpack(
            "<52x4s24xI12x4I4x", file.read(116)
        )
        assert (magic, size, four_cc, dimension, layers) == (b"DDS ", 124, b"DX10", 3, 1)
        assert bool(flags & DDSD.MIPMAPCOUNT) == (count > 1)
        assert (cube, misc) in ((0, 0), (sum(x for x in DDSCAPS2 if x != DDSCAPS2.VOLUME), 4))
        dtype = {DXGI_FORMAT.R16G16B16A16_FLOAT: "<f2", DXGI_FORMAT.R32G32B32A32_FLOAT: "<f4"}[dxgi]
        faces = [
            [np.fromfile(file, (dtype, (height >> k, width >> k, 4)), 1)[0] for k in range(count)]
            for _ in range(6 if cube else 1)
        ]
        assert not file.read()
    return [np.array(level) for level in zip(*faces, strict=True)]


@pytest.mark.parametrize("sun", [0, 20000])
def test_a_cube_holds_the_same_integrals(sun):
    l, areas = texels(128)
    light = (sky(sun) * areas).reshape(-1, 3)
    expected = np.maximum(directions(4)[0] @ l.reshape(-1, 3).T, 0) @ light
    np.testing.assert_allclose(pbrpy.bake.irradiance(sky(sun), 4, cube=True), expected, rtol=0.02)

    levels = pbrpy.bake.prefiltered(sky(sun), 16, levels=4, cube=True)
    assert [level.shape for level in levels] == [(6, side, side, 3) for side in (16, 8, 4, 2)]
    total = (levels[0] * directions(16)[1]).sum((0, 1, 2))
    np.testing.assert_allclose(total, light.sum(0), rtol=0.02)
    for index, level in enumerate(levels[1:], 1):
        for face in range(6):
            n = directions(level.shape[1])[0][face, 0, 1]
            lobe = Spec(base_color=1, metallic=1, roughness=index / 3).eval(n, n, l)
            weights = lobe * (l @ n)[..., None] * areas
            expected = (weights * sky(sun)).sum((0, 1)) / weights.sum((0, 1))
            np.testing.assert_allclose(level[face, 0, 1], expected, rtol=0.03)


@pytest.mark.parametrize(("suffix", "read"), [("ktx2", read_ktx2), ("dds", read_dds)])
def test_files_hold_every_face_and_level(tmp_path, suffix, read):
    path = tmp_path / f"baked.{suffix}"
    assert main(["bake", "prefiltered", "--size", "12", "--levels", "3", "-o", str(path)]) == 0
    levels = pbrpy.bake.prefiltered("studio", 12, levels=3, cube=True)
    for found, level in zip(read(path), levels, strict=True):
        np.testing.assert_allclose(found[..., :3], level, rtol=1e-3)
        assert (found[..., 3] == 1).all()

    table = pbrpy.bake.dfg(8)
    table.save(path)
    ((found,),) = read(path)
    np.testing.assert_allclose(found[..., :2], table, rtol=1e-3, atol=1e-7)


def test_a_sun_too_bright_for_float16_is_kept_unless_clipped(tmp_path):
    table = pbrpy.bake.Table(np.full((6, 2, 2, 3), 1e6, np.float32), "")
    for clip, expected in (False, 1e6), (True, 65504):
        table.save(tmp_path / "sun.dds", clip=clip)
        assert (read_dds(tmp_path / "sun.dds")[0][..., :3] == expected).all()


def test_levels_that_are_no_mip_chain_are_refused(tmp_path):
    with pytest.raises(ValueError, match="size 8 has at most 4 levels"):
        pbrpy.bake.prefiltered("white", 8, cube=True)
    with pytest.raises(ValueError, match="mip level 1 must be half as large"):
        pbrpy.bake.prefiltered("white", 8, levels=2).save(tmp_path / "panorama.ktx2")
    assert not list(tmp_path.iterdir())
