"""OBJ and PLY files: every way to write the same polygons gives the same mesh."""

import struct

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import pbrpy
from pbrpy.meshes import obj

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


@pytest.fixture
def load(tmp_path):
    def loaded(contents, suffix="obj", **options):
        path = tmp_path / f"mesh.{suffix}"
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return pbrpy.Mesh.load(path, **options)

    return loaded


def ply(form, elements, newline="\n"):
    """`elements` has each one's properties, as in the header, and its rows of values and lists."""
    codes = {"uchar": "B", "ushort": "H", "int": "i", "float": "f", "double": "d"}
    header, body = ["ply", f"format {form} 1.0"], b""
    for name, (properties, rows) in elements.items():
        header += [f"element {name} {len(rows)}", *(f"property {p}" for p in properties)]
        for row in rows:
            kinds, numbers = "", []
            for words, value in zip(map(str.split, properties), row, strict=True):
                is_list = words[0] == "list"
                kinds += (
                    codes[words[1]] + codes[words[2]] * len(value) if is_list else codes[words[0]]
                )
                numbers += [len(value), *value] if is_list else [value]
            if form == "ascii":
                body += (" ".join(map(str, numbers)) + newline).encode()
            else:
                body += struct.pack((">" if "big" in form else "<") + kinds, *numbers)
    return newline.join([*header, "end_header", ""]).encode() + body


FORMS = ["ascii", "binary_little_endian", "binary_big_endian"]
XYZ = ["double x", "double y", "double z"]
INDICES = "list uchar int vertex_indices"


def star(rng, sides):
    """A simple polygon, most often concave, somewhere in space, and its area as a vector."""
    angles = (np.arange(sides) + rng.uniform(0, 0.45, sides)) * 2 * np.pi / sides
    x, y = rng.uniform(0.05, 1, sides) * [np.cos(angles), np.sin(angles)]
    area = (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
    rotation = Rotation.from_quat(rng.normal(size=4))
    return rotation.apply(np.column_stack([x, y, 0 * x])) + rng.normal(size=3), rotation.apply(
        [0, 0, area]
    )


@pytest.mark.parametrize("form", ["obj", *FORMS])
def test_concave_faces_are_covered_once_and_keep_their_winding(load, form):
    rng = np.random.default_rng(0)
    outlines, areas = zip(*(star(rng, n) for n in rng.integers(3, 12, 200)), strict=True)
    points, sizes = np.concatenate(outlines), list(map(len, outlines))
    faces = np.split(np.arange(len(points)), np.cumsum(sizes)[:-1])
    if form == "obj":
        lines = [("v", *point) for point in points] + [("f", *face + 1) for face in faces]
        mesh = load("\n".join(" ".join(map(str, line)) for line in lines))
    else:
        elements = {"vertex": (XYZ, points), "face": ([INDICES], [[face] for face in faces])}
        mesh = load(ply(form, elements), "ply")
    a, b, c = mesh.positions[mesh.triangles.T]
    owners = np.repeat(np.arange(200), sizes)[mesh.triangles[:, 0]]
    halves = np.cross(b - a, c - a) / 2
    assert (np.sum(halves * np.array(areas)[owners], 1) > 0).all()
    covered = np.bincount(owners, np.linalg.norm(halves, axis=1))
    np.testing.assert_allclose(covered, np.linalg.norm(areas, axis=1), rtol=1e-9)


@pytest.mark.parametrize("block", [50, 2**19])
def test_obj_corners_keep_their_own_attributes(load, monkeypatch, block):
    """Objects of every kind of corner, with absolute and relative indices to any earlier line."""
    monkeypatch.setattr(obj, "_BLOCK", block)
    rng, lines, expected = np.random.default_rng(1), [], []
    data = {"v": [], "vt": [], "vn": []}
    for _ in range(40):
        for keyword, rows in data.items():
            for row in rng.random((3, 2 if keyword == "vt" else 3)).tolist():
                rows.append(row)
                lines.append(" ".join(map(str, [keyword, *row])))
        words, has = ["o thing\nf"], [True, *(rng.random(2) < 0.6)]
        for v, vt, vn in rng.integers(len(data["v"]), size=(3, 3)):
            spelt = [i + 1 if rng.random() < 0.5 else i - len(data["v"]) for i in (v, vt, vn)]
            words.append(
                "/".join(str(i) * int(h) for i, h in zip(spelt, has, strict=True)).rstrip("/")
            )
            uv = (data["vt"][vt][0], 1 - data["vt"][vt][1]) if has[1] else (0, 0)
            expected.append([*data["v"][v], *uv, *(data["vn"][vn] if has[2] else (0, 0, 0))])
        lines.append(rng.choice([" ", "\t ", " \\\n  "]).join(words))
    mesh = load("\n".join(lines))
    found = np.hstack([mesh.positions, mesh.uvs, mesh.normals])[mesh.triangles.ravel()]
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    "vertices",
    [
        TRIANGLE.replace("\n", " 1 0 0.50196\n"),
        TRIANGLE.replace("\n", " 1 0 0.50196 1\n"),
        TRIANGLE.replace("\n", " 255 0 128\n"),
        TRIANGLE + "#MRGB 00ff008000ff0080\n#MRGB 00ff0080\n",
    ],
)
def test_obj_colours_are_srgb_beside_uvs(load, vertices):
    mesh = load(vertices + "vt 0.25 0.25 0\nf 1/1 2/1 3/1")
    np.testing.assert_allclose(mesh.colors, [[1, 0, 0.21586]] * 3, atol=1e-5)
    np.testing.assert_array_equal(mesh.uvs, [[0.25, 0.75]] * 3)


