"""Damaged images, meshes and measurements are read, or are refused by name."""

import io
import struct
import zlib

import alktx2
import numpy as np
import pytest
import trimesh
from PIL import Image

import pbrpy
from pbrpy.images.read import read_header
from tests.fuzz import mutate
from tests.fuzz.harness import fuzz
from tests.oracle import measured

LIGHT = pbrpy.DirectionalLight((1, 1, 1))


def sound_images(format, folder, rng):
    pixels = rng.integers(0, 256, (8, 16, 4), np.uint8)
    if format in ("exr", "hdr"):
        pbrpy.save(folder / f"sound.{format}", np.float32(pixels[..., :3] / 99))
        yield (folder / f"sound.{format}").read_bytes()
        return
    if format == "ktx2":
        for codec in "etc1s", "uastc":
            yield alktx2.encode_raw_rgba_to_ktx2(pixels.tobytes(), 16, 8, codec=codec, threads=1)
        return
    if format == "dds":
        Image.fromarray(pixels).save(file := io.BytesIO(), format, pixel_format="DXT5")
        yield file.getvalue()
    packings = {"tiff": "tiff_lzw", "tga": "tga_rle"}
    for mode, packing in ("RGB", None), ("L", packings.get(format)):
        file = io.BytesIO()
        Image.fromarray(pixels).convert(mode).save(file, format, compression=packing)
        yield file.getvalue()


def with_checksums(png):
    """Lets damage reach the decoder."""
    data, at = bytearray(png), 8
    while (end := at + 8 + int.from_bytes(data[at : at + 4])) + 4 <= len(data):
        data[end : end + 4] = zlib.crc32(data[at + 4 : end]).to_bytes(4)
        at = end + 4
    return data


@pytest.mark.filterwarnings("ignore:.*infinite or NaN values")
@pytest.mark.parametrize(
    "format", ["png", "jpeg", "tiff", "tga", "webp", "hdr", "exr", "bmp", "dds", "avif", "ktx2"]
)
def test_images(tmp_path, format, rng):
    sound, path = list(sound_images(format, tmp_path, rng)), tmp_path / f"mutant.{format}"

    def case(rng):
        data = mutate.of_bytes(rng, rng.choice(sound))
        path.write_bytes(with_checksums(data) if format == "png" else data)
        header, pixels = read_header(path), pbrpy.images.read_image(path)
        assert pixels.shape == (header.height, header.width, header.channels)
        assert pixels.dtype == header.dtype
        radiance = pbrpy.Environment(path).pixels()
        assert ((radiance >= 0) & (radiance < np.inf)).all()

    fuzz(case, 100, ValueError, "mutant")


def test_dfg_tables(tmp_path):
    pbrpy.bake.dfg(4).save(tmp_path / "mutant.exr")
    sound = (tmp_path / "mutant.exr").read_bytes()

    def case(rng):
        (tmp_path / "mutant.exr").write_bytes(mutate.of_bytes(rng, sound))
        pbrpy.testing.assert_dfg_table(tmp_path / "mutant.exr", tolerance=np.inf)

    fuzz(case, 60, ValueError, "mutant")


OBJ = """mtllib a.mtl
o square
v 0 0 0 1 0 0
v 1 0 0 0 1 0
v 1 1 0 0 0 1
v 0 1 0.5 1 1 1
vt 0 0
vt 1 0.5
vn 0 0 1
usemtl first
f 1/1/1 2/2/1 3/1/1 4/2/1
usemtl second
f -1 -2 -3
"""


@pytest.mark.parametrize("kind", ["obj", "ply", "text.ply", "stl", "text.stl"])
def test_meshes(tmp_path, kind):
    box, path = trimesh.creation.box(), tmp_path / f"mutant.{kind}"
    box.visual.vertex_colors = np.full((8, 4), 255, np.uint8)
    sound = {
        "obj": OBJ,
        "ply": box.export(file_type="ply", vertex_normal=True),
        "text.ply": box.export(file_type="ply", encoding="ascii").decode(),
        "stl": box.export(file_type="stl"),
        "text.stl": box.export(file_type="stl_ascii"),
    }[kind]
    change = mutate.of_file if isinstance(sound, str) else mutate.of_bytes

    def case(rng):
        path.write_bytes(change(rng, sound))
        mesh = pbrpy.Mesh.load(path, smooth=rng.random() < 0.5)
        pixels = pbrpy.render(pbrpy.Lambert(), shape=mesh, size=4, lights=LIGHT, backend="cpu")
        assert np.isfinite(pixels).all()

    fuzz(case, 60, ValueError, "mutant")


def fuzz_measurements(path, contents, count):
    v, l = np.random.default_rng(0).normal(size=(2, 200, 3)).astype(np.float32)

    def case(rng):
        path.write_bytes(contents(rng))
        model = pbrpy.Measured(path)
        for values in model.eval((0, 0, 1), v, l), model.pdf((0, 0, 1), v, l):
            assert ((values >= 0) & (values < np.inf)).all()
        assert np.isfinite(model.sample((0, 0, 1), v, l % 1).weight).all()

    fuzz(case, count, ValueError, "mutant")


def test_rgl(tmp_path, rng):
    fields = measured.random_rgl(rng)

    def contents(rng):
        if rng.random() < 0.6:
            return mutate.of_bytes(rng, measured.tensor_file(fields))
        name = rng.choice(["ndf", "sigma", "vndf", "rgb", "theta_i"])
        array = fields[name].copy()
        part = array[(..., *[slice(rng.randrange(3), None, rng.randint(1, 3))] * rng.randint(0, 1))]
        part[...] = rng.choice([0, 1e-45, 1e-30, 1e-6, 1, 1e9, -1e9])
        return measured.tensor_file(fields | {name: array})

    fuzz_measurements(tmp_path / "mutant.bsdf", contents, 300)


def test_merl(tmp_path):
    def contents(rng):
        value = rng.choice([-1, 0, 1e-320, 1e11, 1e300, np.nan])
        data = measured.merl_file([]) + struct.pack("<d", value) * (3 * 90 * 90 * 180)
        return mutate.of_bytes(rng, data[:64]) + data[64:] if rng.random() < 0.5 else data

    fuzz_measurements(tmp_path / "mutant.binary", contents, 5)
