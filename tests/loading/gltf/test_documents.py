"""Where a glTF file keeps its bytes, and what is said of a bad one."""

import json
import os

import pytest

from pbrpy.loading.gltf import container
from pbrpy.loading.gltf.document import Document
from tests.loading.gltf.material_files import (
    colored,
    data_uri,
    document,
    encoded,
    extended,
    glb,
    in_a_view,
)


def test_a_buffer_may_be_a_chunk_a_data_uri_or_a_file(find, tmp_path):
    members, data = in_a_view(colored())
    (tmp_path / "a b❤.bin").write_bytes(data)
    (chunk,) = find(glb(members, data))
    (inline,) = find(in_a_view(colored(), buffer={"uri": data_uri(data)})[0])
    (beside,) = find(in_a_view(colored(), buffer={"uri": "a%20b%E2%9D%A4.bin"})[0])
    assert {found.load().base_color.source for found in (chunk, inline, beside)} == {encoded()}
    assert chunk.files == (chunk.source,)
    assert beside.files == (beside.source, tmp_path / "a b❤.bin")


@pytest.mark.parametrize(
    ("name", "uri"), [("é ♻.png",) * 2, ("5%20.png",) * 2, ("#.png", "%23.png")]
)
def test_image_names(load, tmp_path, name, uri):
    (tmp_path / name).write_bytes(encoded())
    assert load(document(colored(), images=[{"uri": uri}])).base_color.source == tmp_path / name


@pytest.mark.parametrize("uri", ["../out.png", "%2e%2e%2fout.png", "link.png", "{top}/out.png"])
def test_references_stay_inside_root(load, tmp_path, uri):
    inner = tmp_path / "inner"
    inner.mkdir()
    (tmp_path / "out.png").write_bytes(encoded())
    (inner / "link.png").symlink_to(tmp_path / "out.png")
    members = document(colored(), images=[{"uri": uri.format(top=tmp_path)}])
    with pytest.raises(ValueError, match=r"images\[0\]\.uri .*root="):
        load(members, folder=inner, root=inner)
    assert load(members, folder=inner).base_color.size == (2, 2)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "it is empty"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[1]", "the document must be an object"),
        (b"glTF\1\0\0\0\14\0\0\0", "version 1 of GLB"),
        (document({}, asset={"version": "1.0"}), "asset.version .* only glTF 2"),
        (document({"pbrMetallicRoughness": 2}), "pbrMetallicRoughness must be an object"),
        (document(colored({"index": 1})), "index is 1, but the number of textures is 1"),
        (document(colored({"index": -2})), "index must be from 0"),
        (document(colored({"index": False})), "index must be a whole number"),
        (document(colored(), images=[{"uri": "data:;base64,!!"}]), r"images\[0\]\.uri"),
        (document(colored(), images=[{"uri": "data:,text"}]), r"images\[0\] cannot be used"),
        (document(colored(), images=[{"uri": "gone.png"}]), "gone.png' does not exist"),
        (document(colored(), images=[{"uri": "https://a.invalid/a.png"}]), "nothing is fetched"),
        (in_a_view(colored())[0], r"buffers\[0\] has no uri"),
        (glb(*in_a_view(colored(), buffer={"byteLength": 8})), r"bufferViews\[0\] ends at"),
        (glb(*in_a_view(colored(), buffer={"byteLength": 2**40})), r"buffers\[0\] .*cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_place(load, contents, message):
    with pytest.raises(ValueError, match=f"model0.gltf: .*{message}"):
        load(contents)


def test_a_bad_material_leaves_the_others(find):
    bad, good = find(document(7, {"name": "good\ud800"}))
    assert (good.name, good.load().metallic) == ("good?", 1)
    with pytest.raises(ValueError, match=r"materials\[0\] must be an object, not 7"):
        bad.load()


def test_limits_and_pipes_are_refused_without_reading(load, tmp_path):
    with (tmp_path / "huge.bin").open("wb") as file:
        file.truncate(container.MAX_READ_BYTES + 1)
    with pytest.raises(ValueError, match="over the limit"):
        Document(tmp_path / "huge.bin")
    length = {"byteLength": container.MAX_READ_BYTES + 1}
    members, _ = in_a_view(colored(), buffer={"uri": "huge.bin"} | length)
    with pytest.raises(ValueError, match=r"bufferViews\[0\] .*over the limit"):
        load(members | {"bufferViews": [{"buffer": 0} | length]})
    with pytest.raises(ValueError, match="limit of 8,388,608 values"):
        load(b"[" + b"[]," * 2**22 + b"0]")
    with pytest.raises(ValueError, match="the limit is 65,536"):
        load(document(*[{}] * 65537))
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="is not a file"):
        load(in_a_view(colored(), buffer={"uri": "pipe"})[0])


def test_a_changed_file_is_read_again(find):
    (found,) = find(document({}))
    assert found.load().ior == 1.5
    found.source.write_text(json.dumps(document(extended(ior={"ior": 2}))))
    assert found.load().ior == 2
