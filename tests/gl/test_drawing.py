import pickle

import numpy as np
import pytest

from pbrpy import gl
from pbrpy.backends.gl.runtime import context


def shader(value, declarations=""):
    return f"#version 330 core\n{declarations}\nout vec4 o;\nvoid main() {{ o = {value}; }}"


COORDINATES = shader("vec4(floor(gl_FragCoord.xy), 7.0, 9.0) / scale", "uniform float scale = 1;")
COPY = shader("read_a()", gl.stream_source("a", 4))
FETCH = shader("texelFetch(t, int(gl_FragCoord.x))", "uniform samplerBuffer t;")


def coordinates(height, width):
    y, x = np.mgrid[:height, :width]
    return np.stack(np.broadcast_arrays(x, y, 7, 9), axis=-1)


def row(source, width=1, **inputs):
    out = np.empty((1, width, 4), np.float32)
    gl.draw(source, [out], **inputs)
    return out[0]


def table(rows, value=0.0):
    array = np.arange(rows * 4, dtype=np.float32).reshape(rows, 4) + np.float32(value)
    array.flags.writeable = False
    return array


@pytest.fixture
def fresh_context():
    gl.set_device(None)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize(("dtype", "scale"), [(np.float32, 1), (np.uint8, 255)])
def test_a_tile_is_filled_and_nothing_around_it(dtype, scale, channels):
    image = np.full((9, 71, channels), 200, dtype)
    expected = image.copy()
    expected[2:7, 3:70] = coordinates(5, 67)[..., :channels]
    gl.draw(COORDINATES, [image[2:7, 3:70]], uniforms={"scale": scale})
    np.testing.assert_array_equal(image, expected)


def test_several_outputs_then_fewer():
    source = """#version 330 core
        layout(location = 0) out vec4 a;
        layout(location = 1) out vec4 b;
        layout(location = 2) out vec4 c;
        void main() { a = vec4(-3.0); b = vec4(1e30); c = vec4(0.2); }"""
    outputs = [np.empty((2, 3, 4), dtype) for dtype in (np.float32, np.float32, np.uint8)]
    gl.draw(source, outputs)
    assert [np.unique(out).tolist() for out in outputs] == [[-3], [np.float32(1e30)], [51]]
    np.testing.assert_array_equal(row(COORDINATES, 50), coordinates(1, 50)[0])


def test_discarded_pixels_do_not_show_an_earlier_draw():
    row(COORDINATES, 2)
    source = shader("vec4(1.0); if (gl_FragCoord.x > 1.0) discard")
    assert row(source, 2).tolist() == [[1] * 4, [0] * 4]


def test_empty_outputs_still_compile_the_shader():
    gl.draw(COORDINATES, [np.empty((0, 5, 4), np.float32)])
    with pytest.raises(gl.CompileError):
        gl.draw("nonsense", [np.empty((0, 5, 4), np.float32)])


def test_the_largest_width():
    width = gl.limits().max_size
    np.testing.assert_array_equal(row(COORDINATES, width)[:, 0], np.arange(width))
    with pytest.raises(ValueError, match=f"limit is {width}"):
        row(COORDINATES, width + 1)


IMAGE = np.zeros((4, 4, 4), np.float32)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ([], "1 to 8 outputs"),
        ([IMAGE] * 9, "1 to 8 outputs"),
        ([IMAGE.astype(np.float64)], "float32 or uint8"),
        ([IMAGE.astype(">f4")], "native"),
        ([IMAGE[0]], "shape"),
        ([np.zeros((2, 2, 5), np.float32)], "shape"),
        ([IMAGE[..., :3]], "contiguous"),
        ([IMAGE[:, ::2]], "contiguous"),
        ([IMAGE[::-1]], "contiguous"),
        ([np.zeros((2, 7), np.float32)[:, :6].reshape(2, 2, 3)], "whole pixels"),
        ([np.broadcast_to(IMAGE, IMAGE.shape)], "writable"),
        ([IMAGE, IMAGE[:2]], r"outputs\[1\]"),
    ],
)
def test_bad_outputs(outputs, message):
    with pytest.raises(ValueError, match=message):
        gl.draw(COORDINATES, outputs)


def test_texts_link_into_one_program():
    library = "#version 330 core\nfloat twice(float x) { return 2.0 * x; }"
    main = shader("vec4(twice(4.0))", "float twice(float x);")
    assert row((main, library)).tolist() == [[8] * 4]
    with pytest.raises(gl.CompileError, match="twice"):
        row(main)


def test_compile_error_carries_the_log_and_leaks_nothing():
    before = gl.object_counts()["programs"]
    with pytest.raises(gl.CompileError, match="undeclared_name") as error:
        row(shader("undeclared_name"))
    assert "undeclared_name" in error.value.log
    assert pickle.loads(pickle.dumps(error.value)).log == error.value.log
    assert gl.object_counts()["programs"] == before


def test_bad_shader_text():
    with pytest.raises(ValueError, match="NUL"):
        row(COORDINATES + "\0")
    with pytest.raises(TypeError, match="GLSL text"):
        row(())


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("count", [0, 1, 67, 200, 335])
def test_a_stream_arrives_unchanged(channels, count):
    items = np.random.default_rng(count).normal(size=(count, channels)).astype(np.float32)
    out = np.empty((5, 67, 4), np.float32)
    gl.draw(shader("read_a()", gl.stream_source("a", channels)), [out], streams={"a": items})
    expected = np.tile(np.float32([0, 0, 0, 1]), (count, 1))
    expected[:, :channels] = items
    np.testing.assert_array_equal(out.reshape(-1, 4)[:count], expected)


