"""Metals from tables of n and k."""

from pathlib import Path

import numpy as np
import pytest

import pbrpy

ROWS = [(400, 1.47, 1.95), (500, 0.97, 1.87), (550, 0.43, 2.46), (700, 0.13, 4.06)]


def lines(template, rows=ROWS, scale=1):
    return "".join(template.format(w=w / scale, n=n, k=k) + "\n" for w, n, k in rows)


FILES = {
    "plain": lines("{w} {n} {k}"),
    "csv": "Wavelength (nm),n,k\n" + lines("{w}, {n}, {k}"),
    "falling": lines("{w},{n},{k}", ROWS[::-1]),
    "k first": "Gold, 2 samples\n\nWL,K,N\n" + lines('"{w}","{k}","{n}",'),
    "wavelength last": "k,n,wavelength\n" + lines("{k},{n},{w}"),
    "other columns": "Energy (eV);Wavelength (nm);;Refractive index n;k;Remarks\n"
    + lines('2,5;{w};;{n};{k};"checked; twice"'),
    "numbered": ",wl,n,k\n" + lines("7,{w},{n},{k}"),
    "gaps": "wl,n,k\n" + lines("{w},{n},") + lines("{w},,{k}"),
    "european": "λ;n;k\n" + lines("{w};{n};{k}", scale=1000).replace(".", ","),
    "two blocks": "wl,n\n"
    + lines("{w},{n}", scale=1000)
    + "\nwl,k\n"
    + lines("{w},{k}", scale=1000),
    "yaml": "REFERENCES: |\n  Phys. Rev. B 6, 4370\n  298 K, n-type\n"
    "DATA:\n  - type: tabulated nk\n    data: |\n"
    + lines("        {w:e} {n} {k}  # a remark", scale=1000),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_what_its_rows_do(name, encoding, tmp_path):
    (tmp_path / "a.txt").write_text(FILES[name], encoding, newline="\r\n")
    actual = pbrpy.Material.from_nk(tmp_path / "a.txt").base_color
    np.testing.assert_allclose(actual, pbrpy.Material.from_nk(ROWS).base_color)


def test_a_grey_metal_has_fresnels_reflectance_at_both_angles():
    index, cosine = 1.5 + 5j, np.array([1, 1 / 7])
    inside = np.sqrt(index**2 - 1 + cosine**2)
    s, p = ((a * cosine - inside) / (a * cosine + inside) for a in (1, index**2))
    head_on, at_82 = (abs(s) ** 2 + abs(p) ** 2) / 2
    metal = pbrpy.OpenPBR.from_nk([(0.3, 1.5, 5), (0.9, 1.5, 5)], specular_roughness=0.01)
    np.testing.assert_allclose(metal.albedo(cosine), [[head_on] * 3, [at_82] * 3], atol=2e-3)


@pytest.mark.parametrize(
    ("element", "name"), [("Cu", "copper"), ("Au", "gold"), ("Al", "aluminum")]
)
def test_mitsubas_tables_give_the_named_metals(element, name):
    import mitsuba

    folder = Path(mitsuba.__file__).parent / "data/ior"
    n, k = (np.loadtxt(folder / f"{element}.{part}.spd") for part in ("eta", "k"))
    metal = pbrpy.Material.from_nk(np.column_stack([n, k[:, 1]]), roughness=0.1)
    assert (metal.metallic, metal.roughness) == (1, 0.1)
    # The two come from different measurements.
    np.testing.assert_allclose(metal.base_color, pbrpy.materials.get(name).base_color, atol=0.05)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "n needs values at two wavelengths"),
        ("wl,n\n" + lines("{w},{n}"), "k needs values"),
        (lines("{w} {n}"), "line 1 needs a number for its wavelength, its n and its k"),
        (lines("{w} {n} {k}") + "800 n/a 5", "line 5 needs"),
        (lines("{w} {n} {k}") + "NaN 1 5", "line 5 needs"),
        ("wl,n,k\nabout 450,1,2\n" + lines("{w},{n},{k}"), "line 2 needs"),
        ("wl,n,k\n" + lines("{w},{n},{k}").replace(".", ","), "line 2 needs"),
        ("k n wavelength\n" + lines("{k} {n} {w}"), "first column must be the wavelength"),
        (lines("{w} {n} -{k}"), "k and its wavelengths must be from 0"),
        (lines("{w} {n} {k}", ROWS[1:]), "given from 500 to 700 nm or um"),
        ("0.1 1 1\n900 1 1", 'need unit="nm"'),
        ("Energy (eV),n,k\n0.1,1,1\n6,1,1", "photon energy"),
    ],
)
def test_the_error_names_the_file_and_the_cause(text, message, tmp_path):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(ValueError, match=f"bad.csv.*{message}"):
        pbrpy.Material.from_nk(tmp_path / "bad.csv")


def test_the_unit_decides_a_table_that_fits_both():
    table = [(0.1, 1, 0), (1, 1, 0), (1.1, 3, 0), (900, 3, 0)]
    np.testing.assert_allclose(pbrpy.Material.from_nk(table, unit="um").base_color, 0, atol=1e-9)
    np.testing.assert_allclose(pbrpy.Material.from_nk(table, unit="nm").base_color, 0.25)
