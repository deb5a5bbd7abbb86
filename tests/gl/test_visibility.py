import numpy as np
import pytest

from pbrpy import gl
from pbrpy.backends.gl import visibility
from pbrpy.backends.gl.runtime import context
from pbrpy.backends.gl.runtime.drawing import new_queue

WIDTH, HEIGHT = 61, 47
NEAR, FAR = 0.5, 4.5
ORTHOGRAPHIC = np.diag([1.0, -1.0, -1.0, 1.0])
# An eye at the origin looks down -z, with y up and a field of view of 90 degrees.
PERSPECTIVE = np.array(
    [
        [1, 0, 0, 0],
        [0, -1, 0, 0],
        [0, 0, (FAR + NEAR) / (NEAR - FAR), 2 * FAR * NEAR / (NEAR - FAR)],
        [0, 0, -1, 0],
    ]
)


def tables(corners, groups=0):
    """The tables of (T, 3, 3) corners, with the vertices in reverse."""
    points = np.reshape(corners, (-1, 3))
    vertices = np.full((5 * len(points), 4), 7, np.float32)
    vertices[::5, :3] = points[::-1]
    triangles = np.empty((len(corners), 4), np.float32)
    triangles[:, :3] = np.arange(len(points))[::-1].reshape(-1, 3)
    triangles[:, 3] = groups
    vertices.flags.writeable = triangles.flags.writeable = False
    return vertices, triangles


def layers(*arguments):
    found = []
    with new_queue() as queue:
        for image in visibility.layers(queue, *arguments):
            found.append(np.empty((image.height, image.width, 1), np.float32))
            queue.read([image], found[-1:])
    return [np.where(codes, codes.view(np.int32) & 0xFFFFFF, -1)[..., 0] for codes in found]


def sheets(heights):
    """Front faces that fill the orthographic view."""
    return [[(-1, -1, z), (3, -1, z), (-1, 3, z)] for z in heights]


def ray_cast(corners, ranges, opens):
    """Layers by Möller and Trumbore's test, and the samples that are clear of every edge."""
    y, x = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    rays = np.stack([2 * x / WIDTH - 1, 1 - 2 * y / HEIGHT, -np.ones_like(x)], axis=-1)
    distance = np.full((len(corners), HEIGHT, WIDTH), np.inf)
    clear = np.ones((HEIGHT, WIDTH), bool)
    for first, count, double_sided in ranges:
        for index in range(first, first + count):
            a, b, c = corners[index]
            p, q = np.cross(rays, c - a), np.cross(-a, b - a)
            facing = p @ (b - a)
            u, v, t = p @ -a / facing, rays @ q / facing, (c - a) @ q / facing
            margin = np.min([u, v, 1 - u - v, t - NEAR, FAR - t], axis=0)
            clear &= abs(margin) > 2e-3
            distance[index] = np.where((margin > 0) & (double_sided | (facing > 0)), t, np.inf)
    order = np.argsort(distance, axis=0)
    distance.sort(axis=0)
    with np.errstate(invalid="ignore"):
        clear &= ~(np.diff(distance, axis=0) < 2e-3).any(axis=0)
    order[np.isinf(distance)] = -1
    order[1:][~np.logical_and.accumulate(opens[order], axis=0)[:-1]] = -1
    return order, clear


@pytest.mark.parametrize("blended", [[0] * 5, [1, 1, 0, 0, 1], [1] * 5])
@pytest.mark.parametrize("work_per_draw", [1000, 1 << 23])
def test_layers_match_a_ray_cast(monkeypatch, blended, work_per_draw):
    monkeypatch.setattr(context, "FIRST_WORK_PER_DRAW", work_per_draw)
    gl.set_device(None)
    rng = np.random.default_rng(1)
    # Some cross the near and far planes, and some pass behind the eye.
    corners = rng.uniform((-2, -2, -5), (2, 2, 0), (120, 1, 3)) + rng.uniform(-1, 1, (120, 3, 3))
    groups = np.repeat(range(5), [20, 25, 15, 10, 50])
    ranges = [(0, 20, False), (20, 25, False), (45, 15, True), (70, 50, True)]
    flags = bytes(bits | 4 * blend for bits, blend in zip([1, 1, 3, 0, 3], blended, strict=True))
    found = layers(*tables(corners, groups), flags, PERSPECTIVE, WIDTH, HEIGHT)
    expected, clear = ray_cast(corners, ranges, np.array(blended, bool)[groups])
    assert clear.mean() > 0.8
    assert len(found) >= 3 if any(blended) else len(found) == 1
    for layer, reference in zip(found, expected, strict=False):
        np.testing.assert_array_equal(layer[clear], reference[clear])
    assert (expected[len(found) :, clear] == -1).all()


@pytest.mark.parametrize(
    ("heights", "blended", "expected"),
    [
        ([0, 0.5, 0.5, 0.5], [False] * 4, [1]),
        ([0, 0.5, 0.5, 0.5], [True] * 4, [1, 2, 3, 0]),
        ([0, 0.5, 0.5, 0.5], [True, True, False, True], [1, 2]),
        ([0] * 40, [True] * 40, range(40)),
        ([2], [True], [-1]),
    ],
)
def test_order_and_end_of_layers(heights, blended, expected):
    geometry = tables(sheets(heights), range(len(heights)))
    flags = bytes(1 | 2 * (index % 2) | 4 * blend for index, blend in enumerate(blended))
    found = layers(*geometry, flags, ORTHOGRAPHIC, 9, 5)
    assert [np.unique(layer).tolist() for layer in found] == [[index] for index in expected]


def test_no_ranges_draw_nothing():
    assert (layers(*tables(sheets([0])), b"\0", ORTHOGRAPHIC, 9, 5)[0] == -1).all()


def test_other_draws_see_no_state_left_behind():
    layers(*tables(sheets([0.9])), b"\1", ORTHOGRAPHIC, 9, 5)
    out = np.zeros((20, 20, 1), np.float32)
    facing = "#version 330 core\nout vec4 o; void main() { o = vec4(gl_FrontFacing); }"
    gl.draw(facing, [out])
    assert out.all()


def test_a_signal_ends_a_long_pass(run_script):
    output = run_script(
        """
        import signal, time
        from tests.gl.test_visibility import layers
        vertices = np.zeros((15, 4), np.float32)
        vertices[::5, :2] = (-1, -1), (3, -1), (-1, 3)
        triangles = np.tile(np.float32([0, 1, 2, 0]), (4_000_000, 1))
        triangles[:1000] = 0  # a cheap start must not hide what follows
        vertices.flags.writeable = triangles.flags.writeable = False
        layers(vertices, triangles[1000:1001], bytes([3]), np.eye(4), 1024, 1024)

        def interrupt(*_):
            attempt()
            raise KeyboardInterrupt

        signal.signal(signal.SIGPROF, interrupt)
        signal.setitimer(signal.ITIMER_PROF, 1)
        start = time.process_time()
        try:
            layers(vertices, triangles, bytes([3]), np.eye(4), 1024, 1024)
        except KeyboardInterrupt:
            assert time.process_time() - start < 30  # the whole pass takes hours
            attempt()
        """
    )
    assert output == "drew\ndrew\n"