def summed_streams(count):
    names = [f"s{i}" for i in range(count)]
    declarations = "".join(gl.stream_source(name, 4) for name in names)
    return names, shader(" + ".join(f"read_{name}()" for name in names), declarations)


@pytest.mark.usefixtures("fresh_context")
def test_a_full_chunk_of_the_most_streams():
    height, width = gl.chunk_shape()
    names, source = summed_streams(gl.MAX_STREAMS)
    items = np.random.default_rng(1).integers(0, 1000, (len(names), height * width, 4))
    out = np.empty((height, width, 4), np.float32)
    gl.draw(source, [out], streams=dict(zip(names, items.astype(np.float32), strict=True)))
    np.testing.assert_array_equal(out.reshape(-1, 4), items.sum(axis=0))
    assert gl.current_device().hardware or gl.object_counts()["stream_bytes"] <= 16 << 20


def test_too_many_streams():
    names, source = summed_streams(gl.MAX_STREAMS + 1)
    with pytest.raises(ValueError, match=f"up to {gl.MAX_STREAMS} streams"):
        row(source, streams=dict.fromkeys(names, IMAGE[0, :1]))


@pytest.mark.parametrize(
    "items", [IMAGE[0], IMAGE[0, 0], IMAGE[0, :2, :3], np.zeros((2, 4)), IMAGE[0, :2, :0]]
)
def test_bad_streams(items):
    with pytest.raises(ValueError, match="stream 'a'"):
        row(COPY, 2, streams={"a": items})


@pytest.mark.parametrize(("name", "channels"), [("a; b", 3), ("a", 5)])
def test_bad_stream_declarations(name, channels):
    with pytest.raises(ValueError, match="stream"):
        gl.stream_source(name, channels)


def test_a_sampler_needs_data():
    with pytest.raises(ValueError, match="'t'"):
        row(FETCH)


def test_streams_and_tables_together():
    declarations = gl.stream_source("i", 1) + "uniform samplerBuffer t, u;"
    source = shader("texelFetch(t, int(read_i().x)) * texelFetch(u, 1)", declarations)
    t, u, index = table(9), table(2), np.float32([[8], [0], [3]])
    result = row(source, 3, streams={"i": index, "unused": index}, tables={"t": t, "u": u})
    np.testing.assert_array_equal(result, t[[8, 0, 3]] * u[1])


def test_a_table_is_uploaded_once():
    memory = np.ones((1, 4), np.float32)
    view = np.broadcast_to(memory, (1, 4))
    row(FETCH, tables={"t": view})
    memory[:] = 2
    assert row(FETCH, tables={"t": view}).tolist() == [[1] * 4]


@pytest.mark.usefixtures("fresh_context")
def test_a_dead_table_is_neither_reused_nor_kept():
    for value in range(20):
        assert row(FETCH, tables={"t": table(1, value)})[0, 0] == value
    assert gl.object_counts()["tables"] == 1


@pytest.mark.parametrize("array", [IMAGE[0], table(2)[:, :3], table(4)[::2], [[0.0] * 4]])
def test_bad_tables(array):
    with pytest.raises(ValueError, match="table 't'"):
        row(FETCH, tables={"t": array})


@pytest.mark.usefixtures("fresh_context")
@pytest.mark.parametrize(("bound", "limit"), [("MAX_TABLE_BYTES", 3 * 160), ("MAX_TABLES", 3)])
def test_table_cache_is_bounded(monkeypatch, bound, limit):
    monkeypatch.setattr(context, bound, limit)
    tables = [table(10, value) for value in range(8)]
    for array in tables * 2:
        np.testing.assert_array_equal(row(FETCH, 10, tables={"t": array}), array)
    counts = gl.object_counts()
    assert (counts["tables"], counts["table_bytes"]) == (3, 480)


def test_the_tables_of_one_draw_do_not_evict_each_other(monkeypatch):
    monkeypatch.setattr(context, "MAX_TABLE_BYTES", 1)
    source = shader("texelFetch(t, 0) + texelFetch(u, 0)", "uniform samplerBuffer t, u;")
    assert row(source, tables={"t": table(1, 10), "u": table(1, 200)})[0, 0] == 210


@pytest.mark.usefixtures("fresh_context")
def test_program_cache_is_bounded():
    for value in range(context.MAX_PROGRAMS + 10):
        gl.active_uniforms(shader(f"vec4({value})"))
    assert row(shader("vec4(1)")).tolist() == [[1] * 4]
    assert gl.object_counts()["programs"] == context.MAX_PROGRAMS


@pytest.mark.usefixtures("fresh_context")
def test_targets_are_reused_and_bounded():
    before = gl.object_counts()["targets"]
    for _ in range(3):
        row(COORDINATES, 5)
    assert gl.object_counts()["targets"] == before + 1
    for width in range(1, 60):
        assert row(COORDINATES, width)[-1, 0] == width - 1
    assert gl.object_counts()["targets"] <= 16


def test_a_very_large_draw_keeps_nothing_large():
    out = np.empty((2100, 4096, 4), np.float32)
    items = np.ones((1100 * 1024, 4), np.float32)
    gl.draw(COPY, [out], streams={"a": items})
    assert out.reshape(-1, 4)[: len(items)].all()
    counts = gl.object_counts()
    assert counts["target_bytes"] < out.nbytes
    assert counts["stream_bytes"] < items.nbytes or gl.current_device().hardware
