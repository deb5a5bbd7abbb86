import numpy as np
import pytest

import pbrpy
from pbrpy.testing import assert_dfg_table

pytestmark = pytest.mark.unsanitized

AT = (np.arange(32) + 0.5) / 32


def engine_table(roughness=AT, cosine=AT, samples=512, **options):
    """By importance sampling, as engines make theirs."""
    metal = pbrpy.CookTorrance((1, 0, 0), 1, roughness[:, None, None], **options)
    v = pbrpy.directions.from_spherical(np.arccos(cosine))[:, None]
    weight = metal.sample((0, 0, 1), v, pbrpy.directions.hammersley(samples)).weight.mean(2)
    return np.stack([weight[..., 0] - weight[..., 1], weight[..., 1]], -1)


def test_a_right_table_passes_as_floats_and_as_an_8_bit_file(tmp_path):
    table = engine_table()
    assert assert_dfg_table(table).status == "pass"
    pixels = np.rint(255 * np.dstack([table, 0 * table[..., 0]])).astype(np.uint8)
    pbrpy.save(tmp_path / "dfg.png", pixels)
    assert assert_dfg_table(tmp_path / "dfg.png").status == "pass"


@pytest.mark.parametrize(
    ("make", "causes"),
    [
        (lambda: engine_table()[::-1], ["roughness axis is flipped"]),
        (lambda: engine_table(AT**0.5), ["its coordinate is alpha"]),
        (
            lambda: engine_table(AT**2, AT[::-1]),
            ["roughness axis is squared", "n·v axis is flipped"],
        ),
        (lambda: engine_table().swapaxes(0, 1), ["axes are swapped"]),
        (lambda: engine_table(masking="schlick_ibl")[..., ::-1], ["schlick_ibl", "red and green"]),
        (lambda: engine_table(samples=16), ["undersampled"]),
        (lambda: engine_table() * 0.8, []),
        (lambda: engine_table() * (1 - 0.1 * AT[:, None, None]), []),
        (lambda: engine_table() * np.nan, []),
    ],
)
def test_a_wrong_table_fails_with_its_causes_and_no_others(make, causes):
    with pytest.raises(AssertionError) as failure:
        assert_dfg_table(make())
    assert str(failure.value).count("Likely cause") == len(causes)
    assert all(cause in str(failure.value) for cause in causes)


def test_another_shape_is_refused():
    with pytest.raises(ValueError, match="2 or more channels"):
        assert_dfg_table(np.zeros((8, 8)))
