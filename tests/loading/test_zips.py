import io
import pickle
import struct
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image

import pbrpy
from pbrpy.loading import find
from tests.loading.materialx_files import image, surface


def png(level):
    file = io.BytesIO()
    Image.fromarray(np.full((4, 4), level, np.uint8)).save(file, "png")
    return file.getvalue()


def pack(path, entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return path


def patch_directory(path, offset, format, value):
    """Change a field of every entry in the central directory (APPNOTE 4.3.12)."""
    data = bytearray(path.read_bytes())
    start = data.find(b"PK\1\2")
    while start >= 0:
        struct.pack_into(format, data, start + offset, value)
        start = data.find(b"PK\1\2", start + 4)
    path.write_bytes(data)


def test_sets_are_read_in_place(tmp_path):
    entries = {"albedo.png": png(1), "x\\b_Color.PNG": png(2), "x/b_Gloss.png": png(3)}
    entries |= {"__MACOSX/c_color.png": b"", "../d_color.png": png(4), "x/": b"", "x/a.txt": b""}
    path = pack(tmp_path / "Oak.ZIP", entries)
    materials = pbrpy.load_materials(tmp_path)
    assert {k: m.base_color.source for k, m in materials.items()} == {"Oak": png(1), "b": png(2)}
    assert materials["b"].roughness == pbrpy.Texture(png(3), channel="r", invert=True)
    assert "not used: a.txt" in materials.notes["b"][-1]
    assert [found.files for found in find(path)] == [(path,)] * 2
    assert list(tmp_path.iterdir()) == [path]


def document(*parts):
    return f'<materialx version="1.39">{"".join(parts)}</materialx>'


VENDORS_ZIP = {
    "x/oak.mtlx": document('<xi:include href="Part.mtlx"/>', surface(base_color="color3 @i")),
    "x/part.mtlx": document(image("i", "color3", file="..\\textures\\OAK_color.png")),
    "textures/oak_color.png": png(1),
    "textures/oak_ao.png": png(2),
    "textures/ash_color.png": png(3),
}


def test_materialx_is_read_with_its_images(tmp_path):
    path = pack(tmp_path / "a.zip", VENDORS_ZIP)
    items = pickle.loads(pickle.dumps(list(find(path))))
    assert {x.name: x.load().base_color.source for x in items} == {"S": png(1), "ash": png(3)}
    assert {(x.source, x.files) for x in items} == {(path, (path,))}


def test_without_materialx_the_maps_still_load(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "MaterialX", None)
    materials = pbrpy.load_materials(pack(tmp_path / "a.zip", VENDORS_ZIP))
    assert list(materials) == ["ash", "oak"]
    assert "pbrpy[materialx]" in materials.unused[tmp_path / "a.zip/x/oak.mtlx"]
    with pytest.raises(ValueError, match=r"pbrpy\[materialx\]"):
        pbrpy.load_materials(pack(tmp_path / "b.zip", {"b.mtlx": document(surface())}))


@pytest.mark.parametrize(("file", "cause"), [("../a.png", "outside the zip"), ("b.png", "b.png")])
def test_materialx_finds_images_only_in_its_zip(tmp_path, file, cause):
    (tmp_path / "a.png").write_bytes(png(1))
    text = document(image("i", "color3", file=file), surface(base_color="color3 @i"))
    with pytest.raises(ValueError, match=cause):
        pbrpy.load_materials(pack(tmp_path / "a.zip", {"a.mtlx": text}))


def test_a_nested_zip_is_refused_alone(tmp_path):
    inner = pack(tmp_path / "inner.zip", {"a_color.png": png(1)}).read_bytes()
    bad, good = find(pack(tmp_path / "outer.zip", {"inner.zip": inner, "b_color.png": png(2)}))
    with pytest.raises(ValueError, match="nesting"):
        bad.load()
    assert good.load().base_color.source == png(2)


def test_very_long_names_do_not_stall(tmp_path, run_python):
    names = ["_" * 60_000 + "x.png", "a" + "_1k" * 20_000 + ".png", "a_color.png"]
    path = pack(tmp_path / "a.zip", dict.fromkeys(names, png(1)))
    source = "import sys, pbrpy; print(*pbrpy.load_materials(sys.argv[1]))"
    assert run_python(source, str(path), timeout=20) == "a"


def test_encrypted_and_unbounded_entries_are_refused(tmp_path):
    path = pack(tmp_path / "a.zip", {"a_color.png": png(1)}, zipfile.ZIP_BZIP2)
    with pytest.raises(ValueError, match="neither stored nor deflated"):
        pbrpy.load_materials(path)
    patch_directory(path, 8, "<H", 1)
    with pytest.raises(ValueError, match="encrypted"):
        pbrpy.load_materials(path)


def test_any_damage_is_a_clear_error(tmp_path):
    path = pack(tmp_path / "a.zip", {"a_color.png": png(1)})
    whole = path.read_bytes()
    failures = 0
    for index in range(len(whole)):
        path.write_bytes(whole[:index] + bytes([whole[index] ^ 0xFF]) + whole[index + 1 :])
        for found in find(path):
            try:
                assert found.load().base_color.source == png(1)
            except (ValueError, OSError):
                failures += 1
    assert failures > len(whole) / 2


@pytest.mark.unsanitized
def test_limits_hold_under_a_memory_cap(tmp_path, run_python):
    with (
        zipfile.ZipFile(tmp_path / "0.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a_color.png", "w") as entry,
    ):
        entry.write(png(1))
        for _ in range(128):
            entry.write(bytes(1 << 20))
    for index, claimed in ((1, 1000), (2, 3 << 30)):
        (tmp_path / f"{index}.zip").write_bytes((tmp_path / "0.zip").read_bytes())
        patch_directory(tmp_path / f"{index}.zip", 24, "<I", claimed)
    pack(tmp_path / "3.zip", {f"a_{name}.png": png(1) for name in ("color", "ao", "rough")})
    patch_directory(tmp_path / "3.zip", 24, "<I", 1 << 30)
    pack(tmp_path / "4.zip", dict.fromkeys(map(str, range(20_001)), b""), zipfile.ZIP_STORED)
    one = pack(tmp_path / "5.zip", {"a": b""}).read_bytes()
    directory = one[one.find(b"PK\1\2") : one.find(b"PK\5\6")] * 500_000
    end = struct.pack("<4s4xHHII2x", b"PK\5\6", 1, 1, len(directory), 0)
    (tmp_path / "5.zip").write_bytes(directory + end)

    source = """
        import resource, sys
        import pbrpy.loading.texture_sets
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (64 << 20), resource.RLIM_INFINITY))
        for found in pbrpy.loading.find(sys.argv[1]):
            try:
                found.load()
            except ValueError as error:
                print(error)
    """
    causes = ["100 times", "damaged", "1,073,741,824", "2,147,483,648", "20,000", "4,194,304"]
    for cause, line in zip(causes, run_python(source, str(tmp_path)).splitlines(), strict=True):
        assert cause in line


def test_an_entry_outside_the_file_is_damage(tmp_path):
    path = pack(tmp_path / "oak.zip", {"albedo.png": png(1)})
    path.write_bytes(path.read_bytes()[4:])
    with pytest.raises(ValueError, match=r"oak\.zip.*lies outside the file"):
        pbrpy.load_materials(path)


def test_an_image_that_is_cut_short_is_named_when_it_is_decoded(tmp_path):
    path = pack(tmp_path / "a.zip", {"Slate_Color.png": png(9)[:-20], "Slate_AO.png": png(9)})
    with pytest.raises(ValueError, match=r"a\.zip: 'Slate_Color.png': .*truncated"):
        pbrpy.render(*pbrpy.load_materials(path).values(), size=4)