def test_what_only_some_objects_have_leaves_the_others_plain(load):
    text = TRIANGLE.replace("\n", " 0 0 0\n") + "vn 0 1 0\nf 1//1 2//1 3//1\n"
    mesh = load(text + TRIANGLE + "f -3 -2 -1", smooth=True)
    np.testing.assert_array_equal(mesh.colors[mesh.triangles[:, 0]], [[0, 0, 0], [1, 1, 1]])
    np.testing.assert_array_equal(mesh.normals[mesh.triangles[:, 0]], [[0, 1, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    "text",
    [
        "# C:\\models\\\n" + TRIANGLE + "f 1 2 3",
        TRIANGLE.replace("\n", " 1.0\n") + "f 1 2 3",
        TRIANGLE + "f 1/1/1 2/2/2 3/3/3",
        TRIANGLE + "vp 1 2\nl 1 2\nf 1 2\nf 1// 2// 3//",
        TRIANGLE + "vn nan nan nan\nf 1//1 2//1 3//1",
    ],
)
def test_obj_habits_of_exporters(load, text):
    mesh = load(text)
    assert mesh.positions[mesh.triangles].tolist() == [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]]
    assert (mesh.uvs, mesh.colors) == (None, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("f 0 1 2", "index 0, which is out of range"),
        ("f -4 1 2", "index -4, which is out of range"),
        ("vt 0 0\nf 1/1 2/2 3/1", "index 2, which is out of range for 1 'vt'"),
        ("f 1 2 three", "'f 1 2 three' is malformed"),
        ("f 1 2 4294967299", "malformed"),
        ("f 1/1/1/1 2 3", "not written as"),
        ("v 1 2\nf 1 2 3", "fewer than three"),
    ],
)
def test_obj_faults_are_named(load, text, message):
    with pytest.raises(ValueError, match=message):
        load(TRIANGLE + text)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("kind", "white"), [("uchar", 255), ("ushort", 65535), ("float", 1)])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_ply_keeps_colours_and_normals_beside_uvs(load, form, kind, white, newline):
    names = [*XYZ, *(f"float {n}" for n in ("nx", "ny", "nz", "s", "t"))]
    names += (f"{kind} {n}" for n in ("red", "green", "blue"))
    rows = [(x, y, 0, 0, 1, 0, x, y, white, 0, 0) for x, y in [(0, 0), (1, 0), (0, 1)]]
    mesh = load(
        ply(form, {"vertex": (names, rows), "face": ([INDICES], [[(0, 1, 2)]])}, newline), "ply"
    )
    assert mesh.colors.tolist() == [[1, 0, 0]] * 3
    assert mesh.normals.tolist() == [[0, 1, 0]] * 3
    assert mesh.uvs.tolist() == [[0, 1], [1, 1], [0, 0]]


@pytest.mark.parametrize("form", FORMS)
def test_ply_faces_have_their_own_uvs_and_colours(load, form):
    points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1)]
    names = [INDICES, "list uchar float texcoord", "uchar red", "uchar green", "uchar blue"]
    faces = [((0, 1, 2, 3), (0, 0, 1, 0, 1, 1, 0, 1), 255, 0, 0), ((0, 1, 4), (), 0, 0, 255)]
    mesh = load(ply(form, {"vertex": (XYZ, points), "face": (names, faces)}), "ply")
    is_quad = ~mesh.positions[mesh.triangles][..., 2].any(1)
    quad, other = mesh.triangles[is_quad].ravel(), mesh.triangles[~is_quad].ravel()
    assert mesh.colors[quad].tolist() == [[1, 0, 0]] * 6
    assert mesh.colors[other].tolist() == [[0, 0, 1]] * 3
    np.testing.assert_array_equal(mesh.uvs[quad], mesh.positions[quad, :2] * (1, -1) + (0, 1))


@pytest.mark.parametrize("form", FORMS)
def test_a_ply_count_that_is_wrong_is_refused(load, form):
    data = ply(form, {"vertex": (XYZ, np.eye(3)), "face": ([INDICES], [[(0, 1, 2)]] * 2)})
    for count, message in (1, "more data"), (3, "cut short"), (10**30, "cut short"):
        with pytest.raises(ValueError, match=message):
            load(data.replace(b"face 2", b"face %d" % count), "ply")
