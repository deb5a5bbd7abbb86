import pickle

import numpy as np
import pytest
from PIL import Image

from pbrpy.textures.prepare import prepare
from pbrpy.textures.texture import Texture

GREY = np.full((2, 3), 0.5)


def test_an_array_is_copied_and_compared_by_content():
    pixels = GREY.copy()
    texture = Texture(pixels, scale=2)
    pixels[0, 0] = 1
    assert {texture} == {Texture(GREY, scale=(2, 2)), pickle.loads(pickle.dumps(texture))}
    assert texture not in (Texture(pixels, scale=2), Texture(GREY), Texture(GREY.T, scale=2))
    assert texture.size == (3, 2)
    assert not pickle.loads(pickle.dumps(texture)).source.flags.writeable
    with pytest.raises(AttributeError, match="replace"):
        texture.scale = 3


def test_repr_and_replace_read_as_the_constructor(tmp_path):
    Image.new("RGB", (4, 2)).save(tmp_path / "a.png")
    texture = Texture(tmp_path / "a.png", factor="#ff0000", wrap="clamp").replace(uv_set=1)
    assert (texture.factor, texture.wrap, texture.uv_set) == ((1, 0, 0), ("clamp", "clamp"), 1)
    assert eval(repr(texture)) == texture
    with pytest.raises(TypeError, match="Did you mean 'scale'"):
        texture.replace(scael=2)


def test_a_file_is_checked_at_once_and_decoded_later(tmp_path):
    path = tmp_path / "a.png"
    Image.effect_noise((64, 64), 50).save(path)
    whole = Texture(path)
    path.write_bytes(path.read_bytes()[:1000])
    cut = Texture(path)
    assert cut != whole
    with pytest.raises(ValueError, match="truncated"):
        prepare(cut, "color")
    with pytest.raises(ValueError, match="has changed"):
        prepare(whole, "color")
    with pytest.raises(ValueError, match="not a PNG"):
        Texture(b"some text")


def test_the_transform_of_gltfs_example_selects_the_lower_left_quadrant():
    matrix = Texture(GREY, offset=(0, 1), rotation=np.pi / 2, scale=0.5).uv_transform
    corners = [matrix @ (u, v, 1) for u, v in [(0, 0), (1, 0), (0, 1)]]
    np.testing.assert_allclose(corners, [(0, 1), (0, 0.5), (0.5, 1)], atol=1e-15)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (GREY, {"wrap": "repaet"}, "Did you mean 'repeat'"),
        (GREY, {"channel": "a"}, "has none"),
        (GREY, {"factor": np.nan}, "factor"),
        (GREY, {"scale": (1, 2, 3)}, "pair"),
        (np.ones((2, 2, 5)), {}, r"\(2, 2, 5\)"),
        (np.ones((0, 2)), {}, "2 x 0"),
        (np.ones((2, 2), np.int64), {}, "int64"),
        (Image.new("P", (2, 2)), {}, "convert"),
    ],
)
def test_bad_arguments_are_named(source, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Texture(source, **options)
